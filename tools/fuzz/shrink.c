#include "tools/fuzz/shrink.h"

/* Drops the choices from `first` up to `end`, if the rest still fail. */
static bool try_without(struct ws_shrinker *shrinker, ws_choices *choices, size_t first, size_t end)
{
    ws_choices rest = {0};
    WS_VEC_RESERVE(&rest, choices->count);
    for (size_t i = 0; i < choices->count; i++) {
        if (i < first || i >= end)
            rest.items[rest.count++] = choices->items[i];
    }
    shrinker->runs_left--;
    bool fails = shrinker->still_fails(shrinker->context, &rest);
    free(fails ? choices->items : rest.items);
    if (fails)
        *choices = rest;
    return fails;
}

/* From the back, since a late choice depends on the early ones more than they on it. Returns whether it
 * tried every part. */
static bool drop_parts(struct ws_shrinker *shrinker, ws_choices *choices, size_t part)
{
    for (size_t end = choices->count; end; end -= WS_MIN(part, end)) {
        if (!shrinker->runs_left)
            return false;
        try_without(shrinker, choices, end - WS_MIN(part, end), end);
    }
    return true;
}

bool ws_shrink(struct ws_shrinker *shrinker, ws_choices *choices)
{
    for (size_t part = choices->count; choices->count;) {
        size_t before = choices->count;
        if (!drop_parts(shrinker, choices, part))
            return false;
        if (part == 1 && choices->count == before)
            break;
        part = (WS_MIN(part, choices->count) + 1) / 2;
    }
    return true;
}
