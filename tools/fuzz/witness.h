/* A session's part in schedules: it makes the device follow the command's token, and sends the evidence that
 * the probe asks for. It sends it as the run goes, since the program may crash at any time. */
#ifndef WS_TOOLS_FUZZ_WITNESS_H
#define WS_TOOLS_FUZZ_WITNESS_H

#include "sim/events.h"
#include "sim/schedule.h"
#include "tools/uplink.h"

struct ws_witness {
    struct ws_uplink *uplink;
    struct ws_device *device;
    struct ws_findings *findings;
    struct ws_schedule schedule;
    struct ws_probe probe;
    bool is_trying; /* Its launches are trials, and no part of the program's run. */

    struct ws_run_state told_state;
    size_t told_choices, told_conflicts;
    unsigned delays;

    /* These belong to stores.c. */
    WS_VEC(const struct ws_allocation *) buffers; /* NULL once freed. */
    struct ws_map buffer_numbers;                 /* By the number of an allocation. */
    WS_VEC(struct ws_launch_stores *) launches;
    uint64_t told_stores;
};

/* The caller has filled in the first three members. Comes after the checkers, and before any work. */
enum ws_status ws_witness_start(struct ws_witness *witness, struct ws_error *error);

/* Sends any amount, in parts that hold whole items. */
void ws_witness_tell(struct ws_witness *witness, enum ws_evidence_kind kind, const void *items, size_t count,
                     size_t item_size);

/* Sends what is new of the recording, and the state with what `more` adds to it. */
void ws_witness_catch_up(struct ws_witness *witness, struct ws_run_state more);

/* Takes what kernels have printed, if that is evidence. */
void ws_witness_take_output(struct ws_witness *witness);

/* Ends the process if the launch has passed the probe's limit. */
void ws_witness_watch(struct ws_witness *witness, const struct ws_progress *progress);

/* The time between two events, as the program is to see it. */
int64_t ws_witness_elapsed(const struct ws_witness *witness, int64_t nanoseconds);

#endif
