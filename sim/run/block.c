/* The life of a block. One that ends is kept, and serves the grid's next. */
#include "sim/async/cluster.h"
#include "sim/async/pending.h"
#include "sim/timing/timing.h"

static const struct ws_code *kernel_code(const struct ws_grid *grid)
{
    return grid->kernel->codes[grid->kernel->functions.items[0]];
}

static void create_warp(struct ws_block *block, uint32_t index)
{
    struct ws_grid *grid = block->grid;
    struct ws_warp *warp = &block->warps[index];
    uint8_t *warp_bank = grid->warp_banks + (size_t)index * grid->kernel->inputs.bank_bytes[WS_BANK_WARP];
    warp->exec.banks[WS_BANK_CONSTANT] = grid->constant_bank - WS_BANK_CONSTANT;
    warp->exec.banks[WS_BANK_BLOCK] = block->bank - WS_BANK_BLOCK;
    warp->exec.banks[WS_BANK_WARP] = warp_bank - WS_BANK_WARP;
    warp->block = block;
    warp->task = grid->task;
    warp->is_steered = grid->is_steered;
    warp->stops_after_each = grid->device->options.single_step;
    warp->is_haltable = grid->device->halt.before_instruction || grid->device->halt.on_issue;
    warp->index = index;
    warp->launched = ws_bit_mask(WS_MIN(grid->threads_per_block - index * WS_WARP_SIZE, WS_WARP_SIZE));
    warp->root = ws_frame_take(grid, kernel_code(grid));
    warp->root->context = &grid->kernel->root_context;
    warp->root->stack_bytes = grid->kernel->function->frame_bytes;
    WS_VEC_RESERVE(&warp->paths, 1);
}

static void create_shared_memory(struct ws_block *block)
{
    const struct ws_grid *grid = block->grid;
    uint8_t *bytes = block->shared_bytes = ws_alloc_aligned(grid->shared_bytes + WS_STORE_PADDING);
    block->shared = ws_calloc(grid->shared_variable_count + 1, sizeof *block->shared);
    for (uint32_t i = 0; i < grid->shared_variable_count; i++) {
        const struct ws_shared_variable *variable = &grid->shared_variables[i];
        struct ws_shadow *shadow = grid->tracks_undefined ? ws_shadow_create(variable->size) : NULL;
        block->shared[i + 1] = (struct ws_shared_store){variable->address, variable->size, bytes, shadow};
        bytes += ws_align_up(variable->size, WS_SHARED_GRAIN);
    }
}

struct ws_block_info ws_block_info_of(const struct ws_grid *grid)
{
    return (struct ws_block_info){
        .task = grid->task,
        .warp_count = grid->warps_per_block,
        .cluster_size = grid->cluster_size,
        .is_asynchronous = grid->is_asynchronous,
        .shared_variables = grid->shared_variables,
        .shared_variable_count = grid->shared_variable_count,
    };
}

static struct ws_block *create_block(struct ws_grid *grid)
{
    struct ws_block *block = WS_NEW(struct ws_block);
    block->grid = grid;
    block->info = ws_block_info_of(grid);
    block->view.memory = grid->device->memory;
    block->bank = ws_alloc_aligned(grid->kernel->inputs.bank_bytes[WS_BANK_BLOCK]);
    create_shared_memory(block);
    block->warps = ws_calloc(grid->warps_per_block, sizeof *block->warps);
    for (uint32_t index = 0; index < grid->warps_per_block; index++)
        create_warp(block, index);
    return block;
}

static struct ws_access_listener find_sole_listener(const struct ws_block *block)
{
    const struct ws_device *device = block->grid->device;
    struct ws_access_listener found = {0};
    for (unsigned i = 0; i < device->observer_count && block->has_observers && !block->grid->is_steered;
         i++) {
        const struct ws_attached_observer *observer = &device->observers[i];
        if (observer->hooks->on_access && found.on_access)
            return (struct ws_access_listener){0};
        if (observer->hooks->on_access)
            found = (struct ws_access_listener){observer->hooks->on_access, observer->self,
                                                block->observed[i], observer->hooks->needs_only_rivals};
    }
    return found;
}

void ws_introduce_block(struct ws_block *block)
{
    const struct ws_device *device = block->grid->device;
    for (unsigned i = 0; i < device->observer_count && block->grid->task->is_checked; i++) {
        const struct ws_attached_observer *observer = &device->observers[i];
        block->has_observers |= observer->hooks->on_block_begin || observer->hooks->on_access;
        if (observer->hooks->on_block_begin)
            block->observed[i] = observer->hooks->on_block_begin(observer->self, &block->info);
    }
    block->sole_listener = find_sole_listener(block);
    block->is_observed = block->has_observers || block->grid->is_steered || block->grid->scout;
    block->is_followed = block->grid->is_steered || (block->has_observers && !block->sole_listener.on_access);
    block->keeps_epochs = !block->grid->is_lockstep && !block->grid->is_asynchronous;
    block->skips_unrivalled = block->keeps_epochs && block->sole_listener.needs_only_rivals;
}

struct ws_block *ws_block_begin(struct ws_grid *grid, uint64_t index, uint32_t sm)
{
    struct ws_block *block =
        grid->spare_blocks.count ? grid->spare_blocks.items[--grid->spare_blocks.count] : create_block(grid);
    block->info.index = index;
    block->info.rank = ws_cluster_rank(grid, index);
    block->serial = grid->blocks_started;
    block->sm = sm;
    block->live = block->ready = ws_bit_mask(grid->warps_per_block);
    block->woken = 0;
    block->desertion_count = 0;
    WS_EACH_LANE_IN (barrier, block->busy_barriers)
        block->barriers[barrier] = (struct ws_barrier){0};
    block->busy_barriers = 0;

    ws_fill_bank(grid, WS_BANK_BLOCK, block->bank, block, 0);
    ws_derive_bank(grid, WS_BANK_BLOCK, block->bank);
    if (grid->shared_bytes)
        memset(block->shared_bytes, 0, grid->shared_bytes);
    for (uint32_t i = 1; grid->tracks_undefined && i <= grid->shared_variable_count; i++)
        ws_shadow_reset(block->shared[i].shadow);
    ws_start_warps(block);

    if (grid->is_asynchronous)
        ws_async_reset(block);
    if (grid->timing)
        ws_time_block_begin(block);
    grid->blocks_started++;
    grid->sm_blocks[sm]++;
    WS_VEC_PUSH(&grid->resident, block);
    ws_introduce_block(block);
    return block;
}

/* A launch that was cut short leaves calls unfinished. */
static void unwind_calls(struct ws_warp *warp)
{
    WS_VEC_EACH (path, &warp->paths) {
        if (path->frame->lanes)
            ws_frame_leave(warp->block->grid, path->frame, WS_ALL_LANES);
    }
}

void ws_block_put_aside(struct ws_block *block)
{
    WS_EACH_LANE_IN (warp, block->live)
        unwind_calls(&block->warps[warp]);
    WS_VEC_PUSH(&block->grid->spare_blocks, block);
}

void ws_block_end(struct ws_block *block)
{
    struct ws_grid *grid = block->grid;
    WS_NOTIFY_BLOCK(block, on_block_end);
    if (grid->timing)
        ws_time_block_end(block);
    grid->blocks_done++;
    grid->sm_blocks[block->sm]--;
    ws_block_put_aside(block);
}

void ws_block_destroy(struct ws_block *block)
{
    ws_async_free(block);
    for (uint32_t index = 0; index < block->info.warp_count; index++) {
        ws_frame_destroy(block->warps[index].root);
        WS_VEC_FREE(&block->warps[index].paths);
    }
    for (uint32_t i = 1; i <= block->info.shared_variable_count; i++)
        ws_shadow_destroy(block->shared[i].shadow);
    free(block->timing);
    free(block->warps);
    free(block->shared);
    free(block->shared_bytes);
    free(block->bank);
    free(block);
}
