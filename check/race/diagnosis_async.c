/* Explains the races of asynchronous operations, mbarriers, proxies and the lives of a cluster's blocks. */
#include <inttypes.h>

#include "check/race/aspect.h"
#include "check/race/cluster.h"
#include "check/race/inquiry.h"

static const struct {
    const char *commit, *wait;
} instructions[] = {
    [WS_ENGINE_COPY] = {"cp.async.commit_group", "cp.async.wait_group"},
    [WS_ENGINE_BULK_READ] = {"cp.async.bulk.commit_group", "cp.async.bulk.wait_group.read"},
    [WS_ENGINE_BULK_WRITE] = {"cp.async.bulk.commit_group", "cp.async.bulk.wait_group"},
    [WS_ENGINE_WARPGROUP] = {"wgmma.commit_group", "wgmma.wait_group"},
};

static bool explain_milestone(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_access_form *earlier = race->earlier.accessor->form, *later = race->later.accessor->form;
    if (race->sort == WS_RACE_UNFINISHED) {
        NOTE(inquiry,
             "no thread of the block waits for (%u), and its shared memory goes to another block after it",
             inquiry->earlier);
        return ws_conclude(
            inquiry, "block-exit",
            earlier->engine == WS_ENGINE_MBARRIER
                ? "wait for the copy's mbarrier before the block exits"
                : "commit the copy, and run `cp.async.bulk.wait_group.read 0` before the block exits");
    }
    if (earlier == &ws_start_form) {
        NOTE(inquiry, "nothing before (%u) shows that the other block has started", inquiry->later);
        return ws_conclude(inquiry, "block-start",
                           "call `cluster.sync()` before the first use of another block's memory");
    }
    if (earlier != &ws_exit_form && later != &ws_exit_form)
        return false;
    NOTE(inquiry, "a block's shared memory is gone once it exits, and %s",
         earlier == &ws_exit_form ? "in this run it had" : "nothing keeps it until the other block is done");
    return ws_conclude(inquiry, "block-exit",
                       "call `cluster.sync()` in every block after the last use of another's memory");
}

static bool explain_proxy(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    if (race->sort == WS_RACE_UNFENCED_INIT) {
        NOTE(inquiry, "only a relaxed arrival lies between them, and that releases nothing");
        return ws_conclude(inquiry, "missing-fence",
                           "run `fence.mbarrier_init.release.cluster` after `mbarrier.init`");
    }
    if (race->sort != WS_RACE_UNFENCED && race->sort != WS_RACE_UNFENCED_GLOBAL)
        return false;
    bool is_map = race->later.accessor->form->proxy == WS_PROXY_TENSOR_MAP;
    NOTE(inquiry,
         "(%u) comes first, but (%u) reads through the %s proxy, and no proxy fence lies between them",
         inquiry->earlier, inquiry->later, is_map ? "tensor map" : "async");
    if (is_map)
        return ws_conclude(
            inquiry, "proxy-fence",
            "run `fence.proxy.tensormap::generic.acquire` on the map after it is written and released");
    return ws_conclude(
        inquiry, "proxy-fence",
        ws_arena_printf(inquiry->arena,
                        "let every thread that writes run `fence.proxy.async.%s` after its write, "
                        "and before the barrier",
                        race->allocation ? "global" : "shared::cta"));
}

/* NULL if it has ended. */
static const struct ws_race_block *home_of(const struct ws_inquiry *inquiry, const struct ws_party *party)
{
    WS_VEC_EACH (block, &inquiry->checker->blocks) {
        if ((*block)->is_running && (*block)->id == party->home)
            return *block;
    }
    return NULL;
}

static const char *barrier_name(const struct ws_inquiry *inquiry)
{
    if (inquiry->distance == WS_SCOPE_DEVICE)
        return "a fence and a flag";
    if (ws_race_is_in_one_warp(inquiry->race))
        return "`__syncwarp()`";
    return inquiry->is_far ? "`cluster.sync()`" : "`__syncthreads()`";
}

static const char *what_follows_wait(const struct ws_inquiry *inquiry)
{
    if (inquiry->race->later.accessor->form->engine == WS_ENGINE_MBARRIER)
        return ", and only then free the stage with an arrival or a barrier";
    return ws_arena_printf(inquiry->arena, ", and then %s", barrier_name(inquiry));
}

/* Whether a thread reads where another warp's `cp.async` writes, with nothing between the issue and the read.
 * The read may then be meant for the stage's last content, and have come second only in this run. */
static bool may_be_early_refill(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_party *copy = &race->earlier, *read = &race->later;
    if (copy->accessor->form->engine != WS_ENGINE_COPY || !copy->writes || read->writes ||
        copy->home != read->home || copy->by.warp == read->by.warp || copy->time < race->block->barrier_time)
        return false;
    struct ws_stamp issue = {.time = copy->time, .by = copy->by};
    issue.by.block = copy->home;
    ws_known known = ws_thread_order(&race->block->warps[read->by.warp], read->lane)->acquired;
    return !ws_known_lanes(inquiry->checker, known, &issue, ws_lane_bit(copy->lane));
}

static const char *with_refill_help(const struct ws_inquiry *inquiry, const char *help)
{
    if (!may_be_early_refill(inquiry))
        return help;
    NOTE(inquiry, "no barrier lies between the issue of (%u) and (%u)", inquiry->earlier, inquiry->later);
    return ws_arena_printf(
        inquiry->arena,
        "if (%u) should see the older content, call `__syncthreads()` after it and before (%u); else %s",
        inquiry->later, inquiry->earlier, help);
}

static bool explain_group(const struct ws_inquiry *inquiry, const struct ws_race_block *block)
{
    const struct ws_party *party = &inquiry->race->earlier;
    enum ws_engine engine = party->accessor->form->engine;
    const struct ws_async_warp *warp = &block->async->warps[party->by.warp];
    const struct ws_wait_step *wait = &warp->waits[engine];
    bool is_own = !inquiry->is_far && party->by.warp == inquiry->race->later.by.warp &&
                  (party->lane == inquiry->race->later.lane || engine == WS_ENGINE_WARPGROUP);
    if (ws_knows_earlier(inquiry, ws_thread_order(&block->warps[party->by.warp], party->lane)->acquired)) {
        /* It may have learned of the end from another warp, or from an mbarrier that is now gone. */
        const char *where = wait->time > party->time
                                ? ws_arena_printf(inquiry->arena, " at %s", ws_name_of(inquiry, wait->place))
                                : "";
        NOTE(inquiry, "the thread that issued (%u) waits for it%s, but nothing orders that wait before (%u)",
             inquiry->earlier, where, inquiry->later);
        return ws_conclude(
            inquiry, "async",
            ws_arena_printf(inquiry->arena,
                            "put %s, or an mbarrier's arrival, after the wait and not before it",
                            barrier_name(inquiry)));
    }
    if (warp->last_commits[engine] <= party->time)
        NOTE(inquiry, "(%u) is still in flight: it has not been committed to a group", inquiry->earlier);
    else if (wait->time > party->time)
        NOTE(inquiry, "(%u) is still in flight: the wait at %s leaves its group pending", inquiry->earlier,
             ws_name_of(inquiry, wait->place));
    else if (engine == WS_ENGINE_BULK_WRITE && warp->waits[WS_ENGINE_BULK_READ].time > party->time)
        NOTE(inquiry, "(%u) is still in flight: the `.read` wait at %s frees only its source",
             inquiry->earlier, ws_name_of(inquiry, warp->waits[WS_ENGINE_BULK_READ].place));
    else
        NOTE(inquiry, "(%u) is still in flight: its thread has not waited for it, and a barrier does not",
             inquiry->earlier);
    const char *then = is_own ? "" : what_follows_wait(inquiry);
    const char *help = ws_arena_printf(
        inquiry->arena, "before (%u), let the issuing thread run `%s` and a `%s` that covers the group%s",
        inquiry->later, instructions[engine].commit, instructions[engine].wait, then);
    return ws_conclude(inquiry, "async", with_refill_help(inquiry, help));
}

static const char *mbarrier_name(const struct ws_inquiry *inquiry, const struct ws_race_mbarrier *mbarrier)
{
    const struct ws_shared_variable *variable = inquiry->race->block->variables;
    while (ws_peer_address(0, mbarrier->address) - variable->address >= variable->size)
        variable++;
    return ws_mbarrier_text(variable, mbarrier->address, inquiry->arena);
}

static bool tracks_earlier(const struct ws_inquiry *inquiry, const struct ws_race_mbarrier *mbarrier)
{
    bool tracks = ws_knows_earlier(inquiry, mbarrier->arrived.order.acquired);
    for (size_t i = mbarrier->landed; i < mbarrier->tracked.count; i++)
        tracks |= ws_knows_earlier(inquiry, mbarrier->tracked.items[i]);
    return tracks;
}

/* The mbarrier of the later party's cluster that was most likely meant to order the two, or NULL. Knowledge
 * of the earlier one spreads to others, so this is the one whose phase is the oldest. */
static const struct ws_race_mbarrier *find_mbarrier(const struct ws_inquiry *inquiry)
{
    const struct ws_race_block *block = inquiry->race->block;
    const struct ws_race_mbarrier *found = NULL;
    for (uint32_t i = 0; i < block->cluster->size && !found; i++) {
        WS_VEC_EACH (mbarrier,
                     &block->cluster->blocks[(block->rank + i) % block->cluster->size]->async->mbarriers) {
            if (tracks_earlier(inquiry, mbarrier) && (!found || mbarrier->phase_began < found->phase_began))
                found = mbarrier;
        }
    }
    return found;
}

static bool completes_on(const struct ws_party *party, const struct ws_race_block *block,
                         const struct ws_race_mbarrier *mbarrier)
{
    return mbarrier->engines[block->rank] == party->by.block + 1;
}

/* Whether the party is an operation that the mbarrier counts. Otherwise an arrival only tells of its end. */
static bool is_counted_by(const struct ws_party *party, const struct ws_race_mbarrier *mbarrier)
{
    enum ws_engine engine = party->accessor->form->engine;
    bool is_counted = false;
    for (size_t rank = 0; rank < ARRAY_LEN(mbarrier->engines); rank++) {
        is_counted |= engine == WS_ENGINE_COPY ? mbarrier->engines[rank] != 0
                                               : mbarrier->engines[rank] == party->by.block + 1;
    }
    return is_counted;
}

static const char *mbarrier_help(const struct ws_race *race, bool is_counted, bool is_remote)
{
    if (!is_counted && !race->earlier.writes)
        return "free the stage with an arrival only after its last read, and refill it only after "
               "a wait for that phase succeeds";
    if (is_counted && race->earlier.writes && race->later.writes && race->later.accessor->form->engine)
        return "refill a stage only after a wait shows that its readers have freed it, "
               "and flip the parity each time that an mbarrier is reused";
    if (is_remote)
        return "let that block wait for its mbarrier, and then call `cluster.sync()`";
    return "wait for that mbarrier until the wait succeeds, and flip the parity each time that it is reused";
}

static bool explain_mbarrier(const struct ws_inquiry *inquiry, const struct ws_race_mbarrier *mbarrier)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_wait_step *wait =
        &race->block->async->warps[race->later.by.warp].waits[WS_ENGINE_MBARRIER];
    bool is_counted = is_counted_by(&race->earlier, mbarrier);
    unsigned rank = ws_peer_of(mbarrier->address) - 1;
    bool is_remote = rank != race->block->rank;
    const char *cause = race->earlier.accessor->form->engine || race->later.accessor->form->engine
                            ? "async"
                            : "missing-barrier";
    NOTE(inquiry, "(%u) %s %s%s, which is in phase %" PRIu64 ", but (%u) follows no wait that covers it",
         inquiry->earlier, is_counted ? "completes on" : "is released by an arrival at",
         mbarrier_name(inquiry, mbarrier),
         is_remote ? ws_arena_printf(inquiry->arena, " in the block of rank %u", rank) : "", mbarrier->phase,
         inquiry->later);
    if (is_counted && mbarrier->phase_began > race->earlier.time &&
        !ws_knows_earlier(inquiry, mbarrier->completed.order.acquired)) {
        NOTE(inquiry, "a phase has completed since (%u) was issued, without waiting for it",
             inquiry->earlier);
        return ws_conclude(
            inquiry, cause,
            "before the last arrival, `expect_tx` must count the bytes of all the phase's copies");
    }
    if (wait->time)
        NOTE(inquiry, "the last wait of its warp, at %s, %s", ws_name_of(inquiry, wait->place),
             wait->succeeded ? "passed for another phase or another mbarrier" : "did not succeed");
    return ws_conclude(inquiry, cause, mbarrier_help(race, is_counted, is_remote));
}

static bool explain_issue(const struct ws_inquiry *inquiry)
{
    NOTE(inquiry, "nothing orders (%u) before the thread that issues (%u)", inquiry->earlier, inquiry->later);
    return ws_conclude(
        inquiry, "async",
        ws_arena_printf(inquiry->arena,
                        "put %s between them, or an mbarrier at which (%u)'s thread arrives only after it",
                        barrier_name(inquiry), inquiry->earlier));
}

static bool explain_setting(const struct ws_inquiry *inquiry)
{
    if (inquiry->race->earlier.accessor->form->engine) {
        NOTE(inquiry,
             "(%u) is a copy that completes on the mbarrier, and (%u) follows no wait that covers it",
             inquiry->earlier, inquiry->later);
        return ws_conclude(inquiry, "async",
                           "wait for the mbarrier's last phase before it is invalidated or set up anew");
    }
    NOTE(inquiry,
         "an mbarrier must be initialised before any thread uses it, and stay so until all are done with it");
    return ws_conclude(inquiry, "missing-barrier",
                       ws_arena_printf(inquiry->arena, "call %s between them", barrier_name(inquiry)));
}

static bool explain_relaxed_wait(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_wait_step *wait =
        &race->block->async->warps[race->later.by.warp].waits[WS_ENGINE_MBARRIER];
    const struct ws_thread_order *thread =
        ws_thread_order(&race->block->warps[race->later.by.warp], race->later.lane);
    const struct ws_party *earlier = &race->earlier;
    if (wait->time && ws_knows_earlier(inquiry, thread->observed[WS_NEAR])) {
        NOTE(inquiry, "(%u) was released, but a relaxed wait or read acquires nothing", inquiry->earlier);
        return ws_conclude(inquiry, "missing-fence",
                           "wait with acquire order, or put a fence after the wait");
    }
    if (!ws_has_aspect(&inquiry->checker->knowledge, thread->acquired, WS_EXECUTED, earlier->by,
                       earlier->lane, earlier->time))
        return false;
    NOTE(inquiry, "the arrival between them is relaxed, and so releases nothing");
    return ws_conclude(inquiry, "missing-fence",
                       "arrive with release order, or put a fence of cluster scope before the arrival");
}

bool ws_explain_async(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_access_form *earlier = race->earlier.accessor->form, *later = race->later.accessor->form;
    if (!race->block->async)
        return false;
    if (explain_milestone(inquiry) || explain_proxy(inquiry) || explain_relaxed_wait(inquiry))
        return true;
    if (earlier->is_mbarrier && later->is_mbarrier)
        return explain_setting(inquiry);
    const struct ws_race_mbarrier *mbarrier = find_mbarrier(inquiry);
    if (mbarrier && !earlier->engine && completes_on(&race->later, race->block, mbarrier))
        return explain_issue(inquiry);
    if (mbarrier)
        return explain_mbarrier(inquiry, mbarrier);
    const struct ws_race_block *home = home_of(inquiry, &race->earlier);
    bool is_in_group = earlier->engine != WS_ENGINE_THREAD && earlier->engine != WS_ENGINE_MBARRIER;
    if (inquiry->distance == WS_SCOPE_DEVICE &&
        !(is_in_group && home && earlier->engine == WS_ENGINE_BULK_WRITE))
        return false;
    if (is_in_group)
        return explain_group(inquiry, home);
    return (earlier->engine || later->engine) && explain_issue(inquiry);
}
