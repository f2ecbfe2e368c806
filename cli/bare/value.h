/* The values of `--arg` and `--symbol`:
 *
 *     value := TYPE "=" NUMBER | ["inline "] TYPE "[" [COUNT] "]" ["=" fill] | FILE.npy | "null"
 *            | "{" value ("," value)* "}"
 *     fill  := "zeros" | "iota" | "undefined" | "random" | "random(" LO "," HI ")" | NUMBER,... | FILE */
#ifndef WS_CLI_BARE_VALUE_H
#define WS_CLI_BARE_VALUE_H

#include "cli/bare/array.h"

enum ws_value_kind { WS_VALUE_SCALAR, WS_VALUE_ARRAY, WS_VALUE_NULL, WS_VALUE_STRUCT };

struct ws_given_value {
    enum ws_value_kind kind;
    struct ws_number_array array; /* A scalar is an array of one. */
    bool is_inline;               /* The array lies in the struct or variable itself, not behind a pointer. */
    struct ws_given_value *first_field, *next_field;
};

struct ws_value_parser {
    struct ws_arena *arena;
    struct ws_random random;
    struct ws_error *error;
    unsigned depth; /* Of structs. */
};

/* A number with no type is read as `plain_type`, unless that is NULL. Returns NULL on an error. */
struct ws_given_value *ws_value_parse(struct ws_value_parser *parser, const char *text,
                                      const struct ws_element_type *plain_type);

#endif
