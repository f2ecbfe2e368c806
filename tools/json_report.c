/* The outer object is written by hand and each element by jansson, one to a line: a tree of a million
 * launches would take more memory than the run. */
#include "tools/json_report.h"

#include "tools/fuzz/campaign_json.h"
#include "tools/json.h"
#include "tools/omissions.h"
#include "tools/profile/reports.h"
#include "tools/remarks.h"

enum { REPORT_VERSION = 1 };

static json_t *position(uint32_t from_one)
{
    return from_one ? json_integer(from_one) : json_null();
}

static json_t *launch_number(int64_t number)
{
    return number == WS_NO_LAUNCH ? json_null() : json_integer(number);
}

static json_t *frame_json(struct ws_source_frame frame)
{
    json_t *object = json_object();
    ws_json_put(object, "file", ws_json_text(frame.file));
    ws_json_put(object, "line", position(frame.line));
    ws_json_put(object, "column", position(frame.column));
    ws_json_put(object, "function", ws_json_text(frame.function));
    return object;
}

json_t *ws_site_json(struct ws_source_files *sources, const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    json_t *object = frame_json(frame), *stack = json_array();
    ws_json_put(object, "what", ws_json_text(site->what));
    ws_json_put(object, "source", ws_json_text(ws_source_line(sources, frame.file, frame.line)));
    if (site->ptx_file) {
        ws_json_put(object, "approximate", json_boolean(site->is_approximate));
        ws_json_put(object, "ptx_file", ws_json_text(site->ptx_file));
        ws_json_put(object, "ptx_line", position(site->ptx_line));
        ws_json_put(object, "ptx", ws_json_text(site->ptx_text));
        ws_json_put(object, "launch", launch_number(site->launch));
        ws_json_put(object, "block", ws_json_dim3(site->block));
        ws_json_put(object, "thread", ws_json_dim3(site->thread));
    } else {
        ws_json_put(object, "call", ws_json_text(site->host_call.name));
    }
    for (uint32_t i = 0; i < site->frame_count; i++)
        json_array_append_new(stack, frame_json(site->frames[i]));
    ws_json_put(object, "stack", stack);
    return object;
}

json_t *ws_finding_json(struct ws_results *results, const struct ws_finding_record *record)
{
    const struct ws_finding *finding = &record->finding;
    json_t *object = json_object(), *sites = json_array(), *notes = json_array();
    for (uint32_t i = 0; i < finding->site_count; i++)
        json_array_append_new(sites, ws_site_json(&results->sources, &finding->sites[i]));
    for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++)
        json_array_append_new(notes, ws_json_text(finding->notes[i]));
    ws_json_put(object, "kind", ws_json_text(ws_kind_names[finding->kind]));
    ws_json_put(object, "severity", ws_json_text(ws_severity_names[finding->severity]));
    ws_json_put(object, "cause", ws_json_text(finding->cause));
    ws_json_put(object, "message", ws_json_text(finding->message));
    ws_json_put(object, "kernel", ws_json_text(finding->kernel));
    ws_json_put(object, "process", json_integer((json_int_t)record->process));
    ws_json_put(object, "launch", launch_number(finding->launch));
    ws_json_put(object, "count", json_integer((json_int_t)finding->count));
    ws_json_put(object, "schedule", ws_json_text(record->schedule));
    ws_json_put(object, "sites", sites);
    ws_json_put(object, "notes", notes);
    ws_json_put(object, "help", ws_json_text(finding->help));
    ws_add_schedule_json(object, results, record);
    return object;
}

static json_t *launch_json(const struct ws_launch_result *launch, size_t process)
{
    json_t *object = json_object();
    ws_json_put(object, "kernel", ws_json_text(launch->note.kernel));
    ws_json_put(object, "process", json_integer((json_int_t)process));
    ws_json_put(object, "launch", launch_number((int64_t)launch->note.number));
    ws_json_put(object, "grid", ws_json_dim3(launch->note.grid));
    ws_json_put(object, "block", ws_json_dim3(launch->note.block));
    ws_json_put(object, "checked", json_boolean(!launch->note.is_unchecked));
    ws_json_put(object, "ended", json_boolean(launch->has_ended));
    ws_json_put(object, "warp_instructions", json_integer((json_int_t)launch->note.warp_instructions));
    ws_json_put(object, "thread_instructions", json_integer((json_int_t)launch->note.thread_instructions));
    if (launch->note.profile)
        ws_add_profile_json(object, launch->note.profile);
    return object;
}

static json_t *process_json(struct ws_source_files *sources, const struct ws_process_record *process)
{
    json_t *object = json_object(), *places = json_array();
    for (uint32_t i = 0; i < process->whereabouts_count; i++)
        json_array_append_new(places, ws_site_json(sources, &process->whereabouts[i]));
    ws_json_put(object, "program", ws_json_text(process->program));
    ws_json_put(object, "whereabouts", places);
    return object;
}

json_t *ws_leak_json(struct ws_source_files *sources, const struct ws_leak_record *leak)
{
    json_t *object = json_object();
    ws_json_put(object, "bytes", json_integer((json_int_t)leak->bytes));
    ws_json_put(object, "allocations", json_integer((json_int_t)leak->allocations));
    ws_json_put(object, "site", ws_site_json(sources, &leak->site));
    return object;
}

json_t *ws_remark_json(const struct ws_remark *remark)
{
    json_t *object = json_object();
    ws_json_put(object, "severity", ws_json_text(ws_severity_names[remark->severity]));
    ws_json_put(object, "message", ws_json_text(remark->message));
    ws_json_put(object, "help", ws_json_text(remark->help));
    return object;
}

static json_t *error_json(const struct ws_error *error)
{
    json_t *object = json_object();
    ws_json_put(object, "message", ws_json_text(error->message));
    ws_json_put(object, "help", ws_json_text(error->help[0] ? error->help : NULL));
    ws_json_put(object, "file", ws_json_text(error->file[0] ? error->file : NULL));
    ws_json_put(object, "line", position(error->line));
    ws_json_put(object, "column", position(error->column));
    return object;
}

static void write_member(struct ws_text *out, const char *name, json_t *value)
{
    ws_text_printf(out, ",\n \"%s\": ", name);
    ws_json_write(out, value, 0);
}

static void begin_list(struct ws_text *out, const char *name)
{
    ws_text_printf(out, ",\n \"%s\": [", name);
}

static bool list_is_empty(const struct ws_text *out)
{
    return out->chars[out->length - 1] == '[';
}

static void write_element(struct ws_text *out, json_t *value)
{
    ws_text_printf(out, "%s\n  ", list_is_empty(out) ? "" : ",");
    ws_json_write(out, value, 0);
}

static void end_list(struct ws_text *out)
{
    ws_text_printf(out, "%s]", list_is_empty(out) ? "" : "\n ");
}

static void write_findings(struct ws_results *results, const char *name, bool suppressed, struct ws_text *out)
{
    begin_list(out, name);
    WS_VEC_EACH (record, &results->findings) {
        if (record->is_suppressed == suppressed)
            write_element(out, ws_finding_json(results, record));
    }
    end_list(out);
}

static void write_remarks(const struct ws_results *results, struct ws_text *out)
{
    struct ws_remarks remarks = ws_remarks_on(results);
    begin_list(out, "remarks");
    WS_VEC_EACH (remark, &remarks.all)
        write_element(out, ws_remark_json(remark));
    end_list(out);
    ws_remarks_free(&remarks);
}

static void write_processes(struct ws_results *results, struct ws_text *out)
{
    begin_list(out, "processes");
    WS_VEC_EACH (process, &results->processes)
        write_element(out, process_json(&results->sources, process));
    end_list(out);

    begin_list(out, "launches");
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_EACH (launch, &process->launches)
            write_element(out, launch_json(launch, process - results->processes.items));
    }
    end_list(out);
}

static void write_omissions(const struct ws_results *results, struct ws_text *out)
{
    begin_list(out, "left_out");
    WS_VEC_EACH (omission, &results->omissions) {
        json_t *object = json_object();
        ws_json_put(object, "cause", ws_json_text(ws_omission_cause_name(omission->cause)));
        ws_json_put(object, "name", ws_json_text(omission->name));
        ws_json_put(object, "count", json_integer((json_int_t)omission->count));
        ws_json_put(object, "blocks", json_integer((json_int_t)omission->blocks));
        write_element(out, object);
    }
    end_list(out);
}

static void write_capsules(const struct ws_shelf *shelf, struct ws_text *out)
{
    begin_list(out, "capsules");
    WS_VEC_EACH (path, &shelf->saved)
        write_element(out, ws_json_text(*path));
    end_list(out);
}

void ws_report_json(struct ws_results *results, struct ws_text *out)
{
    ws_text_printf(out, "{\"version\": %d", REPORT_VERSION);
    write_member(out, "partial", json_boolean(results->partial_reason));
    write_member(out, "partial_reason", ws_json_text(results->partial_reason));

    begin_list(out, "errors");
    WS_VEC_EACH (error, &results->errors)
        write_element(out, error_json(error));
    end_list(out);

    write_findings(results, "findings", false, out);
    write_findings(results, "suppressed", true, out);
    write_remarks(results, out);

    begin_list(out, "leaks");
    WS_VEC_EACH (leak, &results->leaks)
        write_element(out, ws_leak_json(&results->sources, leak));
    end_list(out);

    write_processes(results, out);
    if (results->omissions.count)
        write_omissions(results, out);
    if (results->shelf.folder)
        write_capsules(&results->shelf, out);
    if (results->campaign.identity)
        write_member(out, "campaign", ws_campaign_json(&results->campaign));
    ws_text_printf(out, "}\n");
}
