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

/* Whether a record, which may be stale or NULL, is that of a live allocation that holds the address. */
WS_INLINE bool ws_still_holds(const struct ws_allocation *allocation, uint64_t address)
{
    return allocation && address - allocation->address < allocation->size && allocation->bytes;
}

/* The live allocation that holds the address, or NULL. */
WS_INLINE const struct ws_allocation *ws_view_find(struct ws_view *view, uint64_t address)
{
    const struct ws_allocation **entry =
        &view->recent[(uint32_t)(address >> WS_VIEW_GRAIN_BITS) % WS_VIEW_ENTRIES];
    if (WS_UNLIKELY(!ws_still_holds(*entry, address)))
        *entry = ws_memory_find(view->memory, address);
    return *entry;
}

#endif
