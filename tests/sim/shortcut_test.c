/* The quick handlers: shared addresses whose shape is found once, indices, and shuffles by one distance. */
#include "tests/sim/scene.h"

/* s[i] = i. */
#define FILL                                                                                 \
    ".reg .b32 i, to, word; mov.u32 i, lane; FILL: mov.u32 to, s; mad.lo.u32 to, i, 4, to; " \
    "st.shared.u32 [to], i; add.u32 i, i, 32; setp.lt.u32 q, i, 256; @q bra FILL; bar.sync 0; "

/* `at` is the address of s[word], where `steps` computes `word` from the lane `n` in one instruction. */
#define SHAPED(steps)                                                                \
    FILL ".reg .b32 n, start, at; mov.u32 n, %laneid; mov.u32 start, s; " steps "; " \
         "mad.lo.u32 at, word, 4, start; "

#define LOAD(offset) "ld.shared.u32 r, [at+" #offset "];"
#define OWN_WORD "bar.sync 0; mad.lo.u32 to, n, 4, start; ld.shared.u32 r, [to];"
#define STORE "add.u32 a, n, 100; st.shared.u32 [at], a; " OWN_WORD

static const struct scene shapes[] = {
    {"consecutive", SHAPED("add.u32 word, n, 1") LOAD(8), "3..34"},
    {"up to the last word", SHAPED("add.u32 word, n, 224") LOAD(0), "224..255"},
    {"two broadcasts", SHAPED("shr.u32 word, n, 4") LOAD(1016), "254*16 255*16"},
    {"a row twice", SHAPED("and.b32 word, n, 15") LOAD(64), "16..31 16..31"},
    {"falling", SHAPED("xor.b32 word, n, 31") LOAD(0), "31..0"},
    {"far apart", SHAPED("and.b32 word, n, 9") LOAD(0), "0 1 0 1 0 1 0 1 8 9 8 9 8 9 8 9"},
    {"from outside", SHAPED("sub.u32 word, n, 2") LOAD(8), "0..31"},
    {"some lanes", SHAPED("add.u32 word, n, 4") "setp.lt.u32 p, n, 8; @p " LOAD(0), "4..11 0*24"},
    {"idle lanes past the end", SHAPED("add.u32 word, n, 248") "setp.lt.u32 p, n, 8; @p " LOAD(0),
     "248..255 0*24"},
    {"one word past the end", SHAPED("add.u32 word, n, 224") LOAD(4), NULL, "out-of-bounds 1",
     .fault = WS_FAULT_ADDRESS},
    {"store", SHAPED("add.u32 word, n, 2") STORE, "0 1 100..129"},
    {"store by some", SHAPED("add.u32 word, n, 2") "setp.ge.u32 p, n, 8; @p st.shared.u32 [at], n; " OWN_WORD,
     "0..9 8..29"},
    {"falling store", SHAPED("xor.b32 word, n, 31") STORE, "131..100"},
    {"the lowest lane wins", SHAPED("shr.u32 word, n, 3") STORE, "100 108 116 124 4..31"},
};

/* `y` is the address of element `index` of the array, which is moved on by so many bytes. */
#define ELEMENT(sign, index, array, bytes)                                                               \
    ".reg .b64 scaled, moved; ld.param.u64 z, [" array "]; add.u64 moved, z, " #bytes "; mul.wide." sign \
    "32 scaled, " index ", 4; add.u64 y, moved, scaled; "
#define IOTA "k2"
#define FRESH "k3"
#define GET "ld.global.u32 r, [y];"
/* Twice, since an instruction's first run finds its allocation the slow way. `a` is the lane. */
#define TWICE(body)                                                           \
    "mov.u32 c, 0; AGAIN: ld.global.u32 a, [iota]; add.u32 a, a, lane; " body \
    " add.u32 c, c, 1; setp.lt.u32 q, c, 2; @q bra AGAIN;"

static const struct scene indices[] = {
    {"consecutive", TWICE(ELEMENT("s", "a", IOTA, 8) GET), "2..33"},
    {"scattered", TWICE("xor.b32 b, a, 31;" ELEMENT("u", "b", IOTA, 0) GET), "31..0"},
    {"some lanes", TWICE(ELEMENT("s", "a", IOTA, 4064) "setp.lt.u32 p, a, 8; @p " GET), "1016..1023 0*24"},
    {"negative", TWICE("sub.u32 b, a, 32;" ELEMENT("s", "b", IOTA, 128) GET), "0..31"},
    {"through zero", TWICE("sub.u32 b, a, 16;" ELEMENT("s", "b", IOTA, 64) GET), "0..31"},
    {"negative and scattered", TWICE("sub.u32 b, 0, a;" ELEMENT("s", "b", IOTA, 124) GET), "31..0"},
    {"beyond the sign", TWICE("add.u32 b, a, 0x7ffffff0;" ELEMENT("u", "b", IOTA, -0x1ffffffc0) GET),
     "0..31"},
    {"into the sign",
     TWICE("mad.lo.u32 b, c, 16, 0x7fffffe0; add.u32 b, b, a;" ELEMENT("s", "b", IOTA, -0x1ffffff80) GET),
     NULL, "out-of-bounds 1", .fault = WS_FAULT_ADDRESS},
    {"a lane that is 4 GiB off",
     TWICE("setp.eq.u32 p, a, 5; selp.u32 d, c, 0, p; mad.lo.u32 b, d, 0x40000000, a;" ELEMENT("u", "b", IOTA,
                                                                                               0) GET),
     NULL, "out-of-bounds 1", .fault = WS_FAULT_ADDRESS},
    {"a lane before the start",
     TWICE("xor.b32 b, a, 1; sub.u32 b, b, c; add.u32 b, b, 1;" ELEMENT("u", "b", IOTA, -4) GET), NULL,
     "out-of-bounds 1", .fault = WS_FAULT_ADDRESS},
    {"the index changes before the access", TWICE(ELEMENT("s", "a", IOTA, 0) "add.u32 a, a, 9;" GET),
     "0..31"},
    {"the load overwrites it",
     TWICE(ELEMENT("s", "a", IOTA, 4) "ld.global.u32 a, [y]; ld.global.u32 r, [y+4];"), "2..33"},
    {"bytes", TWICE("cvt.u64.u32 x, a; add.u64 y, iota, x; ld.global.s8 r, [y+512];"),
     "-128 0 0 0 -127 0 0 0 -126 0 0 0 -125 0 0 0 -124 0 0 0 -123 0 0 0 -122 0 0 0 -121 0 0 0"},
    {"a store defines its bytes",
     TWICE(ELEMENT("s", "a", FRESH, 4) "st.global.u32 [y], a;" GET) "setp.eq.u32 p, r, 99; @p trap;",
     "0..31"},
    {"and no others",
     TWICE(ELEMENT("s", "a", FRESH,
                   0) "st.global.u32 [y], a; ld.global.u32 r, [y+4];") "setp.eq.u32 p, r, 99; @p trap;",
     NULL, "uninitialized-read 1 1"},
    {"a sum of halves carries nothing",
     FILL TWICE(
         ".reg .b32 at, low; mov.u32 b, s; mad.lo.u32 low, a, 4, b; add.u16x2 at, low, 0xfffc;" LOAD(4)),
     "0..31"},
    {"a shared variable's address",
     FILL TWICE(
         ".reg .b32 start, at, bytes; mov.u32 start, s; shl.b32 bytes, a, 3; add.u32 at, start, bytes;" LOAD(
             4)),
     "1 3 5 7 9 11 13 15 17 19 21 23 25 27 29 31 33 35 37 39 41 43 45 47 49 51 53 55 57 59 61 63"},
};

#define SHUFFLE(mode, operand, bounds) "shfl.sync." mode ".b32 r|p, lane, " #operand ", " #bounds ", -1; "

static const struct scene shuffles[] = {
    {"down", SHUFFLE("down", 11, 31), "11..31 21..31"},
    {"up", SHUFFLE("up", 19, 0), "0..18 0..12"},
    {"butterfly", SHUFFLE("bfly", 23, 31), "23..16 31..24 7..0 15..8"},
    {"index", SHUFFLE("idx", 45, 31), "13"},
    {"who finds a lane below", SHUFFLE("up", 3, 0) "selp.u32 r, 1, 0, p;", "0*3 1*29"},
    {"who finds a lane above", SHUFFLE("down", 3, 31) "selp.u32 r, 1, 0, p;", "1*29 0*3"},
    {"in place", "mov.u32 r, lane; shfl.sync.down.b32 r, r, 8, 31, -1;", "8..31 24..31"},
};

PLAY(shapes)
PLAY(indices)
PLAY(shuffles)

TEST_MAIN(TEST_CASE(test_shapes), TEST_CASE(test_indices), TEST_CASE(test_shuffles))
