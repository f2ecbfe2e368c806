/* The scheduler behind every policy but `plain`.
 *
 * It runs one warp for one step at a time. A step ends just before an access to shared or global memory, so
 * only its first instruction can be one. It also ends when its lanes part, rejoin or wait. Steps are defined
 * on the PTX, so they do not depend on the vector width, the checks or how the kernel was decoded.
 *
 * A policy only ranks the warps that can run, and so cannot be unfair for long. A warp that spins, or has
 * used up its fuel, sleeps. Each change to memory that could end a spin wakes one sleeper, and when nothing
 * can run the round ends and all wake. */
#ifndef WS_SIM_SCHED_SCHEDULER_H
#define WS_SIM_SCHED_SCHEDULER_H

#include "sim/run/grid.h"
#include "sim/sched/conflicts.h"
#include "sim/sched/decide.h"
#include "sim/sched/queue.h"
#include "sim/sched/story.h"

/* The values of a launch's choices. */
enum { WS_BLOCKS_IN_ORDER, WS_BLOCKS_REVERSED /* Any greater value seeds a permutation. */ };
enum { WS_SMS_SPREAD, WS_SMS_PACKED /* Any greater value N uses only N SMs. */ };

/* A residency is twice a number of blocks, plus one if that limit holds even while they wait. */
static inline uint64_t ws_residency(uint64_t blocks, bool is_strict)
{
    return blocks * 2 + is_strict;
}

enum { WS_MOST_PRIORITY_CHANGES = 3 };

/* How one launch is run. */
struct ws_plan {
    uint64_t block_order, residency, sms;

    uint64_t steps;
    uint64_t next_position;   /* In the order of clusters. */
    struct ws_map early;      /* Clusters that a forced switch started before their turn. */
    struct ws_actor stranded; /* A thread that hung until more blocks were let in, if it has a place. */

    /* The policy's own. Odds of N mean one time in N, and 0 means never. */
    uint32_t side_odds, release_odds, drift_odds, hold_odds;
    uint64_t priority_changes[WS_MOST_PRIORITY_CHANGES];
};

/* The values that a policy proposes for the choices within a warp. */
struct ws_lane_wishes {
    uint64_t release, side, drift, lane;
};

typedef WS_VEC(struct ws_warp *) ws_warp_list;

struct ws_scheduler;

/* Any function but `rank` may be NULL. */
struct ws_policy {
    /* Proposes the launch's choices in `grid->plan`, and sets its own fields there. */
    void (*plan)(struct ws_scheduler *scheduler, struct ws_grid *grid);
    /* The warp can run. `has_stepped` if it took the last step. */
    uint64_t (*rank)(struct ws_scheduler *scheduler, struct ws_warp *warp, bool has_stepped);
    /* One of the queue's warps. By default, that of the lowest rank. */
    struct ws_warp *(*pick)(struct ws_scheduler *scheduler);
    struct ws_lane_wishes (*shape)(struct ws_scheduler *scheduler, struct ws_warp *warp);
    /* After every step, whatever became of the warp. */
    void (*review)(struct ws_scheduler *scheduler, struct ws_warp *warp);
    uint32_t delay_odds; /* For a task, when other streams have work. */
};

extern const struct ws_policy ws_round_robin_policy, ws_greedy_policy, ws_reverse_policy, ws_random_policy,
    ws_pct_policy, ws_park_policy, ws_aim_policy, ws_forced_policy;

struct ws_scheduler {
    struct ws_device *device;
    struct ws_schedule schedule;
    const struct ws_policy *policy;
    bool is_timed; /* The timing model takes the place of `plain`, in the launches that are checked. */
    struct ws_random random, dice;
    struct ws_map forced; /* The schedule's choices, by where they fall. */

    WS_VEC(struct ws_grid *) grids;
    struct ws_queue queue;
    ws_warp_list pollers, tired; /* The sleepers. */
    size_t woken_pollers;        /* So many at the front are no longer asleep. */
    uint64_t warps_admitted;
    bool has_advanced; /* A block began or ended in this round. */
    bool is_idle;      /* The last round ended because nothing could run. */

    struct ws_step {
        struct ws_warp *warp; /* NULL between steps. */
        uint64_t signals;     /* The device's, when it began. */
    } step;
    struct ws_warp *current; /* The warp that took the last step, if it can take another. */
    struct ws_choice last;   /* Where that step falls. */
    struct {
        bool is_made;
        uint64_t delay;
    } landing;                             /* That step's choice. It may issue several operations. */
    struct ws_step_access {                /* Its access. */
        const struct ws_access_form *form; /* NULL if it made none to shared or global memory. */
        uint32_t site;
    } access;

    unsigned records;
    struct ws_recording recording;
    struct ws_conflict_finder conflicts;
    struct ws_story story;

    ws_warp_list held;        /* Of the `aim` policy. */
    struct ws_search *search; /* That drives it, or NULL. */
};

struct ws_scheduler *ws_scheduler_create(struct ws_device *device, const struct ws_schedule *schedule,
                                         unsigned records);
/* NULL is ignored. */
void ws_scheduler_destroy(struct ws_scheduler *scheduler);

/* A grid is about to run: checks the schedule's fingerprint, and takes the grid on if it is to be steered. */
void ws_schedule_grid(struct ws_grid *grid);
/* A steered grid ends, finished or not. */
void ws_unschedule_grid(struct ws_grid *grid);

/* Takes the fingerprint at the first launch, and gives the device an error if its schedule has another. */
void ws_check_fingerprint(struct ws_device *device, const struct ws_grid *grid);

/* Runs the steered grids until one has finished, or the round ends. */
enum ws_turn ws_steer(struct ws_scheduler *scheduler);

/* During a halt, the warp has run out of its turn. */
void ws_steer_catch_up(struct ws_scheduler *scheduler, struct ws_warp *warp, bool has_signalled);

/* Whether the schedule steers every launch, and the order of streams. */
static inline bool ws_steers_all(const struct ws_scheduler *scheduler)
{
    return scheduler && scheduler->policy && !scheduler->is_timed &&
           scheduler->schedule.launch == WS_EVERY_LAUNCH;
}

bool ws_delays_task(struct ws_scheduler *scheduler, const struct ws_task *task);

/* Of the step that is being taken. */
void ws_note_step_access(struct ws_warp *warp, const struct ws_access *access);
void ws_search_note_access(struct ws_search *search, const struct ws_warp *warp,
                           const struct ws_access *access);

/* Returns the value that holds. */
uint64_t ws_settle_choice(struct ws_scheduler *scheduler, const struct ws_choice *proposal);

/* Blocks. */

/* Starts blocks up to the grid's residency. */
void ws_admit_blocks(struct ws_scheduler *scheduler, struct ws_grid *grid);
/* Nothing can run. Starts one more block, if any grid may. */
bool ws_admit_extra_block(struct ws_scheduler *scheduler);
bool ws_block_has_started(const struct ws_grid *grid, uint64_t index);
/* The block, started out of turn if need be. NULL if it has ended, or there is no room. */
struct ws_block *ws_summon_block(struct ws_scheduler *scheduler, struct ws_grid *grid, uint64_t index);
/* Lifts the strict limits on residency. `is_stalled` if they are proved to hang the device, which is then a
 * warning if the launch gets to its end. Returns whether there were any. */
bool ws_lift_residency_limits(struct ws_scheduler *scheduler, bool is_stalled);
/* The host is about to act, so a hang that ends from now on proves nothing about the blocks. */
void ws_forget_stranded_threads(struct ws_scheduler *scheduler);
void ws_report_stranded_thread(struct ws_grid *grid);

/* Makes the choices within the warp, and returns the path that takes the step. */
struct ws_path *ws_choose_path(struct ws_scheduler *scheduler, struct ws_warp *warp);

struct ws_trial;
/* ws_trial_run, under a scheduler that the trial then owns. */
enum ws_run_result ws_trial_run_with(struct ws_trial *trial, struct ws_scheduler *scheduler,
                                     struct ws_error *error);
struct ws_device *ws_trial_device(const struct ws_trial *trial);

/* For policies. */

static inline bool ws_one_in(struct ws_scheduler *scheduler, uint32_t odds)
{
    return odds && ws_random_below(&scheduler->random, odds) == 0;
}

/* Keeps to the current warp while it can run. */
struct ws_warp *ws_pick_greedily(struct ws_scheduler *scheduler);
/* As many blocks as the GPU holds. */
void ws_plan_full_residency(struct ws_scheduler *scheduler, struct ws_grid *grid);
/* These two use all the freedom that the ISA leaves, by the seed. */
void ws_plan_freely(struct ws_scheduler *scheduler, struct ws_grid *grid);
struct ws_lane_wishes ws_shape_freely(struct ws_scheduler *scheduler, struct ws_warp *warp);
/* A rank that the warp keeps, drawn when it is first asked for. It is below WS_HELD_RANK. */
uint64_t ws_random_priority(struct ws_scheduler *scheduler, struct ws_warp *warp);
#define WS_HELD_RANK (UINT64_C(1) << 62)

#endif
