/* Builds the model of the GPU for one launch. Its caches start empty. */
#include "sim/timing/model.h"

enum { MOST_SCHEDULERS = 8 };

static uint32_t count_registers(const struct ws_grid *grid, enum ws_register_origin *origin)
{
    const struct ws_device_options *options = &grid->device->options;
    uint32_t count = options->count_registers
                         ? options->count_registers(options->listener, &grid->task->launch, origin)
                         : 0;
    if (count)
        return count;
    *origin = WS_REGISTERS_ESTIMATED;
    return ws_estimate_registers(grid->kernel->function);
}

static struct ws_profile find_occupancy(const struct ws_grid *grid)
{
    const struct ws_gpu *gpu = grid->device->options.gpu;
    uint32_t dynamic_bytes = grid->task->launch.dynamic_shared_bytes, limits[WS_LIMITER_GRID];
    enum ws_register_origin origin;
    struct ws_kernel_needs needs = grid->kernel->needs;
    needs.registers = count_registers(grid, &origin);
    ws_block_limits(gpu, &needs, grid->threads_per_block, dynamic_bytes, limits);

    struct ws_profile profile = {.clock_khz = gpu->clock_khz,
                                 .registers = needs.registers,
                                 .register_origin = origin,
                                 .shared_bytes = needs.static_shared_bytes + dynamic_bytes};
    for (unsigned limiter = 0; limiter < ARRAY_LEN(limits); limiter++)
        profile.limiter = limits[limiter] < limits[profile.limiter] ? limiter : profile.limiter;
    profile.blocks_per_sm = WS_MAX(limits[profile.limiter], 1);
    profile.waves = (double)grid->block_count / gpu->sm_count / profile.blocks_per_sm;
    uint64_t given = (grid->block_count + gpu->sm_count - 1) / gpu->sm_count;
    if (given < profile.blocks_per_sm) {
        profile.blocks_per_sm = given;
        profile.limiter = WS_LIMITER_GRID;
    }
    profile.occupancy =
        (double)profile.blocks_per_sm * grid->warps_per_block * WS_WARP_SIZE / gpu->threads_per_sm;
    return profile;
}

static const struct ws_lowering *lowering_of(struct ws_kernel *kernel, const struct ws_code *code)
{
    struct ws_code *own = kernel->codes[code->function - kernel->program->module->functions];
    if (!own->lowering) {
        struct ws_lowering lowering = ws_lower(kernel->program->module, code->function,
                                               &kernel->program->device->options.gpu->timing, &kernel->arena);
        own->lowering = ws_arena_copy(&kernel->arena, &lowering, sizeof lowering);
    }
    return own->lowering;
}

/* Recursive calls share their function's part of a scoreboard. Returns the size of one. */
static uint32_t lay_out_scoreboard(struct ws_kernel *kernel, struct ws_accounts *ledger)
{
    uint32_t size = 0;
    ledger->first_registers = WS_ARENA_NEW(&ledger->arena, uint32_t, kernel->program->module->function_count);
    WS_VEC_EACH (function, &kernel->functions) {
        const struct ws_code *code = kernel->codes[*function];
        ledger->first_registers[*function] = size;
        if (code)
            size += code->function->register_count + lowering_of(kernel, code)->group_count;
    }
    return size;
}

const struct ws_account *ws_account_of(struct ws_timing *timing, const struct ws_frame *frame)
{
    struct ws_accounts *ledger = timing->ledger;
    uint64_t *known = ws_map_at(&ledger->by_context, (uintptr_t)frame->context);
    if (*known)
        return ledger->accounts.items[*known - 1];
    const struct ptx_function *function = frame->code->function;
    struct ws_account *account = WS_ARENA_NEW(&ledger->arena, struct ws_account, 1);
    *account = (struct ws_account){frame->context, *frame->code->lowering,
                                   ledger->first_registers[function - frame->context->module->functions],
                                   WS_ARENA_NEW(&ledger->arena, struct ws_tally, function->insn_count)};
    WS_VEC_PUSH(&ledger->accounts, account);
    *known = ledger->accounts.count;
    return account;
}

static uint32_t sets_for(double bytes)
{
    return WS_MAX(bytes / (WS_LINE_BYTES * WS_WAYS), 1);
}

/* Hands out parts of the model's allocation. With no base it only adds up their sizes. */
struct carver {
    uint8_t *base;
    size_t used;
};

static void *carve(struct carver *carver, size_t count, size_t size)
{
    carver->used += count * size;
    return carver->base ? carver->base + carver->used - count * size : NULL;
}

static struct ws_tags carve_tags(struct carver *carver, uint32_t sets)
{
    return (struct ws_tags){carve(carver, (size_t)sets * WS_WAYS, sizeof(struct ws_tag)), sets};
}

static void carve_arrays(struct ws_timing *timing, struct carver *carver)
{
    double shared_bytes = (double)timing->profile.blocks_per_sm * timing->profile.shared_bytes;
    carve(carver, 1, sizeof *timing);
    timing->slots = carve(carver, timing->slot_count, sizeof *timing->slots);
    timing->sms = carve(carver, timing->sm_count, sizeof *timing->sms);
    for (uint32_t index = 0; index < timing->sm_count; index++) {
        struct ws_tags l1 = carve_tags(carver, sets_for(timing->gpu->l1_bytes - shared_bytes));
        struct ws_scheduler_timing *schedulers = carve(carver, timing->scheduler_count, sizeof *schedulers);
        if (!timing->sms)
            continue;
        timing->sms[index].l1 = l1;
        timing->sms[index].schedulers = schedulers;
        timing->sms[index].partition = index % timing->partition_count;
    }
    for (uint32_t index = 0; index < timing->partition_count; index++)
        timing->l2_tags[index] =
            carve_tags(carver, sets_for(timing->gpu->l2_bytes / timing->partition_count));
}

struct ws_timing *ws_timing_create(struct ws_grid *grid)
{
    const struct ws_gpu *gpu = grid->device->options.gpu;
    struct ws_timing plan = {
        .gpu = &gpu->timing,
        .ledger = WS_NEW(struct ws_accounts),
        .profile = find_occupancy(grid),
        .origin = ws_cycles((double)grid->device->nanoseconds * gpu->clock_khz / 1e6),
        .sm_count = WS_MIN(gpu->sm_count, grid->block_count),
        .scheduler_count = WS_MAX(WS_MIN(gpu->timing.schedulers_per_sm, MOST_SCHEDULERS), 1),
        .partition_count = WS_MAX(WS_MIN(gpu->timing.l2_partitions, WS_MOST_PARTITIONS), 1),
    };
    plan.slot_count = plan.free_count = plan.sm_count * plan.profile.blocks_per_sm;
    plan.scoreboard_size = lay_out_scoreboard(grid->kernel, plan.ledger);
    plan.block_bytes =
        sizeof(struct ws_block_timing) +
        grid->warps_per_block * (sizeof(struct ws_warp_timing) + plan.scoreboard_size * sizeof(ws_moment));

    struct carver measure = {0};
    carve_arrays(&plan, &measure);
    plan.bytes = measure.used;
    struct ws_timing *timing = ws_pages_map(plan.bytes);
    if (!timing)
        ws_out_of_memory();
    *timing = plan;
    carve_arrays(timing, &(struct carver){.base = (uint8_t *)timing});
    for (uint32_t index = 0; index < timing->slot_count; index++)
        timing->slots[index] = (struct ws_slot){0, index % timing->sm_count, index / timing->sm_count};
    return timing;
}

void ws_timing_destroy(struct ws_timing *timing)
{
    struct ws_accounts *ledger = timing->ledger;
    WS_VEC_FREE(&ledger->accounts);
    WS_VEC_FREE(&ledger->spans);
    ws_map_free(&ledger->by_context);
    ws_arena_free(&ledger->arena);
    free(ledger);
    ws_pages_unmap(timing, timing->bytes);
}

size_t ws_timing_bytes(const struct ws_timing *timing)
{
    return timing->bytes;
}

size_t ws_block_timing_bytes(const struct ws_timing *timing)
{
    return timing->block_bytes;
}
