#include "check/race/diagnosis.h"

#include "check/race/inquiry.h"
#include "check/race/lifetime.h"

/* "the fence at x.cu:31 is block-scoped, but the reader (2) is in block (7,0,0)" */
static void blame_scope(const struct ws_inquiry *inquiry, const char *what, struct ws_place place,
                        unsigned other)
{
    const struct ws_party *party =
        other == inquiry->earlier ? &inquiry->race->earlier : &inquiry->race->later;
    struct ws_dim3 block = inquiry->finding->sites[other - 1].block;
    bool is_cluster = ws_scope_of(ws_insn_at(place)) == WS_SCOPE_CLUSTER;
    bool in_one_launch = inquiry->race->earlier.task == inquiry->race->later.task;
    NOTE(inquiry, "the %s at %s is %s-scoped, but the %s (%u) is in block (%u,%u,%u)%s", what,
         ws_name_of(inquiry, place), is_cluster ? "cluster" : "block", party->writes ? "writer" : "reader",
         other, block.x, block.y, block.z,
         !in_one_launch ? " of another launch"
         : is_cluster   ? " of another cluster"
                        : "");
    ws_conclude(
        inquiry, "narrow-scope",
        strcmp(what, "fence") == 0
            ? "use `__threadfence()`, or another fence of device scope"
            : "give it device scope: `atomicAdd`, not `atomicAdd_block`, or `cuda::thread_scope_device`");
}

static bool is_narrow(const struct ws_inquiry *inquiry, enum ws_scope scope)
{
    return scope != WS_SCOPE_NONE && scope < inquiry->distance;
}

static bool explain_sort(const struct ws_inquiry *inquiry)
{
    const struct ws_accessor *earlier = inquiry->race->earlier.accessor,
                             *later = inquiry->race->later.accessor;
    if (inquiry->race->sort == WS_RACE_SAME_VALUE) {
        NOTE(inquiry, "both write the same value, so their order made no difference in this run");
        ws_conclude(inquiry, "same-value", "let one thread write it, or make the stores atomic");
    } else if (inquiry->race->sort == WS_RACE_MIXED_SIZE) {
        NOTE(
            inquiry,
            "both are volatile or atomic, but PTX promises nothing between overlapping accesses of different sizes");
        ws_conclude(inquiry, "mixed-size", "access the location with one size");
    } else if (inquiry->race->sort == WS_RACE_SPECULATIVE) {
        NOTE(
            inquiry,
            "the read's value is used only under a condition, and the compiler may have moved it out of that");
        ws_conclude(
            inquiry, "conditional-read",
            "if the condition keeps this thread from reading, all is well; otherwise put a barrier between them");
    } else if (inquiry->race->sort == WS_RACE_VOLATILE) {
        NOTE(
            inquiry,
            "the threads are in one warp, but its lanes need not run in lockstep, and `volatile` orders nothing");
        ws_conclude(inquiry, "warp-synchronous",
                    "call `__syncwarp()` between them, or pass the value with `__shfl_sync`");
    } else if (earlier && later && ws_is_strong(earlier) && ws_is_strong(later)) {
        if (is_narrow(inquiry, earlier->form->scope))
            blame_scope(inquiry, "atomic", earlier->place, inquiry->later);
        else
            blame_scope(inquiry, "atomic", later->place, inquiry->earlier);
    }
    return inquiry->finding->cause;
}

/* Between blocks, any thread may signal or poll for its block. */
static struct ws_trail trail_of(const struct ws_inquiry *inquiry, const struct ws_party *party)
{
    return inquiry->is_far ? ws_block_trail(inquiry->checker, party->home)
                           : inquiry->race->block->warps[party->by.warp].trail;
}

/* The read that most likely was meant to hear from the other party. */
static struct ws_strong_step poll_of(const struct ws_inquiry *inquiry, const struct ws_trail *trail)
{
    return inquiry->is_far && trail->global_poll.time ? trail->global_poll : trail->poll;
}

/* The earlier access was released, and the later one's block saw that, but its thread did not acquire it. */
static bool explain_acquire(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    const struct ws_thread_order *thread =
        ws_thread_order(&race->block->warps[race->later.by.warp], race->later.lane);
    bool has_observed = false;
    for (unsigned reach = 0; reach < WS_REACHES; reach++)
        has_observed |= ws_knows_earlier(inquiry, thread->observed[reach]);
    if (has_observed) {
        struct ws_trail trail = ws_block_trail(inquiry->checker, race->later.home);
        if (is_narrow(inquiry, trail.fence.scope) && trail.fence.time > race->earlier.time) {
            blame_scope(inquiry, "fence", trail.fence.place, inquiry->earlier);
            return true;
        }
        /* The cluster's barrier also passes on what another block has observed. */
        struct ws_strong_step poll = poll_of(inquiry, &trail);
        NOTE(inquiry, "(%u) was released, but no fence lies between the read %s %s and (%u)",
             inquiry->earlier, poll.time ? "at" : "of",
             poll.time ? ws_name_of(inquiry, poll.accessor->place) : "the flag", inquiry->later);
        ws_conclude(
            inquiry, "missing-fence",
            "call `__threadfence()` after reading the flag or taking the lock, or read it with acquire order");
    } else if (inquiry->is_far &&
               ws_knows_earlier(inquiry, ws_order_acquired(inquiry->checker, race->block))) {
        NOTE(inquiry, "another thread of its block has acquired (%u), but no barrier passes that on to (%u)",
             inquiry->earlier, inquiry->later);
        ws_conclude(inquiry, "missing-barrier",
                    "call `__syncthreads()` after the thread that waits has seen the flag");
    }
    return inquiry->finding->cause;
}

static void blame_missing_release(const struct ws_inquiry *inquiry, const struct ws_accessor *signal,
                                  bool has_release)
{
    const char *at = ws_name_of(inquiry, signal->place);
    if (has_release) {
        NOTE(inquiry,
             "the write at %s releases, but (%u) is not before that release, or (%u) is not after it", at,
             inquiry->earlier, inquiry->later);
        ws_conclude(
            inquiry, "missing-fence",
            "every thread whose data the flag covers needs a barrier before the flag is set, and every user must wait for it");
    } else {
        NOTE(inquiry, "no fence lies between (%u) and the write at %s, so reading that orders nothing",
             inquiry->earlier, at);
        ws_conclude(
            inquiry, "missing-fence",
            "call `__threadfence()` before setting the flag or freeing the lock, and again after reading it");
    }
}

static bool blame_early_signal(const struct ws_inquiry *inquiry, const struct ws_accessor *signal)
{
    NOTE(inquiry, "the write at %s releases, but it ran before (%u)", ws_name_of(inquiry, signal->place),
         inquiry->earlier);
    ws_conclude(inquiry, "missing-fence",
                "set the flag last: after the data, a barrier if other threads made it, and a fence");
    return true;
}

/* One side signalled, and the other polled there before its access. */
static bool explain_release(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    struct ws_trail sender = trail_of(inquiry, &race->earlier), receiver = trail_of(inquiry, &race->later);
    struct ws_strong_step signal = sender.signal, poll = poll_of(inquiry, &receiver);
    if (ws_race_is_in_one_warp(race) &&
        !(sender.signallers >> race->earlier.lane & receiver.pollers >> race->later.lane & 1))
        return false;
    if (!signal.time || poll.time <= race->earlier.time || signal.region != poll.region)
        return false;
    if (race->block->task->grid_arrivals && signal.region == race->block->task->grid_barrier)
        return false;

    struct ws_fence_step fence = ws_fence_before_signal(&sender);
    if (signal.time <= race->earlier.time)
        return inquiry->is_far && (fence.time || signal.accessor->form->releases) &&
               blame_early_signal(inquiry, signal.accessor);
    bool has_fence = fence.time > race->earlier.time && !signal.accessor->form->releases;
    bool has_release = has_fence || signal.accessor->form->releases;
    if (has_fence && is_narrow(inquiry, fence.scope))
        blame_scope(inquiry, "fence", fence.place, inquiry->later);
    else if (has_release && is_narrow(inquiry, signal.accessor->form->scope))
        blame_scope(inquiry, "atomic", signal.accessor->place, inquiry->later);
    else if (has_release && is_narrow(inquiry, poll.accessor->form->scope))
        blame_scope(inquiry, "atomic", poll.accessor->place, inquiry->earlier);
    else
        blame_missing_release(inquiry, signal.accessor, has_release);
    return true;
}

static const char *stream_name(const struct ws_inquiry *inquiry, const struct ws_party *party)
{
    const struct ws_task_entry *task = &inquiry->checker->roster.tasks.items[party->task];
    uint32_t stream = task->graph.launch ? task->graph.stream : task->stream;
    const char *name = stream ? ws_arena_printf(inquiry->arena, "stream %u", stream) : "the default stream";
    return task->graph.launch ? ws_arena_printf(inquiry->arena, "a graph launched in %s", name) : name;
}

static void explain_streams(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    struct ws_graph_place earlier = inquiry->checker->roster.tasks.items[race->earlier.task].graph,
                          later = inquiry->checker->roster.tasks.items[race->later.task].graph;
    bool is_one_graph = earlier.launch && earlier.launch == later.launch;
    if (is_one_graph)
        NOTE(inquiry, "(%u) is in node %u and (%u) in node %u of one graph, and no path of edges joins them",
             inquiry->earlier, earlier.node, inquiry->later, later.node);
    else
        NOTE(inquiry, "(%u) is in %s and (%u) in %s, and no event or synchronising call orders them",
             inquiry->earlier, stream_name(inquiry, &race->earlier), inquiry->later,
             stream_name(inquiry, &race->later));
    if (race->earlier.accessor && race->later.accessor)
        NOTE(inquiry, "(%u) is in kernel `%s`", inquiry->earlier,
             inquiry->checker->roster.tasks.items[race->earlier.task].kernel_name);
    ws_conclude(
        inquiry, "stream",
        is_one_graph
            ? "make one node depend on the other; in a capture, join their streams with an event and `cudaStreamWaitEvent`"
            : "record an event after the first and call `cudaStreamWaitEvent` before the second, or use one stream");
}

/* A plain access that meets an atomic may be meant to run beside it. A `free` is not. */
static bool could_both_be_atomic(const struct ws_race *race)
{
    const struct ws_accessor *earlier = race->earlier.accessor, *later = race->later.accessor;
    return (earlier->form->kind == WS_ATOMIC || later->form->kind == WS_ATOMIC) && !later->frees;
}

/* Nothing was tried, so the cause depends on how far apart the threads are. */
static void explain_distance(const struct ws_inquiry *inquiry)
{
    const struct ws_race *race = inquiry->race;
    bool earlier_is_strong = ws_is_strong(race->earlier.accessor);
    bool is_cooperative = race->block->task->task->launch.cooperative;
    if (ws_race_is_in_one_warp(race)) {
        NOTE(
            inquiry,
            "the threads are in one warp, but its lanes need not run in lockstep, and no `__syncwarp()` lies between them");
        ws_conclude(
            inquiry, "warp-synchronous",
            could_both_be_atomic(race)
                ? "make both accesses atomic, or order them with `__syncwarp()` or `__syncthreads()`"
                : "order them with `__syncwarp()`, or with `__syncthreads()` if other warps share the data");
    } else if (!inquiry->is_far) {
        NOTE(inquiry, "no barrier lies between them");
        ws_conclude(
            inquiry, "missing-barrier",
            could_both_be_atomic(race)
                ? "if (2) should come after (1), call `__syncthreads()` between them; if any order will do, make both accesses atomic"
                : "if (2) should come after (1), call `__syncthreads()` between them");
    } else if (inquiry->distance == WS_SCOPE_CLUSTER) {
        NOTE(inquiry,
             "the threads are in different blocks of a cluster, and no barrier of the cluster orders them");
        ws_conclude(
            inquiry, "missing-barrier",
            "if (2) should come after (1), call `cluster.sync()` between them; `__syncthreads()` covers only one block");
    } else if (race->later.accessor->frees) {
        NOTE(inquiry, "the threads are in different blocks, which may run in any order or at once");
        ws_conclude(
            inquiry, "cross-block",
            "free it in a later launch, or let the last user free it: count the users with an atomic, between fences");
    } else if (earlier_is_strong || ws_is_strong(race->later.accessor)) {
        NOTE(inquiry, "(%u) is a plain access, and nothing orders the two blocks",
             earlier_is_strong ? inquiry->later : inquiry->earlier);
        ws_conclude(inquiry, "non-atomic",
                    is_cooperative ? "make both accesses atomic, or call `grid.sync()` between them"
                                   : "make both accesses atomic, or move the plain one to another launch");
    } else if (is_cooperative) {
        NOTE(inquiry, "the threads are in different blocks, and no `grid.sync()` lies between them");
        ws_conclude(inquiry, "cross-block",
                    "call `grid.sync()` between them, or give each block its own data");
    } else {
        NOTE(inquiry, "the threads are in different blocks, which may run in any order or at once");
        ws_conclude(inquiry, "cross-block",
                    "give each block its own data, use atomics, or split the work into two launches");
    }
}

static void note_owner(const struct ws_inquiry *inquiry)
{
    const struct ws_roster *roster = &inquiry->checker->roster;
    const struct ws_block_entry *owner = &roster->blocks.items[inquiry->race->owner->id];
    struct ws_dim3 at = ws_dim3_at(roster->tasks.items[owner->task].grid, owner->index);
    if (inquiry->is_far || inquiry->race->owner != inquiry->race->block)
        NOTE(inquiry, "the shared memory is that of block (%u,%u,%u)", at.x, at.y, at.z);
}

void ws_diagnose(struct ws_race_checker *checker, const struct ws_race *race, unsigned earlier,
                 struct ws_finding *finding)
{
    struct ws_inquiry inquiry = {
        .checker = checker,
        .race = race,
        .finding = finding,
        .arena = &checker->findings->arena,
        .earlier = 1 + earlier,
        .later = 2 - earlier,
        .is_far = !ws_race_is_in_one_block(race),
    };
    bool both_are_threads = race->earlier.accessor && race->later.accessor;
    if (both_are_threads)
        inquiry.distance = ws_distance(&checker->roster, race->earlier.home, race->later.home);
    if (race->owner && race->owner->has_peers)
        note_owner(&inquiry);
    bool is_warning_of_its_own = race->sort >= WS_RACE_SAME_VALUE && race->sort <= WS_RACE_SPECULATIVE;
    if (both_are_threads && !is_warning_of_its_own && race->earlier.task == race->later.task &&
        ws_explain_async(&inquiry))
        return;
    if (explain_sort(&inquiry) || (both_are_threads && explain_acquire(&inquiry)))
        return;
    if (race->earlier.task != race->later.task)
        explain_streams(&inquiry);
    else if (!explain_release(&inquiry))
        explain_distance(&inquiry);
}
