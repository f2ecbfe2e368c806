#include "check/race/conflict.h"

#include "check/race/aspect.h"
#include "check/race/causality.h"
#include "check/race/order.h"
#include "check/race/report.h"

enum { LONG_SCAN = 8 };

/* One piece of an access, against the stamps of one plane. */
struct scan {
    const struct ws_visit *visit;
    const struct ws_piece *piece;
    enum ws_plane plane;
    uint64_t raced_accessors; /* A bit for each, modulo 64. */
};

WS_INLINE bool is_own(const struct ws_visit *visit, const struct ws_stamp *stamp, const struct ws_stamp *old)
{
    bool is_one_to_one = stamp->by.is_spread || !(stamp->lanes & (stamp->lanes - 1));
    return is_one_to_one && stamp->by.block == visit->block->id &&
           ws_same_threads(stamp, visit->footprint.accessor, old,
                           ws_stamp_accessor(&visit->checker->roster, old));
}

/* What the lane's bytes hold when it comes to write them: lower lanes of its instruction go first. */
static void value_before(const struct ws_visit *visit, unsigned lane, uint8_t *value)
{
    const struct ws_access *access = visit->access;
    for (unsigned lower = lane; lower--;) {
        if (access->lanes >> lower & 1 && access->offsets[lower] == access->offsets[lane]) {
            ws_access_value(access, lower, value);
            return;
        }
    }
    memcpy(value, access->bytes + (access->base + access->offsets[lane]), access->form->size);
}

static bool changes_nothing(const struct ws_visit *visit, unsigned lane, ws_byte_set bytes)
{
    uint8_t before[WS_SECTOR_BYTES], after[WS_SECTOR_BYTES];
    value_before(visit, lane, before);
    ws_access_value(visit->access, lane, after);
    unsigned first = ws_first_byte(bytes) % visit->access->form->size;
    for (bytes >>= ws_first_byte(bytes); bytes; bytes >>= 1, first++) {
        if (bytes & 1 && before[first] != after[first])
            return false;
    }
    return true;
}

static bool writes_same_value(const struct ws_visit *visit, const struct ws_race *race, ws_byte_set bytes)
{
    const struct ws_accessor *earlier = race->earlier.accessor, *later = race->later.accessor;
    if (earlier->form->kind != WS_WRITE || later->form->kind != WS_WRITE)
        return false;
    if (earlier->form->engine == WS_ENGINE_COPY && later->form->engine == WS_ENGINE_COPY)
        return earlier->size == later->size && ws_copy_repeats(visit->access, race->later.lane);
    return earlier->is_ordinary && later->is_ordinary && changes_nothing(visit, race->later.lane, bytes);
}

/* Operations on one mbarrier are performed in the order in which they run. */
static enum ws_race_sort sort_at_mbarrier(const struct ws_visit *visit, const struct ws_race *race)
{
    const struct ws_party *earlier = &race->earlier;
    const struct ws_knowledge *store = &visit->checker->knowledge;
    ws_known known = ws_thread_order(visit->warp, race->later.lane)->acquired;
    if (ws_has_aspect(store, known, WS_FENCED_INIT, earlier->by, earlier->lane, earlier->time))
        return WS_RACE_NONE;
    if (!ws_has_aspect(store, known, WS_EXECUTED, earlier->by, earlier->lane, earlier->time))
        return WS_RACE_PLAIN;
    return earlier->writes ? WS_RACE_UNFENCED_INIT : WS_RACE_NONE;
}

static void report(const struct scan *scan, enum ws_race_sort sort, unsigned lane, const struct ws_stamp *old,
                   unsigned old_lane, ws_byte_set bytes)
{
    const struct ws_visit *visit = scan->visit;
    struct ws_race race =
        ws_race_at(visit, lane, scan->piece->sector * WS_SECTOR_BYTES + ws_first_byte(bytes));
    race.earlier = ws_stamp_party(&visit->checker->roster, old, old_lane);
    race.sort = sort;
    if (race.earlier.accessor->form->is_mbarrier && race.later.accessor->form->is_mbarrier)
        race.sort = sort_at_mbarrier(visit, &race);
    else if (sort == WS_RACE_PLAIN && writes_same_value(visit, &race, bytes))
        race.sort = WS_RACE_SAME_VALUE;
    if (race.sort != WS_RACE_NONE)
        ws_report_race(visit->checker, &race);
}

/* Goes element by element and lane by lane. Returns the bytes that race. */
static ws_byte_set find_races(const struct scan *scan, const struct ws_stamp *old, enum ws_race_sort sort)
{
    const struct ws_visit *visit = scan->visit;
    const struct ws_accessor *accessor = visit->footprint.accessor,
                             *old_accessor = ws_stamp_accessor(&visit->checker->roster, old);
    struct ws_stamps observers = {0};
    if (scan->plane == WS_STRONG_WRITES && sort != WS_RACE_VOLATILE)
        observers = ws_ledger_stamps(&visit->region->ledger, WS_STRONG_READS, scan->piece->sector);
    struct ws_vantage vantage = {visit->checker, visit->block->task, .block = visit->block,
                                 .warp = visit->footprint.warp};
    ws_byte_set racing = 0, bytes;
    for (ws_byte_set rest = old->bytes & scan->piece->stamp.bytes; rest; rest &= ~bytes) {
        unsigned byte = ws_first_byte(rest);
        bytes = rest & ws_unit_at(accessor, byte) & ws_unit_at(old_accessor, byte);
        WS_EACH_LANE_IN (lane, ws_lanes_at(&scan->piece->stamp, accessor, byte)) {
            vantage.lane = lane;
            vantage.known = ws_thread_order(visit->warp, lane)->acquired;
            ws_lanes unordered = ws_unordered_lanes(&vantage, old, byte);
            if (unordered && !ws_was_observed(&vantage, old, byte, observers)) {
                report(scan, sort, lane, old, ws_first_lane(unordered), bytes);
                racing |= bytes;
            }
        }
    }
    return racing;
}

/* What it is if the two are not ordered. */
static enum ws_race_sort sort_of(const struct scan *scan, const struct ws_stamp *old)
{
    const struct ws_footprint *footprint = &scan->visit->footprint;
    const struct ws_accessor *accessor = footprint->accessor,
                             *old_accessor = ws_stamp_accessor(&scan->visit->checker->roster, old);
    enum ws_scope distance = ws_distance(&scan->visit->checker->roster, old->by.block, footprint->block);
    if (old_accessor->plane != scan->plane)
        return WS_RACE_NONE; /* An atomic that is kept among the reads only as an observer. */
    if (ws_are_morally_strong(accessor, old_accessor, distance)) {
        bool are_bare = accessor->rivals & old_accessor->traits & WS_BARE;
        return are_bare && distance == WS_SCOPE_BLOCK && old->by.warp == footprint->warp ? WS_RACE_VOLATILE
                                                                                         : WS_RACE_NONE;
    }
    bool only_sizes_differ = ws_is_strong(accessor) && ws_is_strong(old_accessor) &&
                             ws_scopes_meet(accessor, old_accessor, distance);
    return only_sizes_differ ? WS_RACE_MIXED_SIZE : WS_RACE_PLAIN;
}

/* A weak write stands for all that is before it. */
WS_INLINE ws_byte_set replaced(const struct scan *scan, ws_byte_set ordered)
{
    return scan->visit->footprint.accessor->plane == WS_WEAK_WRITES ? ordered : 0;
}

static ws_byte_set judge_by_lane(struct scan *scan, const struct ws_stamp *old, ws_byte_set overlap)
{
    const struct ws_visit *visit = scan->visit;
    enum ws_race_sort sort = sort_of(scan, old);
    if (sort == WS_RACE_NONE)
        return 0;
    ws_lanes lanes = visit->footprint.lanes;
    bool has_one_past = !visit->warp->is_split || !(lanes & (lanes - 1));
    if (has_one_past &&
        !ws_is_private_copy(&visit->checker->roster, visit->block, visit->footprint.warp, old) &&
        ws_warp_is_known(&visit->checker->knowledge,
                         ws_thread_order(visit->warp, ws_first_lane(lanes))->acquired, old))
        return replaced(scan, overlap);
    ws_byte_set racing = find_races(scan, old, sort);

    /* Bytes that have raced keep only their oldest rival from each instruction. Otherwise a million racing
     * threads would each be compared with all the others. */
    uint64_t accessor_bit = racing && sort != WS_RACE_VOLATILE ? UINT64_C(1) << old->by.accessor % 64 : 0;
    bool is_repeat = scan->raced_accessors & accessor_bit;
    scan->raced_accessors |= accessor_bit;
    return replaced(scan, overlap & ~racing) | (is_repeat ? racing : 0);
}

/* Reports the races with one stamp, and takes from it the bytes that need not be kept. */
WS_INLINE bool judge(struct scan *scan, struct ws_stamp *old)
{
    const struct ws_visit *visit = scan->visit;
    const struct ws_stamp *stamp = &scan->piece->stamp;
    ws_byte_set overlap = old->bytes & stamp->bytes;
    if (!overlap)
        return false;
    bool is_ordered = is_own(visit, stamp, old) ||
                      ws_is_before_warp(&visit->checker->roster, visit->block, visit->footprint.warp, old);
    ws_byte_set needless = is_ordered ? replaced(scan, overlap) : judge_by_lane(scan, old, overlap);
    old->bytes &= ~needless;
    return needless;
}

/* The first stamp that no barrier or warp sync puts before the visit's warp, if it is that warp's. */
static uint32_t first_unsynced(const struct ws_visit *visit, const struct ws_stamp_list *list)
{
    uint64_t synced = WS_MAX(visit->block->barrier_time, visit->warp->sync_time);
    uint32_t first = list->count;
    while (first && list->stamps[first - 1].time >= synced)
        first--;
    return first;
}

static bool all_lanes_know(const struct ws_visit *visit, ws_known known)
{
    WS_EACH_LANE_IN (lane, visit->warp->is_split ? visit->footprint.lanes : 1) {
        ws_known acquired = ws_thread_order(visit->warp, lane)->acquired;
        if (ws_known_join(&visit->checker->knowledge, acquired, known) != acquired)
            return false;
    }
    return true;
}

static bool is_known(const struct ws_race_checker *checker, ws_known known, const struct ws_stamp *stamp)
{
    ws_lanes lanes = ws_stamp_lanes(stamp, ws_stamp_accessor(&checker->roster, stamp));
    return ws_known_lanes(checker, known, stamp, lanes) == lanes;
}

/* After a grid sync, every warp may read a sum that every warp added to. They have all acquired the same,
 * so only the first need go through the list. Returns the first stamp that may not be before the visit. */
static uint32_t skip_known(const struct scan *scan, struct ws_stamp_list *list)
{
    const struct ws_visit *visit = scan->visit;
    const struct ws_known_prefix *prefix = &list->index->prefix;
    ws_byte_set bytes = scan->piece->stamp.bytes;
    uint32_t sweeps = visit->checker->knowledge.sweeps, first = 0;
    if (prefix->count && prefix->sweeps == sweeps && !(bytes & ~prefix->bytes) &&
        all_lanes_know(visit, prefix->known))
        first = prefix->count;

    ws_known known = ws_thread_order(visit->warp, ws_first_lane(visit->footprint.lanes))->acquired;
    if (list->count - first < LONG_SCAN || !all_lanes_know(visit, known))
        return first;
    /* Stamps of other bytes count too, if they are known: the next access may be to one of those. */
    ws_byte_set cleared = first ? prefix->bytes : UINT32_MAX;
    for (; first < list->count; first++) {
        const struct ws_stamp *stamp = &list->stamps[first];
        if (is_known(visit->checker, known, stamp))
            continue;
        if (stamp->bytes & bytes)
            break;
        cleared &= ~stamp->bytes;
    }
    list->index->prefix = (struct ws_known_prefix){first, cleared, known, sweeps};
    return first;
}

static void scan_list(struct scan *scan, struct ws_stamp_list *list)
{
    const struct ws_visit *visit = scan->visit;
    const struct ws_accessor *accessor = visit->footprint.accessor;
    ws_traits rivals =
        list->traits & (list->block == visit->footprint.block ? accessor->rivals : accessor->distant_rivals);
    if (!rivals)
        return;
    uint32_t first =
        rivals & ~WS_BARE ? ws_list_first(list, scan->piece->stamp.bytes) : first_unsynced(visit, list);
    if (list->index && list->count - first >= LONG_SCAN && accessor->plane != WS_WEAK_WRITES) {
        uint32_t unknown = skip_known(scan, list);
        first = WS_MAX(first, unknown);
    }
    bool has_changed = false;
    for (uint32_t i = first; i < list->count; i++)
        has_changed |= judge(scan, &list->stamps[i]);
    if (has_changed)
        ws_list_compact(list, first);
}

WS_INLINE void scan_cell(const struct ws_visit *visit, const struct ws_piece *piece, enum ws_plane plane)
{
    struct ws_ledger *ledger = &visit->region->ledger;
    struct ws_stamp *cell = ws_ledger_cell(ledger, plane, piece->sector);
    if (!cell)
        return;
    struct scan scan = {visit, piece, plane, 0};
    struct ws_stamp_list *list = ws_cell_list(ledger, cell);
    if (list)
        scan_list(&scan, list);
    else if (judge(&scan, cell) && !cell->bytes)
        cell->time = 0;
}

void ws_check_and_stamp(const struct ws_visit *visit)
{
    const struct ws_accessor *accessor = visit->footprint.accessor;
    struct ws_ledger *ledger = &visit->region->ledger;
    ws_traits rivals = (ledger->traits | accessor->traits) & accessor->distant_rivals;
    struct ws_piece pieces[WS_WARP_SIZE];
    unsigned count = ws_footprint_split(&visit->footprint, pieces);
    for (const struct ws_piece *piece = pieces; piece < pieces + count; piece++) {
        /* Writes go first: judging the reads may remove one that observed them. */
        if (rivals & WS_WEAK_WRITE)
            scan_cell(visit, piece, WS_WEAK_WRITES);
        if (rivals & (WS_STRONG_STORES | WS_STRONG_ATOMICS | WS_NARROW_WRITE | WS_BARE_WRITE))
            scan_cell(visit, piece, WS_STRONG_WRITES);
        if (rivals & WS_WEAK_READ)
            scan_cell(visit, piece, WS_WEAK_READS);
        if (rivals & (WS_STRONG_LOADS | WS_NARROW_READ | WS_BARE_READ))
            scan_cell(visit, piece, WS_STRONG_READS);
        ws_ledger_add(ledger, &visit->checker->roster, accessor, piece);
    }
}
