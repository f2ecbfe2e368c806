#include "sim/async/mbarrier.h"

#include "sim/async/announce.h"
#include "sim/async/cluster.h"
#include "sim/async/misuse.h"
#include "sim/async/pending.h"
#include "sim/sched/scheduler.h"
#include "sim/timing/timing.h"
#include "sim/weak/weak.h"

/* The token that an arrival returns has the phase above the pending count. */
enum { COUNT_BITS = 20, LARGEST_COUNT = (1 << COUNT_BITS) - 1 };

static const uint64_t mark = UINT64_C(0x7265697272616d7f);

#define FORM(access_kind, by)                                                                        \
    {                                                                                                \
        .kind = (access_kind), .size = sizeof mark, .element_size = sizeof mark, .used_bytes = 0xff, \
        .engine = (by), .is_bulk = true, .is_mbarrier = true                                         \
    }

/* Only setting an mbarrier up or down conflicts with its use, so every other operation counts as a read. */
static const struct ws_access_form setting = FORM(WS_WRITE, WS_ENGINE_THREAD),
                                   use = FORM(WS_READ, WS_ENGINE_THREAD),
                                   completion = FORM(WS_READ, WS_ENGINE_MBARRIER);

static struct ws_mbarrier *find_record(const struct ws_block *block, uint32_t address)
{
    WS_VEC_EACH (mbarrier, &block->async.mbarriers) {
        if (mbarrier->address == address)
            return mbarrier;
    }
    return NULL;
}

static uint8_t *bytes_at(const struct ws_block *block, uint32_t address)
{
    struct ws_region region = ws_shared_region(block, address);
    return region.bytes + (address - (uint32_t)region.address);
}

struct ws_mbarrier *ws_find_mbarrier(const struct ws_block *block, uint32_t address)
{
    struct ws_mbarrier *mbarrier = find_record(block, address);
    return mbarrier && !memcmp(bytes_at(block, address), &mark, sizeof mark) ? mbarrier : NULL;
}

bool ws_aim_at_mbarrier(struct ws_warp *warp, const struct ws_op *op, unsigned lane, uint64_t address,
                        struct ws_mbarrier_target *target)
{
    struct ws_lane_access access = {address, sizeof mark, use.used_bytes, WS_ATOMIC, .space = PTX_SHARED};
    if (!ws_resolve(warp, op, lane, &access, &target->region))
        return false;
    target->owner = ws_owner_of(warp->block, address);
    target->address = ws_peer_address(0, address);
    return true;
}

/* Some running lanes at one mbarrier. */
struct visit {
    struct ws_warp *warp;
    const struct ws_op *op;
    const struct ws_async_op *operands;
    struct ws_issuer user;
    struct ws_mbarrier_target target;
};

static void announce_access(const struct visit *visit, const struct ws_access_form *form)
{
    const struct ws_mbarrier_target *target = &visit->target;
    struct ws_byte_run run = {target->address - ws_peer_address(0, target->region.address), sizeof mark};
    struct ws_async_access event = ws_bulk_access(&visit->user, form, &target->region, &run, 1);
    event.mbarrier = ws_mbarrier_name(target);
    ws_announce_at_once(visit->warp, &event);
}

static void announce(struct ws_block *block, enum ws_sync_kind kind, const struct ws_issuer *user,
                     uint32_t name)
{
    struct ws_sync_step step = {kind,        user->place, user->warp,
                                user->lanes, name,        ptx_has(ws_insn_at(user->place), PTX_MOD_RELAXED)};
    if (block->timing)
        ws_time_mbarrier(block, &step);
    WS_NOTIFY_BLOCK(block, on_mbarrier, &step);
}

static void announce_visit(const struct visit *visit, enum ws_sync_kind kind)
{
    announce(visit->warp->block, kind, &visit->user, ws_mbarrier_name(&visit->target));
}

static struct ws_mbarrier *find_or_report(const struct visit *visit)
{
    struct ws_mbarrier *mbarrier = ws_find_mbarrier(visit->target.owner, visit->target.address);
    if (!mbarrier)
        ws_report_missing_mbarrier(visit->target.owner, visit->target.address, &visit->user);
    return mbarrier;
}

static bool is_complete(const struct ws_mbarrier *mbarrier)
{
    return !mbarrier->pending && !mbarrier->bytes;
}

static void settle(struct ws_block *owner, struct ws_mbarrier *mbarrier, const struct ws_issuer *user)
{
    if (!mbarrier->pending || owner->async.tracked.count)
        ws_wake_cluster(owner);
    if (!is_complete(mbarrier))
        return;
    mbarrier->phase++;
    mbarrier->pending = mbarrier->expected;
    mbarrier->expected_bytes = 0;
    announce(owner, WS_SYNC_OPEN, user, ws_peer_address(owner->info.rank + 1, mbarrier->address));
}

static bool add_bytes(const struct ws_block *owner, struct ws_mbarrier *mbarrier,
                      const struct ws_issuer *user, int64_t bytes)
{
    int64_t total = mbarrier->bytes + bytes;
    if (total > LARGEST_COUNT || total < -LARGEST_COUNT) {
        ws_report_bad_count(owner, user, "bytes", total);
        return false;
    }
    mbarrier->bytes = (int32_t)total;
    mbarrier->expected_bytes += WS_MAX(bytes, 0);
    return true;
}

static bool take_arrivals(const struct ws_block *owner, struct ws_mbarrier *mbarrier,
                          const struct ws_issuer *user, uint32_t count)
{
    bool would_complete = count == mbarrier->pending && !mbarrier->bytes;
    if (!count || count > LARGEST_COUNT)
        ws_report_bad_count(owner, user, "arrivals", count);
    else if (count > mbarrier->pending ||
             (would_complete && ptx_has(ws_insn_at(user->place), PTX_MOD_NO_COMPLETE)))
        ws_report_extra_arrival(owner, mbarrier, user, count);
    else
        mbarrier->pending -= count;
    return !owner->grid->is_stopped;
}

/* Calls `perform` for each mbarrier that the running lanes name. It returns the lanes that it has dealt with.
 */
static const struct ws_op *visit_each(struct ws_exec *exec, const struct ws_op *op,
                                      ws_lanes (*perform)(struct visit *visit))
{
    struct visit visit = {.warp = ws_warp_of(exec), .op = op, .operands = op->detail};
    for (ws_lanes rest = exec->lanes; rest;) {
        uint64_t address = ws_address_in(exec, &visit.operands->own, ws_first_lane(rest));
        ws_lanes lanes = 0;
        WS_EACH_LANE_IN (lane, rest)
            lanes |= (ws_lanes)(ws_address_in(exec, &visit.operands->own, lane) == address) << lane;
        visit.user = ws_issuer_of(visit.warp, op, lanes);
        if (ws_aim_at_mbarrier(visit.warp, op, ws_first_lane(rest), address, &visit.target))
            rest &= ~perform(&visit);
        if (visit.warp->block->grid->is_stopped)
            return ws_stop_at_fault(visit.warp, op);
    }
    return op + 1;
}

static uint32_t value_of(const struct visit *visit, unsigned lane)
{
    return ws_value_in(&visit->warp->exec, visit->operands, 0, lane);
}

static void set_bytes(struct visit *visit, uint64_t word)
{
    const struct ws_mbarrier_target *target = &visit->target;
    announce_access(visit, &setting);
    memcpy(bytes_at(target->owner, target->address), &word, sizeof word);
    ws_shadow_define(target->region.shadow, target->address - ws_peer_address(0, target->region.address),
                     sizeof word);
}

static ws_lanes initialise(struct visit *visit)
{
    struct ws_block *owner = visit->target.owner;
    visit->user.lanes &= -visit->user.lanes;
    uint32_t count = value_of(visit, ws_first_lane(visit->user.lanes));
    if (!count || count > LARGEST_COUNT) {
        ws_report_bad_count(owner, &visit->user, "arrivals", count);
        return 0;
    }
    set_bytes(visit, mark);
    struct ws_mbarrier fresh = {visit->target.address, count, count, .initialised_at = visit->user.place};
    struct ws_mbarrier *known = find_record(owner, fresh.address);
    if (known)
        *known = fresh;
    else
        WS_VEC_PUSH(&owner->async.mbarriers, fresh);
    announce_visit(visit, WS_SYNC_INIT);
    ws_wake_cluster(owner);
    return visit->user.lanes;
}

/* Compilers let every thread of a block invalidate an mbarrier, so it is no mistake to find none. */
static ws_lanes invalidate(struct visit *visit)
{
    struct ws_block *owner = visit->target.owner;
    const struct ws_mbarrier *mbarrier = find_record(owner, visit->target.address);
    ws_lanes lanes = visit->user.lanes;
    visit->user.lanes &= -lanes;
    if (mbarrier) {
        set_bytes(visit, 0);
        WS_VEC_REMOVE(&owner->async.mbarriers, mbarrier - owner->async.mbarriers.items);
    }
    return lanes;
}

static ws_lanes count_bytes(struct visit *visit)
{
    struct ws_mbarrier *mbarrier = find_or_report(visit);
    int64_t sign = ptx_has(visit->operands->insn, PTX_MOD_EXPECT_TX) ? 1 : -1;
    announce_access(visit, &use);
    WS_EACH_LANE_IN (lane, mbarrier ? visit->user.lanes : 0) {
        if (add_bytes(visit->target.owner, mbarrier, &visit->user, sign * value_of(visit, lane)))
            settle(visit->target.owner, mbarrier, &visit->user);
    }
    return visit->user.lanes;
}

static bool arrive_alone(const struct visit *visit, struct ws_mbarrier *mbarrier, unsigned lane)
{
    const struct ptx_insn *insn = visit->operands->insn;
    struct ws_issuer user = visit->user;
    user.lanes = ws_lane_bit(lane);
    bool expects = ptx_has(insn, PTX_MOD_EXPECT_TX);
    uint32_t value = value_of(visit, lane),
             count = expects || insn->src[0].kind == PTX_OPERAND_NONE ? 1 : value;
    uint64_t token = mbarrier->phase << COUNT_BITS | mbarrier->pending;
    if ((expects && !add_bytes(visit->target.owner, mbarrier, &user, value)) ||
        !take_arrivals(visit->target.owner, mbarrier, &user, count))
        return false;
    if (ptx_has(insn, PTX_MOD_ARRIVE_DROP))
        mbarrier->expected -= WS_MIN(count, mbarrier->expected);
    ((uint64_t *)ws_register(&visit->warp->exec, visit->operands->result))[lane] = token;
    return true;
}

/* Stops after the lane that completes the phase: the rest belong to the next. */
static ws_lanes arrive(struct visit *visit)
{
    struct ws_mbarrier *mbarrier = find_or_report(visit);
    ws_lanes arrived = mbarrier ? 0 : visit->user.lanes;
    WS_EACH_LANE_IN (lane, visit->user.lanes & ~arrived) {
        if (!arrive_alone(visit, mbarrier, lane))
            return 0;
        arrived |= ws_lane_bit(lane);
        if (is_complete(mbarrier))
            break;
    }
    visit->user.lanes = arrived;
    announce_access(visit, &use);
    if (!mbarrier)
        return arrived;
    if (visit->warp->block->grid->is_weak)
        ws_weak_arrive(visit->warp, !ptx_has(visit->operands->insn, PTX_MOD_RELAXED));
    announce_visit(visit, WS_SYNC_ARRIVE);
    settle(visit->target.owner, mbarrier, &visit->user);
    return arrived;
}

static unsigned awaited_parity(const struct visit *visit, unsigned lane)
{
    if (visit->operands->insn->opcode == PTX_OP_MBARRIER_WAIT_PARITY)
        return value_of(visit, lane) % 2;
    return ((const uint64_t *)ws_register(&visit->warp->exec, visit->operands->values[0]))[lane] >>
               COUNT_BITS &
           1;
}

/* The first test after an issue lands nothing, so a wait whose result is ignored shows in any run. */
static void hasten(struct ws_block *owner, struct ws_mbarrier *mbarrier)
{
    if (!mbarrier->is_untested)
        ws_land_for_phase(owner, mbarrier);
    mbarrier->is_untested = false;
}

/* `try_wait` never blocks, which the ISA allows: its caller's loop yields as any other poll does. */
static ws_lanes test(struct visit *visit)
{
    struct ws_warp *warp = visit->warp;
    unsigned parity = awaited_parity(visit, ws_first_lane(visit->user.lanes));
    WS_EACH_LANE_IN (lane, visit->user.lanes)
        visit->user.lanes ^= (ws_lanes)(awaited_parity(visit, lane) != parity) << lane;
    struct ws_mbarrier *mbarrier = find_or_report(visit);
    if (mbarrier && mbarrier->phase % 2 == parity)
        hasten(visit->target.owner, mbarrier);
    bool passes = mbarrier && mbarrier->phase % 2 != parity;
    ws_lanes *result = ws_register(&warp->exec, visit->operands->result);
    *result = passes ? *result | visit->user.lanes : *result & ~visit->user.lanes;
    if (passes) {
        announce_access(visit, &use);
        if (warp->block->grid->is_weak)
            ws_weak_pass(warp);
    } else {
        ws_note_poll_at(warp, visit->op, visit->user.lanes, WS_SHARED_WINDOW + visit->target.address, false);
    }
    announce_visit(visit, passes ? WS_SYNC_WAIT : WS_SYNC_MISS);
    return visit->user.lanes;
}

struct ws_pending *ws_mbarrier_track(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes,
                                     enum ws_pending_kind kind, const struct ws_mbarrier_target *target)
{
    struct visit visit = {warp, op, op->detail, ws_issuer_of(warp, op, lanes), *target};
    struct ws_mbarrier *mbarrier = find_or_report(&visit);
    if (mbarrier)
        mbarrier->is_untested = true;
    announce_access(&visit, &completion);
    announce_visit(&visit, kind == WS_COPY_ARRIVAL ? WS_SYNC_TRACK_COPIES : WS_SYNC_TRACK);
    return ws_issue_tracked(warp, op, lanes, kind, target->owner, target->address);
}

static ws_lanes track_copies(struct visit *visit)
{
    struct ws_mbarrier *mbarrier = ws_find_mbarrier(visit->target.owner, visit->target.address);
    if (mbarrier && !ptx_has(visit->operands->insn, PTX_MOD_NOINC))
        mbarrier->pending += ws_lane_count(visit->user.lanes);
    ws_mbarrier_track(visit->warp, visit->op, visit->user.lanes, WS_COPY_ARRIVAL, &visit->target);
    return visit->user.lanes;
}

bool ws_mbarrier_complete(struct ws_block *owner, const struct ws_pending *pending)
{
    const struct ws_issuer *user = &pending->issuer;
    struct ws_mbarrier *mbarrier = ws_find_mbarrier(owner, pending->mbarrier);
    announce(owner, WS_SYNC_LAND, user, ws_peer_address(owner->info.rank + 1, pending->mbarrier));
    if (!mbarrier)
        return false;
    if (pending->kind == WS_COPY_ARRIVAL) {
        for (unsigned left = ws_lane_count(user->lanes); left && take_arrivals(owner, mbarrier, user, 1);
             left--)
            settle(owner, mbarrier, user);
        return false;
    }
    if (!add_bytes(owner, mbarrier, user, -(int64_t)ws_pending_bytes(pending)))
        return false;
    bool completes = is_complete(mbarrier);
    settle(owner, mbarrier, user);
    return completes;
}

#define DEFINE_HANDLER(name, perform)                                               \
    const struct ws_op *ws_run_##name(struct ws_exec *exec, const struct ws_op *op) \
    {                                                                               \
        return visit_each(exec, op, perform);                                       \
    }

DEFINE_HANDLER(mbarrier_init, initialise)
DEFINE_HANDLER(mbarrier_inval, invalidate)
DEFINE_HANDLER(mbarrier_count_bytes, count_bytes)
DEFINE_HANDLER(mbarrier_arrive, arrive)
DEFINE_HANDLER(mbarrier_wait, test)
DEFINE_HANDLER(track_copies, track_copies)

const struct ws_op *ws_run_pending_count(struct ws_exec *exec, const struct ws_op *op)
{
    WS_EACH_LANE_IN (lane, exec->lanes)
        ((uint32_t *)ws_register(exec, op->args[0]))[lane] =
            ((const uint64_t *)ws_register(exec, op->args[1]))[lane] & LARGEST_COUNT;
    return op + 1;
}
