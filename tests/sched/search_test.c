/* The search against counting: how many distinct outcomes a kernel has, and how many runs may find them. */
#include "base/random.h"
#include "tests/sched/kernels.h"

#define INCREMENT_UNSAFELY \
    "ld.volatile.global.u32 r0, [out]; add.u32 r0, r0, 1; st.volatile.global.u32 [out], r0;\n"
#define OWN_WORD "mad.wide.u32 at, id, 4, out;\n"

static const struct search_case {
    const char *name, *kernel;
    uint32_t blocks, threads;
    enum ws_reconvergence reconvergence;
    size_t outcomes;
    size_t most_runs; /* The distinct orders, where those can be counted. */
} searches[] = {
    {"nothing conflicts", KERNEL(OWN_WORD "st.global.u32 [at], id; ld.global.u32 r0, [at];"), 4, 32,
     .outcomes = 1, .most_runs = 1},
    {"reads do not conflict", KERNEL("ld.global.u32 r0, [out+400];" OWN_WORD "st.global.u32 [at], r0;"), 2, 8,
     .outcomes = 1, .most_runs = 1},
    {"unused sums commute", KERNEL("red.global.add.u32 [out], id;"), 2, 64, .outcomes = 1, .most_runs = 1},
    {"4! orders of blocks", KERNEL(APPEND_ID), 4, 1, .outcomes = 24, .most_runs = 24},
    {"4! orders of lanes", KERNEL(APPEND_ID), 1, 4, .outcomes = 24, .most_runs = 24},
    {"in lockstep, 3! orders of warps", KERNEL(APPEND_ID), 1, 96, WS_RECONVERGE_STACK, 6, 6},
    {"two appends each: 6! / 2^3", KERNEL(APPEND_ID APPEND_ID), 3, 1, .outcomes = 90, .most_runs = 90},
    {"a barrier parts the orders: 3! * 3!", KERNEL(APPEND_ID "bar.sync 0;" APPEND_ID), 1, 3, .outcomes = 36,
     .most_runs = 36},
    {"so does a warp's", KERNEL(APPEND_ID "bar.warp.sync 7;" APPEND_ID), 1, 3, .outcomes = 36,
     .most_runs = 36},
    {"lost updates leave 1, 2 or 3", KERNEL(INCREMENT_UNSAFELY), 3, 1, .outcomes = 3, .most_runs = 36},
    /* Sequential consistency forbids the fourth outcome, in which both read 0. */
    {"store buffering",
     KERNEL(OWN_WORD "st.volatile.global.u32 [at], 1; xor.b32 r1, id, 1; mad.wide.u32 at, r1, 4, out;"
                     "ld.volatile.global.u32 r0, [at]; st.global.u32 [at+8], r0;"),
     2, 1, .outcomes = 3, .most_runs = 3},
    {"each block has its own shared memory",
     KERNEL("atom.shared.add.u32 r0, [cells], 1;" OWN_WORD "st.global.u32 [at], r0;"), 2, 2, .outcomes = 4,
     .most_runs = 4},
    {"a lock is taken in 3! orders",
     KERNEL("L: atom.global.cas.b32 r1, [out+400], 0, 1; setp.ne.u32 p, r1, 0; @p bra L;" APPEND_ID
            "atom.global.exch.b32 r1, [out+400], 0;"),
     3, 1, .outcomes = 6, .most_runs = 20000},
};

/* The choices of each new outcome must give that outcome again. */
static void check_replay(struct test *t, const struct search_case *c, struct bench *bench)
{
    uint64_t digest = bench_digest(bench);
    struct ws_schedule forced =
        bench_recorded(bench, (struct ws_schedule){.reconvergence = c->reconvergence});
    bench_try(bench, &forced, 0);
    CHECK_EQ_HEX(t, c->name, bench_digest(bench), digest);
    ws_schedule_free(&forced);
}

static void search_case(struct test *t, const struct search_case *c, struct bench *bench)
{
    struct ws_search *search = ws_search_open(bench->trial);
    struct ws_map outcomes = {0};
    size_t runs = 0;
    while (ws_search_state(search) == WS_SEARCH_GOING && runs++ < c->most_runs) {
        CHECK_EQ(t, c->name, ws_search_run(search, &bench->rig.error), WS_RUN_IDLE);
        if (!(*ws_map_at(&outcomes, bench_digest(bench)))++)
            check_replay(t, c, bench);
    }
    CHECK_EQ(t, c->name, ws_search_state(search), WS_SEARCH_COMPLETE);
    CHECK_EQ(t, c->name, outcomes.count, c->outcomes);
    ws_map_free(&outcomes);
    ws_search_close(search);
}

static void test_outcomes(struct test *t)
{
    for (const struct search_case *c = searches; c < searches + ARRAY_LEN(searches); c++) {
        struct bench bench;
        if (bench_open(&bench, t, c->kernel, (struct rig_launch){.blocks = c->blocks, .threads = c->threads},
                       (struct ws_device_options){.reconvergence = c->reconvergence}))
            search_case(t, c, &bench);
        bench_close(&bench);
    }
}

static void test_bounds(struct test *t)
{
    static const struct {
        const char *name, *kernel;
        uint32_t blocks;
        enum ws_search_state state;
    } bounded[] = {
        {"too many threads", KERNEL(""), WS_SEARCH_THREADS + 1, WS_SEARCH_TOO_WIDE},
        {"too many steps",
         KERNEL(
             "mov.u32 r0, 0; L: st.global.u32 [out], r0; add.u32 r0, r0, 1; setp.lt.u32 p, r0, 30000; @p bra L;"),
         1, WS_SEARCH_TOO_DEEP},
    };
    for (size_t i = 0; i < ARRAY_LEN(bounded); i++) {
        struct bench bench;
        if (bench_open(&bench, t, bounded[i].kernel,
                       (struct rig_launch){.blocks = bounded[i].blocks, .threads = 1},
                       (struct ws_device_options){0})) {
            struct ws_search *search = ws_search_open(bench.trial);
            if (ws_search_state(search) == WS_SEARCH_GOING)
                ws_search_run(search, &bench.rig.error);
            CHECK_EQ(t, bounded[i].name, ws_search_state(search), bounded[i].state);
            ws_search_close(search);
        }
        bench_close(&bench);
    }
}

/* A few random accesses of two words by each of three threads, which keep a digest of what they read. */
static const char *random_kernel(struct test *t, struct ws_random *random)
{
    static const char *const accesses[] = {
        "ld.volatile.global.u32 r0, [out+%u];", "st.volatile.global.u32 [out+%u], r2;",
        "atom.global.add.u32 r0, [out+%u], r2;", "atom.global.cas.b32 r0, [out+%u], 0, r2;"};
    const char *body = "mov.u32 r0, 0; mov.u32 r1, 0; add.u32 r2, id, 1;";
    for (unsigned thread = 0; thread < 3; thread++) {
        body = ws_arena_printf(&t->arena, "%s setp.ne.u32 p, id, %u; @p bra NEXT%u;", body, thread, thread);
        for (unsigned i = 0; i < 2; i++) {
            const char *format = accesses[ws_random_below(random, ARRAY_LEN(accesses))];
            const char *access = ws_arena_printf(&t->arena, format, 4 * (unsigned)ws_random_below(random, 2));
            body = ws_arena_printf(&t->arena, "%s %s mad.lo.u32 r1, r1, 31, r0;", body, access);
        }
        body = ws_arena_printf(&t->arena, "%s NEXT%u:", body, thread);
    }
    const char *frame = KERNEL("$"), *gap = strchr(frame, '$');
    return ws_arena_printf(&t->arena, "%.*s%s" OWN_WORD "st.global.u32 [at+8], r1;%s", (int)(gap - frame),
                           frame, body, gap + 1);
}

/* Random schedules reach all 90 interleavings of such a kernel, with no reduction to get wrong. */
static void compare_with_sampling(struct test *t, struct bench *bench)
{
    struct ws_map searched = {0}, sampled = {0};
    struct ws_search *search = ws_search_open(bench->trial);
    while (ws_search_state(search) == WS_SEARCH_GOING &&
           ws_search_run(search, &bench->rig.error) == WS_RUN_IDLE)
        ws_map_at(&searched, bench_digest(bench));
    ws_search_close(search);
    for (uint64_t seed = 0; seed < 20000 && (seed < 300 || sampled.count < searched.count); seed++) {
        struct ws_schedule schedule = seeded(WS_POLICY_RANDOM, seed);
        bench_try(bench, &schedule, 0);
        CHECK(t, "the search has every sampled outcome", ws_map_find(&searched, bench_digest(bench)));
        ws_map_at(&sampled, bench_digest(bench));
    }
    CHECK_EQ(t, "and no other", searched.count, sampled.count);
    ws_map_free(&searched);
    ws_map_free(&sampled);
}

static void test_against_sampling(struct test *t)
{
    struct ws_random random = {1};
    for (int i = 0; i < 40; i++) {
        struct bench bench;
        if (bench_open(&bench, t, random_kernel(t, &random), (struct rig_launch){.blocks = 3, .threads = 1},
                       (struct ws_device_options){0}))
            compare_with_sampling(t, &bench);
        bench_close(&bench);
    }
}

TEST_MAIN(TEST_CASE(test_outcomes), TEST_CASE(test_bounds), TEST_CASE(test_against_sampling))
