/* Why warpsim could not do its job. A bug in the simulated program is a finding, never an error. */
#ifndef WS_BASE_ERROR_H
#define WS_BASE_ERROR_H

#include "base/text.h"

enum ws_status {
    WS_OK,
    WS_BAD_INPUT,   /* A file or an option is wrong. */
    WS_INVALID_PTX, /* ptxas would refuse it too. */
    WS_UNSUPPORTED, /* Valid, but not built. */
    WS_LIMIT,       /* Larger than warpsim can hold. */
};

/* A zeroed struct is no error. It owns no memory, so it can be copied and dropped freely. */
struct ws_error {
    enum ws_status status;
    char message[1024];
    char help[512];        /* The cure, or empty. */
    char file[512];        /* Empty if the error has no place. */
    uint32_t line, column; /* From 1; 0 if unknown. */
    char excerpt[200];     /* The line, or the part of it around the column. */
    uint32_t caret;        /* The column's index in the excerpt. */
};

/* Replaces the whole error. Returns `status`. */
enum ws_status ws_fail(struct ws_error *error, enum ws_status status, const char *format, ...)
    WS_PRINTF(3, 4);

/* These add to an error, and return its status. */
enum ws_status ws_error_help(struct ws_error *error, const char *format, ...) WS_PRINTF(2, 3);
/* Places it at byte `offset` of a file whose content is `text`. */
enum ws_status ws_error_locate(struct ws_error *error, const char *file, const char *text, size_t size,
                               size_t offset);

/* Appends "FILE:LINE:COLUMN: error: MESSAGE", the excerpt with its caret, and the help. */
void ws_error_print(const struct ws_error *error, struct ws_text *out);

#endif
