/* Weak memory, as the scheduler sees it. A launch under a weak schedule has `grid->is_weak` set. */
#ifndef WS_SIM_WEAK_WEAK_H
#define WS_SIM_WEAK_WEAK_H

#include "sim/run/grid.h"

/* A weak launch begins, before its first block; and ends or is dropped, before its memory is looked at. */
void ws_weak_begin(struct ws_grid *grid);
void ws_weak_end(struct ws_grid *grid);

/* Before each step of a warp of a weak launch. */
void ws_weak_step(struct ws_warp *warp);

/* Every warp polls, waits or has had its share. Buffers drain and caches catch up, so that waits end. */
void ws_weak_settle(struct ws_grid *grid);

#endif
