#include "cli/bare/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/spelling.h"

#define LARGEST_FILLED (UINT64_C(4) << 30)
#define LARGEST_COUNT (UINT64_C(1) << 40)
enum { DEEPEST_NESTING = 32 };

static const char inline_word[] = "inline ";

static const char *trimmed(struct ws_arena *arena, const char *start, size_t length)
{
    return ws_trim(ws_arena_strndup(arena, start, length));
}

static enum ws_status make_room(struct ws_value_parser *parser, struct ws_number_array *array)
{
    if (ws_array_size(array) > LARGEST_FILLED)
        return ws_fail(parser->error, WS_LIMIT, "only `zeros` and `undefined` can fill more than 4 GiB");
    array->bytes = ws_arena_alloc(parser->arena, ws_array_size(array));
    return WS_OK;
}

static enum ws_status fill_zeros(struct ws_value_parser *parser, struct ws_number_array *array,
                                 const char *fill)
{
    (void)parser;
    array->is_undefined = strcmp(fill, "undefined") == 0;
    return WS_OK;
}

static enum ws_status fill_iota(struct ws_value_parser *parser, struct ws_number_array *array,
                                const char *fill)
{
    (void)fill;
    if (make_room(parser, array) != WS_OK)
        return parser->error->status;
    for (uint64_t i = 0; i < array->count; i++)
        ws_array_set(array, i, ws_element_from_index(array->type, i));
    return WS_OK;
}

/* Reads "(LO,HI)". */
static bool parse_range(struct ws_value_parser *parser, const struct ws_element_type *type, const char *text,
                        uint64_t range[2])
{
    const char *comma = strchr(text, ',');
    if (!comma || !ws_ends_with(comma, ")"))
        return false;
    return ws_element_parse(type, trimmed(parser->arena, text + 1, comma - text - 1), &range[0]) &&
           ws_element_parse(type, trimmed(parser->arena, comma + 1, strlen(comma) - 2), &range[1]) &&
           ws_element_is_less(type, range[0], range[1]);
}

static enum ws_status fill_random(struct ws_value_parser *parser, struct ws_number_array *array,
                                  const char *fill)
{
    const struct ws_element_type *type = array->type;
    const char *limits = strchr(fill, '(');
    uint64_t range[2] = {0, ws_element_from_index(type, 1)};
    if (limits && !parse_range(parser, type, limits, range))
        return ws_fail(parser->error, WS_BAD_INPUT, "`%s` needs two numbers of type %s, the smaller first",
                       fill, type->name);
    if (make_room(parser, array) != WS_OK)
        return parser->error->status;
    for (uint64_t i = 0; i < array->count; i++)
        ws_array_set(array, i,
                     limits || type->class == PTX_FLOAT
                         ? ws_element_random(type, range[0], range[1], &parser->random)
                         : ws_random_next(&parser->random));
    return WS_OK;
}

static const struct pattern {
    const char *name;
    enum ws_status (*fill)(struct ws_value_parser *parser, struct ws_number_array *array, const char *fill);
} patterns[] = {
    {"zeros", fill_zeros}, {"undefined", fill_zeros}, {"iota", fill_iota}, {"random", fill_random}};

static const struct pattern *find_pattern(const char *fill)
{
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++) {
        if (strcmp(patterns[i].name, ws_starts_with(fill, "random(") ? "random" : fill) == 0)
            return &patterns[i];
    }
    return NULL;
}

static enum ws_status fill_from_list(struct ws_value_parser *parser, struct ws_number_array *array,
                                     const char *fill)
{
    bool is_bracketed = fill[0] == '[' && ws_ends_with(fill, "]");
    const char *list = is_bracketed ? trimmed(parser->arena, fill + 1, strlen(fill) - 2) : fill;
    if (ws_array_from_text(array, list, NULL, parser->arena, parser->error) == WS_OK)
        return WS_OK;
    if (access(fill, F_OK) == 0)
        return ws_array_check_file_name(fill, parser->error);
    struct ws_guess guess = {.typed = fill};
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
        ws_guess_offer(&guess, patterns[i].name);
    if (guess.best)
        return ws_error_help(parser->error, "did you mean `%s`?", guess.best);
    return ws_error_help(parser->error,
                         "a buffer is filled from zeros, iota, random, random(LO,HI), undefined, "
                         "a list of numbers, or a .npy, .bin or .txt file");
}

static enum ws_status fill_array(struct ws_value_parser *parser, struct ws_number_array *array,
                                 bool has_count, const char *fill)
{
    const struct pattern *pattern = find_pattern(fill);
    if (pattern && !has_count)
        return ws_fail(parser->error, WS_BAD_INPUT, "`%s` needs a length, as in `%s[1024]=%s`", fill,
                       array->type->name, fill);
    if (pattern)
        return pattern->fill(parser, array, fill);
    uint64_t wanted = array->count;
    bool is_file = ws_is_array_file(fill);
    if ((is_file ? ws_array_load(array, fill, parser->arena, parser->error)
                 : fill_from_list(parser, array, fill)) != WS_OK)
        return parser->error->status;
    if (!has_count || array->count == wanted)
        return WS_OK;
    ws_fail(parser->error, WS_BAD_INPUT, "the %s has %" PRIu64 " number%s, not %" PRIu64,
            is_file ? "file" : "list", array->count, ws_plural(array->count), wanted);
    return ws_error_help(parser->error, "write `%s[]` to take as many as there are", array->type->name);
}

/* `text` follows the opening bracket. */
static enum ws_status parse_array(struct ws_value_parser *parser, struct ws_given_value *value,
                                  const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    value->kind = WS_VALUE_ARRAY;
    value->array.count = strtoull(text, NULL, 10);
    if (rest[0] != ']' || (rest[1] && rest[1] != '=') || value->array.count > LARGEST_COUNT) {
        ws_fail(parser->error, WS_BAD_INPUT,
                "the buffer's length is not a whole number that memory could hold");
        return ws_error_help(parser->error, "a buffer is written as in `f32[1024]=zeros`");
    }
    return fill_array(parser, &value->array, digits > 0, rest[1] ? rest + 2 : "zeros");
}

static enum ws_status parse_scalar(struct ws_value_parser *parser, struct ws_given_value *value,
                                   const char *text)
{
    uint64_t bits;
    if (!ws_element_parse(value->array.type, text, &bits))
        return ws_fail(parser->error, WS_BAD_INPUT, "`%s` is no number of type %s", text,
                       value->array.type->name);
    value->kind = WS_VALUE_SCALAR;
    value->array.count = 1;
    value->array.bytes = ws_arena_copy(parser->arena, &bits, sizeof bits);
    return WS_OK;
}

static const struct ws_element_type *leading_type(const char *text)
{
    size_t length = strcspn(text, "=[");
    return text[length] ? ws_element_type_named(text, length) : NULL;
}

static bool starts_field(const char *text)
{
    text += strspn(text, " ");
    return *text == '{' || ws_starts_with(text, "null") || ws_starts_with(text, inline_word) ||
           text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789")] == '=' || leading_type(text);
}

/* A comma ends a field only if another starts after it, since a list of numbers has commas too. */
static size_t field_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length]; length++) {
        depth += (text[length] == '{') - (text[length] == '}');
        if (!depth && text[length] == ',' && starts_field(text + length + 1))
            break;
    }
    return length;
}

static enum ws_status parse_struct(struct ws_value_parser *parser, struct ws_given_value *value,
                                   const char *text)
{
    if (!ws_ends_with(text, "}"))
        return ws_fail(parser->error, WS_BAD_INPUT, "the struct does not end with `}`");
    if (parser->depth == DEEPEST_NESTING)
        return ws_fail(parser->error, WS_LIMIT, "structs can be nested only %d deep", DEEPEST_NESTING);
    value->kind = WS_VALUE_STRUCT;
    const char *rest = trimmed(parser->arena, text + 1, strlen(text) - 2);
    for (struct ws_given_value **link = &value->first_field; *rest; link = &(*link)->next_field) {
        size_t length = field_length(rest);
        parser->depth++;
        *link = ws_value_parse(parser, trimmed(parser->arena, rest, length), NULL);
        parser->depth--;
        if (!*link)
            return parser->error->status;
        rest += length + (rest[length] == ',');
    }
    return WS_OK;
}

static enum ws_status parse_untyped(struct ws_value_parser *parser, struct ws_given_value *value,
                                    const char *text, const struct ws_element_type *plain_type)
{
    if (ws_is_array_file(text) && (!strchr(text, '=') || access(text, F_OK) == 0)) {
        value->kind = WS_VALUE_ARRAY;
        return ws_array_load(&value->array, text, parser->arena, parser->error);
    }
    value->array.type = plain_type;
    if (plain_type && parse_scalar(parser, value, text) == WS_OK)
        return WS_OK;
    ws_fail(parser->error, WS_BAD_INPUT, "`%s` does not start with a type", text);
    return ws_error_help(parser->error,
                         "write `u32=4`, `f32[1024]=iota`, `null` or `{u32=4,f32=0.5}`; the types "
                         "are u8 to u64, s8 to s64, b8 to b64, f16, bf16, f32 and f64");
}

struct ws_given_value *ws_value_parse(struct ws_value_parser *parser, const char *text,
                                      const struct ws_element_type *plain_type)
{
    struct ws_given_value *value = WS_ARENA_NEW(parser->arena, struct ws_given_value, 1);
    value->is_inline = ws_starts_with(text, inline_word);
    text += value->is_inline ? strlen(inline_word) : 0;
    value->array.type = leading_type(text);
    const char *rest = text + strcspn(text, "=[");

    enum ws_status status = WS_OK;
    if (strcmp(text, "null") == 0)
        value->kind = WS_VALUE_NULL;
    else if (text[0] == '{')
        status = parse_struct(parser, value, text);
    else if (!value->array.type)
        status = parse_untyped(parser, value, text, plain_type);
    else
        status = *rest == '[' ? parse_array(parser, value, rest + 1) : parse_scalar(parser, value, rest + 1);
    return status == WS_OK ? value : NULL;
}
