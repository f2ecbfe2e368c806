#include "cli/fuzz/buffers.h"

#include <math.h>

const struct ws_buffer_record *ws_find_buffer_record(const ws_buffer_records *records,
                                                     struct ws_buffer_change where)
{
    WS_VEC_EACH (record, records) {
        if (record->digest.process == where.process && record->digest.launch == where.launch &&
            record->digest.buffer == where.buffer)
            return record;
    }
    return NULL;
}

uint64_t ws_content_bits(const struct ws_text *content, uint64_t offset, uint32_t size)
{
    uint64_t bits = 0;
    if (offset < content->length)
        memcpy(&bits, content->chars + offset, WS_MIN(size, content->length - offset));
    return bits;
}

/* A run that stored nothing in a buffer knows no more of it than that it has bytes. */
static const struct ws_element_type *type_of(const struct ws_digest *one, const struct ws_digest *other)
{
    const char *name = ptx_type_info(one->type == PTX_B8 ? other->type : one->type)->name;
    const struct ws_element_type *type = ws_element_type_named(name, strlen(name));
    return type ? type : ws_element_type_named("b8", strlen("b8"));
}

struct ws_element_changes ws_compare_elements(const struct ws_buffer_record *expected,
                                              const struct ws_buffer_record *got, double tolerance)
{
    struct ws_element_changes changes = {.type = type_of(&expected->digest, &got->digest)};
    const struct ws_element_type *type = changes.type;
    for (uint64_t offset = 0; offset < got->content.length; offset += type->size) {
        uint64_t one = ws_content_bits(&expected->content, offset, type->size),
                 other = ws_content_bits(&got->content, offset, type->size);
        if (one == other)
            continue;
        double gap = type->class == PTX_FLOAT
                         ? ws_float_gap(ws_element_as_double(type, one), ws_element_as_double(type, other))
                         : INFINITY;
        if (tolerance > 0 && gap <= tolerance)
            continue;
        changes.first_offset = changes.count++ ? changes.first_offset : offset;
        changes.widest_gap = WS_MAX(changes.widest_gap, gap);
    }
    return changes;
}

static enum ws_change compare(const struct ws_buffer_record *expected, const struct ws_buffer_record *got,
                              double tolerance)
{
    if (!expected || !got)
        return WS_CHANGED_VALUE;
    const struct ws_digest *one = &expected->digest, *other = &got->digest;
    if (one->hash == other->hash)
        return WS_UNCHANGED;
    if (tolerance > 0 && expected->content.length && got->content.length &&
        !ws_compare_elements(expected, got, tolerance).count)
        return WS_UNCHANGED;
    if (one->addends && one->addends == other->addends)
        return WS_CHANGED_ROUNDING;
    return one->elements == other->elements ? WS_CHANGED_ORDER : WS_CHANGED_VALUE;
}

static uint64_t place_of(const struct ws_digest *digest)
{
    return ws_hash_mix(ws_hash_mix(ws_hash_mix(0, digest->process), digest->launch), digest->buffer);
}

static bool comes_before(struct ws_buffer_change one, struct ws_buffer_change other)
{
    if (!one.change || !other.change)
        return one.change;
    if (one.process != other.process)
        return one.process < other.process;
    if (one.launch != other.launch)
        return one.launch < other.launch;
    return one.change != other.change ? one.change > other.change : one.buffer < other.buffer;
}

static void consider(struct ws_buffer_change *first, const struct ws_digest *digest, enum ws_change change)
{
    struct ws_buffer_change found = {change, digest->launch, digest->process, digest->buffer};
    if (comes_before(found, *first))
        *first = found;
}

struct ws_buffer_change ws_compare_buffers(const ws_buffer_records *expected, const ws_buffer_records *got,
                                           double tolerance)
{
    struct ws_buffer_change first = {0};
    struct ws_map unmatched = {0};
    WS_VEC_EACH (record, expected)
        *ws_map_at(&unmatched, place_of(&record->digest)) = (uintptr_t)record;
    WS_VEC_EACH (record, got) {
        uint64_t *twin = ws_map_at(&unmatched, place_of(&record->digest));
        consider(&first, &record->digest, compare((const struct ws_buffer_record *)*twin, record, tolerance));
        *twin = 0;
    }
    WS_VEC_EACH (record, expected) {
        if (*ws_map_at(&unmatched, place_of(&record->digest)))
            consider(&first, &record->digest, WS_CHANGED_VALUE);
    }
    ws_map_free(&unmatched);
    return first;
}
