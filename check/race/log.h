/* Accesses that cannot race with each other, written down cheaply in case a later one races with them.
 * Most never reach the ledger: a barrier or the host orders them first. */
#ifndef WS_CHECK_RACE_LOG_H
#define WS_CHECK_RACE_LOG_H

#include "check/race/ledger.h"

/* A zeroed struct is an empty log. */
struct ws_log {
    WS_VEC(struct ws_log_run) runs;
    WS_VEC(struct ws_lane_pattern) patterns;
};

/* The room that all of a checker's logs hold. */
struct ws_log_budget {
    size_t bytes;
};

void ws_log_free(struct ws_log *log, struct ws_log_budget *budget);

static inline void ws_log_clear(struct ws_log *log)
{
    log->runs.count = log->patterns.count = 0;
}

/* Whether the logs hold so much that idle ones should be freed. */
bool ws_log_budget_is_tight(const struct ws_log_budget *budget);

/* Returns false, having added nothing, if the log is full and may not grow. Its region has `region_size`
 * bytes. */
bool ws_log_add(struct ws_log *log, struct ws_log_budget *budget, const struct ws_footprint *footprint,
                uint64_t region_size);

/* Moves all its accesses into the ledger. */
void ws_log_flush(struct ws_log *log, struct ws_ledger *ledger, const struct ws_roster *roster);

#endif
