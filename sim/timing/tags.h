/* The tags of a sectored cache: lines of four sectors, in sets whose least recently used line goes first. */
#ifndef WS_SIM_TIMING_TAGS_H
#define WS_SIM_TIMING_TAGS_H

#include <string.h>

#include "memory/image.h"
#include "sim/timing/moment.h"

enum { WS_LINE_SECTORS = 4, WS_LINE_BYTES = WS_LINE_SECTORS * WS_SECTOR_BYTES, WS_WAYS = 8 };

struct ws_tag {
    uint64_t line : 56; /* Never 0 in a tag that is in use. */
    uint64_t valid : WS_LINE_SECTORS, dirty : WS_LINE_SECTORS;
    ws_ticks ready; /* When the last sector that was asked for arrives. */
};

struct ws_tags {
    struct ws_tag *tags;
    uint32_t set_count;
};

/* Finds the line, or makes room for it. `evicted` gets the tag that had to go, or an empty one. */
static inline struct ws_tag *ws_touch_line(const struct ws_tags *cache, uint64_t line, struct ws_tag *evicted)
{
    /* Fibonacci hashing spreads runs and strides evenly, as a GPU's own hash does. */
    uint64_t spread = line * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    struct ws_tag *set = cache->tags + (spread * cache->set_count >> 32) * WS_WAYS;
    unsigned way = 0;
    while (way < WS_WAYS - 1 && set[way].line != line)
        way++;
    bool is_there = set[way].line == line;
    struct ws_tag tag = is_there ? set[way] : (struct ws_tag){.line = line};
    *evicted = is_there ? (struct ws_tag){0} : set[way];
    memmove(set + 1, set, way * sizeof *set);
    *set = tag;
    return set;
}

#endif
