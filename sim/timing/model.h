/* The state of the model, shared by the files of this folder. Times count from the launch's start. */
#ifndef WS_SIM_TIMING_MODEL_H
#define WS_SIM_TIMING_MODEL_H

#include "sim/timing/calendar.h"
#include "sim/timing/footprint.h"
#include "sim/timing/lowering.h"
#include "sim/timing/timing.h"

/* What is counted for one instruction. */
struct ws_tally {
    struct ws_counters counters;
    /* For advice. */
    uint64_t shared_ideal; /* The wavefronts that shared accesses would take with no conflict. */
    uint64_t column_conflicts, column_ways; /* Of requests whose lanes all went down one bank. */
    uint64_t shared_atomics, local_requests;
    uint64_t constant_requests, constant_addresses;
    uint64_t branches, divergences;
};

/* One function, as one chain of calls reaches it. */
struct ws_account {
    const struct ws_call_chain *context;
    struct ws_lowering lowering;
    uint32_t first_register; /* In a warp's scoreboard. Its groups follow its registers. */
    struct ws_tally *tallies;
};

/* What only grows, and never affects the run. */
struct ws_accounts {
    WS_VEC(struct ws_account *) accounts;
    struct ws_map by_context;
    uint32_t *first_registers; /* By function index. */
    WS_VEC(struct ws_lifespan) spans;
    uint64_t spans_left_out;
    struct ws_arena arena;
};

enum ws_group_kind { WS_TIMED_COPIES, WS_TIMED_BULK, WS_TIMED_PRODUCTS, WS_GROUP_KINDS };
enum { WS_REMEMBERED_GROUPS = 8, WS_TIMED_MBARRIERS = 64 };

/* When each group of asynchronous operations is complete, with all before it. */
struct ws_timed_groups {
    ws_ticks open, committed[WS_REMEMBERED_GROUPS];
    uint32_t count;
};

/* The instruction that a warp is running. */
struct ws_issue {
    const struct ptx_insn *insn; /* NULL once it has been finished. */
    const struct ws_lowered *lowered;
    struct ws_tally *tally;
    ws_ticks issued;
    ws_moment done;
    uint32_t paths; /* On the warp's stack before it. */
    bool has_accessed, is_merged;
};

/* Within a basic block, ptxas orders instructions by what they need, and not as the PTX has them. So here an
 * instruction may issue before an earlier one, back to the floor. */
struct ws_warp_timing {
    ws_moment floor;
    ws_ticks latest; /* When all that it has run so far has issued. */
    ws_ticks window; /* The next floor. */
    uint32_t in_window, laps;
    ws_ticks stored[2], accessed[2]; /* In global and in shared memory: the last issue of each. */
    ws_ticks drained;                /* Its stores have reached L2. */
    struct ws_timed_groups groups[WS_GROUP_KINDS];

    ws_moment due;  /* Of its next step, or of the one that it is taking. */
    uint64_t timed; /* How many of its instructions have been. */
    uint64_t slept_cycles;
    bool is_at_barrier, is_polling;
    struct ws_issue now;

    const struct ws_account *account; /* The last that it used. */
    ws_moment *scoreboard;
    struct ws_sm_timing *sm;
    struct ws_scheduler_timing *scheduler;
};

struct ws_slot {
    ws_ticks free_at;
    uint16_t sm, number;
};

struct ws_block_timing {
    struct ws_slot slot;
    bool is_extra; /* It has no slot of its own. */
    ws_ticks start, last_arrival;
    struct ws_timed_mbarrier {
        ws_ticks pending, opened;
    } mbarriers[WS_TIMED_MBARRIERS];
    struct ws_warp_timing warps[];
};

struct ws_scheduler_timing {
    struct ws_calendar resources[WS_BOUND_ISSUE + 1];
};

struct ws_sm_timing {
    struct ws_calendar pipe; /* L1 and shared memory. */
    struct ws_calendar barriers;
    struct ws_calendar inward, outward;
    struct ws_tags l1;
    struct ws_scheduler_timing *schedulers;
    uint32_t partition; /* Of L2. */
};

enum { WS_MOST_PARTITIONS = 4, WS_MOST_SLICES = 128, WS_ATOMIC_QUEUES = 1021 };

/* One allocation holds it and its arrays. */
struct ws_timing {
    size_t bytes, block_bytes;
    const struct ws_gpu_timing *gpu;
    struct ws_accounts *ledger;
    struct ws_profile profile; /* What is known from the start. */
    ws_ticks origin;           /* On the device's clock. */
    uint32_t scoreboard_size;

    struct ws_sm_timing *sms; /* Those that get a block. */
    uint32_t sm_count, scheduler_count, partition_count;
    struct ws_tags l2_tags[WS_MOST_PARTITIONS];
    struct ws_calendar l2, dram;
    struct ws_atomic_queue {
        uint64_t line;
        ws_ticks end, busy;
    } atomic_queues[WS_ATOMIC_QUEUES], slice_queues[WS_MOST_SLICES];
    ws_ticks busiest_atomic_queue;

    struct ws_slot *slots; /* A ring of the free ones, the oldest first. */
    uint32_t slot_count, first_free, free_count;
    ws_ticks next_dispatch;

    struct ws_warp_timing *running;
    ws_ticks last_step; /* When what it did took effect. */
    ws_ticks end;
    double warp_cycles; /* For which warps were resident. */
};

static inline struct ws_warp_timing *ws_timing_of(const struct ws_warp *warp)
{
    return &warp->block->timing->warps[warp->index];
}

/* Counts the wait against the instruction that is running. */
static inline void ws_stall_until(struct ws_warp_timing *warp, ws_moment moment)
{
    if (moment <= warp->latest)
        return;
    warp->now.tally->counters.stalls[ws_reason_of(moment)] += ws_in_cycles(moment - warp->latest);
    warp->latest = moment;
}

/* The same, and nothing that follows may go ahead of it. */
static inline void ws_hold_until(struct ws_warp_timing *warp, ws_moment moment)
{
    ws_stall_until(warp, moment);
    ws_raise(&warp->floor, moment);
}

struct ws_timing *ws_timing_create(struct ws_grid *grid);
const struct ws_account *ws_account_of(struct ws_timing *timing, const struct ws_frame *frame);

/* When the warp could issue its next instruction. */
ws_moment ws_next_issue(struct ws_warp *warp);

/* Each returns when the memory system has done it. */
ws_ticks ws_read_line(struct ws_timing *timing, uint64_t line, unsigned sectors, ws_ticks at);
ws_ticks ws_write_line(struct ws_timing *timing, uint64_t line, unsigned sectors, bool is_whole, ws_ticks at);
ws_ticks ws_update_line(struct ws_timing *timing, const struct ws_line_use *use, ws_ticks at);

/* Books passes of L1 for the running instruction, and returns when the last one starts. */
ws_ticks ws_use_pipe(struct ws_timing *timing, double cycles);

/* An allocation's bytes, by an address that is the same in every run. */
static inline uint64_t ws_cached_address(const struct ws_allocation *allocation, uint64_t offset)
{
    enum { ALLOCATION_SHIFT = 40 };
    return ((allocation->number + 1) << ALLOCATION_SHIFT) + allocation->address % WS_LINE_BYTES + offset;
}

/* For the instruction that has just run: it joins, closes or waits for a group. */
void ws_time_groups(struct ws_warp_timing *warp);

/* NULL if there is nothing certain to say. */
const char *ws_advise_line(const struct ws_tally *tally, const struct ws_counters *launch,
                           struct ws_arena *arena);
const char *ws_advise_launch(const struct ws_grid *grid, const struct ws_profile *profile,
                             struct ws_arena *arena);

#endif
