#include "tests/sched/kernels.h"

static const struct ws_device_options checked = {.checks = WS_ALL_KINDS};

/* Branches, a loop, collectives, barriers and a lock, with every order left in the buffer. */
static const char mixed[] = KERNEL(
    "and.b32 r1, t, 3; setp.eq.u32 p, r1, 0; @p bra ELSE;" APPEND_ID "bra JOIN; ELSE:"
    "shr.u32 r2, t, 4; AGAIN:" APPEND_ID "sub.u32 r2, r2, 1; setp.ge.s32 q, r2, 0; @q bra AGAIN;"
    "JOIN: activemask.b32 r3; atom.global.xor.b32 r3, [out+4000], r3; shfl.sync.bfly.b32 r4, r0, 1, 31, -1;"
    "vote.sync.ballot.b32 r5, p, -1; ld.shared.u32 r6, [cells]; bar.sync 0; setp.ge.u32 q, t, 2; @q bra DONE;"
    "LOCK: atom.global.cas.b32 r1, [out+4004], 0, 1; setp.ne.u32 q, r1, 0; @q bra LOCK;" APPEND_ID
    "atom.global.exch.b32 r1, [out+4004], 0; DONE: bar.sync 0; red.global.add.u32 [out+4008], r4; mov.u32 r7, r6;");
static const struct rig_launch mixed_launch = {.blocks = 3, .threads = 64};

enum { SEEDS = 12, VARIANTS = 2 * (WS_POLICY_FORCED + 1) * SEEDS };

/* Every policy with several seeds, under coherent and weak memory. */
static struct ws_schedule variant(unsigned index)
{
    struct ws_schedule schedule = seeded(index / 2 / SEEDS, index / 2 % SEEDS);
    schedule.is_weak = index % 2;
    return schedule;
}

static void test_fixed_orders(struct test *t)
{
    static const struct {
        enum ws_policy_id policy;
        uint32_t order[8];
    } cases[] = {
        {WS_POLICY_PLAIN, {0, 0, 32, 32, 64, 64, 96, 96}},
        {WS_POLICY_GREEDY, {0, 0, 32, 32, 64, 64, 96, 96}},
        {WS_POLICY_FORCED, {0, 0, 32, 32, 64, 64, 96, 96}},
        {WS_POLICY_ROUND_ROBIN, {0, 32, 64, 96, 0, 32, 64, 96}},
        {WS_POLICY_REVERSE, {96, 96, 64, 64, 32, 32, 0, 0}},
    };
    struct bench bench;
    const char *kernel = KERNEL("and.b32 r1, t, 31; setp.ne.u32 p, r1, 0; @p ret;" APPEND_ID APPEND_ID);
    bench_open(&bench, t, kernel, (struct rig_launch){.blocks = 2, .threads = 64}, checked);
    for (size_t i = 0; bench.trial && i < ARRAY_LEN(cases); i++) {
        struct ws_schedule schedule = seeded(cases[i].policy, 0);
        const uint32_t *out = bench_try(&bench, &schedule, 0);
        for (size_t at = 0; at < ARRAY_LEN(cases[i].order); at++)
            CHECK_EQ(t, ws_policy_names[cases[i].policy], out[1 + at], cases[i].order[at]);
    }
    bench_close(&bench);
}

static void digest_variants(struct test *t, struct ws_device_options options,
                            enum ws_reconvergence reconvergence, uint64_t *digests)
{
    struct bench bench;
    bench_open(&bench, t, mixed, mixed_launch, options);
    for (unsigned i = 0; bench.trial && i < VARIANTS; i++) {
        struct ws_schedule schedule = variant(i);
        schedule.reconvergence = reconvergence;
        bench_try(&bench, &schedule,
                  options.checks ? WS_RECORD_CHOICES | WS_RECORD_CONFLICTS | WS_RECORD_STORY : 0);
        digests[i] = bench_digest(&bench);
    }
    bench_close(&bench);
}

/* Neither the width, the decoding, the checks nor the recording may change what a schedule does. */
static void test_only_the_schedule_counts(struct test *t)
{
    uint64_t wanted[VARIANTS] = {0}, got[VARIANTS] = {0};
    digest_variants(t, (struct ws_device_options){.single_step = true, .width = WS_WIDTH_PORTABLE},
                    WS_RECONVERGE_ITS, wanted);
    for (enum ws_width width = WS_WIDTH_BEST; width < WS_WIDTH_COUNT; width++) {
        if (!ws_width_is_available(width))
            continue;
        digest_variants(
            t,
            (struct ws_device_options){.width = width, .checks = width == WS_WIDTH_BEST ? WS_ALL_KINDS : 0},
            WS_RECONVERGE_ITS, got);
        for (unsigned i = 0; i < VARIANTS; i++)
            CHECK_EQ_HEX(t, ws_policy_names[variant(i).policy], got[i], wanted[i]);
    }
}

static void test_recorded_choices_repeat_the_run(struct test *t)
{
    struct bench bench;
    bench_open(&bench, t, mixed, mixed_launch, checked);
    for (unsigned i = 2 * SEEDS; bench.trial && i < 2 * VARIANTS; i += 1 + 2 * SEEDS * (i == VARIANTS - 1)) {
        struct ws_schedule schedule = variant(i % VARIANTS);
        schedule.reconvergence = i < VARIANTS ? WS_RECONVERGE_ITS : WS_RECONVERGE_STACK;
        bench_try(&bench, &schedule, WS_RECORD_CHOICES);
        uint64_t digest = bench_digest(&bench);
        struct ws_schedule forced = bench_recorded(&bench, schedule);
        if (!ws_device_recording(bench.rig.device)->choices_overflowed) {
            bench_try(&bench, &forced, 0);
            CHECK_EQ_HEX(t, ws_policy_names[schedule.policy], bench_digest(&bench), digest);
        }
        ws_schedule_free(&forced);
    }
    bench_close(&bench);
}

static void test_any_part_of_the_choices_is_a_schedule(struct test *t)
{
    struct bench bench;
    bench_open(&bench, t, mixed, mixed_launch, checked);
    for (uint64_t seed = 0; bench.trial && seed < 60; seed++) {
        struct ws_schedule schedule = seeded(WS_POLICY_RANDOM, seed);
        schedule.is_weak = seed % 2;
        uint32_t appended = bench_try(&bench, &schedule, WS_RECORD_CHOICES)[0];
        struct ws_schedule forced = bench_recorded(&bench, schedule);
        for (size_t i = forced.choices.count; i-- > 0;) {
            if (ws_hash_mix(seed, i) % 2)
                WS_VEC_REMOVE(&forced.choices, i);
            else if (seed % 3 == 0)
                forced.choices.items[i].value = ws_hash_mix(i, seed) >> i % 64;
        }
        CHECK_EQ(t, "every thread does its work", bench_try(&bench, &forced, WS_RECORD_STORY)[0], appended);
        ws_schedule_free(&forced);
    }
    CHECK_EQ_TEXT(t, "silent", rig_findings(&bench.rig), "");
    bench_close(&bench);
}

#define UNSAFE_INCREMENT \
    "fence.acq_rel.gpu; ld.global.u32 r2, [out]; add.u32 r2, r2, 1; st.global.u32 [out], r2; fence.acq_rel.gpu;"

static void test_locks_finish(struct test *t)
{
    static const struct {
        const char *name, *kernel;
    } cases[] = {
        {"spin lock",
         KERNEL("L: atom.global.cas.b32 r1, [out+8], 0, 1; setp.ne.u32 p, r1, 0; @p bra L;" UNSAFE_INCREMENT
                "atom.global.exch.b32 r1, [out+8], 0;")},
        {"ticket lock",
         KERNEL(
             "atom.global.add.u32 r0, [out+8], 1; L: ld.volatile.global.u32 r1, [out+12]; setp.ne.u32 p, r1, r0;"
             "@p bra L;" UNSAFE_INCREMENT "red.global.add.u32 [out+12], 1;")},
        {"a lock that counts its failures",
         KERNEL(
             "L: red.global.add.u32 [out+12], 1; atom.global.cas.b32 r1, [out+8], 0, 1; setp.ne.u32 p, r1, 0; @p bra L;" UNSAFE_INCREMENT
             "atom.global.exch.b32 r1, [out+8], 0;")},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct bench bench;
        bench_open(&bench, t, cases[i].kernel, (struct rig_launch){.blocks = 3, .threads = 3}, checked);
        for (unsigned v = 0; bench.trial && v < VARIANTS; v += 1 + 4 * i) {
            struct ws_schedule schedule = variant(v);
            CHECK_EQ(t, cases[i].name, bench_try(&bench, &schedule, 0)[0], 9);
        }
        CHECK_EQ_TEXT(t, cases[i].name, rig_findings(&bench.rig), "");
        bench_close(&bench);
    }
}

static void test_a_long_loop_can_overtake(struct test *t)
{
    struct bench bench;
    const char *kernel =
        KERNEL("mad.lo.u32 r1, b, 9000, 9000; L: sub.u32 r1, r1, 1; setp.ne.u32 p, r1, 0; @p bra L;"
               "atom.global.add.u32 r0, [out], 0; add.u32 r0, r0, 1; atom.global.exch.b32 r0, [out], r0;");
    bool is_lost = false;
    bench_open(&bench, t, kernel, (struct rig_launch){.blocks = 2, .threads = 1}, checked);
    for (uint64_t seed = 0; bench.trial && seed < 40; seed++) {
        struct ws_schedule schedule = seeded(WS_POLICY_PARK, seed);
        is_lost |= bench_try(&bench, &schedule, 0)[0] == 1;
    }
    CHECK(t, "an update is lost", is_lost);
    bench_close(&bench);
}

static void test_deadlock_is_still_proved(struct test *t)
{
    struct bench bench;
    bench_open(&bench, t, KERNEL("L: ld.volatile.global.u32 r1, [out]; setp.eq.u32 p, r1, 0; @p bra L;"),
               (struct rig_launch){.blocks = 4, .threads = 40}, checked);
    for (unsigned v = 0; bench.trial && v < VARIANTS; v++) {
        struct ws_schedule schedule = variant(v);
        bench_try(&bench, &schedule, 0);
        CHECK_EQ(t, ws_policy_names[schedule.policy], ws_device_fault(bench.rig.device), WS_FAULT_DEADLOCK);
    }
    CHECK_EQ_TEXT(t, "one finding", rig_findings(&bench.rig), "deadlock 3\n");
    bench_close(&bench);
}

/* Each block waits for the one before it, by its index or by a ticket. */
#define CHAIN \
    "L: ld.volatile.global.u32 r1, [out]; setp.ne.u32 p, r1, b; @p bra L; red.global.add.u32 [out], 1;"

static void test_block_order_is_a_warning(struct test *t)
{
    static const struct {
        const char *name, *kernel;
        bool cooperative;
        const char *findings;
    } cases[] = {
        {"by index", KERNEL(CHAIN), false, "deadlock 3\n"},
        {"by ticket", KERNEL("atom.global.add.u32 b, [out+4], 1;" CHAIN), false, ""},
        {"cooperative", KERNEL(CHAIN), true, ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct bench bench;
        bench_open(&bench, t, cases[i].kernel,
                   (struct rig_launch){.blocks = 6, .threads = 1, .cooperative = cases[i].cooperative},
                   checked);
        for (uint64_t seed = 0; bench.trial && seed < 60; seed++) {
            struct ws_schedule schedule = seeded(WS_POLICY_PCT, seed);
            CHECK_EQ(t, "the run goes on", bench_try(&bench, &schedule, 0)[0], 6);
        }
        CHECK_EQ_TEXT(t, cases[i].name, rig_findings(&bench.rig), cases[i].findings);
        WS_VEC_EACH (finding, &bench.rig.findings.all)
            CHECK_EQ(t, cases[i].name, (*finding)->severity, WS_SEVERITY_WARNING);
        bench_close(&bench);
    }
}

static bool any_seed_splits_the_warp(struct test *t, const char *kernel, enum ws_reconvergence reconvergence)
{
    struct bench bench;
    bool is_split = false;
    bench_open(&bench, t, kernel, (struct rig_launch){0}, checked);
    for (uint64_t seed = 0; bench.trial && seed < 40; seed++) {
        struct ws_schedule schedule = seeded(WS_POLICY_RANDOM, seed);
        schedule.reconvergence = reconvergence;
        is_split |= bench_try(&bench, &schedule, 0)[0] != 0;
    }
    bench_close(&bench);
    return is_split;
}

#define BRANCH "setp.lt.u32 p, t, 9; @p bra JOIN; ld.global.u32 r1, [out+4]; JOIN:"
#define NOTE_MISSING_LANES "not.b32 r0, r0; red.global.or.b32 [out], r0;"

static void test_rejoining(struct test *t)
{
    const char *assumes = KERNEL(BRANCH "activemask.b32 r0;" NOTE_MISSING_LANES);
    const char *gathers = KERNEL(BRANCH "vote.sync.ballot.b32 r0, 1, -1;" NOTE_MISSING_LANES);
    CHECK(t, "lanes may rejoin late", any_seed_splits_the_warp(t, assumes, WS_RECONVERGE_ITS));
    CHECK(t, "but not in lockstep", !any_seed_splits_the_warp(t, assumes, WS_RECONVERGE_STACK));
    CHECK(t, "and a vote gathers them", !any_seed_splits_the_warp(t, gathers, WS_RECONVERGE_ITS));
}

static void test_story(struct test *t)
{
    struct bench bench;
    const char *kernel = KERNEL(
        "ld.volatile.global.u32 r0, [out];\nadd.u32 r1, r0, 1;\natom.global.cas.b32 r0, [out], r0, r1;\n");
    if (bench_open(&bench, t, kernel, (struct rig_launch){.blocks = 2, .threads = 1}, checked)) {
        /* Step 0 runs up to the load, and step 1 makes it. Block 1's first warp is 32 + 1. */
        struct ws_schedule forced = seeded(WS_POLICY_FORCED, 0);
        WS_VEC_PUSH(&forced.choices, (struct ws_choice){.kind = WS_CHOICE_SWITCH, .step = 1, .value = 33});
        CHECK_EQ(t, "an update is lost", bench_try(&bench, &forced, WS_RECORD_STORY)[0], 1);
        const char **lines;
        if (CHECK_EQ(t, "lines", ws_device_story(bench.rig.device, &t->arena, &lines), 3)) {
            CHECK_EQ_TEXT(t, "first", lines[0],
                          "warp 0 of block 0 reads global memory (PTX line 3), and is held there");
            CHECK_EQ_TEXT(t, "then", lines[1],
                          "meanwhile warp 0 of block 1 writes global memory (PTX line 5)");
            CHECK_EQ_TEXT(
                t, "last", lines[2],
                "warp 0 of block 0 goes on and fails with a compare-and-swap of global memory (PTX line 5)");
        }
        ws_schedule_free(&forced);
    }
    bench_close(&bench);
}

/* Runs a launch in each of two streams. Returns the list, a digit for each append. */
static uint32_t run_streams(struct test *t, const struct ws_schedule *schedule, bool are_ordered,
                            enum ws_run_result wanted)
{
    static const uint32_t zeros[5];
    struct rig rig;
    uint32_t out[5] = {0};
    if (rig_open(&rig, t, KERNEL("mov.u32 id, n; setp.ne.u32 p, t, 0; @p ret;" APPEND_ID APPEND_ID),
                 checked)) {
        ws_device_follow(rig.device, schedule, 0);
        uint64_t buffer = rig_buffer(&rig, sizeof zeros, zeros);
        struct ws_stream *first = ws_stream_create(rig.device, true),
                         *second = ws_stream_create(rig.device, true);
        rig_queue(&rig, (struct rig_launch){.threads = 1, .stream = first, .arguments = {buffer}});
        struct ws_mark *mark = ws_stream_mark(first);
        if (are_ordered)
            ws_stream_wait(second, mark);
        ws_mark_release(mark);
        rig_queue(&rig, (struct rig_launch){.threads = 2, .stream = second, .arguments = {buffer}});
        if (CHECK_EQ(t, "result", rig_run(&rig), wanted) && wanted == WS_RUN_IDLE)
            rig_read(&rig, buffer, out, sizeof out);
    }
    rig_close(&rig);
    return out[1] * 1000 + out[2] * 100 + out[3] * 10 + out[4];
}

static void test_streams(struct test *t)
{
    struct ws_map orders = {0};
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct ws_schedule schedule = seeded(WS_POLICY_RANDOM, seed);
        ws_map_at(&orders, run_streams(t, &schedule, false, WS_RUN_IDLE));
        CHECK_EQ(t, "a mark orders them", run_streams(t, &schedule, true, WS_RUN_IDLE), 1122);
    }
    CHECK_EQ(t, "all 4! / (2! 2!) orders", orders.count, 6);
    ws_map_free(&orders);
}

static void test_every_policy_outlives_a_launch(struct test *t)
{
    for (unsigned v = 0; v < VARIANTS; v++) {
        struct ws_schedule schedule = variant(v);
        static const uint32_t zeros[OUT_WORDS];
        struct rig rig;
        uint32_t length = 0;
        if (rig_open(&rig, t, KERNEL(APPEND_ID APPEND_ID), checked)) {
            ws_device_follow(rig.device, &schedule, 0);
            struct rig_launch launch = {
                .blocks = 4, .threads = 2, .arguments = {rig_buffer(&rig, sizeof zeros, zeros)}};
            for (int i = 0; i < 4; i++)
                rig_queue(&rig, launch);
            rig_read(&rig, launch.arguments[0], &length, sizeof length);
        }
        CHECK_EQ(t, ws_policy_names[schedule.policy], length, 64);
        rig_close(&rig);
    }
}

static void test_another_programs_schedule_is_refused(struct test *t)
{
    struct ws_schedule schedule = seeded(WS_POLICY_PCT, 1);
    schedule.program = 1;
    run_streams(t, &schedule, false, WS_RUN_FAILED);
}

static void test_trials_restore_the_heap(struct test *t)
{
    static const char kernels[] = RIG_HEADER
        ".extern .func (.param .b64 got) malloc(.param .b64 size); .extern .func free(.param .b64 block);"
        ".entry k(.param .u64 buffer) { .reg .b64 out, old, new; .reg .b32 r; .reg .pred p; .param .b64 a, b;"
        "ld.param.u64 out, [buffer]; ld.global.u64 old, [out]; mov.u32 r, 6; setp.ne.u64 p, old, 0; @p ld.u32 r, [old];"
        "st.param.b64 [a], old; call free, (a); st.param.b64 [a], 4; call (b), malloc, (a); ld.param.b64 new, [b];"
        "add.u32 r, r, 1; st.u32 [new], r; st.global.u64 [out], new; st.global.u32 [out+8], r; }";
    struct bench bench;
    if (bench_open(&bench, t, kernels, (struct rig_launch){.threads = 1}, checked)) {
        ws_trial_close(bench.trial);
        rig_queue(&bench.rig, (struct rig_launch){.threads = 1, .arguments = {bench.buffer}});
        CHECK_EQ(t, "the second launch pauses too", rig_run(&bench.rig), WS_RUN_PAUSED);
        bench.trial = ws_trial_open(bench.rig.device);
        struct ws_schedule schedule = seeded(WS_POLICY_PCT, 1);
        CHECK_EQ(t, "it reads the first's block", bench_try(&bench, &schedule, 0)[2], 8);
        uint64_t digest = bench_digest(&bench);
        bench_try(&bench, &schedule, 0);
        CHECK_EQ_HEX(t, "and again, with the same addresses", bench_digest(&bench), digest);
        CHECK_EQ_TEXT(t, "silent", rig_findings(&bench.rig), "");
    }
    bench_close(&bench);
}

TEST_MAIN(TEST_CASE(test_fixed_orders), TEST_CASE(test_only_the_schedule_counts),
          TEST_CASE(test_recorded_choices_repeat_the_run),
          TEST_CASE(test_any_part_of_the_choices_is_a_schedule), TEST_CASE(test_locks_finish),
          TEST_CASE(test_a_long_loop_can_overtake), TEST_CASE(test_deadlock_is_still_proved),
          TEST_CASE(test_block_order_is_a_warning), TEST_CASE(test_rejoining), TEST_CASE(test_story),
          TEST_CASE(test_streams), TEST_CASE(test_every_policy_outlives_a_launch),
          TEST_CASE(test_another_programs_schedule_is_refused), TEST_CASE(test_trials_restore_the_heap))
