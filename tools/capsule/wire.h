/* The fields that a capsule's sections are made of. One function describes each structure for both
 * directions, so that the two cannot drift apart. Writing changes nothing that it is given. */
#ifndef WS_TOOLS_CAPSULE_WIRE_H
#define WS_TOOLS_CAPSULE_WIRE_H

#include "base/arena.h"
#include "base/text.h"
#include "base/vec.h"

struct ws_capsule_wire {
    struct ws_text *out; /* NULL when reading. What is read points into the input. */
    const uint8_t *next, *end;
    struct ws_arena *arena;
    bool is_garbled; /* From then on, numbers read as 0 and pointers as NULL. */
};

/* Little-endian, in `width` bytes. Returns the number that was written or read. */
uint64_t ws_wire_number(struct ws_capsule_wire *wire, uint64_t value, unsigned width);
/* The index of the value in a list, as one byte, so that the file does not depend on an enum's order. */
int ws_wire_choice(struct ws_capsule_wire *wire, int value, const int *choices, size_t count);

void ws_wire_bytes(struct ws_capsule_wire *wire, const uint8_t **bytes, uint64_t size);
void ws_wire_blob(struct ws_capsule_wire *wire, const uint8_t **bytes, uint64_t *size);
void ws_wire_string(struct ws_capsule_wire *wire, const char **string);
void ws_wire_string_or_null(struct ws_capsule_wire *wire, const char **string);
void ws_wire_float(struct ws_capsule_wire *wire, float *number);
void ws_wire_dim3(struct ws_capsule_wire *wire, struct ws_dim3 *size);

#define WS_WIRE_FIELD(wire, field, value) ((wire)->out ? (void)(value) : (void)((field) = (value)))
#define WS_WIRE_NUMBER(wire, field, width) WS_WIRE_FIELD(wire, field, ws_wire_number(wire, field, width))
#define WS_WIRE_CHOICE(wire, field, choices) \
    WS_WIRE_FIELD(wire, field, ws_wire_choice(wire, field, choices, ARRAY_LEN(choices)))

/* A vector grows only as its items arrive, so a false count costs no memory. */
#define WS_WIRE_LIST(wire, vec, carry_item)                                                               \
    for (size_t at = 0, count = ws_wire_number(wire, (vec)->count, 4); at < count && !(wire)->is_garbled; \
         at++) {                                                                                          \
        if (!(wire)->out)                                                                                 \
            WS_VEC_PUSH(vec, (__typeof__(*(vec)->items)){0});                                             \
        carry_item(wire, &(vec)->items[at]);                                                              \
    }

#endif
