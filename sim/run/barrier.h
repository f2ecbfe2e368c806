/* What a block's barriers and the findings about them share. */
#ifndef WS_SIM_RUN_BARRIER_H
#define WS_SIM_RUN_BARRIER_H

#include "sim/run/grid.h"

/* Whether the path waits at a barrier for the other lanes of its warp. */
bool ws_gathers_at_barrier(const struct ws_path *path);

/* `threads` is the count that the path gives, or 0 for the whole block. */
void ws_check_arrival(const struct ws_warp *warp, const struct ws_path *path, uint32_t number,
                      uint32_t threads);

void ws_report_second_arrival(const struct ws_warp *warp, const struct ws_path *path, uint32_t number);

/* As the barrier opens. Reports nothing unless it is the one that was skipped. */
void ws_report_desertion(const struct ws_block *block, const struct ws_barrier *barrier,
                         const struct ws_desertion *desertion);

#endif
