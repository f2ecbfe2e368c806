/* Arrays as lists of numbers, as programs print them and spreadsheets save them. A text that can be read in
 * two ways is refused. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/vec.h"
#include "cli/bare/array.h"

#define LINE_ENDS "\r\n"
#define DIGITS "0123456789"

struct field {
    const char *start; /* Without spaces or quotes around it. */
    size_t length;     /* 0 if there is nothing before a delimiter. */
};

struct row {
    const char *start;
    WS_VEC(struct field) fields;
    size_t filled, delimiters;
    const char *comma;        /* The first that stands between two digits. */
    bool has_other_delimiter; /* Than a comma, spaces included. */
};

struct reader {
    const char *text, *path;
    const char *delimiters, *spaces;
    const struct ws_element_type *type;
    struct ws_error *error;
    struct ws_text bytes, word;

    size_t header_columns;               /* 0 without a header, or if only spaces part its names. */
    size_t last_filled, last_delimiters; /* Of the row before. */
    const char *comma;                   /* The first that could be a decimal point. */
    size_t narrowest, widest;            /* Of the rows so far. */
    bool has_other_delimiter, is_past_header;
};

static enum ws_status locate(const struct reader *reader, const char *at)
{
    if (!reader->path)
        return reader->error->status;
    return ws_error_locate(reader->error, reader->path, reader->text, strlen(reader->text),
                           at - reader->text);
}

/* ---- Rows ---- */

/* A comment does, but not a spreadsheet's #N/A or #DIV/0!, nor the 1.#INF of Windows. */
static bool ends_row(const char *at)
{
    static const char *const failures[] = {"#N/A", "#INF", "#IND", "#QNAN"};
    if (*at != '#')
        return strchr(LINE_ENDS, *at);
    for (size_t i = 0; i < ARRAY_LEN(failures); i++) {
        if (ws_starts_with(at, failures[i]))
            return isalpha((uint8_t)at[strlen(failures[i])]);
    }
    size_t capitals = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return !capitals || (at[1 + capitals] != '!' && at[1 + capitals] != '?');
}

static bool ends_field(const struct reader *reader, const char *at)
{
    return ends_row(at) || strchr(reader->delimiters, *at) || strchr(reader->spaces, *at);
}

/* Returns what follows the field. */
static const char *scan_field(const struct reader *reader, const char *start, struct field *field)
{
    size_t quoted = *start == '"' ? strcspn(start + 1, "\"" LINE_ENDS) : 0;
    if (quoted && start[1 + quoted] == '"' && ends_field(reader, start + 2 + quoted)) {
        *field = (struct field){start + 1, quoted};
        return start + 2 + quoted;
    }
    *field = (struct field){start, 0};
    while (!ends_field(reader, start + field->length))
        field->length++;
    return start + field->length;
}

/* Returns the start of the next line. */
static const char *scan_row(const struct reader *reader, const char *next, struct row *row)
{
    *row = (struct row){.start = next, .fields = row->fields};
    row->fields.count = 0;
    bool follows_field = false;
    while (!ends_row(next += strspn(next, reader->spaces))) {
        if (!strchr(reader->delimiters, *next)) {
            struct field field;
            next = scan_field(reader, next, &field);
            WS_VEC_PUSH(&row->fields, field);
            row->filled++;
            row->has_other_delimiter |= follows_field;
            follows_field = true;
            continue;
        }
        if (!follows_field)
            WS_VEC_PUSH(&row->fields, (struct field){next, 0});
        else if (!row->comma && *next == ',' && isdigit((uint8_t)next[-1]) && isdigit((uint8_t)next[1]))
            row->comma = next;
        row->has_other_delimiter |= *next != ',';
        row->delimiters++;
        follows_field = false;
        next++;
    }
    next += strcspn(next, LINE_ENDS);
    return next + strspn(next, LINE_ENDS);
}

static const char *word_of(struct reader *reader, struct field field)
{
    ws_text_cut(&reader->word, 0);
    ws_text_append(&reader->word, field.start, field.length);
    return reader->word.chars;
}

/* ---- The header ---- */

/* Not a number, nor one that is mistyped or missing. */
static bool is_name(const char *word)
{
    static const char *const values[] = {"nan",  "inf",  "infinity", "na",   "n/a",
                                         "null", "none", "true",     "false"};
    for (size_t i = 0; i < ARRAY_LEN(values); i++) {
        if (strcasecmp(word, values[i]) == 0)
            return false;
    }
    return !strchr(DIGITS "+-.#", *word) && (isalpha((uint8_t)*word) || !strpbrk(word, DIGITS));
}

static bool is_header(struct reader *reader, const struct row *row)
{
    WS_VEC_EACH (field, &row->fields) {
        if (field->length && !is_name(word_of(reader, *field)))
            return false;
    }
    return reader->path != NULL;
}

static enum ws_status read_header(struct reader *reader, const struct row *row)
{
    if (!row->fields.items[0].length) {
        ws_fail(reader->error, WS_BAD_INPUT,
                "the first column has no name: it could be data, or number the rows");
        ws_error_help(reader->error,
                      "name it, or save the table without it, as pandas does with `index=False`");
        return locate(reader, row->start);
    }
    if (row->delimiters || row->filled == 1)
        reader->header_columns = WS_MIN(row->delimiters + 1, row->fields.count);
    return WS_OK;
}

/* ---- Numbers ---- */

/* numpy.savetxt and spreadsheets write whole numbers as floats. But in some countries, 1.000 is a thousand.
 */
static bool parse_whole_float(const struct ws_element_type *type, const char *word, uint64_t *bits)
{
    const double exact_below = 0x1p53;
    const char *point = strchr(word, '.');
    char *end, digits[32];
    double value = strtod(word, &end);
    if (*end || !point || (strlen(point + 1) == 3 && strspn(point + 1, DIGITS) == 3) ||
        value != rint(value) || fabs(value) >= exact_below)
        return false;
    snprintf(digits, sizeof digits, "%.0f", value);
    return ws_element_parse(type, digits, bits);
}

static enum ws_status read_number(struct reader *reader, struct field field)
{
    const struct ws_element_type *type = reader->type;
    const char *word = word_of(reader, field);
    uint64_t bits;
    if (ws_element_parse(type, word, &bits) ||
        (reader->path && type->class != PTX_FLOAT && parse_whole_float(type, word, &bits))) {
        ws_text_append(&reader->bytes, (const char *)&bits, type->size);
        return WS_OK;
    }
    if (field.length)
        ws_fail(reader->error, WS_BAD_INPUT, "`%.40s` is no number of type %s", word, type->name);
    else
        ws_fail(reader->error, WS_BAD_INPUT, "a number is missing before `%s`",
                *field.start == '\t' ? "\\t" : (char[]){*field.start, '\0'});
    if (reader->path && field.length && is_name(word))
        ws_error_help(reader->error, "only the first row may hold names; start other rows of text with `#`");
    return locate(reader, field.start);
}

/* As in 1,000 and 3,05. */
static bool has_padded_number(const struct row *row)
{
    WS_VEC_EACH (field, &row->fields) {
        if (field->start > row->comma && field->start[-1] == ',' && field->start[0] == '0' &&
            isdigit((uint8_t)field->start[1]))
            return true;
    }
    return false;
}

/* A comma between digits is some country's decimal point, or another's mark for thousands, if something else
 * parts numbers too, or if the rows could be one column in which only some numbers have a comma. */
static enum ws_status check_commas(struct reader *reader, const struct row *row)
{
    reader->has_other_delimiter |= row->has_other_delimiter;
    reader->comma = reader->comma ? reader->comma : row->comma;
    reader->narrowest = WS_MIN(reader->narrowest, row->filled);
    reader->widest = WS_MAX(reader->widest, row->filled);
    bool could_be_one_column = reader->widest == 2 && (reader->narrowest == 1 || reader->header_columns == 1);
    if (!reader->comma || !(reader->has_other_delimiter || could_be_one_column ||
                            (reader->path && row->comma && has_padded_number(row))))
        return WS_OK;
    ws_fail(reader->error, WS_BAD_INPUT, "this comma could part two numbers or be a decimal point");
    ws_error_help(reader->error, "write decimal points as `.`, and part the numbers in one way throughout");
    return locate(reader, row->comma ? row->comma : reader->comma);
}

/* A delimiter may end a row, unless a row beside it has a number after as many. */
static enum ws_status check_width(struct reader *reader, const struct row *row)
{
    size_t wanted = row->filled;
    if (reader->header_columns > 1)
        wanted = reader->header_columns;
    else if (row->delimiters && row->delimiters == reader->last_delimiters)
        wanted = reader->last_filled;
    reader->last_filled = row->filled;
    reader->last_delimiters = row->delimiters;
    if (wanted == row->filled)
        return WS_OK;
    ws_fail(reader->error, WS_BAD_INPUT, "this row has %zu number%s, and %s has %zu", row->filled,
            ws_plural(row->filled), reader->header_columns > 1 ? "the header" : "the one before it", wanted);
    return locate(reader, row->start);
}

static enum ws_status read_row(struct reader *reader, const struct row *row)
{
    bool is_first = !reader->is_past_header;
    reader->is_past_header = true;
    if (is_first && is_header(reader, row))
        return read_header(reader, row);
    WS_VEC_EACH (field, &row->fields) {
        if (read_number(reader, *field) != WS_OK)
            return reader->error->status;
    }
    return check_commas(reader, row) == WS_OK ? check_width(reader, row) : reader->error->status;
}

static enum ws_status read_rows(struct reader *reader)
{
    const char *next = reader->text;
    if (reader->path && ws_starts_with(next, "sep=")) /* A hint for Excel. */
        next += strcspn(next, LINE_ENDS);
    struct row row = {0};
    enum ws_status status = WS_OK;
    while (status == WS_OK && *next) {
        next = scan_row(reader, next, &row);
        if (row.filled)
            status = read_row(reader, &row);
    }
    WS_VEC_FREE(&row.fields);
    return status;
}

enum ws_status ws_array_from_text(struct ws_number_array *array, const char *text, const char *path,
                                  struct ws_arena *arena, struct ws_error *error)
{
    /* Elsewhere, tabs may only line the columns up. */
    const char *ending = path ? strrchr(path, '.') : NULL;
    bool tabs_delimit = ending && strcasecmp(ending, ".txt") != 0 && !strpbrk(text, ",;");
    struct reader reader = {.text = text,
                            .path = path,
                            .delimiters = tabs_delimit ? "\t" : ",;",
                            .spaces = tabs_delimit ? " " : " \t",
                            .type = array->type,
                            .error = error,
                            .narrowest = SIZE_MAX};
    enum ws_status status = read_rows(&reader);
    array->count = reader.bytes.length / array->type->size;
    array->bytes = ws_arena_copy(arena, reader.bytes.chars, reader.bytes.length);
    ws_text_free(&reader.bytes);
    ws_text_free(&reader.word);
    return status;
}

void ws_array_to_text(const struct ws_number_array *array, unsigned columns, struct ws_text *out)
{
    for (uint64_t i = 0; i < array->count; i++) {
        ws_element_print(array->type, ws_array_get(array, i), out);
        ws_text_append(out, (i + 1) % columns && i + 1 < array->count ? " " : "\n", 1);
    }
}
