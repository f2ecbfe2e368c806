#include "sim/async/misuse.h"

#include <inttypes.h>

#include "sim/async/cluster.h"
#include "sim/async/flights.h"
#include "sim/async/mbarrier.h"
#include "sim/async/registers.h"

static const struct ws_warp *warp_of(const struct ws_block *block, const struct ws_issuer *user)
{
    return &ws_cluster_block(block, user->rank)->warps[user->warp];
}

static bool begin(struct ws_report *report, const struct ws_block *block, const struct ws_issuer *user,
                  enum ws_kind kind)
{
    const struct ws_warp *warp = warp_of(block, user);
    if (!ws_report_pair(report, warp, kind, user->place, user->place))
        return false;
    ws_report_lane(report, warp, ws_first_lane(user->lanes), user->place, "reached");
    return true;
}

void ws_report_missing_mbarrier(const struct ws_block *owner, uint32_t address, const struct ws_issuer *user)
{
    struct ws_report report;
    if (!ws_checks(owner->grid, WS_KIND_UNINITIALIZED_READ) ||
        !begin(&report, owner, user, WS_KIND_UNINITIALIZED_READ))
        return;
    WS_VEC_EACH (mbarrier, &owner->async.mbarriers) {
        if (mbarrier->address == address)
            WS_NOTE(&report, "it was initialised at %s, but has been overwritten since",
                    ws_place_name(mbarrier->initialised_at, report.arena));
    }
    if (user->rank != owner->info.rank)
        WS_NOTE(&report, "it is in the block of rank %u of the cluster", owner->info.rank);
    report.finding.help = ws_arena_printf(
        report.arena, "let one thread run `mbarrier.init`, and call `%s` before any other uses the mbarrier",
        user->rank == owner->info.rank ? "__syncthreads()" : "cluster.sync()");
    ws_report_end(&report, "(1) uses %s, which is not initialised",
                  ws_mbarrier_name_in(owner, address, report.arena));
}

static void report_copy(struct ws_report *report, const struct ws_block *owner, const struct ws_pending *copy)
{
    const struct ws_issuer *issuer = &copy->issuer;
    ws_report_lane(report, warp_of(owner, issuer), ws_first_lane(issuer->lanes), issuer->place,
                   "%u-byte copy issued", copy->bulk.bytes);
}

void ws_report_uncounted_copy(const struct ws_block *owner, const struct ws_pending *landed,
                              const struct ws_pending *uncounted)
{
    struct ws_report report;
    if (!ws_checks(owner->grid, WS_KIND_RACE) ||
        !ws_report_pair(&report, warp_of(owner, &landed->issuer), WS_KIND_RACE, landed->issuer.place,
                        uncounted->issuer.place))
        return;
    report.finding.cause = "async";
    report_copy(&report, owner, landed);
    report_copy(&report, owner, uncounted);
    WS_NOTE(&report, "copies land in any order, so a wait for that phase covers neither");
    report.finding.help =
        "before the last arrival, `expect_tx` must count the bytes of all the phase's copies";
    ws_report_end(&report, "the copy (1) completes a phase of %s while the copy (2) is still in flight on it",
                  ws_mbarrier_name_in(owner, landed->mbarrier, report.arena));
}

void ws_report_extra_arrival(const struct ws_block *owner, const struct ws_mbarrier *mbarrier,
                             const struct ws_issuer *user, uint32_t count)
{
    struct ws_report report;
    if (begin(&report, owner, user, WS_KIND_BARRIER_DIVERGENCE)) {
        WS_NOTE(&report, "%s", ws_mbarrier_state_text(owner, mbarrier, report.arena));
        bool must_not_complete = count <= mbarrier->pending;
        report.finding.help =
            must_not_complete ? "use a plain `mbarrier.arrive` for an arrival that may be the last"
                              : "give `mbarrier.init` the count of all arrivals in a phase, and wait for a "
                                "phase before arriving for the next";
        ws_report_end(&report, "the arrival at (1) %s",
                      must_not_complete
                          ? "completes the phase of an mbarrier, though it is marked `.noComplete`"
                          : "is more than the phase of its mbarrier still expects");
    }
    ws_raise_fault(owner->grid, WS_FAULT_INSTRUCTION);
}

void ws_report_bad_count(const struct ws_block *block, const struct ws_issuer *user, const char *what,
                         int64_t count)
{
    struct ws_report report;
    if (begin(&report, block, user, WS_KIND_BARRIER_DIVERGENCE))
        ws_report_end(&report, "(1) gives an mbarrier a count of %" PRId64 " %s, which it cannot hold", count,
                      what);
    ws_raise_fault(block->grid, WS_FAULT_INSTRUCTION);
}

static const char *explain_mbarrier(struct ws_report *report, const struct ws_warp *warp, size_t site)
{
    uint32_t address = ws_peer_address(0, warp->polled_address);
    const struct ws_mbarrier *mbarrier = ws_find_mbarrier(warp->block, address);
    if (!mbarrier) {
        WS_NOTE(report, "(%zu) waits for %s, which is not initialised", site,
                ws_mbarrier_name_in(warp->block, address, report->arena));
        return "threads wait at (1) for an mbarrier that is not initialised";
    }
    WS_NOTE(report, "at (%zu), %s", site, ws_mbarrier_state_text(warp->block, mbarrier, report->arena));
    /* In a pipeline every role ends up waiting, and the wrong byte count is the one that explains the rest.
     */
    if (!mbarrier->pending)
        report->finding.help =
            "make `expect_tx` equal the bytes of all the copies that complete on the phase; a "
            "tensor copy counts its whole box";
    else if (site == 1)
        report->finding.help =
            "check the count given to `mbarrier.init`, that each of those threads arrives, and "
            "the parity that is waited for";
    return "threads wait at (1) for a phase of an mbarrier that never completes";
}

static const char *explain_cluster(struct ws_report *report, const struct ws_warp *warp, unsigned lane,
                                   size_t site)
{
    uint32_t missing = 0, first_rank = 0;
    for (uint32_t rank = warp->block->grid->cluster_size; rank-- > 0;) {
        const struct ws_block *block = ws_cluster_block(warp->block, rank);
        WS_EACH_LANE_IN (index, block->live) {
            ws_lanes lanes = block->warps[index].live & ~block->warps[index].async.arrived;
            missing += ws_lane_count(lanes);
            first_rank = lanes ? rank : first_rank;
        }
    }
    if (warp->async.arrived & ws_lane_bit(lane))
        WS_NOTE(report, "the cluster's barrier at (%zu) lacks %u thread%s, first in the block of rank %u",
                site, missing, ws_plural(missing), first_rank);
    else
        WS_NOTE(report, "the thread at (%zu) has not itself arrived at the cluster's barrier", site);
    if (site == 1)
        report->finding.help = "every thread of the cluster that has not exited must arrive, and then wait";
    return "threads wait at (1) for others of their cluster that never come";
}

const char *ws_explain_async_wait(struct ws_report *report, const struct ws_warp *warp, unsigned lane,
                                  struct ws_place place, size_t site)
{
    const struct ptx_insn *insn = ws_insn_at(place);
    if (insn->opcode == PTX_OP_MBARRIER_WAIT || insn->opcode == PTX_OP_MBARRIER_WAIT_PARITY)
        return explain_mbarrier(report, warp, site);
    if (insn->opcode == PTX_OP_CLUSTER_WAIT)
        return explain_cluster(report, warp, lane, site);
    if (insn->opcode == PTX_OP_SETMAXNREG)
        return ws_explain_register_wait(report, warp, place, site);
    if (site == 1)
        report->finding.help = "all four warps of a warpgroup must run each `wgmma` instruction";
    return "threads wait at (1) for a group that another warp of their warpgroup never commits";
}
