/* The tasks and blocks that stamps can name: all that have begun since the device was last quiet. */
#ifndef WS_CHECK_RACE_ROSTER_H
#define WS_CHECK_RACE_ROSTER_H

#include "check/race/knowledge.h"
#include "check/race/stamp.h"
#include "check/race/trail.h"

struct ws_task_entry {
    enum ws_task_kind kind;
    uint32_t stream;
    uint64_t sequence;
    struct ws_host_call call;
    struct ws_graph_place graph;
    uint64_t launch_number;
    const char *kernel_name;
    struct ws_dim3 grid, block;
};

/* A block, or an engine of one: see engine.h. */
struct ws_block_entry {
    uint64_t index; /* In its grid. */
    uint32_t task;
    uint32_t trail;   /* Once it has ended: in `trails`, counted from 1, or 0 if it left none. */
    uint32_t home;    /* The block itself. */
    uint32_t cluster; /* The first block of that. */
    /* Its accesses before this time come before all its later ones. */
    uint64_t barrier_time;
    /* Once it has ended: no release that another block can acquire covers its accesses from this time on. */
    uint64_t sealed_from;
};

struct ws_roster {
    struct ws_accessors accessors;
    WS_VEC(struct ws_task_entry) tasks;
    WS_VEC(struct ws_block_entry) blocks;
    WS_VEC(struct ws_trail) trails;
};

static inline const struct ws_accessor *ws_stamp_accessor(const struct ws_roster *roster,
                                                          const struct ws_stamp *stamp)
{
    return roster->accessors.all.items[stamp->by.accessor];
}

static inline uint32_t ws_stamp_task(const struct ws_roster *roster, const struct ws_stamp *stamp)
{
    return roster->blocks.items[stamp->by.block].task;
}

/* Only the end of its launch orders a sealed stamp before anything. */
static inline bool ws_is_sealed(const struct ws_roster *roster, const struct ws_stamp *stamp)
{
    return stamp->time >= roster->blocks.items[roster->blocks.items[stamp->by.block].home].sealed_from;
}

/* The narrowest scope that holds both. */
static inline enum ws_scope ws_distance(const struct ws_roster *roster, uint32_t block, uint32_t other)
{
    const struct ws_block_entry *a = &roster->blocks.items[block], *b = &roster->blocks.items[other];
    return a->home == b->home         ? WS_SCOPE_BLOCK
           : a->cluster == b->cluster ? WS_SCOPE_CLUSTER
                                      : WS_SCOPE_DEVICE;
}

/* The keys of knowledge. For a thread, a warp or a block, what it did before the key's time is known. For a
 * stream, the time is the sequence number of its last known task. */
enum { WS_KEY_SORT_SHIFT = 44 };

static inline uint64_t ws_thread_key(uint32_t block, unsigned warp, unsigned lane)
{
    return ((uint64_t)block * WS_MAX_WARPS + warp) * WS_WARP_SIZE + lane;
}

static inline uint64_t ws_warp_key(uint32_t block, unsigned warp)
{
    return (UINT64_C(1) << WS_KEY_SORT_SHIFT) + (uint64_t)block * WS_MAX_WARPS + warp;
}

static inline uint64_t ws_block_key(uint32_t block)
{
    return (UINT64_C(2) << WS_KEY_SORT_SHIFT) + block;
}

static inline uint64_t ws_stream_key(uint32_t stream)
{
    return (UINT64_C(3) << WS_KEY_SORT_SHIFT) + stream;
}

#endif
