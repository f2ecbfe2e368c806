/* An instruction's results exist only once it has run, so its line is written when the next is issued. */
#include "tools/trace/tracer.h"

#include "tools/trace/capture.h"
#include "tools/trace/filter.h"

enum { BYTES_AT_ONCE = 1 << 16 };

/* What is the same each time that an instruction runs under one chain of calls. */
struct instruction {
    struct ws_site site;
    bool is_wanted, is_access;
};

struct ws_tracer {
    const struct ws_device *device;
    struct ws_uplink *uplink;
    const struct ws_trace_format *format;
    struct ws_trace_filter filter;
    struct ws_catalogs catalogs;
    struct ws_map instructions; /* By place. */
    struct ws_map launches;     /* By number: an enum launch_state. */
    struct ws_arena arena;

    bool has_pending;
    struct ws_traced_issue issue;
    struct ws_trace_record record;
    struct ws_arena scratch; /* Of that record. */
    struct ws_text lines;
    bool has_sent;
};

enum launch_state { UNSEEN, UNWANTED, WANTED, ANNOUNCED };

/* ---- Filters ---- */

static bool allows_text(const struct ws_tracer *tracer, enum ws_trace_key key, const char *text)
{
    return ws_trace_allows(&tracer->filter, key, (struct ws_trace_fact){.text = text});
}

static bool allows_number(const struct ws_tracer *tracer, enum ws_trace_key key, uint64_t number)
{
    return ws_trace_allows(&tracer->filter, key, (struct ws_trace_fact){.number = number});
}

/* A line stands for the calls that it makes too. A line of PTX needs its file's name, if there is source. */
static bool allows_line(const struct ws_tracer *tracer, const struct ws_site *site)
{
    bool has_source = false;
    for (const struct ws_source_frame *frame = site->frames; frame < site->frames + site->frame_count;
         frame++) {
        struct ws_trace_fact fact = {.text = frame->file, .number = frame->line};
        has_source |= frame->file != NULL;
        if (frame->file && ws_trace_allows(&tracer->filter, WS_TRACE_LINE, fact))
            return true;
    }
    struct ws_trace_fact fact = {.text = site->ptx_file, .number = site->ptx_line, .needs_file = has_source};
    return ws_trace_allows(&tracer->filter, WS_TRACE_LINE, fact);
}

/* "ld.global.f32" */
static const char *spelling_of(const char *text, struct ws_arena *arena)
{
    text += *text == '@' ? strcspn(text, " ") : 0;
    text += strspn(text, " ");
    return ws_arena_strndup(arena, text, strcspn(text, " "));
}

static const struct instruction *instruction_at(struct ws_tracer *tracer, struct ws_place place)
{
    uint64_t *known =
        ws_map_at(&tracer->instructions, ws_hash_mix(ws_hash_mix(0, (uintptr_t)place.context), place.pc));
    if (*known)
        return (const struct instruction *)*known;
    const struct ptx_insn *insn = ws_insn_at(place);
    struct instruction *made = WS_ARENA_NEW(&tracer->arena, struct instruction, 1);
    made->site = ws_place_site(place, &tracer->arena);
    made->is_access = ws_is_access(insn);
    made->is_wanted = allows_line(tracer, &made->site) &&
                      allows_text(tracer, WS_TRACE_OP, spelling_of(made->site.ptx_text, &tracer->arena)) &&
                      (allows_text(tracer, WS_TRACE_KIND, ws_instruction_kind(insn)) ||
                       (made->is_access && allows_text(tracer, WS_TRACE_KIND, "access")));
    *known = (uintptr_t)made;
    return made;
}

static bool allows_launch(const struct ws_tracer *tracer, const struct ws_task *task)
{
    return allows_number(tracer, WS_TRACE_LAUNCH, task->launch_number) &&
           (allows_text(tracer, WS_TRACE_KERNEL, task->kernel_name) ||
            allows_text(tracer, WS_TRACE_KERNEL, task->launch.kernel->name));
}

static bool allows_warp(struct ws_tracer *tracer, const struct ws_warp_view *warp, struct ws_dim3 block)
{
    uint64_t *state = ws_map_at(&tracer->launches, warp->id.launch);
    if (*state == UNSEEN)
        *state = allows_launch(tracer, warp->task) ? WANTED : UNWANTED;
    struct ws_trace_fact fact = {.number = warp->id.block, .position = block};
    return *state != UNWANTED && allows_number(tracer, WS_TRACE_WARP, warp->id.warp) &&
           ws_trace_allows(&tracer->filter, WS_TRACE_BLOCK, fact);
}

static bool allows_place(const struct ws_tracer *tracer, const struct ws_traced_lane *place)
{
    return allows_text(tracer, WS_TRACE_SPACE, place->space) &&
           allows_text(tracer, WS_TRACE_VARIABLE, place->variable);
}

/* One lane that meets them is enough. */
static bool allows_places(const struct ws_tracer *tracer, const struct ws_trace_record *record)
{
    WS_EACH_LANE_IN (lane, record->access ? record->lanes : 0) {
        const struct ws_traced_access *access = record->access;
        if (allows_place(tracer, &access->lanes[lane]) ||
            (access->direction && allows_place(tracer, &access->other_end[lane])))
            return true;
    }
    return allows_place(tracer, &(struct ws_traced_lane){0});
}

/* ---- Lines ---- */

static void send_lines(struct ws_tracer *tracer)
{
    struct ws_message message = {.type = WS_MESSAGE_TRACE,
                                 .debug = {tracer->lines.length, tracer->lines.chars}};
    if (tracer->lines.length)
        ws_uplink_tell(tracer->uplink, &message);
    tracer->has_sent |= tracer->lines.length > 0;
    tracer->lines.length = 0;
}

static void write_pending(struct ws_tracer *tracer)
{
    if (!tracer->has_pending)
        return;
    if (ws_device_fault(tracer->device) == WS_FAULT_NONE && !ws_insn_at(tracer->issue.warp.place)->problem)
        ws_capture_results(&tracer->issue, &tracer->record);
    tracer->format->write_instruction(&tracer->record, &tracer->scratch, &tracer->lines);
    tracer->has_pending = false;
    if (tracer->lines.length >= BYTES_AT_ONCE)
        send_lines(tracer);
}

static void on_issue(void *self, const struct ws_warp_view *warp)
{
    struct ws_tracer *tracer = self;
    write_pending(tracer);
    struct ws_dim3 block = ws_dim3_at(warp->task->launch.grid, warp->id.block);
    const struct instruction *instruction =
        allows_warp(tracer, warp, block) ? instruction_at(tracer, warp->place) : NULL;
    if (!instruction || !instruction->is_wanted)
        return;
    ws_arena_free(&tracer->scratch);
    tracer->issue = (struct ws_traced_issue){tracer->device, *warp,
                                             ws_catalog_of(&tracer->catalogs, warp->place.context->module),
                                             &tracer->scratch};
    tracer->record = (struct ws_trace_record){.process = tracer->uplink->settings.process,
                                              .task = warp->task,
                                              .block = block,
                                              .warp = warp->id.warp,
                                              .active = warp->active,
                                              .lanes = ws_guarded_lanes(&tracer->issue),
                                              .site = &instruction->site};
    if (instruction->is_access && tracer->record.lanes)
        ws_capture_access(&tracer->issue, &tracer->record);
    tracer->has_pending = allows_places(tracer, &tracer->record);
    uint64_t *state = ws_map_at(&tracer->launches, warp->id.launch);
    if (tracer->has_pending && *state != ANNOUNCED) {
        tracer->format->write_launch(&tracer->record, &tracer->lines);
        *state = ANNOUNCED;
    }
}

struct ws_tracer *ws_tracer_attach(struct ws_device *device, struct ws_uplink *uplink)
{
    const struct ws_settings *settings = &uplink->settings;
    struct ws_tracer *tracer = WS_NEW(struct ws_tracer);
    tracer->device = device;
    tracer->uplink = uplink;
    tracer->format = settings->traces_json ? &ws_trace_as_json : &ws_trace_as_text;
    struct ws_error checked_by_the_command;
    WS_VEC_EACH (word, &settings->trace_filters)
        ws_trace_filter_add(&tracer->filter, *word, &checked_by_the_command);
    ws_device_trace(device, on_issue, tracer);
    return tracer;
}

bool ws_tracer_flush(struct ws_tracer *tracer)
{
    if (!tracer)
        return false;
    write_pending(tracer);
    send_lines(tracer);
    bool had_lines = tracer->has_sent;
    tracer->has_sent = false;
    return had_lines;
}
