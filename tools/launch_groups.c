#include "tools/launch_groups.h"

static uint64_t cycles_of(const struct ws_launch_note *launch)
{
    return launch->profile ? launch->profile->cycles : 0;
}

static uint64_t shape_of(const struct ws_launch_note *launch)
{
    const struct ws_dim3 sizes[] = {launch->grid, launch->block};
    uint64_t shared_bytes = launch->profile ? launch->profile->shared_bytes : UINT64_MAX;
    return ws_hash_bytes(ws_hash_text(shared_bytes, launch->kernel), sizes, sizeof sizes);
}

static void add_launch(ws_launch_groups *all, struct ws_map *by_shape, const struct ws_launch_note *launch)
{
    uint64_t *number = ws_map_at(by_shape, shape_of(launch));
    if (!all->items || !*number) {
        WS_VEC_PUSH(all, (struct ws_launch_group){.slowest = launch, .order = by_shape->count});
        *number = all->count;
    }
    struct ws_launch_group *group = &all->items[*number - 1];
    if (cycles_of(launch) > cycles_of(group->slowest))
        group->slowest = launch;
    group->launches++;
    group->unchecked += launch->is_unchecked;
    group->cycles += cycles_of(launch);
    group->warp_instructions += launch->warp_instructions;
    group->thread_instructions += launch->thread_instructions;
}

static int by_work(const void *first, const void *second)
{
    const struct ws_launch_group *a = first, *b = second;
    if (a->cycles != b->cycles)
        return a->cycles > b->cycles ? -1 : 1;
    if (a->warp_instructions != b->warp_instructions)
        return a->warp_instructions > b->warp_instructions ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

ws_launch_groups ws_group_launches(const struct ws_results *results)
{
    ws_launch_groups all = {0};
    struct ws_map by_shape = {0};
    WS_VEC_EACH (process, &results->processes) {
        WS_VEC_EACH (launch, &process->launches)
            add_launch(&all, &by_shape, &launch->note);
    }
    ws_map_free(&by_shape);
    if (all.items)
        qsort(all.items, all.count, sizeof *all.items, by_work);
    return all;
}
