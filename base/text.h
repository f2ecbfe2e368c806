/* A growing string. A zeroed struct is an empty one. */
#ifndef WS_BASE_TEXT_H
#define WS_BASE_TEXT_H

#include <stdarg.h>

#include "base/util.h"

struct ws_text {
    char *chars; /* NUL-terminated, or NULL before the first append. */
    size_t length;
    size_t capacity;
};

void ws_text_append(struct ws_text *text, const char *chars, size_t length);
void ws_text_printf(struct ws_text *text, const char *format, ...) WS_PRINTF(2, 3);
void ws_text_vprintf(struct ws_text *text, const char *format, va_list args) WS_PRINTF(2, 0);

/* Keeps at most so many characters. */
void ws_text_cut(struct ws_text *text, size_t length);

/* Leaves the text empty and usable. */
void ws_text_free(struct ws_text *text);

static inline const char *ws_text_chars(const struct ws_text *text)
{
    return text->chars ? text->chars : "";
}

bool ws_starts_with(const char *text, const char *prefix);
bool ws_ends_with(const char *text, const char *suffix);
bool ws_contains_any(const char *text, const char *const *parts, size_t count);

/* It reads no further than the first difference, so `size` may be more than there is. */
bool ws_bytes_start_with(const void *bytes, size_t size, const char *prefix);

/* strtod, whatever locale the program that we live in has set. */
double ws_strtod(const char *text, char **end);

/* Cuts the white space off the end, and returns what follows that at the start. */
char *ws_trim(char *text);

#endif
