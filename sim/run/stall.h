/* Proves that a device is stalled: its state comes back, with every warp having had a turn in between.
 *
 * Taking the state costs time, so the watch is on only in bursts, which grow longer and rarer the longer no
 * block ends. Each round of a burst is compared with the burst's first. */
#ifndef WS_SIM_RUN_STALL_H
#define WS_SIM_RUN_STALL_H

#include "base/arena.h"
#include "base/map.h"

struct ws_device;
struct ws_frame;

struct ws_stall_watch {
    uint64_t rounds; /* Since a block or a task last began or ended. */
    uint64_t burst_start;
    bool is_on;
    uint64_t first_state, first_effects;
    uint32_t returns;     /* To the first state. */
    bool overlooks_waits; /* The last state left out the values of a library's wait: see backoff.h. */
    /* While it is on, this follows what strong writes do to memory. Undoing a write restores it. */
    uint64_t memory_digest;

    struct ws_map steering; /* By instruction: the registers that steer the loop around it. */
    struct ws_arena arena;
};

static inline void ws_stall_watch_reset(struct ws_stall_watch *watch)
{
    watch->rounds = watch->burst_start = 0;
    watch->is_on = false;
}

static inline void ws_stall_watch_write(struct ws_stall_watch *watch, const void *at, uint64_t old,
                                        uint64_t new)
{
    watch->memory_digest += ws_hash_mix((uintptr_t)at * UINT64_C(0x9e3779b97f4a7c15), new) -
                            ws_hash_mix((uintptr_t)at * UINT64_C(0x9e3779b97f4a7c15), old);
}

void ws_stall_watch_free(struct ws_stall_watch *watch);

/* Whether the instruction's result can change the course of a loop around it. */
bool ws_result_steers(struct ws_stall_watch *watch, const struct ws_frame *frame, uint32_t pc);

/* To be asked after each round in which nothing began or ended. */
bool ws_device_is_stalled(struct ws_device *device);

#endif
