#include "tools/leaks.h"

/* Registered memory is the host's own, and a free that waits for queued work has been asked for. */
static bool is_leaked(const struct ws_allocation *allocation)
{
    return !allocation->is_variable && allocation->kind != WS_MEMORY_REGISTERED && !allocation->freed_by.name;
}

ws_leaks ws_find_leaks(const struct ws_memory *memory)
{
    ws_leaks leaks = {0};
    struct ws_map numbers = {0}; /* From 1, by the address of a call's name, which stands for its stack. */
    for (const struct ws_allocation *allocation = ws_memory_next(memory, 0); allocation;
         allocation = ws_memory_next(memory, allocation->address + 1)) {
        if (!is_leaked(allocation))
            continue;
        struct ws_host_call call =
            allocation->kind == WS_MEMORY_HEAP ? (struct ws_host_call){0} : allocation->allocated_by;
        uint64_t *number = ws_map_at(&numbers, (uintptr_t)call.name);
        if (!*number) {
            WS_VEC_PUSH(&leaks, (struct ws_leak){.call = call});
            *number = leaks.count;
        }
        leaks.items[*number - 1].allocations++;
        leaks.items[*number - 1].bytes += allocation->size;
    }
    ws_map_free(&numbers);
    return leaks;
}
