/* Threads that wait for each other: locks and flags that work, and deadlocks. */
#include "tests/sim/scene.h"

#define TRY(lock) "atom.global.cas.b32 a, [" lock "], 0, 1; setp.ne.u32 p, a, 0; "
#define UNLOCK(lock) "atom.global.exch.b32 a, [" lock "], 0; "
#define COUNT "ld.global.u32 a, [zeros+64]; add.u32 a, a, 1; st.global.u32 [zeros+64], a; "
#define POLL "ld.volatile.global.u32 a, [zeros]; setp.eq.u32 p, a, 0; "
#define RAISE "st.volatile.global.u32 [zeros], 7; "
#define AWAIT(word, count) \
    "W: ld.acquire.gpu.global.u32 a, [" word "]; setp.lt.u32 p, a, " #count "; @p bra W; "
/* Each thread gets the final count. */
#define TOTAL(threads) \
    "red.global.add.u32 [zeros+32], 1; " AWAIT("zeros+32", threads) "ld.global.u32 r, [zeros+64];"
#define LOCKED_COUNT "L: " TRY("zeros") "@p bra L;\n" COUNT UNLOCK("zeros")
#define ONLY(thread) "setp.ne.u32 q, t, " #thread "; "
#define STUCK .fault = WS_FAULT_DEADLOCK
/* As `-G` leaves libcu++: `caller` passes a time limit, or 0, to a loop that gets the time from a call. */
#define BACKOFF "_ZN4cuda31__cccl_thread_poll_with_backoffEm"
#define WAIT "_ZNK4cuda7barrier4waitEm"
#define WAIT_FOR "_ZNK4cuda7barrier12try_wait_forEm"
#define LIBRARY_WAIT(caller, limit)                                                                \
    ".func (.reg .b64 x) now() { mov.u64 x, %clock64; ret; } "                                     \
    ".func " BACKOFF "(.reg .b64 flag, .reg .b64 most) { .reg .b32 a; .reg .b64 x; .reg .pred p; " \
    "L: ld.volatile.global.u32 a, [flag]; setp.ne.u32 p, a, 0; @p ret; call (x), now; "            \
    "setp.ne.u64 p, most, 0; setp.gt.and.u64 p, x, most, p; @!p bra L; ret; } "                    \
    ".func " caller "(.reg .b64 flag) { call " BACKOFF ", (flag, " #limit "); ret; }"

static const struct scene waits[] = {
    {"lock within a warp", LOCKED_COUNT TOTAL(32), "32", .models = ONLY_ITS},
    {"lock across warps and blocks", LOCKED_COUNT TOTAL(192), "192", .blocks = 3, .threads = 64,
     .models = ONLY_ITS},
    {"lock released inside its loop",
     "L: " TRY("zeros") "@p bra N; " COUNT "atom.global.exch.b32 a, [zeros], 0; "
                        "mov.u32 r, 1; N: setp.eq.u32 p, r, 0; @p bra L; " TOTAL(128),
     "128", .blocks = 2, .threads = 64},
    {"lock in a function", "call lock, (zeros); " COUNT UNLOCK("zeros") TOTAL(32), "32", .models = ONLY_ITS,
     .module = ".func lock(.reg .b64 x) { .reg .b32 a; .reg .pred p; L: " TRY("x") "@p bra L; ret; }"},
    {"whole again at a warp barrier after a lock", LOCKED_COUNT "bar.warp.sync -1; activemask.b32 r;", "-1",
     .models = ONLY_ITS},
    {"whole again at a barrier after a lock", LOCKED_COUNT "bar.sync 0; activemask.b32 r;", "-1",
     .threads = 64, .models = ONLY_ITS},
    {"whole again at a warp barrier in a function", LOCKED_COUNT "call sync; activemask.b32 r;", "-1",
     .models = ONLY_ITS, .module = ".func sync() { bar.warp.sync -1; ret; }"},
    {"flag from the other side",
     ONLY(31) "@!q bra E; L: " POLL "@p bra L; mov.u32 r, a; bra J; E: " RAISE "J:", "7*31 0",
     .models = ONLY_ITS},
    {"flag from after the join", ONLY(0) "@q bra J; L: " POLL "@p bra L; mov.u32 r, a; J: " RAISE, "7 0*31",
     .models = ONLY_ITS},
    {"flag that plain loads poll",
     ONLY(0) "@q bra J; L: ld.global.u32 r, [zeros]; setp.eq.u32 p, r, 0; @p bra L; J: " RAISE, "7 0*31",
     .models = ONLY_ITS},
    {"flag from the last block", ONLY(127) "@!q " RAISE "L: " POLL "@p bra L; mov.u32 r, a;", "7",
     .blocks = 4},
    {"flag polled between barriers",
     ONLY(127) "@!q " RAISE "L: " POLL "bar.red.or.pred p, 0, p; @p bra L; mov.u32 r, a;", "7", .blocks = 2,
     .threads = 64},
    {"turns in falling order",
     "sub.u32 b, 63, t; L: ld.volatile.global.u32 r, [zeros]; setp.ne.u32 p, r, b; @p bra L; "
     "red.global.add.u32 [zeros], 1;",
     "63..0", .blocks = 2, .models = ONLY_ITS},
    {"cooperative grid, through its workspace",
     "mov.u32 a, %envreg1; mov.u32 b, %envreg2; mov.b64 x, {b, a}; "
     "red.global.add.u32 [x+4], 1; " AWAIT("x+4", 320) "mov.u32 r, a;",
     "320", .blocks = 10, .cooperative = true},
    {"a grid with no workspace", "mov.u32 a, %envreg2; setp.eq.u32 p, a, 0; @p trap;",
     .findings = "assertion 1", .fault = WS_FAULT_TRAP,
     .says = "help: if it calls `grid.sync()`, launch it with `cudaLaunchCooperativeKernel`"},
    {"a block leaves before the grid meets",
     "setp.ge.u32 p, t, 32; @p exit; red.global.add.u32 [zeros], 1; " AWAIT("zeros", 64),
     .findings = "deadlock 1", .fault = WS_FAULT_DEADLOCK,
     .says = "note: 1 of the grid's 2 blocks has already exited", .blocks = 2},
};

static const struct scene long_loops[] = {
    {"counts in a register",
     "L: add.u32 r, r, 1; setp.lt.u32 p, r, 150000; "
     "@p bra L;",
     "150000", .threads = 1},
    {"counts in local memory",
     ".local .b32 l; st.local.u32 [l], 0; L: ld.local.u32 r, [l]; add.u32 r, r, 1; "
     "st.local.u32 [l], r; setp.lt.u32 p, r, 60000; @p bra L;",
     "60000", .threads = 1},
    {"polls and gives up", "L: " POLL "add.u32 r, r, 1; setp.lt.and.u32 p, r, 5000, p; @p bra L;", "5000"},
    {"polls and gives up, counting in an outer loop",
     "O: mov.u32 b, 0; L: " POLL
     "add.u32 b, b, 1; setp.lt.and.u32 p, b, 3, p; @p bra L; add.u32 r, r, 1; setp.lt.u32 p, r, 1000; "
     "@p bra O;",
     "1000"},
    {"polls in a function and gives up in its caller",
     "L: call (a), look, (zeros); add.u32 r, r, 1; add.u32 a, a, r; setp.lt.u32 p, a, 3000; "
     "@p bra L;",
     "3000", .module = ".func (.reg .b32 v) look(.reg .b64 x) { ld.volatile.global.u32 v, [x]; ret; }"},
    {"polls and counts in shared memory",
     "st.shared.u32 [s], 0; L: " POLL
     "ld.shared.u32 r, [s]; add.u32 r, r, 1; st.shared.u32 [s], r; setp.lt.and.u32 p, r, 3000, p; @p bra L;",
     "3000"},
    {"polls and counts with an atomic",
     "L: " POLL "atom.global.add.u32 r, [zeros+4], 1; setp.lt.and.u32 p, r, 3000, p; @p bra L;", "3000",
     .threads = 1},
    {"polls until a time", "L: " POLL "mov.u32 b, %clock; setp.lt.and.u32 p, b, 20000, p; @p bra L;", "0"},
    {"polls until a branch on the time sets a flag",
     "L: " POLL
     "mov.u32 b, %clock; setp.lt.u32 q, b, 20000; @q bra N; mov.u32 r, 1; N: setp.eq.u32 p, r, 0; @p bra L;",
     "1"},
    {"sleeps until a time", "L: nanosleep.u32 1; mov.u32 b, %clock; setp.lt.u32 p, b, 400000; @p bra L;", "0",
     .threads = 1},
    {"polls while another block works",
     ONLY(1) "@q bra L; C: add.u32 r, r, 1; setp.lt.u32 p, r, 100000; "
             "@p bra C; " RAISE "L: " POLL "@p bra L;",
     "0 100000", .blocks = 2, .threads = 1},
};

static const struct ws_gpu *small_gpu(struct ws_gpu *gpu)
{
    *gpu = *ws_default_gpu();
    gpu->sm_count = 2;
    return gpu;
}

static const struct scene deadlocks[] = {
    {"flag that nobody raises", "\nL: " POLL "@p bra L;", .findings = "deadlock 2", STUCK, .blocks = 2,
     .report = "threads poll at (1) for a change that no thread is left to make\n"
               "line 2: 64 threads polling, reached first by thread 0 of block 0\n"
               "note: (1) polls byte 0 of a global allocation\n"},
    {"flag raised after the barrier",
     "st.shared.u32 [s+4], 0; setp.lt.u32 p, warp, 1; @p bra B;\nL: ld.volatile.shared.u32 a, [s+4]; "
     "setp.eq.u32 p, a, 0; @p bra L;\n"
     "B: bar.sync 0; st.volatile.shared.u32 [s+4], 1;",
     .findings = "deadlock 2 3", STUCK, .threads = 64,
     .report = "threads poll at (1) for a change that no thread is left to make\n"
               "line 2: 32 threads polling, reached first by thread 32 of block 0\n"
               "line 3: 32 threads waiting at a barrier, reached first by thread 0 of block 0\n"
               "note: (1) polls byte 4 of shared `s`\n"
               "note: barrier 0 at (2) has 1 of the 2 warps that it waits for\n"},
    {"with a store that changes nothing", "L: " POLL "st.global.u32 [iota], 7; @p bra L;",
     .findings = "deadlock 1", STUCK},
    {"with a counter", "L: " POLL "add.u32 r, r, 1; @p bra L;", .findings = "deadlock 1", STUCK},
    {"with back-off",
     "mov.u32 b, 8; L: " POLL
     "nanosleep.u32 b; setp.ge.u32 q, b, 4096; @q bra N; shl.b32 b, b, 1; N: @p bra L;",
     .findings = "deadlock 1", STUCK},
    {"with back-off by the clock",
     "mov.u64 x, %globaltimer; L: " POLL "@!p bra J; mov.u64 y, %globaltimer; sub.u64 y, y, x; "
     "setp.lt.u64 q, y, 1000000000000; @q bra S; nanosleep.u32 1000; bra L; S: cvt.u32.u64 b, y; "
     "nanosleep.u32 b; bra L; J:",
     .findings = "deadlock 1", STUCK},
    {"with a sleep now and then",
     "L: " POLL
     "add.u32 r, r, 1; and.b32 b, r, 63; setp.ne.u32 q, b, 0; @q bra N; nanosleep.u32 9; N: @p bra L;",
     .findings = "deadlock 1", STUCK},
    {"with a fence and a barrier", "L: " POLL "membar.gl; bar.sync 0; @p bra L;", .findings = "deadlock 1",
     STUCK, .threads = 64},
    {"through a call", "L: call (a), look, (zeros); setp.eq.u32 p, a, 0; add.u32 r, r, 1; @p bra L;",
     .findings = "deadlock 1", STUCK,
     .module = ".func (.reg .b32 v) look(.reg .b64 x) { ld.volatile.global.u32 v, [x]; ret; }"},
    {"in libcu++'s wait", "call " WAIT ", (zeros);", .findings = "deadlock 1", STUCK,
     .module = LIBRARY_WAIT(WAIT, 0)},
    {"the same, with a time limit", "call " WAIT_FOR ", (zeros);", "0",
     .module = LIBRARY_WAIT(WAIT_FOR, 20000)},
    {"the same, with a flag that comes late",
     "setp.eq.u32 q, warp, 0; @q bra W; L: mov.u64 x, %clock64; setp.lt.u64 p, x, 20000; @p bra L; " RAISE
     "W: call " WAIT ", (zeros);",
     "0", .threads = 64, .module = LIBRARY_WAIT(WAIT, 0)},
    {"lock that is never released", "L: " TRY("zeros") "@p bra L;", .findings = "deadlock 1", STUCK,
     .threads = 1, .blocks = 2},
    {"locking and unlocking to look", "L: " TRY("zeros+4") "@p bra L; " POLL UNLOCK("zeros+4") "@p bra L;",
     .findings = "deadlock 1", STUCK, .threads = 1, .is_long = true},
    {"two locks in opposite orders",
     "add.u64 x, zeros, own; xor.b64 y, x, 4; atom.global.exch.b32 a, [x], 1; "
     "red.global.add.u32 [zeros+32], 1; " AWAIT("zeros+32", 2) "\nL: " TRY("y") "@p bra L;",
     .findings = "deadlock 2", STUCK, .threads = 1, .blocks = 2},
    {"endless loop",
     "L: add.u32 r, r, 1; setp.lt.u32 p, lane, 32; "
     "@p bra L;",
     .findings = "deadlock 1", STUCK, .is_long = true, .says = "threads repeat the loop at (1) for ever"},
    {"lock within a warp, in lockstep", LOCKED_COUNT, .findings = "deadlock 1 2", STUCK, .models = ONLY_STACK,
     .says = "help: release a lock inside the loop that takes it"},
    {"barrier with too high a count", "setp.lt.u32 p, warp, 2; @p bar.sync 1, 96;\nbar.sync 0;",
     .findings = "deadlock 1 2", STUCK, .threads = 128,
     .report = "threads wait at barrier (1) for others that never come\n"
               "line 1: 64 threads waiting at a barrier, reached first by thread 0 of block 0\n"
               "line 2: 64 threads waiting at a barrier, reached first by thread 64 of block 0\n"
               "note: barrier 1 at (1) has 2 of the 3 warps that it waits for\n"
               "note: barrier 0 at (2) has 2 of the 4 warps that it waits for\n"
               "help: every barrier and mask must be reached by all the threads that it counts\n"},
    {"the same, repaired", "setp.lt.u32 p, warp, 2; @p bar.sync 1, 64;\nbar.sync 0;", "0", .threads = 128},
};

/* Two SMs hold four blocks of 1,024 threads. */
static void test_residency(struct test *t)
{
    struct ws_gpu gpu;
    struct scene fits = {"blocks that fit",
                         "red.global.add.u32 [zeros], 1; " AWAIT("zeros", 4096),
                         "0",
                         .blocks = 4,
                         .threads = 1024,
                         .gpu = small_gpu(&gpu)};
    struct scene too_many = {"too many blocks",
                             "red.global.add.u32 [zeros], 1; " AWAIT("zeros", 5120),
                             .findings = "deadlock 1",
                             STUCK,
                             .blocks = 5,
                             .threads = 1024,
                             .gpu = &gpu,
                             .says = "the GPU holds 4 of the grid's 5 blocks at once"};
    scene_play(t, &fits);
    scene_play(t, &too_many);
}

PLAY(waits)
PLAY(long_loops)
PLAY(deadlocks)

TEST_MAIN(TEST_CASE(test_waits), TEST_CASE(test_long_loops), TEST_CASE(test_deadlocks),
          TEST_CASE(test_residency))
