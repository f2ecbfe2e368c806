/* When each of a warp's instructions issues, and when its results are ready. */
#include "sim/timing/model.h"

/* ptxas has only so many registers to move instructions ahead with: they pass between one and two windows. */
enum { WINDOW = 32 };

/* A step ends once it has got this far ahead. */
enum { HORIZON_CYCLES = 96 };

static const struct ws_account *account_for(const struct ws_warp *warp, const struct ws_frame *frame)
{
    struct ws_warp_timing *own = ws_timing_of(warp);
    if (WS_UNLIKELY(!own->account || own->account->context != frame->context))
        own->account = ws_account_of(warp->block->grid->timing, frame);
    return own->account;
}

static ws_moment *registers_of(const struct ws_warp_timing *warp)
{
    return warp->scoreboard + warp->account->first_register;
}

static ws_moment *group_of(const struct ws_warp_timing *warp, const struct ws_lowered *lowered)
{
    return &registers_of(warp)[warp->account->context->function->register_count + lowered->group - 1];
}

static ws_moment ready_at(const ws_moment *registers, const struct ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_REGISTER ? registers[operand->index] : 0;
}

static ws_moment operands_ready(const struct ws_warp_timing *warp, const struct ptx_insn *insn)
{
    const ws_moment *registers = registers_of(warp);
    ws_moment ready = WS_MAX(ready_at(registers, &insn->guard), ready_at(registers, &insn->address));
    for (uint32_t i = 0; i < insn->src_count; i++)
        ws_raise(&ready, ready_at(registers, &insn->src[i]));
    return ready;
}

static void set_results(struct ws_warp_timing *warp, const struct ptx_insn *insn, ws_moment ready)
{
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER)
            registers_of(warp)[insn->dst[i].index] = ready;
    }
}

/* A load passes other loads, and a store nothing in its space, since ptxas seldom knows that they differ. */
static ws_moment earliest_issue(const struct ws_warp_timing *warp, const struct ptx_insn *insn,
                                enum ws_sort sort)
{
    bool is_shared = insn->space == PTX_SHARED;
    ws_ticks order = 0;
    if (sort >= WS_SORT_WARPGROUP)
        order = warp->latest;
    else if (sort == WS_SORT_STORE || sort == WS_SORT_ATOMIC)
        order = warp->accessed[is_shared];
    else if (sort == WS_SORT_LOAD && !ptx_has(insn, PTX_MOD_NC))
        order = warp->stored[is_shared];
    return WS_MAX(WS_MAX(warp->floor, operands_ready(warp, insn)), ws_because(order, WS_STALL_DEPENDENCY));
}

static ws_ticks book_units(struct ws_warp_timing *warp, const struct ws_lowered *lowered, ws_ticks ready,
                           const struct ws_gpu_timing *gpu)
{
    struct ws_calendar *resources = warp->scheduler->resources;
    ws_ticks start = ready;
    for (unsigned unit = 0; unit < WS_UNITS; unit++) {
        if (lowered->busy[unit])
            ws_raise(&start, ws_book(&resources[unit], WS_GRAIN_SCHEDULER, ready, lowered->busy[unit]));
    }
    ws_stall_until(warp, ws_because(start, WS_STALL_UNIT_BUSY));
    ws_ticks length = lowered->instructions * ws_cycles(gpu->issue_interval);
    start = ws_book(&resources[WS_BOUND_ISSUE], WS_GRAIN_SCHEDULER, start, length);
    ws_stall_until(warp, ws_because(start, WS_STALL_NOT_SELECTED));
    ws_raise(&warp->latest, start + length);
    return start;
}

static void slide_window(struct ws_warp_timing *warp, uint32_t instructions)
{
    warp->in_window += instructions;
    if (warp->in_window < WINDOW)
        return;
    ws_raise(&warp->floor, ws_because(warp->window, WS_STALL_DEPENDENCY));
    warp->window = warp->latest;
    warp->in_window = 0;
}

static bool is_folded(const struct ws_lowered *lowered)
{
    return !lowered->instructions && !lowered->latency && lowered->sort == WS_SORT_ARITHMETIC;
}

static void issue(struct ws_warp *warp, uint32_t pc, bool is_retry)
{
    struct ws_warp_timing *own = ws_timing_of(warp);
    const struct ws_account *account = account_for(warp, warp->frame);
    const struct ptx_insn *insn = &warp->frame->code->function->insns[pc];
    const struct ws_lowered *lowered = &account->lowering.insns[pc];
    struct ws_tally *tally = &account->tallies[pc];
    tally->counters.warp_instructions += !is_retry;
    tally->counters.thread_instructions += is_retry ? 0 : ws_lane_count(warp->path->lanes);

    own->now = (struct ws_issue){.lowered = lowered, .tally = tally, .paths = warp->paths.count};
    own->now.is_merged = lowered->group && !lowered->merged && *group_of(own, lowered);
    bool is_unrolled = lowered->is_unrolled && ++own->laps % WS_UNROLLING;
    if (own->now.is_merged || is_unrolled || is_folded(lowered)) {
        set_results(own, insn, own->now.is_merged ? *group_of(own, lowered) : operands_ready(own, insn));
        return;
    }
    ws_moment ready = earliest_issue(own, insn, lowered->sort);
    ws_stall_until(own, ready);
    own->now.insn = insn;
    own->now.issued = book_units(own, lowered, ready, warp->block->grid->timing->gpu);
    own->now.done = ws_because(own->now.issued + lowered->latency, WS_STALL_DEPENDENCY);
    tally->counters.machine_instructions += lowered->instructions;
    slide_window(own, lowered->instructions);
}

/* An access that nobody told of was to local memory, unless its guard stopped it. Local memory counts as
 * cached. */
static void finish_access(struct ws_timing *timing, struct ws_warp_timing *warp)
{
    struct ws_issue *now = &warp->now;
    const struct ptx_insn *insn = now->insn;
    bool is_shared = insn->space == PTX_SHARED;
    if (!now->has_accessed && (insn->space == PTX_LOCAL || insn->space == PTX_GENERIC)) {
        now->tally->local_requests += insn->space == PTX_LOCAL;
        uint32_t words = WS_MAX(ptx_type_bits(insn->type) / 32 * insn->vector, 1);
        ws_ticks start = ws_use_pipe(timing, words * timing->gpu->wavefront_interval);
        now->done = ws_because(start + ws_cycles(timing->gpu->l1_latency), WS_STALL_GLOBAL_MEMORY);
    }
    ws_raise(&warp->accessed[is_shared], now->issued);
    if (now->lowered->sort != WS_SORT_LOAD)
        ws_raise(&warp->stored[is_shared], now->issued);
    if (now->lowered->merged > 1)
        *group_of(warp, now->lowered) = now->is_merged ? now->done : 0;
}

static void finish_branch(const struct ws_warp *warp, struct ws_warp_timing *own,
                          const struct ws_gpu_timing *gpu)
{
    bool has_parted = own->now.insn->target_count && warp->paths.count > own->now.paths;
    own->now.tally->branches += own->now.insn->guard.kind != PTX_OPERAND_NONE;
    own->now.tally->divergences += has_parted;
    ws_ticks latency = ws_cycles(gpu->branch_latency + (has_parted ? gpu->divergence_latency : 0));
    if (warp->live)
        ws_hold_until(own, ws_because(own->now.issued + latency, WS_STALL_BRANCH));
}

static void arrive_at_barrier(struct ws_warp *warp, struct ws_warp_timing *own)
{
    const struct ptx_insn *insn = own->now.insn;
    const struct ws_gpu_timing *gpu = warp->block->grid->timing->gpu;
    ws_ticks *last_arrival = &warp->block->timing->last_arrival;
    ws_raise(last_arrival,
             ws_book(&own->sm->barriers, WS_GRAIN_SM, own->now.issued, ws_cycles(gpu->barrier_interval)));
    own->is_at_barrier = !ptx_has(insn, PTX_MOD_ARRIVE);
    if (insn->opcode == PTX_OP_CLUSTER_WAIT)
        ws_hold_until(own, ws_because(own->latest + ws_cycles(gpu->l2_latency), WS_STALL_BARRIER));
}

static void finish_fence(struct ws_warp_timing *warp, const struct ws_gpu_timing *gpu)
{
    bool is_local = ws_scope_of(warp->now.insn) == WS_SCOPE_BLOCK;
    ws_ticks end = warp->latest + ws_cycles(is_local ? gpu->shared_latency : gpu->fence_latency);
    ws_hold_until(warp, ws_because(is_local ? end : WS_MAX(end, warp->drained), WS_STALL_GLOBAL_MEMORY));
}

/* After the instruction has run, and told of its accesses. */
static void finish(struct ws_warp *warp)
{
    struct ws_timing *timing = warp->block->grid->timing;
    struct ws_warp_timing *own = ws_timing_of(warp);
    if (!own->now.insn)
        return;
    enum ws_sort sort = own->now.lowered->sort;
    if (sort >= WS_SORT_LOAD && sort <= WS_SORT_ATOMIC) {
        finish_access(timing, own);
    } else if (sort == WS_SORT_SHUFFLE) {
        ws_ticks start = ws_use_pipe(timing, timing->gpu->shuffle_interval);
        own->now.done = ws_because(start + ws_cycles(timing->gpu->shuffle_latency), WS_STALL_SHARED_MEMORY);
    } else if (sort == WS_SORT_BRANCH) {
        finish_branch(warp, own, timing->gpu);
    } else if (sort == WS_SORT_BARRIER) {
        arrive_at_barrier(warp, own);
    } else if (sort == WS_SORT_FENCE) {
        finish_fence(own, timing->gpu);
    }
    if (sort != WS_SORT_ARITHMETIC)
        ws_time_groups(own);
    if (warp->slept_cycles != own->slept_cycles)
        ws_hold_until(own, ws_because(own->latest + (warp->slept_cycles - own->slept_cycles) * WS_CYCLE,
                                      WS_STALL_SLEEP));
    own->slept_cycles = warp->slept_cycles;
    if (sort >= WS_SORT_WARPGROUP)
        ws_raise(&own->floor, ws_because(own->latest, WS_STALL_DEPENDENCY));
    if (sort != WS_SORT_WARPGROUP)
        set_results(own, own->now.insn, own->now.done);
    own->now.insn = NULL;
}

/* The warp can go on, so whatever it waited for has happened. */
static void end_wait(struct ws_warp *warp)
{
    const struct ws_timing *timing = warp->block->grid->timing;
    struct ws_warp_timing *own = ws_timing_of(warp);
    if (own->is_at_barrier)
        ws_hold_until(own,
                      ws_because(warp->block->timing->last_arrival + ws_cycles(timing->gpu->barrier_latency),
                                 WS_STALL_BARRIER));
    if (own->is_polling)
        ws_hold_until(
            own, ws_because(timing->last_step, warp->polled_address ? WS_STALL_SLEEP : WS_STALL_BARRIER));
    own->is_at_barrier = own->is_polling = false;
}

static ws_moment earliest_at(const struct ws_warp *warp, const struct ws_frame *frame, uint32_t pc)
{
    const struct ws_lowered *lowered = &account_for(warp, frame)->lowering.insns[pc];
    return earliest_issue(ws_timing_of(warp), &frame->code->function->insns[pc], lowered->sort);
}

ws_moment ws_next_issue(struct ws_warp *warp)
{
    const struct ws_path *path = ws_next_path(warp);
    end_wait(warp);
    return path ? earliest_at(warp, path->frame, path->pc) : ws_timing_of(warp)->floor;
}

/* How many instructions the warp has run before the one at `pc` of its running path. */
static uint64_t position_of(const struct ws_warp *warp, uint32_t pc)
{
    return warp->instructions + (pc + warp->count_bias);
}

void ws_time_arrival(struct ws_warp *warp, uint32_t pc)
{
    struct ws_warp_timing *own = ws_timing_of(warp);
    uint64_t position = position_of(warp, pc);
    warp->block->grid->timing->running = own;
    if (position < own->timed)
        return;
    finish(warp);
    end_wait(warp);
    /* The instructions just before may have no operation, or have been run by hand. A halt brings the warp
     * here a second time, so nothing may be left to do. */
    for (uint64_t skipped = WS_MIN(position - own->timed, pc); skipped; skipped--) {
        issue(warp, pc - skipped, false);
        finish(warp);
        end_wait(warp);
    }
    own->timed = position;
}

bool ws_is_far_ahead(const struct ws_warp *warp, uint32_t pc)
{
    return earliest_at(warp, warp->frame, pc) > ws_timing_of(warp)->due + (ws_ticks)HORIZON_CYCLES * WS_CYCLE;
}

void ws_time_instruction(struct ws_warp *warp, uint32_t pc)
{
    struct ws_warp_timing *own = ws_timing_of(warp);
    uint64_t position = position_of(warp, pc);
    finish(warp);
    issue(warp, pc, position < own->timed);
    own->timed = position + 1;
}

void ws_time_step_end(struct ws_warp *warp)
{
    struct ws_warp_timing *own = ws_timing_of(warp);
    warp->block->grid->timing->running = own;
    finish(warp);
    warp->block->grid->timing->running = NULL;
    warp->block->grid->timing->last_step = WS_MAX(own->latest, own->drained);
    if (!warp->is_resting || !warp->live || ws_next_path(warp))
        return;
    WS_VEC_EACH (path, &warp->paths)
        own->is_polling |= path->state == WS_PATH_SPINNING;
}

uint64_t ws_timed_clock(const struct ws_warp *warp)
{
    return ws_timing_of(warp)->latest / WS_CYCLE;
}
