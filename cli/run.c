#include "cli/run.h"

#include <errno.h>

#include "cli/bare/host.h"
#include "cli/capture/capture.h"
#include "cli/capture/target.h"
#include "cli/compare/compare.h"
#include "cli/compile.h"
#include "cli/debug/debug.h"
#include "cli/fuzz/fuzz.h"
#include "cli/fuzz/merge.h"
#include "cli/fuzz/replay.h"
#include "cli/program.h"
#include "cli/report_files.h"
#include "cli/supervisor.h"
#include "cli/trace.h"
#include "cli/vacuous.h"
#include "tools/omissions.h"
#include "tools/profile/reports.h"
#include "tools/text_report.h"

struct run {
    const struct ws_options *options;
    struct ws_terminal *terminal;
    struct ws_results results;
    struct ws_arena arena;

    /* What the target came to: a program, or else the PTX of a bare kernel. */
    const char *program, *program_name;
    ws_words ptx_files;
    ws_words arguments;    /* The program's, which the debugger can change. */
    uint64_t first_launch; /* A capsule's keeps its number. */
    bool was_abandoned;    /* The user quit the debugger before the program had ended. */
};

static void fail(struct run *run, const struct ws_error *error)
{
    if (ws_results_add_error(&run->results, error))
        ws_say_error(run->terminal, error);
}

static void checkpoint(void *context)
{
    struct run *run = context;
    struct ws_error left_to_the_final_report;
    ws_write_reports(run->options, &run->results, false, &left_to_the_final_report);
}

static int start(void *context)
{
    const struct run *run = context;
    if (run->program)
        return ws_program_execute(run->program, run->program_name, &run->arguments,
                                  run->options->capture.is_on_gpu);
    if (run->options->target == WS_TARGET_CAPSULE)
        return ws_start_capsules(run->options);
    program_invocation_short_name = basename(run->options->files.items[0]);
    return ws_bare_host(&run->options->kernel, &run->ptx_files);
}

static enum ws_status prepare_cuda(struct run *run, struct ws_error *error)
{
    const struct ws_options *options = run->options;
    struct ws_compiler compiler = {options, run->terminal, &run->arena, error};
    bool asks_for_kernel = options->first_given[WS_FOR_LAUNCH] || options->kernel.instances.count;
    const char *built = NULL;
    if (!asks_for_kernel && ws_compile_program(&compiler, &built) != WS_OK)
        return error->status;
    if (!built)
        return ws_compile_ptx(&compiler, &run->ptx_files);
    if (ws_options_refuse_for_program(options, error) != WS_OK)
        return error->status;
    run->program_name = basename(built);
    run->program = ws_program_find(&run->arena, built, options->capture.is_on_gpu, error);
    return run->program ? WS_OK : error->status;
}

static enum ws_status prepare_target(struct run *run, struct ws_error *error)
{
    const struct ws_options *options = run->options;
    if (options->target == WS_TARGET_PROGRAM) {
        run->program_name = options->files.items[0];
        run->program = ws_program_find(&run->arena, run->program_name, options->capture.is_on_gpu, error);
        return run->program ? WS_OK : error->status;
    }
    if (options->target == WS_TARGET_CUDA && prepare_cuda(run, error) != WS_OK)
        return error->status;
    if (options->target == WS_TARGET_CAPSULE &&
        ws_prepare_capsules(options, &run->results, &run->first_launch, error) != WS_OK)
        return error->status;
    if (options->target == WS_TARGET_PTX) {
        WS_VEC_EACH (file, &options->files)
            WS_VEC_PUSH(&run->ptx_files, *file);
    }
    if (run->program)
        return WS_OK;
    /* A bare kernel has no host code to hear that its launch was refused. */
    run->results.settings.always_reported = WS_KIND_BIT(WS_KIND_API_ERROR);
    return ws_options_refuse_for_kernel(options, error);
}

static size_t count_findings(const struct ws_totals *totals, enum ws_severity mildest)
{
    size_t count = 0;
    for (unsigned severity = mildest; severity < WS_SEVERITY_COUNT; severity++)
        count += totals->findings[severity];
    return count;
}

static int finish(struct run *run, bool has_started, int programs_status)
{
    struct ws_error error;
    struct ws_totals totals = ws_results_totals(&run->results);
    int status = count_findings(&totals, run->options->fail_on) ? WS_EXIT_FINDINGS
                 : run->results.errors.count                    ? WS_EXIT_CANNOT_RUN
                                                                : programs_status;
    if (has_started && ws_write_suppressions(run->options, &run->results, run->terminal, &error) != WS_OK) {
        fail(run, &error);
        status = WS_EXIT_CANNOT_RUN;
    }
    if (ws_write_reports(run->options, &run->results, true, &error) != WS_OK) {
        fail(run, &error);
        status = WS_EXIT_CANNOT_RUN;
    }
    bool failed_at_once =
        run->results.errors.count && !totals.checked_launches && !run->results.findings.count;
    ws_say_profiles(run->terminal, &run->results);
    if (has_started)
        ws_capture_conclude(&run->results, run->terminal);
    if (has_started && !failed_at_once && !run->options->capture.is_on_gpu)
        ws_report_summary(run->terminal, &run->results);
    ws_results_free(&run->results);
    WS_VEC_FREE(&run->ptx_files);
    WS_VEC_FREE(&run->arguments);
    ws_arena_free(&run->arena);
    return status;
}

static enum ws_status debug(struct run *run, const struct ws_job *job, int *status, struct ws_error *error)
{
    struct ws_debug_target target = {
        .job = job, .program = run->program, .ptx_files = &run->ptx_files, .arguments = &run->arguments};
    enum ws_status result = ws_debug(run->options, &target, &run->results, run->terminal, error);
    *status = target.status;
    run->was_abandoned = !target.has_run_through;
    return result;
}

static enum ws_status supervise(struct run *run, int *status, struct ws_error *error)
{
    struct ws_job job = {start, checkpoint, run};
    ws_offer_replay(run->options, !run->program, &run->results);
    if (run->options->command == WS_COMMAND_FUZZ)
        return ws_fuzz(run->options, &job, !run->program, &run->results, run->terminal, status, error);
    if (run->options->command == WS_COMMAND_COMPARE)
        return ws_compare(run->options, &job, &run->results, run->terminal, status, error);
    if (run->options->command == WS_COMMAND_DEBUG)
        return debug(run, &job, status, error);
    return ws_supervise(&job, &run->results, run->terminal, status, error);
}

/* All that follows a program is its own, which is easy to forget. */
static void note_stray_options(struct run *run)
{
    static const char *const ours[] = {"--report", "--timeline", "--schedule", "--checks"};
    for (size_t i = 0; i < ARRAY_LEN(ours) && run->options->target == WS_TARGET_PROGRAM; i++) {
        WS_VEC_EACH (argument, &run->options->arguments) {
            if (strcmp(*argument, ours[i]) == 0)
                ws_say(run->terminal, WS_PLAIN,
                       "warpsim: note: `%s` goes to the program; warpsim's options come before it\n",
                       ours[i]);
        }
    }
    ws_terminal_flush(run->terminal);
}

int ws_run(const struct ws_options *options, struct ws_terminal *terminal)
{
    struct run run = {.options = options, .terminal = terminal, .results.settings = options->settings};
    struct ws_error error;
    int status = 0;
    run.results.will_be_fuzzed = options->command == WS_COMMAND_FUZZ;
    /* Only a report lists every launch, and a million would take 100 MB. */
    run.results.forgets_repeats = options->command == WS_COMMAND_RUN && !options->reports.count;
    WS_VEC_EACH (argument, &options->arguments)
        WS_VEC_PUSH(&run.arguments, *argument);
    note_stray_options(&run);
    /* Writing the reports first shows that they can be written, before any time is spent. */
    bool has_started = ws_write_reports(options, &run.results, false, &error) == WS_OK &&
                       ws_read_suppressions(options, &run.results, &error) == WS_OK &&
                       prepare_target(&run, &error) == WS_OK &&
                       ws_capture_begin(options, !run.program, &run.results, &error) == WS_OK &&
                       ws_trace_begin(options, &run.results, &error) == WS_OK &&
                       supervise(&run, &status, &error) == WS_OK;
    if (!has_started || ws_trace_conclude(&run.results, &error) != WS_OK)
        fail(&run, &error);
    if (has_started && status == 0 && !run.was_abandoned &&
        ws_refuse_vacuous_run(options, &run.results, run.first_launch, &error) != WS_OK)
        fail(&run, &error);
    ws_conclude_omissions(&run.results);
    return finish(&run, has_started, status);
}

int ws_merge(const struct ws_options *options, struct ws_terminal *terminal)
{
    struct run run = {.options = options, .terminal = terminal, .results.settings = options->settings};
    struct ws_error error;
    if (ws_merge_files(&options->files, &run.results, terminal, &error) != WS_OK)
        fail(&run, &error);
    return finish(&run, run.results.campaign.identity != 0, run.results.campaign.status);
}

int ws_refuse(const struct ws_options *options, struct ws_terminal *terminal, const struct ws_error *error)
{
    struct run run = {.options = options, .terminal = terminal};
    fail(&run, error);
    return finish(&run, false, 0);
}
