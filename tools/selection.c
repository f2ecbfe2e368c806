#include "tools/selection.h"

#include "tools/names.h"

static bool has_number(const struct ws_settings *settings, uint64_t number)
{
    WS_VEC_EACH (chosen, &settings->launches) {
        if (*chosen == number)
            return true;
    }
    return !settings->launches.count;
}

static bool has_kernel(const struct ws_settings *settings, const struct ws_task *task)
{
    WS_VEC_EACH (pattern, &settings->kernels) {
        if (ws_name_matches(task->kernel_name, *pattern) ||
            ws_name_matches(task->launch.kernel->name, *pattern))
            return true;
    }
    return !settings->kernels.count;
}

bool ws_selection_has(struct ws_selection *selection, const struct ws_settings *settings,
                      const struct ws_task *launch)
{
    enum { UNKNOWN, CHOSEN, LEFT_OUT };
    uint64_t *verdict = ws_map_at(&selection->verdicts, (uintptr_t)launch->launch.kernel);
    if (*verdict == UNKNOWN)
        *verdict = has_kernel(settings, launch) ? CHOSEN : LEFT_OUT;
    return *verdict == CHOSEN && has_number(settings, launch->launch_number);
}
