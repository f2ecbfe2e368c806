#include "cli/option_table.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "cli/capture/capture.h"
#include "cli/compare/options.h"
#include "cli/debug/debug.h"
#include "cli/fuzz/options.h"
#include "cli/report_files.h"
#include "cli/spelling.h"
#include "cli/trace.h"
#include "sim/device.h"

enum ws_status ws_option_refuse(const struct ws_option_use *use, const char *wanted)
{
    return ws_fail(use->error, WS_BAD_INPUT, "`%s` takes %s, not `%s`", use->option->name, wanted,
                   use->value);
}

enum ws_status ws_option_choose(const struct ws_option_use *use, const char *word, const char *const *names,
                                size_t count, uint32_t *index)
{
    struct ws_guess guess = {.typed = word};
    const char *list = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(names[i], word) == 0) {
            *index = i;
            return WS_OK;
        }
        if (use->choices)
            WS_VEC_PUSH(use->choices, names[i]);
        ws_guess_offer(&guess, names[i]);
        list = ws_arena_printf(&use->options->arena, "%s%s%s", list, i ? ", " : "", names[i]);
    }
    ws_fail(use->error, WS_BAD_INPUT, "`%s` does not take `%s`", use->option->name, word);
    if (guess.best)
        return ws_error_help(use->error, "did you mean `%s`?", guess.best);
    return ws_error_help(use->error, "it takes: %s", list);
}

/* Reads decimal digits, and returns what follows them, or NULL. */
static const char *read_count(const char *text, uint64_t largest, uint64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return isdigit((uint8_t)text[0]) && !errno && *count <= largest ? end : NULL;
}

static enum ws_status whole_number(const struct ws_option_use *use, uint64_t smallest, uint64_t largest,
                                   uint64_t *number)
{
    const char *end = read_count(use->value, largest, number);
    if (end && !*end && *number >= smallest)
        return WS_OK;
    return ws_option_refuse(use, ws_arena_printf(&use->options->arena,
                                                 "a whole number from %" PRIu64 " to %" PRIu64, smallest,
                                                 largest));
}

static enum ws_status dimensions(const struct ws_option_use *use, struct ws_dim3 *size)
{
    uint64_t parts[3] = {1, 1, 1};
    const char *next = read_count(use->value, UINT32_MAX, &parts[0]);
    for (size_t i = 1; i < ARRAY_LEN(parts) && next && *next == ','; i++)
        next = read_count(next + 1, UINT32_MAX, &parts[i]);
    if (!next || *next)
        return ws_option_refuse(use, "one to three whole numbers, such as `256` or `16,16`");
    *size = (struct ws_dim3){parts[0], parts[1], parts[2]};
    return WS_OK;
}

static enum ws_status append(ws_words *list, const char *word)
{
    WS_VEC_PUSH(list, word);
    return WS_OK;
}

static enum ws_status set_checks(const struct ws_option_use *use)
{
    enum { ALL = WS_KIND_COUNT, NONE, NAME_COUNT };
    const char *names[NAME_COUNT] = {[ALL] = "all", [NONE] = "none"};
    memcpy(names, ws_kind_names, sizeof ws_kind_names);
    ws_kinds *checks = &use->options->settings.checks;
    *checks = 0;
    char *rest = ws_arena_strdup(&use->options->arena, use->value);
    for (const char *word; (word = strsep(&rest, ","));) {
        uint32_t index = NONE;
        if (ws_option_choose(use, word, names, NAME_COUNT, &index) != WS_OK)
            return use->error->status;
        *checks |= index == ALL ? WS_ALL_KINDS : index == NONE ? 0 : WS_KIND_BIT(index);
    }
    return WS_OK;
}

static enum ws_status set_reconvergence(const struct ws_option_use *use)
{
    static const char *const names[] = {[WS_RECONVERGE_ITS] = "its", [WS_RECONVERGE_STACK] = "stack"};
    use->options->fuzz.has_reconvergence = true;
    return ws_option_choose(use, use->value, names, ARRAY_LEN(names), &use->options->settings.reconvergence);
}

static enum ws_status set_memory(const struct ws_option_use *use)
{
    static const char *const names[] = {"coherent", "weak"};
    uint32_t index = 0;
    enum ws_status status = ws_option_choose(use, use->value, names, ARRAY_LEN(names), &index);
    use->options->fuzz.memory = WS_MEMORY_IS_COHERENT + index;
    return status;
}

static enum ws_status set_device(const struct ws_option_use *use)
{
    use->options->has_device = true;
    return ws_gpu_load(&use->options->settings.gpu, use->value, use->error);
}

static enum ws_status set_width(const struct ws_option_use *use)
{
    uint32_t *width = &use->options->settings.width;
    if (ws_option_choose(use, use->value, ws_width_names, WS_WIDTH_COUNT, width) != WS_OK)
        return use->error->status;
    if (ws_width_is_available(*width))
        return WS_OK;
    ws_fail(use->error, WS_UNSUPPORTED, "this processor cannot run the `%s` interpreter", use->value);
    return ws_error_help(use->error, "leave `--vector-width` out: the results are the same");
}

static enum ws_status set_timeline(const struct ws_option_use *use)
{
    use->options->timeline_file = use->value;
    use->options->settings.keeps_timeline = true;
    return WS_OK;
}

static enum ws_status set_jobs(const struct ws_option_use *use)
{
    enum ws_status status = whole_number(use, 1, UINT16_MAX, &use->options->fuzz.jobs);
    if (use->options->command == WS_COMMAND_RUN)
        use->options->settings.jobs = use->options->fuzz.jobs;
    return status;
}

static enum ws_status set_schedules(const struct ws_option_use *use)
{
    return whole_number(use, 1, WS_MOST_SCHEDULES, &use->options->fuzz.schedules);
}

static enum ws_status set_launches_per_shape(const struct ws_option_use *use)
{
    return whole_number(use, 1, INT64_MAX, &use->options->settings.limits.launches_per_shape);
}

static enum ws_status set_blocks(const struct ws_option_use *use)
{
    enum { MOST_SAMPLED_BLOCKS = 10000000 }; /* Each takes room in a list. */
    return whole_number(use, 1, MOST_SAMPLED_BLOCKS, &use->options->settings.limits.blocks);
}

static enum ws_status skip_others(const struct ws_option_use *use)
{
    use->options->settings.limits.skips_others = true;
    return WS_OK;
}

static enum ws_status set_stop_after(const struct ws_option_use *use)
{
    return whole_number(use, 1, INT64_MAX, &use->options->settings.limits.stop_after);
}

static enum ws_status set_most_capsules(const struct ws_option_use *use)
{
    return whole_number(use, 1, INT64_MAX, &use->options->capture.most_capsules);
}

static enum ws_status set_gpu_seconds(const struct ws_option_use *use)
{
    return whole_number(use, 1, UINT16_MAX, &use->options->compare.gpu_seconds);
}

static enum ws_status add_report(const struct ws_option_use *use)
{
    if (!ws_is_report_name(use->value))
        return ws_option_refuse(use, "a file whose name ends in `.json`, `.sarif` or `.html`");
    use->options->settings.draws_pictures |= ws_ends_with(use->value, ".html");
    return append(&use->options->reports, use->value);
}

static enum ws_status add_suppressions(const struct ws_option_use *use)
{
    return append(&use->options->suppressions, use->value);
}

static enum ws_status set_new_suppressions(const struct ws_option_use *use)
{
    use->options->new_suppressions = use->value;
    return WS_OK;
}

static enum ws_status add_converged_line(const struct ws_option_use *use)
{
    const char *file = use->value + (ws_starts_with(use->value, "./") ? strlen("./") : 0),
               *colon = strrchr(file, ':');
    uint64_t line = 0;
    const char *end = colon && colon != file ? read_count(colon + 1, UINT32_MAX, &line) : NULL;
    if (!end || *end || !line)
        return ws_option_refuse(use, "FILE:LINE, such as `scan.cu:42`");
    WS_VEC_PUSH(&use->options->settings.converged_lines,
                (struct ws_source_line){ws_arena_strndup(&use->options->arena, file, colon - file), line});
    return WS_OK;
}

static enum ws_status add_launch(const struct ws_option_use *use)
{
    uint64_t number;
    enum ws_status status = whole_number(use, 0, INT64_MAX, &number);
    WS_VEC_PUSH(&use->options->settings.launches, number);
    return status;
}

static enum ws_status set_fail_on(const struct ws_option_use *use)
{
    uint32_t index = 0;
    enum ws_status status =
        ws_option_choose(use, use->value, &ws_severity_names[WS_SEVERITY_WARNING], 2, &index);
    use->options->fail_on = WS_SEVERITY_WARNING + index;
    return status;
}

static enum ws_status allow_no_launches(const struct ws_option_use *use)
{
    use->options->allow_no_launches = true;
    return WS_OK;
}

static enum ws_status ask_for_help(const struct ws_option_use *use)
{
    use->options->command = WS_COMMAND_HELP;
    return WS_OK;
}

static enum ws_status ask_for_version(const struct ws_option_use *use)
{
    use->options->command = WS_COMMAND_VERSION;
    return WS_OK;
}

static enum ws_status pass_to_nvcc(const struct ws_option_use *use)
{
    struct ws_options *options = use->options;
    return append(&options->nvcc_flags,
                  ws_arena_printf(&options->arena, "%s%s", use->option->name, use->value));
}

static enum ws_status add_nvcc_flag(const struct ws_option_use *use)
{
    return append(&use->options->nvcc_flags, use->value);
}

static enum ws_status add_instance(const struct ws_option_use *use)
{
    return append(&use->options->kernel.instances, use->value);
}

static enum ws_status add_kernel(const struct ws_option_use *use)
{
    WS_VEC_PUSH(&use->options->settings.kernels, use->value);
    use->options->kernel.name = use->value;
    return WS_OK;
}

static enum ws_status set_grid(const struct ws_option_use *use)
{
    return dimensions(use, &use->options->kernel.grid);
}

static enum ws_status set_block(const struct ws_option_use *use)
{
    use->options->kernel.has_block = true;
    return dimensions(use, &use->options->kernel.block);
}

static enum ws_status set_shared_bytes(const struct ws_option_use *use)
{
    uint64_t bytes;
    enum ws_status status = whole_number(use, 0, UINT32_MAX, &bytes);
    use->options->kernel.shared_bytes = bytes;
    return status;
}

static enum ws_status set_cooperative(const struct ws_option_use *use)
{
    use->options->kernel.cooperative = true;
    return WS_OK;
}

static enum ws_status set_seed(const struct ws_option_use *use)
{
    use->options->fuzz.has_seed = true;
    return whole_number(use, 0, UINT64_MAX, &use->options->kernel.seed);
}

static enum ws_status add_argument(const struct ws_option_use *use)
{
    return append(&use->options->kernel.arguments, use->value);
}

static enum ws_status add_symbol(const struct ws_option_use *use)
{
    if (!strchr(use->value, '='))
        return ws_option_refuse(use, "NAME=VALUE, such as `weights=f32[16]=iota`");
    return append(&use->options->kernel.symbols, use->value);
}

static enum ws_status add_print(const struct ws_option_use *use)
{
    return append(&use->options->kernel.prints, use->value);
}

static enum ws_status add_save(const struct ws_option_use *use)
{
    if (!strchr(use->value, '='))
        return ws_option_refuse(use, "BUFFER=FILE, such as `1=out.npy`");
    return append(&use->options->kernel.saves, use->value);
}

const struct ws_option ws_option_table[] = {
    {"--checks", "all|none|KIND,...", WS_FOR_ANY, set_checks, "what to report; faults are always reported"},
    {"--reconvergence", "its|stack", WS_FOR_ANY, set_reconvergence, "Volta and later (default), or earlier"},
    {"--memory", "coherent|weak", WS_FOR_ANY, set_memory, "default coherent; `fuzz` uses both"},
    {"--scheduler", "NAME", WS_FOR_ANY, ws_set_scheduler, "the policy; `fuzz` mixes them"},
    {"--seed", "N", WS_FOR_ANY, set_seed, "for policies and `random` (default 0)"},
    {"--schedule", "TOKEN", WS_FOR_ANY, ws_set_schedule, "repeat the run that printed this token"},
    {"--device", "NAME", WS_FOR_ANY, set_device,
     "h100 (default), a100, rtx4090, t4, gtx480, gtx260, or a file"},
    {"--kernel", "GLOB", WS_FOR_ANY, add_kernel, "check, or launch, only this kernel"},
    {"--launch", "N", WS_FOR_PROGRAM, add_launch, "check only this launch of a program (from 0)"},
    {"--expect-converged", "FILE:LINE", WS_FOR_ANY, add_converged_line, "report a warp that is split there"},
    {"--report", "FILE", WS_FOR_ANY, add_report, "also write the findings, as .json, .sarif or .html"},
    {"--suppressions", "FILE", WS_FOR_ANY, add_suppressions, "leave out the findings listed there"},
    {"--write-suppressions", "FILE", WS_FOR_ANY, set_new_suppressions,
     "add this run's findings to that list"},
    {"--fail-on", "error|warning", WS_FOR_ANY, set_fail_on, "what gives status 66 (default error)"},
    {"--allow-no-launches", NULL, WS_FOR_ANY, allow_no_launches, "pass a run that launched no kernel"},
    {"--jobs", "N", WS_FOR_ANY, set_jobs, "host threads (default: 1; for fuzz, the cores)"},
    {"--vector-width", "WIDTH", WS_FOR_ANY, set_width, "portable, avx2 or avx512; for tests"},
    {"--help", NULL, WS_FOR_ANY, ask_for_help, "print this text"},
    {"--version", NULL, WS_FOR_ANY, ask_for_version, "print the version"},

    {"-I", "FOLDER", WS_FOR_CUDA, pass_to_nvcc, "look for headers there"},
    {"-D", "NAME[=VALUE]", WS_FOR_CUDA, pass_to_nvcc, "define a macro"},
    {"-L", "FOLDER", WS_FOR_CUDA, pass_to_nvcc, "look for libraries there"},
    {"-l", "LIBRARY", WS_FOR_CUDA, pass_to_nvcc, "link a library"},
    {"--nvcc-flag", "FLAG", WS_FOR_CUDA, add_nvcc_flag, "give nvcc one more word"},
    {"--instantiate", "'NAME<...>'", WS_FOR_CUDA, add_instance, "launch this instance of a kernel template"},

    {"--grid", "X[,Y[,Z]]", WS_FOR_LAUNCH, set_grid, "blocks (default 1)"},
    {"--block", "X[,Y[,Z]]", WS_FOR_LAUNCH, set_block, "threads in a block"},
    {"--shared-bytes", "N", WS_FOR_LAUNCH, set_shared_bytes, "dynamic shared memory"},
    {"--cooperative", NULL, WS_FOR_LAUNCH, set_cooperative, "keep all blocks resident, for grid.sync()"},
    {"--arg", "VALUE", WS_FOR_LAUNCH, add_argument, "the next argument"},
    {"--symbol", "NAME=VALUE", WS_FOR_LAUNCH, add_symbol, "fill a __device__ or __constant__ variable"},
    {"--print", "BUFFER", WS_FOR_LAUNCH, add_print, "print argument N (from 0), or a variable"},
    {"--save", "BUFFER=FILE", WS_FOR_LAUNCH, add_save, "write one to a .npy, .bin or .txt file"},

    {"--launches-per-shape", "N", WS_FOR_LARGE_WORK, set_launches_per_shape,
     "skip further repeats of a kernel and shape"},
    {"--blocks", "N", WS_FOR_LARGE_WORK, set_blocks, "run only the first, the last, edges and neighbours"},
    {"--skip-others", NULL, WS_FOR_LARGE_WORK, skip_others, "skip cuBLAS, and launches that are not chosen"},
    {"--stop-after", "N", WS_FOR_LARGE_WORK, set_stop_after, "end the program after N launches"},
    {"--time", "SECONDS", WS_FOR_LARGE_WORK, ws_set_time, "end the program, or for `fuzz` the trying"},

    {"--timeline", "FILE", WS_FOR_PROFILE, set_timeline, "write launches, blocks and warps for Perfetto"},
    {"--trace", NULL, WS_FOR_TRACE, ws_set_trace, "log each instruction to standard error"},
    {"--trace-file", "FILE", WS_FOR_TRACE, ws_set_trace_file, "log to a file; JSON lines if it is .jsonl"},
    {"--trace-format", "text|json", WS_FOR_TRACE, ws_set_trace_format, "whatever the file's name"},
    {"--trace-only", "KEY=VALUE", WS_FOR_TRACE, ws_add_trace_filter, "such as warp=0 or variable=tile"},

    {"--schedules", "N", WS_FOR_FUZZ, set_schedules, "how many to try (default 200)"},
    {"--tolerance", "X", WS_FOR_FUZZ, ws_set_tolerance, "allow floats this relative difference"},
    {"--exhaustive", NULL, WS_FOR_FUZZ, ws_set_exhaustive, "visit every order of a small launch"},
    {"--shard", "K/N", WS_FOR_FUZZ, ws_set_shard, "try one of N parts, for `merge`"},

    {"--ex", "COMMAND", WS_FOR_DEBUG, ws_add_debug_command, "perform this command first"},
    {"--command", "FILE", WS_FOR_DEBUG, ws_add_debug_file, "perform the commands in this file first"},
    {"-x", "FILE", WS_FOR_DEBUG, ws_add_debug_file, "the same"},
    {"--batch", NULL, WS_FOR_DEBUG, ws_set_debug_batch, "quit after those, and leave the program its input"},
    {"-ex", "COMMAND", WS_FOR_DEBUG, ws_add_debug_command, "as gdb spells `--ex`"},
    {"-batch", NULL, WS_FOR_DEBUG, ws_set_debug_batch, "and `--batch`"},
    {"-q", NULL, WS_FOR_DEBUG, ws_set_debug_quiet, "no greeting"},
    {"--args", NULL, WS_FOR_DEBUG, ws_accept_debug_args, "accepted for gdb's sake"},

    {"-o", "FOLDER", WS_FOR_CAPTURE, ws_set_capture_folder, "where to save (default: this folder)"},
    {"--on", "simulator|gpu", WS_FOR_CAPTURE, ws_set_capture_place, "where the program runs"},
    {"--max-capsules", "N", WS_FOR_CAPTURE, set_most_capsules, "default 100, and no more after 1 GiB"},
    {"--all-memory", NULL, WS_FOR_CAPTURE, ws_set_all_memory, "also hold what the launch has no pointer to"},

    {"--record", "FILE", WS_FOR_COMPARE, ws_set_record, "also save the GPU's answers"},
    {"--against", "FILE", WS_FOR_COMPARE, ws_set_against, "use saved answers, and no GPU"},
    {"--allow", "CAUSE,...", WS_FOR_COMPARE, ws_add_allowed, "race, undefined, order or rounding"},
    {"--gpu-seconds", "N", WS_FOR_COMPARE, set_gpu_seconds, "the limit for a kernel on the GPU (default 10)"},
    {0},
};

const struct ws_command_row ws_command_table[] = {
    {"run", WS_COMMAND_RUN, "[options] TARGET [ARGS...]", "run once with every check on"},
    {"fuzz", WS_COMMAND_FUZZ, "[options] TARGET [ARGS...]", "run under many schedules"},
    {"debug", WS_COMMAND_DEBUG, "[options] TARGET [ARGS...]", "step warp by warp, forwards and backwards"},
    {"dap", WS_COMMAND_DAP, "", "serve the debugger to an editor"},
    {"capture", WS_COMMAND_CAPTURE, "[options] TARGET [ARGS...]", "save launches as capsules"},
    {"compare", WS_COMMAND_COMPARE, "[options] TARGET [ARGS...]",
     "run on a real GPU too, and explain what differs"},
    {"profile", WS_COMMAND_PROFILE, "[options] TARGET [ARGS...]",
     "estimate cycles and memory traffic, by source line"},
    {"merge", WS_COMMAND_MERGE, "[options] REPORT...", "join the reports of `fuzz --shard`"},
    {"parse", WS_COMMAND_PARSE, "FILE...", "check PTX, and list its kernels"},
    {"explain", WS_COMMAND_EXPLAIN, "[KIND...]", "show a small wrong kernel and its repair"},
    {"doctor", WS_COMMAND_DOCTOR, "", "say what is present, and what the rest would allow"},
    {0},
};
