/* Arrays as lists of numbers. */
#include "cli/bare/array.h"

#define SPACES " \t\r\n"
#define DELIMITERS ",;"

struct reader {
    const char *text, *path;
    struct ws_error *error;
};

static enum ws_status locate(const struct reader *reader, const char *at)
{
    if (!reader->path)
        return reader->error->status;
    return ws_error_locate(reader->error, reader->path, reader->text, strlen(reader->text),
                           at - reader->text);
}

/* A delimiter that follows another, or starts a line, stands after a missing number. */
static bool ends_empty_field(const char *text, const char *delimiter)
{
    while (delimiter > text && (delimiter[-1] == ' ' || delimiter[-1] == '\t'))
        delimiter--;
    return delimiter == text || strchr(DELIMITERS "\r\n", delimiter[-1]);
}

/* Where a semicolon or a tab parts the numbers, a comma is probably some country's decimal point. */
static const char *find_decimal_comma(const char *text)
{
    const char *comma = NULL;
    bool has_other_delimiter = false;
    for (; *text; text += *text == '#' ? strcspn(text, "\r\n") : 1) {
        has_other_delimiter |= *text == ';' || *text == '\t';
        if (!comma && *text == ',' && text[1] >= '0' && text[1] <= '9')
            comma = text;
    }
    return has_other_delimiter ? comma : NULL;
}

static enum ws_status read_number(const struct reader *reader, const struct ws_element_type *type,
                                  const char *start, size_t length, struct ws_text *bytes)
{
    struct ws_text word = {0};
    uint64_t bits;
    ws_text_append(&word, start, length);
    bool is_number = ws_element_parse(type, word.chars, &bits);
    if (is_number)
        ws_text_append(bytes, (const char *)&bits, type->size);
    else
        ws_fail(reader->error, WS_BAD_INPUT, "`%.40s` is no number of type %s", word.chars, type->name);
    ws_text_free(&word);
    return is_number ? WS_OK : locate(reader, start);
}

static enum ws_status read_numbers(const struct reader *reader, const struct ws_element_type *type,
                                   struct ws_text *bytes)
{
    for (const char *next = reader->text; *(next += strspn(next, SPACES));) {
        size_t length = strcspn(next, *next == '#' ? "\r\n" : SPACES DELIMITERS "#");
        if (!length && ends_empty_field(reader->text, next)) {
            ws_fail(reader->error, WS_BAD_INPUT, "a number is missing before `%c`", *next);
            return locate(reader, next);
        }
        if (length && *next != '#' && read_number(reader, type, next, length, bytes) != WS_OK)
            return reader->error->status;
        next += WS_MAX(length, 1);
    }
    return WS_OK;
}

enum ws_status ws_array_from_text(struct ws_array *array, const char *text, const char *path,
                                  struct ws_arena *arena, struct ws_error *error)
{
    struct reader reader = {text, path, error};
    const char *comma = find_decimal_comma(text);
    if (comma) {
        ws_fail(error, WS_BAD_INPUT, "this comma could part two numbers or be a decimal point");
        ws_error_help(error, "write decimal points as `.`, and part the numbers in one way throughout");
        return locate(&reader, comma);
    }
    struct ws_text bytes = {0};
    enum ws_status status = read_numbers(&reader, array->type, &bytes);
    array->count = bytes.length / array->type->size;
    array->bytes = ws_arena_copy(arena, bytes.chars, bytes.length);
    ws_text_free(&bytes);
    return status;
}

void ws_array_to_text(const struct ws_array *array, unsigned columns, struct ws_text *out)
{
    for (uint64_t i = 0; i < array->count; i++) {
        ws_element_print(array->type, ws_array_get(array, i), out);
        ws_text_append(out, (i + 1) % columns && i + 1 < array->count ? " " : "\n", 1);
    }
}
