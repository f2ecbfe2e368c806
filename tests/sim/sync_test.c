/* Barriers, and the instructions that a warp's lanes perform together. */
#include "tests/sim/scene.h"

/* Each thread writes its word of `s`, and reads that of the thread `flip` away. */
#define PUT "mov.u32 a, s; mad.lo.u32 b, t, 4, a; st.shared.u32 [b], t; "
#define GET(flip) "xor.b32 b, t, " #flip "; mad.lo.u32 b, b, 4, a; ld.shared.u32 r, [b]; "
#define BY_WARP(first, others) "setp.lt.u32 p, warp, 1; @!p bra E; " first " bra J;\nE: " others " J: "
#define BY_LANE(low, high) "setp.lt.u32 p, lane, 16; @!p bra E; " low " bra J;\nE: " high " J: "

static const struct scene barriers[] = {
    {"whole block", PUT "bar.sync 0; " GET(127), "127..0", .threads = 128},
    {"partial last warp", PUT "bar.sync 0; ld.shared.u32 r, [s+156];", "39", .threads = 40},
    {"count that rounds a partial warp up", PUT "bar.sync 1, 64; ld.shared.u32 r, [s+156];", "39",
     .threads = 40},
    {"count of zero", PUT "mov.u32 c, 0; bar.sync 1, c; " GET(63), "63..0", .threads = 64},
    {"two pairs of warps", PUT "shr.u32 c, warp, 1; add.u32 c, c, 14; bar.sync c, 64; " GET(32),
     "32..63 0..31 96..127 64..95", .threads = 128},
    {"used again and again",
     "mov.u32 a, 0; L: setp.eq.u32 p, t, a; @p st.shared.u32 [s], a; bar.sync 0; ld.shared.u32 b, [s]; "
     "add.u32 r, r, b; bar.sync 0; add.u32 a, a, 1; setp.lt.u32 p, a, 64; @p bra L;",
     "2016", .threads = 64},
    {"consumer first", PUT BY_WARP("bar.sync 1, 64; " GET(32), "bar.arrive 1, 64;"), "32..63 0*32",
     .threads = 64},
    {"producer arrives and exits",
     PUT BY_WARP("bar.arrive 1, 96;", "bar.sync 1, 96; ld.shared.u32 r, [s+380];"), "0*32 95*64",
     .threads = 96},
    {"counted, from two places", PUT BY_WARP("bar.sync 1, 64;", "bar.sync 1, 64;") GET(63), "63..0",
     .threads = 64},
    {"not aligned, from two places", PUT BY_WARP("barrier.sync 0;", "barrier.sync 0;") GET(63), "63..0",
     .threads = 64},
    {"not aligned, in a split warp", PUT BY_LANE("barrier.sync 0;", "barrier.sync 0;") GET(63), "63..0",
     .threads = 64, .models = ONLY_ITS},
    {"warps that exit first",
     PUT "setp.lt.u32 p, warp, 1; @p exit; "
         "bar.sync 0; " GET(96),
     "-1*32 64..95 32..63", .threads = 96},
    {"warps that exit last", PUT "setp.lt.u32 p, warp, 2; @!p exit; bar.sync 0; " GET(63), "63..0 -1*32",
     .threads = 96},
    {"lanes that exit before it", PUT "setp.lt.u32 p, lane, 16; @!p ret; bar.sync 0; " GET(32),
     "32..47 -1*16 0..15 -1*16", .threads = 64},
    {"in a function", PUT "call f; " GET(63), "63..0", .threads = 64,
     .module = ".func f() { bar.sync 0; ret; }"},
    {"count of votes", "setp.lt.u32 p, t, 40; bar.red.popc.u32 r, 0, p;", "40", .threads = 70},
    {"count of negated votes", "setp.lt.u32 p, t, 40; bar.red.popc.u32 r, 0, !p;", "30", .threads = 70},
    {"count without those that exited",
     "setp.lt.u32 p, t, 40; @!p exit; "
     "bar.red.popc.u32 r, 0, p;",
     "40*40 -1*56", .threads = 96},
    {"count in each pair of warps", "setp.lt.u32 p, t, 70; shr.u32 c, warp, 1; bar.red.popc.u32 r, c, 64, p;",
     "64*64 6*64", .threads = 128},
    {"all",
     "setp.lt.u32 p, t, 79; bar.red.and.pred p, 0, p; "
     "selp.u32 r, 1, 0, p;",
     "1*40 0*40", .threads = 40, .blocks = 2},
    {"any", "setp.lt.u32 p, t, 1; bar.red.or.pred p, 0, p; selp.u32 r, 1, 0, p;", "1*40 0*40", .threads = 40,
     .blocks = 2},
};

static const struct scene wrong_barriers[] = {
    {"from two places", BY_WARP("bar.sync 0;", "bar.sync 0;"), "0", "barrier-divergence 1 2", .threads = 64,
     .report = "threads of a block meet barrier 0 from different places, (1) and (2)\n"
               "line 1: barrier reached by thread 0 of block 0\n"
               "line 2: barrier reached by thread 32 of block 0\n"
               "note: all threads that have not exited must reach the same `__syncthreads()`\n"
               "help: move the barrier out of the condition or loop on which the threads disagree\n"},
    {"the same, unchecked", BY_WARP("bar.sync 0;", "bar.sync 0;"), "0", .threads = 64,
     .unchecked = WS_KIND_BIT(WS_KIND_BARRIER_DIVERGENCE)},
    {"in a split warp", BY_LANE("bar.sync 0;", "bar.sync 0;"), "0", "barrier-divergence 2 1",
     .models = ONLY_ITS},
    {"one iteration more", "L: bar.sync 0; add.u32 r, r, 1; setp.le.u32 p, r, warp; @p bra L;\nbar.sync 0;",
     .findings = "barrier-divergence 2 1", .threads = 64},
    {"one instruction, called from two places", BY_WARP("call f;", "call f;"), "0", .threads = 64,
     .module = ".func f() { bar.sync 0; ret; }"},
    {"skipped by a warp that works on", "setp.eq.u32 p, warp, 0; @p bra J;\nbar.sync 0;\nJ: mov.u32 r, 1;",
     "1", "barrier-divergence 2 1", .threads = 64, .says = "others skip it at (2) and go on working"},
    {"skipped by lanes that work on", ODD("p") "@p bra J;\nbar.sync 0;\nJ: mov.u32 r, 1;", "1",
     "barrier-divergence 2 1", .models = ONLY_ITS},
    {"a loop that one warp leaves first",
     "L: bar.sync 0; add.u32 r, r, 1;\nsetp.le.u32 p, r, warp; @p bra L;", "1*32 2*32",
     "barrier-divergence 1 2", .threads = 64},
    {"a loop that all leave together", "L: bar.sync 0; add.u32 r, r, 1;\nsetp.le.u32 p, r, 1; @p bra L;", "2",
     .threads = 64},
    {"skipped by a warp that returns",
     "setp.eq.u32 p, warp, 0; @!p bra J; st.global.u32 [zeros], 0; ret;\nJ: bar.sync 0;", "-1*32 0*32",
     .threads = 64},
    {"different counts", BY_WARP("bar.sync 1, 64;", "bar.arrive 1, 96;"),
     .findings = "barrier-divergence 1 2", .threads = 128,
     .says = "barrier 1 is for 64 threads at (1), but for 96 threads at (2)"},
    {"reduction meets plain", BY_WARP("barrier.sync 0;", "barrier.red.popc.u32 r, 0, p;"),
     .findings = "barrier-divergence 1 2", .threads = 64, .says = "do not ask it for the same reduction"},
    {"count that is not whole warps", "bar.sync 1, 48;", .findings = "barrier-divergence 1", .threads = 64,
     .fault = WS_FAULT_INSTRUCTION, .says = "a count of 48 threads, which is not a number of whole warps"},
    {"second arrival", BY_WARP("bar.arrive 1, 64; bar.arrive 1, 64;", "bar.warp.sync -1;"),
     .findings = "barrier-divergence 1", .says = "arrives at barrier 1 twice before it opens", .threads = 64},
    {"second arrival, after the answer",
     BY_WARP("bar.arrive 1, 64; bar.sync 2, 64; bar.arrive 1, 64;",
             "bar.sync 1, 64; bar.arrive 2, 64; bar.sync 1, 64;"),
     "0", .threads = 64},
    {"a warp gives itself the first turn", "bar.arrive 1, 64; bar.sync 1, 64;", "0"},
    {"arrival with a count of zero", "bar.arrive 1, r;", .findings = "barrier-divergence 1",
     .fault = WS_FAULT_INSTRUCTION, .says = "a count of 0 threads"},
    {"no such barrier", "mov.u32 a, 16; bar.sync a;", .findings = "barrier-divergence 1",
     .fault = WS_FAULT_INSTRUCTION, .says = "there is no barrier 16"},
    {"a warp at two barriers", BY_LANE("barrier.sync 1;", "barrier.sync 2;"),
     .findings = "barrier-divergence 2 1; deadlock 2 1", .fault = WS_FAULT_DEADLOCK, .models = ONLY_ITS,
     .says = "lanes of one warp wait at different barriers"},
};

#define TILE_OF_8 "and.b32 c, lane, 24; shl.b32 c, 0xff, c; "
#define FLAG "selp.u32 r, 1, 0, q; "

static const struct scene shuffles[] = {
    {"up", "shfl.sync.up.b32 r, lane, 3, 0, -1;", "0..2 0..28"},
    {"down", "shfl.sync.down.b32 r, lane, 3, 31, -1;", "3..31 29..31"},
    {"butterfly", "shfl.sync.bfly.b32 r, t, 31, 31, -1;", "31..0 63..32", .threads = 64},
    {"index, modulo 32", "shfl.sync.idx.b32 r, lane, 37, 31, -1;", "5"},
    {"index by lane, in place", "sub.u32 r, 31, lane; shfl.sync.idx.b32 r, r, r, 31, -1;", "0..31"},
    {"in range", "shfl.sync.down.b32 a|q, lane, 3, 31, -1; " FLAG, "1*29 0*3"},
    {"up in segments", "shfl.sync.up.b32 r, lane, 2, 0x1000, -1;", "0 1 0..13 16 17 16..29"},
    {"down in segments", "shfl.sync.down.b32 r, lane, 2, 0x101f, -1;", "2..15 14 15 18..31 30 31"},
    {"butterfly reaches only earlier segments", "shfl.sync.bfly.b32 r, lane, 16, 0x101f, -1;", "0..15"},
    {"tiles", TILE_OF_8 "shfl.sync.idx.b32 r, lane, 1, 0x181f, c;", "1*8 9*8 17*8 25*8"},
    {"one side", BY_LANE("shfl.sync.bfly.b32 r, lane, 15, 31, 0xffff;", ""), "15..0 0*16"},
    {"guarded", "setp.lt.u32 p, lane, 16; @p shfl.sync.bfly.b32 r, lane, 15, 31, 0xffff;", "15..0 0*16"},
    {"from two sides",
     BY_LANE("shfl.sync.bfly.b32 r, lane, 16, 31, -1;",
             "add.u32 a, lane, 100; shfl.sync.bfly.b32 r, a, 16, 31, -1;"),
     "116..131 0..15", .models = ONLY_ITS},
    {"from two calls", BY_LANE("call (r), f, (lane);", "call (r), f, (lane);"), "16..31 0..15",
     .models = ONLY_ITS,
     .module = ".func (.reg .b32 v) f(.reg .b32 n) { shfl.sync.bfly.b32 v, n, 16, 31, -1; ret; }"},
    {"a lane that exited gives zero, as measured",
     "setp.lt.u32 p, lane, 8; @!p exit; shfl.sync.down.b32 r, lane, 4, 31, -1;", "4..7 0*4 -1*24",
     .unchecked = WS_ALL_KINDS},
};

#define BALLOT(mask) "vote.sync.ballot.b32 r, q, " mask "; "
#define Q_BELOW_12 "setp.lt.u32 q, lane, 12; "

static const struct scene votes[] = {
    {"ballot", ODD("q") BALLOT("-1"), "0xaaaaaaaa"},
    {"negated", ODD("q") "vote.sync.ballot.b32 r, !q, -1;", "0x55555555"},
    {"partial warp", ODD("q") BALLOT("-1"), "0xaa", .threads = 8},
    {"ballot in tiles", Q_BELOW_12 TILE_OF_8 BALLOT("c"), "0xff*8 0xf00*8 0*16"},
    {"ballot from two sides", ODD("q") BY_LANE(BALLOT("-1"), "vote.sync.ballot.b32 r, !q, -1;"), "0x5555aaaa",
     .models = ONLY_ITS},
    {"named lanes exit instead", ODD("q") BY_LANE(BALLOT("-1"), "mov.u32 r, 1;"), "0xaaaa*16 1*16",
     .models = ONLY_ITS},
    {"all", "setp.lt.u32 q, t, 63; vote.sync.all.pred q, q, -1; " FLAG, "1*32 0*32", .threads = 64},
    {"any", "setp.lt.u32 q, t, 1; vote.sync.any.pred q, q, -1; " FLAG, "1*32 0*32", .threads = 64},
    {"all in tiles", Q_BELOW_12 TILE_OF_8 "vote.sync.all.pred q, q, c; " FLAG, "1*8 0*24"},
    {"any in tiles", Q_BELOW_12 TILE_OF_8 "vote.sync.any.pred q, q, c; " FLAG, "1*16 0*16"},
    {"uniform in tiles", Q_BELOW_12 TILE_OF_8 "vote.sync.uni.pred q, q, c; " FLAG, "1*8 0*8 1*16"},
    {"match", "and.b32 a, lane, 1; match.any.sync.b32 r, a, -1;", "0x55555555 0xaaaaaaaa"},
    {"match of high words", "shr.u32 a, lane, 4; mov.b64 x, {r, a}; match.any.sync.b64 r, x, -1;",
     "0xffff*16 0xffff0000*16"},
    {"match all in tiles", "min.u32 a, lane, 16; " TILE_OF_8 "match.all.sync.b32 r, a, c;",
     "0*16 0xff0000*8 0xff000000*8"},
    {"match all of a partial warp", "match.all.sync.b32 a|q, 5, -1; selp.u32 r, a, 0, q;", "0xff",
     .threads = 8},
    {"sum", "redux.sync.add.u32 r, lane, -1;", "496"},
    {"sum in tiles", TILE_OF_8 "redux.sync.add.s32 r, lane, c;", "28*8 92*8 156*8 220*8"},
    {"sum from two sides", BY_LANE("redux.sync.add.u32 r, 1, -1;", "redux.sync.add.u32 r, 2, -1;"), "48",
     .models = ONLY_ITS},
    {"signed minimum", "sub.u32 a, lane, 3; redux.sync.min.s32 r, a, -1;", "-3"},
    {"unsigned minimum", "sub.u32 a, lane, 3; redux.sync.min.u32 r, a, -1;", "0"},
    {"signed maximum", "sub.u32 a, lane, 3; redux.sync.max.s32 r, a, -1;", "28"},
    {"unsigned maximum", "sub.u32 a, lane, 4; shl.b32 a, a, 1; redux.sync.max.u32 r, a, -1;", "-2"},
    {"and", "redux.sync.and.b32 r, t, -1;", "0*32 32*32", .threads = 64},
    {"or", "redux.sync.or.b32 r, t, -1;", "31*32 63*32", .threads = 64},
    {"xor", "redux.sync.xor.b32 r, t, -1;", "7", .threads = 7},
    {"elect", "elect.sync _|q, -1; " FLAG, "1 0*31"},
    {"elect the lowest lane, as measured", TILE_OF_8 "elect.sync r|q, c;", "0*8 8*8 16*8 24*8"},
    {"warp barrier from two sides",
     BY_LANE("bar.warp.sync -1; ld.shared.u32 r, [s];", "st.shared.u32 [s], 7; bar.warp.sync -1;"),
     "7*16 0*16", .models = ONLY_ITS},
};

#define DOWN(mask) "shfl.sync.down.b32 a, lane, 8, 31, " mask ";\n"

static const struct scene masks[] = {
    {"names lanes that are at a barrier", BY_LANE("bar.warp.sync -1;", "") "\nbar.sync 0;", "0",
     "warp-mask 1 3", .models = ONLY_ITS,
     .report = "the mask at (1) names lanes 16-31, which never come to it\n"
               "line 1: mask 0xffffffff given by thread 0 of block 0\n"
               "line 3: reached instead by thread 16 of block 0\n"
               "note: the warp parted at PTX line 1\n"
               "note: a GPU may hang here; warpsim goes on without those lanes\n"
               "help: take the mask from `__ballot_sync` before the branch, or bring all those lanes here\n"},
    {"the same, repaired", BY_LANE("bar.warp.sync 0xffff;", "") "\nbar.sync 0;", "0"},
    {"the same, unchecked", BY_LANE("bar.warp.sync -1;", "") "\nbar.sync 0;", .findings = "deadlock 1 3",
     .fault = WS_FAULT_DEADLOCK, .unchecked = WS_KIND_BIT(WS_KIND_WARP_MASK), .models = ONLY_ITS},
    {"names the other side, in lockstep", BY_LANE("bar.warp.sync -1;", "mov.u32 r, 1;"),
     .findings = "warp-mask 1 2", .models = ONLY_STACK},
    {"different instructions", BY_LANE("bar.warp.sync -1;", "redux.sync.add.u32 r, 1, -1;"),
     .findings = "warp-mask 2 1", .models = ONLY_ITS},
    {"different masks on two sides", BY_LANE("bar.warp.sync 0x1ffff;", "bar.warp.sync -1;"),
     .findings = "warp-mask 2 1", .models = ONLY_ITS, .says = "line 1: mask 0x0001ffff given"},
    {"one side disagrees with itself",
     "setp.eq.u32 q, lane, 31; selp.u32 c, 0x80000000, -1, q;" BY_LANE("bar.warp.sync c;",
                                                                       "bar.warp.sync c;") "bar.sync 0;",
     .findings = "warp-mask 2 2", .models = ONLY_ITS},
    {"leaves out its own lane", "bar.warp.sync 0xfffffff0;", "0", "warp-mask 1",
     .says = "the mask at (1) leaves out lanes 0-3, which take part"},
    {"lanes disagree",
     "setp.lt.u32 p, lane, 16; selp.u32 c, 0xffff, -1, p; "
     "bar.warp.sync c;",
     "0", "warp-mask 1 1", .says = "names a lane that gives another mask"},
    {"absent value decides a branch",
     DOWN("-1") "setp.lt.u32 p, a, 3; @p bra J; "
                "st.global.u32 [zeros], 0; J:",
     .findings = "warp-mask 1 2", .threads = 20,
     .report =
         "a value that (1) takes from an absent lane decides a branch at (2)\n"
         "line 1: shuffle by thread 12 of block 0\n"
         "line 2: branch by thread 12 of block 0\n"
         "note: lane 12 reads lane 20, which is not in the mask, has exited or does not exist\n"
         "help: keep the idle lanes in the shuffle with a neutral value, or ignore what comes from them\n"},
    {"absent value is added in", BY_LANE(DOWN("0xffff") "add.u32 r, a, 1;", ""), .findings = "warp-mask 1"},
    {"absent value is ignored", DOWN("-1") "setp.lt.u32 p, lane, 12; @p add.u32 r, a, 1;", "9..20 0*8",
     .threads = 20},
};

PLAY(barriers)
PLAY(wrong_barriers)
PLAY(shuffles)
PLAY(votes)
PLAY(masks)

TEST_MAIN(TEST_CASE(test_barriers), TEST_CASE(test_wrong_barriers), TEST_CASE(test_shuffles),
          TEST_CASE(test_votes), TEST_CASE(test_masks))
