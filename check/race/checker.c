#include "check/race/checker.h"

#include "check/race/cluster.h"
#include "check/race/idiom.h"
#include "check/race/lifetime.h"
#include "check/race/miss.h"
#include "check/race/order.h"
#include "check/race/proxy.h"
#include "check/race/region.h"
#include "check/race/release.h"
#include "check/race/transfer.h"

struct ws_race_checker *ws_race_checker_create(struct ws_findings *findings)
{
    struct ws_race_checker *checker = WS_NEW(struct ws_race_checker);
    checker->findings = findings;
    checker->now = checker->quiet_time = 1;
    return checker;
}

/* Each hook that can add knowledge calls this first, while all maps in use are in the checker's state. */
static void collect_garbage(struct ws_race_checker *checker)
{
    if (WS_LIKELY(!ws_knowledge_wants_sweep(&checker->knowledge)))
        return;
    ws_lifetimes_mark(checker);
    ws_releases_mark(checker);
    ws_knowledge_sweep(&checker->knowledge);
}

static void on_task_begin(void *self, const struct ws_task *task)
{
    collect_garbage(self);
    const struct ws_running_task *running = ws_race_task_begin(self, task);
    if (task->kind != WS_TASK_LAUNCH)
        ws_check_transfer(self, running);
}

static void on_task_end(void *self, const struct ws_task *task)
{
    ws_race_task_end(self, task);
}

static void on_quiet(void *self)
{
    struct ws_race_checker *checker = self;
    checker->quiet_time = ++checker->now;
    ws_global_regions_clear(checker);
    ws_releases_clear(checker);
    ws_lifetimes_clear(checker);
}

static void on_free(void *self, const struct ws_allocation *allocation)
{
    ws_global_region_drop(self, allocation->number);
}

static void *on_block_begin(void *self, const struct ws_block_info *info)
{
    return ws_race_block_begin(self, info);
}

static void on_block_end(void *self, void *block)
{
    ws_race_block_end(self, block);
}

WS_INLINE struct ws_race_region *shared_region(struct ws_race_block *block, uint32_t variable)
{
    struct ws_race_region *region = &block->shared.items[variable];
    if (region->ledger.floor != block->shared_floor)
        ws_region_clear(region, block->shared_floor);
    return region;
}

/* The fields are set one by one, in place: building a struct and copying it stalled the host's store
 * forwarding, and took four times as long. */
WS_INLINE void find_maker(struct ws_visit *visit)
{
    const struct ws_access *access = visit->access;
    const struct ws_accessor *accessor = ws_accessor_of(&visit->checker->roster.accessors, access);
    if (WS_UNLIKELY(accessor->fenced) && visit->warp->fenced & access->lanes)
        accessor = accessor->fenced;

    struct ws_footprint *footprint = &visit->footprint;
    footprint->accessor = accessor;
    footprint->time = visit->checker->now;
    footprint->block = visit->block->id;
    footprint->warp = access->warp;
    footprint->lanes = access->lanes;
    footprint->length = 0;
}

/* `address` is that of the variable or the allocation. */
WS_INLINE void find_lanes(struct ws_visit *visit, uint64_t address)
{
    const struct ws_access *access = visit->access;
    struct ws_footprint *footprint = &visit->footprint;
    footprint->base = access->base + address % WS_SECTOR_BYTES;
    footprint->offsets = access->offsets;
    if (access->consecutive || !(access->lanes & (access->lanes - 1))) {
        unsigned first = ws_first_lane(access->lanes);
        footprint->base += (uint64_t)access->offsets[first] - (first << footprint->accessor->size_log2);
        footprint->offsets = NULL;
    }
}

WS_INLINE void check_access(const struct ws_visit *visit, struct ws_global_region *global)
{
    if (global && WS_UNLIKELY(global->has_loose_transfers))
        ws_check_against_transfers(visit, global);
    ws_region_access(visit);
}

/* It acquires before it is checked, and its own release covers it. */
static void check_strong_access(struct ws_visit *visit, struct ws_global_region *global, bool is_cleared)
{
    struct ws_footprint *footprint = &visit->footprint;
    collect_garbage(visit->checker);
    visit->checker->now += 2;
    footprint->time = visit->checker->now - 1;
    if (ws_may_synchronise(visit))
        ws_synchronise(visit);
    if (!is_cleared)
        check_access(visit, global);
    ws_trail_access(&visit->warp->trail, footprint, visit->region->address, global != NULL);
    visit->block->has_trail = true;
}

/* Returns the allocation's region, or NULL in shared memory. */
WS_INLINE struct ws_global_region *begin_visit(struct ws_visit *visit, struct ws_race_checker *checker,
                                               struct ws_race_block *block, const struct ws_access *access)
{
    struct ws_global_region *global =
        access->allocation ? ws_global_region_for(checker, access->allocation, block->task) : NULL;
    visit->checker = checker;
    visit->block = block;
    visit->owner = WS_UNLIKELY(access->peer) ? block->cluster->blocks[access->peer - 1] : block;
    visit->warp = &block->warps[access->warp];
    visit->access = access;
    visit->region = global ? &global->region : shared_region(visit->owner, access->shared_variable);
    find_maker(visit);
    return global;
}

WS_INLINE uint64_t address_of(const struct ws_visit *visit)
{
    const struct ws_access *access = visit->access;
    return access->allocation ? access->allocation->address
                              : visit->block->variables[access->shared_variable].address;
}

WS_INLINE bool may_be_witnessed(const struct ws_global_region *global)
{
    return global->witnesses.seen || ws_survey_is_due(&global->witnesses, &global->region.log);
}

__attribute__((noinline)) static bool is_witnessed(const struct ws_race_checker *checker,
                                                   struct ws_global_region *global,
                                                   struct ws_footprint footprint)
{
    const struct ws_race_region *region = &global->region;
    if (ws_survey_is_due(&global->witnesses, &region->log))
        ws_witnesses_survey(&global->witnesses, &region->log, &checker->roster, global->task - 1,
                            region->size);
    return ws_is_witnessed(&global->witnesses, &footprint);
}

/* All that most reads need. No call sees this visit, so it stays in the host's registers. */
WS_INLINE bool try_to_log(struct ws_race_checker *checker, struct ws_race_block *block,
                          const struct ws_access *access)
{
    struct ws_visit visit;
    struct ws_global_region *global = begin_visit(&visit, checker, block, access);
    const struct ws_race_region *region = visit.region;
    if ((global && global->has_loose_transfers) || region->proof != WS_BY_LOG)
        return false;
    find_lanes(&visit, address_of(&visit));
    if (!ws_traits_clear(&visit) && !ws_log_misses_changes(&region->log, &visit.footprint))
        return false;
    if (global && may_be_witnessed(global) && is_witnessed(checker, global, visit.footprint))
        return true;
    if (!ws_log_has_room(&region->log, &visit.footprint))
        return false;
    ws_region_log(&visit);
    return true;
}

/* One that a deputy has cleared still numbers its accessor, takes its time and leaves its trail. */
WS_INLINE void visit_access(void *self, void *block, const struct ws_access *access, bool is_cleared)
{
    struct ws_visit visit;
    struct ws_access narrowed;
    if (WS_UNLIKELY(access->form->replica_bits)) {
        narrowed = ws_without_replicas(access);
        access = &narrowed;
        if (!access->lanes)
            return;
    }
    struct ws_global_region *global = begin_visit(&visit, self, block, access);
    find_lanes(&visit, address_of(&visit));
    if (ws_is_strong(visit.footprint.accessor)) {
        check_strong_access(&visit, global, is_cleared);
    } else if (!is_cleared) {
        if (visit.footprint.accessor->plane == WS_WEAK_WRITES)
            visit.warp->fenced &= ~access->lanes;
        check_access(&visit, global);
    }
    if (WS_UNLIKELY(visit.owner != visit.block))
        ws_check_visitor(&visit);
}

__attribute__((noinline)) static void check_in_full(void *self, void *block, const struct ws_access *access)
{
    visit_access(self, block, access, false);
}

static void on_access(void *self, void *block, const struct ws_access *access)
{
    const struct ws_access_form *form = access->form;
    bool is_plain_read =
        form->kind == WS_READ && form->scope == WS_SCOPE_NONE && !form->replica_bits && !access->peer;
    if (!is_plain_read || !try_to_log(self, block, access))
        check_in_full(self, block, access);
}

static void on_cleared_access(void *self, void *block, const struct ws_access *access)
{
    visit_access(self, block, access, true);
}

static void *create_deputy(void *self __attribute__((unused)), struct ws_findings *findings)
{
    return ws_race_checker_create(findings);
}

static void check_runs(struct ws_visit *visit, struct ws_global_region *global,
                       const struct ws_async_access *event)
{
    const struct ws_access_form *form = event->access.form;
    visit->footprint.offsets = NULL;
    for (const struct ws_byte_run *run = event->runs; run < event->runs + event->run_count; run++) {
        for (uint32_t at = 0; at < run->size; at += WS_LONGEST_FOOTPRINT) {
            visit->footprint.base = address_of(visit) % WS_SECTOR_BYTES + run->offset + at;
            visit->footprint.length = WS_MIN(run->size - at, WS_LONGEST_FOOTPRINT);
            check_access(visit, global);
            if (form->proxy != WS_PROXY_GENERIC && form->kind != WS_WRITE)
                ws_check_proxy(visit);
        }
    }
}

static void on_async_issue(void *self, void *block_state, const struct ws_async_access *event)
{
    struct ws_race_block *block = block_state;
    const struct ws_access_form *form = event->access.form;
    collect_garbage(self);
    /* The whole warp issues a `wgmma`, so that follows what any of its lanes knows. */
    if (form->engine == WS_ENGINE_WARPGROUP)
        ws_order_warp_sync(self, block, event->access.warp, block->warps[event->access.warp].lanes);
    struct ws_visit visit;
    struct ws_global_region *global = begin_visit(&visit, self, block, &event->access);
    visit.footprint.block = ws_engine_of(self, block, form->engine, event->mbarrier);
    if (form->is_bulk) {
        check_runs(&visit, global, event);
    } else {
        find_lanes(&visit, address_of(&visit));
        check_access(&visit, global);
    }
    bool may_outlast = form->proxy == WS_PROXY_ASYNC && form->engine != WS_ENGINE_WARPGROUP;
    if (!global && (visit.owner != block || may_outlast))
        ws_check_visitor(&visit);
}

static void on_group(void *self, void *block, const struct ws_group_step *step)
{
    collect_garbage(self);
    ws_order_group(self, block, step);
}

static void on_mbarrier(void *self, void *block, const struct ws_sync_step *step)
{
    collect_garbage(self);
    ws_order_mbarrier(self, block, step);
}

static void on_cluster(void *self, void *block, const struct ws_sync_step *step)
{
    collect_garbage(self);
    ws_order_cluster(self, block, step);
}

static void on_special_fence(void *self, void *block, const struct ws_special_fence *fence)
{
    collect_garbage(self);
    ws_order_special_fence(self, block, fence);
}

static void on_heap_free(void *self, void *block, const struct ws_heap_free *event)
{
    ws_check_free(self, block, event);
}

static void on_miss(void *self, void *block __attribute__((unused)), const struct ws_miss *miss)
{
    ws_note_miss(self, miss);
}

static void on_fence(void *self, void *block_state, const struct ws_fence *fence)
{
    struct ws_race_checker *checker = self;
    struct ws_race_block *block = block_state;
    collect_garbage(checker);
    ws_order_fence(checker, block, fence);
    ws_trail_fence(&block->warps[fence->warp].trail, fence, checker->now);
    block->has_trail = true;
}

static void on_warp_sync(void *self, void *block, uint32_t warp, ws_lanes lanes)
{
    collect_garbage(self);
    ws_order_warp_sync(self, block, warp, lanes);
}

static void on_barrier_arrive(void *self, void *block, uint32_t barrier, uint32_t warp, ws_lanes lanes)
{
    collect_garbage(self);
    ws_order_arrive(self, block, barrier, warp, lanes);
}

static void on_barrier_open(void *self, void *block, const struct ws_barrier_opening *opening)
{
    collect_garbage(self);
    ws_order_open(self, block, opening);
}

static void on_detach(void *self)
{
    struct ws_race_checker *checker = self;
    for (uint64_t number = 0; number < checker->regions.count; number++)
        ws_global_region_drop(checker, number);
    WS_VEC_FREE(&checker->regions);
    WS_VEC_FREE(&checker->touched);
    ws_releases_clear(checker);
    ws_lifetimes_free(checker);
    ws_accessors_free(&checker->roster.accessors);
    ws_knowledge_free(&checker->knowledge);
    WS_VEC_FREE(&checker->sources);
    ws_map_free(&checker->rank_by_key);
    ws_map_free(&checker->miss_by_key);
    free(checker);
}

const struct ws_observer ws_race_observer = {
    .on_task_begin = on_task_begin,
    .on_task_end = on_task_end,
    .on_quiet = on_quiet,
    .on_free = on_free,
    .on_block_begin = on_block_begin,
    .on_block_end = on_block_end,
    .on_access = on_access,
    .needs_only_rivals = true,
    .on_async_issue = on_async_issue,
    .on_group = on_group,
    .on_mbarrier = on_mbarrier,
    .on_cluster = on_cluster,
    .on_special_fence = on_special_fence,
    .on_heap_free = on_heap_free,
    .on_miss = on_miss,
    .on_fence = on_fence,
    .on_warp_sync = on_warp_sync,
    .on_barrier_arrive = on_barrier_arrive,
    .on_barrier_open = on_barrier_open,
    .create_deputy = create_deputy,
    .on_cleared_access = on_cleared_access,
    .on_detach = on_detach,
};
