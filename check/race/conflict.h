/* Compares an access with the stamps in its way. */
#ifndef WS_CHECK_RACE_CONFLICT_H
#define WS_CHECK_RACE_CONFLICT_H

#include "check/race/state.h"

/* Reports its races with what the region's ledger holds, and adds its own stamps. */
void ws_check_and_stamp(const struct ws_visit *visit);

#endif
