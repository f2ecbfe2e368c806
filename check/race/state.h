/* The race checker's state: the device's, and apart from it each running block's.
 *
 * One counter gives all times. It advances whenever threads synchronise and at each strong access, so an
 * access is before a synchronisation exactly if its time is less. */
#ifndef WS_CHECK_RACE_STATE_H
#define WS_CHECK_RACE_STATE_H

#include "check/race/claims.h"
#include "check/race/log.h"
#include "check/race/repeat.h"
#include "check/race/source.h"
#include "check/race/stripe.h"
#include "check/race/witness.h"

/* Synchronisation through memory reaches the thread's own block, the whole device, or its cluster. */
enum ws_sync_reach { WS_NEAR, WS_FAR, WS_CLUSTER_WIDE, WS_REACHES };

/* What a fence would release. The thread's own accesses are added to `known` only when it is used. */
struct ws_fence_view {
    ws_known known;
    uint64_t own_time; /* 0 if there are none to add. */
};

struct ws_thread_order {
    ws_known acquired;             /* Its past, beyond what `barrier_time` and `sync_time` say. */
    ws_known observed[WS_REACHES]; /* What a fence would acquire. */
    struct ws_fence_view fenced[WS_REACHES];
};

struct ws_warp_order {
    uint64_t sync_time; /* Its accesses before this time come before all its later ones. */
    ws_lanes lanes;     /* That exist. */
    ws_lanes fenced;    /* That have made no weak write since a fence. */
    bool is_split;      /* Whether `each` holds its lanes' state, or `all`. */
    struct ws_thread_order all;
    struct ws_thread_order *each;
    struct ws_trail trail;
    /* When all its lanes wait for their cp.async, they learn of the whole warp's, which saves a state for
     * each. But until they meet, each may touch only its own of those that were issued from `private_from`
     * on. */
    uint64_t private_from;
    uint64_t private_since; /* The time of that wait, or 0. */
    uint64_t copies_known;  /* They have learned of those before this time. */
};

/* What the threads at a barrier or a warp sync bring to it. */
struct ws_order_meeting {
    struct ws_thread_order order;
    bool is_fenced;
};

/* What one block or cluster has released through a location, for its own threads to acquire. */
struct ws_near_release {
    ws_known released;
    uint64_t time;
};

struct ws_release_table {
    struct ws_map by_location; /* Indexes, counted from 1. */
    WS_VEC(struct ws_near_release) releases;
};

/* What one thread's earlier accesses to a location contribute to its later ones (PTX ISA, "Release and
 * Acquire Patterns", the second form of each). */
struct ws_pattern {
    ws_known released[WS_REACHES], observed[WS_REACHES];
};

/* The release sequence at a location in global memory. */
struct ws_far_release {
    ws_known released;
    uint32_t task;      /* That last added to it. */
    bool has_strangers; /* Tasks that streams do not order have added to it. */
    uint64_t began;     /* The time of the last strong store. */
};

/* The latest task of each stream among some. */
struct ws_frontier_entry {
    uint32_t stream;
    uint64_t sequence;
};
typedef WS_VEC(struct ws_frontier_entry) ws_frontier;

/* A copy's or a fill's rows in one allocation. */
struct ws_race_transfer {
    uint32_t task;
    bool writes;
    uint64_t start, width, height, pitch;
};

/* How a region knows that no two accesses of its generation race. It only ever moves down this list. */
enum ws_proof {
    WS_BY_LOG,     /* Their traits show it, or they are few enough to compare. They are only logged. */
    WS_BY_STRIPES, /* They are only logged. */
    WS_BY_CLAIMS,  /* Likewise. */
    WS_BY_LEDGER,  /* Each is checked and stamped, and the log is empty. */
};

/* The history of a shared variable or an allocation. A generation is its accesses since a point that orders
 * all before it against all after it. */
struct ws_race_region {
    /* Offsets count from the start of the sector that holds the first byte, so no element straddles two. */
    uint64_t address, size;
    enum ws_proof proof;
    ws_traits generation;
    struct ws_stripes stripes;
    struct ws_element_claims *claims;      /* NULL until needed. */
    bool has_releases, has_small_releases; /* The second: to elements smaller than a word. */
    struct ws_log log;
    struct ws_ledger ledger;
};

/* An allocation also has the order between the tasks that use it. */
struct ws_global_region {
    struct ws_race_region region;
    struct ws_witnesses witnesses; /* Of `task`. */
    bool is_touched;
    uint32_t task;            /* Whose relation to the others is known, counted from 1. */
    ws_frontier launches;     /* All that have accessed it. */
    ws_frontier before;       /* Those before the generation. */
    ws_frontier transferrers; /* The tasks of `transfers`. */
    WS_VEC(struct ws_race_transfer) transfers;
    bool has_loose_transfers;     /* Streams do not order them all before `task`. */
    struct ws_range clear_for[2]; /* Where `task` can read, and write, and meet none of those. */
};

struct ws_running_task {
    const struct ws_task *task;
    uint32_t id;        /* In the roster. */
    ws_known inherited; /* What all its threads know as they start. */
    /* Whether it has read what a task released that streams do not order before it. If so, `learned` gathers
     * what its threads knew as they ended. */
    bool listens;
    ws_known learned;
    /* Of a cooperative launch whose blocks have begun to meet: the barrier's region, and all arrivals so far.
     */
    uint64_t grid_barrier, grid_arrivals;
};

/* What a finished task learned, which the tasks after it inherit. */
struct ws_legacy {
    uint32_t task;
    ws_known learned;
};

struct ws_race_block {
    uint32_t id; /* In the roster. */
    uint32_t rank;
    bool is_running, has_peers;
    struct ws_running_task *task;
    uint64_t barrier_time;
    /* Its shared memory's history starts here. A barrier of the whole block orders all that came before, and
     * so moves it, but not in an asynchronous block. */
    uint64_t shared_floor;
    uint64_t published_time; /* Of its last release that reached far. */
    bool is_uneven;          /* Its threads' states may differ. */
    bool has_trail;

    const struct ws_shared_variable *variables;
    WS_VEC(struct ws_race_region) shared; /* For each variable, and perhaps more. */

    uint32_t warp_count;
    struct ws_warp_order warps[WS_MAX_WARPS];
    uint32_t barriers_in_use; /* A bit for each. */
    struct ws_order_meeting barriers[WS_BARRIERS];

    struct ws_release_table releases;
    struct ws_map pattern_by_thread; /* Indexes, counted from 1. */
    WS_VEC(struct ws_pattern) patterns;

    /* NULL unless it is asynchronous. */
    struct ws_async_block *async;
    struct ws_race_cluster *cluster;
};

static inline bool ws_has_private_copies(const struct ws_race_block *block, const struct ws_warp_order *warp)
{
    return warp->private_since > WS_MAX(block->barrier_time, warp->sync_time);
}

/* A bit for each reach that an operation of this scope has. */
static inline unsigned ws_reaches_of(const struct ws_race_block *block, enum ws_scope scope)
{
    return 1u << WS_NEAR | (unsigned)(scope == WS_SCOPE_DEVICE) << WS_FAR |
           (unsigned)(block->has_peers && scope >= WS_SCOPE_CLUSTER) << WS_CLUSTER_WIDE;
}

struct ws_race_checker {
    uint64_t now;
    struct ws_roster roster;
    struct ws_knowledge knowledge;
    /* Apart, so that what happens in global memory does not depend on which blocks a deputy checked. */
    struct ws_log_budget log_budget, shared_log_budget;

    WS_VEC(struct ws_running_task *) running;
    WS_VEC(struct ws_legacy) legacies;
    struct ws_repeats repeats;
    WS_VEC(struct ws_race_block *) blocks, idle_blocks; /* Blocks are reused, with their ledgers. */

    struct ws_race_cluster *forming; /* That of the last block to begin. */
    uint64_t quiet_time;
    WS_VEC(struct ws_global_region *) regions; /* By the allocation's number. May hold NULL. */
    WS_VEC(uint64_t) touched;                  /* The numbers of those with history. */
    struct ws_map release_by_address;
    WS_VEC(struct ws_far_release) releases;

    struct ws_findings *findings;
    ws_source_table sources;
    struct ws_map rank_by_key; /* How well each finding's example tells of its race. */
    struct ws_map miss_by_key; /* The note about the first miss between a finding's lines. */
};

/* An access that is being checked. */
struct ws_visit {
    struct ws_race_checker *checker;
    struct ws_race_block *block;
    struct ws_race_block *owner; /* Of shared memory. */
    struct ws_warp_order *warp;
    const struct ws_access *access;
    struct ws_race_region *region;
    struct ws_footprint footprint;
};

/* Whether streams order the task with this id before that one. */
static inline bool ws_task_precedes(const struct ws_roster *roster, uint32_t id, const struct ws_task *task)
{
    const struct ws_task_entry *entry = &roster->tasks.items[id];
    return ws_clock_covers(&task->after, entry->stream, entry->sequence);
}

#endif
