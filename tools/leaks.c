#include "tools/leaks.h"

/* Registered memory is the host's own, and a free that waits for queued work has been asked for. */
static bool is_leaked(const struct ws_allocation *allocation)
{
    return !allocation->is_variable && allocation->kind != WS_MEMORY_REGISTERED && !allocation->freed_by.name;
}

/* The address of a call's name stands for its stack. Neighbours are often from one call, so look backwards.
 */
static struct ws_leak *leak_of(ws_leaks *leaks, struct ws_host_call call)
{
    for (size_t i = leaks->count; i--;) {
        if (leaks->items[i].call.name == call.name)
            return &leaks->items[i];
    }
    WS_VEC_PUSH(leaks, (struct ws_leak){.call = call});
    return WS_VEC_LAST(leaks);
}

ws_leaks ws_find_leaks(const struct ws_memory *memory)
{
    ws_leaks leaks = {0};
    for (const struct ws_allocation *allocation = ws_memory_next(memory, 0); allocation;
         allocation = ws_memory_next(memory, allocation->address + 1)) {
        if (!is_leaked(allocation))
            continue;
        bool by_kernel = allocation->kind == WS_MEMORY_HEAP;
        struct ws_leak *leak =
            leak_of(&leaks, by_kernel ? (struct ws_host_call){0} : allocation->allocated_by);
        leak->allocations++;
        leak->bytes += allocation->size;
    }
    return leaks;
}
