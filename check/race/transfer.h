/* Copies, fills and a kernel's frees, as accesses to ranges. They leave no stamps, so a copy or a fill that
 * streams order against all other use of its allocation costs nothing for its size. */
#ifndef WS_CHECK_RACE_TRANSFER_H
#define WS_CHECK_RACE_TRANSFER_H

#include "check/race/state.h"

/* Reports the races of a copy or a fill with all that came before, and remembers it. */
void ws_check_transfer(struct ws_race_checker *checker, const struct ws_running_task *task);

/* Reports the races of a `free`, as a write to the whole allocation. There is nothing to remember: any later
 * access is a fault. */
void ws_check_free(struct ws_race_checker *checker, const struct ws_race_block *block,
                   const struct ws_heap_free *event);

/* Reports the races of a kernel's access with earlier copies and fills. */
void ws_check_against_transfers(const struct ws_visit *visit, struct ws_global_region *global);

#endif
