/* The module's table of source positions, built from `.loc` and `.file`. A zeroed struct is empty. */
#ifndef WS_FRONTEND_LINES_H
#define WS_FRONTEND_LINES_H

#include "base/vec.h"
#include "frontend/module.h"
#include "frontend/syntax.h"

struct ptx_lines {
    struct ws_arena *arena; /* The module's, for the names. */
    WS_VEC(struct ptx_position) positions;
    struct ws_map by_hash; /* Of a position; the value is its index plus one. */
    struct ws_map names;   /* Each file and function name is kept once, so positions compare by pointer. */
    struct ws_map calls;   /* From a ptx_inlined_call to the index of the position where it is written. */

    /* In the current function: */
    struct ws_map latest; /* From the hash of a file, line and column to the last position with them. */
    uint32_t current;     /* The position of the next instruction, or PTX_NO_INDEX. */
};

void ptx_lines_start_function(struct ptx_lines *lines);
void ptx_lines_apply(struct ptx_lines *lines, const struct ptx_syntax *syntax, const struct ptx_loc *loc);
void ptx_lines_free(struct ptx_lines *lines);

#endif
