#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "base/vec.h"
#include "tests/harness.h"

static void test_arena(struct test *t)
{
    static const size_t sizes[] = {0, 1, 17, 1000, 5000, 3 << 20, 3, 9 << 20, 5};
    uint8_t *blocks[ARRAY_LEN(sizes)];
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        blocks[i] = ws_arena_alloc(&t->arena, sizes[i]);
        CHECK_EQ(t, "aligned", (uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        CHECK(t, "zeroed", sizes[i] == 0 || (blocks[i][0] == 0 && blocks[i][sizes[i] - 1] == 0));
        memset(blocks[i], (int)i, sizes[i]);
    }
    for (size_t i = 1; i < ARRAY_LEN(sizes); i++)
        CHECK(t, "apart", blocks[i][0] == i && blocks[i][sizes[i] - 1] == i);
    CHECK_EQ_TEXT(t, "part of a string", ws_arena_strndup(&t->arena, "warpsim", 4), "warp");
    CHECK(t, "NULL stays NULL", !ws_arena_strdup(&t->arena, NULL));
}

static void test_map(struct test *t)
{
    enum { COUNT = 1000 };
    struct ws_map numbers = {0}, names = {0};
    CHECK(t, "empty", !ws_map_find(&numbers, 0) && !ws_map_find_name(&names, ""));
    for (uint64_t i = 0; i < COUNT; i++) {
        *ws_map_at(&numbers, i << 40) += i;
        *ws_map_at_name(&names, ws_arena_printf(&t->arena, "r%d", (int)i)) += i;
    }
    for (uint64_t i = 0; i < COUNT; i++) {
        CHECK_EQ(t, "by number", *ws_map_at(&numbers, i << 40), i);
        CHECK_EQ(t, "by name", *ws_map_at_name(&names, ws_arena_printf(&t->arena, "r%d", (int)i)), i);
    }
    CHECK(t, "each key once", numbers.count == COUNT && names.count == COUNT);
    CHECK(t, "absent", !ws_map_find(&numbers, 1) && !ws_map_find_name(&names, "r"));
    ws_map_free(&numbers);
    ws_map_free(&names);
}

static void test_vec_and_text(struct test *t)
{
    WS_VEC(int) numbers = {0};
    struct ws_text text = {0};
    CHECK_EQ_TEXT(t, "empty", ws_text_chars(&text), "");
    for (int i = 0; i < 10; i++)
        WS_VEC_PUSH(&numbers, i);
    WS_VEC_REMOVE(&numbers, 9);
    WS_VEC_REMOVE(&numbers, 2);
    WS_VEC_EACH (number, &numbers)
        ws_text_printf(&text, "%d", *number);
    ws_text_append(&text, "!?", 1);
    CHECK_EQ_TEXT(t, "in order", text.chars, "01345678!");
    CHECK(t, "prefix", ws_starts_with(text.chars, "013") && !ws_starts_with("0", "01"));
    CHECK(t, "suffix", ws_ends_with(text.chars, "8!") && !ws_ends_with("!", "8!"));
    CHECK(t, "bytes", ws_bytes_start_with("abc", 2, "ab") && !ws_bytes_start_with("abc", 2, "abc"));
    CHECK_EQ_TEXT(t, "trimmed", ws_trim((char[]){" \ta b\r\n"}), "a b");
    CHECK_EQ_TEXT(t, "all space", ws_trim((char[]){" \n"}), "");
    WS_VEC_FREE(&numbers);
    ws_text_free(&text);
}

static void test_bits(struct test *t)
{
    struct ws_dim3 place = ws_dim3_at((struct ws_dim3){4, 3, 2}, 21);
    unsigned lanes = 0;
    WS_EACH_LANE_IN (lane, 0x80000005)
        lanes = lanes * 100 + lane + 1;
    const struct {
        const char *name;
        uint64_t got, want;
    } cases[] = {
        {"no bits", ws_bit_mask(0), 0},
        {"all bits", ws_bit_mask(64), UINT64_MAX},
        {"aligned already", ws_align_up(16, 16), 16},
        {"aligned up", ws_align_up(17, 16), 32},
        {"last lane", ws_last_lane(0x18), 4},
        {"lanes in order", lanes, 10332},
        {"x varies fastest", place.x * 100 + place.y * 10 + place.z, 121},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ_HEX(t, cases[i].name, cases[i].got, cases[i].want);
}

/* The published sequence of SplitMix64 for the seed 0. */
static void test_random(struct test *t)
{
    static const uint64_t want[] = {0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f};
    struct ws_random random = {0};
    for (size_t i = 0; i < ARRAY_LEN(want); i++)
        CHECK_EQ_HEX(t, "next", ws_random_next(&random), want[i]);
    CHECK_EQ(t, "scaled from the top bits", ws_random_below(&(struct ws_random){0}, 16), 0xe);
}

TEST_MAIN(TEST_CASE(test_arena), TEST_CASE(test_map), TEST_CASE(test_vec_and_text), TEST_CASE(test_bits),
          TEST_CASE(test_random))
