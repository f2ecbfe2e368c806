/* The memory that a program has allocated and not freed, by call site. */
#ifndef WS_TOOLS_LEAKS_H
#define WS_TOOLS_LEAKS_H

#include "memory/memory.h"

struct ws_leak {
    struct ws_host_call call; /* It has no name for `malloc` in a kernel. */
    uint64_t allocations, bytes;
};

typedef WS_VEC(struct ws_leak) ws_leaks;

/* The caller frees the list. */
ws_leaks ws_find_leaks(const struct ws_memory *memory);

#endif
