/* The options for work that is sized for a GPU, and what a process says that it has left out. */
#ifndef WS_TOOLS_OMISSION_H
#define WS_TOOLS_OMISSION_H

#include <stdbool.h>
#include <stdint.h>

/* Each is 0 unless it is given. */
struct ws_limits {
    uint64_t launches_per_shape, stop_after, blocks;
    uint64_t milliseconds; /* From `--time`, unless that bounds a campaign. */
    uint64_t deadline;     /* On the clock of ws_milliseconds_now, once the program has started. */
    bool skips_others;     /* Routines, and launches that `--kernel` or `--launch` pass over. */
};

enum ws_omission_cause {
    WS_OMITTED_OTHER_LAUNCH,
    WS_OMITTED_OTHER_CALL,
    WS_OMITTED_REPEAT,
    WS_OMITTED_CALL,
    WS_OMITTED_BLOCKS,
    WS_OMITTED_GIVEN_UP,
    WS_OMITTED_FINDING,
    WS_OMITTED_AFTER_COUNT,
    WS_OMITTED_AFTER_TIME,
    WS_OMISSION_CAUSES
};

struct ws_omission {
    uint32_t cause;
    const char *name; /* Of the kernel or the call. NULL if there is none. */
    uint64_t count, blocks;
};

#endif
