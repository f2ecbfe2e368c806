/* Order through memory: what strong writes release, and strong reads observe or acquire. */
#ifndef WS_CHECK_RACE_RELEASE_H
#define WS_CHECK_RACE_RELEASE_H

#include "check/race/state.h"

/* Performs the synchronisation of a strong access, lane by lane. Its stamp's time is before `now`. */
void ws_synchronise(const struct ws_visit *visit);

void ws_releases_mark(struct ws_race_checker *checker);
void ws_releases_clear(struct ws_race_checker *checker);
void ws_block_releases_mark(struct ws_knowledge *store, const struct ws_race_block *block);
void ws_block_releases_clear(struct ws_race_block *block);

#endif
