/* Writes lie in a ring, and each bucket of a hash table chains its own from the newest. A chain ends at the
 * first that is forgotten, so forgetting costs nothing. */
#include "memory/history.h"

static uint64_t *bucket_of(struct ws_history *history, uint64_t sector)
{
    return &history->buckets[sector / WS_SECTOR_BYTES * UINT64_C(0x9e3779b97f4a7c15) >>
                             (64 - WS_HISTORY_BUCKET_BITS)];
}

struct ws_write *ws_history_find(struct ws_history *history, struct ws_patch patch,
                                 const struct ws_write *newer)
{
    struct ws_write *write = ws_history_at(history, newer ? newer->older : *bucket_of(history, patch.sector));
    while (write && (write->patch.sector != patch.sector || !(write->patch.bytes & patch.bytes)))
        write = ws_history_at(history, write->older);
    return write;
}

/* Keeps the chain of a busy counter short. */
static void forget_surplus(struct ws_history *history, uint64_t sector)
{
    uint64_t *link = bucket_of(history, sector);
    unsigned count = 0;
    for (struct ws_write *write; (write = ws_history_at(history, *link));) {
        if (write->patch.sector == sector && ++count > WS_WRITES_PER_SECTOR)
            *link = write->older;
        else
            link = &write->older;
    }
}

struct ws_write *ws_history_add(struct ws_history *history, struct ws_patch patch, struct ws_write *newer)
{
    uint64_t *link = newer ? &newer->older : bucket_of(history, patch.sector);
    struct ws_write *write = &history->writes[++history->count % WS_HISTORY_WRITES];
    /* The next slot is given up already, so that `newer` is never the one that is taken. */
    if (history->count >= WS_HISTORY_WRITES)
        ws_history_forget(history, history->count + 1 - WS_HISTORY_WRITES);
    write->patch = patch;
    write->number = history->count;
    write->older = *link;
    *link = write->number;
    forget_surplus(history, patch.sector);
    return write;
}
