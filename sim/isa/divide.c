/* Integer quotients and remainders.
 *
 * PTX ISA, "div", leaves division by zero to the machine. An H100 gives all ones, as the remainder too.
 *
 * No vector unit divides integers, but a quotient of 32-bit numbers that is not whole is too far from a
 * whole number for a double to round to it. */
#include "sim/isa/lanewise.h"

/* AVX2 converts only signed integers. A divisor of two or more keeps the quotient among them. */
WS_INLINE uint32_t quotient_u32(uint32_t a, uint32_t b)
{
    uint32_t divisor = WS_MAX(b, 2);
    double x = (int32_t)(a ^ 0x80000000) + 0x1p31, y = (int32_t)(divisor ^ 0x80000000) + 0x1p31;
    uint32_t quotient = (int32_t)(x / y);
    return (b == 1 ? a : quotient) | -(uint32_t)(b == 0);
}

WS_INLINE uint32_t quotient_s32(int32_t a, int32_t b)
{
    /* Dividing the least number by -1 overflows, and wraps to the same number. */
    int32_t divisor = b + 2 * (b == -1) + (b == 0);
    uint32_t quotient = (int32_t)((double)a / divisor);
    return (b == -1 ? -quotient : quotient) | -(uint32_t)(b == 0);
}

WS_INLINE uint64_t quotient_u64(uint64_t a, uint64_t b)
{
    return b == 0 ? UINT64_MAX : a / b;
}

WS_INLINE uint64_t quotient_s64(int64_t a, int64_t b)
{
    return b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

/* The handlers of div and rem, where `x` and `y` are the numbers that the sources stand for. */
#define DEFINE_DIVISION(name, bits, quotient, x, y)                \
    WS_BINARY(divide_##name, bits, uint##bits##_t, quotient(x, y)) \
    WS_BINARY(remainder_##name, bits, uint##bits##_t, (a - quotient(x, y) * b) | -(uint##bits##_t)((y) == 0))

DEFINE_DIVISION(u16, 32, quotient_s32, ws_u16(a), ws_u16(b))
DEFINE_DIVISION(s16, 32, quotient_s32, ws_s16(a), ws_s16(b))
DEFINE_DIVISION(u32, 32, quotient_u32, a, b)
DEFINE_DIVISION(s32, 32, quotient_s32, a, b)
/* These stay scalar. nvcc itself branches to a 32-bit division where both numbers are small. */
DEFINE_DIVISION(u64, 64, quotient_u64, a, b)
DEFINE_DIVISION(s64, 64, quotient_s64, a, b)

static const struct {
    ws_handler *divide, *remainder;
} by_type[PTX_TYPE_COUNT] = {
    [PTX_U16] = {divide_u16, remainder_u16}, [PTX_S16] = {divide_s16, remainder_s16},
    [PTX_U32] = {divide_u32, remainder_u32}, [PTX_S32] = {divide_s32, remainder_s32},
    [PTX_U64] = {divide_u64, remainder_u64}, [PTX_S64] = {divide_s64, remainder_s64},
};

WS_BIND(divide)
{
    return by_type[insn->type].divide;
}

WS_BIND(remainder)
{
    return by_type[insn->type].remainder;
}
