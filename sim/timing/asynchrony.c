/* Copies and products that go on beside their warp, and the groups and mbarriers that wait for them. */
#include "sim/run/access.h"
#include "sim/timing/model.h"

static ws_ticks move_run(struct ws_timing *timing, uint64_t address, uint32_t size, bool reads)
{
    ws_ticks done = 0, at = timing->running->now.issued;
    for (uint64_t end = address + size; address < end; address = ws_align_up(address + 1, WS_LINE_BYTES)) {
        uint32_t first = address % WS_LINE_BYTES, last = WS_MIN(first + (end - address), WS_LINE_BYTES) - 1;
        unsigned sectors = ws_bit_mask(last / WS_SECTOR_BYTES + 1) & ~ws_bit_mask(first / WS_SECTOR_BYTES);
        uint64_t line = address / WS_LINE_BYTES;
        ws_raise(&done, reads ? ws_read_line(timing, line, sectors, at)
                              : ws_write_line(timing, line, sectors, true, at));
    }
    return done;
}

static void time_bulk(struct ws_timing *timing, const struct ws_async_access *event)
{
    const struct ws_allocation *allocation = event->access.allocation;
    struct ws_warp_timing *warp = timing->running;
    bool reads = event->access.form->kind == WS_READ;
    for (const struct ws_byte_run *run = event->runs; run < event->runs + event->run_count; run++) {
        ws_ticks passes = ws_cycles(timing->gpu->wavefront_interval * run->size / WS_LINE_BYTES);
        ws_ticks done = allocation
                            ? move_run(timing, ws_cached_address(allocation, run->offset), run->size, reads)
                            : ws_book(&warp->sm->pipe, WS_GRAIN_SM, warp->now.issued, passes) + passes;
        ws_raise(&warp->now.done, ws_because(done, WS_STALL_GLOBAL_MEMORY));
        if (allocation && !reads)
            ws_raise(&warp->drained, done);
    }
}

/* The tensor cores' reads of shared memory are part of their own rate, and a tensor map is taken as cached.
 */
void ws_time_async_access(struct ws_block *block, const struct ws_async_access *event)
{
    struct ws_timing *timing = block->grid->timing;
    const struct ws_access_form *form = event->access.form;
    if (!timing->running || !timing->running->now.insn || form->is_mbarrier ||
        form->engine == WS_ENGINE_WARPGROUP || form->proxy == WS_PROXY_TENSOR_MAP)
        return;
    if (form->is_bulk)
        time_bulk(timing, event);
    else
        ws_time_access(block, &event->access);
}

void ws_time_mbarrier(struct ws_block *block, const struct ws_sync_step *step)
{
    const struct ws_timing *timing = block->grid->timing;
    struct ws_warp_timing *warp = timing->running;
    if (!warp) /* The debugger is moving a warp by hand. */
        return;
    const struct ws_block *owner = ws_owner_of(block, step->mbarrier);
    struct ws_timed_mbarrier *mbarrier =
        &(owner ? owner : block)->timing->mbarriers[step->mbarrier / sizeof(uint64_t) % WS_TIMED_MBARRIERS];
    ws_ticks answered = warp->now.issued + ws_cycles(timing->gpu->shared_latency);
    if (step->kind == WS_SYNC_ARRIVE)
        ws_raise(&mbarrier->pending, answered);
    else if (step->kind == WS_SYNC_TRACK)
        ws_raise(&mbarrier->pending, warp->now.done);
    else if (step->kind == WS_SYNC_TRACK_COPIES)
        ws_raise(&mbarrier->pending, warp->groups[WS_TIMED_COPIES].open);
    else if (step->kind == WS_SYNC_OPEN)
        mbarrier->opened = mbarrier->pending;
    else if (step->kind == WS_SYNC_WAIT && warp->now.insn)
        ws_hold_until(warp, ws_because(WS_MAX(answered, mbarrier->opened), WS_STALL_BARRIER));
}

static enum ws_group_kind group_kind_of(const struct ptx_insn *insn)
{
    return insn->matrix ? WS_TIMED_PRODUCTS : ptx_has(insn, PTX_MOD_BULK) ? WS_TIMED_BULK : WS_TIMED_COPIES;
}

/* When all are complete but the latest few. */
static ws_ticks completion(const struct ws_timed_groups *groups, uint64_t left)
{
    bool is_known = left < WS_MIN(groups->count, WS_REMEMBERED_GROUPS);
    return is_known ? groups->committed[(groups->count - 1 - left) % WS_REMEMBERED_GROUPS] : 0;
}

void ws_time_groups(struct ws_warp_timing *warp)
{
    const struct ptx_insn *insn = warp->now.insn;
    enum ws_sort sort = warp->now.lowered->sort;
    enum ws_group_kind kind = group_kind_of(insn);
    struct ws_timed_groups *groups = &warp->groups[kind];
    bool is_copy = insn->opcode >= PTX_OP_CP_ASYNC && insn->opcode <= PTX_OP_CP_ASYNC_IGNORING;
    if (sort == WS_SORT_COMMIT) {
        groups->committed[groups->count++ % WS_REMEMBERED_GROUPS] = groups->open;
    } else if (sort == WS_SORT_WAIT) {
        ws_ticks done = insn->src_count ? completion(groups, insn->src[0].value) : groups->open;
        ws_hold_until(
            warp, ws_because(done, kind == WS_TIMED_PRODUCTS ? WS_STALL_DEPENDENCY : WS_STALL_GLOBAL_MEMORY));
    } else if (is_copy || sort == WS_SORT_WARPGROUP || ptx_has(insn, PTX_MOD_BULK_GROUP)) {
        ws_raise(&groups->open, warp->now.done);
    }
}
