/* Host addresses as functions and source lines, from the program's own symbols and debug information.
 * A zeroed struct is ready for use. */
#ifndef WS_TOOLS_SYMBOLS_H
#define WS_TOOLS_SYMBOLS_H

#include "tools/message.h"

struct ws_symbols {
    struct ws_arena arena;
    struct ws_map objects; /* By path. */
};

/* Gives the site its frames, from the user's call up to `main`. What nvcc generates around a call is left
 * out. The frames live as long as `symbols`. */
void ws_symbols_resolve(struct ws_symbols *symbols, const struct ws_host_stack *stack, struct ws_site *site);

void ws_symbols_free(struct ws_symbols *symbols);

#endif
