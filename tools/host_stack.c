#include "tools/host_stack.h"

#include <limits.h>
#include <link.h>
#include <unwind.h>

struct capture {
    struct ws_host_stack stack;
    struct ws_arena *arena;
    uintptr_t address; /* The latest to be looked up. */
    bool has_found_call;
};

static int add_frame_if_inside(struct dl_phdr_info *object, size_t size, void *self)
{
    (void)size;
    struct capture *capture = self;
    uint64_t address = capture->address - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        char path[PATH_MAX];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz &&
            realpath(object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe", path)) {
            capture->stack.frames[capture->stack.count++] =
                (struct ws_host_frame){ws_arena_strdup(capture->arena, path), address};
            return true;
        }
    }
    return false;
}

/* dladdr and backtrace would be shorter, but they take the lock that dlopen holds while a library's
 * constructor waits for the runtime's. */
static bool add_frame(struct capture *capture, uintptr_t address)
{
    capture->address = address;
    return capture->stack.count < WS_MAX_HOST_FRAMES && dl_iterate_phdr(add_frame_if_inside, capture);
}

static _Unwind_Reason_Code visit_live_frame(struct _Unwind_Context *frame, void *self)
{
    struct capture *capture = self;
    if (capture->has_found_call)
        return add_frame(capture, _Unwind_GetIP(frame)) ? _URC_NO_REASON : _URC_END_OF_STACK;
    capture->has_found_call = _Unwind_GetIP(frame) == capture->address;
    return _URC_NO_REASON;
}

struct ws_host_stack ws_host_stack_capture(uintptr_t return_address, struct ws_arena *arena)
{
    struct capture capture = {.arena = arena};
    if (return_address && add_frame(&capture, return_address))
        _Unwind_Backtrace(visit_live_frame, &capture);
    return capture.stack;
}
