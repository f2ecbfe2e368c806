/* A growable array of any type. A zeroed struct is an empty one. The macros take its address, and
 * evaluate it more than once. */
#ifndef WS_BASE_VEC_H
#define WS_BASE_VEC_H

#include <string.h>

#include "base/alloc.h"

#define WS_VEC(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define WS_VEC_RESERVE(vec, wanted) \
    ((vec)->items = ws_vec_grow((vec)->items, &(vec)->capacity, wanted, sizeof *(vec)->items))

/* The item must not be computed from the same vector's count. */
#define WS_VEC_PUSH(vec, ...) \
    (WS_VEC_RESERVE(vec, (vec)->count + 1), (vec)->items[(vec)->count++] = (__VA_ARGS__))

#define WS_VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])

/* Removes one item, and keeps the order of the rest. */
#define WS_VEC_REMOVE(vec, index) ws_vec_remove((vec)->items, &(vec)->count, index, sizeof *(vec)->items)

/* Points `item` at each element in turn. */
#define WS_VEC_EACH(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item != (vec)->items + (vec)->count; item++)

#define WS_VEC_FREE(vec) (free((vec)->items), (void)memset(vec, 0, sizeof *(vec)))

static inline void *ws_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = WS_MAX(wanted, *capacity * 2 + 4);
    return ws_realloc(items, *capacity, item_size);
}

static inline void ws_vec_remove(void *items, size_t *count, size_t index, size_t item_size)
{
    char *gap = (char *)items + index * item_size;
    if (index < --*count)
        memmove(gap, gap + item_size, (*count - index) * item_size);
}

#endif
