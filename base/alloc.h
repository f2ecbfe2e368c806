/* Host memory for warpsim's own bookkeeping. These never return NULL: running out ends the process with
 * status 125. Memory whose size the simulated program chooses is not taken from here. */
#ifndef WS_BASE_ALLOC_H
#define WS_BASE_ALLOC_H

#include <stdlib.h>

#include "base/util.h"

#define WS_NEW(type) ((type *)ws_calloc(1, sizeof(type)))

void *ws_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *ws_realloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *ws_strdup(const char *text) __attribute__((returns_nonnull));

/* Zeroed, and aligned for the widest vector. Released with free(). */
void *ws_alloc_aligned(size_t size) __attribute__((returns_nonnull));

/* Zeroed memory that costs nothing until it is touched, with huge pages where that pays.
 * Returns NULL if the host refuses. */
void *ws_pages_map(size_t size);
void ws_pages_unmap(void *pages, size_t size);

_Noreturn void ws_out_of_memory(void);

#endif
