/* Atomics. Lanes take their turns in rising order. Where a host thread could take part, each update is a
 * real atomic too. */
#include "sim/async/operation.h"
#include "sim/isa/locate.h"
#include "sim/isa/scalar_float.h"
#include "sim/parallel/detour.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

struct operands {
    uint64_t old, a, b;
    bool in_global;
};

typedef uint64_t update(struct operands in);

#define UPDATE(name, expression)             \
    static uint64_t name(struct operands in) \
    {                                        \
        return expression;                   \
    }

/* The registers of an update of one word. */
struct word_lanes {
    const struct ws_reach *reach;
    const uint32_t *a, *b;
    uint32_t *results;
};

/* Returns how many values it changed. */
typedef unsigned word_update(struct word_lanes lanes);

/* Also defines the word_update `name##_words`. */
#define WORD_UPDATE(name, expression)                                                       \
    UPDATE(name, expression)                                                                \
    static unsigned name##_words(struct word_lanes lanes)                                   \
    {                                                                                       \
        uint8_t *bytes = lanes.reach->region.bytes + lanes.reach->base;                     \
        bool in_global = lanes.reach->region.allocation;                                    \
        unsigned changes = 0;                                                               \
        WS_EACH_LANE_IN (lane, lanes.reach->lanes) {                                        \
            uint32_t *cell = (uint32_t *)(bytes + lanes.reach->offsets[lane]), old = *cell; \
            *cell = name((struct operands){old, lanes.a[lane], lanes.b[lane], in_global});  \
            changes += *cell != old;                                                        \
            lanes.results[lane] = old;                                                      \
        }                                                                                   \
        return changes;                                                                     \
    }

#define HALF_UPDATES(name, operation, bfloat)     \
    UPDATE(name, operation(in.old, in.a, bfloat)) \
    UPDATE(name##x2, ws_pair(operation(in.old >> 16, in.a >> 16, bfloat), operation(in.old, in.a, bfloat)))

WORD_UPDATE(exchange, in.a)
WORD_UPDATE(compare_and_swap, in.old == in.a ? in.b : in.old)
WORD_UPDATE(and_bits, in.old &in.a)
WORD_UPDATE(or_bits, in.old | in.a)
WORD_UPDATE(xor_bits, in.old ^ in.a)
WORD_UPDATE(increment, in.old >= in.a ? 0 : in.old + 1)
WORD_UPDATE(decrement, in.old == 0 || in.old > in.a ? in.a : in.old - 1)
UPDATE(add_integers, in.old + in.a)
WORD_UPDATE(min_unsigned, WS_MIN(in.old, in.a))
WORD_UPDATE(max_unsigned, WS_MAX(in.old, in.a))
WORD_UPDATE(min_s32, WS_MIN((int32_t)in.old, (int32_t)in.a))
WORD_UPDATE(max_s32, WS_MAX((int32_t)in.old, (int32_t)in.a))
UPDATE(min_s64, WS_MIN((int64_t)in.old, (int64_t)in.a))
UPDATE(max_s64, WS_MAX((int64_t)in.old, (int64_t)in.a))
WORD_UPDATE(add_f32, ws_add_f32(in.old, in.a, in.in_global)) /* An H100 flushes denormals only there. */
HALF_UPDATES(add_f16, ws_add_half, false)
HALF_UPDATES(add_bf16, ws_add_half, true)
HALF_UPDATES(min_f16, ws_min_half, false)
HALF_UPDATES(min_bf16, ws_min_half, true)
HALF_UPDATES(max_f16, ws_max_half, false)
HALF_UPDATES(max_bf16, ws_max_half, true)

/* As measured. Global memory passes a NaN on as it is, the operand's first. Shared memory quiets it, and
 * prefers its own. */
static uint64_t add_f64(struct operands in)
{
    double old = ws_f64(in.old), operand = ws_f64(in.a);
    if (in.in_global && (isnan(old) || isnan(operand)))
        return isnan(operand) ? in.a : in.old;
    return ws_f64_result(old + operand, old, operand, operand);
}

#define HALF_ROWS(modifier, name)                                                     \
    {modifier, PTX_F16, name##_f16, NULL}, {modifier, PTX_F16X2, name##_f16x2, NULL}, \
        {modifier, PTX_BF16, name##_bf16, NULL},                                      \
    {                                                                                 \
        modifier, PTX_BF16X2, name##_bf16x2, NULL                                     \
    }

/* The first row that fits is taken, and `mode` is its index. PTX_NONE fits any type. */
static const struct {
    enum ptx_modifier operation;
    enum ptx_type type;
    update *apply;
    word_update *apply_to_words; /* May be NULL. */
} updates[] = {
    HALF_ROWS(PTX_MOD_ADD, add),
    HALF_ROWS(PTX_MOD_MIN, min),
    HALF_ROWS(PTX_MOD_MAX, max),
    {PTX_MOD_ADD, PTX_F32, add_f32, add_f32_words},
    {PTX_MOD_ADD, PTX_F64, add_f64, NULL},
    {PTX_MOD_ADD, PTX_NONE, add_integers, NULL},
    {PTX_MOD_MIN, PTX_S32, min_s32, min_s32_words},
    {PTX_MOD_MIN, PTX_S64, min_s64, NULL},
    {PTX_MOD_MIN, PTX_NONE, min_unsigned, min_unsigned_words},
    {PTX_MOD_MAX, PTX_S32, max_s32, max_s32_words},
    {PTX_MOD_MAX, PTX_S64, max_s64, NULL},
    {PTX_MOD_MAX, PTX_NONE, max_unsigned, max_unsigned_words},
    {PTX_MOD_AND, PTX_NONE, and_bits, and_bits_words},
    {PTX_MOD_OR, PTX_NONE, or_bits, or_bits_words},
    {PTX_MOD_XOR, PTX_NONE, xor_bits, xor_bits_words},
    {PTX_MOD_INC, PTX_NONE, increment, increment_words},
    {PTX_MOD_DEC, PTX_NONE, decrement, decrement_words},
    {PTX_MOD_EXCH, PTX_NONE, exchange, exchange_words},
    {PTX_MOD_CAS, PTX_NONE, compare_and_swap, compare_and_swap_words},
};

#define DEFINE_UPDATE_CELL(name, type)                                                                     \
    WS_INLINE uint64_t name(struct ws_device *device, void *at, update *apply, struct operands in,         \
                            bool with_host)                                                                \
    {                                                                                                      \
        type old = __atomic_load_n((type *)at, __ATOMIC_RELAXED), new;                                     \
        in.a = (type)in.a;                                                                                 \
        do {                                                                                               \
            in.old = old;                                                                                  \
            new = apply(in);                                                                               \
        } while (with_host && !__atomic_compare_exchange_n((type *)at, &old, new, false, __ATOMIC_SEQ_CST, \
                                                           __ATOMIC_RELAXED));                             \
        if (!with_host)                                                                                    \
            *(type *)at = new;                                                                             \
        if (new != old)                                                                                    \
            ws_signal(device, at, old, new);                                                               \
        return old;                                                                                        \
    }

DEFINE_UPDATE_CELL(update16, uint16_t)
DEFINE_UPDATE_CELL(update32, uint32_t)
DEFINE_UPDATE_CELL(update64, uint64_t)

/* A 128-bit compare-and-swap is two exchanges, made if both halves match. */
static bool pair_matches(const struct ws_exec *exec, const struct ws_memory_op *access, const uint8_t *at,
                         unsigned lane)
{
    return ((const uint64_t *)at)[0] == ((const uint64_t *)ws_register(exec, access->src[0]))[lane] &&
           ((const uint64_t *)at)[1] == ((const uint64_t *)ws_register(exec, access->src[1]))[lane];
}

static void update_lane(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                        unsigned lane)
{
    const struct ws_memory_op *access = op->detail;
    const struct ws_exec *exec = &warp->exec;
    struct ws_device *device = warp->block->grid->device;
    const struct ws_allocation *allocation = reach->region.allocation;
    bool with_host = allocation && ws_has_other_writers(allocation);
    uint32_t size = access->form.element_size, elements = access->elements;
    enum ws_layout layout = size == sizeof(uint64_t) ? WS_LANES64 : WS_LANES32;
    update *apply = updates[op->mode].apply;
    uint8_t *at = reach->region.bytes + reach->base + reach->offsets[lane];
    bool swaps = apply == compare_and_swap,
         is_refused = swaps && elements == 2 && !pair_matches(exec, access, at, lane);

    uint64_t results[WS_MAX_ELEMENTS];
    for (uint32_t i = 0; i < elements; i++, at += size) {
        struct operands in = {.a = ws_read_lane(ws_register(exec, access->src[i]), layout, lane),
                              .in_global = allocation};
        if (swaps)
            in.b =
                is_refused ? in.a : ws_read_lane(ws_register(exec, access->src[elements + i]), layout, lane);
        results[i] = size == sizeof(uint32_t)   ? update32(device, at, apply, in, with_host)
                     : size == sizeof(uint64_t) ? update64(device, at, apply, in, with_host)
                                                : update16(device, at, apply, in, with_host);
    }
    for (uint32_t i = 0; i < elements && !access->form.is_reduction; i++)
        ws_write_lane(ws_register(exec, access->dst[i]), layout, lane, results[i]);
}

/* Returns whether a result is undefined. */
WS_INLINE bool prepare(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    if (warp->block->is_observed) {
        ws_announce_access(warp, op, reach);
        if (WS_UNLIKELY(warp->block->grid->is_weak))
            ws_weak_atomic(warp, op, reach);
    }
    if (access->polls)
        ws_note_poll(warp, op, reach);
    return (warp->is_stepping || ws_shadow_has_gaps(reach->region.shadow)) &&
           ws_track_atomic(warp, op, reach);
}

static bool update_any(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                       ws_lanes writable __attribute__((unused)))
{
    if (ws_is_scouted(warp, reach))
        return ws_scout_atomic(warp, op, reach, update_any);
    bool is_undefined = prepare(warp, op, reach);
    WS_EACH_LANE_IN (lane, reach->lanes)
        update_lane(warp, op, reach, lane);
    return is_undefined;
}

/* Whether a host thread, or the stall watch, could see the updates one by one. */
WS_INLINE bool needs_each_update(const struct ws_warp *warp, const struct ws_reach *reach)
{
    const struct ws_allocation *allocation = reach->region.allocation;
    return warp->block->grid->device->watch.is_on || (allocation && ws_has_other_writers(allocation));
}

/* The counter and the histogram. */
WS_INLINE bool add_words(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                         ws_lanes writable)
{
    const struct ws_memory_op *access = op->detail;
    struct ws_device *device = warp->block->grid->device;
    if (WS_UNLIKELY(needs_each_update(warp, reach)))
        return update_any(warp, op, reach, writable);
    if (ws_is_scouted(warp, reach))
        return ws_scout_atomic(warp, op, reach, add_words);

    bool is_undefined = prepare(warp, op, reach);
    const uint32_t *addends = ws_register(&warp->exec, access->src[0]);
    uint8_t *bytes = reach->region.bytes + reach->base;
    device->signals += (WS_LANES_WHERE(32, addends[lane] != 0) & reach->lanes) != 0;
    if (access->form.result_unused && reach->lanes == WS_ALL_LANES && !device->options.is_debugged) {
        ws_add_scattered(bytes, reach->offsets, addends, 1);
        return is_undefined;
    }
    uint32_t unwanted[WS_WARP_SIZE];
    uint32_t *results = access->form.is_reduction ? unwanted : ws_register(&warp->exec, access->dst[0]);
    WS_EACH_LANE_IN (lane, reach->lanes) {
        uint32_t *cell = (uint32_t *)(bytes + reach->offsets[lane]), old = *cell;
        *cell = old + addends[lane];
        results[lane] = old;
    }
    return is_undefined;
}

/* Any other update of one word. Through `update_any`, it takes four times as long. */
WS_INLINE bool update_words(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                            ws_lanes writable)
{
    const struct ws_memory_op *access = op->detail;
    if (WS_UNLIKELY(needs_each_update(warp, reach)))
        return update_any(warp, op, reach, writable);
    if (ws_is_scouted(warp, reach))
        return ws_scout_atomic(warp, op, reach, update_words);

    bool is_undefined = prepare(warp, op, reach);
    uint32_t unwanted[WS_WARP_SIZE];
    struct word_lanes lanes = {
        .reach = reach,
        .a = ws_register(&warp->exec, access->src[0]),
        .b = ws_register(&warp->exec, access->src[updates[op->mode].apply == compare_and_swap]),
        .results = access->form.is_reduction ? unwanted : ws_register(&warp->exec, access->dst[0]),
    };
    warp->block->grid->device->signals += updates[op->mode].apply_to_words(lanes);
    return is_undefined;
}

WS_ACCESS_HANDLERS(word_updates, sizeof(uint32_t), update_words, update_any)
WS_ACCESS_HANDLERS(word_additions, sizeof(uint32_t), add_words, update_any)
WS_ACCESS_HANDLERS(any_updates, access->form.size, update_any, update_any)

static uint32_t find_update(const struct ptx_insn *insn, enum ptx_type type)
{
    uint32_t row = 0;
    while (!ptx_has(insn, updates[row].operation) ||
           (updates[row].type != type && updates[row].type != PTX_NONE))
        row++;
    return row;
}

WS_BIND(atomic)
{
    const struct ws_memory_op *access = op->detail;
    op->mode = find_update(insn, insn->type);
    if (access->space == PTX_LOCAL)
        return NULL;
    bool is_word = access->form.size == sizeof(uint32_t);
    if (is_word && updates[op->mode].apply == add_integers)
        return word_additions[ws_addressing_of(access)];
    return (is_word && updates[op->mode].apply_to_words ? word_updates
                                                        : any_updates)[ws_addressing_of(access)];
}

/* As measured, a bulk addition passes a NaN on without quieting it. */
static uint64_t add_f64_in_bulk(struct operands in)
{
    if (isnan(ws_f64(in.a)))
        return in.a;
    return isnan(ws_f64(in.old)) ? in.old : add_f64(in);
}

/* As measured, a bulk addition keeps denormals unless its tensor's type flushes them. */
static void reduce_elements(const struct ptx_insn *insn, enum ptx_type type, bool flushes, uint8_t *to,
                            const uint8_t *from, size_t bytes)
{
    update *apply = type == PTX_F64 ? add_f64_in_bulk : updates[find_update(insn, type)].apply;
    size_t size = ptx_type_bits(type) / 8;
    for (size_t at = 0; at < bytes; at += size) {
        struct operands in = {.in_global = flushes || type == PTX_F64};
        memcpy(&in.old, to + at, size);
        memcpy(&in.a, from + at, size);
        uint64_t result = apply(in);
        memcpy(to + at, &result, size);
    }
}

WS_BIND(reduce_bulk)
{
    bool is_wide_float = insn->type == PTX_F32 || insn->type == PTX_F64;
    ((struct ws_async_op *)op->detail)->reduce = reduce_elements;
    return is_wide_float && !ptx_has(insn, PTX_MOD_ADD) ? NULL : ws_run_copy_bulk;
}

WS_BIND(reduce_remote)
{
    ((struct ws_async_op *)op->detail)->reduce = reduce_elements;
    return ws_run_store_remote;
}
