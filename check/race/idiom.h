/* Races inside NVIDIA's own headers, which the hardware makes harmless and no user can repair. */
#ifndef WS_CHECK_RACE_IDIOM_H
#define WS_CHECK_RACE_IDIOM_H

#include "check/race/report.h"

bool ws_is_library_idiom(struct ws_race_checker *checker, const struct ws_race *race);

#endif
