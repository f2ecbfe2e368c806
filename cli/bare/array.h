/* Arrays of numbers in the host's memory, and the files that hold them. */
#ifndef WS_CLI_BARE_ARRAY_H
#define WS_CLI_BARE_ARRAY_H

#include <string.h>

#include "base/arena.h"
#include "base/error.h"
#include "cli/bare/element.h"

struct ws_number_array {
    const struct ws_element_type *type;
    uint64_t count;
    uint8_t *bytes; /* In an arena. NULL if all are zero, or undefined. */
    bool is_undefined;
    const char *shape; /* From a .npy file, such as "(4, 8)"; else NULL. */
};

static inline uint64_t ws_array_size(const struct ws_number_array *array)
{
    return array->count * array->type->size;
}

static inline uint64_t ws_array_get(const struct ws_number_array *array, uint64_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, array->bytes + index * array->type->size, array->type->size);
    return bits;
}

static inline void ws_array_set(struct ws_number_array *array, uint64_t index, uint64_t bits)
{
    memcpy(array->bytes + index * array->type->size, &bits, array->type->size);
}

/* A file's format follows from the ending of its name. */
bool ws_is_array_file(const char *path);
enum ws_status ws_array_check_file_name(const char *path, struct ws_error *error);

/* These fill in the count and the bytes. The type is given, but a .npy file can supply one that is NULL. */
enum ws_status ws_array_load(struct ws_number_array *array, const char *path, struct ws_arena *arena,
                             struct ws_error *error);
/* Numbers between spaces, commas or semicolons; `#` starts a comment. `path` is NULL if not from a file,
 * and only a file can have a header row. */
enum ws_status ws_array_from_text(struct ws_number_array *array, const char *text, const char *path,
                                  struct ws_arena *arena, struct ws_error *error);
enum ws_status ws_array_from_npy(struct ws_number_array *array, const struct ws_text *content,
                                 const char *path, struct ws_arena *arena, struct ws_error *error);

enum ws_status ws_array_save(const struct ws_number_array *array, const char *path, struct ws_error *error);
void ws_array_to_text(const struct ws_number_array *array, unsigned columns, struct ws_text *out);
void ws_array_to_npy(const struct ws_number_array *array, struct ws_text *out);

#endif
