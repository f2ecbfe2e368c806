#include "cli/vacuous.h"

#include <inttypes.h>

#include "cli/capture/capture.h"
#include "tools/names.h"
#include "tools/omissions.h"

enum { LONGEST_KERNEL_LIST = 300 }; /* So that it fits an error's help. */

static const char *with_kernel(const char *list, const char *kernel, struct ws_arena *arena)
{
    const char *name = ws_arena_printf(arena, "`%s`", ws_name_parts(arena, kernel).qualified);
    if (ws_ends_with(list, "...") || strstr(list, name))
        return list;
    return ws_arena_printf(arena, "%s%s%s", list, *list ? ", " : "",
                           strlen(list) < LONGEST_KERNEL_LIST ? name : "...");
}

static const char *list_kernels(const struct ws_results *results, struct ws_arena *arena)
{
    struct ws_map listed = {0};
    const char *list = "";
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_EACH (launch, &process->launches) {
            if (!(*ws_map_at_name(&listed, launch->note.kernel))++)
                list = with_kernel(list, launch->note.kernel, arena);
        }
    }
    WS_VEC_EACH (omission, &results->omissions) {
        if (omission->cause == WS_OMITTED_OTHER_LAUNCH)
            list = with_kernel(list, omission->name, arena);
    }
    ws_map_free(&listed);
    return list;
}

static enum ws_status refuse_empty_selection(const struct ws_settings *settings,
                                             const struct ws_results *results, size_t launches,
                                             struct ws_error *error)
{
    struct ws_arena arena = {0};
    ws_fail(error, WS_BAD_INPUT, "no launch matches %s, so nothing was checked",
            !settings->launches.count ? "`--kernel`"
            : settings->kernels.count ? "both `--kernel` and `--launch`"
                                      : "`--launch`");
    ws_error_help(error, "the program made %zu, numbered from 0 in each process, of %s", launches,
                  list_kernels(results, &arena));
    ws_arena_free(&arena);
    return error->status;
}

static enum ws_status require_a_checked_launch(const struct ws_options *options,
                                               const struct ws_results *results, struct ws_error *error)
{
    struct ws_totals totals = ws_results_totals(results);
    if (options->allow_no_launches || totals.checked_launches)
        return WS_OK;
    if (options->capture.is_on_gpu)
        return ws_capture_require_capsule(options, results, error);
    if (ws_times_omitted(results, WS_OMITTED_AFTER_TIME)) {
        ws_fail(error, WS_LIMIT, "`--time` ran out before any launch was checked");
        return ws_error_help(error, "allow more time: the program's host code counts too");
    }
    uint64_t passed_over = totals.unchecked_launches + ws_times_omitted(results, WS_OMITTED_OTHER_LAUNCH);
    if (passed_over)
        return refuse_empty_selection(&options->settings, results, passed_over, error);
    if (totals.findings[WS_SEVERITY_WARNING] || totals.findings[WS_SEVERITY_ERROR])
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "`%s` launched no kernel, so nothing was checked", options->files.items[0]);
    return ws_error_help(error, "%sif that is expected, pass `--allow-no-launches`",
                         results->processes.count ? "" : "no process in it used CUDA; ");
}

static enum ws_status require_a_tried_schedule(const struct ws_options *options,
                                               const struct ws_results *results, struct ws_error *error)
{
    const struct ws_campaign *campaign = &results->campaign;
    if (!campaign->identity || campaign->tried || !options->fuzz.seconds || results->findings.count)
        return WS_OK;
    ws_fail(error, WS_LIMIT, "`--time` ran out before any schedule had ended, so nothing was fuzzed");
    return ws_error_help(
        error, "allow more time; if the plain run is quick, the host code may hang under another schedule");
}

/* A token for one launch steers nothing in a program that ends before it. */
static enum ws_status require_the_tokens_launch(const char *token, const struct ws_results *results,
                                                uint64_t first_launch, struct ws_error *error)
{
    struct ws_totals totals = ws_results_totals(results);
    size_t launches = totals.checked_launches + totals.unchecked_launches;
    struct ws_schedule schedule;
    if (!token || results->omissions.count || ws_schedule_parse(token, &schedule, error) != WS_OK)
        return WS_OK;
    int64_t launch = schedule.launch;
    ws_schedule_free(&schedule);
    if (launch < (int64_t)(first_launch + launches))
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT,
            "the schedule does not fit this program: it is for launch %" PRId64 ", and the program made %zu",
            launch, launches);
    return ws_error_help(error, "give the program the arguments and the input that it was fuzzed with");
}

enum ws_status ws_refuse_vacuous_run(const struct ws_options *options, const struct ws_results *results,
                                     uint64_t first_launch, struct ws_error *error)
{
    if (results->errors.count) /* It has failed already. */
        return WS_OK;
    if (require_a_checked_launch(options, results, error) != WS_OK ||
        require_a_tried_schedule(options, results, error) != WS_OK)
        return error->status;
    return require_the_tokens_launch(options->fuzz.token, results, first_launch, error);
}
