/* What a device tells its observers. Events are per warp, and valid only during the call. An observer
 * never changes the run. */
#ifndef WS_SIM_EVENTS_H
#define WS_SIM_EVENTS_H

#include "sim/device.h"
#include "sim/op.h"
#include "sim/place.h"
#include "sim/routine.h"

/* For each stream, how many of its tasks. Streams beyond `count` have none. */
struct ws_stream_clock {
    uint64_t *tasks;
    uint32_t count;
};

/* Whether the clock includes that task of that stream. */
static inline bool ws_clock_covers(const struct ws_stream_clock *clock, uint32_t stream, uint64_t sequence)
{
    return sequence <= (stream < clock->count ? clock->tasks[stream] : 0);
}

/* Observers do not hear of marks and gates. An allocation or a free is described as a fill of all its bytes.
 */
enum ws_task_kind {
    WS_TASK_LAUNCH,
    WS_TASK_COPY,
    WS_TASK_FILL,
    WS_TASK_MARK,
    WS_TASK_GATE,
    WS_TASK_ALLOCATE,
    WS_TASK_FREE,
    WS_TASK_ROUTINE
};

/* One piece of a stream's work. It keeps its address from its beginning to its end. */
struct ws_task {
    enum ws_task_kind kind;
    uint32_t stream;              /* Its index in a clock. */
    uint64_t sequence;            /* Counts the stream's tasks from 1. */
    struct ws_stream_clock after; /* The tasks that come before it. */
    struct ws_host_call call;
    struct ws_graph_place graph;
    union {
        struct ws_launch launch;
        struct ws_copy copy;
        struct ws_fill fill;
        struct ws_routine routine;
    };

    /* Of a launch. The totals are final at its end. */
    uint64_t launch_number;
    const char *kernel_name; /* Demangled; lives as long as the device. */
    bool is_checked;
    uint64_t warp_instructions, thread_instructions;
    struct ws_profile *profile; /* Only while observers hear of the end of a launch that was profiled. */
};

enum { WS_MAX_OBSERVERS = 6 };

/* A variable in shared memory. All extern arrays are one. */
struct ws_shared_variable {
    const char *name;
    uint32_t address, size;
    bool is_dynamic;
};

/* Of the allocation in which the blocks of a cooperative launch meet. */
#define WS_GRID_BARRIER_NAME "(grid barrier)"

/* In one block. */
enum { WS_MAX_WARPS = 32, WS_BARRIERS = 16 };

struct ws_block_info {
    const struct ws_task *task;
    uint64_t index; /* In the grid, x varying fastest. */
    uint32_t warp_count;
    /* A cluster's blocks begin one after another, by rank, and none ends before all have exited. */
    uint32_t rank, cluster_size;
    bool is_asynchronous; /* It has peers, or its kernel has asynchronous operations or barriers. */
    const struct ws_shared_variable *shared_variables;
    uint32_t shared_variable_count;
};

enum ws_access_kind { WS_READ, WS_WRITE, WS_ATOMIC };

/* Which threads an operation synchronises with. Weak accesses have none. */
enum ws_scope { WS_SCOPE_NONE, WS_SCOPE_BLOCK, WS_SCOPE_CLUSTER, WS_SCOPE_DEVICE };

/* The scope of a strong instruction. There is one device. */
static inline enum ws_scope ws_scope_of(const struct ptx_insn *insn)
{
    if (ptx_has(insn, PTX_MOD_CTA))
        return WS_SCOPE_BLOCK;
    return ptx_has(insn, PTX_MOD_CLUSTER) ? WS_SCOPE_CLUSTER : WS_SCOPE_DEVICE;
}

/* What performs an access. All but the thread itself go on after the instruction that issued it. */
enum ws_engine {
    WS_ENGINE_THREAD,
    WS_ENGINE_COPY,       /* cp.async, until a wait covers its group or an mbarrier tracks it. */
    WS_ENGINE_BULK_READ,  /* The source of an operation in a bulk group. */
    WS_ENGINE_BULK_WRITE, /* Its destination. */
    WS_ENGINE_WARPGROUP,  /* wgmma */
    WS_ENGINE_MBARRIER,   /* An operation that completes on an mbarrier. */
};

/* PTX ISA, "Proxies". */
enum ws_proxy { WS_PROXY_GENERIC, WS_PROXY_ASYNC, WS_PROXY_TENSOR_MAP };

/* What is the same each time an instruction accesses memory. It lives as long as the device. */
struct ws_access_form {
    enum ws_access_kind kind;
    enum ws_scope scope;
    bool acquires, releases;
    bool is_volatile;
    bool is_reduction;     /* `red`, whose read is part of no acquire pattern. */
    bool result_unused;    /* Nothing reads the value that it returns. */
    bool only_steers;      /* That value decides branches and votes, and nothing else. */
    bool is_chosen;        /* A load whose event comes a little late, for the lanes that use its value. */
    bool is_unrivalled;    /* A read of shared memory that barriers part from every write, on every path. */
    uint8_t size;          /* Bytes for each lane: a power of two up to 32, and the address's alignment. */
    uint8_t element_size;  /* Of a vector's element, else the same. */
    uint32_t used_bytes;   /* Which of a lane's bytes count. */
    uint16_t replica_bits; /* A thread whose index has any of them makes no use of what it loads. */
    uint8_t engine;        /* enum ws_engine */
    uint8_t proxy;         /* enum ws_proxy */
    bool is_bulk;          /* One thread touches runs of bytes, of any length. */
    bool is_mbarrier;      /* A write sets an mbarrier up or down, and a read is any other use of it. */
};

/* Lanes of one warp access one shared variable or one allocation, in bounds. Sent before it happens. */
struct ws_access {
    const struct ws_access_form *form;
    struct ws_place place;
    uint32_t warp;
    ws_lanes lanes;

    const struct ws_allocation *allocation; /* NULL for shared memory. */
    uint32_t shared_variable;
    uint32_t peer;        /* The rank of the variable's owner plus one, or 0 for the block itself. */
    const uint8_t *bytes; /* The content of the variable or the allocation. */

    /* Lane N is `base + offsets[N]` bytes into it. If `consecutive`, each lane is one `size` after the
     * lane before it, counting lanes that take no part. */
    uint64_t base;
    const uint32_t *offsets;
    bool consecutive;

    const struct ws_exec *exec; /* For ws_access_value. */
    const struct ws_op *op;
};

/* Copies the `form->size` bytes that a lane of a WS_WRITE is about to store, or an atomic's first operand. */
void ws_access_value(const struct ws_access *access, unsigned lane, uint8_t *value);

/* A shared address names the block's own memory, unless it has a block's rank plus one in the bits from here
 * up. These take a generic address too. */
enum { WS_PEER_SHIFT = 24 };

static inline uint32_t ws_peer_of(uint64_t address)
{
    return (uint32_t)address >> WS_PEER_SHIFT;
}

/* The shared address of the same place in that peer. */
static inline uint32_t ws_peer_address(uint32_t peer, uint64_t address)
{
    return peer << WS_PEER_SHIFT | (address & ws_bit_mask(WS_PEER_SHIFT));
}

/* Bytes of a variable or an allocation. */
struct ws_byte_run {
    uint64_t offset;
    uint32_t size;
};

/* An access that no load, store or atomic makes. It has no `op`, and so no ws_access_value. */
struct ws_async_access {
    struct ws_access access;
    const struct ws_byte_run *runs; /* With a bulk form, these take the place of the lanes' offsets. */
    uint32_t run_count;
    uint32_t mbarrier; /* On which it completes, as in a ws_sync_step. Given at its issue. */
};

/* For the write of a cp.async that is being issued: whether the lane's bytes are those that other copies in
 * flight bring there, or if there are none, those that are there. */
bool ws_copy_repeats(const struct ws_access *access, unsigned lane);

enum { WS_WARPGROUP_WARPS = 4 };

/* Bit N is set if warp N is in that warp's warpgroup. */
static inline uint32_t ws_warpgroup_of(uint32_t warp)
{
    return ws_bit_mask(WS_WARPGROUP_WARPS) << (warp - warp % WS_WARPGROUP_WARPS);
}

/* Threads close a group of their asynchronous operations, or have waited for some of those groups. */
struct ws_group_step {
    struct ws_place place;
    uint32_t warp;
    ws_lanes lanes;
    enum ws_engine engine; /* Bulk groups are committed, and waited for in full, as WS_ENGINE_BULK_WRITE. */
    bool waits;
    uint32_t groups_left; /* Of a wait: how many of each thread's latest it leaves. */
    uint64_t group;       /* Of `wgmma` instead: the warpgroup's groups up to this one, counted from 1. */
};

enum ws_sync_kind {
    WS_SYNC_ARRIVE,
    WS_SYNC_OPEN, /* The phase is complete. It names no lanes that matter. */
    WS_SYNC_WAIT, /* One that succeeds. */

    /* Only of an mbarrier. */
    WS_SYNC_MISS, /* A wait that does not. */
    WS_SYNC_INIT,
    WS_SYNC_TRACK,        /* The operation that has just been issued will complete on it. */
    WS_SYNC_TRACK_COPIES, /* It is to get an arrival from each lane, once the lane's cp.async have landed. */
    WS_SYNC_LAND,         /* The oldest of what it tracks has landed. Sent to its owner. */

    WS_SYNC_EXIT, /* Only of a cluster: the block's last threads exit. */
};

/* Threads act on an mbarrier, or on their cluster. */
struct ws_sync_step {
    enum ws_sync_kind kind;
    struct ws_place place;
    uint32_t warp;
    ws_lanes lanes;
    uint32_t mbarrier; /* Its shared address, always with its owner's rank. */
    bool is_relaxed;
};

/* "mbarrier `full`", "the mbarrier at byte 8 of `barriers`" */
const char *ws_mbarrier_text(const struct ws_shared_variable *variable, uint32_t address,
                             struct ws_arena *arena);

/* A fence that orders only some accesses. */
struct ws_special_fence {
    struct ws_place place;
    uint32_t warp;
    ws_lanes lanes;
    bool orders_shared, orders_global; /* Earlier accesses there, before later ones by the async proxy. */
    bool orders_tensor_maps;           /* Earlier writes, before later uses as a tensor map. */
    bool orders_inits;                 /* It releases the threads' `mbarrier.init`. */
};

struct ws_fence {
    struct ws_place place;
    uint32_t warp;
    ws_lanes lanes;
    enum ws_scope scope;
    bool acquires, releases;
};

/* A thread calls `free` on an allocation of the heap. Sent before on_free. */
struct ws_heap_free {
    struct ws_place place;
    uint32_t warp, lane;
    const struct ws_allocation *allocation;
};

/* Under weak memory, an access goes ahead of an earlier store to the same bytes. A read gets the value from
 * before that store, and a write lands before it. Sent after the access's own event. */
struct ws_miss {
    struct ws_place place, store_place;
    enum ws_access_kind kind;
    uint32_t warp;
    uint32_t sm, store_sm;
    bool was_buffered; /* The store had not reached L2. Otherwise the line in this SM's L1 was stale. */
    bool is_morally_strong;
};

/* A sentence with both places, and no full stop. */
const char *ws_miss_text(const struct ws_miss *miss, struct ws_arena *arena);

/* A barrier of a block opens. `waiting` has, for each warp, the lanes that waited and now go on. */
struct ws_barrier_opening {
    uint32_t barrier;
    /* It is for the whole block, and none arrived without waiting. Only such a barrier orders the threads
     * that have exited. */
    bool whole_block;
    const ws_lanes *waiting;
    struct ws_place place; /* Where the first warp arrived. */
};

/* Lanes of a warp are about to run an instruction. */
struct ws_lane_step {
    struct ws_place place;
    struct ws_place split; /* The branch that last parted them from others. With no context if none did. */
    uint32_t warp;
    ws_lanes lanes, live, launched;
};

/* Any hook may be NULL. `block` is what on_block_begin returned for the block. */
struct ws_observer {
    void (*on_task_begin)(void *self, const struct ws_task *task);
    void (*on_task_end)(void *self, const struct ws_task *task);
    /* The host has seen the end of all work so far. */
    void (*on_quiet)(void *self);
    void (*on_allocate)(void *self, const struct ws_allocation *allocation);
    void (*on_free)(void *self, const struct ws_allocation *allocation);

    void *(*on_block_begin)(void *self, const struct ws_block_info *info);
    void (*on_block_end)(void *self, void *block);
    void (*on_access)(void *self, void *block, const struct ws_access *access);
    /* It is not told of unrivalled reads, while a block's barriers are met rightly. */
    bool needs_only_rivals;
    /* An operation is issued. Later its bytes move, just after on_async_land, which may tell of them in
     * parts. Both are sent to the block that issued it. */
    void (*on_async_issue)(void *self, void *block, const struct ws_async_access *event);
    void (*on_async_land)(void *self, void *block, const struct ws_async_access *event);
    void (*on_group)(void *self, void *block, const struct ws_group_step *step);
    void (*on_mbarrier)(void *self, void *block, const struct ws_sync_step *step);
    /* Exits are told only of a block that is asynchronous. */
    void (*on_cluster)(void *self, void *block, const struct ws_sync_step *step);
    void (*on_special_fence)(void *self, void *block, const struct ws_special_fence *fence);
    void (*on_heap_free)(void *self, void *block, const struct ws_heap_free *event);
    void (*on_miss)(void *self, void *block, const struct ws_miss *miss);
    void (*on_fence)(void *self, void *block, const struct ws_fence *fence);
    /* Lanes meet at bar.warp.sync. */
    void (*on_warp_sync)(void *self, void *block, uint32_t warp, ws_lanes lanes);
    /* Lanes arrive at a barrier and go on without waiting. */
    void (*on_barrier_arrive)(void *self, void *block, uint32_t barrier, uint32_t warp, ws_lanes lanes);
    void (*on_barrier_open)(void *self, void *block, const struct ws_barrier_opening *opening);
    /* After ws_device_follow_lanes: at every operation of a warp that is not whole, and when it is again. */
    void (*on_lanes)(void *self, void *block, const struct ws_lane_step *step);

    /* Blocks run on several host threads only if an observer of accesses needs only rivals, and has these
     * two. A deputy is another `self` for these hooks, on another thread. It hears of one launch, of some of
     * its blocks, and of their barriers and shared memory; then it is detached. If it finds nothing, the
     * observer hears of those blocks as usual, but that their shared accesses are cleared. Of those it gets
     * each strong one, and at least the first weak one of each place, with no offsets or values that matter.
     * Such blocks have no fence, acquire or release. */
    void *(*create_deputy)(void *self, struct ws_findings *findings);
    void (*on_cleared_access)(void *self, void *block, const struct ws_access *access);

    /* The device is being destroyed. */
    void (*on_detach)(void *self);
};

/* Before any work is queued. `hooks` must outlive the device. */
void ws_device_observe(struct ws_device *device, const struct ws_observer *hooks, void *self);

/* Before any work is queued. A debugger takes its place. */
void ws_device_follow_lanes(struct ws_device *device);

#endif
