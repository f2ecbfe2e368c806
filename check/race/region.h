/* Keeps the history of shared variables and allocations, and decides which accesses need a real check. */
#ifndef WS_CHECK_RACE_REGION_H
#define WS_CHECK_RACE_REGION_H

#include "check/race/state.h"

/* Makes a zeroed or a used region stand for these bytes. */
void ws_region_place(struct ws_race_checker *checker, struct ws_race_region *region, uint64_t address,
                     uint64_t size);
void ws_region_free(struct ws_race_checker *checker, struct ws_race_region *region);

/* Forgets all accesses, which are before `floor`. */
static inline void ws_region_clear(struct ws_race_region *region, uint64_t floor)
{
    region->generation = 0;
    region->skips_log = false;
    ws_log_clear(&region->log);
    ws_ledger_clear(&region->ledger, floor);
}

void ws_region_access(const struct ws_visit *visit);

/* The allocation's region, which from now on has history. */
struct ws_global_region *ws_global_region(struct ws_race_checker *checker,
                                          const struct ws_allocation *allocation);

/* The same, made ready for accesses by this launch. */
struct ws_global_region *ws_global_region_enter(struct ws_race_checker *checker,
                                                const struct ws_allocation *allocation,
                                                const struct ws_running_task *task);

WS_INLINE struct ws_global_region *ws_global_region_for(struct ws_race_checker *checker,
                                                        const struct ws_allocation *allocation,
                                                        const struct ws_running_task *task)
{
    struct ws_global_region *global =
        allocation->number < checker->regions.count ? checker->regions.items[allocation->number] : NULL;
    return WS_LIKELY(global && global->task == task->id + 1)
               ? global
               : ws_global_region_enter(checker, allocation, task);
}

void ws_global_region_drop(struct ws_race_checker *checker, uint64_t allocation_number);
/* Forgets the history of all allocations. */
void ws_global_regions_clear(struct ws_race_checker *checker);

void ws_frontier_add(ws_frontier *frontier, const struct ws_task *task);
bool ws_frontier_precedes(const ws_frontier *frontier, const struct ws_task *task);

#endif
