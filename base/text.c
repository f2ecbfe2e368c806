#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>

#include "base/vec.h"

/* Adds `length` characters for the caller to fill, and returns the first. */
static char *extend(struct ws_text *text, size_t length)
{
    text->chars = ws_vec_grow(text->chars, &text->capacity, text->length + length + 1, 1);
    text->length += length;
    text->chars[text->length] = '\0';
    return text->chars + text->length - length;
}

void ws_text_append(struct ws_text *text, const char *chars, size_t length)
{
    if (length)
        memcpy(extend(text, length), chars, length);
}

void ws_text_vprintf(struct ws_text *text, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length > 0)
        vsnprintf(extend(text, length), (size_t)length + 1, format, args);
}

void ws_text_printf(struct ws_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ws_text_vprintf(text, format, args);
    va_end(args);
}

void ws_text_cut(struct ws_text *text, size_t length)
{
    if (text->length > length)
        text->chars[text->length = length] = '\0';
}

void ws_text_free(struct ws_text *text)
{
    free(text->chars);
    *text = (struct ws_text){0};
}

bool ws_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ws_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool ws_bytes_start_with(const void *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && ws_starts_with(bytes, prefix);
}

double ws_strtod(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        ws_out_of_memory();
    double number = strtod_l(text, end, plain);
    freelocale(plain);
    return number;
}

char *ws_trim(char *text)
{
    while (isspace((uint8_t)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((uint8_t)end[-1]);)
        *--end = '\0';
    return text;
}

bool ws_contains_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(text, parts[i]))
            return true;
    }
    return false;
}
