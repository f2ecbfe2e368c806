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
    region->proof = WS_BY_LOG;
    ws_log_clear(&region->log);
    ws_ledger_clear(&region->ledger, floor);
}

/* For an access that traits alone cannot clear. Returns whether it may still be logged; if not, it has been
 * checked and stamped. */
bool ws_region_admit(const struct ws_visit *visit);
void ws_region_make_room(const struct ws_visit *visit);

/* Whether the sorts of access in the generation show that none races with this one. */
WS_INLINE bool ws_traits_clear(const struct ws_visit *visit)
{
    const struct ws_race_region *region = visit->region;
    const struct ws_accessor *accessor = visit->footprint.accessor;
    bool is_shared_widely = visit->access->allocation || visit->block->has_peers;
    ws_traits rivals = is_shared_widely ? accessor->distant_rivals : accessor->rivals;
    return region->proof == WS_BY_LOG && !(region->generation & rivals) && accessor->plane != WS_WEAK_WRITES;
}

/* The log has room. */
WS_INLINE void ws_region_log(const struct ws_visit *visit)
{
    visit->region->generation |= visit->footprint.accessor->traits;
    ws_log_add(&visit->region->log, &visit->footprint, visit->region->size);
}

WS_INLINE void ws_region_access(const struct ws_visit *visit)
{
    if (!ws_traits_clear(visit) && !ws_region_admit(visit))
        return;
    if (WS_UNLIKELY(!ws_log_has_room(&visit->region->log, &visit->footprint)))
        ws_region_make_room(visit);
    ws_region_log(visit);
}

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

/* The ids of the task and the block that used it last are about to mean others. */
void ws_global_region_forget_makers(struct ws_global_region *global);

void ws_global_region_drop(struct ws_race_checker *checker, uint64_t allocation_number);
/* Forgets the history of all allocations. */
void ws_global_regions_clear(struct ws_race_checker *checker);

void ws_frontier_add(ws_frontier *frontier, const struct ws_task *task);
bool ws_frontier_precedes(const ws_frontier *frontier, const struct ws_task *task);

#endif
