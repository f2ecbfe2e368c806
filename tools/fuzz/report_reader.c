#include "tools/fuzz/report_reader.h"

#include <stdio.h>

#include "tools/omissions.h"

#define EACH_ELEMENT(element, list) \
    for (size_t element##_index = 0; ((element) = json_array_get(list, element##_index)); element##_index++)

static void require(struct ws_report_reader *reader, bool holds, const char *name)
{
    if (!holds && !reader->damage)
        reader->damage = name;
}

/* `null` gives NULL. */
static const char *optional_text(struct ws_report_reader *reader, const json_t *object, const char *name)
{
    return ws_arena_strdup(&reader->results->store.arena, json_string_value(json_object_get(object, name)));
}

static const char *text(struct ws_report_reader *reader, const json_t *object, const char *name)
{
    const char *chars = optional_text(reader, object, name);
    require(reader, chars, name);
    return chars ? chars : "";
}

static uint64_t number(struct ws_report_reader *reader, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    require(reader, json_is_integer(value) && json_integer_value(value) >= 0, name);
    return json_integer_value(value);
}

/* `null` gives 0. */
static uint32_t position(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static int64_t launch_number(const json_t *object)
{
    const json_t *value = json_object_get(object, "launch");
    return json_is_integer(value) ? json_integer_value(value) : WS_NO_LAUNCH;
}

static uint64_t long_number(struct ws_report_reader *reader, const json_t *value, int base, const char *name)
{
    const char *digits = json_string_value(value);
    char *end = NULL;
    uint64_t result = digits ? strtoull(digits, &end, base) : 0;
    require(reader, end && end != digits && !*end, name);
    return result;
}

static const json_t *list(struct ws_report_reader *reader, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    require(reader, json_is_array(value), name);
    return value;
}

/* The position of the member's text among the names, of which one may be NULL. */
static unsigned choice(struct ws_report_reader *reader, const json_t *object, const char *name,
                       const char *const *names, unsigned count)
{
    const char *word = json_string_value(json_object_get(object, name));
    for (unsigned i = 0; i < count; i++) {
        if (word && names[i] ? strcmp(word, names[i]) == 0 : word == names[i])
            return i;
    }
    require(reader, false, name);
    return 0;
}

static struct ws_dim3 dimensions(const json_t *object, const char *name)
{
    const json_t *parts = json_object_get(object, name);
    return (struct ws_dim3){json_integer_value(json_array_get(parts, 0)),
                            json_integer_value(json_array_get(parts, 1)),
                            json_integer_value(json_array_get(parts, 2))};
}

struct ws_campaign ws_read_campaign(struct ws_report_reader *reader, const json_t *campaign)
{
    struct ws_campaign read = {0};
    read.identity = long_number(reader, json_object_get(campaign, "identity"), 16, "identity");
    read.seed = long_number(reader, json_object_get(campaign, "seed"), 10, "seed");
    read.scheduler = text(reader, campaign, "scheduler");
    read.memory = text(reader, campaign, "memory");
    read.shard_count = number(reader, campaign, "shard_count");
    read.tried = number(reader, campaign, "schedules");
    read.lone_launches = number(reader, campaign, "lone_launches");
    read.status = (uint8_t)number(reader, campaign, "status");
    read.search = choice(reader, campaign, "search", ws_search_end_names, WS_SEARCH_END_COUNT);
    const json_t *element, *shards = list(reader, campaign, "shards");
    EACH_ELEMENT (element, shards) {
        json_int_t shard = json_integer_value(element);
        require(reader, shard >= 1 && shard <= read.shard_count, "shards");
        WS_VEC_PUSH(&read.shards, shard);
    }
    const json_t *hashes = list(reader, campaign, "outcome_hashes");
    EACH_ELEMENT (element, hashes)
        ws_campaign_add_outcome(&read, long_number(reader, element, 16, "outcome_hashes"));
    require(reader, read.identity, "identity");
    require(reader, read.shards.count, "shards");
    return read;
}

static bool is_same_frame(const json_t *one, const json_t *other)
{
    static const char *const members[] = {"file", "line", "column", "function"};
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        if (!json_equal(json_object_get(one, members[i]), json_object_get(other, members[i])))
            return false;
    }
    return true;
}

static struct ws_site read_site(struct ws_report_reader *reader, const json_t *object)
{
    const json_t *stack = list(reader, object, "stack");
    uint32_t count = json_array_size(stack), user_frame = 0;
    struct ws_source_frame *frames =
        WS_ARENA_NEW(&reader->results->store.arena, struct ws_source_frame, count);
    for (uint32_t i = count; i--;) {
        const json_t *frame = json_array_get(stack, i);
        frames[i] = (struct ws_source_frame){optional_text(reader, frame, "function"),
                                             optional_text(reader, frame, "file"), position(frame, "line"),
                                             position(frame, "column")};
        user_frame = is_same_frame(frame, object) ? i : user_frame;
    }
    return (struct ws_site){
        .what = optional_text(reader, object, "what"),
        .frames = frames,
        .frame_count = count,
        .user_frame = user_frame,
        .is_approximate = json_is_true(json_object_get(object, "approximate")),
        .ptx_file = optional_text(reader, object, "ptx_file"),
        .ptx_line = position(object, "ptx_line"),
        .ptx_text = optional_text(reader, object, "ptx"),
        .launch = launch_number(object),
        .block = dimensions(object, "block"),
        .thread = dimensions(object, "thread"),
        .host_call.name = optional_text(reader, object, "call"),
    };
}

static size_t read_process(struct ws_report_reader *reader, const json_t *object)
{
    uint64_t process = number(reader, object, "process");
    require(reader, process < reader->results->processes.count, "process");
    return process;
}

static struct ws_finding read_finding(struct ws_report_reader *reader, const json_t *object)
{
    struct ws_arena *arena = &reader->results->store.arena;
    const json_t *element, *sites = list(reader, object, "sites"), *notes = list(reader, object, "notes");
    struct ws_finding finding = {.launch = launch_number(object),
                                 .sites = WS_ARENA_NEW(arena, struct ws_site, json_array_size(sites))};
    finding.kind = choice(reader, object, "kind", ws_kind_names, WS_KIND_COUNT);
    finding.severity = choice(reader, object, "severity", ws_severity_names, WS_SEVERITY_COUNT);
    finding.cause = optional_text(reader, object, "cause");
    finding.message = text(reader, object, "message");
    finding.kernel = optional_text(reader, object, "kernel");
    finding.count = number(reader, object, "count");
    finding.help = optional_text(reader, object, "help");
    EACH_ELEMENT (element, sites)
        finding.sites[finding.site_count++] = read_site(reader, element);
    EACH_ELEMENT (element, notes)
        ws_finding_note(&finding, arena, "%s", json_is_string(element) ? json_string_value(element) : "");
    return finding;
}

static const char *read_story(struct ws_report_reader *reader, const json_t *object)
{
    const json_t *line, *lines = list(reader, object, "story");
    const char *story = "";
    EACH_ELEMENT (line, lines)
        story = ws_arena_printf(&reader->results->store.arena, "%s%s\n", story,
                                json_is_string(line) ? json_string_value(line) : "");
    return story;
}

static void read_findings(struct ws_report_reader *reader, const json_t *findings, bool are_suppressed)
{
    const json_t *object;
    EACH_ELEMENT (object, findings) {
        const json_t *sighting = json_object_get(object, "sighting");
        struct ws_finding_record record = {.finding = read_finding(reader, object),
                                           .is_suppressed = are_suppressed};
        record.process = read_process(reader, object);
        record.schedule = optional_text(reader, object, "schedule");
        record.replay = optional_text(reader, object, "replay");
        record.story = read_story(reader, object);
        record.finding.key = long_number(reader, json_object_get(sighting, "key"), 16, "key");
        record.sighting.first = number(reader, sighting, "first");
        record.sighting.schedules = number(reader, sighting, "schedules");
        if (!reader->damage)
            ws_results_add_sighting(reader->results, &record);
    }
}

static void read_launch(struct ws_report_reader *reader, const json_t *object)
{
    struct ws_launch_note launch = {.grid = dimensions(object, "grid"),
                                    .block = dimensions(object, "block"),
                                    .is_unchecked = !json_is_true(json_object_get(object, "checked"))};
    size_t process = read_process(reader, object);
    launch.kernel = text(reader, object, "kernel");
    launch.number = number(reader, object, "launch");
    launch.warp_instructions = number(reader, object, "warp_instructions");
    launch.thread_instructions = number(reader, object, "thread_instructions");
    if (reader->damage)
        return;
    ws_results_begin_launch(reader->results, process, &launch);
    if (json_is_true(json_object_get(object, "ended")))
        ws_results_end_launch(reader->results, process, &launch);
}

static void read_omission(struct ws_report_reader *reader, const json_t *object)
{
    struct ws_omission omission = {.name = optional_text(reader, object, "name")};
    omission.cause = ws_omission_cause_named(text(reader, object, "cause"));
    require(reader, omission.cause < WS_OMISSION_CAUSES, "cause");
    omission.count = number(reader, object, "count");
    omission.blocks = number(reader, object, "blocks");
    if (!reader->damage)
        WS_VEC_PUSH(&reader->results->omissions, omission);
}

static void read_plain_run(struct ws_report_reader *reader, const json_t *report)
{
    const json_t *object, *processes = list(reader, report, "processes");
    const json_t *launches = list(reader, report, "launches"), *leaks = list(reader, report, "leaks");
    EACH_ELEMENT (object, processes)
        ws_results_add_process(reader->results, text(reader, object, "program"),
                               json_array_size(processes) > 1);
    EACH_ELEMENT (object, launches)
        read_launch(reader, object);
    EACH_ELEMENT (object, json_object_get(report, "left_out"))
        read_omission(reader, object);
    EACH_ELEMENT (object, leaks) {
        struct ws_leak_record leak = {.site = read_site(reader, json_object_get(object, "site"))};
        leak.allocations = number(reader, object, "allocations");
        leak.bytes = number(reader, object, "bytes");
        require(reader, reader->results->processes.count, "processes");
        if (!reader->damage)
            WS_VEC_PUSH(&reader->results->leaks, leak);
    }
}

static void read_error(struct ws_report_reader *reader, const json_t *object)
{
    struct ws_error error;
    const char *help = optional_text(reader, object, "help"), *file = optional_text(reader, object, "file");
    ws_fail(&error, WS_BAD_INPUT, "%s", text(reader, object, "message"));
    ws_error_help(&error, "%s", help ? help : "");
    snprintf(error.file, sizeof error.file, "%s", file ? file : "");
    error.line = position(object, "line");
    error.column = position(object, "column");
    ws_results_add_error(reader->results, &error);
}

void ws_read_results(struct ws_report_reader *reader, const json_t *report)
{
    const json_t *object, *errors = list(reader, report, "errors"),
                          *remarks = list(reader, report, "remarks");
    const char *partial_reason = optional_text(reader, report, "partial_reason");
    if (partial_reason)
        ws_results_mark_partial(reader->results, "%s", partial_reason);
    if (!reader->results->processes.count)
        read_plain_run(reader, report);
    read_findings(reader, list(reader, report, "findings"), false);
    read_findings(reader, list(reader, report, "suppressed"), true);
    EACH_ELEMENT (object, errors)
        read_error(reader, object);
    EACH_ELEMENT (object, remarks) {
        struct ws_remark remark = {.help = optional_text(reader, object, "help")};
        remark.severity = choice(reader, object, "severity", ws_severity_names, WS_SEVERITY_COUNT);
        remark.message = text(reader, object, "message");
        ws_results_add_remark(reader->results, remark);
    }
}
