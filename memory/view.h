/* One block's view of global memory. Every access of a kernel finds its allocation through a view, which
 * keeps the recent answers. */
#ifndef WS_MEMORY_VIEW_H
#define WS_MEMORY_VIEW_H

#include "memory/memory.h"

enum { WS_VIEW_ENTRIES = 31, WS_VIEW_GRAIN_BITS = 21 };

struct ws_view {
    const struct ws_memory *memory;
    /* A record is only ever reused for another allocation, so a stale entry is safe to test. */
    const struct ws_allocation *recent[WS_VIEW_ENTRIES];
};

/* The live allocation that holds the address, or NULL. */
WS_INLINE const struct ws_allocation *ws_view_find(struct ws_view *view, uint64_t address)
{
    const struct ws_allocation **entry =
        &view->recent[(uint32_t)(address >> WS_VIEW_GRAIN_BITS) % WS_VIEW_ENTRIES];
    if (WS_UNLIKELY(!*entry || address - (*entry)->address >= (*entry)->size || !(*entry)->bytes))
        *entry = ws_memory_find(view->memory, address);
    return *entry;
}

#endif
