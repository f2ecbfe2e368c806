/* The command's account of the work that its processes left out. */
#ifndef WS_TOOLS_OMISSIONS_H
#define WS_TOOLS_OMISSIONS_H

#include "tools/results.h"

/* As the JSON report names it. */
const char *ws_omission_cause_name(enum ws_omission_cause cause);
/* WS_OMISSION_CAUSES if there is none. */
enum ws_omission_cause ws_omission_cause_named(const char *name);

/* Sums them by cause and name. */
void ws_results_add_omission(struct ws_results *results, const struct ws_omission *omission);
/* How many times something was left out for this cause. */
uint64_t ws_times_omitted(const struct ws_results *results, enum ws_omission_cause cause);

/* Once all have come: makes the results partial, with a remark on each. */
void ws_conclude_omissions(struct ws_results *results);

#endif
