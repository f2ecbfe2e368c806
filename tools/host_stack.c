#include "tools/host_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>

enum { DEEPEST_SEARCH = 64 };

static bool add_frame(struct ws_host_stack *stack, const void *address, struct ws_arena *arena)
{
    Dl_info info;
    struct link_map *object;
    char path[PATH_MAX];
    if (stack->count == WS_MAX_HOST_FRAMES || !dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP))
        return false;
    if (!realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", path))
        return false;
    stack->frames[stack->count++] =
        (struct ws_host_frame){ws_arena_strdup(arena, path), (uintptr_t)address - object->l_addr};
    return true;
}

struct ws_host_stack ws_host_stack_capture(uintptr_t return_address, struct ws_arena *arena)
{
    struct ws_host_stack stack = {0};
    if (!return_address || !add_frame(&stack, (void *)return_address, arena))
        return stack;
    void *live[DEEPEST_SEARCH];
    int depth = backtrace(live, DEEPEST_SEARCH), at = 0;
    while (at < depth && (uintptr_t)live[at] != return_address)
        at++;
    while (++at < depth && add_frame(&stack, live[at], arena))
        continue;
    return stack;
}
