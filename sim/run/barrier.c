/* A block's barriers.
 *
 * PTX ISA, "bar, barrier": a warp's lanes wait for each other, and then the warp arrives as 32 threads.
 * Threads that have exited hold up neither step. */
#include "sim/run/barrier.h"

#include "sim/run/handlers.h"
#include "sim/run/report.h"
#include "sim/weak/weak.h"

enum barrier_operand { NUMBER, THREADS, VOTE };

static void *operand_of(const struct ws_warp *warp, const struct ws_path *path, enum barrier_operand operand)
{
    const struct ws_op *op = path->waiting_op;
    return ws_frame_register(warp, path->frame, op->args[operand + ((op->mode & WS_BARRIER_REDUCES) != 0)]);
}

static uint32_t value_of(const struct ws_warp *warp, const struct ws_path *path, enum barrier_operand operand)
{
    return ((const uint32_t *)operand_of(warp, path, operand))[ws_first_lane(path->lanes)];
}

uint32_t ws_barrier_number(const struct ws_warp *warp, const struct ws_path *path)
{
    return value_of(warp, path, NUMBER);
}

/* 0 for the whole block. */
static uint32_t threads_of(const struct ws_warp *warp, const struct ws_path *path)
{
    uint32_t threads = path->waiting_op->mode & WS_BARRIER_COUNTED ? value_of(warp, path, THREADS) : 0;
    return threads == warp->block->grid->warps_per_block * WS_WARP_SIZE ? 0 : threads;
}

static void write_reduction(const struct ws_warp *warp, const struct ws_path *path,
                            const struct ws_barrier *barrier)
{
    const struct ws_op *op = path->waiting_op;
    void *result = ws_frame_register(warp, path->frame, op->args[0]);
    if (op->mode & WS_BARRIER_POPC) {
        WS_EACH_LANE_IN (lane, path->lanes)
            ((uint32_t *)result)[lane] = barrier->true_votes;
        return;
    }
    bool holds = op->mode & WS_BARRIER_AND ? barrier->true_votes == barrier->votes : barrier->true_votes > 0;
    *(ws_lanes *)result = (*(ws_lanes *)result & ~path->lanes) | (holds ? path->lanes : 0);
}

WS_INLINE void let_warp_go(struct ws_warp *warp, const struct ws_barrier *barrier)
{
    if (WS_LIKELY(warp->resumes_at)) {
        struct ws_path *only = warp->path;
        only->state = WS_PATH_READY;
        only->pc++;
        return;
    }
    WS_VEC_EACH (path, &warp->paths) {
        if (path->state != WS_PATH_AT_BARRIER)
            continue;
        if (WS_UNLIKELY(path->waiting_op->mode & WS_BARRIER_REDUCES))
            write_reduction(warp, path, barrier);
        path->state = WS_PATH_READY;
        path->pc++;
    }
    if (WS_UNLIKELY(warp->paths.count > 1))
        ws_merge_paths(warp);
}

static void announce_opening(struct ws_block *block, uint32_t number)
{
    const struct ws_barrier *barrier = &block->barriers[number];
    ws_lanes waiting[WS_MAX_WARPS];
    for (uint32_t warp = 0; warp < block->info.warp_count; warp++)
        waiting[warp] = barrier->waiting >> warp & 1 ? block->warps[warp].live : 0;
    bool whole_block = !barrier->threads && barrier->arrived == barrier->waiting;
    struct ws_barrier_opening opening = {number, whole_block, waiting, barrier->first_place};
    WS_NOTIFY_BLOCK(block, on_barrier_open, &opening);
    if (block->grid->is_weak)
        ws_weak_barrier(block, barrier);
}

/* A warp that has arrived without waiting may have exited since, and must not count twice. */
static bool all_have_arrived(const struct ws_block *block, const struct ws_barrier *barrier)
{
    return barrier->arrivals >= ws_lane_count(block->live | barrier->arrived);
}

static bool is_complete(const struct ws_block *block, const struct ws_barrier *barrier)
{
    return barrier->threads ? barrier->arrivals * WS_WARP_SIZE >= barrier->threads
                            : all_have_arrived(block, barrier);
}

/* Returns NULL, for a handler to return. */
static const struct ws_op *open_barrier(struct ws_block *block, uint32_t number)
{
    struct ws_barrier *barrier = &block->barriers[number];
    for (uint32_t i = 0; i < block->desertion_count; i++)
        ws_report_desertion(block, barrier, &block->desertions[i]);
    block->desertion_count = 0;
    if (block->is_observed)
        announce_opening(block, number);
    struct ws_warp *warps = block->warps;
    WS_EACH_LANE_IN (warp, barrier->waiting)
        let_warp_go(&warps[warp], barrier);
    block->woken |= barrier->waiting;
    block->busy_barriers &= ~(1u << number);
    *barrier = (struct ws_barrier){0};
    return NULL;
}

void ws_recount_barriers(struct ws_block *block)
{
    WS_EACH_LANE_IN (number, block->busy_barriers) {
        if (is_complete(block, &block->barriers[number]))
            open_barrier(block, number);
    }
}

WS_INLINE void note_first_arrival(struct ws_warp *warp, const struct ws_path *path, uint32_t number)
{
    struct ws_barrier *barrier = &warp->block->barriers[number];
    barrier->first_op = path->waiting_op;
    barrier->first_place = ws_path_place(path);
    barrier->first_thread = warp->index * WS_WARP_SIZE + ws_first_lane(path->lanes);
    warp->block->busy_barriers |= 1u << number;
}

WS_INLINE void count_path(struct ws_warp *warp, struct ws_path *path, uint32_t number)
{
    struct ws_barrier *barrier = &warp->block->barriers[number];
    const struct ws_op *op = path->waiting_op;
    path->state = WS_PATH_AT_BARRIER;
    if (!barrier->first_op) {
        note_first_arrival(warp, path, number);
        barrier->threads = threads_of(warp, path);
    } else if (WS_UNLIKELY(op != barrier->first_op || op->mode & WS_BARRIER_COUNTED) &&
               ws_checks(warp->block->grid, WS_KIND_BARRIER_DIVERGENCE)) {
        ws_check_arrival(warp, path, number, threads_of(warp, path));
    }
    if (WS_UNLIKELY(op->mode & WS_BARRIER_ARRIVES) && barrier->arrived & ws_lane_bit(warp->index))
        ws_report_second_arrival(warp, path, number);
    if (WS_UNLIKELY(op != barrier->first_op))
        warp->block->keeps_epochs = warp->block->skips_unrivalled = false;
    if (WS_UNLIKELY(op->mode & WS_BARRIER_REDUCES)) {
        barrier->votes += ws_lane_count(path->lanes);
        barrier->true_votes += ws_lane_count(*(ws_lanes *)operand_of(warp, path, VOTE) & path->lanes);
    }
}

WS_INLINE void arrive(struct ws_warp *warp, uint32_t number, bool waits)
{
    struct ws_block *block = warp->block;
    struct ws_barrier *barrier = &block->barriers[number];
    barrier->arrivals++;
    barrier->arrived |= ws_lane_bit(warp->index);
    if (WS_LIKELY(waits)) {
        barrier->waiting |= ws_lane_bit(warp->index);
        block->ready &= ~ws_lane_bit(warp->index);
    } else {
        WS_NOTIFY_BLOCK(block, on_barrier_arrive, number, warp->index, warp->live);
        let_warp_go(warp, barrier);
    }
    if (is_complete(block, barrier))
        open_barrier(block, number);
}

bool ws_gathers_at_barrier(const struct ws_path *path)
{
    return path->state == WS_PATH_GATHERING && ws_is_barrier(ws_insn_at(ws_path_place(path)));
}

void ws_try_barrier(struct ws_warp *warp)
{
    ws_lanes gathered = 0;
    uint32_t numbers = 0;
    bool waits = false;
    WS_VEC_EACH (path, &warp->paths) {
        if (ws_gathers_at_barrier(path)) {
            gathered |= path->lanes;
            numbers |= 1u << ws_barrier_number(warp, path);
            waits |= !(path->waiting_op->mode & WS_BARRIER_ARRIVES);
        }
    }
    if (gathered != warp->live || ws_lane_count(numbers) != 1)
        return;
    WS_VEC_EACH (path, &warp->paths) {
        if (ws_gathers_at_barrier(path))
            count_path(warp, path, ws_first_lane(numbers));
    }
    arrive(warp, ws_first_lane(numbers), waits);
}

const struct ws_op *ws_run_barrier(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_path *path = warp->path;
    path->waiting_op = op;
    uint32_t number = ws_barrier_number(warp, path);
    uint32_t threads = op->mode & WS_BARRIER_COUNTED ? value_of(warp, path, THREADS) : 0;
    if (WS_UNLIKELY(number >= WS_BARRIERS))
        return ws_fault_at(warp, op, ws_first_lane(path->lanes), WS_FAULT_INSTRUCTION,
                           WS_KIND_BARRIER_DIVERGENCE, "there is no barrier %u: a block has barriers 0 to %d",
                           number, WS_BARRIERS - 1);
    /* PTX ISA, "bar, barrier": only `arrive` needs a count that is not zero. */
    if (WS_UNLIKELY(threads % WS_WARP_SIZE || (op->mode & WS_BARRIER_ARRIVES && !threads)))
        return ws_fault_at(warp, op, ws_first_lane(path->lanes), WS_FAULT_INSTRUCTION,
                           WS_KIND_BARRIER_DIVERGENCE,
                           "barrier %u is given a count of %u threads, which is not a number of whole warps",
                           number, threads);

    /* In lockstep, whichever lanes reach a barrier arrive for their whole warp. */
    if (WS_LIKELY(path->lanes == warp->live) || warp->block->grid->is_lockstep) {
        ws_wait_at(warp, op, WS_PATH_AT_BARRIER);
        count_path(warp, path, number);
        arrive(warp, number, !(op->mode & WS_BARRIER_ARRIVES));
    } else {
        ws_wait_at(warp, op, WS_PATH_GATHERING);
        ws_try_barrier(warp);
    }
    return NULL;
}

/* For a whole warp, when all that came before it wait at the same instruction. */
const struct ws_op *ws_run_block_barrier(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_block *block = warp->block;
    struct ws_barrier *barrier = &block->barriers[0];
    bool is_first = !barrier->first_op;
    if (WS_UNLIKELY((!is_first && barrier->first_op != op) || warp->paths.count != 1))
        return ws_run_barrier(exec, op);
    ws_warps self = ws_lane_bit(warp->index);
    int64_t next_pc = op->pc + 1;
    ws_wait_at(warp, op, WS_PATH_AT_BARRIER);
    if (WS_LIKELY(exec->chains)) {
        warp->resumes_at = op + 1;
        warp->count_bias = -next_pc;
    }
    if (is_first)
        note_first_arrival(warp, warp->path, 0);
    barrier->arrivals++;
    barrier->arrived |= self;
    barrier->waiting |= self;
    block->ready &= ~self;
    return WS_UNLIKELY(all_have_arrived(block, barrier)) ? open_barrier(block, 0) : NULL;
}
