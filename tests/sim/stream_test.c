/* Work in several streams, marks, copies, and what a fault does to the work behind it. */
#include "tests/sim/rig.h"

static const char kernels[] = RIG_HEADER
    ".global .u32 counter = 5;\n"
    ".entry append(.param .u64 at, .param .u32 digit) { .reg .b64 x; .reg .b32 a, d; ld.param.u64 x, [at]; "
    "ld.param.u32 d, [digit]; ld.global.u32 a, [x]; mad.lo.u32 a, a, 10, d; "
    "st.volatile.global.u32 [x], a; ret; }\n"
    ".entry await(.param .u64 at) { .reg .b64 x; .reg .b32 a; .reg .pred p; ld.param.u64 x, [at]; "
    "L: ld.volatile.global.u32 a, [x]; setp.eq.u32 p, a, 0; @p bra L; ret; }\n"
    ".entry count(.param .u64 at) { .reg .b64 x; .reg .b32 a; ld.param.u64 x, [at]; "
    "atom.global.add.u32 a, [counter], 1; st.global.u32 [x], a; ret; }\n"
    ".entry where(.param .u64 at) { .reg .b64 x; .reg .b32 a, b; ld.param.u64 x, [at]; "
    "mov.u32 a, %ctaid.z; mov.u32 b, %ctaid.y; mad.lo.u32 a, a, 10, b; mov.u32 b, %ctaid.x; "
    "mad.lo.u32 a, a, 10, b; mov.u32 b, %tid.z; mad.lo.u32 a, a, 10, b; mov.u32 b, %tid.y; "
    "mad.lo.u32 a, a, 10, b; "
    "mov.u32 b, %tid.x; mad.lo.u32 a, a, 10, b; atom.global.add.u32 b, [x], 1; mad.wide.u32 x, b, 4, x; "
    "st.global.u32 [x+4], a; ret; }\n";

struct stage {
    struct rig rig;
    struct ws_stream *one, *other; /* They don't synchronise with the legacy stream. */
    uint64_t flag, digits;
};

static bool open_stage(struct stage *stage, struct test *t)
{
    if (!rig_open(&stage->rig, t, kernels, (struct ws_device_options){.checks = WS_ALL_KINDS}))
        return false;
    stage->one = ws_stream_create(stage->rig.device, false);
    stage->other = ws_stream_create(stage->rig.device, false);
    stage->flag = rig_buffer(&stage->rig, 4, &(uint32_t){0});
    stage->digits = rig_buffer(&stage->rig, 4, &(uint32_t){0});
    return true;
}

static void queue(struct stage *stage, struct ws_stream *stream, const char *kernel, uint64_t at,
                  uint32_t digit)
{
    rig_queue(&stage->rig, (struct rig_launch){
                               .kernel = kernel, .threads = 1, .stream = stream, .arguments = {at, digit}});
}

static struct ws_span span_at(struct stage *stage, uint64_t address, uint64_t pitch)
{
    return (struct ws_span){ws_memory_find(ws_device_memory(stage->rig.device), address), address, pitch};
}

/* Without queueing anything. */
static uint32_t *word_at(struct stage *stage, uint64_t address)
{
    return (uint32_t *)span_at(stage, address, 0).allocation->bytes;
}

static enum ws_run_result run_until_stuck(struct stage *stage)
{
    enum ws_run_result result;
    while ((result = ws_device_run(stage->rig.device, &stage->rig.error)) == WS_RUN_WAITING)
        continue;
    return result;
}

#define STAGED(name)                                   \
    static void name(struct test *t, struct stage *s); \
    static void test_##name(struct test *t)            \
    {                                                  \
        struct stage stage;                            \
        if (open_stage(&stage, t))                     \
            name(t, &stage);                           \
        rig_close(&stage.rig);                         \
    }                                                  \
    static void name(struct test *t, struct stage *s)

STAGED(a_mark_holds_up_another_stream)
{
    queue(s, s->other, "await", s->flag, 0);
    queue(s, s->other, "append", s->digits, 1);
    struct ws_mark *mark = ws_stream_mark(s->other);
    ws_stream_wait(s->one, mark);
    queue(s, s->one, "append", s->digits, 2);
    CHECK_EQ(t, "stalls", run_until_stuck(s), WS_RUN_STALLED);
    CHECK(t, "not reached", !ws_mark_is_reached(mark));
    CHECK(t, "the host cannot end it", !ws_device_polls_host_memory(s->rig.device));

    queue(s, ws_stream_create(s->rig.device, false), "append", s->flag, 1);
    CHECK_EQ(t, "more work ends the stall", run_until_stuck(s), WS_RUN_IDLE);
    CHECK(t, "reached", ws_mark_is_reached(mark));
    CHECK_EQ(t, "order", *word_at(s, s->digits), 12);
    CHECK_EQ_TEXT(t, "findings", rig_findings(&s->rig), "");
    ws_mark_release(mark);
}

STAGED(the_legacy_stream_orders_blocking_streams)
{
    struct ws_stream *first = ws_stream_create(s->rig.device, true),
                     *last = ws_stream_create(s->rig.device, true);
    queue(s, last, "await", s->flag, 0);
    queue(s, last, "append", s->digits, 2);
    queue(s, NULL, "append", s->digits, 3);
    queue(s, first, "append", s->digits, 4);
    ws_stream_destroy(first);
    queue(s, s->one, "append", s->digits, 1);
    queue(s, s->one, "append", s->flag, 1);
    rig_run(&s->rig);
    CHECK_EQ(t, "order", *word_at(s, s->digits), 1234);
}

STAGED(waiting_for_later_work_of_one_stream)
{
    queue(s, s->one, "await", s->flag, 0);
    queue(s, s->one, "append", s->flag, 1);
    rig_run(&s->rig);
    CHECK_EQ_TEXT(t, "findings", rig_findings(&s->rig), "deadlock 4\n");
    CHECK_EQ(t, "dropped", *word_at(s, s->flag), 0);
}

STAGED(the_host_ends_a_stall)
{
    struct ws_memory_request request = {.kind = WS_MEMORY_PINNED, .size = 4};
    uint64_t pinned = ws_device_allocate(s->rig.device, &request)->address;
    queue(s, s->one, "await", pinned, 0);
    CHECK_EQ(t, "stalls", run_until_stuck(s), WS_RUN_STALLED);
    CHECK(t, "on the host", ws_device_polls_host_memory(s->rig.device));
    *word_at(s, pinned) = 1;
    CHECK_EQ(t, "goes on", run_until_stuck(s), WS_RUN_IDLE);
}

STAGED(marks_tell_the_time)
{
    struct ws_mark *before = ws_stream_mark(s->one);
    queue(s, s->one, "append", s->digits, 1);
    struct ws_mark *after = ws_stream_mark(s->one);
    rig_run(&s->rig);
    CHECK(t, "later", ws_mark_nanoseconds(after) > ws_mark_nanoseconds(before));
    ws_mark_release(before);
    ws_mark_release(after);
}

STAGED(a_fault_lasts_until_a_reset)
{
    queue(s, s->one, "count", s->digits, 0);
    ws_device_free(s->rig.device, span_at(s, s->flag, 0).allocation, (struct ws_host_call){.name = "free"});
    queue(s, s->one, "append", s->flag, 1);
    queue(s, s->one, "append", s->digits, 1);
    rig_run(&s->rig);
    CHECK_EQ_TEXT(t, "findings", rig_findings(&s->rig), "use-after-free 3\n");
    CHECK_EQ(t, "fault", ws_device_fault(s->rig.device), WS_FAULT_ADDRESS);
    CHECK_EQ(t, "only the work before it ran", *word_at(s, s->digits), 5);

    ws_device_reset(s->rig.device, (struct ws_host_call){.name = "reset"});
    CHECK(t, "memory is freed", !span_at(s, s->digits, 0).allocation);
    uint64_t result = rig_buffer(&s->rig, 4, NULL);
    queue(s, s->one, "count", result, 0);
    rig_run(&s->rig);
    CHECK_EQ(t, "variables start again", *word_at(s, result), 5);
}

/* Rows of 4 bytes, 8 apart: words 0 and 2 are filled. */
STAGED(copies_carry_what_is_undefined)
{
    struct ws_host_call call = {.name = "call"};
    uint64_t from = rig_buffer(&s->rig, 16, NULL), to = rig_buffer(&s->rig, 16, "defined so far.");
    ws_stream_fill(s->one, &(struct ws_fill){span_at(s, from, 8), 4, 2, 1}, call);
    ws_stream_copy(s->one, &(struct ws_copy){span_at(s, to, 0), span_at(s, from, 0), 16, 1}, call);
    queue(s, s->one, "append", to + 8, 1);
    uint32_t words[4];
    rig_run(&s->rig);
    rig_read(&s->rig, to, words, sizeof words);
    CHECK_EQ_HEX(t, "filled", words[0], 0x01010101);
    CHECK_EQ_HEX(t, "between the rows", words[1], 0);
    CHECK_EQ_TEXT(t, "a row is defined", rig_findings(&s->rig), "");

    queue(s, NULL, "append", to + 4, 1);
    ws_stream_copy(ws_legacy_stream(s->rig.device),
                   &(struct ws_copy){span_at(s, from, 0), span_at(s, to, 0), 16, 1}, call);
    rig_read(&s->rig, from, words, sizeof words[0]);
    CHECK_EQ_TEXT(t, "it has not left yet", rig_findings(&s->rig), "");
    rig_read(&s->rig, from, words, sizeof words);
    CHECK_EQ_TEXT(t, "a gap is not", rig_findings(&s->rig), "uninitialized-read 3\n");
}

/* Each thread appends its six coordinates, as decimal digits with x last. */
STAGED(coordinates_count_x_first)
{
    enum { BLOCK_THREADS = 3 * 4 * 5, THREADS = 2 * 3 * 2 * BLOCK_THREADS };
    static uint32_t words[1 + THREADS];
    uint64_t list = rig_buffer(&s->rig, sizeof words, words);
    struct ws_launch launch = {.program = s->rig.program,
                               .kernel = ptx_find_function(s->rig.module, "where"),
                               .grid = {2, 3, 2},
                               .block = {3, 4, 5},
                               .parameters = &list};
    ws_stream_launch(s->one, &launch, (struct ws_host_call){.name = "launch"});
    rig_run(&s->rig);
    for (uint32_t i = 0; i < THREADS && !t->failures; i++) {
        uint32_t block = i / BLOCK_THREADS, thread = i % BLOCK_THREADS;
        uint32_t want = block / 6 * 100000 + block / 2 % 3 * 10000 + block % 2 * 1000 + thread / 12 * 100 +
                        thread / 3 % 4 * 10 + thread % 3;
        CHECK_EQ(t, "coordinates", word_at(s, list)[1 + i], want);
    }
}

TEST_MAIN(TEST_CASE(test_a_mark_holds_up_another_stream),
          TEST_CASE(test_the_legacy_stream_orders_blocking_streams),
          TEST_CASE(test_waiting_for_later_work_of_one_stream), TEST_CASE(test_the_host_ends_a_stall),
          TEST_CASE(test_marks_tell_the_time), TEST_CASE(test_a_fault_lasts_until_a_reset),
          TEST_CASE(test_copies_carry_what_is_undefined), TEST_CASE(test_coordinates_count_x_first))
