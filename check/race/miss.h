/* Under weak memory, a race that has given an old value gets a note that says how. A miss is no finding of
 * its own, since strong accesses may miss each other in a correct program. */
#ifndef WS_CHECK_RACE_MISS_H
#define WS_CHECK_RACE_MISS_H

#include "check/race/state.h"

void ws_note_miss(struct ws_race_checker *checker, const struct ws_miss *miss);

/* Gives a new finding the note of the first miss between its lines, if there has been one. */
void ws_add_miss_note(struct ws_race_checker *checker, struct ws_finding *finding);

#endif
