/* The checkpoints: many near the present, and ever fewer further back. */
#include "sim/debug/debugger.h"

/* A reverse step goes over a period twice, at some 10 ns an instruction. A large snapshot is taken less
 * often, so that snapshots never cost more than a small part of the run. */
enum { USUAL_PERIOD = 1 << 20, SNAPSHOT_BYTES_PER_INSTRUCTION = 4 };
enum { MOST_CHECKPOINTS = 64, FEWEST_CHECKPOINTS = 4, MOST_BYTES = 1 << 30 };

static void free_checkpoint(struct ws_checkpoint *checkpoint)
{
    ws_snapshot_free(&checkpoint->snapshot);
    ws_undo_free(&checkpoint->undo);
}

void ws_forget_history(struct ws_debugger *debugger)
{
    WS_VEC_EACH (checkpoint, &debugger->checkpoints)
        free_checkpoint(checkpoint);
    debugger->checkpoints.count = 0;
    debugger->next_checkpoint = 0;
    debugger->device->halt.countdown = 0;
    ws_saved_pages_free(&debugger->saved_pages);
}

static bool is_too_large(const struct ws_debugger *debugger)
{
    size_t size = 0;
    WS_VEC_EACH (checkpoint, &debugger->checkpoints)
        size += checkpoint->snapshot.keeper.size + checkpoint->undo.size;
    size_t count = debugger->checkpoints.count;
    return count > MOST_CHECKPOINTS || (count > FEWEST_CHECKPOINTS && size > MOST_BYTES);
}

/* Drops the one that leaves the smallest gap for its age. */
static void thin_out(struct ws_debugger *debugger)
{
    struct ws_checkpoint *all = debugger->checkpoints.items, *last = WS_VEC_LAST(&debugger->checkpoints);
    struct ws_checkpoint *least = all + 1;
    double least_worth = 0;
    for (struct ws_checkpoint *at = all + 1; at < last; at++) {
        double worth = (double)(at[1].time - at[-1].time) / (double)(last->time - at->time);
        if (at == all + 1 || worth < least_worth) {
            least = at;
            least_worth = worth;
        }
    }
    ws_undo_join(&least[-1].undo, &least->undo);
    free_checkpoint(least);
    WS_VEC_REMOVE(&debugger->checkpoints, least - all);
}

/* A launch that is not checked tells of no write, so it cannot be taken back. */
static bool can_have_history(const struct ws_debugger *debugger)
{
    WS_EACH_GRID (grid, debugger->device) {
        if (!grid->task->is_checked)
            return false;
    }
    return debugger->listener.confirms;
}

static void plan_next_checkpoint(struct ws_debugger *debugger)
{
    const struct ws_checkpoint *last = WS_VEC_LAST(&debugger->checkpoints);
    uint64_t period = debugger->checkpoint_period ? debugger->checkpoint_period : USUAL_PERIOD;
    debugger->next_checkpoint =
        last->time + WS_MAX(period, last->snapshot.keeper.size / SNAPSHOT_BYTES_PER_INSTRUCTION);
    debugger->saved_pages.era++;
}

void ws_take_checkpoint(struct ws_debugger *debugger)
{
    if (!can_have_history(debugger)) {
        debugger->next_checkpoint = WS_NEVER;
        return;
    }
    if (!debugger->checkpoints.count)
        debugger->writes_before_history = ws_write_log_seal(&debugger->writes);
    WS_VEC_PUSH(&debugger->checkpoints,
                (struct ws_checkpoint){.time = ws_now(debugger), .undo.pool = &debugger->pages});
    ws_snapshot_take(&WS_VEC_LAST(&debugger->checkpoints)->snapshot, debugger->device);
    WS_VEC_LAST(&debugger->checkpoints)->next_deed = debugger->next_deed;
    plan_next_checkpoint(debugger);
    while (is_too_large(debugger))
        thin_out(debugger);
}

static void find_next_incident(struct ws_debugger *debugger, uint64_t time)
{
    size_t next = debugger->incidents.count;
    while (next && debugger->incidents.items[next - 1].time >= time)
        next--;
    debugger->next_incident = next;
}

uint64_t ws_restore_checkpoint(struct ws_debugger *debugger, uint64_t time)
{
    struct ws_checkpoint *checkpoint = WS_VEC_LAST(&debugger->checkpoints);
    debugger->is_rewinding = true;
    for (;; checkpoint--, debugger->checkpoints.count--) {
        ws_undo_perform(&checkpoint->undo, debugger->device);
        if (checkpoint->time <= time || debugger->checkpoints.count == 1)
            break;
        free_checkpoint(checkpoint);
    }
    debugger->is_rewinding = false;
    ws_snapshot_restore(&checkpoint->snapshot, debugger->device);
    plan_next_checkpoint(debugger);
    /* The run by hand before it may have grown since. */
    size_t deed = checkpoint->next_deed;
    debugger->next_deed = deed - (deed && ws_length_of(&debugger->deeds.items[deed - 1]));
    find_next_incident(debugger, checkpoint->time);
    debugger->hits.count = 0;
    debugger->has_told_end = debugger->lets_launch_end = false;
    return checkpoint->time;
}
