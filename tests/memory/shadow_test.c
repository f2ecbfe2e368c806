/* The shadow against a plain array of states, under random operations. */
#include <string.h>

#include "base/random.h"
#include "memory/shadow.h"
#include "tests/harness.h"

/* Not a whole number of the bitmap's words. */
enum { SIZE = 203, RUNS = 300, STEPS = 60 };

struct pair {
    struct ws_shadow *shadow;
    uint32_t states[SIZE];
};

static void fill(struct pair *pair, uint32_t offset, uint32_t size, uint32_t state)
{
    for (uint32_t i = 0; i < size; i++)
        pair->states[offset + i] = state;
}

static void reset(struct pair *pair)
{
    ws_shadow_reset(pair->shadow);
    fill(pair, 0, SIZE, WS_NEVER_WRITTEN);
}

static void set(struct pair *pair, uint32_t offset, uint32_t state)
{
    ws_shadow_set(pair->shadow, offset, state);
    pair->states[offset] = (uint8_t)state ? state : WS_DEFINED;
}

/* Half of the runs store no tag, since copies are quicker then. */
static void change(struct ws_random *dice, bool uses_tags, struct pair *to, const struct pair *from)
{
    uint32_t size = ws_random_below(dice, SIZE), at = ws_random_below(dice, SIZE - size),
             source = ws_random_below(dice, SIZE - size);
    uint32_t choice = ws_random_below(dice, 20);
    if (choice == 0) {
        reset(to);
    } else if (choice < 4) {
        ws_shadow_define(to->shadow, at, size / 4);
        fill(to, at, size / 4, WS_DEFINED);
    } else if (choice == 4) {
        ws_shadow_copy(to->shadow, at, NULL, 0, size / 4);
        fill(to, at, size / 4, WS_DEFINED);
    } else if (choice < 8) {
        set(to, at, WS_NEVER_WRITTEN);
    } else if (choice < 12) {
        set(to, at,
            uses_tags ? (1 + ws_random_below(dice, 9)) << WS_SHADOW_TAG_SHIFT | ws_random_below(dice, 4)
                      : WS_DEFINED);
    } else {
        ws_shadow_copy(to->shadow, at, from->shadow, source, size);
        memmove(to->states + at, from->states + source, size * sizeof *to->states);
    }
}

static bool agrees(const struct pair *pair)
{
    uint32_t gap = SIZE, undefined = 0;
    for (uint32_t offset = SIZE; offset-- > 0;) {
        gap = pair->states[offset] ? offset : gap;
        undefined += pair->states[offset] != WS_DEFINED;
        if (ws_shadow_get(pair->shadow, offset) != pair->states[offset] ||
            ws_shadow_find_gap(pair->shadow, offset, SIZE - offset) != gap)
            return false;
    }
    return pair->shadow->undefined_bytes == undefined;
}

static void test_random_operations(struct test *t)
{
    struct pair pairs[2] = {{.shadow = ws_shadow_create(SIZE)}, {.shadow = ws_shadow_create(SIZE)}};
    for (uint64_t seed = 0; seed < RUNS && !t->failures; seed++) {
        struct ws_random dice = {seed};
        reset(&pairs[0]);
        reset(&pairs[1]);
        for (int step = 0; step < STEPS && !t->failures; step++) {
            struct pair *to = &pairs[ws_random_below(&dice, 2)];
            change(&dice, seed % 2, to, &pairs[ws_random_below(&dice, 2)]);
            if (!agrees(to))
                test_fail(t, __FILE__, __LINE__, "seed %d differs at step %d", (int)seed, step);
        }
    }
    ws_shadow_destroy(pairs[0].shadow);
    ws_shadow_destroy(pairs[1].shadow);
}

static void test_pieces(struct test *t)
{
    struct ws_shadow *shadow = ws_shadow_create(76);
    ws_shadow_define_piece(shadow, 64, 0xfff);
    ws_shadow_define_piece(shadow, 64, 0xf);
    CHECK_EQ(t, "each byte counts once", shadow->undefined_bytes, 64);
    CHECK(t, "the bytes that count", ws_shadow_piece_is_defined(shadow, 64, 0xfff));
    CHECK(t, "another piece", !ws_shadow_piece_is_defined(shadow, 32, 1));
    CHECK_EQ(t, "past the end", ws_shadow_get(shadow, 76), WS_DEFINED);
    ws_shadow_define(shadow, 0, 64);
    CHECK(t, "all defined", !ws_shadow_has_gaps(shadow));
    CHECK(t, "no shadow", !ws_shadow_has_gaps(NULL));
    ws_shadow_destroy(shadow);
}

TEST_MAIN(TEST_CASE(test_random_operations), TEST_CASE(test_pieces))
