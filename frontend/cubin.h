/* The PTX that nvcc keeps inside a cubin built with -lineinfo or -G. It has no `.loc` lines. */
#ifndef WS_FRONTEND_CUBIN_H
#define WS_FRONTEND_CUBIN_H

#include "base/vec.h"
#include "frontend/module.h"

typedef WS_VEC(struct ptx_source) ptx_source_list;

/* Appends one unnamed source, with its text in `arena`, for each file that went into the cubin.
 * A damaged cubin has none. */
void ptx_cubin_sources(const uint8_t *cubin, size_t size, struct ws_arena *arena, ptx_source_list *sources);

#endif
