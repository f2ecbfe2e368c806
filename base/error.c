#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum ws_status ws_fail(struct ws_error *error, enum ws_status status, const char *format, ...)
{
    struct ws_error fresh = {.status = status}; /* The arguments may point into the old error. */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *error = fresh;
    return status;
}

enum ws_status ws_error_help(struct ws_error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->help, sizeof error->help, format, args);
    va_end(args);
    return error->status;
}

/* Control characters become spaces, so that the caret lines up and binary input is harmless. */
static void copy_excerpt(struct ws_error *error, const char *start, const char *end)
{
    size_t length = 0;
    for (; start < end && *start != '\n' && length + 1 < sizeof error->excerpt; start++)
        error->excerpt[length++] = (uint8_t)*start < ' ' || *start == '\x7f' ? ' ' : *start;
    error->excerpt[length] = '\0';
}

enum ws_status ws_error_locate(struct ws_error *error, const char *file, const char *text, size_t size,
                               size_t offset)
{
    size_t line_start = 0;
    offset = WS_MIN(offset, size);
    error->line = 1;
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            error->line++;
            line_start = i + 1;
        }
    }
    error->column = offset - line_start + 1;
    error->caret = WS_MIN(offset - line_start, sizeof error->excerpt / 2);
    copy_excerpt(error, text + offset - error->caret, text + size);
    snprintf(error->file, sizeof error->file, "%s", file);
    return error->status;
}

void ws_error_print(const struct ws_error *error, struct ws_text *out)
{
    ws_text_printf(out, "%s", error->file[0] ? error->file : "warpsim");
    if (error->line)
        ws_text_printf(out, ":%u", error->line);
    if (error->column)
        ws_text_printf(out, ":%u", error->column);
    ws_text_printf(out, ": error: %s\n", error->message);
    if (error->excerpt[0])
        ws_text_printf(out, "    %s\n    %*s^\n", error->excerpt, (int)error->caret, "");
    if (error->help[0])
        ws_text_printf(out, "  help: %s\n", error->help);
}
