/* Undefined values: which bits stay undefined, and which uses are findings. */
#include "tests/sim/scene.h"

/* `a` is wholly undefined, and `b` only in its upper half. */
#define LOAD AT("fresh") "ld.global.u32 a, [x]; st.global.u16 [x+2048], 5; ld.global.u32 b, [x+2048]; "
#define READ LOAD "\n"
/* A branch that has an effect. */
#define BRANCH "@p bra U; st.global.u32 [zeros], 0; U: "
#define TEST(reg) "setp.eq.u32 p, " reg ", 0x7fffffff; " BRANCH
#define SWAP \
    ".func (.reg .b32 v) swap(.reg .b64 x, .reg .b32 a, .reg .b32 b) { atom.cas.b32 v, [x], a, b; ret; }"
#define FOUND "uninitialized-read 1 2"
#define LEAVES "uninitialized-read 1"

/* Each row computes `c`, of which exactly these bits must be undefined. */
static const struct {
    const char *code;
    uint32_t undefined;
} bits[] = {
    {"mov.b32 c, b;", 0xffff0000},
    {"and.b32 c, a, 0x0ff0;", 0x0ff0},
    {"or.b32 c, a, 0x0ff0;", ~0x0ff0u},
    {"xor.b32 c, b, 1;", 0xffff0000},
    {"not.b32 c, b;", 0xffff0000},
    {"shl.b32 c, b, 4;", 0xfff00000},
    {"shr.u32 c, b, 4;", 0x0ffff000},
    {"shr.s32 c, b, 4;", 0xfffff000},
    {"shl.b32 c, 1, a;", ~0u},
    {"shf.r.wrap.b32 c, b, b, 8;", 0x00ffff00},
    {"brev.b32 c, b;", 0xffff},
    {"bfe.u32 c, b, 12, 8;", 0xf0},
    {"bfi.b32 c, 3, a, 8, 4;", 0xfffff0ff},
    {"prmt.b32 c, b, 0, 0x2402;", 0xff0000ff},
    {"mov.b32 {g, h}, b; mov.b32 c, {h, g};", 0xffff},
    {"mov.b64 y, {b, r}; shr.u64 y, y, 24; cvt.u32.u64 c, y;", 0xff},
    {"ld.global.u8 c, [x];", 0xff},
    {"ld.global.s8 c, [x];", ~0u},
    {"ld.global.v2.u16 {g, h}, [x+2048]; cvt.u32.u16 c, g;", 0},
    {"setp.lt.u32 q, lane, 32; selp.b32 c, b, a, q;", 0xffff0000},
    {"setp.lt.u32 q, lane, 32; selp.b32 c, b, 0, !q;", 0},
    {"setp.eq.u32 q, a, 0; selp.b32 c, 5, 6, q;", 3},
    {"setp.eq.u32 q, a, 0; mov.u32 c, 0; @q mov.u32 c, 1;", ~0u},
    {"setp.eq.u32 q, b, 6; selp.b32 c, 1, 0, q;", 0},
    {"setp.eq.u32 q, b, 5; selp.b32 c, 1, 0, q;", 1},
    {"and.b32 c, a, 15; setp.lt.u32 q, c, 16; selp.b32 c, 1, 0, q;", 0},
    {"and.b32 c, a, 15; setp.lt.u32 q, c, 15; selp.b32 c, 1, 0, q;", 1},
    {"setp.lt.s32 q, b, 0; selp.b32 c, 1, 0, q;", 1},
    {"setp.eq.u32 q, a, 0; setp.gt.u32 p, lane, 31; and.pred q, q, p; selp.b32 c, 1, 0, q;", 0},
    {"and.b32 c, a, 0xf0; add.u32 c, c, 0x101;", 0xf0},
    {"and.b32 c, a, 0xf0; add.u32 c, c, 0x10;", 0x1f0},
    {"and.b32 c, a, 0xf0; sub.u32 c, 0x1f0, c;", 0xf0},
    {"add.u32 c, a, lane; sub.u32 c, c, a;", 0},
    {"add.u32 c, a, a; sub.u32 c, c, a;", ~0u},
    {"ld.global.u32 d, [x+128]; sub.u32 c, a, d;", ~0u},
    {"shfl.sync.bfly.b32 d, a, 1, 31, -1; sub.u32 c, a, d;", ~0u},
    {"mul.lo.u32 c, b, 3;", 0xffff0000},
    {"mul.lo.u32 c, a, r;", 0},
    {"and.b32 c, a, 0xff; mul.lo.u32 c, c, 256;", 0xff00},
    {"mul.hi.u32 c, b, 3;", ~0u},
    {"brev.b32 c, b; clz.b32 c, c;", 0},
    {"brev.b32 c, b; bfind.shiftamt.u32 c, c;", 0},
    {"clz.b32 c, b;", ~0u},
    {"dp4a.u32.u32 c, b, 0x0101, 0;", 0},
    {"dp4a.u32.u32 c, b, 0x010101, 0;", ~0u},
    {"add.f32 c, b, b;", ~0u},
    {"fma.rn.f16x2 c, b, b, r;", 0xffff0000},
    {"add.s16x2 c, b, b;", 0xffff0000},
    {"cvt.rn.bf16x2.f32 c, r, a;", 0xffff},
    {"setp.eq.f16x2 p|q, b, r; selp.b32 c, 1, 0, p; selp.b32 d, 2, 0, q; or.b32 c, c, d;", 2},
    {"st.shared.u32 [s], b; ld.shared.u16 c, [s+2];", 0xffff},
    {".local .b64 l; and.b32 c, a, 0x180; mov.b64 y, {r, c}; st.local.u64 [l], y; ld.local.u32 c, [l+4];",
     0x180},
    {"call (c), same, (b);", 0xffff0000},
    {"{ .param .b32 i, o; st.param.b32 [i], b; call (o), through, (i); ld.param.b32 c, [o]; }", 0xffff0000},
    {"shfl.sync.idx.b32 c, b, 3, 31, -1;", 0xffff0000},
    {"setp.lt.u32 p, lane, 1; selp.b32 c, 1, a, p; shfl.sync.idx.b32 c, c, 0, 31, -1;", 0},
    {"setp.eq.u32 q, a, 0; setp.lt.u32 p, lane, 2; and.pred q, q, p; vote.sync.ballot.b32 c, q, -1;", 3},
    {"setp.eq.u32 q, a, 0; setp.lt.u32 p, lane, 2; or.pred q, q, p; vote.sync.any.pred q, q, -1; "
     "selp.b32 c, 1, 0, q;",
     0},
    {"redux.sync.add.u32 c, b, -1;", ~0u},
    {"atom.global.exch.b32 c, [x+2048], 1;", 0xffff0000},
    {"atom.global.exch.b32 c, [x], 1; ld.global.u32 c, [x];", 0},
    {"red.global.or.b32 [x], 0xf; red.global.and.b32 [x], 0xffffff; ld.global.u32 c, [x];", 0x00fffff0},
    {"red.global.add.u32 [x], 1; ld.global.u32 c, [x];", ~0u},
    {"red.global.add.noftz.f16x2 [x+2048], r; ld.global.u32 c, [x+2048];", 0xffff0000},
    {AT("zeros") "red.global.add.u32 [x], a; ld.global.u32 c, [x];", ~0u},
};

#define COPIERS                                                                         \
    ".func (.reg .b32 v) same(.reg .b32 n) { mov.b32 v, n; ret; } "                     \
    ".func (.param .b32 v) through(.param .b32 n) { .reg .b32 i; ld.param.b32 i, [n]; " \
    "st.param.b32 [v], i; ret; } "

/* Bit N is tested on line N + 2, and is a finding there if it is undefined. */
static void test_bits(struct test *t)
{
    for (size_t i = 0; i < ARRAY_LEN(bits); i++) {
        struct scene scene = {bits[i].code, .module = COPIERS, .findings = "", .models = ONLY_ITS};
        scene.body = ws_arena_printf(&t->arena, LOAD "%s", bits[i].code);
        for (unsigned bit = 0; bit < 32; bit++) {
            scene.body = ws_arena_printf(
                &t->arena, "%s\nand.b32 d, c, %u; setp.eq.u32 p, d, 0; @p st.global.u32 [out], 0;",
                scene.body, 1u << bit);
            if (bits[i].undefined >> bit & 1)
                scene.findings = ws_arena_printf(&t->arena, "%s%suninitialized-read 1 %u", scene.findings,
                                                 *scene.findings ? "; " : "", bit + 2);
        }
        scene_play(t, &scene);
    }
}

static const struct scene uses[] = {
    {"branch", READ TEST("a"), "0", FOUND,
     .report =
         "a value that (1) reads from uninitialised global memory decides a branch at (2)\n"
         "line 1: read by thread 0 of block 0\n"
         "line 2: branch by thread 0 of block 0\n"
         "note: nothing had written byte 0 when (1) read it\n"
         "help: write the memory before it is read: neither `cudaMalloc` nor a declaration clears it\n"},
    {"branch, repaired", AT("fresh") "st.global.u32 [x], 1; ld.global.u32 a, [x];" TEST("a"), "0"},
    {"branch, unchecked", READ TEST("a"), "0", .unchecked = WS_KIND_BIT(WS_KIND_UNINITIALIZED_READ)},
    {"the effect is on the side that is not taken", READ "setp.eq.u32 p, a, 0; " BRANCH, "0", FOUND},
    {"address", READ "cvt.u64.u32 y, a; add.u64 y, y, iota; ld.global.u32 r, [y];", "0", FOUND,
     .says = "forms an address"},
    {"guarded exit", READ "setp.ne.u32 p, a, 0; @p exit;", "0", FOUND},
    {"barrier's number", READ "bar.sync a;", "0", FOUND, .says = "steers a synchronisation"},
    {"size for malloc", READ "cvt.u64.u32 y, a; add.u64 y, y, 8; " MALLOC("z", "y"), "0", FOUND,
     .says = "is passed to the system", .module = SYSTEM_FUNCTIONS},
    {"printed", "cvta.global.u64 y, f; call (a), vprintf, (y, fresh);", "0", "uninitialized-read 1 1",
     .threads = 1, .says = "is printed", .printed = "0",
     .module = SYSTEM_FUNCTIONS ".global .b8 f[3] = {37, 100};"},
    {"polled", "L: ld.volatile.global.u32 a, [fresh];\nsetp.ne.u32 p, a, 0; @p bra L;", "0", FOUND},
    {"lock that was never cleared", "atom.global.cas.b32 a, [fresh], 0, 1;\n" TEST("a"), "0", FOUND,
     .threads = 1},
    {"computed and copied out", READ "add.f32 r, a, a;", "0", LEAVES,
     .report =
         "a value that (1) reads from uninitialised global memory goes into a result that is copied to "
         "the host\n"
         "line 1: read by thread 0 of block 0\n"
         "host: copied\n"
         "note: nothing had written byte 0 when (1) read it\n"
         "note: the first such result is at byte 0 of a global allocation\n"
         "help: write the memory before it is read: neither `cudaMalloc` nor a declaration clears it\n"},
    {"the first of several warps is shown",
     AT("fresh") "setp.lt.u32 p, t, 16; @p st.global.u32 [x], 0; ld.global.u32 a, [x]; add.f32 r, a, a;", "0",
     LEAVES, .threads = 64,
     .says = "line 1: read by thread 16 of block 0\n"
             "host: copied\n"
             "note: nothing had written byte 64 when (1) read it\n"},
    {"added to zero", READ "add.u32 r, r, a;", "0", LEAVES},
    {"doubled by a shift", READ "shl.b32 r, a, 1;", "0", LEAVES},
    {"stored in managed memory", READ "add.f32 a, a, a; st.global.u32 [m], a;", "0", FOUND,
     .says = "written to host-visible memory", .module = ".global .attribute(.managed) .b32 m;"},
    {"computed and left on the device", READ "add.f32 a, a, a; st.global.u32 [x], a;", "0"},
    {"computed and overwritten",
     READ "add.f32 r, a, a; add.u64 y, out, own; st.global.u32 [y], r; mov.u32 r, 1;", "1"},
};

static const struct scene padding[] = {
    {"copied out", READ "mov.u32 r, a;", "0"},
    {"beside a field that is replaced", READ "and.b32 r, b, 0xffffff00; or.b32 r, r, 7;", "7"},
    {"beside a byte whose distance is taken", READ "vabsdiff4.u32.u32.u32 r, b, 7, a; and.b32 r, r, 255;",
     "2"},
    {"beside a byte that is selected", READ "vadd4.u32.u32.u32.sat r.b1, b.b0000, b.b0000, 0;", "0xa00"},
    {"beside a field that is flipped", READ "xor.b32 r, b, 1;", "4"},
    {"beside a field that is raised", READ "add.u32 r, b, 1;", "6"},
    {"chosen over a computed value",
     READ "add.f32 c, a, a; setp.lt.u32 p, lane, 32; "
          "selp.b32 r, b, c, p;",
     "5"},
    {"through shared memory and a shuffle",
     READ "st.shared.u32 [s], b; bar.sync 0; ld.shared.u32 r, [s]; shfl.sync.up.b32 r, r, 1, 0, -1;", "5"},
    {"beside a byte that a loop of compare-and-swap raises",
     "st.global.u8 [fresh+1], 0; bar.sync 0; ld.global.u32 a, [fresh]; L: add.u32 b, a, 256; "
     "and.b32 b, b, 0xff00; "
     "and.b32 c, a, 0xffff00ff; or.b32 b, b, c; call (c), swap, (fresh, a, b); setp.ne.u32 p, a, c; "
     "mov.u32 a, c; "
     "@p bra L; bar.sync 0; ld.global.u8 r, [fresh+1]; add.u32 r, r, 1;",
     "65", .threads = 64, .module = SWAP},
    {"around a byte that such a loop writes first",
     AT("fresh") "ld.global.u32 a, [x]; L: and.b32 b, a, 0xffffff00; or.b32 b, b, 7; "
                 "atom.cas.b32 c, [x], a, b; "
                 "setp.ne.u32 p, a, c; mov.u32 a, c; @p bra L; ld.global.u8 r, [x]; add.u32 r, r, 1;",
     "8"},
    {"also where the swap is a call",
     AT("fresh") "ld.global.u32 a, [x]; L: and.b32 b, a, 0xffffff00; or.b32 b, b, 7; "
                 "{ .param .b32 old; st.param.b32 [old], a; call (c), wrapper, (x, old, b); } "
                 "setp.ne.u32 p, a, c; mov.u32 a, c; @p bra L; ld.global.u8 r, [x]; add.u32 r, r, 1;",
     "8",
     .module = SWAP ".func (.reg .b32 v) wrapper(.reg .b64 x, .param .b32 old, .reg .b32 b) { .reg .b32 a; "
                    "ld.param.b32 a, [old]; call (v), swap, (x, a, b); ret; }"},
    {"but such a loop cannot add to what was never written",
     AT("fresh") "ld.global.u32 a, [x];\nL: add.f32 b, a, a; atom.cas.b32 c, [x], a, b; setp.ne.u32 p, a, c; "
                 "mov.u32 a, c; @p bra L; ld.global.u32 r, [x];",
     "0", LEAVES},
};

#define CHOOSE(sides) READ "setp.eq.u32 p, a, 0; mov.u32 c, 1; @p bra J; " sides " J: "

#define EARLY                                                                                              \
    ".func (.param .align 4 .b8 v[12]) early(.reg .b32 a) { .reg .pred p; setp.eq.u32 p, a, 0; @p bra J; " \
    "st.param.u32 [v+8], 2; ret; J: st.param.u32 [v+8], 1; ret; }"
#define THRICE(text) text text text
#define DOUBLINGS THRICE(THRICE(THRICE("add.u64 z, z, z; ") "or.b64 z, z, z; or.b64 z, z, z; "))
#define LOOK_UP(table) \
    READ "and.b32 a, a, 3; mov.u64 y, " table "; mad.wide.u32 y, a, 4, y; ld.global.u32 r, [y];"

static const struct scene choices[] = {
    {"result is discarded", CHOOSE("mov.u32 c, 2;") "setp.lt.u32 p, lane, 32; selp.u32 r, 7, c, p;", "7"},
    {"result leaves", CHOOSE("mov.u32 c, 2;") "mov.u32 r, c;", "1", LEAVES},
    {"result is used", CHOOSE("mov.u32 c, 2;") "\n" TEST("c"), "0", "uninitialized-read 1 3"},
    {"other registers stay defined", CHOOSE("mov.u32 c, 2;") "add.u32 r, lane, 1;", "1..32"},
    {"other lanes stay defined",
     READ "setp.lt.u32 p, lane, 8; selp.u32 a, lane, a, p; setp.eq.u32 q, a, 0; mov.u32 c, 1; @q bra J; "
          "mov.u32 c, 2; "
          "J: selp.u32 r, c, 0, p;",
     "1 2*7 0*24"},
    {"nested", READ "setp.eq.u32 p, a, 0; @!p bra J; @p bra I; mov.u32 c, 1; I: mov.u32 r, 3; J:", "3",
     LEAVES},
    {"loop", READ "L: add.u32 r, r, 1; setp.lt.u32 p, r, a; @p bra L;", "1", LEAVES},
    {"indexed", READ "T: .branchtargets A, J; brx.idx a, T; A: mov.u32 r, 1; J:", "1", LEAVES},
    {"a side calls a function that only computes", CHOOSE("call (c), same, (c);"), "0", .module = COPIERS},
    {"a side calls a function that stores", CHOOSE("call f;"), "0", FOUND,
     .module = ".global .b32 v; .func f() { st.global.u32 [v], 1; ret; }"},
    {"a side stores to shared memory", CHOOSE("st.shared.u32 [s], 1;"), "0", FOUND},
    {"a side synchronises", CHOOSE("bar.sync 0;"), "0", FOUND},
    {"a table of the math library", LOOK_UP("__cudart_coefficients"), "0", LEAVES,
     .module = ".global .b32 __cudart_coefficients[4];"},
    {"an address with 2^45 paths to its source",
     READ "cvt.u64.u32 z, a; " DOUBLINGS "add.u64 y, zeros, z; ld.global.u32 r, [y];", "0", FOUND},
    {"any other table", LOOK_UP("v"), "0", FOUND, .module = ".global .b32 v[4];"},
    {"sides that return, with the result discarded",
     READ "{ .param .align 4 .b8 o[12]; call (o), early, (a); }", "0", .module = EARLY},
    {"sides that return", READ "{ .param .align 4 .b8 o[12]; call (o), early, (a); ld.param.u32 r, [o+8]; }",
     "1", LEAVES, .module = EARLY},
    {"a side returns before a store", READ "call f, (a);", "0", "uninitialized-read 1 1",
     .module = ".global .b32 v; .func f(.reg .b32 a) { .reg .pred p; setp.eq.u32 p, a, 0; @p bra J; ret; "
               "J: st.global.u32 [v], 1; ret; }"},
    {"a side traps", CHOOSE("trap;"), "0", FOUND},
};

#define LIBRARY(space, address)                                                                        \
    ".func _ZN3cub4scanEPi(.reg .b64 zeros, .reg .b64 x) { .local .b32 l; .reg .b32 a; .reg .pred p; " \
    "ld." space ".u32 a, [" address "]; " TEST("a") "ret; }"

static const struct scene origins[] = {
    {"shared", "ld.shared.u32 a, [s+8];\n" TEST("a"), "0", FOUND, .says = "uninitialised shared `s`"},
    {"shared, written only by an earlier block",
     "setp.lt.u32 p, t, 32; @p st.shared.u32 [s], 1; "
     "ld.shared.u32 a, [s];\n" TEST("a"),
     "0", FOUND, .blocks = 2, .says = "line 1: read by thread 0 of block 1"},
    {"local, written only by other lanes",
     ".local .b32 l; setp.lt.u32 p, lane, 9; @p st.local.u32 [l], 1; ld.local.u32 a, [l];\n" TEST("a"), "0",
     FOUND, .says = "uninitialised local memory decides a branch at (2)\nline 1: read by thread 9"},
    {"local, written only by an earlier call", "call (a), f, (1); call (a), f, (0);\n" TEST("a"), "0", FOUND,
     .module = ".func (.reg .b32 v) f(.reg .b32 n) { .local .b32 l; .reg .pred p; setp.ne.u32 p, n, 0; "
               "@p st.local.u32 [l], n; ld.local.u32 v, [l]; ret; }"},
    {"heap", MALLOC("x", "4") "ld.u32 a, [x];\n" TEST("a"), "0", FOUND, .module = SYSTEM_FUNCTIONS},
    {"register",
     "setp.lt.u32 p, lane, 9; "
     "@p mov.u32 a, 1;\n" TEST("a"),
     "0", FOUND, .says = "it is register `a`"},
    {"register, set on both sides",
     "setp.lt.u32 p, lane, 9; @p mov.u32 a, 1; "
     "@!p mov.u32 a, 2;\n" TEST("a"),
     "0"},
    {"module variables start as zeros", "ld.global.u32 a, [v];\n" TEST("a"), "0",
     .module = ".global .b32 v;"},
    {"one load that reads two variables",
     "cvta.shared.u64 x, s; mov.u32 a, 0; L: mov.u32 b, a; ld.u32 a, [x]; mov.u64 x, fresh; "
     "add.u32 r, r, 1; setp.lt.u32 p, r, 2; @p bra L;\n" TEST("b"),
     "2", FOUND, .says = "uninitialised shared `s`"},
    {"a library's own working space", "call _ZN3cub4scanEPi, (zeros, fresh);", "0",
     .module = LIBRARY("local", "l")},
    {"a library's own item, taken out of a sum", "call (r), _ZN3cub4scanEv;", "1",
     .module = ".func (.reg .b32 v) _ZN3cub4scanEv() { .local .b32 l; .reg .b32 a; ld.local.u32 a, [l]; "
               "add.u32 v, a, 1; "
               "st.local.u32 [l], v; ld.local.u32 v, [l]; sub.u32 v, v, a; ret; }"},
    {"a library's input", "call _ZN3cub4scanEPi, (zeros, fresh);", "0", "uninitialized-read 1 1",
     .module = LIBRARY("global", "x")},
};

PLAY(uses)
PLAY(padding)
PLAY(choices)
PLAY(origins)

TEST_MAIN(TEST_CASE(test_bits), TEST_CASE(test_uses), TEST_CASE(test_padding), TEST_CASE(test_choices),
          TEST_CASE(test_origins))
