/* A kernel of tests/sched/kernels.h under a debugger. */
#ifndef WS_TESTS_REWIND_DESK_H
#define WS_TESTS_REWIND_DESK_H

#include "sim/debug.h"
#include "tests/sched/kernels.h"

struct desk {
    struct rig rig;
    struct ws_debugger *debugger; /* NULL for a run without one. */
    uint64_t buffer;
    uint32_t marked_line; /* Of PTX. 0 marks none. */
    uint32_t confirmed;   /* Bit N is set if stops for reason N are confirmed. */
};

struct desk_plan {
    const char *kernel;
    struct rig_launch launch;
    const struct ws_schedule *schedule; /* NULL for the plain one. */
    bool has_second_stream;             /* Which runs the same launch at the same time. */
    bool is_undebugged;
    bool is_timed; /* The timing model takes the place of the plain order. */
};

#define REASON(name) (1u << WS_STOP_##name)

/* With every check. A debugger confirms every stop, and stands before the first instruction. */
bool desk_open(struct desk *desk, struct test *t, struct desk_plan plan);
void desk_close(struct desk *desk);

/* Takes the host's turns, up to a stop of another sort or the end of all work. */
struct ws_stop desk_move(struct desk *desk, struct ws_motion motion);
uint64_t desk_now(const struct desk *desk);
uint32_t desk_word(const struct desk *desk, uint32_t index);
uint32_t desk_register(const struct desk *desk, const char *name);

/* Of all that can be inspected. */
uint64_t desk_state(struct desk *desk);
/* Runs to the end. A digest of the buffer, the output, and the findings with their counts if `with_findings`.
 */
uint64_t desk_finish(struct desk *desk, bool with_findings);

#endif
