/* Says where warps are and what they wait for: when they are deadlocked, and when the user interrupts. */
#ifndef WS_SIM_RUN_DEADLOCK_H
#define WS_SIM_RUN_DEADLOCK_H

#include "sim/run/grid.h"

/* Every warp of the block that has not exited waits for another. Also raises the fault. */
void ws_report_stuck_block(struct ws_block *block);

typedef WS_VEC(struct ws_block *) ws_block_list;

/* The resident blocks of every running launch. Free the list. */
ws_block_list ws_resident_blocks(const struct ws_device *device);

#endif
