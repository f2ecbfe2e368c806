/* Says why two accesses are not ordered, and what would order them. */
#ifndef WS_CHECK_RACE_DIAGNOSIS_H
#define WS_CHECK_RACE_DIAGNOSIS_H

#include "check/race/report.h"

/* Gives the finding its cause, notes and help. Its first two sites are the parties, and `earlier` is the
 * index of the earlier one. */
void ws_diagnose(struct ws_race_checker *checker, const struct ws_race *race, unsigned earlier,
                 struct ws_finding *finding);

#endif
