/* Store buffers, L1 caches and L2, kept as the ways in which they differ from the newest values.
 *
 * A write starts in its warp's buffer, moves on to its SM's, and ends in L2. Another SM's L1 may then still
 * hold the line as it was before, having fetched it at any time since that L1 was last invalidated. Nothing
 * moves until it must, so each write is as far behind as it can be, and whoever reads may hurry it on. */
#ifndef WS_MEMORY_CACHES_H
#define WS_MEMORY_CACHES_H

#include "memory/history.h"

/* For all the warps of an SM. When it is full, its older half goes to L2. */
enum { WS_BUFFERED_WRITES = 256 };

struct ws_sm_caches {
    WS_VEC(uint64_t) buffered; /* The numbers of its writes that may not have reached L2, oldest first. */
    bool has_promises;
    uint64_t invalidated; /* When its L1 last was. */
};

struct ws_caches {
    uint64_t time; /* Counts arrivals in L2. */
    struct ws_sm_caches *sms;
    uint32_t sm_count;
    struct ws_history history;
};

/* The way that a read takes. */
enum ws_route {
    WS_ROUTE_L2,
    WS_ROUTE_L1,
    WS_ROUTE_READ_ONLY, /* Through a cache that is never invalidated. */
};

struct ws_caches *ws_caches_create(uint32_t sm_count);
void ws_caches_destroy(struct ws_caches *caches);

/* Lets everyone see every write. */
void ws_caches_flush(struct ws_caches *caches);

/* A new write in the warp's buffer. `newer` is as for ws_history_add. The caller fills in its own part, and
 * what the write replaced. */
struct ws_write *ws_caches_write(struct ws_caches *caches, const struct ws_agent *writer,
                                 struct ws_patch patch, struct ws_write *newer);

/* Whether the write is in a buffer into which the reader cannot look. */
bool ws_write_is_withheld(const struct ws_write *write, const struct ws_agent *reader);
/* Whether it is that, or the reader's cache may hold an older line. */
bool ws_caches_may_miss(const struct ws_caches *caches, const struct ws_write *write,
                        const struct ws_agent *reader, enum ws_route route);
/* Brings the write just so far that the reader sees it from now on. */
void ws_caches_show(struct ws_caches *caches, struct ws_write *write, const struct ws_agent *reader);

/* A write never moves back. */
void ws_caches_advance(struct ws_caches *caches, struct ws_write *write, enum ws_level level);

/* The buffered writes that the warp can see will move to `level` when it, or another warp that sees them by
 * then, keeps promises. */
void ws_caches_promise(struct ws_caches *caches, const struct ws_agent *agent, enum ws_level level);
void ws_caches_keep_promises(struct ws_caches *caches, const struct ws_agent *agent);

/* Moves the writes of some warps of the agent's block to their SM's buffer. Bit N is for warp N. */
void ws_caches_share(struct ws_caches *caches, const struct ws_agent *agent, uint32_t warps);

static inline void ws_caches_invalidate(struct ws_caches *caches, uint32_t sm)
{
    caches->sms[sm].invalidated = caches->time;
}

static inline bool ws_in_one_block(const struct ws_agent *a, const struct ws_agent *b)
{
    return a->block == b->block && a->launch == b->launch;
}

#endif
