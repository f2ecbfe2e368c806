/* Values that outlive their moment: the history, and the user's own variables. */
#include "tools/debug/value/value.h"

/* Of a larger array, the rest is read from memory as it is then. */
enum { LARGEST_SNAPSHOT = 1 << 16 };

/* NULL if some lane cannot be read whole. */
static const struct ws_held_bytes *take_snapshot(const struct ws_value *value, struct ws_arena *arena)
{
    unsigned copies = value->varies ? WS_WARP_SIZE : 1;
    uint64_t size = WS_MIN(value->type->size, LARGEST_SNAPSHOT);
    uint8_t *bytes = ws_arena_alloc(arena, size * copies), *undefined = ws_arena_alloc(arena, size * copies);
    struct ws_held_bytes snapshot = {
        .size = size, .stride = value->varies ? size : 0, .bytes = bytes, .undefined = undefined};
    memcpy(snapshot.addresses, value->addresses, sizeof snapshot.addresses);
    WS_EACH_LANE_IN (lane, ws_good_lanes(value) & ws_bit_mask(copies)) {
        if (!ws_read_value(value, lane, size, bytes + lane * size, undefined + lane * size))
            return NULL;
    }
    return ws_arena_copy(arena, &snapshot, sizeof snapshot);
}

static const struct ws_value *freeze(const struct ws_value *value)
{
    struct ws_arena *arena = &value->sight->values->arena;
    struct ws_value frozen = *value;
    ws_load(&frozen);
    frozen.snapshot = frozen.is_loaded ? NULL : take_snapshot(value, arena);
    frozen.storage = frozen.storage == WS_IN_REGISTER ? WS_COMPUTED : frozen.storage;
    frozen.is_frozen = true;
    frozen.sight = NULL;
    return ws_arena_copy(arena, &frozen, sizeof frozen);
}

uint32_t ws_value_remember(const struct ws_value *value)
{
    struct ws_values *values = value->sight->values;
    WS_VEC_PUSH(&values->history, freeze(value));
    return values->history.count;
}

void ws_set_variable(const char *name, const struct ws_value *value)
{
    struct ws_values *values = value->sight->values;
    *ws_map_at_name(&values->variables, ws_arena_strdup(&values->arena, name)) = (uintptr_t)freeze(value);
}

enum ws_lookup ws_look_up_history(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    const struct ws_values *values = sight->values;
    const uint64_t *variable = ws_map_find_name(&values->variables, name);
    bool counts_back = name[1] == '$' || !name[1];
    const char *digits = name + 1 + (name[1] == '$');
    if (!variable && digits[strspn(digits, "0123456789")])
        return WS_NAME_ABSENT;
    uint64_t number = *digits ? strtoull(digits, NULL, 10) : name[1] == '$';
    uint64_t index = counts_back ? values->history.count - 1 - number : number - 1;
    if (!variable && (number > values->history.count || index >= values->history.count)) {
        ws_sight_error(sight, "the history has no `%s`: it holds %zu value%s", name, values->history.count,
                       ws_plural(values->history.count));
        return WS_NAME_REFUSED;
    }
    *value = variable ? *(const struct ws_value *)*variable : *values->history.items[index];
    value->sight = sight;
    return WS_NAME_FOUND;
}
