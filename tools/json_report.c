/* The outer object is written by hand and each element by jansson, one to a line: a tree of a million
 * launches would take more memory than the run. */
#include "tools/json_report.h"

#include <jansson.h>

#include "tools/terminal.h"

enum { REPORT_VERSION = 1 };

/* JSON takes only valid UTF-8, which paths and sources need not be. */
static json_t *text(const char *chars)
{
    if (!chars)
        return json_null();
    struct ws_text harmless = {0};
    ws_append_harmless(&harmless, chars);
    json_t *string = json_string(ws_text_chars(&harmless));
    ws_text_free(&harmless);
    return string;
}

static json_t *position(uint32_t from_one)
{
    return from_one ? json_integer(from_one) : json_null();
}

static json_t *launch_number(int64_t number)
{
    return number == WS_NO_LAUNCH ? json_null() : json_integer(number);
}

static json_t *dimensions(struct ws_dim3 size)
{
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

static void put(json_t *object, const char *name, json_t *value)
{
    json_object_set_new(object, name, value);
}

static json_t *frame_json(struct ws_source_frame frame)
{
    json_t *object = json_object();
    put(object, "file", text(frame.file));
    put(object, "line", position(frame.line));
    put(object, "column", position(frame.column));
    put(object, "function", text(frame.function));
    return object;
}

static json_t *site_json(struct ws_sources *sources, const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    json_t *object = frame_json(frame), *stack = json_array();
    put(object, "what", text(site->what));
    put(object, "source", text(ws_source_line(sources, frame.file, frame.line)));
    if (site->ptx_file) {
        put(object, "ptx_file", text(site->ptx_file));
        put(object, "ptx_line", position(site->ptx_line));
        put(object, "ptx", text(site->ptx_text));
        put(object, "launch", launch_number(site->launch));
        put(object, "block", dimensions(site->block));
        put(object, "thread", dimensions(site->thread));
    } else {
        put(object, "call", text(site->host_call.name));
    }
    for (uint32_t i = 0; i < site->frame_count; i++)
        json_array_append_new(stack, frame_json(site->frames[i]));
    put(object, "stack", stack);
    return object;
}

static json_t *finding_json(struct ws_results *results, const struct ws_finding_record *record)
{
    const struct ws_finding *finding = &record->finding;
    json_t *object = json_object(), *sites = json_array(), *notes = json_array();
    for (uint32_t i = 0; i < finding->site_count; i++)
        json_array_append_new(sites, site_json(&results->sources, &finding->sites[i]));
    for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++)
        json_array_append_new(notes, text(finding->notes[i]));
    put(object, "kind", text(ws_kind_names[finding->kind]));
    put(object, "severity", text(ws_severity_names[finding->severity]));
    put(object, "cause", text(finding->cause));
    put(object, "message", text(finding->message));
    put(object, "kernel", text(finding->kernel));
    put(object, "process", json_integer((json_int_t)record->process));
    put(object, "launch", launch_number(finding->launch));
    put(object, "count", json_integer((json_int_t)finding->count));
    put(object, "schedule", json_null()); /* A plain run needs no token to repeat it. */
    put(object, "sites", sites);
    put(object, "notes", notes);
    put(object, "help", text(finding->help));
    return object;
}

static json_t *launch_json(const struct ws_launch_record *launch, size_t process)
{
    json_t *object = json_object();
    put(object, "kernel", text(launch->note.kernel));
    put(object, "process", json_integer((json_int_t)process));
    put(object, "launch", launch_number((int64_t)launch->note.number));
    put(object, "grid", dimensions(launch->note.grid));
    put(object, "block", dimensions(launch->note.block));
    put(object, "ended", json_boolean(launch->has_ended));
    put(object, "warp_instructions", json_integer((json_int_t)launch->note.warp_instructions));
    put(object, "thread_instructions", json_integer((json_int_t)launch->note.thread_instructions));
    return object;
}

static json_t *process_json(struct ws_sources *sources, const struct ws_process_record *process)
{
    json_t *object = json_object(), *places = json_array();
    for (uint32_t i = 0; i < process->whereabouts_count; i++)
        json_array_append_new(places, site_json(sources, &process->whereabouts[i]));
    put(object, "program", text(process->program));
    put(object, "whereabouts", places);
    return object;
}

static json_t *error_json(const struct ws_error *error)
{
    json_t *object = json_object();
    put(object, "message", text(error->message));
    put(object, "help", text(error->help[0] ? error->help : NULL));
    put(object, "file", text(error->file[0] ? error->file : NULL));
    put(object, "line", position(error->line));
    put(object, "column", position(error->column));
    return object;
}

static int append_chunk(const char *chars, size_t size, void *out)
{
    ws_text_append(out, chars, size);
    return 0;
}

static void write_value(struct ws_text *out, json_t *value)
{
    json_dump_callback(value, append_chunk, out, JSON_ENCODE_ANY);
    json_decref(value);
}

static void write_member(struct ws_text *out, const char *name, json_t *value)
{
    ws_text_printf(out, ",\n \"%s\": ", name);
    write_value(out, value);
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
    write_value(out, value);
}

static void end_list(struct ws_text *out)
{
    ws_text_printf(out, "%s]", list_is_empty(out) ? "" : "\n ");
}

void ws_report_json(struct ws_results *results, struct ws_text *out)
{
    ws_text_printf(out, "{\"version\": %d", REPORT_VERSION);
    write_member(out, "partial", json_boolean(results->partial_reason));
    write_member(out, "partial_reason", text(results->partial_reason));

    begin_list(out, "errors");
    WS_VEC_EACH (error, &results->errors)
        write_element(out, error_json(error));
    end_list(out);

    begin_list(out, "findings");
    WS_VEC_EACH (record, &results->findings)
        write_element(out, finding_json(results, record));
    end_list(out);

    begin_list(out, "processes");
    WS_VEC_EACH (process, &results->processes)
        write_element(out, process_json(&results->sources, process));
    end_list(out);

    begin_list(out, "launches");
    for (size_t process = 0; process < results->processes.count; process++) {
        WS_VEC_EACH (launch, &results->processes.items[process].launches)
            write_element(out, launch_json(launch, process));
    }
    end_list(out);
    ws_text_printf(out, "}\n");
}
