/* Random walks through a launch, held to a run that had no debugger. */
#include "base/random.h"
#include "sim/debug/debugger.h"
#include "tests/rewind/desk.h"

#define FUNCTIONS                                                                                        \
    ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p); "           \
    ".func (.reg .b32 y) steps(.reg .b32 x) { .local .align 4 .b32 kept[2]; .reg .pred z; .reg .b32 u; " \
    "mov.u32 y, 0; setp.eq.u32 z, x, 0; @z ret; st.local.u32 [kept], x; sub.u32 x, x, 1; "               \
    "call (y), steps, (x); ld.local.u32 u, [kept]; add.u32 y, y, u; ret; } "                             \
    ".func (.reg .b32 y) same(.reg .b32 x) { mov.u32 y, x; ret; } "

/* Branches, a loop, calls, collectives, barriers, a lock, a race and an undefined value. */
#define MIXED                                                                                                  \
    "and.b32 r1, t, 3; setp.eq.u32 p, r1, 0; @p bra ELSE;" APPEND_ID "bra JOIN; ELSE:"                         \
    "shr.u32 r2, t, 4; AGAIN:" APPEND_ID "sub.u32 r2, r2, 1; setp.ge.s32 q, r2, 0; @q bra AGAIN;"              \
    "JOIN: call (r7), steps, (r1); activemask.b32 r3; atom.global.xor.b32 r3, [out+4000], r3;"                 \
    "shfl.sync.bfly.b32 r4, r0, 1, 31, -1; ld.shared.u32 r6, [cells+4]; st.shared.u32 [cells], t; bar.sync 0;" \
    "ld.global.u32 r5, [out+4016]; add.u32 r5, r5, r7; st.global.u32 [out+4016], r5;"                          \
    "setp.ge.u32 q, t, 2; @q bra DONE;"                                                                        \
    "LOCK: atom.global.cas.b32 r1, [out+4004], 0, 1; setp.ne.u32 q, r1, 0; @q bra LOCK;" APPEND_ID             \
    "atom.global.exch.b32 r1, [out+4004], 0; DONE: bar.sync 0; red.global.add.u32 [out+4008], r4;"             \
    "st.global.u32 [out+4012], r6;"

#define HEAP                                                                                                   \
    "setp.ge.u32 q, t, 2; @q bra SKIP; { .param .b64 a; .param .b64 c; st.param.b64 [a], 16;"                  \
    "call (c), malloc, (a); ld.param.b64 at, [c]; } st.u32 [at], id; atom.global.exch.b64 at, [out+4024], at;" \
    "setp.eq.u64 q, at, 0; @q bra SKIP; { .param .b64 a; st.param.b64 [a], at; call free, (a); } SKIP:"

/* The lanes part at a call, before it counts as an instruction. */
#define INDIRECT                                                                                                 \
    "{ .reg .b64 other; mov.u64 at, steps; mov.u64 other, same; setp.lt.u32 p, t, 7; selp.b64 at, at, other, p;" \
    "mov.u32 r1, 1; shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (r7), at, (r1), shape; }"

/* Copies in groups and on an mbarrier, in a cluster whose blocks write to each other. */
#define ASYNCHRONOUS                                                                                              \
    "{ .shared .align 16 .b32 tile[68]; .shared .align 8 .b64 full;" APPEND_ID                                    \
    "setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [full], 64; fence.proxy.async;"                             \
    "mov.u32 r1, tile; mad.lo.u32 r1, t, 4, r1; cp.async.ca.shared.global [r1], [out], 4; cp.async.commit_group;" \
    "barrier.cluster.arrive; barrier.cluster.wait; @p mbarrier.expect_tx.shared.b64 [full], 16;"                  \
    "@p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile+256], [out], 16, [full];"         \
    "mov.u32 r2, cells; mad.lo.u32 r2, t, 4, r2; xor.b32 r3, b, 1; mapa.shared::cluster.u32 r2, r2, r3;"          \
    "st.shared::cluster.u32 [r2], r0; mbarrier.arrive.shared.b64 _, [full];" APPEND_ID                            \
    "WAIT: mbarrier.try_wait.parity.shared.b64 q, [full], 0; @!q bra WAIT; cp.async.wait_group 0;"                \
    "barrier.cluster.arrive; barrier.cluster.wait; ld.shared.u32 r4, [r1]; ld.shared.u32 r5, [tile+260];"         \
    "ld.shared.u32 r6, [cells+4]; mad.lo.u32 r4, r5, r6, r4; red.global.add.u32 [out+4016], r4; }"

/* Two rounds of `wgmma` on ones, of which the second is read too early. */
#define PRODUCTS                                                                                                \
    "{ .shared .align 128 .b32 ones[128]; .reg .f32 w<4>; .reg .b64 matrix; mov.b32 r1, 0x3c003c00;"            \
    "mov.u32 r2, ones; cvt.u64.u32 matrix, r2; shr.u64 matrix, matrix, 4; mad.lo.u32 r2, t, 4, r2;"             \
    "st.shared.b32 [r2], r1; fence.proxy.async; bar.sync 0; mov.u32 r3, 2;"                                     \
    "mov.b32 w0, 0; mov.b32 w1, 0; mov.b32 w2, 0; mov.b32 w3, 0; ROUND: wgmma.fence.sync.aligned;"              \
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {w0, w1, w2, w3}, {r1, r1, r1, r1}, matrix, 1, 1, 1, 0;" \
    "wgmma.commit_group.sync.aligned;" APPEND_ID "wgmma.wait_group.sync.aligned 1;"                             \
    "sub.u32 r3, r3, 1; setp.ne.u32 p, r3, 0; @p bra ROUND; st.global.f32 [out+4012], w1;"                      \
    "wgmma.wait_group.sync.aligned 0; red.global.add.f32 [out+4016], w0; }"

static const struct subject {
    const char *kernel;
    bool has_second_stream;
    struct rig_launch launch;
} subjects[] = {
    {KERNEL_AFTER(FUNCTIONS, INDIRECT MIXED), false, {.blocks = 2, .threads = 64}},
    {KERNEL_AFTER(FUNCTIONS, HEAP MIXED), false, {.blocks = 2, .threads = 64}},
    {KERNEL_AFTER(FUNCTIONS, MIXED), true, {.blocks = 2, .threads = 64}},
    {KERNEL_AFTER(FUNCTIONS, HEAP MIXED), true, {.blocks = 2, .threads = 64}},
    {KERNEL(ASYNCHRONOUS), false, {.blocks = 2, .threads = 64, .cluster = 2}},
    {KERNEL(PRODUCTS), false, {.blocks = 2, .threads = 128}},
};

/* Each subject under each policy, and then each under the timing model. */
enum {
    UNTIMED = ARRAY_LEN(subjects) * WS_POLICY_FORCED,
    VARIANTS = UNTIMED + ARRAY_LEN(subjects),
    LEGS = 25
};

static struct desk_plan plan_of(unsigned variant, struct ws_schedule *schedule)
{
    *schedule = seeded(variant % WS_POLICY_FORCED, variant);
    schedule->is_weak = variant % 3 == 1;
    schedule->reconvergence = variant % 7 == 3 ? WS_RECONVERGE_STACK : WS_RECONVERGE_ITS;
    bool is_timed = variant >= UNTIMED;
    struct subject subject = subjects[is_timed ? variant - UNTIMED : variant / WS_POLICY_FORCED];
    return (struct desk_plan){subject.kernel, subject.launch, is_timed ? NULL : schedule,
                              subject.has_second_stream, .is_timed = is_timed};
}

static uint64_t undebugged_result(struct test *t, struct desk_plan plan, bool with_findings)
{
    struct desk desk;
    plan.is_undebugged = true;
    uint64_t result = desk_open(&desk, t, plan) ? desk_finish(&desk, with_findings) : 0;
    desk_close(&desk);
    return result;
}

static struct ws_motion random_step(struct desk *desk, struct ws_random *random)
{
    struct ws_warp_view *warps;
    size_t count = ws_inspect_warps(desk->rig.device, &desk->rig.t->arena, &warps);
    return (struct ws_motion){
        .follows_warp = count,
        .warp = count ? warps[ws_random_below(random, count)].id : (struct ws_warp_id){0},
        .lane = ws_random_below(random, 2) ? WS_ANY_LANE : ws_random_below(random, WS_WARP_SIZE),
    };
}

/* Notes the state of each moment that it sees, and compares it when that moment comes again. */
static void check_moment(struct desk *desk, struct ws_map *states)
{
    uint64_t state = desk_state(desk), *known = ws_map_at(states, desk_now(desk));
    if (*known)
        CHECK_EQ_HEX(desk->rig.t, "the state of a moment", state, *known);
    *known = state;
}

static void look_back(struct desk *desk, struct ws_random *random, struct ws_map *states)
{
    struct ws_timeline timeline = ws_debugger_timeline(desk->debugger);
    struct ws_location word = {.address = desk->buffer + 4016, .size = 4};
    for (uint64_t trips = ws_random_below(random, 4); trips--;) {
        ws_debugger_seek(desk->debugger,
                         timeline.earliest +
                             ws_random_below(random, timeline.furthest - timeline.earliest + 1));
        ws_debugger_who(desk->debugger, &word, &desk->rig.t->arena);
        check_moment(desk, states);
    }
}

static void test_looking_changes_nothing(struct test *t)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        struct ws_schedule schedule;
        struct ws_random random = {variant};
        struct ws_map states = {0};
        struct desk_plan plan = plan_of(variant, &schedule);
        struct desk desk;
        desk_open(&desk, t, plan);
        struct ws_watch watch = {.location = {.address = desk.buffer, .size = 4}, .on_write = true};
        ws_debugger_watch(desk.debugger, &watch, 1);
        for (unsigned leg = 0; leg < 4 * LEGS; leg++) {
            struct ws_motion motion = random_step(&desk, &random);
            motion.is_backward = leg % 5 == 4;
            enum ws_stop_reason reason = desk_move(&desk, motion).reason;
            if (reason == WS_STOP_HOST)
                break;
            if (reason == WS_STOP_LAUNCH_END)
                ws_map_free(&states); /* Its moment has the number of the next launch's second. */
            else
                check_moment(&desk, &states);
            uint64_t now = desk_now(&desk);
            if (leg % 4 == 0 && reason != WS_STOP_LAUNCH_END)
                look_back(&desk, &random, &states);
            if (leg % 8)
                ws_debugger_seek(desk.debugger, now);
        }
        CHECK_EQ_HEX(t, plan.is_timed ? "timed" : ws_policy_names[schedule.policy], desk_finish(&desk, true),
                     undebugged_result(t, plan, true));
        desk_close(&desk);
        ws_map_free(&states);
    }
}

static void move_by_hand(struct desk *desk, struct ws_random *random)
{
    struct ws_motion motion = random_step(desk, random);
    struct ws_error error;
    motion.is_alone = true;
    if (ws_random_below(random, 6) == 0)
        ws_debugger_summon(desk->debugger, motion.warp.launch, 1, &error);
    for (uint64_t steps = ws_random_below(random, 25); steps-- && motion.follows_warp;) {
        if (desk_move(desk, motion).reason != WS_STOP_ARRIVED)
            break;
    }
}

/* Returns the result, which the token must give again. */
static uint64_t finish_and_replay(struct desk *desk, struct desk_plan plan)
{
    struct test *t = desk->rig.t;
    uint64_t result = desk_finish(desk, false);
    struct ws_schedule saved;
    struct ws_text token = {0};
    CHECK(t, "no edits", ws_debugger_token(desk->debugger, &token));
    CHECK_EQ(t, token.chars, ws_schedule_parse(token.chars, &saved, &desk->rig.error), WS_OK);
    plan.schedule = &saved;
    CHECK_EQ_HEX(t, token.chars, undebugged_result(t, plan, false), result);
    ws_schedule_free(&saved);
    ws_text_free(&token);
    return result;
}

static void test_moves_by_hand_make_a_token(struct test *t)
{
    unsigned departures = 0;
    for (unsigned variant = 0; variant < 2 * VARIANTS; variant++) {
        struct ws_schedule schedule;
        struct ws_random random = {variant};
        struct desk_plan plan = plan_of(variant % VARIANTS, &schedule);
        struct desk desk;
        desk_open(&desk, t, plan);
        for (unsigned leg = 0; leg < LEGS; leg++) {
            move_by_hand(&desk, &random);
            struct ws_timeline timeline = ws_debugger_timeline(desk.debugger);
            uint64_t state = desk_state(&desk);
            ws_debugger_seek(desk.debugger, timeline.earliest);
            ws_debugger_seek(desk.debugger, timeline.now);
            CHECK_EQ_HEX(t, ws_arena_printf(&t->arena, "variant %u, leg %u", variant, leg), desk_state(&desk),
                         state);
            if (leg % 6 == 5)
                ws_debugger_seek(desk.debugger,
                                 timeline.now - WS_MIN(timeline.now, ws_random_below(&random, 30)));
        }
        departures += finish_and_replay(&desk, plan) != undebugged_result(t, plan, false);
        desk_close(&desk);
    }
    CHECK(t, "the moves change most runs", departures > VARIANTS);
}

/* A warp is moved to a barrier by hand, and later stopped just after it. The replay does not stop there. */
static void test_a_stop_takes_no_time(struct test *t)
{
    struct desk_plan plan = {
        KERNEL("bar.sync 0; mov.u32 r0, %clock; mad.wide.u32 at, id, 4, out; st.global.u32 [at], r0;"),
        {.threads = 64},
        .is_timed = true};
    struct ws_motion step = {.follows_warp = true, .warp.warp = 1, .is_alone = true, .lane = WS_ANY_LANE};
    struct desk desk;
    desk_open(&desk, t, plan);
    while (desk_move(&desk, step).reason == WS_STOP_ARRIVED)
        continue;
    step.is_alone = false;
    CHECK_EQ(t, "past the barrier", desk_move(&desk, step).reason, WS_STOP_ARRIVED);
    finish_and_replay(&desk, plan);
    desk_close(&desk);
}

/* Long enough for checkpoints to be thinned out. Each round stores its number. */
static void test_a_long_history(struct test *t)
{
    enum { ROUNDS = 640000, PREAMBLE = 6, EACH = 8, PERIOD = 1 << 14 };
    struct desk desk;
    desk_open(&desk, t,
              (struct desk_plan){
                  KERNEL("mov.u32 r0, 0; L: add.u32 r0, r0, 1; and.b32 r1, r0, 255; setp.eq.u32 p, r1, 0;"
                         "mov.u32 r2, r1; mov.u32 r3, r2; @p st.global.u32 [out], r0;"
                         "setp.lt.u32 q, r0, 640000; @q bra L;"),
                  .launch = {.threads = 1}});
    desk.debugger->checkpoint_period = PERIOD;
    CHECK_EQ(t, "runs", desk_move(&desk, (struct ws_motion){0}).reason, WS_STOP_LAUNCH_END);
    CHECK_EQ(t, "the checkpoints that are left of over 200", desk.debugger->checkpoints.count, 64);
    static const uint32_t rounds[] = {ROUNDS - 1, 500123, 500500, 300000, 150000, 300, 0};
    for (size_t i = 0; i < ARRAY_LEN(rounds); i++) {
        ws_debugger_seek(desk.debugger, PREAMBLE + (uint64_t)rounds[i] * EACH);
        CHECK_EQ(t, "the moment", desk_now(&desk), PREAMBLE + (uint64_t)rounds[i] * EACH);
        CHECK_EQ(t, "the last store", desk_word(&desk, 0), rounds[i] & ~255u);
    }
    ws_debugger_write(
        desk.debugger,
        &(struct ws_location){.is_register = true, .size = 4, .reg = desk_register(&desk, "r0")},
        &(uint32_t){ROUNDS + 255}, 0, &desk.rig.error);
    desk_finish(&desk, false);
    CHECK_EQ(t, "one round after the edit", desk_word(&desk, 0), ROUNDS + 256);
    desk_close(&desk);
}

TEST_MAIN(TEST_CASE(test_looking_changes_nothing), TEST_CASE(test_moves_by_hand_make_a_token),
          TEST_CASE(test_a_stop_takes_no_time), TEST_CASE(test_a_long_history))
