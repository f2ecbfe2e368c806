/* What the code around an accessor says about its races. It is worked out when the first one is found. */
#ifndef WS_CHECK_RACE_SOURCE_H
#define WS_CHECK_RACE_SOURCE_H

#include "check/race/accessor.h"

struct ws_source_facts {
    bool is_known;
    uint64_t place_key;
    /* It is part of a collective of a cooperative groups tile that is wider than a warp. */
    bool is_in_wide_tile;
    /* A load from a fixed address whose value is only ever one choice of a `selp`. That is what nvcc makes of
     * `if (c) x += variable`, so a thread that runs it may not read the variable in the source. */
    bool may_be_speculative;
};

/* By accessor. A zeroed struct is empty. */
typedef WS_VEC(struct ws_source_facts) ws_source_table;

struct ws_source_facts ws_source_facts(ws_source_table *table, const struct ws_accessor *accessor);

#endif
