/* cp.async, and bulk copies and reductions. */
#include "tests/async/pieces.h"

#define COPY(operands) AT("iota") "cp.async.ca.shared.global [a], [x], " operands "; "
#define COMMIT "cp.async.commit_group; "
#define ALL "cp.async.wait_all; "
#define SEVENS "st.shared.u32 [a], 7; st.shared.u32 [a+128], 7; "
#define TWO_GROUPS BEGIN SEVENS COPY("4") COMMIT "\ncp.async.ca.shared.global [a+128], [x+128], 4; " COMMIT
#define WIDE "mov.u32 a, s; mad.lo.u32 a, t, 16, a; mad.wide.u32 x, t, 16, iota; "

/* The first warp waits for its copy at an mbarrier, sets that up anew, and raises a flag for the second. */
#define COPY_AND_RESET                                                                     \
    INIT(m, 32)                                                                            \
    "bar.warp.sync -1; " COPY("4") "cp.async.mbarrier.arrive.noinc.shared.b64 [m]; " WAIT( \
        m, 0) "bar.warp.sync -1; @q mbarrier.inval.shared.b64 [m]; " INIT(m, 32)
#define FLAG_AFTER_RESET(store, load)                                   \
    BEGIN BY_WARP(COPY_AND_RESET "@q st." store ".cta.u32 [zeros], 1;", \
                  "L: ld." load ".cta.u32 b, [zeros]; setp.eq.u32 p, b, 0; @p bra L;\n" GET_OTHER(32))

static const struct scene lanes[] = {
    {"own word", BEGIN COPY("4") ALL GET, "0..31"},
    {"16 bytes",
     WIDE "cp.async.cg.shared.global.L2::128B [a], [x], 16; " ALL "ld.shared.u32 r, [a+12]; shr.u32 r, r, 2;",
     "0..31"},
    {"source size",
     WIDE "and.b32 b, t, 1; mad.lo.u32 b, b, 5, 8; cp.async.cg.shared.global [a], [x], 16, b; " ALL
          "ld.shared.u32 r, [a+12]; and.b32 r, r, 7;",
     "0 7"},
    {"nothing read from a null pointer",
     BEGIN SEVENS "mov.u64 x, 0; cp.async.ca.shared.global [a], [x], 4, 0; " ALL GET, "0"},
    {"source ignored", BEGIN "setp.lt.u32 p, t, 16; " COPY("4, p") ALL GET, "0*16 16..31"},
    {"part of the last piece of a buffer", WIDE "cp.async.ca.shared.global [a], [iota+4088], 8, 4; " ALL GET,
     "1022"},
    {"cache policy",
     BEGIN "createpolicy.fractional.L2::evict_last.L2::evict_unchanged.b64 y, 0.5; " AT(
         "iota") "cp.async.ca.shared.global.L2::cache_hint [a], [x], 4, y; " ALL GET,
     "0..31"},
    {"another warp's, after a wait and a barrier", BEGIN COPY("4") ALL SYNC GET_OTHER(63), "63..0",
     .threads = 64},
    {"another lane's, after a warp sync", BEGIN COPY("4") ALL "bar.warp.sync -1; " GET_OTHER(31), "31..0"},
    {"another lane's older group, after a newer wait",
     TWO_GROUPS "cp.async.wait_group 1; " SYNC ALL GET_OTHER(31), "31..0"},
    {"the older of two groups", TWO_GROUPS "cp.async.wait_group 1; " GET, "0..31"},
    {"an empty group counts", BEGIN COPY("4") COMMIT COMMIT "cp.async.wait_group 1; " GET, "0..31"},
    {"each thread has its own groups",
     BEGIN COPY("4") COMMIT "setp.lt.u32 p, t, 16; @p " COMMIT "cp.async.wait_group 1; @p " GET ALL,
     "0..15 0*16"},
    {"tracked by an mbarrier",
     BEGIN INIT(m, 64) SYNC COPY("4") "cp.async.mbarrier.arrive.shared.b64 [m]; " ARRIVE(m) WAIT(m, 0)
         GET_OTHER(63),
     "63..0", .threads = 64, .module = MBARRIERS},
    {"the only arrival",
     BEGIN INIT(m, 32)
         SYNC BY_WARP(COPY("4") "cp.async.mbarrier.arrive.noinc.shared.b64 [m]; ", WAIT(m, 0) GET_OTHER(32)),
     "0*32 0..31", .threads = 64, .module = MBARRIERS},
    {"a release after the mbarrier is reset", FLAG_AFTER_RESET("release", "acquire"), "0*32 0..31",
     .threads = 64, .module = MBARRIERS},
    {"a relaxed flag after that", FLAG_AFTER_RESET("relaxed", "relaxed"), NULL, "race 1 2", .threads = 64,
     .module = MBARRIERS, .says = "waits for it, but nothing orders that wait"},

    {"no wait sees the old data", BEGIN SEVENS COPY("4") COMMIT SYNC "\n" GET, "7", "race 1 2",
     .report =
         "asynchronous write (1) and read (2) of shared `s[0]` are not ordered\n"
         "line 1: 4-byte asynchronous write by thread 0 of block 0\n"
         "line 2: 4-byte read by thread 0 of block 0\n"
         "note: (1) is still in flight: its thread has not waited for it, and a barrier does not\n"
         "help: before (2), let the issuing thread run `cp.async.commit_group` and a `cp.async.wait_group` that covers the group\n"},
    {"the newer of two groups", TWO_GROUPS "\ncp.async.wait_group 1;\nld.shared.u32 r, [a+128];", "7",
     "race 2 4", .says = "the wait at PTX line 3 leaves its group pending"},
    {"not committed", BEGIN SEVENS COPY("4") "cp.async.wait_group 0;\n" GET, "7", "race 1 2",
     .says = "has not been committed"},
    {"wait after the barrier", BEGIN COPY("4") SYNC ALL "\n" GET_OTHER(32), NULL, "race 1 2", .threads = 64,
     RACES_ONLY},
    {"another lane's, with no warp sync", BEGIN COPY("4") ALL "\n" GET_OTHER(1), NULL, "race 1 2",
     .says = "nothing orders that wait before (2)"},
    {"source overwritten", BEGIN COPY("4") "\nst.global.u32 [x], 5; " ALL GET, "5", "race 1 2"},
    {"refilled while it is read", BEGIN PUT SYNC GET_OTHER(32) "\n" COPY("4") ALL, NULL, "race 1 2",
     .threads = 64},
    {"refilled before it is read",
     BEGIN PUT SYNC BY_WARP(COPY("4") COMMIT "cp.async.wait_group 1; ", "\n" GET_OTHER(32)) SYNC ALL, NULL,
     "race 1 2", .threads = 64,
     .says = "help: if (2) should see the older content, call `__syncthreads()` after it and before (1)"},
    {"a barrier in place of the wait, on unwritten memory",
     BEGIN COPY("4") COMMIT SYNC "\n" GET_OTHER(32) SYNC ALL USE, NULL, "race 1 2", .threads = 64,
     .says = "help: before (2), let the issuing thread"},
    {"unwritten memory beside a copy in flight", BEGIN COPY("4") "\nld.shared.u32 r, [a+128]; " ALL USE, NULL,
     "uninitialized-read 2"},
    {"two in flight to one place", BEGIN COPY("4") "\ncp.async.ca.shared.global [a], [x+4], 4; " ALL, NULL,
     "race 1 2", .says = "in flight"},
    {"the same value twice", BEGIN COPY("4") "\n" COPY("4") ALL GET, "0..31", "race 1 2",
     .says = "both write the same value"},

    {"past the source", BEGIN "cp.async.ca.shared.global [a], [iota+4096], 4;", NULL, "out-of-bounds 1",
     .fault = WS_FAULT_ADDRESS},
    {"past the destination", BEGIN "cp.async.ca.shared.global [a+900], [iota], 4;", NULL, "out-of-bounds 1",
     .fault = WS_FAULT_ADDRESS},
    {"misaligned", "cp.async.cg.shared.global [s], [iota+8], 16;", NULL, "misaligned 1",
     .fault = WS_FAULT_MISALIGNED},
    {"source size too large", BEGIN COPY("4, 8"), NULL, "out-of-bounds 1", .fault = WS_FAULT_INSTRUCTION},
    {"undefined source",
     BEGIN AT("fresh") "cp.async.ca.shared.global [a], [x], 4; " ALL "\n" GET "add.u32 r, r, 1;", NULL,
     "uninitialized-read 2"},
    {"size that ptxas refuses", BEGIN COPY("12"), .error = "is not supported in this form"},
};
PLAY_CHECKED(lanes)

static void test_early_read_with_no_race_check(struct test *t)
{
    scene_play(t, &(struct scene){"is undefined", BEGIN COPY("4") COMMIT "\n" GET ALL USE, NULL,
                                  "uninitialized-read 2", .unchecked = WS_KIND_BIT(WS_KIND_RACE)});
}

#define READY BEGIN INIT(m, 1) SYNC
#define FILLED BEGIN PUT PROXY_FENCE SYNC
#define REDUCE(operation) \
    "cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [iota], [s], 128; "

static const struct scene bulk[] = {
    {"load", READY FIRST(EXPECT(m, 256) LOAD(s, iota, 256)) WAIT(m, 0) GET, "0..63", .threads = 64,
     .module = MBARRIERS},
    {"bytes expected after the copies",
     READY FIRST(LOAD(s, iota + 128, 128) LOAD(s + 128, iota, 128) EXPECT(m, 256)) WAIT(m, 0) GET,
     "32..63 0..31", .threads = 64, .module = MBARRIERS},
    {"store", FILLED FIRST(STORE(zeros, 256) DRAIN) SYNC GET_GLOBAL("zeros"), "0..63", .threads = 64},
    {"a whole warp issues one store", FILLED STORE(zeros, 128) DRAIN SYNC GET_GLOBAL("zeros"), "0..31"},
    {"its halves do so apart",
     FILLED "mov.u32 c, 0; L: shr.u32 b, t, 4; setp.eq.u32 p, b, c; @p " STORE(
         zeros, 128) "add.u32 c, c, 1; "
                     "setp.lt.u32 p, c, 2; @p bra L; " DRAIN SYNC GET_GLOBAL("zeros"),
     "0..31"},
    {"each lane's reduction counts",
     BEGIN "st.shared.u32 [a], 1; " PROXY_FENCE SYNC REDUCE("add.u32") DRAIN SYNC GET_GLOBAL("iota"),
     "32..63"},
    {"fence after the barrier",
     BEGIN PUT SYNC FIRST(PROXY_FENCE STORE(zeros, 256) DRAIN) SYNC GET_GLOBAL("zeros"), "0..63",
     .threads = 64},
    {"source reused after .read",
     FILLED FIRST(STORE(zeros, 128) "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;") SYNC
     "st.shared.u32 [a], 9; " FIRST(DRAIN) SYNC GET_GLOBAL("zeros"),
     "0..31"},
    {"reductions from two blocks",
     BEGIN "st.shared.u32 [a], 3; " PROXY_FENCE SYNC FIRST(REDUCE("add.u32") REDUCE("add.u32") DRAIN), "0",
     .blocks = 2},
    {"maximum",
     BEGIN "st.shared.u32 [a], 15; " PROXY_FENCE SYNC FIRST(REDUCE("max.s32") DRAIN) SYNC GET_GLOBAL("iota"),
     "15*16 16..31"},
    {"float addition keeps denormals",
     FILLED FIRST(REDUCE("add.f32") DRAIN) SYNC GET_GLOBAL("iota") "shr.u32 r, r, 1;", "0..31"},
    {"loaded and stored with no fence",
     READY FIRST(EXPECT(m, 128) LOAD(s, iota, 128) WAIT(m, 0) STORE(zeros, 128) DRAIN)
         SYNC GET_GLOBAL("zeros"),
     "0..31", .module = MBARRIERS},
    {"hints",
     "cp.async.bulk.prefetch.L2.global [iota], 64; prefetch.tensormap [iota]; fence.proxy.alias; setmaxnreg.inc.sync.aligned.u32 64; "
     "cp.async.bulk.prefetch.tensor.2d.L2.global [iota, {t, t}]; createpolicy.range.L2::evict_last.b64 y, [iota], 64, 128;",
     "0"},

    {"load that nobody waits for",
     BEGIN "st.shared.u32 [a], 7; " READY FIRST(EXPECT(m, 128) LOAD(s, iota, 128)) SYNC "\n" GET WAIT(m, 0),
     "7", "race 1 2", .module = MBARRIERS,
     .says = "(1) completes on mbarrier `m`, which is in phase 0, but (2) follows no wait that covers it"},
    {"early read of unwritten memory",
     READY FIRST(EXPECT(m, 128) LOAD(s, iota, 128)) SYNC "\n" GET WAIT(m, 0) USE, NULL, "race 1 2",
     .module = MBARRIERS},
    {"load of unwritten memory", READY FIRST(EXPECT(m, 128) LOAD(s, fresh, 128)) WAIT(m, 0) "\n" GET USE,
     NULL, "uninitialized-read 2", .module = MBARRIERS},
    {"stage freed before its read",
     BEGIN PUT PROXY_FENCE INIT(m, 1) INIT(n, 32)
         SYNC BY_WARP(WAIT(n, 0) "bar.sync 1, 32; " FIRST(EXPECT(m, 128) LOAD(s, iota, 128)) WAIT(m, 0),
                      "\n" ARRIVE(n) GET_OTHER(32) "setp.lt.u32 p, lane, 31; @p " ARRIVE(n)),
     NULL, "race 1 2", .threads = 64, .module = MBARRIERS,
     .says = "free the stage with an arrival only after its last read"},
    {"lanes store different tiles to one place",
     FILLED "mov.u32 b, s; and.b32 c, t, 1; mad.lo.u32 b, c, 16, b; "
            "cp.async.bulk.global.shared::cta.bulk_group [zeros], [b], 16; " DRAIN,
     NULL, "race 1 1"},
    {"bytes not expected", READY FIRST(LOAD(s, iota, 128) ARRIVE(m)) WAIT(m, 0) "\n" GET, NULL,
     "race 1 2; race 1 3", .module = MBARRIERS,
     .says = "`expect_tx` must count the bytes of all the phase's copies"},
    {"only the first copy expected",
     READY FIRST(EXPECT(m, 128) LOAD(s, iota, 128) "\n" LOAD(s + 128, iota, 128)) WAIT(m, 0) GET, NULL,
     "race 1 2; race 2 3", .module = MBARRIERS,
     .says = "the copy (1) completes a phase of mbarrier `m` while the copy (2) is still in flight"},
    {"a copy for each phase",
     READY FIRST(EXPECT(m, 128) LOAD(s, iota, 128) WAIT(m, 0) EXPECT(m, 128) LOAD(s + 128, iota + 128, 128)
                     WAIT(m, 1)) SYNC GET,
     "0..63", .threads = 64, .module = MBARRIERS},
    {"too many bytes expected", READY FIRST(EXPECT(m, 256) LOAD(s, iota, 128)) "\n" WAIT(m, 0), NULL,
     "deadlock 2", .module = MBARRIERS, .fault = WS_FAULT_DEADLOCK,
     .report =
         "threads wait at (1) for a phase of an mbarrier that never completes\n"
         "line 2: 32 threads polling, reached first by thread 0 of block 0\n"
         "note: at (1), mbarrier `m`, initialised at PTX line 1, is in phase 0: it lacks 0 of 1 arrival, and 128 bytes have landed where 256 are expected\n"
         "help: make `expect_tx` equal the bytes of all the copies that complete on the phase; a tensor copy counts its whole box\n"},
    {"source reused early",
     FILLED FIRST(STORE(zeros, 128)) SYNC "\nst.shared.u32 [a], 9; " SYNC FIRST(DRAIN)
         SYNC GET_GLOBAL("zeros"),
     "9", "race 1 2"},
    {"destination read after .read",
     FILLED FIRST(STORE(zeros, 128) "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;") SYNC
     "\n" GET_GLOBAL("zeros"),
     NULL, "race 1 2", .says = "frees only its source"},
    {"no proxy fence", BEGIN PUT SYNC "\n" FIRST(STORE(zeros, 128) DRAIN), NULL, "race 1 2",
     .report =
         "write (1) and asynchronous read (2) of shared `s[0]` are not ordered\n"
         "line 1: 4-byte write by thread 0 of block 0\n"
         "line 2: asynchronous read by thread 0 of block 0\n"
         "note: (1) comes first, but (2) reads through the async proxy, and no proxy fence lies between them\n"
         "help: let every thread that writes run `fence.proxy.async.shared::cta` after its write, and before the barrier\n"},
    {"only the issuer fences, before the barrier",
     BEGIN PUT "@q " PROXY_FENCE SYNC "\n" FIRST(STORE(zeros, 256) DRAIN), NULL, "race 1 2", .threads = 64},
    {"fence of the other space",
     BEGIN PUT "fence.proxy.async.global; " SYNC "\n" FIRST(STORE(zeros, 128) DRAIN), NULL, "race 1 2"},
    {"global source with no proxy fence",
     BEGIN AT("zeros") "st.global.u32 [x], t; " READY "\n" FIRST(EXPECT(m, 128) LOAD(s, zeros, 128))
         WAIT(m, 0) GET,
     "0..31", "race 1 2", .module = MBARRIERS, .says = "fence.proxy.async.global"},
    {"stores from two blocks", FILLED FIRST(STORE(zeros, 128) DRAIN), NULL, "race 1 1", .blocks = 2,
     .says = "different blocks"},
    {"exit before the store has read", FILLED FIRST(STORE(zeros, 128)), NULL, "race 1 2",
     .says = "before the block exits"},

    {"past the tile", READY FIRST(LOAD(s + 16, iota, 1024)), NULL, "out-of-bounds 1", .module = MBARRIERS,
     .fault = WS_FAULT_ADDRESS, .says = "1024-byte write past the end of shared `s`"},
    {"past the buffer", FILLED FIRST(STORE(zeros + 4000, 128)), NULL, "out-of-bounds 1",
     .fault = WS_FAULT_ADDRESS},
    {"misaligned", FILLED FIRST(STORE(zeros + 8, 128)), NULL, "misaligned 1", .fault = WS_FAULT_MISALIGNED},
    {"odd size", FILLED FIRST(STORE(zeros, 24)), NULL, "misaligned 1", .fault = WS_FAULT_INSTRUCTION},
    {"reduction into memory never written",
     FILLED FIRST("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [fresh], [s], 128; " DRAIN) SYNC
     "\n" GET_GLOBAL("fresh"),
     NULL, "uninitialized-read 1"},
    {"discarded",
     BEGIN FIRST("discard.global.L2 [iota], 128;") SYNC "\n" GET_GLOBAL("iota") "add.u32 r, r, 1;", NULL,
     "uninitialized-read 2"},
};
PLAY_CHECKED(bulk)

TEST_MAIN(TEST_CASE(test_lanes), TEST_CASE(test_early_read_with_no_race_check), TEST_CASE(test_bulk))
