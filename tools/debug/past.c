/* What only a simulator knows of a location: who wrote and read it, and what each SM's cache holds. And the
 * moments that can be gone back to. */
#include <inttypes.h>

#include "memory/image.h"
#include "tools/debug/state.h"

/* Also puts its value in the reply. NULL on an error. */
static const struct ws_value *find_location(struct ws_exchange *exchange, struct ws_location *location)
{
    const char *text = exchange->request->text;
    const struct ws_value *value = ws_evaluate_request(exchange, WS_EXPRESSION_READS);
    if (!value || ws_value_location(value, location, &exchange->error) != WS_OK)
        return NULL;
    WS_LIST_NEW(&exchange->arena, &exchange->reply.values, 1);
    exchange->reply.values.items[0] = ws_note_value(exchange, (struct ws_named_value){text, value, text});
    return value;
}

static struct ws_access_note note_access(const struct ws_past_access *access, struct ws_arena *arena)
{
    return (struct ws_access_note){.kind = access->kind,
                                   .call = access->call.name,
                                   .kernel = access->kernel,
                                   .launch = access->actor.launch,
                                   .threads = access->threads,
                                   .block = access->actor.block,
                                   .thread = access->actor.thread,
                                   .code = ws_note_place(access->actor.place, arena)};
}

enum ws_status ws_answer_who(struct ws_exchange *exchange)
{
    struct ws_reply *reply = &exchange->reply;
    struct ws_location location;
    if (!find_location(exchange, &location))
        return exchange->error.status;
    struct ws_provenance past = ws_debugger_who(exchange->agent->debugger, &location, &exchange->arena);
    reply->has_writer = past.has_writer;
    reply->misses_unchecked = past.misses_unchecked;
    reply->has_forgotten = past.has_forgotten;
    WS_LIST_NEW(&exchange->arena, &reply->accesses, past.has_writer + past.reader_count);
    if (past.has_writer)
        reply->accesses.items[0] = note_access(&past.writer, &exchange->arena);
    for (size_t i = 0; i < past.reader_count; i++)
        reply->accesses.items[past.has_writer + i] = note_access(&past.readers[i], &exchange->arena);
    return WS_OK;
}

static enum ws_status require_one_sector(struct ws_exchange *exchange, const struct ws_location *location)
{
    struct ws_region_view region;
    if (location->is_register ||
        !ws_inspect_region(exchange->agent->device, location->owner, location->address, &region) ||
        region.space != PTX_GLOBAL)
        return ws_fail(&exchange->error, WS_BAD_INPUT, "Only global memory is cached.");
    if (location->address % WS_SECTOR_BYTES + location->size > WS_SECTOR_BYTES)
        return ws_fail(&exchange->error, WS_BAD_INPUT,
                       "That spans several %d-byte sectors: name one element.", WS_SECTOR_BYTES);
    return WS_OK;
}

enum ws_status ws_answer_caches(struct ws_exchange *exchange)
{
    struct ws_arena *arena = &exchange->arena;
    struct ws_location location;
    struct ws_cached_copy *copies = NULL;
    const struct ws_value *value = find_location(exchange, &location);
    if (!value || require_one_sector(exchange, &location) != WS_OK)
        return exchange->error.status;
    WS_LIST_NEW(arena, &exchange->reply.copies,
                ws_inspect_caches(exchange->agent->device, location.address, location.size, arena, &copies));
    for (size_t i = 0; i < exchange->reply.copies.count; i++)
        exchange->reply.copies.items[i] = (struct ws_copy_note){
            .sm = copies[i].sm,
            .missable = copies[i].missable,
            .store_sm = copies[i].store_sm,
            .is_buffered = copies[i].is_buffered,
            .oldest = ws_shape_part(ws_value_shape(value), 0, copies[i].oldest, location.size, arena).text,
            .store = ws_note_place(copies[i].store, arena),
        };
    return WS_OK;
}

enum ws_status ws_answer_timeline(struct ws_exchange *exchange)
{
    exchange->reply.timeline = ws_debugger_timeline(exchange->agent->debugger);
    return WS_OK;
}

enum ws_status ws_answer_seek(struct ws_exchange *exchange)
{
    struct ws_debug_agent *agent = exchange->agent;
    struct ws_timeline timeline = ws_debugger_timeline(agent->debugger);
    uint64_t time = exchange->request->first;
    if (time < timeline.earliest || time > timeline.furthest)
        return ws_fail(&exchange->error, WS_BAD_INPUT, "The history reaches from %" PRIu64 " to %" PRIu64 ".",
                       timeline.earliest, timeline.furthest);
    struct ws_stop stop = ws_debugger_seek(agent->debugger, time);
    agent->stepper.focus = exchange->request->focus;
    stop.has_warp = false; /* The focus stays, if its warp is there. */
    ws_note_standpoint(exchange, ws_focus_after(exchange, &stop));
    return WS_OK;
}
