#include "sim/parallel/scout.h"

#include "sim/sched/plain.h"

/* A chunk that takes this many times as long as expected may be looping on a stale value. And the device's
 * own thread must get back to its heartbeat. */
enum { PATIENCE = 32 };

void ws_scout_give_up(struct ws_scout *scout)
{
    scout->grid.is_stopped = true;
}

static bool should_go_on(void *self, const struct ws_progress *progress)
{
    const struct ws_scout *scout = self;
    return !*scout->is_dismissed && progress->warp_instructions < scout->most_instructions;
}

static void copy_device(struct ws_scout *scout, const struct ws_device *real)
{
    struct ws_device *device = &scout->device;
    *device = *real;
    device->options.heartbeat = should_go_on;
    device->options.listener = scout;
    device->findings = &scout->findings;
    device->observer_count = 0;
    device->halt = (struct ws_halt){0};
    device->origins = (struct ws_origins){0};
    device->output = (struct ws_device_output){0};
    device->arena = (struct ws_arena){0};
}

static void copy_grid(struct ws_scout *scout, const struct ws_grid *real)
{
    struct ws_grid *grid = &scout->grid;
    scout->task = *real->task;
    *grid = *real;
    grid->device = &scout->device;
    grid->task = &scout->task;
    grid->scout = scout;
    memset(&grid->resident, 0, sizeof grid->resident);
    memset(&grid->spare_blocks, 0, sizeof grid->spare_blocks);
    grid->spare_frames = ws_calloc(real->kernel->program->module->function_count, sizeof(struct ws_frame *));
    grid->sm_blocks = ws_calloc(real->device->options.gpu->sm_count, sizeof *grid->sm_blocks);
}

struct ws_scout *ws_scout_create(const struct ws_grid *grid, struct ws_claims *claims,
                                 const atomic_bool *is_dismissed)
{
    struct ws_scout *scout = ws_alloc_aligned(sizeof *scout);
    copy_device(scout, grid->device);
    copy_grid(scout, grid);
    scout->first_block = grid->blocks_started;
    scout->first_sm = grid->next_sm;
    scout->block_instructions = ws_instructions_per_block(grid);
    scout->is_dismissed = is_dismissed;
    scout->claims = claims;
    ws_deputy_appoint(scout, grid);
    return scout;
}

void ws_scout_destroy(struct ws_scout *scout)
{
    ws_grid_free_blocks(&scout->grid);
    ws_deputy_dismiss(scout);
    ws_map_free(&scout->contexts);
    ws_forget_origins(&scout->device.origins);
    ws_arena_free(&scout->device.arena);
    ws_findings_free(&scout->findings);
    free(scout);
}

static uint64_t count_polls(const struct ws_block *block)
{
    uint64_t polls = 0;
    for (uint32_t warp = 0; warp < block->info.warp_count; warp++)
        polls += block->warps[warp].polls.count;
    return polls;
}

static bool has_spinning_warp(const struct ws_block *block)
{
    for (const struct ws_warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        if (warp->is_spinning)
            return true;
        WS_VEC_EACH (path, &warp->paths) {
            if (path->state == WS_PATH_SPINNING)
                return true;
        }
    }
    return false;
}

/* When a polling warp yields depends on whether strong writes have changed anything, which a scout cannot
 * know. So its block must not be spinning now, and must not poll again. */
void ws_scout_note_signal(struct ws_scout *scout, const struct ws_block *block)
{
    if (scout->signaller)
        return;
    scout->signaller = block;
    scout->polls = count_polls(block);
    if (scout->polls && has_spinning_warp(block))
        ws_scout_give_up(scout);
}

static void record_mark(struct ws_scout *scout, enum ws_entry_kind kind)
{
    *(struct ws_diary_entry *)ws_diary_add(scout->diary, sizeof(struct ws_diary_entry)) =
        (struct ws_diary_entry){.kind = kind};
}

static bool run_next_block(struct ws_scout *scout)
{
    scout->signaller = NULL;
    record_mark(scout, WS_ENTRY_BLOCK_BEGIN);
    if (!ws_plain_run_next(&scout->grid) || scout->grid.is_stopped || scout->findings.all.count)
        return false;
    record_mark(scout, WS_ENTRY_BLOCK_END);
    return !scout->signaller || count_polls(scout->signaller) == scout->polls;
}

/* The device's counts go on from chunk to chunk, and the task's start again. */
static struct ws_diary_totals totals_since(const struct ws_scout *scout, struct ws_diary_totals start)
{
    const struct ws_device *device = &scout->device;
    return (struct ws_diary_totals){scout->task.warp_instructions, scout->task.thread_instructions,
                                    device->signals - start.signals, device->effects - start.effects,
                                    device->retries - start.retries};
}

/* What it has worked out about branches holds for any chunk, so it keeps that. */
static void hand_over_origins(struct ws_origins *own, struct ws_origins *diary)
{
    *diary = *own;
    *own = (struct ws_origins){.choices = diary->choices};
    diary->choices = (struct ws_map){0};
}

bool ws_scout_run(struct ws_scout *scout, uint64_t first_block, uint64_t blocks, struct ws_diary *diary)
{
    struct ws_grid *grid = &scout->grid;
    struct ws_diary_totals start = totals_since(scout, (struct ws_diary_totals){0});
    ws_diary_clear(diary);
    scout->diary = diary;
    scout->most_instructions = PATIENCE * blocks * scout->block_instructions;
    scout->task.warp_instructions = scout->task.thread_instructions = 0;
    grid->blocks_started = grid->blocks_done = first_block;
    grid->next_sm =
        (scout->first_sm + (first_block - scout->first_block)) % scout->device.options.gpu->sm_count;
    while (grid->blocks_done < first_block + blocks) {
        if (!run_next_block(scout))
            return false;
    }
    diary->totals = totals_since(scout, start);
    hand_over_origins(&scout->device.origins, &diary->origins);
    return true;
}

const struct ws_call_chain *ws_scout_context(struct ws_scout *scout, struct ws_place call,
                                             const struct ptx_function *callee)
{
    uint64_t *known = ws_map_at(&scout->contexts, ws_call_key(call, callee));
    if (!*known) {
        pthread_mutex_lock(&scout->claims->lock);
        *known = (uintptr_t)ws_kernel_context(scout->grid.kernel, call, callee);
        pthread_mutex_unlock(&scout->claims->lock);
    }
    return (const struct ws_call_chain *)(uintptr_t)*known;
}
