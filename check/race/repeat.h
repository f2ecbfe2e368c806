/* Keeps a loop of launches, which the host does not wait for, from filling the memory.
 *
 * If a launch makes exactly the accesses of an earlier one of its stream, whatever could race with the
 * earlier races with the later too. So the later takes the other's place in the roster, and the other's
 * accesses leave the logs. It must have run alone, and have left nothing but logs. */
#ifndef WS_CHECK_RACE_REPEAT_H
#define WS_CHECK_RACE_REPEAT_H

#include "base/vec.h"

/* What one launch has added to the checker. */
struct ws_launch_record {
    uint32_t task;
    uint32_t first_block, block_count;
    uint32_t first_trail, trail_count;
    uint64_t began, ended; /* Its accesses have times from the first up to the second. */
    uint64_t run_count;    /* In all logs. */
};

enum { WS_LONGEST_LAUNCH_CYCLE = 32 };

struct ws_repeats {
    struct ws_launch_record current;
    bool is_alone;                          /* No other task has run beside the current one. */
    WS_VEC(uint64_t) entered;               /* The numbers of the allocations that it has used. */
    WS_VEC(struct ws_launch_record) recent; /* Oldest first. */
};

struct ws_race_checker;

/* The task is the roster's last. */
void ws_repeats_note_begin(struct ws_race_checker *checker);
/* The task no longer runs. */
void ws_repeats_note_end(struct ws_race_checker *checker);

#endif
