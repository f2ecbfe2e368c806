/* Spares the log the reads of a table that a launch goes through many times.
 *
 * A sealed read races with every later write of its launch, and only the launch's end orders it before
 * anything. So another weak read of the same bytes can show nothing new, and the ledger would drop it too. */
#ifndef WS_CHECK_RACE_WITNESS_H
#define WS_CHECK_RACE_WITNESS_H

#include "check/race/log.h"
#include "memory/shadow.h"

/* Of one launch and one region. A zeroed struct has none. */
struct ws_witnesses {
    struct ws_shadow *seen; /* The bytes of sealed reads count as defined. NULL until the first survey. */
    size_t next_survey;     /* A count of the launch's patterns. */
};

void ws_witnesses_free(struct ws_witnesses *witnesses);
/* Forgets those of the launch before. */
void ws_witnesses_begin(struct ws_witnesses *witnesses, uint64_t region_size);

static inline bool ws_survey_is_due(const struct ws_witnesses *witnesses, const struct ws_log *log)
{
    return log->patterns.count - log->earlier_patterns >= witnesses->next_survey;
}

/* Adds sealed reads of the task from the log, when that is due or the log is full. */
void ws_witnesses_survey(struct ws_witnesses *witnesses, const struct ws_log *log,
                         const struct ws_roster *roster, uint32_t task, uint64_t region_size);

/* For a weak read, once there has been a survey. */
bool ws_is_witnessed(const struct ws_witnesses *witnesses, const struct ws_footprint *footprint);

#endif
