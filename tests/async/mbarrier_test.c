/* mbarriers between threads. */
#include "tests/async/pieces.h"

#define WITH .module = MBARRIERS
#define TEST(parity) "mbarrier.test_wait.parity.shared.b64 p, [m], " #parity "; selp.u32 r, 1, 0, p; "

/* Warp 0 fills a buffer four times, and warp 1 adds up what it finds. */
#define PIPELINE(refill, parity)                                                     \
    BEGIN INIT(m, 32) INIT(n, 32) SYNC "mov.u32 c, 0; L: and.b32 d, c, 1; " BY_WARP( \
        refill "st.shared.u32 [a], c; " ARRIVE(m),                                   \
        WAIT(m, parity) "\nld.shared.u32 b, [a-128]; add.u32 r, r, b; " ARRIVE(      \
            n)) "add.u32 c, c, 1; setp.lt.u32 p, c, 4; @p bra L;"
#define WHEN_EMPTY "xor.b32 b, d, 1; " WAIT(n, b)

#define COUNT_OUT(order)                                                                   \
    BEGIN INIT(m, 64) "@q st.shared.u32 [s], 0; " SYNC ARRIVE(m)                           \
        WAIT(m, 0) "match.any.sync.b32 b, warp, -1; setp.eq.u32 q, lane, 0; @q atom" order \
                   ".cta.shared.add.u32 b, [s], 1; "                                       \
                   "setp.eq.and.u32 q, b, 1, q;\n@q mbarrier.inval.shared.b64 [m];"

static const struct scene phases[] = {
    {"as a barrier",
     BEGIN INIT(m, 64) SYNC PUT
     "mbarrier.arrive.shared.b64 y, [m]; W: mbarrier.test_wait.shared.b64 p, [m], y; @!p bra W; " GET_OTHER(
         63),
     "63..0", .threads = 64, WITH},
    {"generic address",
     BEGIN "cvta.shared.u64 z, m; @q mbarrier.init.b64 [z], 32; " SYNC
           "mbarrier.arrive.b64 y, [z]; W: mbarrier.try_wait.b64 p, [z], y, 100; @!p bra W;",
     "0", WITH},
    {"unset time limit",
     BEGIN INIT(m, 1) SYNC GET "mbarrier.try_wait.parity.shared.b64 p, [m], 1, r; selp.u32 r, 1, 0, p;", "1",
     WITH},
    {"invalidated once a lane has counted out each warp", COUNT_OUT(".acq_rel"), "0", .threads = 64, WITH},
    {"the phase before the first is complete", BEGIN INIT(m, 1) SYNC TEST(1), "1", WITH},
    {"the first is not", BEGIN INIT(m, 1) SYNC TEST(0), "0", WITH},
    {"a warp completes two phases", BEGIN INIT(m, 16) SYNC ARRIVE(m) SYNC TEST(1), "1", WITH},
    {"a count", BEGIN INIT(m, 96) SYNC "mbarrier.arrive.shared.b64 _, [m], 3; " SYNC TEST(0), "1", WITH},
    {"pending count",
     BEGIN INIT(m, 9) FIRST(
         "mbarrier.arrive.noComplete.shared.b64 y, [m], 2; mbarrier.arrive.noComplete.shared.b64 y, [m], 1; mbarrier.pending_count.b64 r, y;"),
     "7 0*31", WITH},
    {"dropping out",
     BEGIN INIT(m, 64)
         SYNC BY_WARP("mbarrier.arrive_drop.shared.b64 _, [m];",
                      ARRIVE(m) WAIT(m, 0) "bar.warp.sync -1; " ARRIVE(m) WAIT(m, 1) "mov.u32 r, 1;"),
     "0*32 1*32", .threads = 64, WITH},
    {"bytes hold the phase",
     BEGIN INIT(m, 1) FIRST(EXPECT(m, 8) "mbarrier.complete_tx.shared.b64 [m], 4;") SYNC TEST(0), "0", WITH},
    {"until all are counted",
     BEGIN INIT(m, 1)
         FIRST("mbarrier.expect_tx.shared.b64 [m], 8; " ARRIVE(m) "mbarrier.complete_tx.shared.b64 [m], 8;")
             SYNC TEST(0),
     "1", WITH},
    {"invalidated and used again",
     BEGIN INIT(m, 32) SYNC ARRIVE(m) WAIT(m, 0) SYNC "@q mbarrier.inval.shared.b64 [m]; " INIT(m, 1)
         SYNC TEST(0),
     "0", WITH},
    {"full and empty", PIPELINE(WHEN_EMPTY, d), "0*32 6*32", .threads = 64, WITH},
    {"relaxed, between fences",
     BEGIN INIT(m, 64) SYNC PUT
     "fence.release.sync_restrict::shared::cta.cluster; mbarrier.arrive.relaxed.cta.shared.b64 _, [m]; "
     "W: mbarrier.try_wait.parity.relaxed.cta.shared.b64 p, [m], 0; @!p bra W; fence.acquire.sync_restrict::shared::cluster.cluster; " GET_OTHER(
         63),
     "63..0", .threads = 64, WITH},
};
PLAY_CHECKED(phases)

static const struct scene mistakes[] = {
    {"wrong parity", BEGIN INIT(m, 32) SYNC BY_WARP(WAIT(m, 1) GET_OTHER(32), "\n" PUT ARRIVE(m)), NULL,
     "race 1 2", .threads = 64, WITH, RACES_ONLY},
    {"wait that gives up", BEGIN INIT(m, 64) SYNC BY_WARP(PUT ARRIVE(m), "\n" TEST(0) "\n" GET_OTHER(32)),
     NULL, "race 1 3", .threads = 64, WITH,
     .report =
         "write (1) and read (2) of shared `s[0]` are not ordered\n"
         "line 1: 4-byte write by thread 0 of block 0\n"
         "line 3: 4-byte read by thread 32 of block 0\n"
         "note: (1) is released by an arrival at mbarrier `m`, which is in phase 0, but (2) follows no wait that covers it\n"
         "note: the last wait of its warp, at PTX line 2, did not succeed\n"
         "help: wait for that mbarrier until the wait succeeds, and flip the parity each time that it is reused\n"},
    {"write after the arrival", BEGIN INIT(m, 32) SYNC BY_WARP(ARRIVE(m) PUT, WAIT(m, 0) "\n" GET_OTHER(32)),
     NULL, "race 1 2", .threads = 64, WITH},
    {"arrival of the next phase",
     BEGIN INIT(m, 32) INIT(n, 1)
         SYNC BY_WARP(ARRIVE(m) WAIT(m, 0) PUT "@q " ARRIVE(m), WAIT(m, 0) "\n" GET_OTHER(32)),
     NULL, "race 1 2", .threads = 64, WITH},
    {"relaxed arrival",
     BEGIN INIT(m, 32)
         SYNC BY_WARP(PUT "mbarrier.arrive.relaxed.cta.shared.b64 _, [m];", WAIT(m, 0) "\n" GET_OTHER(32)),
     NULL, "race 1 2", .threads = 64, WITH, .says = "the arrival between them is relaxed"},
    {"no barrier after the initialisation", BEGIN INIT(m, 64) "\n" ARRIVE(m), NULL, "race 1 2", .threads = 64,
     WITH, .says = "`mbarrier.init` (1) and mbarrier operation (2) of shared `m`"},
    {"invalidated after a relaxed count", COUNT_OUT(".relaxed"), NULL, "race 1 2", .threads = 64, WITH},
    {"invalidated under a copy",
     BEGIN INIT(m, 1) FIRST(EXPECT(m, 16) LOAD(s, zeros, 16) "\nmbarrier.inval.shared.b64 [m];"), NULL,
     "race 1 2; race 1 3", WITH, .says = "wait for the mbarrier's last phase"},
    {"refilled with no wait",
     BEGIN INIT(m, 1) FIRST(EXPECT(m, 32) LOAD(s, zeros, 16) "\n" LOAD(s, iota, 16) WAIT(m, 0)), NULL,
     "race 1 2", WITH, .says = "refill a stage only after"},
    {"never initialised", ARRIVE(m), NULL, "uninitialized-read 1", WITH,
     .says = "(1) uses mbarrier `m`, which is not initialised"},
    {"overwritten", BEGIN INIT(m, 32) "@q st.shared.u32 [m], 0; " SYNC "\n" ARRIVE(m), NULL,
     "uninitialized-read 2", WITH, .says = "has been overwritten"},
    {"count too high", BEGIN INIT(m, 64) SYNC ARRIVE(m) "\n" WAIT(m, 0), NULL, "deadlock 2", WITH,
     .fault = WS_FAULT_DEADLOCK, .says = "it lacks 32 of 64 arrivals"},
    {"every thread expects", BEGIN INIT(m, 1) SYNC "\n" EXPECT(m, 16), NULL, "barrier-divergence 2", WITH,
     .fault = WS_FAULT_INSTRUCTION, .says = "more than the phase"},
    {".noComplete completes", BEGIN INIT(m, 1) FIRST("mbarrier.arrive.noComplete.shared.b64 y, [m], 1;"),
     NULL, "barrier-divergence 1", WITH, .fault = WS_FAULT_INSTRUCTION},
    {"count of zero", BEGIN INIT(m, 0), NULL, "barrier-divergence 1", WITH, .fault = WS_FAULT_INSTRUCTION},
    {"in global memory", "mbarrier.init.b64 [zeros], 1;", NULL, "out-of-bounds 1", .fault = WS_FAULT_ADDRESS},
    {"misaligned", "mbarrier.init.shared.b64 [s+4], 1;", NULL, "misaligned 1", .fault = WS_FAULT_MISALIGNED},
};
PLAY_CHECKED(mistakes)

TEST_MAIN(TEST_CASE(test_phases), TEST_CASE(test_mistakes))
