#include "cli/run.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/bare/host.h"
#include "cli/compile.h"
#include "cli/program.h"
#include "cli/supervisor.h"
#include "tools/json_report.h"
#include "tools/text_report.h"

struct run {
    const struct ws_options *options;
    struct ws_terminal *terminal;
    struct ws_results results;
    struct ws_arena arena;

    /* What the target came to: a program, or else the PTX of a bare kernel. */
    const char *program, *program_name;
    ws_words ptx_files;
};

/* A pipe can take only one report: the last. */
static bool can_be_rewritten(const char *path)
{
    struct stat info;
    return stat(path, &info) != 0 || S_ISREG(info.st_mode) || S_ISDIR(info.st_mode);
}

/* Tries every file, and fails with the last that could not be written. */
static enum ws_status write_reports(struct run *run, bool is_final, struct ws_error *error)
{
    if (!run->options->reports.count)
        return WS_OK;
    struct ws_text json = {0};
    const char *reason = run->results.partial_reason;
    if (!is_final && !reason)
        run->results.partial_reason = "the run had not ended";
    ws_report_json(&run->results, &json);
    run->results.partial_reason = reason;

    enum ws_status status = WS_OK;
    WS_VEC_EACH (path, &run->options->reports) {
        if ((is_final || can_be_rewritten(*path)) &&
            ws_write_file(*path, json.chars, json.length, error) != WS_OK)
            status = error->status;
    }
    ws_text_free(&json);
    return status;
}

static void fail(struct run *run, const struct ws_error *error)
{
    if (ws_results_add_error(&run->results, error))
        ws_say_error(run->terminal, error);
}

static void checkpoint(void *context)
{
    struct ws_error left_to_the_final_report;
    write_reports(context, false, &left_to_the_final_report);
}

static int start(void *context)
{
    const struct run *run = context;
    if (run->program)
        return ws_program_execute(run->program, run->program_name, &run->options->arguments);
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
    run->program = ws_program_find(&run->arena, built, error);
    return run->program ? WS_OK : error->status;
}

static enum ws_status prepare_target(struct run *run, struct ws_error *error)
{
    const struct ws_options *options = run->options;
    if (options->target == WS_TARGET_PROGRAM) {
        run->program_name = options->files.items[0];
        run->program = ws_program_find(&run->arena, run->program_name, error);
        return run->program ? WS_OK : error->status;
    }
    if (options->target == WS_TARGET_CUDA && prepare_cuda(run, error) != WS_OK)
        return error->status;
    if (options->target == WS_TARGET_PTX) {
        WS_VEC_EACH (file, &options->files)
            WS_VEC_PUSH(&run->ptx_files, *file);
    }
    if (run->program)
        return WS_OK;
    /* A bare kernel has no host code to hear that its launch was refused. */
    run->results.settings.always_reported = WS_KIND_BIT(WS_KIND_API_ERROR);
    if (!options->arguments.count)
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "a bare kernel has no program to take `%s`", options->arguments.items[0]);
    return ws_error_help(error, "give options before `--`, and the kernel's arguments with `--arg`");
}

static void refuse_empty_run(struct run *run)
{
    struct ws_error error;
    ws_fail(&error, WS_BAD_INPUT, "`%s` launched no kernel, so nothing was checked",
            run->options->files.items[0]);
    ws_error_help(&error, "%sif that is expected, pass `--allow-no-launches`",
                  run->results.processes.count ? "" : "no process in it used CUDA; ");
    fail(run, &error);
}

static bool has_failing_finding(const struct run *run)
{
    for (unsigned severity = run->options->fail_on; severity < WS_SEVERITY_COUNT; severity++) {
        if (ws_results_finding_count(&run->results, severity))
            return true;
    }
    return false;
}

static int finish(struct run *run, bool has_started, int programs_status)
{
    struct ws_error error;
    int status = has_failing_finding(run)    ? WS_EXIT_FINDINGS
                 : run->results.errors.count ? WS_EXIT_CANNOT_RUN
                                             : programs_status;
    if (write_reports(run, true, &error) != WS_OK) {
        fail(run, &error);
        status = WS_EXIT_CANNOT_RUN;
    }
    bool failed_at_once =
        run->results.errors.count && !ws_results_launch_count(&run->results) && !run->results.findings.count;
    if (has_started && !failed_at_once)
        ws_report_summary(run->terminal, &run->results);
    ws_results_free(&run->results);
    WS_VEC_FREE(&run->ptx_files);
    ws_arena_free(&run->arena);
    return status;
}

int ws_run(const struct ws_options *options, struct ws_terminal *terminal)
{
    struct run run = {.options = options, .terminal = terminal, .results.settings = options->settings};
    struct ws_job job = {start, checkpoint, &run};
    struct ws_error error;
    int status = 0;
    /* Writing the reports first shows that they can be written, before any time is spent. */
    bool has_started = write_reports(&run, false, &error) == WS_OK && prepare_target(&run, &error) == WS_OK &&
                       ws_supervise(&job, &run.results, terminal, &status, &error) == WS_OK;
    if (!has_started)
        fail(&run, &error);
    else if (status == 0 && !options->allow_no_launches && !run.results.errors.count &&
             !run.results.findings.count && !ws_results_launch_count(&run.results))
        refuse_empty_run(&run);
    return finish(&run, has_started, status);
}

int ws_refuse(const struct ws_options *options, struct ws_terminal *terminal, const struct ws_error *error)
{
    struct run run = {.options = options, .terminal = terminal};
    fail(&run, error);
    return finish(&run, false, 0);
}
