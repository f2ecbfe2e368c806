#include "check/race/lifetime.h"

#include "check/race/cluster.h"
#include "check/race/order.h"
#include "check/race/region.h"
#include "check/race/release.h"

/* Stream order is knowledge too: a thread that releases passes on the tasks before its own. */
static ws_known inheritance(struct ws_race_checker *checker, const struct ws_task *task)
{
    struct ws_knowledge *store = &checker->knowledge;
    ws_known known = 0;
    for (uint32_t stream = 0; stream < task->after.count; stream++)
        ws_learn(store, &known, ws_known_key(store, ws_stream_key(stream), task->after.tasks[stream]));
    WS_VEC_EACH (legacy, &checker->legacies) {
        if (ws_task_precedes(&checker->roster, legacy->task, task))
            ws_learn(store, &known, legacy->learned);
    }
    return known;
}

struct ws_running_task *ws_race_task_begin(struct ws_race_checker *checker, const struct ws_task *task)
{
    struct ws_task_entry entry = {.kind = task->kind,
                                  .stream = task->stream,
                                  .sequence = task->sequence,
                                  .call = task->call,
                                  .graph = task->graph};
    if (task->kind == WS_TASK_LAUNCH) {
        entry.launch_number = task->launch_number;
        entry.kernel_name = task->kernel_name;
        entry.grid = task->launch.grid;
        entry.block = task->launch.block;
    }
    struct ws_running_task *running = WS_NEW(struct ws_running_task);
    *running = (struct ws_running_task){
        .task = task, .id = checker->roster.tasks.count, .inherited = inheritance(checker, task)};
    WS_VEC_PUSH(&checker->roster.tasks, entry);
    WS_VEC_PUSH(&checker->running, running);
    ws_repeats_note_begin(checker);
    return running;
}

static size_t running_index(const struct ws_race_checker *checker, const struct ws_task *task)
{
    size_t index = 0;
    while (checker->running.items[index]->task != task)
        index++;
    return index;
}

void ws_race_task_end(struct ws_race_checker *checker, const struct ws_task *task)
{
    size_t index = running_index(checker, task);
    struct ws_running_task *running = checker->running.items[index];
    if (running->learned)
        WS_VEC_PUSH(&checker->legacies, (struct ws_legacy){running->id, running->learned});
    WS_VEC_REMOVE(&checker->running, index);
    free(running);
    ws_repeats_note_end(checker);
}

static struct ws_race_block *take_block(struct ws_race_checker *checker)
{
    if (checker->idle_blocks.count)
        return checker->idle_blocks.items[--checker->idle_blocks.count];
    WS_VEC_PUSH(&checker->blocks, WS_NEW(struct ws_race_block));
    return *WS_VEC_LAST(&checker->blocks);
}

static void place_variables(struct ws_race_checker *checker, struct ws_race_block *block,
                            const struct ws_block_info *info)
{
    block->variables = info->shared_variables;
    while (block->shared.count < info->shared_variable_count)
        WS_VEC_PUSH(&block->shared, (struct ws_race_region){0});
    for (uint32_t i = 0; i < info->shared_variable_count; i++)
        ws_region_place(checker, &block->shared.items[i], block->variables[i].address,
                        block->variables[i].size);
}

static uint32_t enrol(struct ws_race_checker *checker, struct ws_block_entry entry)
{
    if (checker->roster.blocks.count == (uint32_t)WS_MANY_BLOCKS)
        ws_out_of_memory();
    WS_VEC_PUSH(&checker->roster.blocks, entry);
    return checker->roster.blocks.count - 1;
}

uint32_t ws_enrol_engine(struct ws_race_checker *checker, const struct ws_race_block *block)
{
    struct ws_block_entry entry = checker->roster.blocks.items[block->id];
    entry.barrier_time = 0;
    return enrol(checker, entry);
}

struct ws_race_block *ws_race_block_begin(struct ws_race_checker *checker, const struct ws_block_info *info)
{
    struct ws_race_block *block = take_block(checker);
    block->id = checker->roster.blocks.count;
    block->is_running = true;
    block->task = checker->running.items[running_index(checker, info->task)];
    block->warp_count = info->warp_count;
    block->published_time = 0;
    block->rank = info->rank;
    block->has_peers = info->cluster_size > 1;
    enrol(checker, (struct ws_block_entry){.index = info->index,
                                           .task = block->task->id,
                                           .home = block->id,
                                           .cluster = block->id - info->rank,
                                           .sealed_from = UINT64_MAX});
    place_variables(checker, block, info);
    ws_order_begin(checker, block, ws_dim3_volume(info->task->launch.block));
    if (info->is_asynchronous)
        ws_cluster_join(checker, block, info);
    return block;
}

static struct ws_trail merged_trail(const struct ws_race_block *block)
{
    struct ws_trail trail = {0};
    for (unsigned warp = 0; warp < block->warp_count; warp++)
        ws_trail_merge(&trail, &block->warps[warp].trail);
    return trail;
}

/* Only a trail with a signal in global memory can explain another block's race. */
static void leave_trail(struct ws_roster *roster, struct ws_race_block *block)
{
    struct ws_trail trail = merged_trail(block);
    if (trail.signal.region >= WS_WINDOW_SIZE) {
        WS_VEC_PUSH(&roster->trails, trail);
        roster->blocks.items[block->id].trail = roster->trails.count;
    }
    for (unsigned warp = 0; warp < block->warp_count; warp++)
        block->warps[warp].trail = (struct ws_trail){0};
    block->has_trail = false;
}

void ws_race_block_end(struct ws_race_checker *checker, struct ws_race_block *block)
{
    if (block->async)
        ws_cluster_leave(block);
    checker->roster.blocks.items[block->id].sealed_from = block->published_time;
    if (block->task->listens)
        ws_learn(&checker->knowledge, &block->task->learned, ws_order_acquired(checker, block));
    if (block->has_trail)
        leave_trail(&checker->roster, block);
    ws_block_releases_clear(block);
    block->is_running = false;
    WS_VEC_PUSH(&checker->idle_blocks, block);
}

struct ws_trail ws_block_trail(const struct ws_race_checker *checker, uint32_t id)
{
    WS_VEC_EACH (block, &checker->blocks) {
        if ((*block)->is_running && (*block)->id == id)
            return merged_trail(*block);
    }
    uint32_t trail = checker->roster.blocks.items[id].trail;
    return trail ? checker->roster.trails.items[trail - 1] : (struct ws_trail){0};
}

void ws_lifetimes_mark(struct ws_race_checker *checker)
{
    struct ws_knowledge *store = &checker->knowledge;
    WS_VEC_EACH (running, &checker->running) {
        ws_knowledge_mark(store, (*running)->inherited);
        ws_knowledge_mark(store, (*running)->learned);
    }
    WS_VEC_EACH (legacy, &checker->legacies)
        ws_knowledge_mark(store, legacy->learned);
    WS_VEC_EACH (block, &checker->blocks) {
        if ((*block)->is_running) {
            ws_order_mark(store, *block);
            ws_block_releases_mark(store, *block);
        }
        if ((*block)->async)
            ws_engines_mark(store, (*block)->async);
    }
}

void ws_lifetimes_clear(struct ws_race_checker *checker)
{
    checker->roster.tasks.count = checker->roster.blocks.count = checker->roster.trails.count = 0;
    checker->legacies.count = checker->repeats.recent.count = 0;
}

static void free_block(struct ws_race_checker *checker, struct ws_race_block *block)
{
    WS_VEC_EACH (region, &block->shared)
        ws_region_free(checker, region);
    WS_VEC_FREE(&block->shared);
    for (unsigned warp = 0; warp < WS_MAX_WARPS; warp++)
        free(block->warps[warp].each);
    ws_block_releases_clear(block);
    ws_engines_free(block->async);
    free(block);
}

void ws_lifetimes_free(struct ws_race_checker *checker)
{
    WS_VEC_EACH (block, &checker->blocks)
        free_block(checker, *block);
    WS_VEC_EACH (running, &checker->running)
        free(*running);
    WS_VEC_FREE(&checker->blocks);
    WS_VEC_FREE(&checker->idle_blocks);
    WS_VEC_FREE(&checker->running);
    WS_VEC_FREE(&checker->legacies);
    WS_VEC_FREE(&checker->repeats.entered);
    WS_VEC_FREE(&checker->repeats.recent);
    WS_VEC_FREE(&checker->roster.tasks);
    WS_VEC_FREE(&checker->roster.blocks);
    WS_VEC_FREE(&checker->roster.trails);
}
