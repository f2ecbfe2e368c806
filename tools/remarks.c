#include "tools/remarks.h"

#include <inttypes.h>

#include "sim/device.h"
#include "tools/names.h"
#include "tools/selection.h"

static void on_target(struct ws_remarks *remarks, const struct ws_module_note *module,
                      const struct ws_gpu *gpu)
{
    bool is_too_new = module->architecture > gpu->architecture;
    uint32_t real = WS_MIN(module->gpu_would_run, gpu->architecture);
    if (!real || real == module->architecture)
        return;
    const char *instead =
        is_too_new ? "is too old for it" : ws_arena_printf(&remarks->arena, "would run its sm_%u code", real);
    const char *message = ws_arena_printf(&remarks->arena, "checked the %s PTX of `%s`, but the %s %s",
                                          module->target, basename(module->name), gpu->name, instead);
    const char *help =
        ws_arena_printf(&remarks->arena, "embed %s PTX too: `-gencode arch=compute_%u,code=compute_%u`",
                        is_too_new ? "older" : "the same", real, real);
    WS_VEC_PUSH(&remarks->all, (struct ws_remark){WS_SEVERITY_WARNING, message, help});
}

static void on_converged_lines(struct ws_remarks *remarks, const struct ws_results *results)
{
    for (size_t i = 0; i < results->settings.converged_lines.count; i++) {
        const struct ws_source_line *line = &results->settings.converged_lines.items[i];
        if (ws_map_find(&results->met_lines, i))
            continue;
        const char *message = ws_arena_printf(
            &remarks->arena,
            "`--expect-converged %s:%u` checked nothing: no checked launch has code at that line", line->file,
            line->line);
        WS_VEC_PUSH(
            &remarks->all,
            (struct ws_remark){
                WS_SEVERITY_WARNING, message,
                "build with `-lineinfo`, and name a line that the optimiser keeps, such as a load or a store"});
    }
}

static bool matches_a_launch(const struct ws_results *results, const char *pattern)
{
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_EACH (launch, &process->launches) {
            if (ws_name_matches(launch->note.kernel, pattern))
                return true;
        }
    }
    return false;
}

/* The results have no mangled names, which a pattern may match too. */
static bool was_chosen_by_mangled_name(const struct ws_results *results)
{
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_EACH (launch, &process->launches) {
            if (!launch->note.is_unchecked && !ws_selects_kernel(&results->settings, launch->note.kernel, ""))
                return true;
        }
    }
    return false;
}

static uint64_t most_launches(const struct ws_results *results)
{
    uint64_t most = 0;
    WS_VEC_EACH (process, &results->processes)
        most = WS_MAX(most, process->launches.count + process->forgotten_launches[false] +
                                process->forgotten_launches[true]);
    return most;
}

/* If none of them matches, that is an error of its own. */
static void on_selectors(struct ws_remarks *remarks, const struct ws_results *results)
{
    const struct ws_settings *settings = &results->settings;
    if (!ws_results_totals(results).checked_launches)
        return;
    if (settings->kernels.count > 1 && !was_chosen_by_mangled_name(results)) {
        WS_VEC_EACH (pattern, &settings->kernels) {
            if (matches_a_launch(results, *pattern))
                continue;
            const char *message =
                ws_arena_printf(&remarks->arena, "`--kernel %s` matched no launch", *pattern);
            WS_VEC_PUSH(&remarks->all, (struct ws_remark){WS_SEVERITY_WARNING, message, NULL});
        }
    }
    WS_VEC_EACH (number, &settings->launches) {
        if (settings->launches.count == 1 || *number < most_launches(results))
            continue;
        const char *message =
            ws_arena_printf(&remarks->arena, "`--launch %" PRIu64 "` matched no launch", *number);
        WS_VEC_PUSH(&remarks->all, (struct ws_remark){WS_SEVERITY_WARNING, message, "launches count from 0"});
    }
}

static void on_suppressions(struct ws_remarks *remarks, const struct ws_results *results)
{
    const struct ws_suppression *first = NULL;
    size_t unused = 0;
    WS_VEC_EACH (entry, &results->suppressions.all) {
        if (!entry->is_used && !unused++)
            first = entry;
    }
    if (!first)
        return;
    const char *others = unused > 1 ? ws_arena_printf(&remarks->arena, " and %zu more", unused - 1) : "";
    const char *message = ws_arena_printf(&remarks->arena, "the suppression at %s:%u%s matched nothing",
                                          first->file, first->line, others);
    WS_VEC_PUSH(&remarks->all, (struct ws_remark){WS_SEVERITY_NOTE, message, NULL});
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

static bool lacks_host_lines(const struct ws_results *results)
{
    WS_VEC_EACH (record, &results->findings) {
        for (uint32_t i = 0; i < record->finding.site_count && !record->is_suppressed; i++) {
            const struct ws_site *site = &record->finding.sites[i];
            if (site->host_call.name && !ws_site_user_frame(site).file)
                return true;
        }
    }
    return false;
}

static void on_line_information(struct ws_remarks *remarks, const struct ws_results *results)
{
    if (lacks_host_lines(results))
        WS_VEC_PUSH(&remarks->all,
                    (struct ws_remark){WS_SEVERITY_NOTE,
                                       "for the source lines of host calls, build with `-g`", NULL});
    if (lacks_line_information(results))
        WS_VEC_PUSH(&remarks->all,
                    (struct ws_remark){
                        WS_SEVERITY_NOTE,
                        "no line information; for source lines, build with NVCC_APPEND_FLAGS=-lineinfo",
                        NULL});
}

struct ws_remarks ws_remarks_on(const struct ws_results *results)
{
    struct ws_remarks remarks = {0};
    WS_VEC_EACH (remark, &results->remarks)
        WS_VEC_PUSH(&remarks.all, *remark);
    WS_VEC_EACH (module, &results->modules)
        on_target(&remarks, module, &results->settings.gpu);
    /* What a run did not meet before it was cut short may lie in the rest. */
    if (!results->partial_reason) {
        on_selectors(&remarks, results);
        on_converged_lines(&remarks, results);
        on_suppressions(&remarks, results);
    }
    on_line_information(&remarks, results);
    /* Results that were read from a report have these already. */
    for (size_t i = remarks.all.count; i-- > results->remarks.count;) {
        if (ws_results_have_remark(results, remarks.all.items[i].message))
            WS_VEC_REMOVE(&remarks.all, i);
    }
    return remarks;
}

void ws_remarks_free(struct ws_remarks *remarks)
{
    WS_VEC_FREE(&remarks->all);
    ws_arena_free(&remarks->arena);
}
