/* Every atomic, in global and shared memory and through generic addresses. */
#include <inttypes.h>

#include "tests/sim/scene.h"

#define TOP UINT64_C(0x8000000000000000)

/* The floating-point corners were measured on a Hopper GPU. */
static const struct update {
    const char *operation;
    unsigned bits;
    uint64_t old;
    const char *operands;
    uint64_t want;
    uint64_t want_in_shared; /* If it differs. */
} updates[] = {
    {"add.u32", 32, 0xffffffff, "2", 1},
    {"add.s32", 32, 1, "-3", 0xfffffffe},
    {"add.u64", 64, 0xffffffff, "2", 0x100000001},
    {"min.u32", 32, 5, "-1", 5},
    {"min.s32", 32, 5, "-1", 0xffffffff},
    {"max.u32", 32, 5, "-1", 0xffffffff},
    {"max.s32", 32, 0xfffffffd, "2", 2},
    {"min.u64", 64, TOP, "1", 1},
    {"min.s64", 64, TOP, "1", TOP},
    {"max.u64", 64, TOP, "1", TOP},
    {"max.s64", 64, TOP, "1", 1},
    {"and.b32", 32, 12, "10", 8},
    {"or.b32", 32, 12, "10", 14},
    {"xor.b32", 32, 12, "10", 6},
    {"and.b64", 64, TOP | 1, "-2", TOP},
    {"or.b64", 64, TOP, "1", TOP | 1},
    {"xor.b64", 64, TOP, "-1", TOP - 1},
    {"inc.u32", 32, 4, "5", 5},
    {"inc.u32", 32, 5, "5", 0},
    {"inc.u32", 32, 0x80000000, "5", 0},
    {"dec.u32", 32, 5, "5", 4},
    {"dec.u32", 32, 0, "5", 5},
    {"dec.u32", 32, 6, "5", 5},
    {"exch.b32", 32, 1, "2", 2},
    {"exch.b64", 64, 1, "-1", UINT64_MAX},
    {"cas.b16", 16, 0xffff, "-1, 2", 2},
    {"cas.b16", 16, 1, "3, 2", 1},
    {"cas.b32", 32, 0xffffffff, "-1, 2", 2},
    {"cas.b32", 32, 1, "3, 2", 1},
    {"cas.b64", 64, TOP | 1, "1, 2", TOP | 1},
    {"cas.b64", 64, 1, "1, -1", UINT64_MAX},
    {"add.f32", 32, 0x3f800000, "0f40000000", 0x40400000},
    {"add.f32", 32, 1, "0f00000001", 0, 2},
    {"add.f32", 32, 0x7f800000, "0fff800000", 0x7fffffff},
    {"add.f64", 64, 1, "0d0000000000000001", 2},
    {"add.f64", 64, 0x7ff0000000000000, "0dfff0000000000000", 0xfff8000000000000},
    {"add.noftz.f16", 16, 1, "=1", 2},
    {"add.noftz.f16", 16, 0x7c00, "=0xfc00", 0x7fff},
    {"add.noftz.f16", 16, 0x3c00, "=0x1000", 0x3c00},
    {"add.noftz.f16", 16, 0x3c01, "=0x1000", 0x3c02},
    {"add.noftz.f16", 16, 0x8000, "=0x8000", 0x8000},
    {"add.noftz.bf16", 16, 0x3f80, "=0x4000", 0x4040},
    {"add.noftz.f16x2", 32, 0x3c004000, "=0x3c004000", 0x40004400},
    {"add.noftz.bf16x2", 32, 0x7f800001, "=0xff800001", 0x7fff0002},
};

static const struct {
    const char *name, *base;
    bool is_shared;
} spaces[] = {
    {".global", "mov.u64 x, fresh;", false},
    {"", "mov.u64 x, fresh;", false},
    {".shared", "mov.u64 x, s;", true},
    {"", "cvta.shared.u64 x, s;", true},
};

/* Threads 0 and 1 report the cell's two words, and threads 2 and 3 those of the result. Operands after "=" go
 * through a register, since halves have no literals. */
static void play_update(struct test *t, const struct update *update, size_t space, bool returns)
{
    struct ws_arena *arena = &t->arena;
    const char *name = spaces[space].name, *operands = update->operands;
    bool in_register = *operands == '=';
    uint64_t want = spaces[space].is_shared && update->want_in_shared ? update->want_in_shared : update->want;
    uint64_t result = returns ? update->old : 0;
    struct scene scene = {.threads = 4, .models = ONLY_ITS};
    scene.name = ws_arena_printf(arena, "%s%s.%s %s[x], %s;", returns ? "atom" : "red", name,
                                 update->operation, returns ? "v, " : "", in_register ? "w" : operands);
    scene.body = ws_arena_printf(
        arena,
        ".reg .b%u v, w; mov.b%u v, 0; mov.b%u w, %s; %s mad.wide.u32 x, lane, 8, x; st%s.u64 [x], %" PRIu64
        "; %s ld%s.u64 y, [x]; cvt.u64.u%u z, v; setp.lt.u32 p, lane, 2; selp.b64 y, y, z, p; "
        "mov.b64 {a, b}, y; " ODD("p") "selp.b32 r, b, a, p;",
        update->bits, update->bits, update->bits, in_register ? operands + 1 : "0", spaces[space].base, name,
        update->old, scene.name, name, update->bits);
    scene.results = ws_arena_printf(arena, "%u %u %u %u", (uint32_t)want, (uint32_t)(want >> 32),
                                    (uint32_t)result, (uint32_t)(result >> 32));
    scene_play(t, &scene);
}

static void test_updates(struct test *t)
{
    for (const struct update *update = updates; update < updates + ARRAY_LEN(updates); update++) {
        bool has_reduction =
            !ws_starts_with(update->operation, "cas") && !ws_starts_with(update->operation, "exch");
        for (size_t space = 0; space < ARRAY_LEN(spaces); space++) {
            play_update(t, update, space, true);
            if (has_reduction)
                play_update(t, update, space, false);
        }
    }
}

#define WIDE(name, low, high) \
    ".reg .b128 " name "; mov.u64 y, " low "; mov.u64 z, " high "; mov.b128 " name ", {y, z}; "
#define SWAP_WIDE(high)                             \
    WIDE("old", "0", high)                          \
    WIDE("new", "7", "9")                           \
    "atom.global.cas.b128 old, [zeros], old, new; " \
    "ld.global.u32 a, [zeros]; ld.global.u32 r, [zeros+8]; add.u32 r, r, a;"

static const struct scene warps[] = {
    {"lanes go in rising order, as measured", "add.u32 a, lane, 1; atom.global.exch.b32 r, [zeros], a;",
     "0..31"},
    {"tickets", "atom.global.add.u32 r, [zeros], 1;", "0..199", .blocks = 4, .threads = 50},
    {"tickets of some lanes",
     "mov.u32 r, 99; setp.lt.u32 p, lane, 20; "
     "@!p atom.global.add.u32 r, [zeros], 1;",
     "99*20 0..11"},
    {"result over its operand", "mov.u32 r, 1; atom.global.add.u32 r, [zeros], r;", "0..31"},
    {"result over its address", "mov.u64 x, zeros; atom.global.add.u64 x, [x], 1; cvt.u32.u64 r, x;",
     "0..31"},
    {"histogram",
     "and.b32 a, lane, 3; mad.wide.u32 x, a, 4, zeros; red.global.add.u32 [x], lane; "
     "atom.global.add.u32 b, [x], 1; "
     "ld.global.u32 r, [x];",
     "120 128 136 144"},
    {"one winner", "add.u32 a, lane, 5; atom.global.cas.b32 r, [zeros], 0, a;", "0 5*31"},
    {"two spaces at once",
     "st.shared.u32 [s], 100; cvta.shared.u64 x, s; setp.lt.u32 p, lane, 16; selp.b64 x, x, zeros, p; "
     "atom.add.u32 r, [x], 1;",
     "100..115 0..15"},
    {"a half leaves its neighbour",
     "st.global.u32 [zeros], 0x12340000; mov.b16 g, 1; red.global.add.noftz.f16 [zeros], g; "
     "ld.global.u32 r, [zeros];",
     "0x12340020"},
    {"managed memory", "atom.global.add.u32 r, [m], 1;", "3..34",
     .module = ".global .attribute(.managed) .u32 m = 3;"},
    {"vector of floats",
     "mov.b32 a, 0f3f800000; mov.b32 b, 0f40000000; atom.global.add.v2.f32 {c, d}, [zeros], {a, b}; "
     "cvt.rni.u32.f32 a, c; cvt.rni.u32.f32 b, d; sub.u32 r, b, a;",
     "0..31"},
    {"minimum of halves, as measured",
     "mov.b64 y, 0x000080007e013c00; st.global.u64 [zeros], y; mov.b32 a, 0x40007e00; mov.b32 b, 0x80000000; "
     "red.global.min.noftz.v2.f16x2 [zeros], {a, b}; " AT("zeros") "ld.global.u32 r, [x];",
     "0x40003c00 0x80008000", .threads = 2},
    {"128 bits that match", SWAP_WIDE("0"), "16", .threads = 1},
    {"128 bits of which only half match", SWAP_WIDE("1"), "0", .threads = 1},
    {"exchange of 128 bits",
     WIDE("v", "7", "9") "atom.global.exch.b128 v, [iota], v; mov.b128 {y, z}, v; cvt.u32.u64 r, z;",
     "2 9*31"},
};

PLAY(warps)

TEST_MAIN(TEST_CASE(test_updates), TEST_CASE(test_warps))
