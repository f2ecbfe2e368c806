/* Text as editors and shells save it. */
#ifndef WS_BASE_ENCODING_H
#define WS_BASE_ENCODING_H

#include "base/error.h"

/* The length of the byte-order mark of UTF-8 that the bytes start with, or 0. */
size_t ws_utf8_mark_length(const char *bytes, size_t size);
bool ws_has_utf16_mark(const char *bytes, size_t size);

/* Text that starts with a byte-order mark, of UTF-8 or UTF-16, becomes UTF-8 without one. Any other keeps its
 * encoding, and so does UTF-16 that is damaged. If all its lines end in CR, they then end in LF. */
void ws_text_decode(struct ws_text *text);

/* Reads a file into an empty text, and decodes it. */
enum ws_status ws_read_text_file(const char *path, struct ws_text *text, struct ws_error *error);

#endif
