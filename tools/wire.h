/* The parts from which encodings are made. Each function both writes and reads, so that one description of a
 * structure serves both directions, and the two cannot drift apart. */
#ifndef WS_TOOLS_WIRE_H
#define WS_TOOLS_WIRE_H

#include "tools/message.h"

struct ws_wire {
    struct ws_text *out; /* NULL when decoding. */
    const char *next, *end;
    struct ws_message_store *store;
    bool garbled;
};

#define WS_CARRY(wire, field) ws_carry_bytes(wire, &(field), sizeof(field))

/* The next `size` bytes of the input, or NULL. */
static inline const char *ws_wire_take(struct ws_wire *wire, size_t size)
{
    wire->garbled |= size > (size_t)(wire->end - wire->next);
    if (wire->garbled)
        return NULL;
    wire->next += size;
    return wire->next - size;
}

static inline void ws_carry_bytes(struct ws_wire *wire, void *field, size_t size)
{
    const char *bytes;
    if (wire->out)
        ws_text_append(wire->out, field, size);
    else if ((bytes = ws_wire_take(wire, size)))
        memcpy(field, bytes, size);
}

/* Carries the size, and returns the bytes. Decoded ones lie in the input. */
static inline const char *ws_carry_borrowed(struct ws_wire *wire, const char *bytes, uint32_t *size)
{
    WS_CARRY(wire, *size);
    if (!wire->out)
        return ws_wire_take(wire, *size);
    ws_text_append(wire->out, bytes, *size);
    return bytes;
}

static inline void ws_wire_require(struct ws_wire *wire, bool holds)
{
    wire->garbled |= !holds;
}

static inline const char *ws_wire_intern(struct ws_message_store *store, const char *text)
{
    const uint64_t *known = ws_map_find_name(&store->strings, text);
    if (known)
        return (const char *)(uintptr_t)*known;
    const char *copy = ws_arena_strdup(&store->arena, text);
    *ws_map_at_name(&store->strings, copy) = (uintptr_t)copy;
    return copy;
}

static inline void ws_carry_string(struct ws_wire *wire, const char **field)
{
    uint32_t size = wire->out && *field ? strlen(*field) + 1 : 0;
    WS_CARRY(wire, size);
    if (wire->out) {
        ws_text_append(wire->out, *field, size);
    } else {
        const char *chars = ws_wire_take(wire, size);
        ws_wire_require(wire, chars && (!size || chars[size - 1] == '\0'));
        *field = wire->garbled || !size ? NULL : ws_wire_intern(wire->store, chars);
    }
}

static inline void ws_carry_required_string(struct ws_wire *wire, const char **field)
{
    ws_carry_string(wire, field);
    ws_wire_require(wire, *field != NULL);
}

/* Carries the count, and returns the array whose items come next. */
static inline void *ws_carry_array(struct ws_wire *wire, const void *items, uint32_t *count, size_t item_size)
{
    WS_CARRY(wire, *count);
    if (wire->out)
        return (void *)items;
    ws_wire_require(wire, *count <= (size_t)(wire->end - wire->next));
    if (wire->garbled)
        *count = 0;
    return ws_arena_alloc(&wire->store->arena, *count * item_size);
}

static inline void *ws_carry_list(struct ws_wire *wire, void *items, size_t *count, size_t item_size)
{
    uint32_t carried = *count;
    items = ws_carry_array(wire, items, &carried, item_size);
    *count = carried;
    return items;
}

#define WS_CARRY_LIST(wire, vec) \
    ((vec)->items = ws_carry_list(wire, (vec)->items, &(vec)->count, sizeof *(vec)->items))

#endif
