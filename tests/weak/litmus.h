/* Runs a few threads of PTX under weak schedules.
 *
 * `x`, `y` and `z` are the addresses of words in global memory, which start as 0, and `s` is a word in shared
 * memory. Threads leave their results in the registers `a` to `d`, and may use `t`, the wide `w` and the
 * predicate `p`. Thread N is on line LITMUS_FIRST_LINE + N. */
#ifndef WS_TESTS_WEAK_LITMUS_H
#define WS_TESTS_WEAK_LITMUS_H

#include "sim/schedule.h"
#include "tests/sim/rig.h"

enum { LITMUS_THREADS = 4, LITMUS_FIRST_LINE = 3 };

struct litmus {
    const char *const *threads; /* LITMUS_THREADS of them, of which the last may be NULL. */
    const char *blocks;         /* A digit for each thread: its block. Each is lane 0 of a warp of its own. */
    const char *scope;          /* What `@@` in a thread stands for. */
    ws_kinds checks;
    enum ws_memory_kind memory;
    bool leaves_x_undefined;
};

struct litmus_rig {
    struct rig rig;
    struct rig_launch launch;
    struct ws_allocation *memory;
    bool leaves_x_undefined;
};

/* As rig_open. Close it with rig_close. */
bool litmus_open(struct litmus_rig *rig, struct test *t, struct litmus litmus);

void litmus_run(struct litmus_rig *rig, const struct ws_schedule *schedule, unsigned records);

/* Whether the last run gave an outcome such as "a=1 b=0 x=2". */
bool litmus_gave(const struct litmus_rig *rig, const char *outcome);

/* Runs random weak schedules until one gives the outcome, which may be NULL, and returns whether one did.
 * Their choices are recorded. */
bool litmus_finds(struct litmus_rig *rig, const char *outcome, unsigned schedules);

#endif
