/* On the wire, a message is its length, its type and its fields. */
#include "tools/message.h"

#include "sim/device.h"
#include "tools/wire.h"

enum { LARGEST_MESSAGE = 64 << 20 };

static void carry_site(struct ws_wire *wire, struct ws_site *site)
{
    struct ws_source_frame *frames = ws_carry_array(wire, site->frames, &site->frame_count, sizeof *frames);
    site->frames = frames;
    for (uint32_t i = 0; i < site->frame_count; i++) {
        ws_carry_string(wire, &frames[i].function);
        ws_carry_string(wire, &frames[i].file);
        WS_CARRY(wire, frames[i].line);
        WS_CARRY(wire, frames[i].column);
    }
    WS_CARRY(wire, site->user_frame);
    uint8_t is_approximate = site->is_approximate; /* Not every byte is a bool. */
    WS_CARRY(wire, is_approximate);
    site->is_approximate = is_approximate;
    ws_carry_string(wire, &site->what);
    ws_carry_string(wire, &site->ptx_file);
    WS_CARRY(wire, site->ptx_line);
    ws_carry_string(wire, &site->ptx_text);
    WS_CARRY(wire, site->launch);
    WS_CARRY(wire, site->block);
    WS_CARRY(wire, site->thread);
    ws_carry_string(wire, &site->host_call.name);
}

static void carry_host_stack(struct ws_wire *wire, struct ws_host_stack *stack)
{
    WS_CARRY(wire, stack->count);
    ws_wire_require(wire, stack->count <= WS_MAX_HOST_FRAMES);
    for (uint32_t i = 0; i < stack->count && !wire->garbled; i++) {
        ws_carry_required_string(wire, &stack->frames[i].object);
        WS_CARRY(wire, stack->frames[i].address);
        ws_carry_string(wire, &stack->frames[i].function);
    }
}

static void carry_sites(struct ws_wire *wire, struct ws_message *message)
{
    struct ws_finding_note *found = &message->found;
    uint32_t *count = &found->finding.site_count;
    found->finding.sites = ws_carry_array(wire, found->finding.sites, count, sizeof(struct ws_site));
    if (!wire->out)
        found->host_stacks = WS_ARENA_NEW(&wire->store->arena, struct ws_host_stack, *count);
    for (uint32_t i = 0; i < *count; i++) {
        carry_site(wire, &found->finding.sites[i]);
        carry_host_stack(wire, &found->host_stacks[i]);
    }
}

static void carry_picture(struct ws_wire *wire, struct ws_picture *picture)
{
    picture->steps = ws_carry_array(wire, picture->steps, &picture->count, sizeof *picture->steps);
    if (!wire->out)
        picture->sites = WS_ARENA_NEW(&wire->store->arena, struct ws_site, picture->count);
    for (uint32_t i = 0; i < picture->count; i++) {
        WS_CARRY(wire, picture->steps[i]);
        ws_wire_require(wire, picture->steps[i].kind < WS_STEP_KIND_COUNT);
        carry_site(wire, &picture->sites[i]);
    }
    WS_CARRY(wire, picture->threads);
}

static void carry_divergence(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->divergence.key);
    WS_CARRY(wire, message->divergence.count);
    WS_CARRY(wire, message->divergence.idle_lanes);
    ws_carry_string(wire, &message->divergence.kernel);
    carry_picture(wire, &message->divergence.lanes);
}

static void carry_recurrence(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->found.finding.key);
    WS_CARRY(wire, message->found.finding.count);
}

static void carry_finding(struct ws_wire *wire, struct ws_message *message)
{
    struct ws_finding *finding = &message->found.finding;
    carry_recurrence(wire, message);
    WS_CARRY(wire, finding->kind);
    WS_CARRY(wire, finding->severity);
    ws_wire_require(wire, finding->kind < WS_KIND_COUNT && finding->severity < WS_SEVERITY_COUNT);
    ws_carry_string(wire, &finding->cause);
    ws_carry_required_string(wire, &finding->message);
    ws_carry_string(wire, &finding->kernel);
    WS_CARRY(wire, finding->launch);
    for (size_t i = 0; i < WS_MAX_NOTES; i++)
        ws_carry_string(wire, &finding->notes[i]);
    ws_carry_string(wire, &finding->help);
    carry_picture(wire, &finding->timeline);
    carry_picture(wire, &finding->lanes);
    carry_sites(wire, message);
}

static void carry_text(struct ws_wire *wire, struct ws_message *message)
{
    ws_carry_required_string(wire, &message->text);
}

static void carry_settings(struct ws_wire *wire, struct ws_message *message)
{
    struct ws_settings *settings = &message->settings;
    WS_CARRY(wire, settings->checks);
    WS_CARRY(wire, settings->always_reported);
    WS_CARRY(wire, settings->gpu);
    WS_CARRY(wire, settings->reconvergence);
    WS_CARRY(wire, settings->width);
    WS_CARRY(wire, settings->jobs);
    WS_CARRY(wire, settings->captures);
    WS_CARRY(wire, settings->is_debugged);
    WS_CARRY(wire, settings->is_timed);
    WS_CARRY(wire, settings->is_profiled);
    WS_CARRY(wire, settings->keeps_timeline);
    WS_CARRY(wire, settings->draws_pictures);
    ws_carry_string(wire, &settings->schedule);
    ws_carry_string(wire, &settings->examiner);
    WS_CARRY(wire, settings->probe);
    WS_CARRY(wire, settings->limits);
    WS_CARRY(wire, settings->process);
    WS_CARRY_LIST(wire, &settings->kernels);
    WS_VEC_EACH (pattern, &settings->kernels)
        ws_carry_required_string(wire, pattern);
    WS_CARRY(wire, settings->is_traced);
    WS_CARRY(wire, settings->traces_json);
    WS_CARRY_LIST(wire, &settings->trace_filters);
    WS_VEC_EACH (word, &settings->trace_filters)
        ws_carry_required_string(wire, word);
    WS_CARRY_LIST(wire, &settings->launches);
    WS_VEC_EACH (number, &settings->launches)
        WS_CARRY(wire, *number);
    WS_CARRY_LIST(wire, &settings->converged_lines);
    WS_VEC_EACH (line, &settings->converged_lines) {
        ws_carry_required_string(wire, &line->file);
        WS_CARRY(wire, line->line);
    }
}

static void carry_module(struct ws_wire *wire, struct ws_message *message)
{
    ws_carry_required_string(wire, &message->module.name);
    ws_carry_required_string(wire, &message->module.target);
    WS_CARRY(wire, message->module.architecture);
    WS_CARRY(wire, message->module.gpu_would_run);
    WS_CARRY(wire, message->module.has_lines);
}

static void carry_launch_begin(struct ws_wire *wire, struct ws_message *message)
{
    ws_carry_required_string(wire, &message->launch.kernel);
    WS_CARRY(wire, message->launch.number);
    WS_CARRY(wire, message->launch.grid);
    WS_CARRY(wire, message->launch.block);
    WS_CARRY(wire, message->launch.is_unchecked);
}

static void carry_profile(struct ws_wire *wire, struct ws_profile *profile)
{
    WS_CARRY(wire, *profile);
    ws_wire_require(wire, profile->bound < WS_BOUND_COUNT && profile->limiter < WS_LIMITER_COUNT &&
                              profile->register_origin < WS_REGISTER_ORIGINS && profile->clock_khz);
    ws_carry_string(wire, &profile->advice);
    ws_carry_string(wire, &profile->ptx_file);
    profile->lines = ws_carry_array(wire, profile->lines, &profile->line_count, sizeof *profile->lines);
    for (struct ws_profile_line *line = profile->lines; line < profile->lines + profile->line_count; line++) {
        ws_carry_string(wire, &line->file);
        ws_carry_string(wire, &line->ptx_text);
        ws_carry_string(wire, &line->advice);
        WS_CARRY(wire, line->line);
        WS_CARRY(wire, line->counters);
    }
    profile->spans = ws_carry_array(wire, profile->spans, &profile->span_count, sizeof *profile->spans);
    ws_carry_bytes(wire, profile->spans, profile->span_count * sizeof *profile->spans);
}

static void carry_launch_end(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->launch.number);
    WS_CARRY(wire, message->launch.warp_instructions);
    WS_CARRY(wire, message->launch.thread_instructions);
    uint32_t profiles = message->launch.profile != NULL;
    struct ws_profile *profile = ws_carry_array(wire, message->launch.profile, &profiles, sizeof *profile);
    message->launch.profile = profiles ? profile : NULL;
    if (profiles)
        carry_profile(wire, profile);
}

static void carry_progress(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->progress);
}

static void carry_line_met(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->line_index);
}

static void carry_leak(struct ws_wire *wire, struct ws_message *message)
{
    ws_carry_string(wire, &message->leak.call);
    carry_host_stack(wire, &message->leak.stack);
    WS_CARRY(wire, message->leak.allocations);
    WS_CARRY(wire, message->leak.bytes);
}

static void carry_omission(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->omission.cause);
    ws_wire_require(wire, message->omission.cause < WS_OMISSION_CAUSES);
    ws_carry_string(wire, &message->omission.name);
    WS_CARRY(wire, message->omission.count);
    WS_CARRY(wire, message->omission.blocks);
}

static void carry_evidence(struct ws_wire *wire, struct ws_message *message)
{
    struct ws_evidence_note *note = &message->evidence;
    WS_CARRY(wire, note->kind);
    note->bytes = ws_carry_borrowed(wire, note->bytes, &note->size);
}

static void carry_capture(struct ws_wire *wire, struct ws_message *message)
{
    ws_carry_string(wire, &message->capture.kernel);
    ws_carry_string(wire, &message->capture.path);
    WS_CARRY(wire, message->capture.launch);
}

static void carry_debug(struct ws_wire *wire, struct ws_message *message)
{
    message->debug.bytes = ws_carry_borrowed(wire, message->debug.bytes, &message->debug.size);
}

static void carry_failure(struct ws_wire *wire, struct ws_message *message)
{
    if (!wire->out)
        message->error = WS_ARENA_NEW(&wire->store->arena, struct ws_error, 1);
    WS_CARRY(wire, *message->error);
}

static void carry_answer(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->stop_signal);
}

static void (*const carry_fields[WS_MESSAGE_TYPE_COUNT])(struct ws_wire *, struct ws_message *) = {
    [WS_MESSAGE_HELLO] = carry_text,
    [WS_MESSAGE_SETTINGS] = carry_settings,
    [WS_MESSAGE_MODULE] = carry_module,
    [WS_MESSAGE_LAUNCH_BEGIN] = carry_launch_begin,
    [WS_MESSAGE_LAUNCH_END] = carry_launch_end,
    [WS_MESSAGE_PROGRESS] = carry_progress,
    [WS_MESSAGE_FINDING] = carry_finding,
    [WS_MESSAGE_RECURRENCE] = carry_recurrence,
    [WS_MESSAGE_WHEREABOUTS] = carry_sites,
    [WS_MESSAGE_LINE_MET] = carry_line_met,
    [WS_MESSAGE_LEAK] = carry_leak,
    [WS_MESSAGE_DIVERGENCE] = carry_divergence,
    [WS_MESSAGE_REMARK] = carry_text,
    [WS_MESSAGE_OMISSION] = carry_omission,
    [WS_MESSAGE_ROUTINE] = carry_text,
    [WS_MESSAGE_TRACE] = carry_debug,
    [WS_MESSAGE_EVIDENCE] = carry_evidence,
    [WS_MESSAGE_CAPTURE] = carry_capture,
    [WS_MESSAGE_LOOKUP] = carry_sites,
    [WS_MESSAGE_FAILURE] = carry_failure,
    [WS_MESSAGE_ANSWER] = carry_answer,
    [WS_MESSAGE_DEBUG] = carry_debug,
};

static void carry_message(struct ws_wire *wire, struct ws_message *message)
{
    WS_CARRY(wire, message->type);
    ws_wire_require(wire, message->type < WS_MESSAGE_TYPE_COUNT);
    if (!wire->garbled && carry_fields[message->type])
        carry_fields[message->type](wire, message);
}

void ws_message_encode(const struct ws_message *message, struct ws_text *out)
{
    struct ws_wire wire = {.out = out};
    struct ws_message fields = *message;
    uint32_t length = 0;
    WS_CARRY(&wire, length);
    size_t start = out->length;
    carry_message(&wire, &fields);
    length = out->length - start;
    memcpy(out->chars + start - sizeof length, &length, sizeof length);
}

enum ws_decoding ws_message_decode(const struct ws_text *bytes, size_t *offset,
                                   struct ws_message_store *store, struct ws_message *message)
{
    uint32_t length;
    if (bytes->length - *offset < sizeof length)
        return WS_INCOMPLETE;
    memcpy(&length, bytes->chars + *offset, sizeof length);
    size_t start = *offset + sizeof length;
    if (length > LARGEST_MESSAGE)
        return WS_GARBLED;
    if (bytes->length - start < length)
        return WS_INCOMPLETE;

    struct ws_wire wire = {
        .next = bytes->chars + start, .end = bytes->chars + start + length, .store = store};
    memset(message, 0, sizeof *message);
    carry_message(&wire, message);
    *offset = start + length;
    return wire.garbled || wire.next != wire.end ? WS_GARBLED : WS_DECODED;
}

void ws_message_store_free(struct ws_message_store *store)
{
    ws_arena_free(&store->arena);
    ws_map_free(&store->strings);
}
