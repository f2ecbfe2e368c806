/* A launch that is running, and its resident blocks. */
#ifndef WS_SIM_RUN_GRID_H
#define WS_SIM_RUN_GRID_H

#include "memory/view.h"
#include "sim/run/warp.h"
#include "sim/state.h"

/* A set of a block's warps: bit N is warp N. */
typedef uint32_t ws_warps;

struct ws_barrier {
    uint32_t arrivals; /* Of warps, since it last opened. */
    ws_warps arrived, waiting;
    uint32_t threads; /* The count that the first to arrive gave, or 0 for the whole block. */
    uint32_t votes, true_votes;
    const struct ws_op *first_op;
    struct ws_place first_place;
    uint32_t first_thread;
};

/* The first thread to skip a barrier at one branch. */
struct ws_desertion {
    const struct ws_branch_op *branch;
    struct ws_place place;
    uint32_t thread;
};

enum { WS_DESERTIONS = 8, WS_ACCESS_SITES = 128 };

/* One block's copy of a shared variable. */
struct ws_shared_store {
    uint32_t address, size;
    uint8_t *bytes;
    struct ws_shadow *shadow;
};

/* An observer's on_access and its arguments, if nobody else need hear of accesses; else zero. */
struct ws_access_listener {
    void (*on_access)(void *self, void *block, const struct ws_access *access);
    void *self, *block;
    bool needs_only_rivals;
};

struct ws_block {
    struct ws_grid *grid;
    struct ws_block_info info;
    uint64_t serial; /* Counts the grid's blocks as they begin. */
    uint32_t sm;
    ws_warps live, ready;
    ws_warps woken; /* Let go by a barrier. The scheduler moves them to `ready`. */
    struct ws_warp *warps;
    uint8_t *bank;

    uint8_t *shared_bytes;
    struct ws_shared_store *shared; /* An empty one, and then one for each variable. */
    struct ws_view view;
    /* By pc. As in a view, a stale one is safe to test. */
    const struct ws_allocation *last_used[WS_ACCESS_SITES];
    struct ws_barrier barriers[WS_BARRIERS];
    uint32_t busy_barriers;                        /* Bit N is set if barrier N has arrivals. */
    struct ws_desertion desertions[WS_DESERTIONS]; /* Since a barrier last opened. */
    uint32_t desertion_count;

    struct ws_block_async async;
    struct ws_block_timing *timing; /* NULL unless the launch is timed. */

    bool has_observers;
    bool is_observed;      /* By them, by a policy or by a scout. */
    bool is_followed;      /* By a policy or by several observers, so no shortcut will do. */
    bool keeps_epochs;     /* Its threads have always waited at one instruction: see sim/decode/epochs.c. */
    bool skips_unrivalled; /* That, and its sole listener needs only rivals. */
    void *observed[WS_MAX_OBSERVERS]; /* What each observer's on_block_begin returned. */
    struct ws_access_listener sole_listener;
};

/* How far a plain round has come. */
struct ws_plain_round {
    size_t next; /* Of the resident blocks: the first of a cluster. */
    enum ws_turn outcome;
    uint64_t end_of_quantum;
    bool is_halted;

    /* Of the pass over that cluster's blocks. */
    uint32_t rank;
    enum ws_turn cluster_pass;
    uint64_t cluster_signals;

    /* Of the pass over that block's warps. */
    ws_warps left;
    enum ws_turn pass;
    uint64_t signals;
};

struct ws_grid {
    struct ws_device *device;
    struct ws_task *task;
    struct ws_kernel *kernel;
    bool is_stopped;
    ws_kinds checks;
    bool tracks_undefined, is_lockstep;
    bool is_steered; /* A policy runs it step by step. */
    bool is_weak;
    struct ws_plan *plan;     /* Of a steered grid. */
    struct ws_timing *timing; /* Of one that the timing model steers. */
    struct ws_scout *scout;   /* Of a private copy that runs blocks ahead: see sim/parallel/scout.h. */

    uint32_t threads_per_block, warps_per_block;
    struct ws_dim3 cluster, clusters; /* The shape of one, and how many there are. */
    uint32_t cluster_size;
    bool is_asynchronous; /* Its kernel is, or its clusters have several blocks. */
    bool wakes_cluster;   /* In the last step: see ws_wake_cluster. */
    uint8_t *constant_bank, *warp_banks;
    struct ws_allocation *workspace; /* Of a cooperative launch. */

    struct ws_shared_variable *shared_variables;
    uint32_t shared_variable_count, shared_bytes;
    uint16_t *shared_map; /* By grain of an address: an index into a block's `shared`. */
    uint32_t shared_end;

    /* The clusters that run, in rising order; NULL for all. Only they are counted and numbered. */
    uint64_t *sample;
    uint64_t block_count, blocks_started, blocks_done;
    uint32_t blocks_per_sm;
    WS_VEC(struct ws_block *) resident; /* Oldest first. */
    WS_VEC(struct ws_block *) spare_blocks;
    struct ws_frame **spare_frames; /* By function index. */

    /* The scheduler's own. */
    struct ws_plain_round round;
    uint64_t quantum;
    uint64_t serial_until, setbacks; /* A count of blocks, and how often scouts have had to give up. */
    uint32_t next_sm;
    uint32_t *sm_blocks; /* How many each SM holds. */
};

#define WS_NOTIFY_BLOCK(block, hook, ...)                                                                   \
    for (unsigned observer = 0; (block)->has_observers && observer < (block)->grid->device->observer_count; \
         observer++) {                                                                                      \
        const struct ws_attached_observer *attached = &(block)->grid->device->observers[observer];          \
        if (attached->hooks->hook)                                                                          \
            attached->hooks->hook(attached->self, (block)->observed[observer], ##__VA_ARGS__);              \
    }

/* If the kernel cannot be simulated, the grid is stopped and the device has an error. */
struct ws_grid *ws_grid_begin(struct ws_device *device, struct ws_task *task);
void ws_grid_end(struct ws_grid *grid);
/* Ends its resident blocks, and frees all its blocks and frames with the lists of them. */
void ws_grid_free_blocks(struct ws_grid *grid);

/* Makes the block with that index resident. */
struct ws_block *ws_block_begin(struct ws_grid *grid, uint64_t index, uint32_t sm);
/* Two parts of that: what all its blocks have in common, and telling the observers of one. */
struct ws_block_info ws_block_info_of(const struct ws_grid *grid);
void ws_introduce_block(struct ws_block *block);
/* The caller takes it off the list of resident blocks. */
void ws_block_end(struct ws_block *block);
/* Only makes spares of it and its frames. */
void ws_block_put_aside(struct ws_block *block);
void ws_block_destroy(struct ws_block *block);

/* Fills a bank of read-only registers. `block` is for the block bank, and `warp` for the warp bank. */
void ws_fill_bank(const struct ws_grid *grid, enum ws_bank bank, uint8_t *bytes, const struct ws_block *block,
                  uint32_t warp);

/* Of any special register but a clock. */
uint64_t ws_special_value(const struct ws_warp *warp, enum ptx_special special, unsigned lane);

/* Computes the rest of a bank that has been filled. */
void ws_derive_bank(const struct ws_grid *grid, enum ws_bank bank, uint8_t *bytes);

/* The caller gives a frame its context, its caller and its depth, and then starts it. */
struct ws_frame *ws_frame_take(struct ws_grid *grid, const struct ws_code *code);
void ws_frame_start(struct ws_warp *warp, struct ws_frame *frame, ws_lanes lanes);
/* Some lanes leave the frame. With the last of them a called frame is given back. */
void ws_frame_leave(struct ws_grid *grid, struct ws_frame *frame, ws_lanes lanes);
void ws_frame_destroy(struct ws_frame *frame);

/* Whether starting a frame that has no undefined register need only set its lanes. */
static inline bool ws_frame_starts_empty(const struct ws_frame *frame)
{
    return !frame->code->zeroed_bytes && !frame->size && !frame->code->unwritten_count;
}

/* Puts each warp of a new block before its first instruction. */
void ws_start_warps(struct ws_block *block);

/* Runs each of these warps until it ends, waits, or has had its share, and raises `outcome` to the greatest
 * of theirs. If the grid stops, it returns the warp that was running and those after it. */
ws_warps ws_take_turns(struct ws_block *block, ws_warps warps, enum ws_turn *outcome);

/* The same in steps, for a steered warp. */

/* Lets the paths that spin run again, and with `is_new_round` those that are tired too. */
void ws_warp_wake(struct ws_warp *warp, bool is_new_round);
/* Whether a path is ready, or can be made so. If not, gives what a turn would have ended with. */
bool ws_warp_can_step(struct ws_warp *warp, enum ws_turn *why_not);
/* The ready leaf that is nearest the top, or NULL. */
struct ws_path *ws_next_path(struct ws_warp *warp);
void ws_warp_step(struct ws_warp *warp, struct ws_path *path);
/* Goes on with a step that was halted. */
void ws_warp_resume_step(struct ws_warp *warp);

/* Runs a ready leaf outside any turn or step, until it ends, waits or is halted. */
void ws_run_out_of_turn(struct ws_warp *warp, struct ws_path *path);

/* Asks the listener, if it is time to. Returns whether the run may go on. */
bool ws_heart_beats(struct ws_grid *grid);

/* Code for GPUs before Volta may count on a warp's lanes keeping together. */
static inline bool ws_lanes_are_independent(const struct ws_grid *grid)
{
    enum { VOLTA = 70 };
    return !grid->is_lockstep && grid->kernel->program->module->architecture >= VOLTA;
}

/* Ends the run of the running path, which has done all before `pc`. Returns NULL for a handler to return. */
static inline const struct ws_op *ws_stop_before(struct ws_warp *warp, uint32_t pc)
{
    struct ws_task *task = warp->task;
    struct ws_path *path = warp->path;
    uint64_t count = pc + warp->count_bias, lanes = ws_lane_count(path->lanes);
    warp->instructions += count;
    task->warp_instructions += count;
    task->thread_instructions += count * lanes;
    path->pc = pc;
    return NULL;
}

/* The same for a path that has issued `op`, and is to issue it again. */
static inline const struct ws_op *ws_stop_to_retry(struct ws_warp *warp, const struct ws_op *op)
{
    warp->block->grid->device->retries++;
    return ws_stop_before(warp, op->pc);
}

/* The same for a path that has issued `op`, and stays at it to wait. */
static inline const struct ws_op *ws_wait_at(struct ws_warp *warp, const struct ws_op *op,
                                             enum ws_path_state state)
{
    struct ws_path *path = warp->path;
    uint32_t pc = op->pc;
    ws_stop_before(warp, pc + 1);
    path->pc = pc;
    path->state = state;
    path->waiting_op = op;
    warp->is_gathering |= state == WS_PATH_GATHERING;
    return NULL;
}

/* Makes a path that has stopped yield to others. */
void ws_rest(struct ws_warp *warp, struct ws_path *path);

/* The running path waits at `op` for another warp to act, and then runs it afresh. Returns NULL. */
static inline const struct ws_op *ws_try_again_later(struct ws_warp *warp, const struct ws_op *op)
{
    ws_stop_to_retry(warp, op);
    warp->polled_place = ws_place_of(warp, op);
    warp->polled_address = 0;
    warp->has_polled = true;
    warp->polls_host = false;
    ws_rest(warp, warp->path);
    return NULL;
}

/* Performs each gathering instruction whose lanes have all come. */
void ws_complete_gathers(struct ws_warp *warp);
/* No more lanes can come. Reports why, and returns whether the warp can go on regardless. */
bool ws_give_up_gathering(struct ws_warp *warp);

/* Of a path that waits at a barrier, or gathers for one. */
uint32_t ws_barrier_number(const struct ws_warp *warp, const struct ws_path *path);
/* Lets the warp arrive if its lanes have all gathered at one barrier. */
void ws_try_barrier(struct ws_warp *warp);
/* Reports a warp whose lanes have gathered at different barriers. */
void ws_report_split_barriers(struct ws_warp *warp);
/* Opens the barriers that waited only for a warp that has now exited. */
void ws_recount_barriers(struct ws_block *block);

/* How many of its blocks the GPU holds at once, in whole clusters. */
static inline uint64_t ws_grid_capacity(const struct ws_grid *grid)
{
    uint64_t blocks = (uint64_t)grid->device->options.gpu->sm_count * grid->blocks_per_sm;
    return blocks - blocks % grid->cluster_size;
}

/* Whether a block is left to start, and the GPU has room for it. */
static inline bool ws_grid_has_room(const struct ws_grid *grid)
{
    return grid->blocks_started < grid->block_count && grid->resident.count < ws_grid_capacity(grid);
}

static inline bool ws_grid_is_finished(const struct ws_grid *grid)
{
    return grid->blocks_done == grid->block_count;
}

static inline bool ws_checks(const struct ws_grid *grid, enum ws_kind kind)
{
    return grid->checks & WS_KIND_BIT(kind);
}

#endif
