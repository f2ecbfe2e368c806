#include "cli/fuzz/fuzz.h"

#include <sched.h>

#include "cli/fuzz/crew.h"
#include "cli/fuzz/ledger.h"
#include "cli/fuzz/plan.h"
#include "cli/fuzz/round.h"
#include "tools/text_report.h"

/* A fuzzed launch may spin far longer than a plain one, but not for ever. */
enum { LONGEST_LAUNCH_FACTOR = 100, SPARE_INSTRUCTIONS = 1000000000 };

typedef WS_VEC(struct ws_launch_note) launch_list;

/* Of all that decides what schedule number i gives. */
static uint64_t identity_of(const struct ws_fuzzer *fuzzer)
{
    const struct ws_options *options = fuzzer->options;
    const struct ws_fuzz_options *fuzz = &options->fuzz;
    const uint64_t numbers[] = {fuzzer->program, options->kernel.seed, fuzz->has_policy,   fuzz->policy,
                                fuzz->memory,    fuzz->schedules,      fuzz->is_exhaustive};
    uint64_t hash = ws_hash_bytes(ws_hash_text(0, WS_VERSION), numbers, sizeof numbers);
    hash = ws_hash_bytes(hash, &fuzz->tolerance, sizeof fuzz->tolerance);
    WS_VEC_EACH (word, &fuzz->replay_words)
        hash = ws_hash_text(hash, basename(*word)); /* Machines may keep the files in different folders. */
    return hash | 1;
}

static void begin_campaign(struct ws_fuzzer *fuzzer, int status)
{
    static const char *const memory_names[] = {
        [WS_MEMORY_IS_MIXED] = "mixed", [WS_MEMORY_IS_COHERENT] = "coherent", [WS_MEMORY_IS_WEAK] = "weak"};
    const struct ws_fuzz_options *options = &fuzzer->options->fuzz;
    struct ws_results *results = fuzzer->results;
    fuzzer->program = results->evidence.has_several_programs ? 0 : results->evidence.state.fingerprint;
    results->campaign = (struct ws_campaign){
        .identity = identity_of(fuzzer),
        .seed = fuzzer->options->kernel.seed,
        .scheduler = options->has_policy ? ws_policy_names[options->policy] : "mixed",
        .memory = memory_names[options->is_exhaustive ? WS_MEMORY_IS_COHERENT : options->memory],
        .shard_count = options->shard_count,
        .status = status,
    };
    WS_VEC_PUSH(&results->campaign.shards, options->shard);
}

/* Each number once. Also sets the limit on instructions. */
static launch_list checked_launches(struct ws_fuzzer *fuzzer)
{
    launch_list launches = {0};
    struct ws_map listed = {0};
    uint64_t longest = 0;
    WS_VEC_EACH (process, &fuzzer->results->processes) {
        WS_VEC_EACH (launch, &process->launches) {
            longest = WS_MAX(longest, launch->note.warp_instructions);
            if (!launch->note.is_unchecked && !(*ws_map_at(&listed, launch->note.number))++)
                WS_VEC_PUSH(&launches, launch->note);
        }
    }
    ws_map_free(&listed);
    fuzzer->instruction_limit = longest * LONGEST_LAUNCH_FACTOR + SPARE_INSTRUCTIONS;
    return launches;
}

static size_t count_runners(const struct ws_fuzz_options *options)
{
    cpu_set_t cores;
    uint64_t jobs = options->jobs                                     ? options->jobs
                    : sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores)
                                                                      : 1;
    return options->is_exhaustive ? 1 : WS_MIN(jobs, ws_plan_length(options));
}

/* What is left of `--time` is shared among the launches that are left. */
static void fuzz_each_launch(struct ws_fuzzer *fuzzer, const launch_list *launches)
{
    double end = fuzzer->started_at + fuzzer->options->fuzz.seconds;
    for (size_t i = 0; i < launches->count && !fuzzer->stop_signal; i++) {
        if (i && fuzzer->options->fuzz.seconds && ws_seconds_now() >= end) {
            ws_results_mark_partial(fuzzer->results, "`--time` ran out after %zu of %zu launches", i,
                                    launches->count);
            return;
        }
        fuzzer->round = (struct ws_fuzz_round){.number = i,
                                               .launch = (int64_t)launches->items[i].number,
                                               .kernel = launches->items[i].kernel,
                                               .is_trial = fuzzer->results->processes.count == 1};
        fuzzer->results->campaign.lone_launches++;
        ws_play_round(fuzzer, launches->count - i);
    }
}

static void play_rounds(struct ws_fuzzer *fuzzer, const launch_list *launches, bool is_bare_kernel)
{
    const struct ws_options *options = fuzzer->options;
    fuzzer->started_at = ws_seconds_now();
    if (is_bare_kernel || options->settings.kernels.count || options->settings.launches.count ||
        options->fuzz.is_exhaustive) {
        fuzz_each_launch(fuzzer, launches);
    } else {
        fuzzer->round.launch = WS_EVERY_LAUNCH;
        ws_play_round(fuzzer, 1);
    }
}

static void conclude(struct ws_fuzzer *fuzzer)
{
    struct ws_results *results = fuzzer->results;
    if (fuzzer->stop_signal) {
        ws_results_mark_partial(results, "interrupted by SIG%s", sigabbrev_np(fuzzer->stop_signal));
        results->campaign.search =
            fuzzer->options->fuzz.is_exhaustive ? WS_SEARCH_END_CUT : WS_SEARCH_END_NONE;
        results->campaign.status = 128 + fuzzer->stop_signal;
    }
    if (results->campaign.search > WS_SEARCH_END_COMPLETE)
        ws_results_mark_partial(results, "not every order was visited");
    ws_ledger_close(fuzzer);
    WS_VEC_EACH (record, &results->findings) {
        if (!record->is_shown && !record->is_suppressed)
            ws_report_finding(fuzzer->terminal, results, record);
    }
}

static void run_campaign(struct ws_fuzzer *fuzzer, bool is_bare_kernel, int *status)
{
    struct ws_error error;
    launch_list launches = checked_launches(fuzzer);
    begin_campaign(fuzzer, *status);
    if (launches.count && !fuzzer->results->partial_reason) {
        fuzzer->setup.job->checkpoint(fuzzer->setup.job->context);
        if (ws_crew_open(fuzzer, count_runners(&fuzzer->options->fuzz), &error) == WS_OK)
            play_rounds(fuzzer, &launches, is_bare_kernel);
        else
            ws_ledger_enter_error(fuzzer, &error);
        ws_crew_close(fuzzer);
        conclude(fuzzer);
        *status = fuzzer->results->campaign.status;
    }
    WS_VEC_FREE(&launches);
}

enum ws_status ws_fuzz(const struct ws_options *options, const struct ws_job *job, bool is_bare_kernel,
                       struct ws_results *results, struct ws_terminal *terminal, int *status,
                       struct ws_error *error)
{
    struct ws_kept_input input;
    struct ws_fuzzer fuzzer = {.options = options,
                               .results = results,
                               .terminal = terminal,
                               .setup = {.job = job, .settings = &results->settings, .input = &input},
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    sigprocmask(SIG_SETMASK, NULL, &fuzzer.setup.signal_mask);
    bool has_run = ws_input_record(&input, error) == WS_OK &&
                   ws_supervise(job, results, terminal, status, error) == WS_OK;
    ws_input_stop_recording(&input);
    if (has_run)
        run_campaign(&fuzzer, is_bare_kernel, status);
    ws_input_close(&input);
    return has_run ? WS_OK : error->status;
}
