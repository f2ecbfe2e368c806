/* Arithmetic on f16 and bf16, alone or in pairs. Sources are widened to f32, which holds them exactly. */
#include "sim/isa/elementary.h"
#include "sim/isa/extreme.h"

/* a * b + c, rounded to the neighbour with an odd last bit if it is inexact. Rounding that again to fewer
 * digits gives what one rounding would have. */
WS_INLINE float fma_to_odd(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c;
    double part_from_c = sum - product;
    double lost_in_sum = (product - (sum - part_from_c)) + (c - part_from_c);
    float nearest = (float)sum;
    double lost = (sum - nearest) + lost_in_sum;
    /* Scaling keeps the smallest possible loss, 2^-266, from vanishing in single precision. */
    float outward = (float)(lost * 0x1p200) * copysignf(1, nearest);
    return ws_f32((ws_f32_bits(nearest) - (outward < 0)) | (fabsf(outward) > 0));
}

enum operation { ADD, SUBTRACT, MULTIPLY, FMA, ABSOLUTE, NEGATE, MINIMUM, MAXIMUM, EXP2, TANH };

WS_INLINE float operate(enum operation operation, struct ws_form form, float a, float b, float c)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case FMA:
        return fma_to_odd(a, b, c);
    case ABSOLUTE:
        return fabsf(a);
    case NEGATE:
        return -a;
    case MINIMUM:
    case MAXIMUM:
        return ws_modified_extreme(form, a, b, operation == MAXIMUM);
    case EXP2:
        return ws_exp2(a);
    default:
        return ws_tanh(a);
    }
}

WS_INLINE bool is_bfloat(enum ptx_type type)
{
    return type == PTX_BF16 || type == PTX_BF16X2;
}

WS_INLINE bool is_pair(enum ptx_type type)
{
    return type == PTX_F16X2 || type == PTX_BF16X2;
}

/* The limit is the least value that rounds to the least normal number, given all the format's digits. */
WS_INLINE float flush(struct ws_form form, float value)
{
    float limit = is_bfloat(form.type) ? 0x1.ffp-127f : 0x1.ffep-15f;
    return ws_zero_if(form.ftz && fabsf(value) < limit, value);
}

WS_INLINE float widen(struct ws_form form, uint32_t half)
{
    return flush(form, ws_from_half(half, is_bfloat(form.type)));
}

/* PTX ISA, "fma", .oob: the NaN with which a tensor copy fills what is out of bounds. An H100 looks for it
 * in the two factors, with either sign. */
WS_INLINE bool is_out_of_bounds(uint32_t half)
{
    return (half & 0x7fff) == 0x7ff7;
}

WS_INLINE uint32_t on_low_halves(enum operation operation, struct ws_form form, uint32_t a, uint32_t b,
                                 uint32_t c)
{
    if (form.oob && (is_out_of_bounds(a) || is_out_of_bounds(b)))
        return 0;
    float result = flush(form, operate(operation, form, widen(form, a), widen(form, b), widen(form, c)));
    if (form.sat)
        result = ws_saturate(result);
    if (form.relu && result <= 0)
        result = 0;
    return ws_to_half(result, is_bfloat(form.type));
}

WS_INLINE uint32_t on_halves(enum operation operation, struct ws_form form, uint32_t a, uint32_t b,
                             uint32_t c)
{
    uint32_t low = on_low_halves(operation, form, a, b, c);
    return is_pair(form.type) ? ws_pair(on_low_halves(operation, form, a >> 16, b >> 16, c >> 16), low) : low;
}

/* One copy serves all the general handlers. */
static __attribute__((noinline)) uint32_t on_any_halves(enum operation operation, struct ws_form form,
                                                        struct ws_sources in)
{
    return on_halves(operation, form, in.a, in.b, in.c);
}

#define DEFINE_GENERAL(name, operation)                             \
    static uint64_t name(struct ws_form form, struct ws_sources in) \
    {                                                               \
        return on_any_halves(operation, form, in);                  \
    }                                                               \
    WS_GENERAL(name##_any, name)

#define PLAIN(type_name) ((struct ws_form){.type = (type_name)})

/* The general handler, and one for each type with no modifiers. `b` and `c` are sources, or 0. */
#define DEFINE_COMMON(name, operation, b, c)                                                \
    DEFINE_GENERAL(name, operation)                                                         \
    WS_UNARY(name##_f16, 32, uint32_t, on_halves(operation, PLAIN(PTX_F16), a, b, c))       \
    WS_UNARY(name##_f16x2, 32, uint32_t, on_halves(operation, PLAIN(PTX_F16X2), a, b, c))   \
    WS_UNARY(name##_bf16, 32, uint32_t, on_halves(operation, PLAIN(PTX_BF16), a, b, c))     \
    WS_UNARY(name##_bf16x2, 32, uint32_t, on_halves(operation, PLAIN(PTX_BF16X2), a, b, c)) \
    static ws_handler *const name##_by_type[PTX_TYPE_COUNT] = {                             \
        [PTX_F16] = name##_f16,                                                             \
        [PTX_F16X2] = name##_f16x2,                                                         \
        [PTX_BF16] = name##_bf16,                                                           \
        [PTX_BF16X2] = name##_bf16x2,                                                       \
    };

DEFINE_COMMON(add, ADD, WS_LANE(uint32_t, 2), 0)
DEFINE_COMMON(subtract, SUBTRACT, WS_LANE(uint32_t, 2), 0)
DEFINE_COMMON(multiply, MULTIPLY, WS_LANE(uint32_t, 2), 0)
DEFINE_COMMON(multiply_add, FMA, WS_LANE(uint32_t, 2), WS_LANE(uint32_t, 3))
DEFINE_COMMON(minimum, MINIMUM, WS_LANE(uint32_t, 2), 0)
DEFINE_COMMON(maximum, MAXIMUM, WS_LANE(uint32_t, 2), 0)
DEFINE_COMMON(absolute, ABSOLUTE, 0, 0)
DEFINE_COMMON(negate, NEGATE, 0, 0)
DEFINE_GENERAL(exponential, EXP2)
DEFINE_GENERAL(hyperbolic_tangent, TANH)

static ws_handler *bind_common(ws_handler *const *by_type, ws_handler *general, const struct ptx_insn *insn,
                               struct ws_op *op)
{
    struct ws_form form = ws_form_of(insn);
    bool modified = form.ftz || form.sat || form.relu || form.oob || form.propagate_nan || form.xorsign;
    return modified ? ws_with_form(general, insn, op) : by_type[insn->type];
}

WS_BIND(half_add)
{
    return bind_common(add_by_type, add_any, insn, op);
}

WS_BIND(half_subtract)
{
    return bind_common(subtract_by_type, subtract_any, insn, op);
}

WS_BIND(half_multiply)
{
    return bind_common(multiply_by_type, multiply_any, insn, op);
}

WS_BIND(half_fma)
{
    return bind_common(multiply_add_by_type, multiply_add_any, insn, op);
}

WS_BIND(half_minimum)
{
    return bind_common(minimum_by_type, minimum_any, insn, op);
}

WS_BIND(half_maximum)
{
    return bind_common(maximum_by_type, maximum_any, insn, op);
}

WS_BIND(half_absolute)
{
    return bind_common(absolute_by_type, absolute_any, insn, op);
}

WS_BIND(half_negate)
{
    return bind_common(negate_by_type, negate_any, insn, op);
}

WS_BIND(half_exp2)
{
    return ws_with_form(exponential_any, insn, op);
}

WS_BIND(half_tanh)
{
    return ws_with_form(hyperbolic_tangent_any, insn, op);
}
