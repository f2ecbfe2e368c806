/* The beginning and the end of a launch. */
#include "sim/run/grid.h"

#include "sim/omit/omitter.h"
#include "sim/sched/scheduler.h"
#include "sim/timing/timing.h"

enum { HEARTBEAT_PERIOD = 200000 }; /* In warp instructions. */

static void map_shared_memory(struct ws_grid *grid)
{
    const struct ws_kernel *kernel = grid->kernel;
    grid->shared_variable_count = kernel->shared.count;
    grid->shared_variables = ws_calloc(kernel->shared.count, sizeof *grid->shared_variables);
    for (size_t i = 0; i < kernel->shared.count; i++) {
        struct ws_shared_variable *variable = &grid->shared_variables[i];
        *variable = kernel->shared.items[i];
        if (variable->is_dynamic)
            variable->size = grid->task->launch.dynamic_shared_bytes;
        grid->shared_bytes += ws_align_up(variable->size, WS_SHARED_GRAIN);
        grid->shared_end = ws_align_up(variable->address + variable->size, WS_SHARED_GRAIN);
    }
    grid->shared_map = ws_calloc(grid->shared_end / WS_SHARED_GRAIN, sizeof *grid->shared_map);
    for (uint32_t i = 0; i < grid->shared_variable_count; i++) {
        const struct ws_shared_variable *variable = &grid->shared_variables[i];
        for (uint32_t offset = 0; offset < variable->size; offset += WS_SHARED_GRAIN)
            grid->shared_map[(variable->address + offset) / WS_SHARED_GRAIN] = i + 1;
    }
}

/* Cooperative groups find this through %envreg1 and %envreg2: its size, and then the grid's barrier. */
static void create_workspace(struct ws_grid *grid)
{
    const uint32_t content[] = {2 * sizeof(uint32_t), 0};
    struct ws_memory_request request = {
        .kind = WS_MEMORY_DEVICE, .size = sizeof content, .name = WS_GRID_BARRIER_NAME};
    grid->workspace = ws_device_allocate(grid->device, &request);
    if (!grid->workspace) {
        ws_fail(&grid->device->error, WS_LIMIT, "there is no device memory left for a cooperative launch");
        return;
    }
    memcpy(grid->workspace->bytes, content, sizeof content);
    ws_shadow_define(grid->workspace->shadow, 0, sizeof content);
}

void ws_derive_bank(const struct ws_grid *grid, enum ws_bank bank, uint8_t *bytes)
{
    struct ws_exec exec = {.lanes = WS_ALL_LANES, .writable = WS_ALL_LANES};
    exec.banks[WS_BANK_CONSTANT] = grid->constant_bank - WS_BANK_CONSTANT;
    exec.banks[bank] = bytes - bank;
    WS_VEC_EACH (op, &grid->kernel->inputs.derivations[bank])
        op->run(&exec, op);
}

static void fill_banks(struct ws_grid *grid)
{
    const uint32_t *bank_bytes = grid->kernel->inputs.bank_bytes;
    grid->constant_bank = ws_alloc_aligned(bank_bytes[WS_BANK_CONSTANT]);
    ws_fill_bank(grid, WS_BANK_CONSTANT, grid->constant_bank, NULL, 0);
    ws_derive_bank(grid, WS_BANK_CONSTANT, grid->constant_bank);
    grid->warp_banks = ws_alloc_aligned((size_t)grid->warps_per_block * bank_bytes[WS_BANK_WARP]);
    for (uint32_t warp = 0; warp < grid->warps_per_block; warp++) {
        uint8_t *bank = grid->warp_banks + (size_t)warp * bank_bytes[WS_BANK_WARP];
        ws_fill_bank(grid, WS_BANK_WARP, bank, NULL, warp);
        ws_derive_bank(grid, WS_BANK_WARP, bank);
    }
}

static void refuse_what_is_not_built(struct ws_grid *grid)
{
    const struct ws_kernel *kernel = grid->kernel;
    if (kernel->function->blocks_are_clusters)
        ws_fail(&grid->device->error, WS_UNSUPPORTED,
                "kernel `%s` has `.blocksareclusters`, which warpsim does not support", kernel->name);
    else if (kernel->function->frame_bytes > WS_LARGEST_FRAME)
        ws_fail(&grid->device->error, WS_LIMIT,
                "kernel `%s` has %u bytes of local memory, and a GPU gives a thread %u", kernel->name,
                kernel->function->frame_bytes, WS_LARGEST_FRAME);
}

static void choose_checks(struct ws_grid *grid)
{
    struct ws_device *device = grid->device;
    const struct ws_device_options *options = &device->options;
    grid->task->is_checked = !options->should_check || options->should_check(options->listener, grid->task);
    grid->checks = grid->task->is_checked ? options->checks : 0;
    grid->tracks_undefined = grid->task->is_checked && ws_tracks_undefined(device);
    WS_VEC_EACH (line, &grid->kernel->converged_lines)
        device->met_lines[*line] |= grid->task->is_checked;
}

static void form_clusters(struct ws_grid *grid)
{
    struct ws_dim3 blocks = grid->task->launch.grid, shape = ws_cluster_shape(&grid->task->launch);
    grid->cluster = shape;
    grid->clusters = (struct ws_dim3){blocks.x / shape.x, blocks.y / shape.y, blocks.z / shape.z};
    grid->cluster_size = ws_dim3_volume(shape);
    grid->is_asynchronous = grid->kernel->is_asynchronous || grid->cluster_size > 1;
}

struct ws_grid *ws_grid_begin(struct ws_device *device, struct ws_task *task)
{
    const struct ws_launch *launch = &task->launch;
    struct ws_grid *grid = WS_NEW(struct ws_grid);
    grid->device = device;
    grid->task = task;
    grid->kernel = ws_kernel_of(launch->program, launch->kernel);
    grid->is_lockstep = device->options.reconvergence == WS_RECONVERGE_STACK;
    grid->threads_per_block = ws_dim3_volume(launch->block);
    grid->warps_per_block = ws_align_up(grid->threads_per_block, WS_WARP_SIZE) / WS_WARP_SIZE;
    grid->block_count = ws_dim3_volume(launch->grid);
    grid->blocks_per_sm = WS_MAX(1, ws_blocks_per_sm(device->options.gpu, &grid->kernel->needs,
                                                     grid->threads_per_block, launch->dynamic_shared_bytes));
    grid->sm_blocks = ws_calloc(device->options.gpu->sm_count, sizeof *grid->sm_blocks);
    grid->spare_frames = ws_calloc(launch->program->module->function_count, sizeof(struct ws_frame *));
    task->kernel_name = grid->kernel->name;

    form_clusters(grid);
    if (device->omitter)
        ws_omit_blocks(device->omitter, grid);
    ws_kernel_decode(grid->kernel);
    choose_checks(grid);
    refuse_what_is_not_built(grid);
    if (launch->cooperative)
        create_workspace(grid);
    map_shared_memory(grid);
    fill_banks(grid);
    ws_schedule_grid(grid);
    grid->is_stopped = device->error.status != WS_OK;
    ws_stall_watch_reset(&device->watch);
    WS_NOTIFY(device, on_task_begin, task);
    if (grid->is_steered)
        ws_admit_blocks(device->scheduler, grid);
    return grid;
}

bool ws_heart_beats(struct ws_grid *grid)
{
    struct ws_device *device = grid->device;
    if (WS_LIKELY(device->warp_instructions < device->next_heartbeat) || !device->options.heartbeat)
        return true;
    device->next_heartbeat = device->warp_instructions + HEARTBEAT_PERIOD;
    struct ws_progress progress = {
        .launch = &grid->task->launch,
        .launch_number = grid->task->launch_number,
        .blocks_done = grid->blocks_done,
        .blocks = grid->block_count,
        .warp_instructions = grid->task->warp_instructions,
    };
    if (device->options.heartbeat(device->options.listener, &progress))
        return true;
    device->halt.is_interrupted = device->halt.takes_interrupts;
    device->halt.countdown = 0;
    return device->halt.takes_interrupts;
}

void ws_grid_free_blocks(struct ws_grid *grid)
{
    WS_VEC_EACH (block, &grid->resident)
        ws_block_end(*block);
    WS_VEC_EACH (block, &grid->spare_blocks)
        ws_block_destroy(*block);
    WS_VEC_EACH (function, &grid->kernel->functions) {
        for (struct ws_frame *frame = grid->spare_frames[*function], *next; frame; frame = next) {
            next = frame->caller;
            ws_frame_destroy(frame);
        }
    }
    WS_VEC_FREE(&grid->resident);
    WS_VEC_FREE(&grid->spare_blocks);
    free(grid->spare_frames);
    free(grid->sm_blocks);
}

void ws_grid_end(struct ws_grid *grid)
{
    if (grid->is_steered)
        ws_unschedule_grid(grid);
    ws_grid_free_blocks(grid);
    if (grid->workspace)
        ws_device_free(grid->device, grid->workspace, (struct ws_host_call){0});
    if (grid->timing)
        ws_timing_destroy(grid->timing);
    free(grid->sample);
    free(grid->shared_map);
    free(grid->shared_variables);
    free(grid->warp_banks);
    free(grid->constant_bank);
    free(grid);
}
