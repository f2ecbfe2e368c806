/* What else must hold under weak memory: waits end, choices replay, and the checks stay right. */
#include "check/race/checker.h"
#include "sim/state.h"
#include "tests/weak/litmus.h"

enum { SCHEDULES = 200 };

#define WAIT(label, load) label ": " load ".u32 a, [y]; setp.eq.u32 p, a, 0; @p bra " label "; "
#define INCREMENT(label, fence)                                                             \
    label ": atom.cas.b32 t, [y], 0, 1; setp.ne.u32 p, t, 0; @p bra " label "; membar.gl; " \
          "ld.u32 t, [x]; add.u32 t, t, 1; st.u32 [x], t; " fence "atom.exch.b32 t, [y], 0; "

#define SENDER(fence) "st.u32 [x], 1; " fence "st.volatile.u32 [y], 1; "
#define RECEIVER(fence) WAIT("W", "ld.volatile") fence "ld.u32 b, [x]; "
#define FENCE "membar.gl; "

typedef const char *threads[LITMUS_THREADS];

static bool open_checked(struct litmus_rig *rig, struct test *t, struct litmus litmus)
{
    litmus.checks = WS_ALL_KINDS;
    if (!litmus_open(rig, t, litmus))
        return false;
    ws_device_observe(rig->rig.device, &ws_race_observer, ws_race_checker_create(&rig->rig.findings));
    return true;
}

static void test_correct_programs_are_unmoved(struct test *t)
{
    static const struct {
        const char *name;
        threads threads;
        const char *outcome;
    } rows[] = {
        {"a flag", {SENDER(FENCE), RECEIVER(FENCE)}, "b=1"},
        {"a relaxed poll", {"st.relaxed.gpu.u32 [y], 1; ", WAIT("W", "ld.relaxed.gpu")}, "a=1"},
        {"a reduction", {"red.add.u32 [y], 1; ", WAIT("W", "ld.relaxed.gpu")}, "a=1"},
        {"a lock", {INCREMENT("A", FENCE), INCREMENT("B", FENCE), INCREMENT("C", FENCE)}, "x=3"},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct litmus_rig rig;
        unsigned wrong = 0;
        bool is_open = open_checked(&rig, t, (struct litmus){rows[i].threads, "012"});
        for (unsigned seed = 0; is_open && seed < SCHEDULES; seed++) {
            enum ws_policy_id policy = ws_mixed_policy(seed);
            litmus_run(&rig, &(struct ws_schedule){policy, seed, true, .launch = WS_EVERY_LAUNCH}, 0);
            wrong += !litmus_gave(&rig, rows[i].outcome);
        }
        CHECK_EQ(t, rows[i].name, wrong, 0);
        CHECK_EQ_TEXT(t, rows[i].name, rig_findings(&rig.rig), "");
        rig_close(&rig.rig);
    }
}

/* litmus_run checks that no run ends as a deadlock. */
static void test_racy_waits_end(struct test *t)
{
    static const threads rows[] = {
        {"st.u32 [y], 1; ", WAIT("W", "ld")},
        {"st.u32 [y], 1; ", WAIT("W", "ld.cg")},
        {"st.u32 [y], 1; ", WAIT("W", "ld.global.nc")},
        {"st.relaxed.cta.u32 [y], 1; ", WAIT("W", "ld.relaxed.cta")},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct litmus_rig rig;
        if (litmus_open(&rig, t, (struct litmus){rows[i], "01"}))
            CHECK(t, rows[i][1], !litmus_finds(&rig, "a=0", SCHEDULES));
        rig_close(&rig.rig);
    }
}

static void test_a_real_deadlock_is_found(struct test *t)
{
    static const threads busy_wait = {
        "A: st.volatile.u32 [x], 1; st.volatile.u32 [x], 0; ld.volatile.u32 a, [y]; setp.eq.u32 p, a, 0; @p bra A; ",
        "B: ld.volatile.u32 b, [x]; setp.ne.u32 p, b, 2; @p bra B; ",
    };
    struct litmus_rig rig;
    if (litmus_open(&rig, t, (struct litmus){busy_wait, "01"})) {
        struct ws_schedule schedule = {WS_POLICY_RANDOM, 1, true, .launch = WS_EVERY_LAUNCH};
        ws_device_follow(rig.rig.device, &schedule, 0);
        rig_queue(&rig.rig, rig.launch);
        rig_run(&rig.rig);
        CHECK_EQ(t, "the fault", ws_device_fault(rig.rig.device), WS_FAULT_DEADLOCK);
    }
    rig_close(&rig.rig);
}

static const char *notes_of(struct test *t, const struct ws_finding *finding)
{
    const char *text = "";
    for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++)
        text = ws_arena_printf(&t->arena, "%s%s\n", text, finding->notes[i]);
    return text;
}

static void test_a_race_says_what_was_missed(struct test *t)
{
    static const struct {
        threads threads;
        const char *outcome, *note;
    } rows[] = {
        {{SENDER(FENCE), RECEIVER("")},
         "b=0",
         "the load at PTX line 4 hit a line in SM 1's L1 that was stale since the store at PTX line 3"},
        {{SENDER(""), RECEIVER(FENCE)},
         "b=0",
         "the load at PTX line 4 got an old value, while the store at PTX line 3 still waited in a buffer of SM 0"},
        {{SENDER(""), WAIT("W", "ld.volatile") "st.u32 [x], 2; "},
         "x=1",
         "the store at PTX line 4 was lost, since the earlier store at PTX line 3 still waited in a buffer of SM 0"},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct litmus_rig rig;
        bool is_open = open_checked(&rig, t, (struct litmus){rows[i].threads, "01"});
        /* The greedy order leaves each block on the SM of its own number. */
        for (unsigned seed = 0; is_open && seed < SCHEDULES; seed++)
            litmus_run(&rig, &(struct ws_schedule){WS_POLICY_GREEDY, seed, true, .launch = WS_EVERY_LAUNCH},
                       0);
        if (CHECK_EQ_TEXT(t, rows[i].note, rig_findings(&rig.rig), "race 3 4\n"))
            CHECK_CONTAINS(t, "the notes", notes_of(t, rig.rig.findings.all.items[0]), rows[i].note);
        rig_close(&rig.rig);
    }
}

static void test_an_old_value_may_be_undefined(struct test *t)
{
#define USE "setp.eq.u32 p, b, 7; @p trap; "
    static const struct {
        threads threads;
        const char *findings;
    } rows[] = {
        {{SENDER(""), RECEIVER(FENCE) USE}, "uninitialized-read 4 4\n"},
        {{SENDER(FENCE), RECEIVER(FENCE) USE}, ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct litmus_rig rig;
        struct litmus litmus = {rows[i].threads, "01", .checks = WS_ALL_KINDS, .leaves_x_undefined = true};
        if (litmus_open(&rig, t, litmus))
            litmus_finds(&rig, NULL, SCHEDULES);
        CHECK_EQ_TEXT(t, rows[i].threads[0], rig_findings(&rig.rig), rows[i].findings);
        rig_close(&rig.rig);
    }
}

static void test_kinds_of_memory(struct test *t)
{
    static const threads unfenced = {SENDER(""), RECEIVER(FENCE)};
    static const threads with_host = {SENDER(""), RECEIVER("membar.sys; ")};
    static const struct {
        const char *name;
        const char *const *threads;
        enum ws_memory_kind kind;
        bool is_weak;
    } rows[] = {
        {"device", unfenced, WS_MEMORY_DEVICE, true},
        {"heap", unfenced, WS_MEMORY_HEAP, true},
        {"managed", unfenced, WS_MEMORY_MANAGED, true},
        {"pinned", unfenced, WS_MEMORY_PINNED, false},
        {"device, acquired with the host", with_host, WS_MEMORY_DEVICE, true},
        {"managed, acquired with the host", with_host, WS_MEMORY_MANAGED, false},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct litmus_rig rig;
        if (litmus_open(&rig, t, (struct litmus){rows[i].threads, "01", .memory = rows[i].kind}))
            CHECK_EQ(t, rows[i].name, litmus_finds(&rig, "b=0", SCHEDULES), rows[i].is_weak);
        rig_close(&rig.rig);
    }
}

static bool story_tells(const struct litmus_rig *rig, const char *part)
{
    const char **lines;
    for (size_t i = ws_device_story(rig->rig.device, &rig->rig.t->arena, &lines); i-- > 0;) {
        if (strstr(lines[i], part))
            return true;
    }
    return false;
}

/* The recorded choices repeat a failure, and without those of weak memory it is gone. */
static void test_choices_replay(struct test *t)
{
    static const threads lock = {INCREMENT("A", ""), INCREMENT("B", "")};
    struct litmus_rig rig;
    struct ws_schedule forced = {WS_POLICY_FORCED, .is_weak = true, .launch = WS_EVERY_LAUNCH};
    if (litmus_open(&rig, t, (struct litmus){lock, "01"}) &&
        CHECK(t, "a lost update", litmus_finds(&rig, "x=1", SCHEDULES))) {
        WS_VEC_EACH (choice, &ws_device_recording(rig.rig.device)->choices)
            WS_VEC_PUSH(&forced.choices, *choice);
        uint64_t launch = rig.rig.device->launches - 1;
        for (int is_coherent = 0; is_coherent < 2; is_coherent++) {
            rig.rig.device->launches = launch;
            litmus_run(&rig, &forced, WS_RECORD_STORY);
            CHECK_EQ(t, "a miss in the story", story_tells(&rig, "still waited in a buffer"), !is_coherent);
            CHECK(t, "the replay", litmus_gave(&rig, is_coherent ? "x=2" : "x=1"));
            WS_VEC_EACH (choice, &forced.choices)
                choice->value =
                    choice->kind == WS_CHOICE_LOAD || choice->kind == WS_CHOICE_STORE ? 0 : choice->value;
        }
    }
    ws_schedule_free(&forced);
    rig_close(&rig.rig);
}

static const char kernels[] = RIG_HEADER
    ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);\n"
    ".entry neighbours(.param .u64 memory) { .reg .b64 x, w; .reg .b32 a, t; ld.param.u64 x, [memory];\n"
    "  mov.u32 t, %tid.x; mad.wide.u32 w, t, 4, x; st.u32 [w], t; bar.warp.sync -1;\n"
    "  xor.b32 a, t, 1; mad.wide.u32 x, a, 4, x; ld.u32 a, [x]; st.u32 [w+128], a; ret; }\n"
    ".entry count(.param .u64 memory) { .reg .b64 x; .reg .b32 a, t; ld.param.u64 x, [memory];\n"
    "  mov.u32 t, %ctaid.x; mad.wide.u32 x, t, 4, x; ld.u32 a, [x]; add.u32 a, a, 1; st.u32 [x], a; ret; }\n"
    ".entry scratch(.param .u64 memory) { .reg .b64 x, w; .reg .b32 a; ld.param.u64 x, [memory];\n"
    "  call (w), malloc, (8); st.u32 [w], 5; ld.u32 a, [w]; call free, (w);\n"
    "  membar.gl; red.add.u32 [x], a; ret; }\n";

static void test_other_orders(struct test *t)
{
    static const struct {
        const char *name;
        struct rig_launch launch;
        unsigned launches, index, value;
    } rows[] = {
        {"bar.warp.sync", {"neighbours"}, 1, WS_WARP_SIZE + 6, 7},
        {"the end of a launch", {"count", 8, 1}, 5, 7, 5},
        {"a free with stores waiting", {"scratch", 4, 2}, 1, 0, 40},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct rig rig;
        bool is_open = rig_open(&rig, t, kernels, (struct ws_device_options){.checks = WS_ALL_KINDS});
        for (unsigned seed = 0; is_open && seed < 30; seed++) {
            uint32_t words[2 * WS_WARP_SIZE] = {0};
            struct rig_launch launch = rows[i].launch;
            launch.arguments[0] = rig_buffer(&rig, sizeof words, words);
            ws_device_follow(rig.device,
                             &(struct ws_schedule){WS_POLICY_RANDOM, seed, true, .launch = WS_EVERY_LAUNCH},
                             0);
            for (unsigned n = 0; n < rows[i].launches; n++)
                rig_queue(&rig, launch);
            rig_read(&rig, launch.arguments[0], words, sizeof words);
            CHECK_EQ(t, rows[i].name, words[rows[i].index], rows[i].value);
        }
        CHECK_EQ_TEXT(t, rows[i].name, rig_findings(&rig), "");
        rig_close(&rig);
    }
}

/* Block 0 adds 100 to each word, and sets a flag. Block 1 then copies the words in reverse, and clears them.
 */
static const char relay[] = RIG_HEADER
    ".entry k(.param .u64 memory) { .reg .b64 x, w; .reg .b32 a, t; .reg .pred p; ld.param.u64 x, [memory];\n"
    "  mov.u32 t, %tid.x; mad.wide.u32 w, t, 4, x; mov.u32 a, %ctaid.x; setp.eq.u32 p, a, 1; @p bra W;\n"
    "  ld.u32 a, [w]; add.u32 a, a, 100; st.u32 [w], a; st.volatile.u32 [x+256], 1; ret;\n"
    "W: ld.volatile.u32 a, [x+256]; setp.eq.u32 p, a, 0; @p bra W;\n"
    "  xor.b32 t, t, 31; mad.wide.u32 x, t, 4, x; ld.u32 a, [x]; st.u32 [w+128], a; st.u32 [w], 0;\n"
    "  ld.u32 a, [w]; st.u32 [w+384], a; ret; }\n";

static void test_whole_warps(struct test *t)
{
    struct {
        uint32_t data[WS_WARP_SIZE], copy[WS_WARP_SIZE], flag[WS_WARP_SIZE], reread[WS_WARP_SIZE];
    } memory;
    unsigned stale = 0, lost = 0, wrong = 0;
    struct rig rig;
    bool is_open = rig_open(&rig, t, relay, (struct ws_device_options){0});
    for (unsigned seed = 0; is_open && seed < SCHEDULES; seed++) {
        memset(&memory, 0, sizeof memory);
        for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
            memory.data[lane] = lane + 1;
        struct rig_launch launch = {.blocks = 2, .arguments = {rig_buffer(&rig, sizeof memory, &memory)}};
        struct ws_schedule schedule = {WS_POLICY_GREEDY, seed, true, .launch = WS_EVERY_LAUNCH};
        ws_device_follow(rig.device, &schedule, 0);
        rig_queue(&rig, launch);
        rig_read(&rig, launch.arguments[0], &memory, sizeof memory);
        bool is_stale = memory.copy[0] < 100, is_lost = memory.data[0], sees_late_store = memory.reread[0];
        for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
            wrong += memory.copy[lane] != WS_WARP_SIZE - lane + (is_stale ? 0 : 100);
            wrong += memory.data[lane] != (is_lost ? lane + 101 : 0);
            wrong += memory.reread[lane] != (is_lost && sees_late_store ? lane + 101 : 0);
        }
        wrong += is_lost && !is_stale; /* A store that the warp has seen cannot land after its own. */
        stale += is_stale;
        lost += is_lost;
    }
    CHECK_EQ(t, "wrong words", wrong, 0);
    CHECK(t, "each outcome", lost > 0 && stale > lost && stale < SCHEDULES);
    rig_close(&rig);
}

TEST_MAIN(TEST_CASE(test_correct_programs_are_unmoved), TEST_CASE(test_racy_waits_end),
          TEST_CASE(test_a_real_deadlock_is_found), TEST_CASE(test_a_race_says_what_was_missed),
          TEST_CASE(test_an_old_value_may_be_undefined), TEST_CASE(test_kinds_of_memory),
          TEST_CASE(test_choices_replay), TEST_CASE(test_other_orders), TEST_CASE(test_whole_warps))
