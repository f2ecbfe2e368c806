/* From an SM to L2 and DRAM, a line at a time.
 *
 * L2 may have partitions. A line has its home in one, which takes its writes, and an SM that reads it from
 * another keeps a copy there. */
#include "sim/timing/model.h"

/* A warp goes on while its requests are on their way, unless they find a longer queue than this. */
enum { QUEUE_CYCLES = 1000 };

static uint32_t bytes_of(unsigned sectors)
{
    return ws_lane_count(sectors) * WS_SECTOR_BYTES;
}

static ws_ticks length_of(unsigned sectors, double bytes_per_cycle, double requests_per_cycle)
{
    return ws_cycles(WS_MAX(bytes_of(sectors) / bytes_per_cycle, 1 / requests_per_cycle));
}

static void feel_queue(struct ws_timing *timing, ws_ticks asked, ws_ticks served)
{
    const ws_ticks queue = (ws_ticks)QUEUE_CYCLES * WS_CYCLE;
    if (served > asked + queue)
        ws_hold_until(timing->running, ws_because(served - queue, WS_STALL_MEMORY_QUEUE));
}

static struct ws_counters *counters_of(const struct ws_timing *timing)
{
    return &timing->running->now.tally->counters;
}

static uint32_t home_of(const struct ws_timing *timing, uint64_t line)
{
    return ws_hash_mix(line, 0) % timing->partition_count;
}

/* Making room may write a line back. One that was only partly written must be read first. */
static struct ws_tag *find_in_l2(struct ws_timing *timing, uint32_t partition, uint64_t line, ws_ticks *at)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    struct ws_tag evicted, *tag = ws_touch_line(&timing->l2_tags[partition], line, &evicted);
    if (!evicted.dirty)
        return tag;
    ws_ticks length = length_of(evicted.dirty, gpu->dram_write_bytes_per_cycle, gpu->dram_requests_per_cycle);
    *at = ws_book(&timing->dram, WS_GRAIN_GPU, *at, evicted.dirty & ~evicted.valid ? 2 * length : length);
    counters_of(timing)->dram_write_bytes += bytes_of(evicted.dirty);
    return tag;
}

/* The figure is a mean. A line is later behind another partition, and now and then much later, as when its
 * bank is being refreshed. Neighbours share that luck. */
static ws_ticks dram_latency_of(const struct ws_timing *timing, uint64_t line)
{
    enum { NEIGHBOURS = 4 };
    /* The trailing zeros of a hash are 1 on average, and the most of 32 are this many more. */
    const double worst_of_a_warp = 4.35;
    const struct ws_gpu_timing *gpu = timing->gpu;
    double detour = timing->partition_count > 1 ? (gpu->l2_far_latency - gpu->l2_latency) / 2 : 0;
    double luck = (double)ws_first_lane((uint32_t)ws_hash_mix(line / NEIGHBOURS, 2) | 1u << 15) - 1;
    bool is_near = home_of(timing, line) == timing->running->sm->partition;
    double cycles = gpu->dram_latency + (is_near ? -detour : detour) +
                    luck * (gpu->dram_straggler_latency - detour) / worst_of_a_warp;
    return ws_cycles(WS_MAX(cycles, 0));
}

/* DRAM is read two sectors at a time. */
static void fill_from_dram(struct ws_timing *timing, struct ws_tag *tag, unsigned sectors, ws_ticks *at)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    unsigned missing = sectors & ~tag->valid;
    if (!missing)
        return;
    missing = ((missing & 0x3 ? 0x3 : 0) | (missing & 0xc ? 0xc : 0)) & ~tag->valid;
    *at = ws_book(&timing->dram, WS_GRAIN_GPU, *at,
                  length_of(missing, gpu->dram_read_bytes_per_cycle, gpu->dram_requests_per_cycle));
    counters_of(timing)->dram_read_bytes += bytes_of(missing);
    tag->valid |= missing;
    ws_raise(&tag->ready, *at + dram_latency_of(timing, tag->line));
}

ws_ticks ws_read_line(struct ws_timing *timing, uint64_t line, unsigned sectors, ws_ticks at)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    struct ws_sm_timing *sm = timing->running->sm;
    ws_ticks served = ws_book(&sm->inward, WS_GRAIN_LINK, at,
                              length_of(sectors, gpu->sm_read_bytes_per_cycle, gpu->sm_requests_per_cycle));
    served = ws_book(&timing->l2, WS_GRAIN_GPU, served,
                     length_of(sectors, gpu->l2_read_bytes_per_cycle, gpu->l2_requests_per_cycle));
    struct ws_tag *near = find_in_l2(timing, sm->partition, line, &served), *source = near;
    if (sectors & ~near->valid && home_of(timing, line) != sm->partition)
        source = find_in_l2(timing, home_of(timing, line), line, &served);
    counters_of(timing)->l2_reads += ws_lane_count(sectors);
    counters_of(timing)->l2_hits += ws_lane_count(sectors & source->valid);
    fill_from_dram(timing, source, sectors, &served);
    if (source != near) {
        near->valid |= sectors;
        ws_raise(&near->ready, WS_MAX(source->ready, served + ws_cycles(gpu->l2_far_latency)));
    }
    feel_queue(timing, at, served);
    return WS_MAX(near->ready, served + ws_cycles(gpu->l2_latency));
}

static ws_ticks send(struct ws_timing *timing, unsigned sectors, ws_ticks at, ws_ticks l2_length)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    ws_ticks sent = ws_book(&timing->running->sm->outward, WS_GRAIN_LINK, at,
                            length_of(sectors, gpu->sm_write_bytes_per_cycle, gpu->sm_requests_per_cycle));
    return ws_book(&timing->l2, WS_GRAIN_GPU, sent, l2_length);
}

ws_ticks ws_write_line(struct ws_timing *timing, uint64_t line, unsigned sectors, bool is_whole, ws_ticks at)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    ws_ticks served =
        send(timing, sectors, at,
             length_of(sectors, gpu->l2_write_bytes_per_cycle, gpu->l2_write_requests_per_cycle));
    struct ws_tag *tag = find_in_l2(timing, home_of(timing, line), line, &served);
    tag->dirty |= sectors;
    tag->valid |= is_whole ? sectors : 0;
    feel_queue(timing, at, served);
    return served + ws_cycles(gpu->l2_latency);
}

/* Warps book a little out of order, so a queue that has been idle lends some of that time. */
static ws_ticks join_queue(struct ws_timing *timing, struct ws_atomic_queue *queue, ws_ticks at,
                           ws_ticks length)
{
    const ws_ticks slack = (ws_ticks)QUEUE_CYCLES * WS_CYCLE;
    queue->end = WS_MAX(queue->end, at - WS_MIN(at, slack)) + length;
    queue->busy += length;
    ws_raise(&timing->busiest_atomic_queue, queue->busy);
    return WS_MAX(at, queue->end);
}

/* Atomics take turns in each slice of L2, and on each line. */
ws_ticks ws_update_line(struct ws_timing *timing, const struct ws_line_use *use, ws_ticks at)
{
    const struct ws_gpu_timing *gpu = timing->gpu;
    ws_ticks served =
        send(timing, use->sectors, at,
             length_of(use->sectors, gpu->atomic_bytes_per_cycle, gpu->atomic_requests_per_cycle));
    struct ws_tag *tag = find_in_l2(timing, home_of(timing, use->line), use->line, &served);
    fill_from_dram(timing, tag, use->sectors, &served);
    tag->dirty |= use->sectors;

    double line_cycles = gpu->atomic_line_interval * ws_lane_count(use->sectors) / WS_LINE_SECTORS;
    ws_ticks length = ws_cycles(WS_MAX(use->crowd * gpu->atomic_word_interval, line_cycles));
    struct ws_atomic_queue *queue = &timing->atomic_queues[use->line % WS_ATOMIC_QUEUES];
    if (queue->line != use->line)
        *queue = (struct ws_atomic_queue){.line = use->line};
    uint64_t slice = ws_hash_mix(use->line, 1) % (uint64_t)WS_MAX(WS_MIN(gpu->l2_slices, WS_MOST_SLICES), 1);
    served = join_queue(timing, &timing->slice_queues[slice], served,
                        ws_cycles(gpu->l2_slices / gpu->atomic_requests_per_cycle));
    served = join_queue(timing, queue, served, length);
    feel_queue(timing, at, served);
    return WS_MAX(tag->ready, served + ws_cycles(gpu->l2_latency));
}
