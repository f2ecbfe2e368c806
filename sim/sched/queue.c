#include "sim/sched/queue.h"

static bool comes_before(const struct ws_warp *a, const struct ws_warp *b)
{
    if (a->standing.rank != b->standing.rank)
        return a->standing.rank < b->standing.rank;
    return a->standing.serial < b->standing.serial;
}

/* Positions count from 1. */
static struct ws_warp *at(const struct ws_queue *queue, size_t position)
{
    return queue->heap.items[position - 1];
}

static void place(struct ws_queue *queue, struct ws_warp *warp, size_t position)
{
    queue->heap.items[position - 1] = warp;
    warp->standing.position = position;
}

static void settle(struct ws_queue *queue, struct ws_warp *warp, size_t position)
{
    for (; position > 1 && comes_before(warp, at(queue, position / 2)); position /= 2)
        place(queue, at(queue, position / 2), position);
    for (size_t child; (child = 2 * position) <= queue->heap.count; position = child) {
        child += child < queue->heap.count && comes_before(at(queue, child + 1), at(queue, child));
        if (!comes_before(at(queue, child), warp))
            break;
        place(queue, at(queue, child), position);
    }
    place(queue, warp, position);
}

void ws_queue_put(struct ws_queue *queue, struct ws_warp *warp, uint64_t rank)
{
    if (ws_is_queued(warp) && warp->standing.rank == rank)
        return;
    warp->standing.rank = rank;
    if (!ws_is_queued(warp)) {
        WS_VEC_PUSH(&queue->heap, warp);
        warp->standing.position = queue->heap.count;
    }
    settle(queue, warp, warp->standing.position);
}

void ws_queue_remove(struct ws_queue *queue, struct ws_warp *warp)
{
    if (!ws_is_queued(warp))
        return;
    struct ws_warp *last = queue->heap.items[--queue->heap.count];
    if (last != warp)
        settle(queue, last, warp->standing.position);
    warp->standing.position = 0;
}
