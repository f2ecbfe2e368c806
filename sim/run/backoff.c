#include "sim/run/backoff.h"

#include "base/library.h"

static bool is_library_function(const struct ws_frame *frame, const char *part_of_name)
{
    const char *name = frame->code->function->name;
    return strstr(name, part_of_name) && ws_library_of_function(name) != WS_NO_LIBRARY;
}

static bool gives_no_limit(const struct ws_frame *caller)
{
    /* As mangled: a barrier's two waits, and an atomic's, which latches and semaphores use too. */
    static const char *const waits[] = {"4waitE", "11wait_parityE", "__atomic_try_wait_slow_fallback"};
    for (size_t i = 0; i < ARRAY_LEN(waits); i++) {
        if (is_library_function(caller, waits[i]))
            return true;
    }
    return false;
}

bool ws_is_in_untimed_wait(const struct ws_frame *frame)
{
    for (; frame->caller; frame = frame->caller) {
        if (is_library_function(frame, "_thread_poll_with_backoff"))
            return gives_no_limit(frame->caller);
    }
    return false;
}
