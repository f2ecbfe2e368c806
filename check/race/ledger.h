/* The stamps of each sector of a variable or an allocation.
 *
 * A sector has a cell in each plane. A cell is one stamp, or names a list of them in order of time. A stamp
 * is dropped only when any later access that would race with it would also race with one that is kept. */
#ifndef WS_CHECK_RACE_LEDGER_H
#define WS_CHECK_RACE_LEDGER_H

#include "check/race/footprint.h"
#include "check/race/roster.h"

enum { WS_SECTOR_WORDS = 8, WS_LONG_LIST = 16, WS_MANY_BLOCKS = -1 };

/* The first `count` stamps of a list, as far as they touch `bytes`, are part of `known`. */
struct ws_known_prefix {
    uint32_t count;
    ws_byte_set bytes;
    ws_known known;
    uint32_t sweeps; /* Of the knowledge, when this was found. A sweep does not keep `known`. */
};

/* What only a long list needs. */
struct ws_list_index {
    /* For each word of the sector, the first stamp that touches it, or UINT32_MAX. So a variable that every
     * thread has read does not slow down writes to its neighbour. */
    uint32_t first[WS_SECTOR_WORDS];
    struct ws_known_prefix prefix;
};

struct ws_stamp_list {
    struct ws_stamp *stamps;
    struct ws_list_index *index; /* NULL while it is short. */
    /* It is pruned at its capacity. That must not depend on the room left by an earlier use, which may have
     * been another thread's: pruning changes the counts of findings. */
    uint32_t count, capacity, room;
    ws_byte_set bytes; /* Of all its stamps, and perhaps more. */
    ws_traits traits;  /* Likewise. */
    uint32_t block;    /* Of all its stamps, or WS_MANY_BLOCKS. */
    /* Sealed weak reads of this task cover these bytes. */
    uint32_t witness_task;
    ws_byte_set witnessed;
};

struct ws_ledger {
    uint64_t sectors;
    uint64_t floor;                          /* A cell with an earlier time is empty. */
    ws_traits traits;                        /* Of all that was added. */
    struct ws_stamp *planes[WS_PLANE_COUNT]; /* Each is made when it is first needed. */
    WS_VEC(struct ws_stamp_list) lists;
    size_t lists_in_use;
};

struct ws_stamps {
    struct ws_stamp *items;
    uint32_t count;
};

void ws_ledger_free(struct ws_ledger *ledger);

/* Empties it in constant time. All stamps so far are before `floor`, and none to come will be. */
static inline void ws_ledger_clear(struct ws_ledger *ledger, uint64_t floor)
{
    ledger->floor = floor;
    ledger->traits = 0;
    ledger->lists_in_use = 0;
}

/* NULL if it is empty. */
static inline struct ws_stamp *ws_ledger_cell(const struct ws_ledger *ledger, enum ws_plane plane,
                                              uint64_t sector)
{
    struct ws_stamp *cells = ledger->planes[plane];
    return cells && cells[sector].time >= ledger->floor ? &cells[sector] : NULL;
}

/* NULL if the cell is a stamp. Good until a stamp is added. */
static inline struct ws_stamp_list *ws_cell_list(const struct ws_ledger *ledger, const struct ws_stamp *cell)
{
    return cell->by.accessor ? NULL : &ledger->lists.items[cell->lanes];
}

struct ws_stamps ws_ledger_stamps(const struct ws_ledger *ledger, enum ws_plane plane, uint64_t sector);

uint32_t ws_index_first(const struct ws_stamp_list *list, ws_byte_set bytes);

/* No stamp before this one touches these bytes. */
static inline uint32_t ws_list_first(const struct ws_stamp_list *list, ws_byte_set bytes)
{
    if (!(list->bytes & bytes))
        return list->count;
    return list->index ? ws_index_first(list, bytes) : 0;
}

/* Removes the stamps from this index on that have no bytes left. */
void ws_list_compact(struct ws_stamp_list *list, uint32_t from);

/* Stamps are added in order of time. */
void ws_ledger_add(struct ws_ledger *ledger, const struct ws_roster *roster,
                   const struct ws_accessor *accessor, const struct ws_piece *piece);

#endif
