/* Instructions that a warp's lanes perform together, in the common case: every mask names exactly the lanes
 * that are running, and all values are defined. Any other case goes to ws_run_collective. */
#include "sim/isa/vector.h"
#include "sim/run/collective.h"
#include "sim/run/grid.h"
#include "sim/run/handlers.h"

WS_INLINE bool is_plain(struct ws_exec *exec, const uint32_t *masks)
{
    const struct ws_warp *warp = ws_warp_of(exec);
    ws_lanes lanes = exec->lanes, live = warp->live;
    return !warp->is_stepping && !(WS_LANES_WHERE(32, (masks[lane] & live) != lanes) & lanes);
}

WS_INLINE void pick_lanes(uint32_t *restrict to, const uint32_t *values, const uint32_t *sources)
{
#ifdef __AVX512F__
    __m512i low = _mm512_loadu_si512(values), high = _mm512_loadu_si512(values + WS_VECTOR_LANES);
    WS_EACH_VECTOR(vector)
    ((ws_words *)to)[vector] =
        (ws_words)_mm512_permutex2var_epi32(low, (__m512i)((const ws_words *)sources)[vector], high);
#else
    WS_EACH_VECTOR(vector)
    {
        ws_words indices = ((const ws_words *)sources)[vector], picked = {0};
        WS_EACH_VECTOR(part)
        {
            ws_words is_here = (ws_words)(indices / WS_VECTOR_LANES == (uint32_t)part);
            picked |= ws_permute(((const ws_words *)values)[part], indices % WS_VECTOR_LANES) & is_here;
        }
        ((ws_words *)to)[vector] = picked;
    }
#endif
}

/* The `mode` of a shuffle whose lanes all have the same distance, bounds and mask. */
enum { HAS_CONSTANT_OPERANDS = 1 };

/* Whether all 32 lanes shuffle as one segment, by the same operand. */
WS_INLINE bool is_even(struct ws_exec *exec, const struct ws_op *op, enum ws_shuffle_mode mode)
{
    const uint32_t *operands = WS_ARG(uint32_t, 3), whole_warp = mode == WS_SHUFFLE_UP ? 0 : WS_WARP_SIZE - 1;
    if (exec->lanes != WS_ALL_LANES || ws_warp_of(exec)->is_stepping)
        return false;
    if (op->mode == HAS_CONSTANT_OPERANDS)
        return *WS_ARG(uint32_t, 4) == whole_warp && *WS_ARG(uint32_t, 5) == WS_ALL_LANES;
    ws_words odd = {0};
    WS_EACH_VECTOR(vector)
    odd |= (((const ws_words *)operands)[vector] ^ operands[0]) | (WS_ARG(ws_words, 4)[vector] ^ whole_warp) |
           ~WS_ARG(ws_words, 5)[vector];
    return !ws_any(odd);
}

/* Lane N gets the value of lane N + `distance`, modulo 32. */
WS_INLINE void rotate_lanes(uint32_t *to, const ws_words *values, uint32_t distance)
{
    ws_words indices = ws_lane_numbers(0) + distance % WS_VECTOR_LANES, turned[WS_VECTORS];
    ws_words in_next = (ws_words)(indices / WS_VECTOR_LANES != 0);
    WS_EACH_VECTOR(vector)
    turned[vector] =
        ws_permute(values[(vector + distance / WS_VECTOR_LANES) % WS_VECTORS], indices % WS_VECTOR_LANES);
    WS_EACH_VECTOR(vector)
    ((ws_words *)to)[vector] = (turned[vector] & ~in_next) | (turned[(vector + 1) % WS_VECTORS] & in_next);
}

WS_INLINE void shuffle_evenly(struct ws_exec *exec, const struct ws_op *op, enum ws_shuffle_mode mode)
{
    const ws_words *values = WS_ARG(ws_words, 2);
    uint32_t operand = *WS_ARG(uint32_t, 3) % WS_WARP_SIZE, moved[WS_WARP_SIZE];
    ws_lanes found = WS_ALL_LANES;
    if (mode == WS_SHUFFLE_UP || mode == WS_SHUFFLE_DOWN) {
        found = mode == WS_SHUFFLE_UP ? found << operand : found >> operand;
        rotate_lanes(moved, values, mode == WS_SHUFFLE_UP ? -operand : operand);
    } else if (mode == WS_SHUFFLE_BUTTERFLY) {
        WS_EACH_VECTOR(vector)
        ((ws_words *)moved)[vector] = ws_permute(values[vector ^ operand / WS_VECTOR_LANES],
                                                 ws_lane_numbers(0) ^ operand % WS_VECTOR_LANES);
    } else {
        WS_EACH_LANE (lane)
            moved[lane] = WS_ARG(uint32_t, 2)[operand];
    }
    ws_blend32(WS_ARG(uint32_t, 0), moved, WS_ARG(uint32_t, 2), found);
    WS_PREDICATE(1) = found;
}

WS_INLINE const struct ws_op *shuffle(struct ws_exec *exec, const struct ws_op *op, enum ws_shuffle_mode mode)
{
    ws_lanes lanes = exec->lanes;
    if (!is_plain(exec, WS_ARG(uint32_t, 5)))
        return ws_run_collective(exec, op);
    int32_t found[WS_WARP_SIZE];
    uint32_t sources[WS_WARP_SIZE], values[WS_WARP_SIZE];
    WS_EACH_LANE (lane) {
        found[lane] = ws_shuffle_source(mode, lane, WS_LANE(uint32_t, 3), WS_LANE(uint32_t, 4));
        sources[lane] = found[lane] < 0 ? lane : (uint32_t)found[lane];
    }
    if (lanes != WS_ALL_LANES && WS_LANES_WHERE(32, !(lanes >> sources[lane] & 1)) & lanes)
        return ws_run_collective(exec, op);
    pick_lanes(values, WS_ARG(uint32_t, 2), sources);
    ws_write32(WS_ARG(uint32_t, 0), values, exec->writable);
    ws_write_predicate(WS_ARG(ws_lanes, 1), WS_LANES_WHERE(32, found[lane] >= 0), exec->writable);
    return ws_go_on(exec, op + 1);
}

#define DEFINE_SHUFFLE(name, mode)                        \
    __attribute__((noinline)) WS_HANDLER(name##_unevenly) \
    {                                                     \
        return shuffle(exec, op, mode);                   \
    }                                                     \
    WS_HANDLER(name)                                      \
    {                                                     \
        if (!is_even(exec, op, mode))                     \
            return name##_unevenly(exec, op);             \
        shuffle_evenly(exec, op, mode);                   \
        return ws_go_on(exec, op + 1);                    \
    }

DEFINE_SHUFFLE(shuffle_up, WS_SHUFFLE_UP)
DEFINE_SHUFFLE(shuffle_down, WS_SHUFFLE_DOWN)
DEFINE_SHUFFLE(shuffle_butterfly, WS_SHUFFLE_BUTTERFLY)
DEFINE_SHUFFLE(shuffle_index, WS_SHUFFLE_INDEX)

WS_BIND(shuffle)
{
    static ws_handler *const by_mode[] = {shuffle_up, shuffle_down, shuffle_butterfly, shuffle_index};
    bool are_constant = true;
    for (unsigned arg = 3; arg <= 5; arg++)
        are_constant &= op->args[arg] % WS_BANK_COUNT == WS_BANK_CONSTANT;
    op->mode = are_constant ? HAS_CONSTANT_OPERANDS : 0;
    return ptx_has(insn, PTX_MOD_SYNC) ? by_mode[ws_shuffle_mode_of(insn)] : ws_run_collective;
}

WS_HANDLER(vote)
{
    if (!is_plain(exec, WS_ARG(uint32_t, 2)))
        return ws_run_collective(exec, op);
    uint32_t result = ws_vote(op->mode, WS_PREDICATE(1), exec->lanes);
    if (op->mode == WS_VOTE_BALLOT)
        WS_COMPUTE(32, 0, result);
    else
        ws_write_predicate(WS_ARG(ws_lanes, 0), -result, exec->writable);
    return ws_go_on(exec, op + 1);
}

WS_BIND(vote)
{
    op->mode = ws_vote_mode_of(insn);
    return ptx_has(insn, PTX_MOD_SYNC) ? vote : ws_run_collective;
}

WS_HANDLER(synchronise_warp)
{
    struct ws_warp *warp = ws_warp_of(exec);
    if (!is_plain(exec, WS_ARG(uint32_t, 0)))
        return ws_run_collective(exec, op);
    WS_NOTIFY_BLOCK(warp->block, on_warp_sync, warp->index, exec->lanes);
    return ws_go_on(exec, op + 1);
}

WS_BIND(warp_barrier)
{
    return synchronise_warp;
}

WS_LANEWISE(active_mask, 32, exec->lanes)

WS_BIND(active_mask)
{
    return active_mask;
}

WS_BIND(match)
{
    return ws_run_collective;
}

WS_BIND(reduce)
{
    return ws_run_collective;
}

WS_BIND(elect)
{
    return ws_run_collective;
}
