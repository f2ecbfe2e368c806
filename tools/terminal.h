/* warpsim's own output. Text from sources, programs and files passes through here, and cannot steer the
 * terminal. */
#ifndef WS_TOOLS_TERMINAL_H
#define WS_TOOLS_TERMINAL_H

#include <stdio.h>

#include "base/error.h"

enum ws_style { WS_PLAIN, WS_STRONG, WS_RED, WS_YELLOW, WS_BLUE, WS_GREEN };

struct ws_terminal {
    FILE *stream;
    bool is_interactive, has_colour;
    bool shows_status;
    struct ws_text pending;
};

struct ws_terminal ws_terminal_open(FILE *stream);
void ws_terminal_close(struct ws_terminal *terminal);

/* Adds text to what the next flush writes in one piece. */
void ws_say(struct ws_terminal *terminal, enum ws_style style, const char *format, ...) WS_PRINTF(3, 4);
void ws_say_error(struct ws_terminal *terminal, const struct ws_error *error);
/* Also erases the status line. */
void ws_terminal_flush(struct ws_terminal *terminal);

/* A passing line, cut to the window's width. Only an interactive terminal shows it. */
void ws_terminal_status(struct ws_terminal *terminal, const char *format, ...) WS_PRINTF(2, 3);

/* Appends valid UTF-8 with no control characters but newlines. A tab becomes a space, and the rest `?`. */
void ws_append_harmless(struct ws_text *out, const char *text);

#endif
