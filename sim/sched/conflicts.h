/* Finds the pairs of instructions whose order a schedule could usefully change. Only atomic and volatile
 * accesses count: any other conflict is either ordered, or a race that one run finds. */
#ifndef WS_SIM_SCHED_CONFLICTS_H
#define WS_SIM_SCHED_CONFLICTS_H

#include "sim/run/warp.h"
#include "sim/schedule.h"

enum { WS_SITE_BITS = 24 };

/* Never 0. */
static inline uint32_t ws_site_number(const struct ws_code *code, uint32_t pc)
{
    return (code->first_site + pc) % (uint32_t)ws_bit_mask(WS_SITE_BITS) + 1;
}

enum { WS_SITES_PER_WORD = 4 };

struct ws_word_history {
    struct {
        uint32_t site;
        bool writes;
        uint64_t warp; /* Its serial number. */
    } recent[WS_SITES_PER_WORD];
    uint32_t count;
};

struct ws_conflict_finder {
    struct ws_map words; /* By address: an index into `histories`, counted from 1. */
    WS_VEC(struct ws_word_history) histories;
    struct ws_map pairs;
};

void ws_find_conflicts(struct ws_conflict_finder *finder, const struct ws_warp *warp,
                       const struct ws_access *access, struct ws_recording *recording);
/* What comes from now on is ordered after all accesses so far. */
void ws_conflict_finder_forget(struct ws_conflict_finder *finder);
void ws_conflict_finder_free(struct ws_conflict_finder *finder);

/* A number for a lane's first byte that no other byte has, whichever block's shared memory it is in. */
uint64_t ws_byte_identity(const struct ws_warp *warp, const struct ws_access *access, unsigned lane);

#endif
