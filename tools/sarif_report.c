/* Section numbers are those of the OASIS standard "SARIF Version 2.1.0". */
#include "tools/sarif_report.h"

#include <ctype.h>
#include <inttypes.h>

#include "tools/explanations.h"
#include "tools/fuzz/campaign_json.h"
#include "tools/json.h"
#include "tools/remarks.h"
#include "tools/repository.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

/* 3.11.5: a brace alone would start a placeholder. */
static json_t *message(const char *text)
{
    struct ws_text escaped = {0};
    for (; *text; text++) {
        ws_text_append(&escaped, text, 1);
        if (*text == '{' || *text == '}')
            ws_text_append(&escaped, text, 1);
    }
    json_t *object = json_pack("{so}", "text", ws_json_text(ws_text_chars(&escaped)));
    ws_text_free(&escaped);
    return object;
}

static json_t *artifact(const char *file)
{
    struct ws_arena arena = {0};
    struct ws_text uri = {0};
    const char *path = ws_repository_path(&arena, file), *base = path[0] == '/' ? NULL : ROOT_ID;
    ws_text_printf(&uri, "%s", base ? "" : "file://");
    for (; *path; path++)
        ws_text_printf(&uri, isalnum((uint8_t)*path) || strchr("/-._~", *path) ? "%c" : "%%%02X",
                       (uint8_t)*path);
    json_t *object = json_pack("{ss ss*}", "uri", ws_text_chars(&uri), "uriBaseId", base);
    ws_text_free(&uri);
    ws_arena_free(&arena);
    return object;
}

static json_t *frame_location(struct ws_source_frame frame)
{
    json_t *location = json_object();
    if (frame.file) {
        json_t *region = frame.line ? json_pack("{sI}", "startLine", (json_int_t)frame.line) : NULL;
        ws_json_put(location, "physicalLocation",
                    json_pack("{so so*}", "artifactLocation", artifact(frame.file), "region", region));
    }
    if (frame.function)
        ws_json_put(
            location, "logicalLocations",
            json_pack("[{so ss}]", "fullyQualifiedName", ws_json_text(frame.function), "kind", "function"));
    return location;
}

static const char *describe_site(struct ws_arena *arena, const struct ws_site *site)
{
    const char *what = site->what ? site->what : "reached";
    if (site->ptx_file)
        return ws_arena_printf(arena, "%s by thread (%u,%u,%u) of block (%u,%u,%u)", what, site->thread.x,
                               site->thread.y, site->thread.z, site->block.x, site->block.y, site->block.z);
    return site->host_call.name ? ws_arena_printf(arena, "%s in `%s`", what, site->host_call.name) : what;
}

/* Without line information, a `.ptx` target is its own source. */
static struct ws_source_frame frame_of(const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    if (frame.file || !site->ptx_file || !ws_ends_with(site->ptx_file, ".ptx"))
        return frame;
    return (struct ws_source_frame){
        .function = frame.function, .file = site->ptx_file, .line = site->ptx_line};
}

/* GitHub refuses a whole report in which one location names no file, so the program stands in for one. */
static json_t *site_location(struct ws_arena *arena, const struct ws_site *site, const char *program)
{
    struct ws_source_frame frame = frame_of(site);
    if (!frame.file)
        frame = (struct ws_source_frame){.function = frame.function, .file = program};
    json_t *location = frame_location(frame);
    ws_json_put(location, "message", message(describe_site(arena, site)));
    return location;
}

/* The first site that has a file. GitHub refuses a result with no location too. */
static json_t *main_location(struct ws_arena *arena, const struct ws_finding *finding, const char *program)
{
    for (uint32_t i = 0; i < finding->site_count; i++) {
        if (frame_of(&finding->sites[i]).file)
            return site_location(arena, &finding->sites[i], program);
    }
    return finding->site_count ? site_location(arena, finding->sites, program)
                               : frame_location((struct ws_source_frame){.file = program});
}

static json_t *site_stack(const struct ws_site *site, uint32_t number, struct ws_arena *arena)
{
    json_t *frames = json_array();
    for (uint32_t i = 0; i < site->frame_count; i++)
        json_array_append_new(frames, json_pack("{so}", "location", frame_location(site->frames[i])));
    return json_pack("{so so}", "message",
                     message(ws_arena_printf(arena, "The calls that led to (%u)", number)), "frames", frames);
}

/* 3.11.6: "[TEXT](N)" links to the related location with that id. */
static json_t *finding_message(struct ws_arena *arena, const struct ws_finding *finding)
{
    const char *text = finding->message;
    for (uint32_t i = 0; i < finding->site_count; i++)
        text = ws_arena_printf(arena, "%s\n[site %u](%u): %s", text, i + 1, i + 1,
                               describe_site(arena, &finding->sites[i]));
    for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++)
        text = ws_arena_printf(arena, "%s\nnote: %s", text, finding->notes[i]);
    return message(finding->help ? ws_arena_printf(arena, "%s\nhelp: %s", text, finding->help) : text);
}

static void add_sites(json_t *result, struct ws_arena *arena, const struct ws_finding *finding,
                      const char *program)
{
    json_t *related = json_array(), *stacks = json_array();
    for (uint32_t i = 0; i < finding->site_count; i++) {
        json_t *location = site_location(arena, &finding->sites[i], program);
        ws_json_put(location, "id", json_integer(i + 1));
        json_array_append_new(related, location);
        if (finding->sites[i].frame_count > 1)
            json_array_append_new(stacks, site_stack(&finding->sites[i], i + 1, arena));
    }
    ws_json_put(result, "locations", json_pack("[o]", main_location(arena, finding, program)));
    ws_json_put(result, "relatedLocations", related);
    ws_json_put(result, "stacks", stacks);
}

static json_t *result(struct ws_results *results, const struct ws_finding_record *record)
{
    const struct ws_finding *finding = &record->finding;
    struct ws_arena arena = {0};
    struct ws_suppression identity = ws_suppression_for(&results->sources, finding);
    json_t *object =
        json_pack("{ss si ss so sI}", "ruleId", ws_kind_names[finding->kind], "ruleIndex", (int)finding->kind,
                  "level", ws_severity_names[finding->severity], "message", finding_message(&arena, finding),
                  "occurrenceCount", (json_int_t)WS_MAX(finding->count, 1));
    add_sites(object, &arena, finding, results->processes.items[record->process].program);
    ws_json_put(object, "partialFingerprints",
                json_pack("{ss}", "warpsimSites/v1",
                          ws_arena_printf(&arena, "%016" PRIx64, ws_suppression_hash(&identity))));
    ws_json_put(object, "suppressions",
                record->is_suppressed ? json_pack("[{ss}]", "kind", "external") : json_array());
    json_t *properties = json_pack("{so so so}", "cause", ws_json_text(finding->cause), "kernel",
                                   ws_json_text(finding->kernel), "schedule", ws_json_text(record->schedule));
    ws_add_schedule_json(properties, results, record);
    ws_json_put(object, "properties", properties);
    ws_arena_free(&arena);
    return object;
}

static json_t *tool(void)
{
    struct ws_arena arena = {0};
    json_t *rules = json_array();
    for (unsigned kind = 0; kind < WS_KIND_COUNT; kind++) {
        struct ws_explanation explanation = ws_explanation_of(&arena, ws_kind_names[kind]);
        json_array_append_new(rules,
                              json_pack("{ss so so}", "id", explanation.name, "shortDescription",
                                        message(explanation.summary), "help", message(explanation.text)));
    }
    ws_arena_free(&arena);
    return json_pack("{s{ss ss so}}", "driver", "name", "warpsim", "version", WS_VERSION, "rules", rules);
}

static void notify(json_t *list, enum ws_severity level, const char *text)
{
    json_array_append_new(list,
                          json_pack("{ss so}", "level", ws_severity_names[level], "message", message(text)));
}

/* 3.20.14: a reader must not take the results of a run that failed as complete. */
static json_t *invocation(const struct ws_results *results)
{
    json_t *notifications = json_array();
    struct ws_remarks remarks = ws_remarks_on(results);
    WS_VEC_EACH (error, &results->errors)
        notify(notifications, WS_SEVERITY_ERROR, error->message);
    if (results->partial_reason)
        notify(notifications, WS_SEVERITY_ERROR,
               ws_arena_printf(&remarks.arena, "partial: %s", results->partial_reason));
    WS_VEC_EACH (remark, &remarks.all)
        notify(notifications, remark->severity, remark->message);
    ws_remarks_free(&remarks);
    return json_pack("{sb so}", "executionSuccessful", !results->partial_reason, "toolExecutionNotifications",
                     notifications);
}

void ws_report_sarif(struct ws_results *results, struct ws_text *out)
{
    json_t *findings = json_array();
    WS_VEC_EACH (record, &results->findings)
        json_array_append_new(findings, result(results, record));
    json_t *bases = json_pack("{s{so}}", ROOT_ID, "description", message("The root of the repository."));
    json_t *run = json_pack("{so s[o] so so}", "tool", tool(), "invocations", invocation(results),
                            "originalUriBaseIds", bases, "results", findings);
    ws_json_write(out, json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run),
                  JSON_INDENT(2));
    ws_text_printf(out, "\n");
}
