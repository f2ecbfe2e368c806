/* Finds the stamps that others make needless. It asks no thread what it knows, so it can run at any time. */
#ifndef WS_CHECK_RACE_PRUNE_H
#define WS_CHECK_RACE_PRUNE_H

#include "check/race/ledger.h"

/* For two stamps of one plane: whether, on the bytes they share, what races with the older races with the
 * newer. It may say no when it does. */
bool ws_supersedes(const struct ws_roster *roster, const struct ws_stamp *newer,
                   const struct ws_stamp *older);

/* These take the bytes from needless stamps. The caller compacts the list. */
void ws_prune(struct ws_stamp_list *list, const struct ws_roster *roster);
/* A strong read also orders the sector's strong writes that it observed, so fewer of them can go. */
void ws_prune_strong_reads(struct ws_stamp_list *list, const struct ws_roster *roster,
                           struct ws_stamps writes);

#endif
