/* Moves between registers, and conversions of addresses. */
#include "sim/decode/inputs.h"
#include "sim/isa/isa.h"
#include "sim/isa/lanewise.h"
#include "sim/run/grid.h"

WS_HANDLER(move_predicate)
{
    ws_write_predicate(WS_ARG(ws_lanes, 0), WS_PREDICATE(1), exec->writable);
    return ws_go_on(exec, op + 1);
}

WS_BIND(move)
{
    if (insn->type == PTX_PRED)
        return move_predicate;
    return ptx_type_bits(insn->type) > 32 ? WS_FOR_WIDTH(ws_isa).move64 : WS_FOR_WIDTH(ws_isa).move32;
}

/* The decoder makes one move for each element. */
WS_BIND(move_each)
{
    return WS_FOR_WIDTH(ws_bind_move)(insn, op);
}

/* The `mode` of the general forms, which visit each active lane. */
union parts {
    struct {
        uint8_t dst_count, dst_bits, src_count, src_bits;
    };
    uint32_t mode;
};

static enum ws_layout layout_for(unsigned bits)
{
    return bits > 32 ? WS_LANES64 : WS_LANES32;
}

WS_HANDLER(regroup)
{
    union parts parts = {.mode = op->mode};
    WS_EACH_LANE_IN (lane, exec->lanes) {
        unsigned __int128 whole = 0;
        for (unsigned i = parts.src_count; i-- > 0;) {
            uint64_t part = ws_read_lane(WS_ARG(void, parts.dst_count + i), layout_for(parts.src_bits), lane);
            whole = whole << parts.src_bits | (part & ws_bit_mask(parts.src_bits));
        }
        for (unsigned i = 0; i < parts.dst_count; i++, whole >>= parts.dst_bits)
            ws_write_lane(WS_ARG(void, i), layout_for(parts.dst_bits), lane, whole);
    }
    return op + 1;
}

static ws_handler *bind_regroup(const struct ptx_insn *insn, struct ws_op *op)
{
    unsigned bits = ptx_type_bits(insn->type);
    op->mode =
        (union parts){{insn->dst_count, bits / insn->dst_count, insn->src_count, bits / insn->src_count}}
            .mode;
    return regroup;
}

WS_BINARY(pack_halves, 32, uint32_t, ws_pair(b, a))
WS_BINARY(pack_words, 64, uint32_t, (uint64_t)b << 32 | a)

WS_BIND(pack)
{
    if (insn->src_count == 2 && (insn->type == PTX_B32 || insn->type == PTX_B64))
        return insn->type == PTX_B32 ? pack_halves : pack_words;
    return bind_regroup(insn, op);
}

#define DEFINE_UNPACK(name, type)                              \
    WS_HANDLER(name)                                           \
    {                                                          \
        uint32_t low[WS_WARP_SIZE], high[WS_WARP_SIZE];        \
        WS_EACH_LANE (lane) {                                  \
            low[lane] = WS_LANE(type, 2);                      \
            high[lane] = WS_LANE(type, 2) >> 4 * sizeof(type); \
        }                                                      \
        ws_write32(WS_ARG(uint32_t, 0), low, exec->writable);  \
        ws_write32(WS_ARG(uint32_t, 1), high, exec->writable); \
        return op + 1;                                         \
    }

DEFINE_UNPACK(unpack_halves, uint32_t)
DEFINE_UNPACK(unpack_words, uint64_t)

WS_BIND(unpack)
{
    if (insn->dst_count == 2 && (insn->type == PTX_B32 || insn->type == PTX_B64))
        return insn->type == PTX_B32 ? unpack_halves : unpack_words;
    return bind_regroup(insn, op);
}

/* `mode` is the state space. */
WS_UNARY(to_generic, 64, uint64_t, a + ws_window_of(op->mode))
WS_UNARY(from_generic, 64, uint64_t, a - ws_window_of(op->mode))

WS_BIND(convert_address)
{
    op->mode = insn->space;
    if (insn->type == PTX_U32)
        return WS_FOR_WIDTH(ws_isa).move32; /* Every window starts at a multiple of 2^32. */
    return ptx_has(insn, PTX_MOD_TO) ? from_generic : to_generic;
}

/* PTX ISA, "isspacep": the window of kernel parameters lies inside the global one. */
WS_HANDLER(test_space)
{
    ws_lanes inside = 0;
    WS_EACH_LANE_IN (lane, exec->lanes) {
        enum ptx_space space = ws_space_of(WS_LANE(uint64_t, 1));
        inside |= (ws_lanes)(space == op->mode || (space == PTX_PARAM && op->mode == PTX_GLOBAL)) << lane;
    }
    ws_write_predicate(WS_ARG(ws_lanes, 0), inside, exec->lanes);
    return op + 1;
}

WS_HANDLER(test_own_shared)
{
    uint32_t own = ws_warp_of(exec)->block->info.rank + 1;
    ws_lanes inside = 0;
    WS_EACH_LANE_IN (lane, exec->lanes) {
        uint64_t address = WS_LANE(uint64_t, 1);
        bool is_own = !ws_peer_of(address) || ws_peer_of(address) == own;
        inside |= (ws_lanes)(ws_space_of(address) == PTX_SHARED && is_own) << lane;
    }
    ws_write_predicate(WS_ARG(ws_lanes, 0), inside, exec->lanes);
    return op + 1;
}

WS_BIND(test_space)
{
    op->mode = insn->space;
    return insn->space == PTX_SHARED && !ptx_has(insn, PTX_MOD_SHARED_CLUSTER) ? test_own_shared : test_space;
}

/* A policy is opaque, and only ever a hint. */
WS_LANEWISE(no_policy, 64, 0)

WS_BIND(cache_policy)
{
    return no_policy;
}
