/* What a thread knows to be in its past: an immutable map from keys to times, which only grow.
 *
 * A map is a radix tree with no single-child nodes, and equal subtrees are one node. So a map is copied as
 * one number, and a join visits only the parts that differ. Nodes are freed by marking the maps in use and
 * sweeping the rest. */
#ifndef WS_CHECK_RACE_KNOWLEDGE_H
#define WS_CHECK_RACE_KNOWLEDGE_H

#include "base/vec.h"

/* A map. 0 is the empty one, in which every key has time 0. */
typedef uint32_t ws_known;

/* A zeroed struct is an empty store. */
struct ws_knowledge {
    WS_VEC(struct ws_known_node) nodes;
    struct ws_known_bucket *buckets;
    size_t bucket_count;
    ws_known first_free;
    size_t live, survivors; /* Nodes now, and after the last sweep. */
    uint32_t sweeps;
    struct ws_known_join *recent_joins;
};

void ws_knowledge_free(struct ws_knowledge *store);

/* The map that gives this time to `first_key + N` for each bit N of `keys`. `first_key` is a multiple of 32.
 */
ws_known ws_known_keys(struct ws_knowledge *store, uint64_t first_key, uint32_t keys, uint64_t time);

static inline ws_known ws_known_key(struct ws_knowledge *store, uint64_t key, uint64_t time)
{
    return ws_known_keys(store, key - key % 32, UINT32_C(1) << key % 32, time);
}

uint64_t ws_known_time(const struct ws_knowledge *store, ws_known known, uint64_t key);

ws_known ws_known_join_distinct(struct ws_knowledge *store, ws_known a, ws_known b);

/* The later time for each key. */
static inline ws_known ws_known_join(struct ws_knowledge *store, ws_known a, ws_known b)
{
    if (a == b || !b)
        return a;
    return a ? ws_known_join_distinct(store, a, b) : b;
}

/* Keys lie on shelves of this many bits. */
enum { WS_SHELF_BITS = 47 };

/* The part of the map that is on shelf 0, moved to another. */
ws_known ws_known_shelve(struct ws_knowledge *store, ws_known known, unsigned shelf);

static inline void ws_learn(struct ws_knowledge *store, ws_known *known, ws_known more)
{
    *known = ws_known_join(store, *known, more);
}

/* Whether enough nodes have been made since the last sweep to pay for another. */
static inline bool ws_knowledge_wants_sweep(const struct ws_knowledge *store)
{
    enum { FEWEST_WORTH_SWEEPING = 1 << 13 };
    return store->live > 2 * store->survivors + FEWEST_WORTH_SWEEPING;
}

void ws_knowledge_mark(struct ws_knowledge *store, ws_known known);
/* Every map that was not marked since the last sweep becomes invalid. */
void ws_knowledge_sweep(struct ws_knowledge *store);

#endif
