#include "tools/text_report.h"

#include <inttypes.h>

#include "tools/explanations.h"
#include "tools/remarks.h"

enum { MOST_CALLERS = 8, MOST_HOST_CALLERS = 3, MOST_WHEREABOUTS = 32, MOST_LEAKS = 5 };

static const enum ws_style severity_styles[WS_SEVERITY_COUNT] = {WS_BLUE, WS_YELLOW, WS_RED};

/* What the sites of one entry share. */
struct entry {
    struct ws_terminal *terminal;
    struct ws_source_files *sources;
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
    uint32_t last = site->user_frame + (site->ptx_file ? MOST_CALLERS : MOST_HOST_CALLERS);
    for (uint32_t i = site->user_frame + 1; i < site->frame_count; i++) {
        const struct ws_source_frame *frame = &site->frames[i];
        if (i > last) {
            ws_say(entry->terminal, WS_PLAIN, "      and more callers\n");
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
    if (site->is_approximate)
        ws_say(entry->terminal, WS_PLAIN,
               "      (approximate line: the compiler merged or moved this code)\n");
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

static void say_story(struct ws_terminal *terminal, const char *story)
{
    for (const char *line = story, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        if (line == story)
            say_label(terminal, "story");
        ws_say(terminal, WS_PLAIN, "%s %.*s\n", line == story ? "" : "        ", (int)(end - line), line);
    }
}

static void say_schedule(struct ws_terminal *terminal, const struct ws_finding_record *record)
{
    uint64_t schedules = record->sighting.schedules;
    if (schedules) {
        say_label(terminal, "note");
        ws_say(terminal, WS_PLAIN, " %" PRIu64 " schedule%s gave this, but not the plain one\n", schedules,
               ws_plural(schedules));
    }
    say_story(terminal, record->story);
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
    say_schedule(terminal, record);
    if (finding->help) {
        say_label(terminal, "help");
        ws_say(terminal, WS_PLAIN, " %s\n", finding->help);
    }
    if (record->replay) {
        say_label(terminal, "repeat");
        ws_say(terminal, WS_PLAIN, " %s\n", record->replay);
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
    const struct ws_launch_result *launch = ws_running_launch(record, entry.launch);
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
        if (record->is_suppressed || finding->count == record->shown_count)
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

/* Many correct programs leave their memory to the end of the process, so this takes little room. */
static void say_leak(struct ws_terminal *terminal, const struct ws_results *results,
                     const struct ws_leak_record *leak)
{
    struct entry entry = {.terminal = terminal, .process = &results->processes.items[leak->process]};
    ws_say(terminal, WS_PLAIN, "  ");
    say_location(&entry, &leak->site);
    ws_say(terminal, WS_PLAIN, " %" PRIu64 " byte%s allocated%s", leak->bytes, ws_plural(leak->bytes),
           leak->site.host_call.name ? "" : " by `malloc` in a kernel");
    say_actor(&entry, &leak->site);
    ws_say(terminal, WS_PLAIN, "\n");
}

static void say_leaks(struct ws_terminal *terminal, const struct ws_results *results)
{
    uint64_t allocations = 0, bytes = 0;
    WS_VEC_EACH (leak, &results->leaks) {
        allocations += leak->allocations;
        bytes += leak->bytes;
    }
    if (!results->leaks.items)
        return;
    say_remark(terminal, WS_SEVERITY_NOTE);
    ws_say(terminal, WS_PLAIN, " never freed: %" PRIu64 " byte%s in %" PRIu64 " allocation%s\n", bytes,
           ws_plural(bytes), allocations, ws_plural(allocations));
    for (size_t i = 0; i < WS_MIN(results->leaks.count, MOST_LEAKS); i++)
        say_leak(terminal, results, &results->leaks.items[i]);
    if (results->leaks.count > MOST_LEAKS)
        ws_say(terminal, WS_PLAIN, "  the JSON report has all %zu places\n", results->leaks.count);
}

static void say_remarks(struct ws_terminal *terminal, const struct ws_results *results)
{
    struct ws_remarks remarks = ws_remarks_on(results);
    WS_VEC_EACH (remark, &remarks.all) {
        say_remark(terminal, remark->severity);
        ws_say(terminal, WS_PLAIN, " %s\n", remark->message);
        if (remark->help) {
            say_label(terminal, "help");
            ws_say(terminal, WS_PLAIN, " %s\n", remark->help);
        }
    }
    ws_remarks_free(&remarks);
}

static void offer_explanation(struct ws_terminal *terminal, const struct ws_results *results)
{
    WS_VEC_EACH (record, &results->findings) {
        if (record->is_suppressed)
            continue;
        const char *cause = record->finding.cause;
        say_remark(terminal, WS_SEVERITY_NOTE);
        ws_say(terminal, WS_PLAIN, " `warpsim explain %s` shows such a bug and its repair\n",
               cause && ws_is_explained(cause) ? cause : ws_kind_names[record->finding.kind]);
        return;
    }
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

static void say_totals(struct ws_terminal *terminal, const struct ws_totals *totals, bool is_partial)
{
    bool has_findings = false;
    for (int severity = WS_SEVERITY_COUNT; severity--;) {
        size_t count = totals->findings[severity];
        if (!count)
            continue;
        ws_say(terminal, WS_PLAIN, "%s", has_findings ? ", " : "");
        ws_say(terminal, severity_styles[severity], "%zu %s%s", count, ws_severity_names[severity],
               ws_plural(count));
        has_findings = true;
    }
    if (!has_findings)
        ws_say(terminal, is_partial ? WS_PLAIN : WS_GREEN, "no findings");
    if (totals->suppressed)
        ws_say(terminal, WS_PLAIN, ", %zu suppressed", totals->suppressed);
}

/* A replayed change of output has no finding to tell its story. */
static void say_untold_story(struct ws_terminal *terminal, const struct ws_results *results)
{
    WS_VEC_EACH (record, &results->findings) {
        if (record->story && *record->story && !record->is_suppressed)
            return;
    }
    if (!results->evidence.story.length)
        return;
    say_remark(terminal, WS_SEVERITY_NOTE);
    ws_say(terminal, WS_PLAIN, " what the schedule forced\n");
    say_story(terminal, results->evidence.story.chars);
}

void ws_describe_schedules(const struct ws_results *results, struct ws_text *out)
{
    const char *token = results->processes.count ? results->processes.items[0].token : NULL;
    if (results->campaign.identity)
        ws_campaign_describe(&results->campaign, out);
    else if (results->before_token)
        ws_text_printf(out, " under schedule %s", token ? token : results->settings.schedule);
}

static void say_schedules(struct ws_terminal *terminal, const struct ws_results *results)
{
    struct ws_text text = {0};
    ws_describe_schedules(results, &text);
    ws_say(terminal, WS_PLAIN, "%s", ws_text_chars(&text));
    ws_text_free(&text);
}

static void say_closing_line(struct ws_terminal *terminal, const struct ws_results *results)
{
    struct ws_totals totals = ws_results_totals(results);
    ws_say(terminal, WS_PLAIN, "warpsim: checked %zu launch%s", totals.checked_launches,
           totals.checked_launches == 1 ? "" : "es");
    say_targets(terminal, results);
    if (results->processes.count > 1)
        ws_say(terminal, WS_PLAIN, " in %zu processes", results->processes.count);
    say_checks(terminal, results->settings.checks);
    say_schedules(terminal, results);
    if (totals.unchecked_launches)
        ws_say(terminal, WS_PLAIN, ", and left %zu unchecked", totals.unchecked_launches);
    ws_say(terminal, WS_PLAIN, ": ");
    say_totals(terminal, &totals, results->partial_reason);
    if (results->partial_reason)
        ws_say(terminal, WS_PLAIN, " (partial: %s)", results->partial_reason);
    ws_say(terminal, WS_PLAIN, "\n");
}

void ws_report_summary(struct ws_terminal *terminal, const struct ws_results *results)
{
    say_final_counts(terminal, results);
    say_untold_story(terminal, results);
    say_leaks(terminal, results);
    say_remarks(terminal, results);
    if (terminal->is_interactive)
        offer_explanation(terminal, results);
    say_closing_line(terminal, results);
}
