/* The timing model against what an H100 did in bench/timing/micro.cu, and against the CUDA programming
 * guide's rules for sectors, banks and occupancy. */
#include <math.h>

#include "sim/events.h"
#include "sim/timing/calendar.h"
#include "sim/timing/footprint.h"
#include "tests/sched/kernels.h"

#define ADDRESS(name, expression)              \
    static uint64_t name(uint64_t lane)        \
    {                                          \
        return 4096 + (expression) + 0 * lane; \
    }

ADDRESS(same, 0)
ADDRESS(words, lane * 4)
ADDRESS(shifted_words, lane * 4 + 4)
ADDRESS(reversed_words, (31 - lane) * 4)
ADDRESS(every_other, lane * 8)
ADDRESS(vectors, lane * 16)
ADDRESS(two_vectors, lane / 16 * 64)
ADDRESS(column, lane * 128)
ADDRESS(padded_column, lane * 132)
ADDRESS(bytes, lane)

static void test_footprints(struct test *t)
{
    static const struct {
        const char *name;
        uint64_t (*address)(uint64_t lane);
        uint32_t size;
        ws_lanes lanes;
        uint32_t lines, sectors, wavefronts, ideal;
    } cases[] = {
        {"one word for all", same, 4, WS_ALL_LANES, 1, 1, 1, 1},
        {"a row", words, 4, WS_ALL_LANES, 1, 4, 1, 1},
        {"an unaligned row", shifted_words, 4, WS_ALL_LANES, 2, 5, 1, 1},
        {"a row backwards", reversed_words, 4, WS_ALL_LANES, 1, 4, 1, 1},
        {"a quarter of a row", words, 4, 0xff, 1, 1, 1, 1},
        {"a stride of two", every_other, 4, WS_ALL_LANES, 2, 8, 2, 1},
        {"doubles", every_other, 8, WS_ALL_LANES, 2, 8, 2, 2},
        {"one double for all", same, 8, WS_ALL_LANES, 1, 1, 1, 1},
        {"vectors", vectors, 16, WS_ALL_LANES, 4, 16, 4, 4},
        {"one vector for all", same, 16, WS_ALL_LANES, 1, 1, 2, 2},
        {"one vector for each half", two_vectors, 16, WS_ALL_LANES, 1, 2, 2, 2},
        {"a column", column, 4, WS_ALL_LANES, 32, 32, 32, 1},
        {"a padded column", padded_column, 4, WS_ALL_LANES, 32, 32, 1, 1},
        {"bytes", bytes, 1, WS_ALL_LANES, 1, 1, 1, 1},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_warp_request request = {.lanes = cases[i].lanes, .size = cases[i].size};
        struct ws_line_footprint footprint;
        for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
            request.addresses[lane] = cases[i].address(lane);
        ws_coalesce(&request, &footprint);
        struct ws_wavefronts wavefronts = ws_count_wavefronts(&request, 32, false);
        CHECK_EQ(t, cases[i].name, footprint.line_count, cases[i].lines);
        CHECK_EQ(t, cases[i].name, footprint.sector_count, cases[i].sectors);
        CHECK_EQ(t, cases[i].name, wavefronts.taken, cases[i].wavefronts);
        CHECK_EQ(t, cases[i].name, wavefronts.ideal, cases[i].ideal);
        CHECK_EQ(t, cases[i].name, wavefronts.walks_a_column, cases[i].address == column);
    }
}

static void test_calendar(struct test *t)
{
    struct ws_calendar *calendar = WS_ARENA_NEW(&t->arena, struct ws_calendar, 1);
    ws_ticks last = 0;
    for (int i = 0; i < 100; i++)
        last = ws_book(calendar, WS_GRAIN_SM, ws_cycles(1024), ws_cycles(3));
    CHECK_EQ(t, "a queue", last / WS_CYCLE, 1024 + 99 * 3);
    CHECK_EQ(t, "room before it", ws_book(calendar, WS_GRAIN_SM, ws_cycles(500), ws_cycles(3)) / WS_CYCLE,
             500);
    CHECK_EQ(t, "none in it", ws_book(calendar, WS_GRAIN_SM, ws_cycles(1100), ws_cycles(3)) / WS_CYCLE, 1324);
    CHECK_EQ(t, "a lap later", ws_book(calendar, WS_GRAIN_SM, ws_cycles(5120), ws_cycles(3)) / WS_CYCLE,
             5120);
}

struct timed_run {
    struct ws_profile profile; /* Without what it points to. */
    uint64_t warp_instructions, thread_instructions;
    uint32_t out[OUT_WORDS];
};

static void keep_profile(void *self, const struct ws_task *task)
{
    struct timed_run *run = self;
    if (!task->profile)
        return;
    run->profile = *task->profile;
    run->warp_instructions = task->warp_instructions;
    run->thread_instructions = task->thread_instructions;
}

static uint32_t given_registers(void *listener, const struct ws_launch *launch,
                                enum ws_register_origin *origin)
{
    *origin = WS_REGISTERS_FROM_CUBIN;
    return launch && listener ? *(const uint32_t *)listener : 0;
}

static struct timed_run run_timed(struct test *t, const char *kernel, struct rig_launch launch,
                                  struct ws_device_options options)
{
    static const struct ws_observer hooks = {.on_task_end = keep_profile};
    struct timed_run run = {0};
    struct rig rig;
    options.is_timed = options.is_profiled = true;
    options.count_registers = given_registers;
    if (rig_open(&rig, t, kernel, options)) {
        ws_device_observe(rig.device, &hooks, &run);
        launch.arguments[0] = rig_buffer(&rig, sizeof run.out, run.out);
        rig_queue(&rig, launch);
        rig_read(&rig, launch.arguments[0], run.out, sizeof run.out);
        CHECK_EQ_TEXT(t, "findings", rig_findings(&rig), "");
    }
    rig_close(&rig);
    return run;
}

#define SETUP \
    ".reg .f32 f<5>; .reg .f64 d; mov.u32 r0, 0; mov.u32 r1, cells; shl.b32 r2, t, 2; and.b32 r2, r2, 127;"

/* The cycles that one more copy of the text adds. */
static double cost_of(struct test *t, const char *text, uint32_t threads)
{
    enum { COPIES = 128 };
    uint64_t cycles[2];
    const char *body = "";
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COPIES; i++)
            body = ws_arena_printf(&t->arena, "%s%s", body, text);
        const char *kernel = KERNEL(SETUP "@@"), *gap = strstr(kernel, "@@");
        kernel = ws_arena_printf(&t->arena, "%.*s%s%s", (int)(gap - kernel), kernel, body, gap + 2);
        cycles[round] =
            run_timed(t, kernel, (struct rig_launch){.threads = threads}, (struct ws_device_options){0})
                .profile.cycles;
    }
    return (double)(cycles[1] - cycles[0]) / COPIES;
}

static void test_costs(struct test *t)
{
    static const struct {
        const char *text;
        uint32_t warps;
        double cycles;
    } cases[] = {
        {"fma.rn.f32 f0, f0, f1, f0;", 1, 4},
        {"fma.rn.f32 f0, f0, f4, f0; fma.rn.f32 f1, f1, f4, f1; fma.rn.f32 f2, f2, f4, f2; fma.rn.f32 f3, f3, f4, f3;",
         32, 32.3},
        {"fma.rn.f64 d, d, d, d;", 1, 8},
        {"fma.rn.f64 d, d, d, d;", 32, 16.2},
        {"shf.l.wrap.b32 r0, r0, t, r0;", 32, 16.2},
        {"ex2.approx.ftz.f32 f0, f0;", 1, 17},
        {"ex2.approx.ftz.f32 f0, f0;", 32, 64},
        {"shfl.sync.idx.b32 r0, r0, r0, 31, -1;", 1, 26},
        {"ld.volatile.shared.u32 r0, [cells];", 32, 32},
        {"and.b32 r3, t, 1; mad.lo.u32 r3, r3, 4, r1; atom.shared.add.u32 r0, [r3], t;", 32, 512},
        {"bar.sync 0;", 1, 14},
        {"membar.gl;", 1, 627},
        {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {f0,f1,f2,f3}, {t,t,t,t}, {t,t}, {f0,f1,f2,f3};",
         1, 24},
        {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {f0,f1,f2,f3}, {t,t,t,t}, {t,t}, {f0,f1,f2,f3};",
         32, 47},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        double got = cost_of(t, cases[i].text, cases[i].warps * WS_WARP_SIZE);
        CHECK(t, ws_arena_printf(&t->arena, "%s in %u warps: %.1f", cases[i].text, cases[i].warps, got),
              fabs(got / cases[i].cycles - 1) < 0.1);
    }
}

static void test_occupancy(struct test *t)
{
    static const struct {
        uint32_t blocks, threads, registers, shared_bytes;
        uint32_t blocks_per_sm;
        enum ws_limiter limiter;
    } cases[] = {
        {264, 1024, 32, 0, 2, WS_LIMITER_THREADS},  {264, 1024, 33, 0, 1, WS_LIMITER_REGISTERS},
        {4224, 32, 32, 0, 32, WS_LIMITER_BLOCKS},   {1584, 32, 168, 0, 12, WS_LIMITER_REGISTERS},
        {660, 32, 32, 49152, 4, WS_LIMITER_SHARED}, {133, 32, 32, 0, 2, WS_LIMITER_GRID},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct rig_launch launch = {
            .blocks = cases[i].blocks, .threads = cases[i].threads, .shared_bytes = cases[i].shared_bytes};
        struct ws_profile profile =
            run_timed(t, KERNEL(""), launch,
                      (struct ws_device_options){.listener = (void *)&cases[i].registers})
                .profile;
        CHECK_EQ(t, ws_limiter_terms[cases[i].limiter].name, profile.blocks_per_sm, cases[i].blocks_per_sm);
        CHECK_EQ(t, ws_limiter_terms[cases[i].limiter].name, profile.limiter, cases[i].limiter);
    }
}

/* A divergent loop, a call, a barrier and a lock. The list shows the order in which the threads ran. */
static const char busy_kernel[] = KERNEL_AFTER(
    ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }",
    "and.b32 r2, id, 7; LOOP: call (r3), twice, (r2); st.shared.u32 [cells], r3; sub.u32 r2, r2, 1;"
    "setp.ge.s32 p, r2, 0; @p bra LOOP; bar.sync 0;" APPEND_ID "setp.ge.u32 q, t, 3; @q bra DONE;"
    "LOCK: atom.global.cas.b32 r1, [out+4004], 0, 1; setp.ne.u32 q, r1, 0; @q bra LOCK; membar.gl;"
    "ld.global.u32 r4, [out+4008]; add.u32 r4, r4, 1; st.global.u32 [out+4008], r4; membar.gl;"
    "atom.global.exch.b32 r1, [out+4004], 0; DONE:");

static void test_decoding_changes_nothing(struct test *t)
{
    struct rig_launch launch = {.blocks = 5, .threads = 96};
    struct timed_run fast = run_timed(t, busy_kernel, launch, (struct ws_device_options){0});
    struct timed_run slow =
        run_timed(t, busy_kernel, launch, (struct ws_device_options){.is_debugged = true});
    CHECK_EQ(t, "the lock", fast.out[1002], 15);
    CHECK_EQ(t, "cycles", fast.profile.cycles, slow.profile.cycles);
    CHECK(t, "the order", memcmp(fast.out, slow.out, sizeof fast.out) == 0);
    CHECK_EQ(t, "warp instructions", fast.profile.totals.warp_instructions, fast.warp_instructions);
    CHECK_EQ(t, "thread instructions", fast.profile.totals.thread_instructions, fast.thread_instructions);
    CHECK(t, "holders take turns", fast.profile.cycles > 15 * 2 * 627);
}

/* On a GPU, blocks that start together all load before any of them stores. */
static void test_blocks_overlap(struct test *t)
{
    const char *kernel = KERNEL("ld.global.u32 r1, [out]; add.u32 r1, r1, 1; st.global.u32 [out], r1;");
    CHECK_EQ(t, "updates",
             run_timed(t, kernel, (struct rig_launch){.blocks = 32}, (struct ws_device_options){0}).out[0],
             1);
}

/* Each reads its clock once it has waited for a copy from DRAM, which takes longer than any hit in L2. */
#define COPY_THEN(wait)                                                         \
    KERNEL("{ .shared .align 16 .b32 tile[4]; .shared .align 8 .b64 full;" wait \
           "mov.u32 r1, %clock; st.global.u32 [out+64], r1; }")

static void test_waits_for_copies(struct test *t)
{
    static const struct {
        const char *name, *kernel;
        bool is_slow;
    } cases[] = {
        {"a group",
         COPY_THEN(
             "cp.async.ca.shared.global [tile], [out], 4; cp.async.commit_group; cp.async.wait_group 0;"),
         true},
        {"no wait",
         COPY_THEN(
             "cp.async.ca.shared.global [tile], [out], 4; cp.async.commit_group; cp.async.wait_group 1;"),
         false},
        {"an mbarrier",
         COPY_THEN(
             "mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 16;"
             "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [out], 16, [full];"
             "WAIT: mbarrier.try_wait.parity.shared.b64 q, [full], 0; @!q bra WAIT;"),
         true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        uint32_t clock =
            run_timed(t, cases[i].kernel, (struct rig_launch){.threads = 1}, (struct ws_device_options){0})
                .out[16];
        CHECK(t, cases[i].name, cases[i].is_slow ? clock > 458 && clock < 2000 : clock < 100);
    }
}

TEST_MAIN(TEST_CASE(test_footprints), TEST_CASE(test_calendar), TEST_CASE(test_costs),
          TEST_CASE(test_occupancy), TEST_CASE(test_decoding_changes_nothing), TEST_CASE(test_blocks_overlap),
          TEST_CASE(test_waits_for_copies))
