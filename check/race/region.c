#include "check/race/region.h"

#include "check/race/conflict.h"

void ws_region_place(struct ws_race_checker *checker, struct ws_race_region *region, uint64_t address,
                     uint64_t size)
{
    size += address % WS_SECTOR_BYTES;
    uint64_t sectors = size / WS_SECTOR_BYTES + 1;
    if (sectors > region->ledger.sectors) {
        ws_region_free(checker, region);
        region->ledger.sectors = sectors;
    }
    region->address = address - address % WS_SECTOR_BYTES;
    region->size = size;
    region->has_releases = region->has_small_releases = false;
}

static struct ws_log_budget *budget_of(struct ws_race_checker *checker, const struct ws_race_region *region)
{
    return region->address < WS_WINDOW_SIZE ? &checker->shared_log_budget : &checker->log_budget;
}

void ws_region_free(struct ws_race_checker *checker, struct ws_race_region *region)
{
    ws_log_free(&region->log, budget_of(checker, region));
    ws_ledger_free(&region->ledger);
    ws_element_claims_destroy(region->claims);
    region->claims = NULL;
}

static void stop_logging(struct ws_race_checker *checker, struct ws_race_region *region)
{
    ws_log_flush(&region->log, &region->ledger, &checker->roster);
    region->proof = WS_BY_LEDGER;
}

void ws_region_make_room(const struct ws_visit *visit)
{
    struct ws_race_checker *checker = visit->checker;
    struct ws_race_region *region = visit->region;
    while (!ws_log_grow(&region->log, budget_of(checker, region), &visit->footprint, region->size)) {
        if (visit->access->allocation) {
            struct ws_global_region *global = checker->regions.items[visit->access->allocation->number];
            ws_witnesses_survey(&global->witnesses, &region->log, &checker->roster, visit->block->task->id,
                                region->size);
        }
        ws_log_flush(&region->log, &region->ledger, &checker->roster);
    }
}

static bool joins_stripes(void *stripes, const struct ws_footprint *footprint)
{
    return ws_stripes_add(stripes, footprint);
}

static bool begin_stripes(struct ws_race_region *region, const struct ws_roster *roster)
{
    region->stripes = (struct ws_stripes){0};
    return ws_log_replay(&region->log, roster, joins_stripes, &region->stripes);
}

static bool joins_claims(void *claims, const struct ws_footprint *footprint)
{
    return ws_claim_elements(claims, footprint);
}

static bool begin_claims(struct ws_race_region *region, const struct ws_roster *roster)
{
    uint64_t room = region->ledger.sectors * WS_SECTOR_BYTES;
    if (region->size > WS_LARGEST_CLAIMED_REGION)
        return false;
    if (!region->claims)
        region->claims = ws_element_claims_create(room);
    ws_element_claims_clear(region->claims);
    return ws_log_replay(&region->log, roster, joins_claims, region->claims);
}

/* Tries the region's proof, and then each dearer one. */
static bool is_proved(struct ws_race_region *region, const struct ws_roster *roster,
                      const struct ws_footprint *footprint)
{
    if (region->proof == WS_BY_LOG) {
        if (ws_log_is_clear_of(&region->log, roster, region->generation, footprint))
            return true;
        region->proof = WS_BY_STRIPES;
        if (begin_stripes(region, roster) && ws_stripes_add(&region->stripes, footprint))
            return true;
    } else if (region->proof == WS_BY_STRIPES && ws_stripes_add(&region->stripes, footprint)) {
        return true;
    }
    if (region->proof == WS_BY_STRIPES && begin_claims(region, roster))
        region->proof = WS_BY_CLAIMS;
    return region->proof == WS_BY_CLAIMS && ws_claim_elements(region->claims, footprint);
}

bool ws_region_admit(const struct ws_visit *visit)
{
    struct ws_race_region *region = visit->region;
    /* The cheap proofs take a thread's own accesses as ordered. */
    if (visit->footprint.accessor->is_ordinary &&
        is_proved(region, &visit->checker->roster, &visit->footprint))
        return true;
    if (region->proof != WS_BY_LEDGER)
        stop_logging(visit->checker, region);
    ws_check_and_stamp(visit);
    return false;
}

void ws_frontier_add(ws_frontier *frontier, const struct ws_task *task)
{
    WS_VEC_EACH (entry, frontier) {
        if (entry->stream == task->stream) {
            entry->sequence = task->sequence;
            return;
        }
    }
    WS_VEC_PUSH(frontier, (struct ws_frontier_entry){task->stream, task->sequence});
}

bool ws_frontier_precedes(const ws_frontier *frontier, const struct ws_task *task)
{
    WS_VEC_EACH (entry, frontier) {
        if (!ws_clock_covers(&task->after, entry->stream, entry->sequence))
            return false;
    }
    return true;
}

struct ws_global_region *ws_global_region(struct ws_race_checker *checker,
                                          const struct ws_allocation *allocation)
{
    while (checker->regions.count <= allocation->number)
        WS_VEC_PUSH(&checker->regions, NULL);
    struct ws_global_region *global = checker->regions.items[allocation->number];
    if (!global) {
        global = checker->regions.items[allocation->number] = WS_NEW(struct ws_global_region);
        ws_region_place(checker, &global->region, allocation->address, allocation->size);
    }
    if (!global->is_touched) {
        global->is_touched = true;
        ws_region_clear(&global->region, checker->quiet_time);
        WS_VEC_PUSH(&checker->touched, allocation->number);
    }
    return global;
}

/* The log keeps the earlier generations: a task of another stream may yet race with them. */
static void begin_generation(struct ws_global_region *global)
{
    global->region.generation = 0;
    global->region.proof = WS_BY_LOG;
    global->region.log.generation_start = global->region.log.runs.count;
    global->region.log.changed = (struct ws_range){0};
    global->before.count = 0;
    WS_VEC_EACH (entry, &global->launches)
        WS_VEC_PUSH(&global->before, *entry);
}

struct ws_global_region *ws_global_region_enter(struct ws_race_checker *checker,
                                                const struct ws_allocation *allocation,
                                                const struct ws_running_task *task)
{
    struct ws_global_region *global = ws_global_region(checker, allocation);
    if (ws_frontier_precedes(&global->launches, task->task))
        begin_generation(global);
    else if (!ws_frontier_precedes(&global->before, task->task))
        stop_logging(checker, &global->region);
    ws_frontier_add(&global->launches, task->task);
    ws_log_begin_launch(&global->region.log);
    ws_witnesses_begin(&global->witnesses, global->region.size);
    global->task = task->id + 1;
    if (checker->repeats.is_alone)
        WS_VEC_PUSH(&checker->repeats.entered, allocation->number);
    global->has_loose_transfers = !ws_frontier_precedes(&global->transferrers, task->task);
    memset(global->clear_for, 0, sizeof global->clear_for);
    return global;
}

void ws_global_region_forget_makers(struct ws_global_region *global)
{
    global->task = 0;
    global->region.stripes.block = WS_MANY_BLOCKS;
    if (global->region.claims)
        global->region.claims->block = WS_MANY_BLOCKS;
}

void ws_global_region_drop(struct ws_race_checker *checker, uint64_t allocation_number)
{
    struct ws_global_region *global =
        allocation_number < checker->regions.count ? checker->regions.items[allocation_number] : NULL;
    if (!global)
        return;
    ws_region_free(checker, &global->region);
    ws_witnesses_free(&global->witnesses);
    WS_VEC_FREE(&global->launches);
    WS_VEC_FREE(&global->before);
    WS_VEC_FREE(&global->transferrers);
    WS_VEC_FREE(&global->transfers);
    free(global);
    checker->regions.items[allocation_number] = NULL;
}

void ws_global_regions_clear(struct ws_race_checker *checker)
{
    WS_VEC_EACH (number, &checker->touched) {
        struct ws_global_region *global = checker->regions.items[*number];
        if (!global)
            continue;
        global->is_touched = global->region.has_releases = global->region.has_small_releases = false;
        global->task = 0;
        global->launches.count = global->transferrers.count = global->transfers.count = 0;
        if (ws_log_budget_is_tight(&checker->log_budget))
            ws_log_free(&global->region.log, &checker->log_budget);
    }
    checker->touched.count = 0;
}
