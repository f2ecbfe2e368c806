/* Under -G a `.loc` has no `inlined_at`. DWARF then gives each inlined call as a range between two labels. */
#ifndef WS_FRONTEND_INLINING_H
#define WS_FRONTEND_INLINING_H

#include "frontend/syntax.h"

struct ptx_inlined_call {
    const char *function; /* The callee: mangled if possible, empty if unknown. It lies in a section. */
    struct ptx_source_point point;        /* Where the call is written. */
    const struct ptx_inlined_call *outer; /* The inlined call in which it is written, or NULL. */
    uint32_t depth;                       /* How many are outside it: less than PTX_MAX_NESTING. */
};

/* Sets `call` in each `.loc` that lies in an inlined call. What makes no sense is passed over. */
void ptx_find_inlined_calls(struct ptx_syntax *syntax, struct ws_arena *arena);

#endif
