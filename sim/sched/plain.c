#include "sim/sched/plain.h"

#include "sim/run/deadlock.h"

/* In warp instructions. A block may be spinning in a way that we cannot tell from work, so the quantum
 * halves each time that it is used up, and doubles each time that a block ends. */
enum { LARGEST_QUANTUM = 1 << 24, SMALLEST_QUANTUM = 1 << 12 };

/* One turn for each warp that is ready. Polling counts as such only if nothing else happened. */
static enum ws_turn run_warps(struct ws_block *block)
{
    struct ws_grid *grid = block->grid;
    uint64_t instructions = grid->task->warp_instructions, signals = grid->device->signals;
    enum ws_turn outcome = WS_TURN_FINISHED;
    WS_EACH_LANE_IN (index, block->ready) {
        enum ws_turn turn = ws_warp_turn(&block->warps[index]);
        outcome = WS_MAX(outcome, turn);
        if (turn == WS_TURN_STOPPED)
            break;
    }
    grid->device->warp_instructions += grid->task->warp_instructions - instructions;
    if (outcome == WS_TURN_POLLING && (block->woken || grid->device->signals != signals))
        outcome = WS_TURN_BUSY;
    block->ready |= block->woken;
    block->woken = 0;
    return outcome;
}

static enum ws_turn run_block(struct ws_block *block)
{
    struct ws_grid *grid = block->grid;
    uint64_t end_of_quantum = grid->task->warp_instructions + grid->quantum;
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
        if (grid->task->warp_instructions >= end_of_quantum) {
            grid->quantum = WS_MAX(grid->quantum / 2, SMALLEST_QUANTUM);
            return WS_TURN_BUSY;
        }
    }
}

/* Starts the next block on the next SM with room. Returns false if there is no such block or no such SM. */
static bool admit_block(struct ws_grid *grid)
{
    uint32_t sm_count = grid->device->options.gpu->sm_count;
    if (!ws_grid_has_room(grid))
        return false;
    uint32_t sm;
    do {
        sm = grid->next_sm;
        grid->next_sm = sm + 1 < sm_count ? sm + 1 : 0;
    } while (grid->sm_blocks[sm] == grid->blocks_per_sm);
    ws_block_begin(grid, grid->blocks_started, sm);
    return true;
}

enum ws_turn ws_plain_round(struct ws_grid *grid)
{
    enum ws_turn outcome = grid->is_stopped ? WS_TURN_STOPPED : WS_TURN_FINISHED;
    if (!grid->quantum)
        grid->quantum = LARGEST_QUANTUM;
    for (size_t next = 0; outcome != WS_TURN_STOPPED;) {
        if (next == grid->resident.count) {
            if (!admit_block(grid))
                break;
            outcome = WS_TURN_ADVANCED;
        }
        struct ws_block *block = grid->resident.items[next];
        enum ws_turn turn = run_block(block);
        if (turn == WS_TURN_FINISHED) {
            WS_VEC_REMOVE(&grid->resident, next);
            ws_block_end(block);
            grid->quantum = WS_MIN(grid->quantum * 2, LARGEST_QUANTUM);
            turn = ws_heart_beats(grid) ? WS_TURN_ADVANCED : WS_TURN_STOPPED;
        } else {
            next++;
        }
        outcome = WS_MAX(outcome, turn);
    }
    return outcome != WS_TURN_STOPPED && ws_grid_is_finished(grid) ? WS_TURN_FINISHED : outcome;
}
