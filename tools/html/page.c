#include "tools/html/page.h"

#include "base/gpu.h"
#include "tools/html/launches.h"
#include "tools/json_report.h"
#include "tools/remarks.h"
#include "tools/text_report.h"

enum { MOST_DIVERGENCES = 50, SIGNIFICANT_DIGITS = 15 };

static const unsigned char blank_page[] = {
#include "page.inc"
    0};

static const char data_mark[] = "/* data */";

struct page {
    struct ws_results *results;
    struct ws_excerpts excerpts;
};

static json_t *site_json(struct page *page, const struct ws_site *site)
{
    ws_excerpts_want_site(&page->excerpts, site);
    return ws_site_json(&page->results->sources, site);
}

/* ---- Pictures ---- */

/* Its paths are still those that the process knew. */
static json_t *step_json(struct page *page, const struct ws_picture_step *step, struct ws_site site)
{
    static const char *const kinds[] = {
#define STEP(id, name) name,
        WS_STEP_KINDS(STEP)
#undef STEP
    };
    struct ws_source_files *sources = &page->results->sources;
    struct ws_source_frame frame = ws_site_user_frame(&site);
    frame.file = ws_source_path(sources, frame.file, site.ptx_file);
    site.ptx_file = ws_source_path(sources, site.ptx_file, NULL);
    site.frames = &frame;
    site.frame_count = 1;
    site.user_frame = 0;
    json_t *object = site_json(page, &site);
    json_object_del(object, "stack");
    ws_json_put(object, "kind", json_string(kinds[step->kind]));
    ws_json_put(object, "tracks", json_integer(step->tracks));
    ws_json_put(object, "lanes", json_integer(step->lanes));
    ws_json_put(object, "live", json_integer(step->live));
    ws_json_put(object, "count", json_integer((json_int_t)step->count));
    return object;
}

static json_t *picture_json(struct page *page, const struct ws_picture *picture)
{
    json_t *steps = json_array();
    for (uint32_t i = 0; i < picture->count; i++)
        json_array_append_new(steps, step_json(page, &picture->steps[i], picture->sites[i]));
    return json_pack("{so s[II]}", "steps", steps, "threads", (json_int_t)picture->threads[0],
                     (json_int_t)picture->threads[1]);
}

static int by_idle_lanes(const void *first, const void *second)
{
    const struct ws_divergence *a = first, *b = second;
    if (a->idle_lanes != b->idle_lanes)
        return a->idle_lanes > b->idle_lanes ? -1 : 1;
    return a->key < b->key ? -1 : 1;
}

static json_t *divergences_json(struct page *page)
{
    struct ws_arena arena = {0};
    size_t count = page->results->divergences.count;
    struct ws_divergence *sorted = WS_ARENA_NEW(&arena, struct ws_divergence, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = page->results->divergences.items[i];
    qsort(sorted, count, sizeof *sorted, by_idle_lanes);
    json_t *shown = json_array();
    for (const struct ws_divergence *each = sorted; each < sorted + WS_MIN(count, MOST_DIVERGENCES); each++)
        json_array_append_new(shown,
                              json_pack("{so sI so}", "kernel", ws_json_text(each->kernel), "count",
                                        (json_int_t)each->count, "lanes", picture_json(page, &each->lanes)));
    ws_arena_free(&arena);
    return json_pack("{so sI}", "shown", shown, "count", (json_int_t)count);
}

/* ---- Findings, and the run as a whole ---- */

static json_t *findings_json(struct page *page)
{
    json_t *list = json_array();
    WS_VEC_EACH (record, &page->results->findings) {
        if (record->is_suppressed)
            continue;
        json_t *object = ws_finding_json(page->results, record);
        for (uint32_t i = 0; i < record->finding.site_count; i++)
            ws_excerpts_want_site(&page->excerpts, &record->finding.sites[i]);
        ws_json_put(object, "timeline", picture_json(page, &record->finding.timeline));
        ws_json_put(object, "lanes", picture_json(page, &record->finding.lanes));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *remarks_json(const struct ws_results *results)
{
    struct ws_remarks remarks = ws_remarks_on(results);
    json_t *list = json_array();
    WS_VEC_EACH (error, &results->errors) {
        const char *message =
            *error->file && error->line
                ? ws_arena_printf(&remarks.arena, "%s:%u: %s", error->file, error->line, error->message)
                : error->message;
        json_array_append_new(list,
                              ws_remark_json(&(struct ws_remark){WS_SEVERITY_ERROR, message, error->help}));
    }
    WS_VEC_EACH (remark, &remarks.all)
        json_array_append_new(list, ws_remark_json(remark));
    ws_remarks_free(&remarks);
    return list;
}

static json_t *leaks_json(struct ws_results *results)
{
    json_t *list = json_array();
    WS_VEC_EACH (leak, &results->leaks)
        json_array_append_new(list, ws_leak_json(&results->sources, leak));
    return list;
}

/* NULL if all were on. */
static json_t *checks_json(ws_kinds checks)
{
    json_t *list = checks == WS_ALL_KINDS ? NULL : json_pack("[s]", "faults");
    for (unsigned kind = 0; list && kind < WS_KIND_COUNT; kind++) {
        if (checks & WS_KIND_BIT(kind))
            json_array_append_new(list, json_string(ws_kind_names[kind]));
    }
    return list;
}

static json_t *run_json(struct ws_results *results)
{
    struct ws_totals totals = ws_results_totals(results);
    struct ws_text schedules = {0};
    ws_describe_schedules(results, &schedules);
    json_t *run =
        json_pack("{ss sI sI sI so?}", "version", WS_VERSION, "checked", (json_int_t)totals.checked_launches,
                  "unchecked", (json_int_t)totals.unchecked_launches, "suppressed",
                  (json_int_t)totals.suppressed, "checks", checks_json(results->settings.checks));
    ws_json_put(run, "program",
                ws_json_text(results->processes.count ? results->processes.items[0].program : NULL));
    ws_json_put(run, "device", ws_json_text(results->settings.gpu.product_name));
    ws_json_put(run, "schedules", ws_json_text(ws_text_chars(&schedules)));
    ws_json_put(run, "partial_reason", ws_json_text(results->partial_reason));
    ws_json_put(run, "remarks", remarks_json(results));
    ws_json_put(run, "leaks", leaks_json(results));
    ws_text_free(&schedules);
    return run;
}

/* Inside a script element only `<` can end the data, and in JSON it stands only in strings. */
static void write_data(json_t *data, struct ws_text *out)
{
    struct ws_text text = {0};
    ws_json_write(&text, data, JSON_COMPACT | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    for (const char *rest = text.chars; *rest;) {
        size_t length = strcspn(rest, "<");
        ws_text_append(out, rest, length);
        ws_text_printf(out, "%s", rest[length] ? "\\u003c" : "");
        rest += length + (rest[length] != '\0');
    }
    ws_text_free(&text);
}

void ws_report_html(struct ws_results *results, struct ws_text *out)
{
    struct page page = {.results = results};
    json_t *data = json_object();
    ws_json_put(data, "run", run_json(results));
    ws_json_put(data, "findings", findings_json(&page));
    ws_json_put(data, "divergences", divergences_json(&page));
    ws_json_put(data, "launches", ws_launch_groups_json(results, &page.excerpts));
    ws_json_put(data, "sources", ws_excerpts_take(&page.excerpts, &results->sources));

    const char *start = (const char *)blank_page, *mark = strstr(start, data_mark);
    ws_text_append(out, start, mark - start);
    write_data(data, out);
    ws_text_printf(out, "%s", mark + strlen(data_mark));
}
