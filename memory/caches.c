#include "memory/caches.h"

struct ws_caches *ws_caches_create(uint32_t sm_count)
{
    struct ws_caches *caches = WS_NEW(struct ws_caches);
    caches->sms = ws_calloc(sm_count, sizeof *caches->sms);
    caches->sm_count = sm_count;
    return caches;
}

void ws_caches_destroy(struct ws_caches *caches)
{
    for (uint32_t sm = 0; sm < caches->sm_count; sm++)
        WS_VEC_FREE(&caches->sms[sm].buffered);
    free(caches->sms);
    free(caches);
}

void ws_caches_flush(struct ws_caches *caches)
{
    ws_history_forget(&caches->history, caches->history.count);
    for (uint32_t sm = 0; sm < caches->sm_count; sm++) {
        caches->sms[sm].buffered.count = 0;
        caches->sms[sm].has_promises = false;
    }
}

void ws_caches_advance(struct ws_caches *caches, struct ws_write *write, enum ws_level level)
{
    if (write->level >= level)
        return;
    write->level = level;
    if (level == WS_IN_L2)
        write->arrival = ++caches->time;
}

/* Sends the oldest `count` entries to L2, and leaves in the buffer only the writes that still wait. */
static void drain(struct ws_caches *caches, struct ws_sm_caches *sm, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < sm->buffered.count; i++) {
        struct ws_write *write = ws_history_at(&caches->history, sm->buffered.items[i]);
        if (write && i < count)
            ws_caches_advance(caches, write, WS_IN_L2);
        if (write && write->level != WS_IN_L2)
            sm->buffered.items[kept++] = write->number;
    }
    sm->buffered.count = kept;
}

struct ws_write *ws_caches_write(struct ws_caches *caches, const struct ws_agent *writer,
                                 struct ws_patch patch, struct ws_write *newer)
{
    struct ws_sm_caches *sm = &caches->sms[writer->sm];
    if (sm->buffered.count == WS_BUFFERED_WRITES)
        drain(caches, sm, WS_BUFFERED_WRITES / 2);
    struct ws_write *write = ws_history_add(&caches->history, patch, newer);
    write->writer = *writer;
    write->level = write->promised = WS_IN_WARP;
    memset(write->fetched_by, 0, sizeof write->fetched_by);
    WS_VEC_PUSH(&sm->buffered, write->number);
    return write;
}

/* The level at which the reader first meets the write. */
static enum ws_level meeting_level(const struct ws_write *write, const struct ws_agent *reader)
{
    if (write->writer.sm != reader->sm)
        return WS_IN_L2;
    return write->writer.warp == reader->warp && ws_in_one_block(&write->writer, reader) ? WS_IN_WARP
                                                                                         : WS_IN_SM;
}

bool ws_write_is_withheld(const struct ws_write *write, const struct ws_agent *reader)
{
    return write->level < meeting_level(write, reader);
}

bool ws_caches_may_miss(const struct ws_caches *caches, const struct ws_write *write,
                        const struct ws_agent *reader, enum ws_route route)
{
    if (ws_write_is_withheld(write, reader))
        return true;
    uint32_t bit = reader->sm % WS_DISTINCT_SMS;
    if (route == WS_ROUTE_L2 || write->writer.sm == reader->sm || write->fetched_by[bit / 64] >> bit % 64 & 1)
        return false;
    return route == WS_ROUTE_READ_ONLY || write->arrival > caches->sms[reader->sm].invalidated;
}

void ws_caches_show(struct ws_caches *caches, struct ws_write *write, const struct ws_agent *reader)
{
    uint32_t bit = reader->sm % WS_DISTINCT_SMS;
    ws_caches_advance(caches, write, meeting_level(write, reader));
    if (write->writer.sm != reader->sm)
        write->fetched_by[bit / 64] |= UINT64_C(1) << bit % 64;
}

void ws_caches_promise(struct ws_caches *caches, const struct ws_agent *agent, enum ws_level level)
{
    struct ws_sm_caches *sm = &caches->sms[agent->sm];
    WS_VEC_EACH (number, &sm->buffered) {
        struct ws_write *write = ws_history_at(&caches->history, *number);
        if (write && write->level < level && !ws_write_is_withheld(write, agent)) {
            write->promised = WS_MAX(write->promised, level);
            sm->has_promises = true;
        }
    }
}

void ws_caches_keep_promises(struct ws_caches *caches, const struct ws_agent *agent)
{
    struct ws_sm_caches *sm = &caches->sms[agent->sm];
    if (!sm->has_promises)
        return;
    sm->has_promises = false;
    WS_VEC_EACH (number, &sm->buffered) {
        struct ws_write *write = ws_history_at(&caches->history, *number);
        if (!write || write->level >= write->promised)
            continue;
        if (ws_write_is_withheld(write, agent))
            sm->has_promises = true;
        else
            ws_caches_advance(caches, write, write->promised);
    }
    drain(caches, sm, 0);
}

void ws_caches_share(struct ws_caches *caches, const struct ws_agent *agent, uint32_t warps)
{
    WS_VEC_EACH (number, &caches->sms[agent->sm].buffered) {
        struct ws_write *write = ws_history_at(&caches->history, *number);
        if (write && ws_in_one_block(&write->writer, agent) && warps >> write->writer.warp & 1)
            ws_caches_advance(caches, write, WS_IN_SM);
    }
}
