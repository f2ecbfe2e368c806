/* Hash maps to 64-bit values, which may hold an index or a pointer. A zeroed struct is an empty map.
 * A pointer to a value is good until the next insertion. */
#ifndef WS_BASE_MAP_H
#define WS_BASE_MAP_H

#include "base/util.h"

struct ws_map_entry {
    uint64_t key;
    uint64_t value;
    const char *name; /* NULL in an unused entry. */
};

/* One map holds either number keys or name keys. */
struct ws_map {
    struct ws_map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
uint64_t *ws_map_find(const struct ws_map *map, uint64_t key);
uint64_t *ws_map_find_name(const struct ws_map *map, const char *name);

/* Adds the key with the value 0 if it is absent. A name is borrowed, and must outlive the map. */
uint64_t *ws_map_at(struct ws_map *map, uint64_t key);
uint64_t *ws_map_at_name(struct ws_map *map, const char *name);

/* Leaves the map empty and usable. */
void ws_map_free(struct ws_map *map);

/* The same on every host. */
static inline uint64_t ws_hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (hash ^ hash >> 29) + 1;
}

uint64_t ws_hash_bytes(uint64_t hash, const void *data, size_t size);
uint64_t ws_hash_text(uint64_t hash, const char *text);

#endif
