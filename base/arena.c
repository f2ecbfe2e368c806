#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

/* The largest chunks get huge pages: with small ones, a quarter of the time to load a large module went on
 * page faults. */
enum { FIRST_CHUNK = 1 << 10, LARGEST_CHUNK = 8 << 20 };

/* For fuzzers: a chunk for each allocation, so that a sanitizer sees an access beyond it. */
#ifdef WS_ARENA_KEEPS_APART
enum { KEEPS_APART = true };
#else
enum { KEEPS_APART = false };
#endif

struct ws_arena_chunk {
    struct ws_arena_chunk *previous;
    size_t size; /* With this header. */
    alignas(max_align_t) char bytes[];
};

static bool is_mapped(size_t chunk_size)
{
    return !KEEPS_APART && chunk_size >= LARGEST_CHUNK;
}

static void add_chunk(struct ws_arena *arena, size_t wanted)
{
    size_t needed = sizeof(struct ws_arena_chunk) + wanted;
    size_t usual = arena->chunk ? WS_MIN(arena->chunk->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;
    size_t size = KEEPS_APART ? needed : WS_MAX(usual, needed);
    struct ws_arena_chunk *chunk = is_mapped(size) ? ws_pages_map(size) : ws_calloc(1, size);
    if (!chunk)
        ws_out_of_memory();
    chunk->previous = arena->chunk;
    chunk->size = size;
    arena->chunk = chunk;
    arena->used = 0;
}

void *ws_arena_alloc(struct ws_arena *arena, size_t size)
{
    size = KEEPS_APART ? size : ws_align_up(size, alignof(max_align_t));
    if (!arena->chunk || arena->chunk->size - sizeof *arena->chunk - arena->used < size)
        add_chunk(arena, size);
    void *memory = arena->chunk->bytes + arena->used;
    arena->used += size;
    return memory;
}

void *ws_arena_copy(struct ws_arena *arena, const void *data, size_t size)
{
    void *copy = ws_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *ws_arena_strndup(struct ws_arena *arena, const char *text, size_t length)
{
    return memcpy(ws_arena_alloc(arena, length + 1), text, length);
}

char *ws_arena_strdup(struct ws_arena *arena, const char *text)
{
    return text ? ws_arena_strndup(arena, text, strlen(text)) : NULL;
}

char *ws_arena_vprintf(struct ws_arena *arena, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    size_t size = (size_t)WS_MAX(length, 0) + 1;
    char *text = ws_arena_alloc(arena, size);
    vsnprintf(text, size, format, args);
    return text;
}

char *ws_arena_printf(struct ws_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = ws_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void ws_arena_free(struct ws_arena *arena)
{
    while (arena->chunk) {
        struct ws_arena_chunk *previous = arena->chunk->previous;
        if (is_mapped(arena->chunk->size))
            ws_pages_unmap(arena->chunk, arena->chunk->size);
        else
            free(arena->chunk);
        arena->chunk = previous;
    }
    arena->used = 0;
}

const char *ws_arena_replace(struct ws_arena *arena, const char *text, const char *old, const char *new_text)
{
    for (const char *found, *rest = text; (found = strstr(rest, old));) {
        int length = (int)(found - text);
        text = ws_arena_printf(arena, "%.*s%s%s", length, text, new_text, found + strlen(old));
        rest = text + length + strlen(new_text);
    }
    return text;
}
