#include "check/race/proxy.h"

#include "check/race/aspect.h"
#include "check/race/causality.h"
#include "check/race/order.h"
#include "check/race/report.h"

void ws_order_special_fence(struct ws_race_checker *checker, struct ws_race_block *block,
                            const struct ws_special_fence *fence)
{
    struct ws_knowledge *store = &checker->knowledge;
    ws_known past = ws_order_past(checker, block, fence->warp, fence->lanes), fenced = 0;
    if (fence->orders_inits) {
        ws_order_promise(checker, block, fence->warp, fence->lanes,
                         ws_in_aspect(store, past, WS_FENCED_INIT));
        return;
    }
    if (fence->orders_shared)
        ws_learn(store, &fenced, ws_in_aspect(store, past, WS_FENCED_SHARED));
    if (fence->orders_global)
        ws_learn(store, &fenced, ws_in_aspect(store, past, WS_FENCED_GLOBAL));
    if (fence->orders_tensor_maps)
        ws_learn(store, &fenced, ws_in_aspect(store, past, WS_FENCED_TENSOR_MAP));
    ws_order_learn(checker, block, fence->warp, fence->lanes, fenced);
}

struct reading {
    const struct ws_visit *visit;
    struct ws_vantage vantage;
    enum ws_aspect aspect;
};

static void check_write(const struct reading *reading, const struct ws_piece *piece,
                        const struct ws_stamp *write)
{
    const struct ws_visit *visit = reading->visit;
    const struct ws_race_checker *checker = visit->checker;
    const struct ws_accessor *writer = ws_stamp_accessor(&checker->roster, write);
    if (!(writer->traits & WS_THREAD_WRITE) ||
        ws_stamp_task(&checker->roster, write) != visit->block->task->id)
        return;
    for (ws_byte_set rest = write->bytes & piece->stamp.bytes; rest;
         rest &= ~ws_unit_at(writer, ws_first_byte(rest))) {
        unsigned byte = ws_first_byte(rest), lane = ws_first_lane(ws_lanes_at(write, writer, byte));
        if (ws_has_aspect(&checker->knowledge, reading->vantage.known, reading->aspect, write->by, lane,
                          write->time) ||
            ws_unordered_lanes(&reading->vantage, write, byte))
            continue;
        struct ws_race race =
            ws_race_at(visit, reading->vantage.lane, piece->sector * WS_SECTOR_BYTES + byte);
        race.earlier = ws_stamp_party(&checker->roster, write, lane);
        race.sort = reading->aspect == WS_FENCED_GLOBAL ? WS_RACE_UNFENCED_GLOBAL : WS_RACE_UNFENCED;
        ws_report_race(visit->checker, &race);
        return;
    }
}

void ws_check_proxy(const struct ws_visit *visit)
{
    static const enum ws_plane planes[] = {WS_WEAK_WRITES, WS_STRONG_WRITES};
    const struct ws_ledger *ledger = &visit->region->ledger;
    if (!(ledger->traits & WS_THREAD_WRITE))
        return;
    unsigned lane = ws_first_lane(visit->footprint.lanes);
    struct reading reading = {
        .visit = visit,
        .vantage = {visit->checker, visit->block->task, ws_thread_order(visit->warp, lane)->acquired,
                    visit->block, visit->footprint.warp, lane},
        .aspect = visit->access->form->proxy == WS_PROXY_TENSOR_MAP ? WS_FENCED_TENSOR_MAP
                  : visit->access->allocation                       ? WS_FENCED_GLOBAL
                                                                    : WS_FENCED_SHARED,
    };
    struct ws_piece pieces[WS_WARP_SIZE];
    unsigned count = ws_footprint_split(&visit->footprint, pieces);
    for (const struct ws_piece *piece = pieces; piece < pieces + count; piece++) {
        for (size_t plane = 0; plane < ARRAY_LEN(planes); plane++) {
            struct ws_stamps writes = ws_ledger_stamps(ledger, planes[plane], piece->sector);
            for (uint32_t i = 0; i < writes.count; i++)
                check_write(&reading, piece, &writes.items[i]);
        }
    }
}
