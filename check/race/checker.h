/* The race checker, as an observer of a device. docs/races.md has its rules, and a map of this folder. */
#ifndef WS_CHECK_RACE_CHECKER_H
#define WS_CHECK_RACE_CHECKER_H

#include "sim/events.h"

extern const struct ws_observer ws_race_observer;

/* The `self` of the observer's hooks. `on_detach` frees it. */
struct ws_race_checker *ws_race_checker_create(struct ws_findings *findings);

#endif
