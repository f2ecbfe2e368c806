/* NumPy's format: a magic string, a version, the header's length, a Python dictionary, then the elements. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/bare/array.h"

static const char magic[] = "\x93NUMPY";
enum { VERSION_AT = sizeof magic - 1, LENGTH_AT = VERSION_AT + 2, HEADER_ALIGNMENT = 64 };
enum { MOST_AXES = 64 }; /* As in NumPy. */

struct shape {
    uint64_t lengths[MOST_AXES];
    unsigned axes;
};

/* Returns the dictionary's text and where the elements start, or NULL. */
static const char *read_header(const struct ws_text *content, size_t *data_at, struct ws_arena *arena)
{
    uint32_t length = 0;
    if (content->length < LENGTH_AT + sizeof length || !ws_starts_with(content->chars, magic))
        return NULL;
    size_t length_size = content->chars[VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&length, content->chars + LENGTH_AT, length_size);
    *data_at = LENGTH_AT + length_size + length;
    if (*data_at > content->length)
        return NULL;
    return ws_arena_strndup(arena, content->chars + LENGTH_AT + length_size, length);
}

/* The text from the key's value on; empty if the key is absent. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

/* Python 2 wrote an L after each length. */
static bool read_shape(const char *text, struct shape *shape, uint64_t *count)
{
    if (*text++ != '(')
        return false;
    for (*count = 1; isdigit((uint8_t)*text) && shape->axes < MOST_AXES; shape->axes++) {
        char *end;
        shape->lengths[shape->axes] = strtoull(text, &end, 10);
        if (__builtin_mul_overflow(*count, shape->lengths[shape->axes], count))
            return false;
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static const char *shape_text(const struct shape *shape, struct ws_arena *arena)
{
    const char *lengths = "";
    for (unsigned i = 0; i < shape->axes; i++)
        lengths = ws_arena_printf(arena, "%s%s%" PRIu64, lengths, i ? ", " : "", shape->lengths[i]);
    return ws_arena_printf(arena, "(%s%s)", lengths, shape->axes == 1 ? "," : "");
}

/* The stored elements have the first axis fastest, and the array's the last. */
static void transpose(const char *stored, const struct shape *shape, struct ws_number_array *array)
{
    size_t size = array->type->size;
    for (uint64_t from = 0; from < array->count; from++) {
        uint64_t to = 0, rest = from;
        for (unsigned axis = 0; axis < shape->axes; rest /= shape->lengths[axis++])
            to = to * shape->lengths[axis] + rest % shape->lengths[axis];
        memcpy(array->bytes + to * size, stored + from * size, size);
    }
}

static void swap_bytes(struct ws_number_array *array)
{
    for (uint64_t i = 0; i < array->count; i++)
        ws_array_set(array, i, __builtin_bswap64(ws_array_get(array, i)) >> (64 - 8 * array->type->size));
}

static enum ws_status read_type(const char *quoted, struct ws_number_array *array, const char *path,
                                struct ws_arena *arena, struct ws_error *error)
{
    const char *descr = *quoted ? ws_arena_strndup(arena, quoted + 1, strcspn(quoted + 1, "'\"")) : "";
    const struct ws_element_type *stored =
        *descr && strchr("<>|=", *descr) ? ws_element_type_from_numpy(descr + 1) : NULL;
    if (!stored) {
        ws_fail(error, WS_BAD_INPUT, "`%s` holds elements of NumPy type `%.20s`", path, descr);
        return ws_error_help(error, "convert it to integers or floats with `astype`");
    }
    const struct ws_element_type *wanted = array->type ? array->type : stored;
    array->type = wanted;
    if (strcmp(wanted->numpy, stored->numpy) == 0 ||
        (wanted->class == PTX_BITS && wanted->size == stored->size))
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "`%s` holds %s, not %s", path, stored->name, wanted->name);
    return ws_error_help(error, "save it with `astype('%s')`, or pass it as %s", wanted->numpy, stored->name);
}

enum ws_status ws_array_from_npy(struct ws_number_array *array, const struct ws_text *content,
                                 const char *path, struct ws_arena *arena, struct ws_error *error)
{
    size_t data_at = 0;
    const char *header = read_header(content, &data_at, arena);
    struct shape shape = {0};
    if (!header || !read_shape(value_of(header, "shape"), &shape, &array->count)) {
        ws_fail(error, WS_BAD_INPUT, "`%s` has no .npy header", path);
        return ws_error_help(error,
                             "write it with `numpy.save`, or end its name in .bin if it holds raw bytes");
    }
    const char *type = value_of(header, "descr");
    if (read_type(type, array, path, arena, error) != WS_OK)
        return error->status;
    size_t present = (content->length - data_at) / array->type->size;
    if (present < array->count)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is cut short: it has %zu of its %" PRIu64 " elements", path,
                       present, array->count);
    array->bytes = ws_arena_copy(arena, content->chars + data_at, ws_array_size(array));
    array->shape = shape_text(&shape, arena);
    if (ws_starts_with(value_of(header, "fortran_order"), "True"))
        transpose(content->chars + data_at, &shape, array);
    if (type[1] == '>')
        swap_bytes(array);
    return WS_OK;
}

void ws_array_to_npy(const struct ws_number_array *array, struct ws_text *out)
{
    struct ws_text header = {0};
    ws_text_printf(&header,
                   "{'descr': '%c%s', 'fortran_order': False, 'shape': ", array->type->size == 1 ? '|' : '<',
                   array->type->numpy);
    if (array->shape)
        ws_text_printf(&header, "%s, }", array->shape);
    else
        ws_text_printf(&header, "(%" PRIu64 ",), }", array->count);

    size_t before = LENGTH_AT + sizeof(uint16_t);
    uint16_t length = ws_align_up(before + header.length + 1, HEADER_ALIGNMENT) - before;
    ws_text_append(out, magic, VERSION_AT);
    ws_text_append(out, (const char[]){1, 0}, 2);
    ws_text_append(out, (const char *)&length, sizeof length);
    ws_text_printf(out, "%-*s\n", length - 1, header.chars);
    ws_text_append(out, (const char *)array->bytes, ws_array_size(array));
    ws_text_free(&header);
}
