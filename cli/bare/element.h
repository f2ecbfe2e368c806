/* The numbers that a bare kernel's arguments are made of. A number is held as its bits. */
#ifndef WS_CLI_BARE_ELEMENT_H
#define WS_CLI_BARE_ELEMENT_H

#include "base/random.h"
#include "base/text.h"
#include "frontend/types.h"

struct ws_element_type {
    const char *name;
    uint32_t size;
    enum ptx_type_class class; /* PTX_BITS takes both signed and unsigned numbers. */
    uint32_t fraction_bits;    /* Of a float. */
    const char *numpy;         /* Its `descr` in a .npy file, without the byte order. */
};

/* NULL if there is none. */
const struct ws_element_type *ws_element_type_named(const char *name, size_t length);
const struct ws_element_type *ws_element_type_from_numpy(const char *numpy);

/* False if the whole text is no number, or one that the type cannot hold. */
bool ws_element_parse(const struct ws_element_type *type, const char *text, uint64_t *bits);

/* Floats get the fewest digits that read back as the same value. */
void ws_element_print(const struct ws_element_type *type, uint64_t bits, struct ws_text *out);

/* Of a float. */
double ws_element_as_double(const struct ws_element_type *type, uint64_t bits);

/* Integers wrap, and floats round. */
uint64_t ws_element_from_index(const struct ws_element_type *type, uint64_t index);

bool ws_element_is_less(const struct ws_element_type *type, uint64_t a, uint64_t b);

/* From `low` up to, but not including, `high`, which is larger. */
uint64_t ws_element_random(const struct ws_element_type *type, uint64_t low, uint64_t high,
                           struct ws_random *random);

#endif
