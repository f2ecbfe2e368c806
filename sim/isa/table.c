/* One width's table of semantics, and the moves that the decoder puts around instructions. */
#include "sim/isa/isa.h"
#include "sim/isa/lanewise.h"
#include "sim/isa/shortcut/shortcut.h"

WS_COPY(move32, 32)
WS_COPY(move64, 64)
WS_UNARY(narrow, 32, uint64_t, a)

WS_INLINE int64_t extended(uint32_t lane, uint32_t mode)
{
    unsigned bits = (uint8_t)mode;
    int64_t sign = mode & WS_EXTEND_SIGNED ? INT64_C(1) << (bits - 1) : 0;
    return ((lane & (uint32_t)ws_bit_mask(bits)) ^ sign) - sign;
}

WS_UNARY(extend32, 32, uint32_t, extended(a, op->mode))
WS_UNARY(extend64, 64, uint32_t, extended(a, op->mode))

WS_HANDLER(negate_predicate)
{
    ws_write_predicate(WS_ARG(ws_lanes, 0), ~WS_PREDICATE(1), exec->writable);
    return ws_go_on(exec, op + 1);
}

const struct ws_isa WS_FOR_WIDTH(ws_isa) = {
    .binders =
        {
#define INSN(id, mnemonic, modifiers, types, operands, semantics) \
    [PTX_OP_##id] = WS_FOR_WIDTH(ws_bind_##semantics),
#include "frontend/instructions.def"
#undef INSN
        },
    .bind_shortcut = WS_FOR_WIDTH(ws_bind_shortcut),
    .find_shape = WS_FOR_WIDTH(ws_find_shape),
    .move32 = move32,
    .move64 = move64,
    .narrow = narrow,
    .extend32 = extend32,
    .extend64 = extend64,
    .negate = negate_predicate,
};
