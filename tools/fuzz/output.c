#include "tools/fuzz/output.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/vec.h"

enum { LONGEST_NUMBER = 400 };
#define WHOLE_LINE SIZE_MAX

/* Printed floats this close are taken for rounding, until the buffers say more. */
static const double rounding_gap = 1e-4;

static struct ws_line next_line(const struct ws_text *text, size_t *offset)
{
    if (*offset >= text->length)
        return (struct ws_line){0};
    const char *start = text->chars + *offset, *end = memchr(start, '\n', text->length - *offset);
    size_t length = end ? (size_t)(end - start) : text->length - *offset;
    *offset += length + 1;
    return (struct ws_line){start, length};
}

static bool is_mark(char byte)
{
    return byte && strchr(",;:=()[]{}<>|/\"'", byte);
}

/* Takes it off the front of the line. It is empty at the end. */
static struct ws_line next_field(struct ws_line *rest)
{
    const char *start = rest->chars, *last = rest->chars + rest->length;
    while (start < last && isspace((uint8_t)*start))
        start++;
    const char *end = start + (start < last);
    while (end < last && !is_mark(*start) && !is_mark(*end) && !isspace((uint8_t)*end))
        end++;
    *rest = (struct ws_line){end, last - end};
    return (struct ws_line){start, end - start};
}

static bool are_equal(struct ws_line one, struct ws_line other)
{
    return one.chars && other.chars && one.length == other.length &&
           memcmp(one.chars, other.chars, one.length) == 0;
}

static uint64_t place_of(size_t line, size_t field)
{
    return ws_hash_mix(ws_hash_mix(0, line), field);
}

static bool is_noise(const struct ws_noise *noise, size_t line, size_t field)
{
    return ws_map_find(&noise->fields, place_of(line, field)) != NULL;
}

static bool is_in_tail(const struct ws_noise *noise, size_t line)
{
    return noise->has_tail && line >= noise->tail;
}

static void learn_line(struct ws_noise *noise, size_t line, struct ws_line one, struct ws_line other)
{
    for (size_t field = 0; one.length || other.length; field++) {
        struct ws_line first = next_field(&one), second = next_field(&other);
        if (!are_equal(first, second))
            ws_map_at(&noise->fields, place_of(line, first.length && second.length ? field : WHOLE_LINE));
    }
}

void ws_noise_learn(struct ws_noise *noise, const struct ws_text *one, const struct ws_text *other)
{
    size_t first_change = SIZE_MAX;
    for (size_t line = 0, in_one = 0, in_other = 0; in_one < one->length || in_other < other->length;
         line++) {
        struct ws_line first = next_line(one, &in_one), second = next_line(other, &in_other);
        if (are_equal(first, second))
            continue;
        first_change = WS_MIN(first_change, line);
        if (!first.chars || !second.chars) {
            noise->tail = noise->has_tail ? WS_MIN(noise->tail, first_change) : first_change;
            noise->has_tail = true;
            return;
        }
        learn_line(noise, line, first, second);
    }
}

struct ws_noise ws_noise_copy(const struct ws_noise *noise)
{
    struct ws_noise copy = {.has_tail = noise->has_tail, .tail = noise->tail};
    for (size_t i = 0; i < noise->fields.capacity; i++) {
        if (noise->fields.entries[i].name)
            ws_map_at(&copy.fields, noise->fields.entries[i].key);
    }
    return copy;
}

void ws_noise_free(struct ws_noise *noise)
{
    ws_map_free(&noise->fields);
    *noise = (struct ws_noise){0};
}

double ws_float_gap(double one, double other)
{
    if (!isfinite(one) || !isfinite(other))
        return INFINITY;
    double larger = WS_MAX(fabs(one), fabs(other));
    return fabs(one - other) / WS_MAX(larger, 1);
}

/* A decimal number and its unit, such as "1.5e-3s". */
struct number {
    double value;
    bool is_float;
    struct ws_line unit;
};

static bool read_number(struct ws_line field, struct number *number)
{
    char digits[LONGEST_NUMBER], *end;
    if (field.length >= sizeof digits)
        return false;
    snprintf(digits, sizeof digits, "%.*s", (int)field.length, field.chars);
    digits[strspn(digits, "0123456789+-.eE")] = '\0';
    number->value = strtod(digits, &end);
    *end = '\0';
    number->is_float = strchr(digits, '.') || strpbrk(digits + (end > digits), "+-");
    number->unit = (struct ws_line){field.chars + (end - digits), field.length - (end - digits)};
    return end > digits;
}

static enum ws_change compare_fields(struct ws_line expected, struct ws_line got, double tolerance)
{
    struct number one, other;
    if (!read_number(expected, &one) || !read_number(got, &other) || !are_equal(one.unit, other.unit) ||
        (!one.is_float && !other.is_float))
        return WS_CHANGED_VALUE;
    double gap = ws_float_gap(one.value, other.value);
    if (tolerance > 0 && gap <= tolerance)
        return WS_UNCHANGED;
    return gap <= rounding_gap ? WS_CHANGED_ROUNDING : WS_CHANGED_VALUE;
}

static enum ws_change compare_lines(struct ws_line expected, struct ws_line got, size_t line,
                                    const struct ws_noise *noise, double tolerance)
{
    if (!expected.chars || !got.chars)
        return WS_CHANGED_VALUE;
    if (are_equal(expected, got) || is_noise(noise, line, WHOLE_LINE))
        return WS_UNCHANGED;
    enum ws_change gravest = WS_UNCHANGED;
    bool may_shift = false; /* A field of another width also changes the spaces that pad it. */
    for (size_t field = 0; expected.length || got.length; field++) {
        struct ws_line one = next_field(&expected), other = next_field(&got);
        if (are_equal(one, other))
            continue;
        may_shift = true;
        enum ws_change change =
            is_noise(noise, line, field) ? WS_UNCHANGED : compare_fields(one, other, tolerance);
        gravest = WS_MAX(gravest, change);
    }
    return may_shift ? gravest : WS_CHANGED_VALUE;
}

struct ws_output_change ws_output_compare(const struct ws_text *expected, const struct ws_text *got,
                                          const struct ws_noise *noise, double tolerance)
{
    struct ws_output_change gravest = {0};
    for (size_t line = 0, in_expected = 0, in_got = 0;
         (in_expected < expected->length || in_got < got->length) && !is_in_tail(noise, line) &&
         gravest.change != WS_CHANGED_VALUE;
         line++) {
        struct ws_line one = next_line(expected, &in_expected), other = next_line(got, &in_got);
        enum ws_change change = compare_lines(one, other, line, noise, tolerance);
        if (change > gravest.change)
            gravest = (struct ws_output_change){change, line + 1, one, other};
    }
    return gravest;
}

uint64_t ws_output_hash(uint64_t hash, const struct ws_text *text, const struct ws_noise *noise)
{
    for (size_t line = 0, offset = 0; offset < text->length && !is_in_tail(noise, line); line++) {
        struct ws_line rest = next_line(text, &offset);
        hash = ws_hash_mix(hash, line);
        for (size_t index = 0; rest.length && !is_noise(noise, line, WHOLE_LINE); index++) {
            struct ws_line field = next_field(&rest);
            if (field.length && !is_noise(noise, line, index))
                hash = ws_hash_bytes(hash, field.chars, field.length);
        }
    }
    return hash;
}

static int order_lines(const void *first, const void *second)
{
    const struct ws_line *one = first, *other = second;
    int order = memcmp(one->chars, other->chars, WS_MIN(one->length, other->length));
    return order ? order : (one->length > other->length) - (one->length < other->length);
}

void ws_sort_lines(struct ws_text *text)
{
    WS_VEC(struct ws_line) lines = {0};
    struct ws_text sorted = {0};
    for (size_t offset = 0; offset < text->length;)
        WS_VEC_PUSH(&lines, next_line(text, &offset));
    if (lines.items)
        qsort(lines.items, lines.count, sizeof *lines.items, order_lines);
    WS_VEC_EACH (line, &lines) {
        ws_text_append(&sorted, line->chars, line->length);
        ws_text_append(&sorted, "\n", 1);
    }
    WS_VEC_FREE(&lines);
    ws_text_free(text);
    *text = sorted;
}
