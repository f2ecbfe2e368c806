/* Copies and fills, as accesses to ranges. They leave no stamps, so one that streams order against all
 * other use of its allocation costs nothing for its size. */
#ifndef WS_CHECK_RACE_TRANSFER_H
#define WS_CHECK_RACE_TRANSFER_H

#include "check/race/state.h"

/* Reports the races of a copy or a fill with all that came before, and remembers it. */
void ws_check_transfer(struct ws_race_checker *checker, const struct ws_running_task *task);

/* Reports the races of a kernel's access with earlier copies and fills. */
void ws_check_against_transfers(const struct ws_visit *visit, struct ws_global_region *global);

#endif
