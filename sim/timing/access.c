/* One warp's access, inside its SM: banks, coalescing and L1. */
#include "sim/timing/model.h"

/* A warp goes on while its access waits in the SM's queue, but that holds only so many cycles of work. */
enum { PIPE_QUEUE_CYCLES = 32 };

/* A further pass delays the result by this many. */
enum { PASS_CYCLES = 2 };

ws_ticks ws_use_pipe(struct ws_timing *timing, double cycles)
{
    const ws_ticks queue = (ws_ticks)PIPE_QUEUE_CYCLES * WS_CYCLE;
    struct ws_warp_timing *warp = timing->running;
    ws_ticks start = ws_book(&warp->sm->pipe, WS_GRAIN_SM, warp->now.issued, ws_cycles(cycles));
    if (start > warp->now.issued + queue)
        ws_hold_until(warp, ws_because(start - queue, WS_STALL_MEMORY_QUEUE));
    return start + ws_cycles(WS_MAX(cycles - timing->gpu->wavefront_interval, 0) * PASS_CYCLES);
}

static struct ws_warp_request request_of(const struct ws_access *access, uint64_t start)
{
    struct ws_warp_request request = {.lanes = access->lanes, .size = access->form->size};
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        request.addresses[lane] = start + access->offsets[lane];
    return request;
}

static bool is_aligned(const struct ws_warp_request *request, uint32_t size)
{
    WS_EACH_LANE_IN (lane, request->lanes) {
        if (request->addresses[lane] % size)
            return false;
    }
    return true;
}

static bool is_float(const struct ptx_insn *insn)
{
    return ptx_type_info(insn->type)->class == PTX_FLOAT;
}

/* Shared memory counts lanes that add one to the same word in a single pass. */
static bool only_counts(const struct ptx_insn *insn)
{
    return ptx_has(insn, PTX_MOD_ADD) && insn->src[0].kind == PTX_OPERAND_IMMEDIATE &&
           insn->src[0].value == 1;
}

/* Shared memory has no arithmetic on floats: each lane loops on a load and a compare-and-swap. */
static void time_swap_loop(struct ws_timing *timing, const struct ws_warp_request *request,
                           double pass_cycles)
{
    struct ws_warp_timing *warp = timing->running;
    const struct ws_gpu_timing *gpu = timing->gpu;
    struct ws_line_footprint footprint;
    uint32_t rounds = 0;
    ws_coalesce(request, &footprint);
    for (uint32_t i = 0; i < footprint.line_count; i++)
        rounds = WS_MAX(rounds, footprint.lines[i].crowd);
    ws_ticks start = ws_use_pipe(timing, pass_cycles * (rounds + 1) / 2 + rounds * gpu->wavefront_interval);
    double round = 2 * gpu->shared_latency + 2 * gpu->float_latency + gpu->branch_latency;
    ws_ticks end = WS_MAX(start, warp->now.issued + ws_cycles(rounds * round));
    ws_hold_until(warp, ws_because(end, WS_STALL_SHARED_MEMORY));
}

static void time_shared(struct ws_timing *timing, struct ws_warp_request *request, bool is_atomic)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    struct ws_issue *now = &timing->running->now;
    struct ws_counters *counters = &now->tally->counters;
    now->is_merged = now->lowered->merged > 1 && is_aligned(request, request->size * now->lowered->merged);
    request->size *= now->is_merged ? now->lowered->merged : 1;

    struct ws_wavefronts wavefronts = ws_count_wavefronts(request, gpu->shared_banks, false);
    uint32_t taken = is_atomic && !only_counts(now->insn)
                         ? ws_count_wavefronts(request, gpu->shared_banks, true).taken
                         : wavefronts.taken;
    counters->shared_requests++;
    counters->shared_wavefronts += taken;
    counters->bank_conflicts += wavefronts.taken - wavefronts.ideal;
    counters->atomic_conflicts += taken - wavefronts.taken;
    now->tally->shared_ideal += wavefronts.ideal;
    now->tally->shared_atomics += is_atomic;
    if (wavefronts.walks_a_column) {
        now->tally->column_conflicts += wavefronts.taken - wavefronts.ideal;
        now->tally->column_ways = wavefronts.taken / wavefronts.ideal;
    }
    if (is_atomic && is_float(now->insn)) {
        time_swap_loop(timing, request, taken * gpu->wavefront_interval);
        return;
    }
    ws_ticks start = ws_use_pipe(timing, taken * gpu->wavefront_interval);
    ws_raise(&now->done, ws_because(start + ws_cycles(gpu->shared_latency), WS_STALL_SHARED_MEMORY));
}

/* The constant cache serves one address at a time. */
static void time_constant(struct ws_timing *timing, const struct ws_line_footprint *footprint)
{
    struct ws_issue *now = &timing->running->now;
    struct ws_calendar *unit = &timing->running->scheduler->resources[WS_BOUND_SPECIAL];
    now->tally->constant_requests++;
    now->tally->constant_addresses += footprint->address_count;
    ws_ticks length = ws_cycles(footprint->address_count * timing->gpu->special_interval);
    ws_ticks start = ws_book(unit, WS_GRAIN_SCHEDULER, now->issued, length);
    ws_raise(&now->done, ws_because(start + ws_cycles(timing->gpu->constant_latency), WS_STALL_DEPENDENCY));
}

static bool may_use_l1(const struct ws_access_form *form, const struct ptx_insn *insn)
{
    return form->scope <= WS_SCOPE_BLOCK && !ptx_has(insn, PTX_MOD_CG) && !ptx_has(insn, PTX_MOD_CV);
}

static ws_ticks load_line(struct ws_timing *timing, const struct ws_line_use *use, bool uses_l1, ws_ticks at)
{
    struct ws_warp_timing *warp = timing->running;
    struct ws_tag evicted;
    if (!uses_l1)
        return ws_read_line(timing, use->line, use->sectors, at);
    struct ws_tag *tag = ws_touch_line(&warp->sm->l1, use->line, &evicted);
    unsigned missing = use->sectors & ~tag->valid;
    warp->now.tally->counters.l1_hits += ws_lane_count(use->sectors & tag->valid);
    if (missing)
        ws_raise(&tag->ready, ws_read_line(timing, use->line, missing, at));
    tag->valid |= missing;
    return WS_MAX(tag->ready, at + ws_cycles(timing->gpu->l1_latency));
}

/* L1 keeps what is written through it. */
static ws_ticks store_line(struct ws_timing *timing, const struct ws_line_use *use, bool is_whole,
                           ws_ticks at)
{
    struct ws_tag evicted;
    if (is_whole)
        ws_touch_line(&timing->running->sm->l1, use->line, &evicted)->valid |= use->sectors;
    return ws_write_line(timing, use->line, use->sectors, is_whole, at);
}

static void count_request(struct ws_counters *counters, enum ws_access_kind kind,
                          const struct ws_warp_request *request, const struct ws_line_footprint *footprint)
{
    uint64_t *requests[] = {&counters->load_requests, &counters->store_requests, &counters->atomic_requests};
    uint64_t *sectors[] = {&counters->load_sectors, &counters->store_sectors, &counters->atomic_sectors};
    ++*requests[kind];
    *sectors[kind] += footprint->sector_count;
    if (kind == WS_ATOMIC)
        counters->atomic_conflicts += footprint->line_count == 1 && footprint->lines[0].crowd == 1
                                          ? 0
                                          : ws_lane_count(request->lanes) - footprint->address_count;
    else
        counters->ideal_sectors +=
            ws_align_up((uint64_t)footprint->address_count * request->size, WS_SECTOR_BYTES) /
            WS_SECTOR_BYTES;
}

static void time_global(struct ws_timing *timing, const struct ws_access_form *form,
                        const struct ws_warp_request *request, struct ws_line_footprint *footprint)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    struct ws_warp_timing *warp = timing->running;
    const struct ptx_insn *insn = warp->now.insn;
    bool is_whole = footprint->address_count * request->size == footprint->sector_count * WS_SECTOR_BYTES;
    /* ptxas has one lane do the work of a warp whose integer atomics all name one word. */
    if (footprint->address_count == 1 && !is_float(insn))
        footprint->lines[0].crowd = 1;
    count_request(&warp->now.tally->counters, form->kind, request, footprint);

    double passes =
        WS_MAX(ws_count_wavefronts(request, gpu->shared_banks, false).taken * gpu->wavefront_interval,
               footprint->line_count / gpu->l1_lines_per_cycle);
    ws_ticks start = ws_use_pipe(timing, passes), done = 0;
    for (const struct ws_line_use *use = footprint->lines; use < footprint->lines + footprint->line_count;
         use++) {
        ws_raise(&done, form->kind == WS_READ    ? load_line(timing, use, may_use_l1(form, insn), start)
                        : form->kind == WS_WRITE ? store_line(timing, use, is_whole, start)
                                                 : ws_update_line(timing, use, start));
    }
    if (form->kind != WS_READ)
        ws_raise(&warp->drained, done);
    ws_raise(&warp->now.done, ws_because(done, WS_STALL_GLOBAL_MEMORY));
}

/* A lane of `wmma.load` stands for half a row. A GPU loads one half of eight rows at a time. */
static const ws_lanes quarters[] = {0x5555, 0xaaaa, 0x55550000, 0xaaaa0000};

void ws_time_access(struct ws_block *block, const struct ws_access *access)
{
    struct ws_timing *timing = block->grid->timing;
    struct ws_issue *now = &timing->running->now;
    if (!now->insn || !access->lanes)
        return;
    now->has_accessed = true;
    if (!access->allocation) {
        struct ws_warp_request request =
            request_of(access, block->info.shared_variables[access->shared_variable].address + access->base);
        time_shared(timing, &request, access->form->kind == WS_ATOMIC);
        if (access->peer && access->peer != block->info.rank + 1)
            ws_raise(&now->done,
                     ws_because(now->issued + ws_cycles(timing->gpu->l2_latency), WS_STALL_SHARED_MEMORY));
        return;
    }
    struct ws_warp_request request = request_of(access, ws_cached_address(access->allocation, access->base));
    bool is_in_quarters = now->insn->opcode == PTX_OP_WMMA_LOAD;
    for (unsigned part = 0; part < (is_in_quarters ? ARRAY_LEN(quarters) : 1); part++) {
        struct ws_line_footprint footprint;
        request.lanes = access->lanes & (is_in_quarters ? quarters[part] : WS_ALL_LANES);
        ws_coalesce(&request, &footprint);
        if (access->allocation->kind == WS_MEMORY_CONSTANT)
            time_constant(timing, &footprint);
        else if (request.lanes)
            time_global(timing, access->form, &request, &footprint);
    }
}
