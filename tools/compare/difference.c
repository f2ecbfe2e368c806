#include "tools/compare/difference.h"

#include "sim/undefined/taint.h"
#include "tools/capsule/elements.h"
#include "tools/compare/number.h"
#include "tools/compare/printed.h"

/* A GPU has one error for several things that the simulator tells apart, and the other way round. */
static enum ws_fault family_of(enum ws_fault fault)
{
    return fault == WS_FAULT_BAD_TARGET || fault == WS_FAULT_STACK ? WS_FAULT_ADDRESS : fault;
}

static bool end_alike(const struct ws_effects *a, const struct ws_effects *b)
{
    return a->end == b->end && (a->end != WS_END_FAULTED || family_of(a->fault) == family_of(b->fault));
}

static bool print_alike(const struct ws_subject *subject, const struct ws_effects *a,
                        const struct ws_effects *b)
{
    struct ws_arena arena = {0};
    struct ws_odd_lines odd = ws_compare_printed(subject, a->printed, b->printed, &arena);
    ws_arena_free(&arena);
    return !odd.ours && !odd.theirs;
}

static bool hold_alike(const struct ws_subject *subject, size_t buffer, const struct ws_effects *a,
                       const struct ws_effects *b)
{
    const uint8_t *first = a->contents[buffer].bytes, *second = b->contents[buffer].bytes;
    return !first || !second || first == second ||
           memcmp(first, second, subject->buffers.items[buffer].memory->size) == 0;
}

static bool both_finished(const struct ws_effects *a, const struct ws_effects *b)
{
    return a->end == WS_END_FINISHED && b->end == WS_END_FINISHED;
}

/* After a fault, neither memory nor the output is worth comparing. */
bool ws_effects_agree(const struct ws_subject *subject, const struct ws_effects *simulated,
                      const struct ws_effects *real)
{
    if (!both_finished(simulated, real))
        return end_alike(simulated, real);
    for (size_t i = 0; i < subject->buffers.count; i++) {
        if (!hold_alike(subject, i, simulated, real))
            return false;
    }
    return print_alike(subject, simulated, real);
}

/* One byte of a buffer in which some bits differ. */
struct spot {
    size_t buffer;
    uint64_t offset, thread;
    const struct ws_store *store;
    enum ws_definedness definedness;
    uint64_t key;
};

static struct spot spot_at(const struct ws_differences *differences, size_t buffer, uint64_t offset,
                           uint8_t bits)
{
    struct spot spot = {.buffer = buffer, .offset = offset};
    const struct ws_shadow *shadow = differences->simulated.contents[buffer].shadow;
    uint32_t state = shadow ? ws_shadow_get(shadow, offset) : WS_DEFINED, tag = state >> WS_SHADOW_TAG_SHIFT;
    spot.store = ws_store_at(&differences->stores, buffer, offset, &spot.thread);
    if ((spot.store || tag) && !(bits & ~state))
        spot.definedness = tag & WS_TAG_COMPUTED ? WS_BITS_COMPUTED : WS_BITS_COPIED;
    spot.key = ws_hash_mix(ws_hash_mix(buffer, spot.store ? spot.store->line : 0), spot.definedness);
    return spot;
}

/* A capsule may name any type, but an element is from one to eight bytes. */
static enum ptx_type type_named(const char *name)
{
    for (enum ptx_type type = PTX_B8; name && type < PTX_TYPE_COUNT; type++) {
        if (strcmp(ptx_type_info(type)->name, name) == 0 && ptx_type_bits(type) >= 8 &&
            ptx_type_bits(type) <= 64)
            return type;
    }
    return PTX_NONE;
}

/* As it was declared, or else as it was stored. */
static enum ptx_type element_type(struct ws_subject *subject, const struct spot *spot)
{
    const struct ws_capsule_memory *memory = subject->buffers.items[spot->buffer].memory;
    uint32_t parameter = ws_parameter_into(subject, memory);
    enum ptx_type type =
        type_named(memory->element || parameter == PTX_NO_INDEX
                       ? memory->element
                       : ws_parameter_element(&subject->arena, subject->capsule->launch.kernel, parameter));
    if (spot->store && (type == PTX_NONE || (ws_is_real(spot->store->type) && !memory->element)))
        type = spot->store->type;
    return type != PTX_NONE ? type : memory->size % sizeof(uint32_t) ? PTX_B8 : PTX_B32;
}

static void add_element(struct ws_differences *differences, struct ws_difference *difference,
                        const struct spot *spot, const struct ws_effects *real)
{
    uint64_t width = ptx_type_bits(difference->type) / 8, start = spot->offset / width * width;
    size_t size = WS_MIN(width, differences->subject->buffers.items[spot->buffer].memory->size - start);
    struct ws_differing_element element = {
        .index = start / width, .thread = spot->thread, .store = spot->store};
    if (difference->count && difference->last_index == element.index)
        return;
    memcpy(&element.simulated, differences->simulated.contents[spot->buffer].bytes + start, size);
    memcpy(&element.real, real->contents[spot->buffer].bytes + start, size);
    element.ulps = ws_distance(difference->type, element.simulated, element.real);
    if (!difference->count++)
        difference->first = difference->worst = element;
    if (element.ulps > difference->worst.ulps)
        difference->worst = element;
    difference->last_index = element.index;
}

static void add_difference(struct ws_differences *differences, struct ws_difference difference)
{
    difference.cause = WS_CAUSE_UNEXPLAINED;
    WS_VEC_PUSH(&differences->all, difference);
}

static void list_buffer(struct ws_differences *differences, size_t buffer, const struct ws_effects *real)
{
    const uint8_t *ours = differences->simulated.contents[buffer].bytes,
                  *theirs = real->contents[buffer].bytes;
    for (uint64_t at = 0; at < differences->subject->buffers.items[buffer].memory->size; at++) {
        if (ours[at] == theirs[at])
            continue;
        struct spot spot = spot_at(differences, buffer, at, ours[at] ^ theirs[at]);
        uint64_t *number = ws_map_at(&differences->numbers, spot.key);
        if (!*number) {
            add_difference(differences,
                           (struct ws_difference){WS_DIFFERS_IN_BUFFER, buffer, spot.definedness,
                                                  .type = element_type(differences->subject, &spot)});
            *number = differences->all.count;
        }
        add_element(differences, &differences->all.items[*number - 1], &spot, real);
    }
}

void ws_differences_find(struct ws_differences *differences, struct ws_subject *subject,
                         const struct ws_effects *quick, const struct ws_effects *real)
{
    *differences = (struct ws_differences){.subject = subject};
    ws_stores_open(&differences->stores, subject);
    for (size_t i = 0; both_finished(quick, real) && i < subject->buffers.count; i++) {
        if (!hold_alike(subject, i, quick, real))
            ws_stores_watch(&differences->stores, i);
    }
    differences->simulated = ws_simulate(subject, &(struct ws_experiment){.is_checked = true,
                                                                          .observer = &ws_stores_observer,
                                                                          .listener = &differences->stores});
    if (!both_finished(&differences->simulated, real)) {
        add_difference(differences, (struct ws_difference){.kind = WS_DIFFERS_IN_END});
        return;
    }
    for (size_t i = 0; i < subject->buffers.count; i++) {
        if (!hold_alike(subject, i, &differences->simulated, real))
            list_buffer(differences, i, real);
    }
    if (!print_alike(subject, &differences->simulated, real))
        add_difference(differences, (struct ws_difference){.kind = WS_DIFFERS_IN_PRINTING});
}

void ws_differences_free(struct ws_differences *differences)
{
    ws_effects_free(&differences->simulated);
    ws_stores_close(&differences->stores);
    WS_VEC_FREE(&differences->all);
    ws_map_free(&differences->numbers);
}

static void mark_buffer(const struct ws_differences *differences, size_t buffer, const uint8_t *a,
                        const uint8_t *b, bool *differs)
{
    for (uint64_t at = 0; at < differences->subject->buffers.items[buffer].memory->size; at++) {
        const uint64_t *number =
            a[at] == b[at]
                ? NULL
                : ws_map_find(&differences->numbers, spot_at(differences, buffer, at, a[at] ^ b[at]).key);
        if (number)
            differs[*number - 1] = true;
    }
}

bool *ws_differences_between(const struct ws_differences *differences, const struct ws_effects *a,
                             const struct ws_effects *b, struct ws_arena *arena)
{
    const struct ws_subject *subject = differences->subject;
    bool *differs = WS_ARENA_NEW(arena, bool, differences->all.count);
    for (size_t i = 0; i < differences->all.count; i++) {
        enum ws_difference_kind kind = differences->all.items[i].kind;
        differs[i] = kind == WS_DIFFERS_IN_END ? !end_alike(a, b)
                                               : !both_finished(a, b) || (kind == WS_DIFFERS_IN_PRINTING &&
                                                                          !print_alike(subject, a, b));
    }
    for (size_t i = 0; both_finished(a, b) && i < subject->buffers.count; i++) {
        if (differences->stores.bytes[i] && !hold_alike(subject, i, a, b))
            mark_buffer(differences, i, a->contents[i].bytes, b->contents[i].bytes, differs);
    }
    return differs;
}
