#include "base/map.h"

#include <string.h>

#include "base/alloc.h"

enum { FIRST_CAPACITY = 16 };

static const char number_key[] = "";

uint64_t ws_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = ws_hash_mix(hash, word);
    }
    word = size;
    while (size--)
        word = word << 8 | (uint8_t)bytes[size];
    return ws_hash_mix(hash, word);
}

uint64_t ws_hash_text(uint64_t hash, const char *text)
{
    return ws_hash_bytes(hash, text, strlen(text));
}

/* The entry that holds the key, or the unused one where it belongs. */
WS_INLINE struct ws_map_entry *probe(const struct ws_map *map, uint64_t key, const char *name)
{
    for (size_t at = ws_hash_mix(0, key);; at++) {
        struct ws_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->name || (entry->key == key && (entry->name == name || strcmp(entry->name, name) == 0)))
            return entry;
    }
}

static void grow(struct ws_map *map)
{
    struct ws_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->entries = ws_calloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].name)
            *probe(map, old.entries[i].key, old.entries[i].name) = old.entries[i];
    }
    free(old.entries);
}

WS_INLINE uint64_t *find(const struct ws_map *map, uint64_t key, const char *name)
{
    if (!map->count)
        return NULL;
    struct ws_map_entry *entry = probe(map, key, name);
    return entry->name ? &entry->value : NULL;
}

WS_INLINE uint64_t *find_or_add(struct ws_map *map, uint64_t key, const char *name)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct ws_map_entry *entry = probe(map, key, name);
    if (!entry->name) {
        *entry = (struct ws_map_entry){.key = key, .name = name};
        map->count++;
    }
    return &entry->value;
}

uint64_t *ws_map_find(const struct ws_map *map, uint64_t key)
{
    return find(map, key, number_key);
}

uint64_t *ws_map_find_name(const struct ws_map *map, const char *name)
{
    return find(map, ws_hash_text(0, name), name);
}

uint64_t *ws_map_at(struct ws_map *map, uint64_t key)
{
    return find_or_add(map, key, number_key);
}

uint64_t *ws_map_at_name(struct ws_map *map, const char *name)
{
    return find_or_add(map, ws_hash_text(0, name), name);
}

void ws_map_free(struct ws_map *map)
{
    free(map->entries);
    *map = (struct ws_map){0};
}
