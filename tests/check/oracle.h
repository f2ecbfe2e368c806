/* The plain race checker that the fast one is compared with. Every thread has a full vector clock, and
 * every access is kept and compared with every other. It shares no code with check/. */
#ifndef WS_TESTS_CHECK_ORACLE_H
#define WS_TESTS_CHECK_ORACLE_H

#include "sim/events.h"

enum { ORACLE_TASKS = 16, ORACLE_BLOCKS = 9, ORACLE_WARPS = 3 };

/* One thread's access, or one row of a transfer. Tasks and blocks count from 0 as they begin. */
struct oracle_access {
    const struct ws_access_form *form; /* NULL for a transfer, which has no block or thread. */
    unsigned task, block, thread;
    bool writes, is_shared;
    uint64_t address, size;
    unsigned actor, tick;
};

struct oracle_race {
    struct oracle_access earlier, later;
    uint64_t address; /* Of one byte. */
    /* An atomic observed the earlier access, and is morally strong with the later. The fast checker lets
     * that atomic stand for the earlier access, as docs/races.md says, so it may miss this race. */
    bool is_relayed;
};

struct oracle_results {
    WS_VEC(struct oracle_race) races;
    /* Conflicts between blocks of one launch that were ordered by acquiring, and by observing. */
    uint64_t acquired, observed;
};

struct oracle;

/* Its `self` is a struct oracle. */
extern const struct ws_observer oracle_observer;

struct oracle *oracle_create(void);
const struct oracle_results *oracle_results(const struct oracle *oracle);

/* Whether it would race with an earlier access, if it acquired nothing. Changes nothing. */
bool oracle_would_race(struct oracle *oracle, void *block, const struct ws_access *access);
/* The same for a copy or a fill that has not begun. */
bool oracle_transfer_would_race(struct oracle *oracle, const struct ws_task *task);

#endif
