#include "sim/run/backoff.h"

#include "base/library.h"
#include "base/text.h"

/* Parts of mangled names: the loop, and its callers that give no limit. Those are a barrier's two waits, and
 * an atomic's, which latches and semaphores use too. */
static const char *const loops[] = {"_thread_poll_with_backoff"};
static const char *const untimed_waits[] = {"4waitE", "11wait_parityE", "__atomic_try_wait_slow_fallback"};

static bool is_library_function(const struct ws_frame *frame, const char *const *names, size_t count)
{
    const char *name = frame->code->function->name;
    return ws_contains_any(name, names, count) && ws_library_of_function(name) != WS_NO_LIBRARY;
}

bool ws_is_in_untimed_wait(const struct ws_frame *frame)
{
    for (; frame->caller; frame = frame->caller) {
        if (is_library_function(frame, loops, ARRAY_LEN(loops)))
            return is_library_function(frame->caller, untimed_waits, ARRAY_LEN(untimed_waits));
    }
    return false;
}
