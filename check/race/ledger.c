#include "check/race/ledger.h"

#include <assert.h>

#include "check/race/prune.h"

enum { FIRST_CAPACITY = 4, WORD_BYTES = 4 };

void ws_ledger_free(struct ws_ledger *ledger)
{
    for (unsigned plane = 0; plane < WS_PLANE_COUNT; plane++)
        ws_pages_unmap(ledger->planes[plane], ledger->sectors * sizeof(struct ws_stamp));
    WS_VEC_EACH (list, &ledger->lists) {
        free(list->stamps);
        free(list->index);
    }
    WS_VEC_FREE(&ledger->lists);
    *ledger = (struct ws_ledger){0};
}

struct ws_stamps ws_ledger_stamps(const struct ws_ledger *ledger, enum ws_plane plane, uint64_t sector)
{
    struct ws_stamp *cell = ws_ledger_cell(ledger, plane, sector);
    if (!cell)
        return (struct ws_stamps){0};
    const struct ws_stamp_list *list = ws_cell_list(ledger, cell);
    return list ? (struct ws_stamps){list->stamps, list->count} : (struct ws_stamps){cell, 1};
}

static bool touches_word(ws_byte_set bytes, unsigned word)
{
    return bytes & ws_byte_range(word * WORD_BYTES, WORD_BYTES);
}

uint32_t ws_index_first(const struct ws_stamp_list *list, ws_byte_set bytes)
{
    uint32_t first = list->count;
    for (unsigned word = 0; word < WS_SECTOR_WORDS; word++)
        first = WS_MIN(first, touches_word(bytes, word) ? list->index->first[word] : UINT32_MAX);
    return first;
}

/* The stamps from this one on are new, or have changed. */
static void reindex(struct ws_stamp_list *list, uint32_t from)
{
    struct ws_list_index *index = list->index;
    index->prefix.count = WS_MIN(index->prefix.count, from);
    for (unsigned word = 0; word < WS_SECTOR_WORDS; word++) {
        if (index->first[word] < from)
            continue;
        uint32_t first = from;
        while (first < list->count && !touches_word(list->stamps[first].bytes, word))
            first++;
        index->first[word] = first < list->count ? first : UINT32_MAX;
    }
}

void ws_list_compact(struct ws_stamp_list *list, uint32_t from)
{
    uint32_t kept = from;
    if (!from)
        list->bytes = 0;
    for (uint32_t i = from; i < list->count; i++) {
        list->bytes |= list->stamps[i].bytes;
        if (list->stamps[i].bytes)
            list->stamps[kept++] = list->stamps[i];
    }
    list->count = kept;
    if (!kept)
        list->traits = 0;
    if (list->index)
        reindex(list, from);
}

static void note_last_stamp(struct ws_stamp_list *list)
{
    list->bytes |= list->stamps[list->count - 1].bytes;
    if (list->index) {
        reindex(list, list->count - 1);
    } else if (list->count == WS_LONG_LIST) {
        list->index = WS_NEW(struct ws_list_index);
        reindex(list, 0);
    }
}

static void append(struct ws_stamp_list *list, const struct ws_accessor *accessor,
                   const struct ws_stamp *stamp)
{
    list->block = !list->count || list->block == stamp->by.block ? stamp->by.block : (uint32_t)WS_MANY_BLOCKS;
    list->traits |= accessor->traits;
    list->stamps[list->count++] = *stamp;
    note_last_stamp(list);
}

static void set_capacity(struct ws_stamp_list *list, uint32_t capacity)
{
    list->capacity = capacity;
    if (capacity <= list->room)
        return;
    list->stamps = ws_realloc(list->stamps, capacity, sizeof *list->stamps);
    list->room = capacity;
}

/* Moves the cell's stamp into a list of its own. */
static struct ws_stamp_list *make_list(struct ws_ledger *ledger, const struct ws_roster *roster,
                                       struct ws_stamp *cell)
{
    if (ledger->lists_in_use == ledger->lists.count) {
        WS_VEC_PUSH(&ledger->lists, (struct ws_stamp_list){0});
        set_capacity(WS_VEC_LAST(&ledger->lists), FIRST_CAPACITY);
    }
    assert(ledger->lists.items);
    struct ws_stamp_list *list = &ledger->lists.items[ledger->lists_in_use];
    free(list->index);
    *list = (struct ws_stamp_list){.stamps = list->stamps, .capacity = FIRST_CAPACITY, .room = list->room};
    append(list, ws_stamp_accessor(roster, cell), cell);
    *cell = (struct ws_stamp){.time = cell->time, .lanes = ledger->lists_in_use++};
    return list;
}

/* Pruning only a full list, and then leaving half of it free, costs each stamp constant time. */
static void make_room(struct ws_ledger *ledger, const struct ws_roster *roster, struct ws_stamp_list *list,
                      enum ws_plane plane, uint64_t sector)
{
    if (plane == WS_STRONG_READS)
        ws_prune_strong_reads(list, roster, ws_ledger_stamps(ledger, WS_STRONG_WRITES, sector));
    else
        ws_prune(list, roster);
    ws_list_compact(list, 0);
    if (list->count > list->capacity / 2)
        set_capacity(list, list->capacity * 2);
}

static bool differ_only_in_bytes(const struct ws_stamp *a, const struct ws_stamp *b)
{
    return a->time == b->time && ws_same_maker(a->by, b->by) && a->lanes == b->lanes;
}

static void add_to_list(struct ws_ledger *ledger, const struct ws_roster *roster, struct ws_stamp_list *list,
                        enum ws_plane plane, const struct ws_piece *piece)
{
    const struct ws_stamp *stamp = &piece->stamp;
    if (!(stamp->bytes & ~list->witnessed) && list->witness_task == ws_stamp_task(roster, stamp))
        return;
    if (list->count && differ_only_in_bytes(&list->stamps[list->count - 1], stamp)) {
        list->stamps[list->count - 1].bytes |= stamp->bytes;
        note_last_stamp(list);
        return;
    }
    if (list->count == list->capacity)
        make_room(ledger, roster, list, plane, piece->sector);
    append(list, ws_stamp_accessor(roster, stamp), stamp);
}

static bool witnesses(const struct ws_roster *roster, const struct ws_stamp *old,
                      const struct ws_stamp *stamp)
{
    return !(stamp->bytes & ~old->bytes) && ws_is_sealed(roster, old) &&
           ws_stamp_task(roster, old) == ws_stamp_task(roster, stamp);
}

static void add_to_cell(struct ws_ledger *ledger, const struct ws_roster *roster, enum ws_plane plane,
                        const struct ws_piece *piece)
{
    const struct ws_stamp *stamp = &piece->stamp;
    struct ws_stamp *cell = &ledger->planes[plane][piece->sector];
    struct ws_stamp_list *list = ws_cell_list(ledger, cell);
    if (list) {
        add_to_list(ledger, roster, list, plane, piece);
    } else if (differ_only_in_bytes(cell, stamp)) {
        cell->bytes |= stamp->bytes;
    } else if (plane != WS_STRONG_READS && !(cell->bytes & ~stamp->bytes) &&
               ws_supersedes(roster, stamp, cell)) {
        *cell = *stamp;
    } else if (plane != WS_WEAK_READS || !witnesses(roster, cell, stamp)) {
        add_to_list(ledger, roster, make_list(ledger, roster, cell), plane, piece);
    }
}

static void make_plane(struct ws_ledger *ledger, enum ws_plane plane)
{
    ledger->planes[plane] = ws_pages_map(ledger->sectors * sizeof(struct ws_stamp));
    if (!ledger->planes[plane])
        ws_out_of_memory();
}

WS_INLINE void add_to_plane(struct ws_ledger *ledger, const struct ws_roster *roster, enum ws_plane plane,
                            const struct ws_piece *piece)
{
    if (WS_UNLIKELY(!ledger->planes[plane]))
        make_plane(ledger, plane);
    struct ws_stamp *cell = &ledger->planes[plane][piece->sector];
    if (cell->time < ledger->floor)
        *cell = piece->stamp;
    else
        add_to_cell(ledger, roster, plane, piece);
}

/* What follows an atomic also follows the writes that it observed (PTX ISA, "Causality Order"), so it can
 * stand for them. Returns whether it observed a write that has rivals which it lacks. */
static bool absorb_observed_writes(struct ws_ledger *ledger, const struct ws_roster *roster,
                                   const struct ws_accessor *accessor, const struct ws_piece *piece)
{
    struct ws_stamp *cell = ws_ledger_cell(ledger, WS_STRONG_WRITES, piece->sector);
    if (!cell)
        return false;
    struct ws_stamp_list *list = ws_cell_list(ledger, cell);
    struct ws_stamps writes = ws_ledger_stamps(ledger, WS_STRONG_WRITES, piece->sector);
    uint32_t first = list ? ws_list_first(list, piece->stamp.bytes) : 0;
    bool any_left = false;
    for (struct ws_stamp *write = writes.items + first; write < writes.items + writes.count; write++) {
        const struct ws_accessor *writer = ws_stamp_accessor(roster, write);
        if (!(write->bytes & piece->stamp.bytes) ||
            !ws_can_observe(accessor, writer, ws_distance(roster, write->by.block, piece->stamp.by.block)))
            continue;
        if (writer->form->scope < accessor->form->scope)
            any_left = true;
        else
            write->bytes &= ~piece->stamp.bytes;
    }
    if (list)
        ws_list_compact(list, first);
    else if (!cell->bytes)
        cell->time = 0;
    return any_left;
}

void ws_ledger_add(struct ws_ledger *ledger, const struct ws_roster *roster,
                   const struct ws_accessor *accessor, const struct ws_piece *piece)
{
    ledger->traits |= accessor->traits;
    if (accessor->plane == WS_STRONG_WRITES && accessor->observes &&
        absorb_observed_writes(ledger, roster, accessor, piece))
        add_to_plane(ledger, roster, WS_STRONG_READS, piece);
    add_to_plane(ledger, roster, accessor->plane, piece);
}
