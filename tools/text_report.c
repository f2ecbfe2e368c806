#include "tools/text_report.h"

#include <inttypes.h>

#include "base/gpu.h"

enum { MOST_CALLERS = 8, MOST_WHEREABOUTS = 32 };

static const enum ws_style severity_styles[WS_SEVERITY_COUNT] = {WS_BLUE, WS_YELLOW, WS_RED};

/* What the sites of one entry share. */
struct entry {
    struct ws_terminal *terminal;
    struct ws_sources *sources;
    const struct ws_process_record *process;
    int64_t launch; /* A site names its own launch only if it is another. */
};

static void say_label(struct ws_terminal *terminal, const char *label)
{
    ws_say(terminal, WS_PLAIN, "  ");
    ws_say(terminal, WS_BLUE, "%s:", label);
}

static void say_location(const struct entry *entry, const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    if (frame.file)
        ws_say(entry->terminal, WS_STRONG, "%s:%u:", frame.file, frame.line);
    else if (site->ptx_file)
        ws_say(entry->terminal, WS_STRONG, "%s:%u:", site->ptx_file, site->ptx_line);
    else
        ws_say(entry->terminal, WS_STRONG, "%s:", entry->process->program);
}

static void say_actor(const struct entry *entry, const struct ws_site *site)
{
    struct ws_terminal *terminal = entry->terminal;
    const char *function = ws_site_user_frame(site).function, *call = site->host_call.name;
    if (site->ptx_file) {
        ws_say(terminal, WS_PLAIN, " by thread (%u,%u,%u) of block (%u,%u,%u)", site->thread.x,
               site->thread.y, site->thread.z, site->block.x, site->block.y, site->block.z);
        if (site->launch != entry->launch && site->launch != WS_NO_LAUNCH)
            ws_say(terminal, WS_PLAIN, " in launch %" PRId64, site->launch);
        return;
    }
    if (call)
        ws_say(terminal, WS_PLAIN, " in `%s`", call);
    if (function)
        ws_say(terminal, WS_PLAIN, "%s `%s`", call ? ", called by" : " in", function);
}

static void say_callers(const struct entry *entry, const struct ws_site *site)
{
    for (uint32_t i = site->user_frame + 1; i < site->frame_count; i++) {
        const struct ws_source_frame *frame = &site->frames[i];
        if (i > site->user_frame + MOST_CALLERS) {
            ws_say(entry->terminal, WS_PLAIN, "      and %u more callers\n", site->frame_count - i);
            break;
        }
        ws_say(entry->terminal, WS_PLAIN, "      called from");
        if (frame->file)
            ws_say(entry->terminal, WS_PLAIN, " %s:%u", frame->file, frame->line);
        if (frame->function)
            ws_say(entry->terminal, WS_PLAIN, "%s `%s`", frame->file ? " in" : "", frame->function);
        ws_say(entry->terminal, WS_PLAIN, "\n");
    }
}

static void say_site(const struct entry *entry, const struct ws_site *site, uint32_t number)
{
    ws_say(entry->terminal, WS_PLAIN, "  ");
    ws_say(entry->terminal, WS_BLUE, "(%u)", number);
    ws_say(entry->terminal, WS_PLAIN, " ");
    say_location(entry, site);
    ws_say(entry->terminal, WS_PLAIN, " %s", site->what ? site->what : "reached");
    say_actor(entry, site);
    ws_say(entry->terminal, WS_PLAIN, "\n");

    struct ws_source_frame frame = ws_site_user_frame(site);
    const char *quote = ws_source_line(entry->sources, frame.file, frame.line);
    if (quote || site->ptx_text)
        ws_say(entry->terminal, WS_PLAIN, "      %s\n", quote ? quote : site->ptx_text);
    say_callers(entry, site);
}

static void say_origin(const struct entry *entry, const char *kernel)
{
    if (!kernel && !entry->process->is_descendant)
        return;
    say_label(entry->terminal, "note");
    ws_say(entry->terminal, WS_PLAIN, " in");
    if (kernel)
        ws_say(entry->terminal, WS_PLAIN, " kernel `%s`", kernel);
    if (kernel && entry->launch != WS_NO_LAUNCH)
        ws_say(entry->terminal, WS_PLAIN, ", launch %" PRId64, entry->launch);
    if (entry->process->is_descendant)
        ws_say(entry->terminal, WS_PLAIN, "%s program `%s`", kernel ? " of" : "", entry->process->program);
    ws_say(entry->terminal, WS_PLAIN, "\n");
}

static void say_count(struct ws_terminal *terminal, const struct ws_finding *finding)
{
    if (finding->count < 2)
        return;
    uint64_t more = finding->count - 1;
    say_label(terminal, "note");
    if (finding->kind == WS_KIND_RACE)
        ws_say(terminal, WS_PLAIN, " %" PRIu64 " more %s the same two sites\n", more,
               more == 1 ? "race has" : "races have");
    else
        ws_say(terminal, WS_PLAIN, " this happened %" PRIu64 " more time%s\n", more, ws_plural(more));
}

void ws_report_finding(struct ws_terminal *terminal, struct ws_results *results,
                       struct ws_finding_record *record)
{
    const struct ws_finding *finding = &record->finding;
    struct entry entry = {terminal, &results->sources, &results->processes.items[record->process],
                          finding->launch};
    ws_say(terminal, severity_styles[finding->severity], "%s[%s]", ws_severity_names[finding->severity],
           ws_kind_names[finding->kind]);
    ws_say(terminal, WS_STRONG, ": %s", finding->message);
    ws_say(terminal, WS_PLAIN, "\n");
    for (uint32_t i = 0; i < finding->site_count; i++)
        say_site(&entry, &finding->sites[i], i + 1);
    say_origin(&entry, finding->kernel);
    for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++) {
        say_label(terminal, "note");
        ws_say(terminal, WS_PLAIN, " %s\n", finding->notes[i]);
    }
    say_count(terminal, finding);
    if (finding->help) {
        say_label(terminal, "help");
        ws_say(terminal, WS_PLAIN, " %s\n", finding->help);
    }
    ws_say(terminal, WS_PLAIN, "\n");
    record->is_shown = true;
    record->shown_count = finding->count;
}

void ws_report_whereabouts(struct ws_terminal *terminal, struct ws_results *results, size_t process)
{
    const struct ws_process_record *record = &results->processes.items[process];
    if (!record->whereabouts_count)
        return;
    struct entry entry = {terminal, &results->sources, record, record->whereabouts[0].launch};
    const struct ws_launch_record *launch = ws_running_launch(record, entry.launch);
    ws_say(terminal, WS_STRONG, "warpsim: interrupted; the warps were here");
    ws_say(terminal, WS_PLAIN, "\n");
    for (uint32_t i = 0; i < WS_MIN(record->whereabouts_count, MOST_WHEREABOUTS); i++)
        say_site(&entry, &record->whereabouts[i], i + 1);
    say_origin(&entry, launch ? launch->note.kernel : NULL);
    if (record->whereabouts_count > MOST_WHEREABOUTS) {
        say_label(terminal, "note");
        ws_say(terminal, WS_PLAIN, " the JSON report has all %u places\n", record->whereabouts_count);
    }
    ws_say(terminal, WS_PLAIN, "\n");
}

static void say_remark(struct ws_terminal *terminal, enum ws_severity severity)
{
    ws_say(terminal, WS_PLAIN, "warpsim: ");
    ws_say(terminal, severity_styles[severity], "%s:", ws_severity_names[severity]);
}

/* A finding is shown when its first launch ends, and later launches may add to it. */
static void say_final_counts(struct ws_terminal *terminal, const struct ws_results *results)
{
    WS_VEC_EACH (record, &results->findings) {
        const struct ws_finding *finding = &record->finding;
        if (finding->count == record->shown_count)
            continue;
        struct ws_source_frame frame =
            finding->site_count ? ws_site_user_frame(finding->sites) : (struct ws_source_frame){0};
        say_remark(terminal, WS_SEVERITY_NOTE);
        if (frame.file)
            ws_say(terminal, WS_PLAIN, " the %s at %s:%u", ws_kind_names[finding->kind], frame.file,
                   frame.line);
        else
            ws_say(terminal, WS_PLAIN, " \"%s\"", finding->message);
        ws_say(terminal, WS_PLAIN, " happened %" PRIu64 " times in all\n", finding->count);
    }
}

static void say_wrong_targets(struct ws_terminal *terminal, const struct ws_results *results)
{
    const struct ws_gpu *gpu = &ws_gpus[results->settings.gpu];
    WS_VEC_EACH (module, &results->modules) {
        if (!module->gpu_would_run || module->gpu_would_run == module->architecture)
            continue;
        say_remark(terminal, WS_SEVERITY_WARNING);
        ws_say(terminal, WS_PLAIN, " checked the %s PTX of `%s`, but the %s would run its sm_%u code\n",
               module->target, basename(module->name), gpu->name, module->gpu_would_run);
        say_label(terminal, "help");
        ws_say(terminal, WS_PLAIN, " embed the same PTX too: `-gencode arch=compute_%u,code=compute_%u`\n",
               module->gpu_would_run, module->gpu_would_run);
    }
}

static bool lacks_line_information(const struct ws_results *results)
{
    WS_VEC_EACH (record, &results->findings) {
        for (uint32_t i = 0; i < record->finding.site_count; i++) {
            const struct ws_site *site = &record->finding.sites[i];
            if (site->ptx_file && !ws_site_user_frame(site).file)
                return true;
        }
    }
    bool built_by_nvcc = false, has_lines = false;
    WS_VEC_EACH (module, &results->modules) {
        built_by_nvcc |= module->gpu_would_run != 0;
        has_lines |= module->has_lines;
    }
    return built_by_nvcc && !has_lines;
}

static void say_targets(struct ws_terminal *terminal, const struct ws_results *results)
{
    struct ws_map said = {0};
    WS_VEC_EACH (module, &results->modules) {
        if ((*ws_map_at_name(&said, module->target))++ == 0)
            ws_say(terminal, WS_PLAIN, "%s%s", said.count == 1 ? " of " : " and ", module->target);
    }
    if (said.count)
        ws_say(terminal, WS_PLAIN, " PTX");
    ws_map_free(&said);
}

static void say_checks(struct ws_terminal *terminal, ws_kinds checks)
{
    if (checks == WS_ALL_KINDS)
        return;
    ws_say(terminal, WS_PLAIN, " for faults");
    for (unsigned kind = 0; kind < WS_KIND_COUNT; kind++) {
        if (checks & WS_KIND_BIT(kind))
            ws_say(terminal, WS_PLAIN, ", %s", ws_kind_names[kind]);
    }
    ws_say(terminal, WS_PLAIN, " only");
}

static void say_totals(struct ws_terminal *terminal, const struct ws_results *results)
{
    const char *separator = ": ";
    for (int severity = WS_SEVERITY_COUNT; severity--;) {
        size_t count = ws_results_finding_count(results, severity);
        if (!count)
            continue;
        ws_say(terminal, WS_PLAIN, "%s", separator);
        ws_say(terminal, severity_styles[severity], "%zu %s%s", count, ws_severity_names[severity],
               ws_plural(count));
        separator = ", ";
    }
    if (!results->findings.count) {
        ws_say(terminal, WS_PLAIN, "%s", separator);
        ws_say(terminal, results->partial_reason ? WS_PLAIN : WS_GREEN, "no findings");
    }
}

void ws_report_summary(struct ws_terminal *terminal, const struct ws_results *results)
{
    say_final_counts(terminal, results);
    say_wrong_targets(terminal, results);
    if (lacks_line_information(results)) {
        say_remark(terminal, WS_SEVERITY_NOTE);
        ws_say(terminal, WS_PLAIN,
               " no line information; for source lines, build with NVCC_APPEND_FLAGS=-lineinfo\n");
    }
    size_t launches = ws_results_launch_count(results);
    ws_say(terminal, WS_PLAIN, "warpsim: checked %zu launch%s", launches, launches == 1 ? "" : "es");
    say_targets(terminal, results);
    if (results->processes.count > 1)
        ws_say(terminal, WS_PLAIN, " in %zu processes", results->processes.count);
    say_checks(terminal, results->settings.checks);
    say_totals(terminal, results);
    if (results->partial_reason)
        ws_say(terminal, WS_PLAIN, " (partial: %s)", results->partial_reason);
    ws_say(terminal, WS_PLAIN, "\n");
}
