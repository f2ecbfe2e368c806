/* Holds a process to the user's limits on work, and tells the command what that leaves out. */
#ifndef WS_TOOLS_BUDGET_H
#define WS_TOOLS_BUDGET_H

#include "tools/selection.h"
#include "tools/uplink.h"

struct ws_budget {
    struct ws_uplink *uplink;
    struct ws_selection *selection;
    struct ws_map runs_by_shape;
    struct ws_map counting_kernels; /* Those that the user has been told of. */
    uint64_t checked_launches;
    bool is_spent; /* No more launches begin, and the process is to end. */
    bool is_out_of_time;
};

/* The first two fields are set. It does nothing if no limit is given. */
void ws_budget_attach(struct ws_budget *budget, struct ws_device *device);

/* Whether `--time` has run out. `kernel` is the one that is running, or is about to. */
bool ws_budget_times_out(struct ws_budget *budget, const char *kernel, uint64_t blocks_left);

void ws_budget_count_withheld(struct ws_budget *budget, const struct ws_finding *finding);

#endif
