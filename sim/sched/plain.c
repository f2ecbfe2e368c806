#include "sim/sched/plain.h"

#include "sim/async/cluster.h"
#include "sim/parallel/parallel.h"
#include "sim/run/deadlock.h"

/* In warp instructions. A block may be spinning in a way that we cannot tell from work, so the quantum
 * halves each time that it is used up, and doubles each time that a block ends. */
enum { LARGEST_QUANTUM = 1 << 24, SMALLEST_QUANTUM = 1 << 12 };

/* One turn for each warp that is ready. Polling counts as such only if nothing else happened. */
static enum ws_turn run_warps(struct ws_block *block)
{
    struct ws_grid *grid = block->grid;
    struct ws_plain_round *round = &grid->round;
    uint64_t instructions = grid->task->warp_instructions;
    uint64_t signals = round->is_halted ? round->signals : grid->device->signals;
    enum ws_turn outcome = round->is_halted ? round->pass : WS_TURN_FINISHED;
    ws_warps left = ws_take_turns(block, round->is_halted ? round->left : block->ready, &outcome);
    grid->device->warp_instructions += grid->task->warp_instructions - instructions;
    round->is_halted = left;
    if (left) {
        round->left = left;
        round->pass = outcome;
        round->signals = signals;
        return WS_TURN_STOPPED;
    }
    if (outcome == WS_TURN_POLLING && (block->woken || grid->device->signals != signals))
        outcome = WS_TURN_BUSY;
    block->ready |= block->woken;
    block->woken = 0;
    return outcome;
}

static enum ws_turn run_block(struct ws_block *block)
{
    struct ws_grid *grid = block->grid;
    for (;;) {
        enum ws_turn outcome = run_warps(block);
        if (outcome == WS_TURN_STOPPED || (block->live && !block->ready)) {
            if (!grid->is_stopped)
                ws_report_stuck_block(block);
            return WS_TURN_STOPPED;
        }
        if (!block->live)
            return WS_TURN_FINISHED;
        if (!ws_heart_beats(grid))
            return WS_TURN_STOPPED;
        if (outcome == WS_TURN_POLLING)
            return outcome;
        if (grid->task->warp_instructions >= grid->round.end_of_quantum)
            return WS_TURN_BUSY;
    }
}

/* One turn for each block of the round's cluster. */
static enum ws_turn run_blocks(struct ws_grid *grid)
{
    struct ws_plain_round *round = &grid->round;
    if (!round->is_halted) {
        round->rank = 0;
        round->cluster_pass = WS_TURN_FINISHED;
        round->cluster_signals = grid->device->signals;
    }
    for (; round->rank < grid->cluster_size; round->rank++) {
        struct ws_block *block = grid->resident.items[round->next + round->rank];
        enum ws_turn turn = block->live || round->is_halted ? run_block(block) : WS_TURN_FINISHED;
        if (turn == WS_TURN_STOPPED)
            return turn;
        round->cluster_pass = WS_MAX(round->cluster_pass, turn);
    }
    return round->cluster_pass;
}

/* Its blocks take turns for as long as they wait only for each other. */
static enum ws_turn run_cluster(struct ws_grid *grid)
{
    struct ws_plain_round *round = &grid->round;
    if (!round->is_halted)
        round->end_of_quantum = grid->task->warp_instructions + grid->quantum;
    enum ws_turn outcome = run_blocks(grid);
    while (outcome == WS_TURN_POLLING && grid->cluster_size > 1 &&
           grid->device->signals != round->cluster_signals)
        outcome = grid->task->warp_instructions < round->end_of_quantum ? run_blocks(grid) : WS_TURN_BUSY;
    if (outcome == WS_TURN_BUSY)
        grid->quantum = WS_MAX(grid->quantum / 2, SMALLEST_QUANTUM);
    return outcome;
}

bool ws_plain_admit(struct ws_grid *grid)
{
    uint32_t sm_count = grid->device->options.gpu->sm_count;
    if (!ws_grid_has_room(grid))
        return false;
    uint64_t cluster = grid->blocks_started / grid->cluster_size;
    for (uint32_t rank = 0, sm; rank < grid->cluster_size; rank++) {
        do {
            sm = grid->next_sm;
            grid->next_sm = sm + 1 < sm_count ? sm + 1 : 0;
        } while (grid->sm_blocks[sm] == grid->blocks_per_sm);
        ws_block_begin(grid, ws_block_index(grid, cluster, rank), sm);
    }
    return true;
}

bool ws_plain_run_next(struct ws_grid *grid)
{
    grid->round = (struct ws_plain_round){0};
    if (!ws_plain_admit(grid) || run_cluster(grid) != WS_TURN_FINISHED)
        return false;
    ws_cluster_end(grid, 0);
    return ws_heart_beats(grid);
}

/* While the quantum is whole and no block waits, each block runs from its start to its end alone. */
static bool may_run_in_parallel(const struct ws_grid *grid)
{
    return grid->device->options.jobs > 1 && !grid->resident.count && grid->quantum == LARGEST_QUANTUM;
}

enum ws_turn ws_plain_round(struct ws_grid *grid)
{
    struct ws_plain_round *round = &grid->round;
    if (grid->is_stopped)
        return WS_TURN_STOPPED;
    if (!grid->quantum)
        grid->quantum = LARGEST_QUANTUM;
    if (!round->is_halted)
        *round = (struct ws_plain_round){.outcome = WS_TURN_FINISHED};
    for (;;) {
        if (round->next == grid->resident.count) {
            if (WS_UNLIKELY(may_run_in_parallel(grid)) && !ws_run_in_parallel(grid))
                return WS_TURN_STOPPED;
            if (!ws_plain_admit(grid))
                return ws_grid_is_finished(grid) ? WS_TURN_FINISHED : round->outcome;
            round->outcome = WS_TURN_ADVANCED;
        }
        enum ws_turn turn = run_cluster(grid);
        if (turn == WS_TURN_FINISHED) {
            ws_cluster_end(grid, round->next);
            grid->quantum = WS_MIN(grid->quantum * 2, LARGEST_QUANTUM);
            turn = ws_heart_beats(grid) ? WS_TURN_ADVANCED : WS_TURN_STOPPED;
        } else if (turn != WS_TURN_STOPPED) {
            round->next += grid->cluster_size;
        }
        if (turn == WS_TURN_STOPPED)
            return turn;
        round->outcome = WS_MAX(round->outcome, turn);
    }
}
