#include "sim/omit/omitter.h"

#include "sim/omit.h"
#include "sim/omit/sample.h"
#include "sim/omit/stale.h"
#include "sim/run/deadlock.h"

/* What a launch's findings are judged by. */
struct exposure {
    const struct ws_influence *influence;
    ws_roots stale; /* At some time while it ran, but not by its own doing. */
};

struct ws_omitter {
    struct ws_device *device;
    struct ws_omission_rules rules;
    struct ws_staleness stale;
    struct ws_map influences_by_kernel;
    WS_VEC(struct ws_influence *) influences;
    struct ws_map exposures; /* By launch number. Only of launches that stale values steer. */
    struct ws_map withheld;  /* The keys of findings, since the last launch ended. */
    bool withholds_fault;
    bool gives_up_routine; /* Its fault is at a stale pointer. */
    struct ws_arena arena;
};

void ws_device_omit(struct ws_device *device, const struct ws_omission_rules *rules)
{
    device->omitter = WS_NEW(struct ws_omitter);
    *device->omitter = (struct ws_omitter){
        .device = device, .rules = *rules, .stale = {.memory = device->memory, .origins = &device->origins}};
}

void ws_omitter_destroy(struct ws_omitter *omitter)
{
    WS_VEC_EACH (influence, &omitter->influences)
        ws_influence_free(*influence);
    WS_VEC_FREE(&omitter->influences);
    ws_map_free(&omitter->influences_by_kernel);
    ws_map_free(&omitter->stale.allocations);
    ws_map_free(&omitter->exposures);
    ws_map_free(&omitter->withheld);
    ws_arena_free(&omitter->arena);
    free(omitter);
}

static const struct ws_influence *influence_of(struct ws_omitter *omitter, const struct ws_launch *launch)
{
    uint64_t *number = ws_map_at(&omitter->influences_by_kernel, (uintptr_t)launch->kernel);
    if (!*number) {
        WS_VEC_PUSH(&omitter->influences, ws_influence_of(ws_kernel_of(launch->program, launch->kernel)));
        *number = omitter->influences.count;
    }
    return omitter->influences.items[*number - 1];
}

static struct exposure *exposure_of(const struct ws_omitter *omitter, int64_t launch)
{
    const uint64_t *exposure = ws_map_find(&omitter->exposures, launch);
    return exposure ? (struct exposure *)(uintptr_t)*exposure : NULL;
}

static void expose(struct ws_omitter *omitter, const struct ws_task *task)
{
    if (!omitter->stale.allocations.count)
        return;
    const struct ws_influence *influence = influence_of(omitter, &task->launch);
    ws_roots roots = ws_stale_roots(&omitter->stale, &task->launch, influence) & influence->steers_any;
    if (!roots)
        return;
    if (!exposure_of(omitter, (int64_t)task->launch_number))
        *ws_map_at(&omitter->exposures, task->launch_number) =
            (uintptr_t)WS_ARENA_NEW(&omitter->arena, struct exposure, 1);
    struct exposure *exposure = exposure_of(omitter, (int64_t)task->launch_number);
    *exposure = (struct exposure){influence, exposure->stale | roots};
}

/* Launches in other streams may be waiting for what `cause` has just left unwritten. */
static void expose_others(struct ws_omitter *omitter, const struct ws_task *cause)
{
    WS_VEC_EACH (stream, &omitter->device->streams) {
        const struct ws_work *work = (*stream)->first;
        if (work && work->grid && &work->task != cause)
            expose(omitter, &work->task);
    }
}

bool ws_omit_launch(struct ws_omitter *omitter, struct ws_task *launch)
{
    launch->kernel_name = ws_kernel_of(launch->launch.program, launch->launch.kernel)->name;
    if (!omitter->rules.should_skip(omitter->rules.listener, launch))
        return false;
    ws_spoil_outputs(&omitter->stale, launch, influence_of(omitter, &launch->launch), true);
    expose_others(omitter, launch);
    return true;
}

bool ws_omit_routine(struct ws_omitter *omitter, const struct ws_task *routine)
{
    bool is_skipped = omitter->rules.should_skip(omitter->rules.listener, routine);
    ws_follow_routine(&omitter->stale, &routine->routine, is_skipped);
    expose_others(omitter, routine);
    return is_skipped;
}

void ws_omitter_see_transfer(struct ws_omitter *omitter, const struct ws_task *task)
{
    ws_follow_transfer(&omitter->stale, task);
    expose_others(omitter, task);
}

/* The right pointers could have led anywhere. */
void ws_omitter_see_bad_pointer(struct ws_omitter *omitter, const struct ws_task *routine,
                                const struct ws_allocation *list)
{
    if (!ws_is_stale(&omitter->stale, list))
        return;
    omitter->gives_up_routine = omitter->withholds_fault = true;
    ws_spoil_everything(&omitter->stale, routine, true);
    expose_others(omitter, routine);
}

/* The blocks of a cooperative launch wait for each other, so all must run. */
void ws_omit_blocks(struct ws_omitter *omitter, struct ws_grid *grid)
{
    uint64_t clusters = (omitter->rules.blocks + grid->cluster_size - 1) / grid->cluster_size;
    expose(omitter, grid->task);
    if (!clusters || clusters >= ws_dim3_volume(grid->clusters) || grid->task->launch.cooperative)
        return;
    grid->sample = ws_sample_grid(grid->clusters, clusters);
    grid->block_count = clusters * grid->cluster_size;
}

void ws_omitter_conclude(struct ws_omitter *omitter, const struct ws_grid *grid)
{
    const struct ws_omission_rules *rules = &omitter->rules;
    const struct ws_task *task = grid->task;
    bool is_given_up = grid->is_stopped && omitter->withholds_fault;
    if (grid->sample)
        rules->on_blocks_left(rules->listener, task, ws_dim3_volume(task->launch.grid) - grid->block_count,
                              false);
    if (grid->sample && influence_of(omitter, &task->launch)->tests_a_count)
        rules->on_count_cut_short(rules->listener, task);
    if (is_given_up)
        rules->on_blocks_left(rules->listener, task, grid->block_count - grid->blocks_done, true);
    bool misses_writes = grid->sample || is_given_up || exposure_of(omitter, (int64_t)task->launch_number);
    if (!misses_writes && !omitter->stale.allocations.count)
        return;
    const struct ws_influence *influence = influence_of(omitter, &task->launch);
    if (misses_writes || ws_stale_roots(&omitter->stale, &task->launch, influence) & influence->reads)
        ws_spoil_outputs(&omitter->stale, task, influence, misses_writes);
    expose_others(omitter, task);
}

static bool polls_global_memory(const struct ws_warp *warp)
{
    bool spins = false;
    WS_VEC_EACH (path, &warp->paths)
        spins |= path->state == WS_PATH_SPINNING || path->state == WS_PATH_TIRED;
    return spins && ws_memory_find(warp->block->grid->device->memory, warp->polled_address);
}

/* Blocks may start in any order, so a sample does nothing that the whole launch could not, but wait for ever.
 */
static bool may_await_missing_block(const struct ws_device *device)
{
    ws_block_list blocks = ws_resident_blocks(device);
    bool awaits = false;
    WS_VEC_EACH (block, &blocks) {
        WS_EACH_LANE_IN (warp, (*block)->live)
            awaits |= (*block)->grid->sample && polls_global_memory(&(*block)->warps[warp]);
    }
    WS_VEC_FREE(&blocks);
    return awaits;
}

static bool is_steered(const struct ws_omitter *omitter, enum ws_kind kind, const struct ws_site *site)
{
    const struct exposure *exposure = site->ptx_file ? exposure_of(omitter, site->launch) : NULL;
    if (!exposure)
        return false;
    /* These are about a write that did not happen, which has no site. */
    if (kind == WS_KIND_DEADLOCK || kind == WS_KIND_UNINITIALIZED_READ)
        return true;
    const uint64_t *own = ws_map_find(&exposure->influence->steers, site->ptx_line);
    return exposure->stale & (exposure->influence->steers_order | (own ? *own : 0));
}

static bool could_be_false(const struct ws_omitter *omitter, const struct ws_finding *finding)
{
    if (omitter->gives_up_routine && finding->count == 1)
        return true;
    for (uint32_t i = 0; i < finding->site_count; i++) {
        if (is_steered(omitter, finding->kind, &finding->sites[i]))
            return true;
    }
    if (finding->kind == WS_KIND_API_ERROR) /* Such as an empty grid, from a count that was never made. */
        return omitter->stale.has_reached_host;
    return finding->kind == WS_KIND_DEADLOCK && may_await_missing_block(omitter->device);
}

bool ws_device_withholds(struct ws_device *device, const struct ws_finding *finding)
{
    struct ws_omitter *omitter = device->omitter;
    if (!omitter)
        return false;
    bool withholds = ws_map_find(&omitter->withheld, finding->key) || could_be_false(omitter, finding);
    if (withholds)
        ws_map_at(&omitter->withheld, finding->key);
    /* A fault is the last finding of its launch that is new, but for races. */
    if (finding->kind != WS_KIND_RACE && finding->kind != WS_KIND_API_ERROR && finding->count == 1)
        omitter->withholds_fault = withholds;
    return withholds;
}

bool ws_fault_is_withheld(const struct ws_omitter *omitter)
{
    return omitter->withholds_fault;
}

void ws_forget_withheld(struct ws_omitter *omitter)
{
    struct ws_findings *log = omitter->device->findings;
    size_t kept = 0;
    omitter->withholds_fault = omitter->gives_up_routine = false;
    if (!omitter->withheld.count)
        return;
    ws_map_free(&log->by_key);
    WS_VEC_EACH (finding, &log->all) {
        if (ws_map_find(&omitter->withheld, (*finding)->key))
            continue;
        *ws_map_at(&log->by_key, (*finding)->key) = kept;
        log->all.items[kept++] = *finding;
    }
    log->all.count = kept;
    ws_map_free(&omitter->withheld);
}

bool ws_host_has_stale_values(const struct ws_device *device)
{
    return device->omitter && device->omitter->stale.has_reached_host;
}
