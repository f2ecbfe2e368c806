#include "tools/results.h"

#include "tools/dialect.h"

size_t ws_results_add_process(struct ws_results *results, const char *program, bool is_descendant)
{
    WS_VEC_PUSH(&results->processes,
                (struct ws_process_record){.program = program, .is_descendant = is_descendant});
    return results->processes.count - 1;
}

void ws_results_add_module(struct ws_results *results, const struct ws_module_note *module)
{
    WS_VEC_EACH (known, &results->modules) {
        if (strcmp(known->name, module->name) == 0 && strcmp(known->target, module->target) == 0 &&
            known->gpu_would_run == module->gpu_would_run) {
            known->has_lines |= module->has_lines;
            return;
        }
    }
    WS_VEC_PUSH(&results->modules, *module);
}

void ws_results_begin_launch(struct ws_results *results, size_t process, const struct ws_launch_note *launch)
{
    struct ws_process_record *record = &results->processes.items[process];
    WS_VEC_PUSH(&record->launches, (struct ws_launch_result){.note = *launch});
    record->running_launches++;
}

struct ws_launch_result *ws_running_launch(const struct ws_process_record *process, uint64_t number)
{
    for (size_t at = process->launches.count, unseen = process->running_launches; unseen && at--;) {
        struct ws_launch_result *launch = &process->launches.items[at];
        if (!launch->has_ended && launch->note.number == number)
            return launch;
        unseen -= !launch->has_ended;
    }
    return NULL;
}

static void forget_if_repeat(struct ws_process_record *process, const struct ws_launch_result *launch)
{
    if (!(*ws_map_at(&process->listed_kernels, (uintptr_t)launch->note.kernel))++)
        return;
    process->forgotten_launches[launch->note.is_unchecked]++;
    WS_VEC_REMOVE(&process->launches, launch - process->launches.items);
}

void ws_results_end_launch(struct ws_results *results, size_t process, const struct ws_launch_note *launch)
{
    struct ws_launch_result *record = ws_running_launch(&results->processes.items[process], launch->number);
    if (!record)
        return;
    record->note.warp_instructions = launch->warp_instructions;
    record->note.thread_instructions = launch->thread_instructions;
    record->note.profile = launch->profile;
    for (uint32_t i = 0; launch->profile && i < launch->profile->line_count; i++) {
        struct ws_profile_line *line = &launch->profile->lines[i];
        line->file = ws_source_path(&results->sources, line->file, launch->profile->ptx_file);
    }
    record->has_ended = true;
    results->processes.items[process].running_launches--;
    if (results->forgets_repeats)
        forget_if_repeat(&results->processes.items[process], record);
}

static void prepare_site(struct ws_results *results, struct ws_site *site, const struct ws_host_stack *stack)
{
    if (stack->count && !site->frame_count)
        ws_symbols_resolve(&results->symbols, stack, site);
    struct ws_source_frame *frames =
        ws_arena_copy(&results->store.arena, site->frames, site->frame_count * sizeof *frames);
    for (uint32_t i = 0; i < site->frame_count; i++)
        frames[i].file = ws_source_path(&results->sources, frames[i].file, site->ptx_file);
    site->frames = frames;
    site->ptx_file = ws_source_path(&results->sources, site->ptx_file, NULL);
}

static void prepare_sites(struct ws_results *results, const struct ws_finding_note *note)
{
    for (uint32_t i = 0; i < note->finding.site_count; i++)
        prepare_site(results, &note->finding.sites[i], &note->host_stacks[i]);
}

static struct ws_finding_record *find_finding(const struct ws_results *results, uint64_t key)
{
    const uint64_t *index = ws_map_find(&results->findings_by_key, key);
    return index ? &results->findings.items[*index] : NULL;
}

void ws_results_add_finding(struct ws_results *results, size_t process, const struct ws_finding_note *note)
{
    struct ws_finding_record *record = find_finding(results, note->finding.key);
    if (!record) {
        *ws_map_at(&results->findings_by_key, note->finding.key) = results->findings.count;
        WS_VEC_PUSH(&results->findings, (struct ws_finding_record){.process = process});
        record = WS_VEC_LAST(&results->findings);
    }
    uint64_t count = record->finding.count + note->finding.count;
    /* A process may correct its own finding, but takes another's place only with a graver one. */
    bool is_graver = note->finding.severity > record->finding.severity;
    if (is_graver || (process == record->process && note->finding.severity == record->finding.severity)) {
        prepare_sites(results, note);
        record->finding = note->finding;
        record->finding.help = ws_help_in_dialect(&record->finding, &results->store.arena);
        record->process = process;
        record->is_suppressed =
            ws_suppressions_cover(&results->suppressions, &results->sources, &record->finding);
        record->is_shown &= !is_graver;
        const char *token = results->processes.items[process].token;
        record->schedule = token ? token : results->settings.schedule;
        record->replay = ws_results_replay(results, record->schedule);
        record->story = ws_arena_strdup(&results->store.arena, results->evidence.story.chars);
    }
    record->finding.count = count;
}

void ws_results_add_recurrence(struct ws_results *results, const struct ws_finding *recurrence)
{
    struct ws_finding_record *record = find_finding(results, recurrence->key);
    if (record)
        record->finding.count += recurrence->count;
}

void ws_results_add_whereabouts(struct ws_results *results, size_t process,
                                const struct ws_finding_note *note)
{
    prepare_sites(results, note);
    results->processes.items[process].whereabouts = note->finding.sites;
    results->processes.items[process].whereabouts_count = note->finding.site_count;
}

static bool is_same_text(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

static bool is_same_call(const struct ws_site *first, const struct ws_site *second)
{
    struct ws_source_frame one = ws_site_user_frame(first), other = ws_site_user_frame(second);
    return one.line == other.line && is_same_text(one.file, other.file) &&
           is_same_text(one.function, other.function) &&
           is_same_text(first->host_call.name, second->host_call.name);
}

void ws_results_add_leak(struct ws_results *results, size_t process, const struct ws_leak_note *leak)
{
    struct ws_site site = {.what = "allocated", .launch = WS_NO_LAUNCH, .host_call.name = leak->call};
    prepare_site(results, &site, &leak->stack);
    size_t index = 0;
    while (index < results->leaks.count && !is_same_call(&results->leaks.items[index].site, &site))
        index++;
    if (index == results->leaks.count)
        WS_VEC_PUSH(&results->leaks, (struct ws_leak_record){.site = site, .process = process});
    struct ws_leak_record *all = results->leaks.items, record = all[index];
    record.allocations += leak->allocations;
    record.bytes += leak->bytes;
    for (; index && all[index - 1].bytes < record.bytes; index--)
        all[index] = all[index - 1];
    all[index] = record;
}

void ws_results_add_divergence(struct ws_results *results, const struct ws_divergence *news)
{
    uint64_t *number = ws_map_at(&results->divergences_by_key, news->key);
    if (!*number) {
        WS_VEC_PUSH(&results->divergences, (struct ws_divergence){.key = news->key});
        *number = results->divergences.count;
    }
    struct ws_divergence *known = &results->divergences.items[*number - 1];
    known->count += news->count;
    known->idle_lanes += news->idle_lanes;
    if (news->lanes.count > known->lanes.count) {
        known->kernel = news->kernel;
        known->lanes = news->lanes;
    }
}

bool ws_results_add_error(struct ws_results *results, const struct ws_error *error)
{
    WS_VEC_EACH (known, &results->errors) {
        if (strcmp(known->message, error->message) == 0 && known->line == error->line)
            return false;
    }
    WS_VEC_PUSH(&results->errors, *error);
    ws_results_mark_partial(results, "warpsim could not go on");
    return true;
}

void ws_results_add_remark(struct ws_results *results, struct ws_remark remark)
{
    if (!ws_results_have_remark(results, remark.message))
        WS_VEC_PUSH(&results->remarks, remark);
}

bool ws_results_have_remark(const struct ws_results *results, const char *message)
{
    WS_VEC_EACH (known, &results->remarks) {
        if (strcmp(known->message, message) == 0)
            return true;
    }
    return false;
}

void ws_results_add_routine(struct ws_results *results, const char *name)
{
    const char *message =
        ws_arena_printf(&results->store.arena, "`%s` ran on the host, outside the simulator", name);
    ws_results_add_remark(results, (struct ws_remark){WS_SEVERITY_NOTE, message, NULL});
}

void ws_results_mark_partial(struct ws_results *results, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!results->partial_reason)
        results->partial_reason = ws_arena_vprintf(&results->store.arena, format, args);
    va_end(args);
}

struct ws_totals ws_results_totals(const struct ws_results *results)
{
    struct ws_totals totals = {0};
    WS_VEC_EACH (process, &results->processes) {
        totals.checked_launches += process->forgotten_launches[false];
        totals.unchecked_launches += process->forgotten_launches[true];
        WS_VEC_EACH (launch, &process->launches)
            ++*(launch->note.is_unchecked ? &totals.unchecked_launches : &totals.checked_launches);
    }
    WS_VEC_EACH (record, &results->findings)
        ++*(record->is_suppressed ? &totals.suppressed : &totals.findings[record->finding.severity]);
    return totals;
}

void ws_results_forget_run(struct ws_results *results)
{
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_FREE(&process->launches);
        ws_map_free(&process->listed_kernels);
    }
    WS_VEC_FREE(&results->processes);
    WS_VEC_FREE(&results->findings);
    ws_map_free(&results->findings_by_key);
    WS_VEC_FREE(&results->leaks);
    WS_VEC_FREE(&results->divergences);
    ws_map_free(&results->divergences_by_key);
    ws_map_free(&results->met_lines);
    WS_VEC_FREE(&results->modules);
    WS_VEC_FREE(&results->errors);
    WS_VEC_FREE(&results->omissions);
    WS_VEC_FREE(&results->remarks);
    ws_evidence_free(&results->evidence);
    results->partial_reason = NULL;
}

void ws_results_free(struct ws_results *results)
{
    ws_results_forget_run(results);
    ws_suppressions_free(&results->suppressions);
    ws_campaign_free(&results->campaign);
    WS_VEC_FREE(&results->shelf.saved);
    ws_symbols_free(&results->symbols);
    ws_sources_free(&results->sources);
    ws_message_store_free(&results->store);
}
