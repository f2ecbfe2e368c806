#include "tools/debug/value/value.h"

#include "sim/program.h"
#include "tools/debug/value/numbers.h"

struct ws_value ws_number(const struct ws_sight *sight, const struct ptx_ctype *type, uint64_t bits)
{
    struct ws_value value = {.sight = sight, .type = type, .lanes = WS_ALL_LANES, .is_loaded = true};
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        value.bits[lane] = bits;
    return value;
}

void ws_spread(struct ws_value *value)
{
    uint64_t bits = value->bits[0];
    if (value->varies)
        return;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        value->bits[lane] = bits;
}

/* At one address in local memory, each lane finds its own bytes. */
static void settle_lanes(struct ws_value *value)
{
    if (!value->varies && ws_space_of(value->addresses[0]) == PTX_LOCAL) {
        value->varies = true;
        value->lanes = value->sight->lanes;
    }
}

struct ws_value ws_value_at(const struct ws_sight *sight, const struct ptx_ctype *type, uint64_t address)
{
    struct ws_value value = {.sight = sight, .type = type, .lanes = WS_ALL_LANES, .storage = WS_IN_MEMORY};
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        value.addresses[lane] = address;
    settle_lanes(&value);
    return value;
}

struct ws_value ws_lane_numbers(const struct ws_sight *sight, const struct ptx_ctype *type,
                                const struct ws_lane_values *numbers)
{
    struct ws_value value = {.sight = sight,
                             .type = type,
                             .varies = true,
                             .lanes = sight->lanes & numbers->present,
                             .undefined = numbers->undefined,
                             .is_loaded = true};
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        value.bits[lane] = ws_extend(numbers->of[lane], type->size * 8, type);
    return value;
}

void ws_mark_failed(struct ws_value *value, ws_lanes lanes, enum ws_failure failure, uint64_t address)
{
    if (lanes && !value->failed) {
        value->failure = failure;
        value->bad_address = address;
    }
    value->failed |= lanes;
}

void ws_depend_on(struct ws_value *result, const struct ws_value *operand, ws_lanes needed)
{
    result->varies |= operand->varies;
    result->lanes &= operand->lanes;
    result->undefined |= operand->undefined & needed;
    ws_mark_failed(result, operand->failed & needed, operand->failure, operand->bad_address);
}

/* ---- Reading ---- */

bool ws_read_value(const struct ws_value *value, unsigned lane, uint64_t size, void *bytes,
                   uint8_t *undefined)
{
    const struct ws_held_bytes *snapshot = value->snapshot;
    uint64_t offset = snapshot ? value->addresses[lane] - snapshot->addresses[lane] : 0;
    if (snapshot && offset < snapshot->size && size <= snapshot->size - offset) {
        memcpy(bytes, snapshot->bytes + lane * snapshot->stride + offset, size);
        memcpy(undefined, snapshot->undefined + lane * snapshot->stride + offset, size);
        return true;
    }
    struct ws_viewpoint from = value->sight->from;
    from.lane = value->varies ? lane : from.lane;
    return value->storage == WS_IN_MEMORY &&
           ws_inspect_memory(value->sight->values->device, from, value->addresses[lane], size, bytes,
                             undefined);
}

/* What goes wrong does so in all of `lanes`. */
static void load_lane(struct ws_value *value, unsigned lane, ws_lanes lanes)
{
    unsigned width = value->bit_size ? value->bit_size : value->type->size * 8;
    uint64_t bits = 0, undefined = 0;
    if (!ws_read_value(value, lane, (value->first_bit + width + 7) / 8, &bits, (uint8_t *)&undefined))
        ws_mark_failed(value, lanes, WS_UNREADABLE, value->addresses[lane]);
    if (undefined >> value->first_bit & ws_bit_mask(width))
        value->undefined |= lanes;
    value->bits[lane] = ws_extend(bits >> value->first_bit, width, value->type);
}

void ws_load(struct ws_value *value)
{
    if (value->is_loaded || !ptx_ctype_is_scalar(value->type))
        return;
    value->is_loaded = true;
    WS_EACH_LANE_IN (lane, ws_good_lanes(value) & (value->varies ? WS_ALL_LANES : 1))
        load_lane(value, lane, value->varies ? ws_lane_bit(lane) : WS_ALL_LANES);
    ws_spread(value);
}

/* ---- Parts ---- */

struct ws_value ws_pointee(const struct ws_value *pointer)
{
    struct ws_value value = ws_value_at(pointer->sight, pointer->type->target, 0);
    ws_depend_on(&value, pointer, WS_ALL_LANES);
    memcpy(value.addresses, pointer->bits, sizeof value.addresses);
    value.is_guess = pointer->is_guess;
    settle_lanes(&value);
    return value;
}

struct ws_value ws_unreferenced(struct ws_value value)
{
    if (value.type->kind != PTX_CTYPE_REFERENCE)
        return value;
    ws_load(&value);
    return ws_pointee(&value);
}

static struct ws_value part_of(const struct ws_value *whole, const struct ptx_ctype *type, uint64_t offset)
{
    struct ws_value part = *whole;
    part.type = type;
    part.is_loaded = false;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        part.addresses[lane] += offset;
    return part;
}

struct ws_value ws_member_of(const struct ws_value *record, const struct ptx_member *member)
{
    struct ws_value value = part_of(record, member->type, member->offset);
    value.first_bit = member->first_bit;
    value.bit_size = member->bit_size;
    return value;
}

struct ws_value ws_value_element(const struct ws_value *array, uint64_t index)
{
    return part_of(array, array->type->target, index * array->type->target->size);
}

/* `budget` counts the records that may still be searched. */
static bool search_record(const struct ptx_ctype *record, const char *name, struct ptx_member *found,
                          unsigned *budget)
{
    if (!ptx_ctype_is_record(record) || *budget == 0)
        return false;
    --*budget;
    const struct ptx_members *members = record->members;
    for (size_t i = 0; i < members->count; i++) {
        *found = members->items[i];
        if (found->name && strcmp(found->name, name) == 0)
            return true;
    }
    for (size_t i = 0; i < members->count; i++) {
        if (!members->items[i].name && search_record(members->items[i].type, name, found, budget)) {
            found->offset += members->items[i].offset;
            return true;
        }
    }
    return false;
}

bool ws_find_member(const struct ptx_ctype *record, const char *name, struct ptx_member *found)
{
    return search_record(record, name, found, &(unsigned){1000});
}
