#include "sim/async/pending.h"

#include "sim/async/announce.h"
#include "sim/async/cluster.h"
#include "sim/async/mbarrier.h"
#include "sim/async/misuse.h"
#include "sim/sched/scheduler.h"

static void expect_at(struct ws_block *block, uint64_t due)
{
    if (due && (!block->async.next_due || due < block->async.next_due))
        block->async.next_due = due;
}

static struct ws_pending *add(ws_pendings *list, struct ws_block *holder, struct ws_warp *warp,
                              const struct ws_op *op, ws_lanes lanes)
{
    WS_VEC_RESERVE(list, list->count + 1);
    struct ws_pending *pending = &list->items[list->count++];
    pending->op = op->detail;
    pending->issuer = ws_issuer_of(warp, op, lanes);
    pending->mbarrier = 0;
    pending->serial = warp->async.issued++;
    pending->due = warp->is_steered ? ws_choose_landing(warp, pending->issuer.place) : 0;
    expect_at(holder, pending->due);
    return pending;
}

struct ws_pending *ws_issue_in_group(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes,
                                     enum ws_pending_kind kind)
{
    struct ws_grouped *grouped = &warp->async.grouped[kind == WS_LANE_COPY ? WS_COPY_GROUPS : WS_BULK_GROUPS];
    struct ws_pending *pending = add(&grouped->pending, warp->block, warp, op, lanes);
    pending->kind = kind;
    return pending;
}

struct ws_pending *ws_issue_tracked(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes,
                                    enum ws_pending_kind kind, struct ws_block *owner, uint32_t mbarrier)
{
    struct ws_pending *pending = add(&owner->async.tracked, owner, warp, op, lanes);
    pending->kind = kind;
    pending->mbarrier = mbarrier;
    ws_wake_cluster(owner);
    return pending;
}

/* Lands the operations of the group's lanes that come before its end. */
static void land_group(struct ws_block *block, ws_pendings *list, struct ws_group group)
{
    size_t kept = 0, index = 0;
    for (; index < list->count && list->items[index].serial < group.end; index++) {
        struct ws_pending *pending = &list->items[index];
        ws_lanes lanes = pending->issuer.lanes & group.lanes;
        if (lanes && pending->kind == WS_LANE_COPY)
            ws_land_lanes(block, pending, lanes);
        else if (lanes)
            ws_land_bulk(block, pending);
        pending->issuer.lanes &= ~lanes;
        if (pending->issuer.lanes && kept++ != index)
            list->items[kept - 1] = *pending;
    }
    if (kept == index)
        return;
    memmove(list->items + kept, list->items + index, (list->count - index) * sizeof *list->items);
    list->count -= index - kept;
}

/* A GPU may land the copies of a phase in any order, so a wait covers none of them unless it covers all. */
static void check_all_have_landed(const struct ws_block *owner, const struct ws_pending *last)
{
    const ws_pendings *list = &owner->async.tracked;
    for (const struct ws_pending *later = last + 1; later < list->items + list->count; later++) {
        if (later->kind == WS_BULK_COPY && later->mbarrier == last->mbarrier && later->bulk.bytes) {
            ws_report_uncounted_copy(owner, last, later);
            return;
        }
    }
}

/* `pending` is in the owner's list, before all that have yet to land. */
static void land_tracked(struct ws_block *owner, const struct ws_pending *pending)
{
    struct ws_block *block = ws_cluster_block(owner, pending->issuer.rank);
    if (pending->kind == WS_COPY_ARRIVAL)
        land_group(block, &block->warps[pending->issuer.warp].async.grouped[WS_COPY_GROUPS].pending,
                   (struct ws_group){pending->issuer.lanes, pending->serial});
    else if (pending->kind == WS_BULK_COPY)
        ws_land_bulk(block, pending);
    else
        ws_land_store(block, pending);
    if (ws_mbarrier_complete(owner, pending) && pending->kind == WS_BULK_COPY)
        check_all_have_landed(owner, pending);
}

/* Which tracked operations to land. */
struct demand {
    size_t end;                         /* None from this index on. */
    const struct ws_mbarrier *mbarrier; /* If not NULL, only its own, and only while it stays in `phase`. */
    uint64_t phase;
};

static bool is_demanded(const struct demand *demand, const struct ws_pending *pending)
{
    const struct ws_mbarrier *mbarrier = demand->mbarrier;
    return !mbarrier || (pending->mbarrier == mbarrier->address && mbarrier->phase == demand->phase);
}

static void land_on_demand(struct ws_block *block, struct demand demand)
{
    ws_pendings *list = &block->async.tracked;
    size_t kept = 0;
    for (size_t index = 0; index < list->count; index++) {
        if (index < demand.end && is_demanded(&demand, &list->items[index]))
            land_tracked(block, &list->items[index]);
        else if (kept++ != index)
            list->items[kept - 1] = list->items[index];
    }
    list->count = kept;
}

void ws_land_for_phase(struct ws_block *block, const struct ws_mbarrier *mbarrier)
{
    uint64_t arrivals = 0;
    WS_VEC_EACH (pending, &block->async.tracked) {
        if (pending->kind == WS_COPY_ARRIVAL && pending->mbarrier == mbarrier->address)
            arrivals += ws_lane_count(pending->issuer.lanes);
    }
    if (arrivals >= mbarrier->pending)
        land_on_demand(block, (struct demand){SIZE_MAX, mbarrier, mbarrier->phase});
}

/* An operation that is due takes those before it along. Returns how many that makes. */
static size_t count_due(struct ws_block *block, const ws_pendings *list)
{
    size_t count = list->count;
    for (; count && list->items[count - 1].due - 1 >= block->grid->plan->steps; count--)
        expect_at(block, list->items[count - 1].due);
    return count;
}

void ws_land_due(struct ws_block *block)
{
    block->async.next_due = 0;
    for (struct ws_warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        for (unsigned sort = 0; sort < WS_GROUP_SORTS; sort++) {
            ws_pendings *list = &warp->async.grouped[sort].pending;
            size_t count = count_due(block, list);
            if (count)
                land_group(block, list, (struct ws_group){WS_ALL_LANES, list->items[count - 1].serial + 1});
        }
    }
    land_on_demand(block, (struct demand){.end = count_due(block, &block->async.tracked)});
}

bool ws_land_all(struct ws_block *block)
{
    bool had_any = block->async.tracked.count;
    land_on_demand(block, (struct demand){.end = SIZE_MAX});
    for (struct ws_warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        for (unsigned sort = 0; sort < WS_GROUP_SORTS; sort++) {
            had_any |= warp->async.grouped[sort].pending.count != 0;
            land_group(block, &warp->async.grouped[sort].pending,
                       (struct ws_group){WS_ALL_LANES, UINT64_MAX});
        }
    }
    return had_any;
}

static struct ws_grouped *grouped_of(struct ws_warp *warp, const struct ptx_insn *insn)
{
    return &warp->async.grouped[ptx_has(insn, PTX_MOD_BULK) ? WS_BULK_GROUPS : WS_COPY_GROUPS];
}

static void announce_step(struct ws_warp *warp, const struct ws_op *op, bool waits, uint32_t groups_left)
{
    struct ws_group_step step = {.place = ws_place_of(warp, op),
                                 .warp = warp->index,
                                 .lanes = warp->exec.lanes,
                                 .engine = WS_ENGINE_COPY,
                                 .waits = waits,
                                 .groups_left = groups_left};
    if (ptx_has(ws_insn_at(step.place), PTX_MOD_BULK))
        step.engine =
            ptx_has(ws_insn_at(step.place), PTX_MOD_READ) ? WS_ENGINE_BULK_READ : WS_ENGINE_BULK_WRITE;
    WS_NOTIFY_BLOCK(warp->block, on_group, &step);
}

const struct ws_op *ws_run_commit_group(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_grouped *grouped = grouped_of(warp, ws_insn_at(ws_place_of(warp, op)));
    WS_VEC_PUSH(&grouped->groups, (struct ws_group){exec->lanes, warp->async.issued});
    announce_step(warp, op, false, 0);
    return op + 1;
}

const struct ws_op *ws_run_wait_group(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    struct ws_grouped *grouped = grouped_of(warp, insn);
    uint32_t kept = insn->src_count ? insn->src[0].value : 0;
    if (insn->opcode == PTX_OP_CP_WAIT_ALL)
        ws_run_commit_group(exec, op);
    struct ws_group taken[WS_WARP_SIZE];
    for (unsigned count = ws_groups_take(&grouped->groups, exec->lanes, kept, taken); count--;)
        land_group(warp->block, &grouped->pending, taken[count]);
    announce_step(warp, op, true, kept);
    return op + 1;
}

void ws_async_reset(struct ws_block *block)
{
    block->async.mbarriers.count = block->async.tracked.count = block->async.next_due = 0;
    for (struct ws_warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        struct ws_warp_async fresh = {0};
        for (unsigned sort = 0; sort < WS_GROUP_SORTS; sort++) {
            fresh.grouped[sort] = warp->async.grouped[sort];
            fresh.grouped[sort].pending.count = fresh.grouped[sort].groups.count = 0;
        }
        warp->async = fresh;
    }
}

void ws_async_free(struct ws_block *block)
{
    WS_VEC_FREE(&block->async.mbarriers);
    WS_VEC_FREE(&block->async.tracked);
    for (struct ws_warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        for (unsigned sort = 0; sort < WS_GROUP_SORTS; sort++) {
            WS_VEC_FREE(&warp->async.grouped[sort].pending);
            WS_VEC_FREE(&warp->async.grouped[sort].groups);
        }
    }
}

/* Operations in flight are left out: they land before a stall is declared. */
uint64_t ws_async_hash(uint64_t hash, const struct ws_block *block)
{
    WS_VEC_EACH (mbarrier, &block->async.mbarriers) {
        hash = ws_hash_mix(hash, (uint64_t)mbarrier->expected << 32 | mbarrier->pending);
        hash = ws_hash_mix(hash, mbarrier->phase % 2 << 32 | (uint32_t)mbarrier->bytes);
        hash = ws_hash_mix(hash, mbarrier->is_untested);
    }
    WS_EACH_LANE_IN (index, block->live) {
        const struct ws_warp_async *own = &block->warps[index].async;
        hash = ws_hash_mix(hash, (uint64_t)own->arrived << 32 | own->cleared);
        hash = ws_hash_mix(hash, own->registers);
        hash = ws_hash_mix(hash, own->products_committed - own->products_complete);
    }
    return hash;
}
