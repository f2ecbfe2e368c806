/* Races between launches, copies and fills. What is expected comes from the PTX ISA, "API synchronization".
 */
#include "tests/check/stage.h"

enum { THREADS = 32, BYTES = 4096 };

#define WRITE_ALL "st.global.u32 [%mine], %id;"
#define READ_ALL "ld.global.u32 %v, [%mine];"

/* A launch if it has code, else a transfer of rows of `data`. */
struct work {
    const char *code;
    enum { FILL, COPY_IN, COPY_OUT } transfer;
    uint64_t start, width, height, pitch;
};

enum link { UNLINKED, ONE_STREAM, EVENT, LEGACY, HOST_WAIT, LINK_COUNT };

static void queue(struct stage *stage, struct ws_stream *stream, const struct work *work)
{
    static uint8_t host[BYTES];
    struct ws_span rows = {stage->data, stage->data->address + work->start, work->pitch};
    struct ws_span host_rows = {NULL, (uintptr_t)host, work->pitch};
    struct ws_host_call call = {.name = work->transfer == FILL ? "cudaMemsetAsync" : "cudaMemcpyAsync"};
    if (work->code)
        stage_launch(stage, stream, work->code, 1, THREADS);
    else if (work->transfer == FILL)
        ws_stream_fill(stream, &(struct ws_fill){rows, work->width, work->height, 7}, call);
    else if (work->transfer == COPY_IN)
        ws_stream_copy(stream, &(struct ws_copy){rows, host_rows, work->width, work->height}, call);
    else
        ws_stream_copy(stream, &(struct ws_copy){host_rows, rows, work->width, work->height}, call);
    stage_run(stage);
}

static const char *causes_of(struct test *t, const struct work *first, const struct work *second,
                             enum link link)
{
    struct stage stage;
    stage_open(&stage, t, BYTES);
    struct ws_stream *one = ws_stream_create(stage.device, link == LEGACY);
    struct ws_stream *other = link == ONE_STREAM ? one : ws_legacy_stream(stage.device);
    queue(&stage, one, first);

    struct ws_mark *mark = ws_stream_mark(one);
    stage_run(&stage);
    if (link == EVENT)
        ws_stream_wait(other, mark);
    if (link == HOST_WAIT)
        ws_host_observe(mark);
    ws_mark_release(mark);

    queue(&stage, other, second);
    const char *causes = stage_causes(&stage);
    stage_close(&stage);
    return causes;
}

static void test_constant_memory(struct test *t)
{
    for (int is_ordered = 0; is_ordered < 2; is_ordered++) {
        struct stage stage;
        stage_open(&stage, t, BYTES);
        stage.data = ws_device_allocate(
            stage.device, &(struct ws_memory_request){.kind = WS_MEMORY_CONSTANT, .size = BYTES});
        struct ws_stream *one = ws_stream_create(stage.device, false);
        queue(&stage, one, &(struct work){.code = "ld.u32 %v, [%mine];"});
        queue(&stage, is_ordered ? one : ws_legacy_stream(stage.device),
              &(struct work){.transfer = COPY_IN, .width = 4, .height = 1});
        CHECK_EQ_TEXT(t, "a copy to a constant that a kernel reads", stage_causes(&stage),
                      is_ordered ? "" : "stream");
        stage_close(&stage);
    }
}

static void test_pairs(struct test *t)
{
    static const struct {
        const char *name;
        struct work first, second;
        bool conflict;
    } cases[] = {
        {"kernels", {.code = WRITE_ALL}, {.code = READ_ALL}, true},
        {"kernels that read", {.code = READ_ALL}, {.code = READ_ALL}, false},
        {"kernels with atomics",
         {.code = "red.add.u32 [%data], 1;"},
         {.code = "red.add.u32 [%data], 2;"},
         false},
        {"kernels side by side", {.code = WRITE_ALL}, {.code = "st.global.u32 [%mine+128], 1;"}, false},
        {"a fill and a kernel", {NULL, FILL, 127, 1, 1, 1}, {.code = READ_ALL}, true},
        {"a fill next to a kernel", {NULL, FILL, 128, 64, 1, 64}, {.code = WRITE_ALL}, false},
        {"a copy in and an atomic", {NULL, COPY_IN, 0, 4, 1, 4}, {.code = "red.add.u32 [%data], 1;"}, true},
        {"a copy out and a reader", {NULL, COPY_OUT, 0, 128, 1, 128}, {.code = READ_ALL}, false},
        {"a copy out and a writer", {NULL, COPY_OUT, 0, 128, 1, 128}, {.code = WRITE_ALL}, true},
        {"two copies in", {NULL, COPY_IN, 0, 101, 1, 101}, {NULL, COPY_IN, 100, 8, 1, 8}, true},
        {"two copies out", {NULL, COPY_OUT, 0, 101, 1, 101}, {NULL, COPY_OUT, 100, 8, 1, 8}, false},
        {"rows between rows", {NULL, FILL, 0, 8, 9, 16}, {NULL, COPY_OUT, 8, 8, 9, 16}, false},
        {"rows that drift into rows", {NULL, FILL, 0, 8, 9, 16}, {NULL, COPY_OUT, 8, 4, 9, 17}, true},
        {"a thread between rows", {NULL, FILL, 0, 8, 9, 16}, {.code = AS(2, READ_ALL)}, false},
        {"a thread in the last row", {NULL, FILL, 0, 8, 3, 16}, {.code = AS(9, READ_ALL)}, true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        for (enum link link = 0; link < LINK_COUNT; link++) {
            const char *want = cases[i].conflict && link == UNLINKED ? "stream" : "";
            const char *label = ws_arena_printf(&t->arena, "%s, link %d", cases[i].name, link);
            CHECK_EQ_TEXT(t, label, causes_of(t, &cases[i].first, &cases[i].second, link), want);
            CHECK_EQ_TEXT(t, label, causes_of(t, &cases[i].second, &cases[i].first, link), want);
        }
    }
}

/* The second launch follows the first, but the third follows neither. */
static void test_history_outlives_later_launches(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, BYTES);
    struct ws_stream *one = ws_stream_create(stage.device, false),
                     *other = ws_stream_create(stage.device, false);
    queue(&stage, one, &(struct work){.code = WRITE_ALL});
    queue(&stage, one, &(struct work){.code = READ_ALL});
    queue(&stage, other, &(struct work){.code = READ_ALL});
    CHECK_EQ_TEXT(t, "causes", stage_causes(&stage), "stream");
    stage_close(&stage);
}

/* Causality order runs through stream order and flags alike. */
static void test_flags_order_streams(struct test *t)
{
    static const struct {
        const char *signal, *causes;
    } cases[] = {
        {AS(0, "st.relaxed.gpu.u32 [%flag], 1;"), "stream stream"},
        {AS(0, "st.release.gpu.u32 [%flag], 1;"), ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct stage stage;
        stage_open(&stage, t, BYTES);
        struct ws_stream *one = ws_stream_create(stage.device, false),
                         *other = ws_stream_create(stage.device, false);
        queue(&stage, one, &(struct work){.code = WRITE_ALL});
        queue(&stage, one, &(struct work){.code = cases[i].signal});
        queue(&stage, other, &(struct work){.code = AS(0, UNTIL(1, "ld.acquire.gpu.u32 %f, [%flag]"))});
        queue(&stage, other, &(struct work){.code = READ_ALL});
        queue(&stage, other, &(struct work){NULL, COPY_OUT, 0, 128, 1, 128});
        CHECK_EQ_TEXT(t, cases[i].signal, stage_causes(&stage), cases[i].causes);
        stage_close(&stage);
    }
}

/* A launch acquires from its own stream, and with that from the other. The launch after it inherits both. */
static void test_sequence_of_two_streams(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, BYTES);
    struct ws_stream *one = ws_stream_create(stage.device, false),
                     *other = ws_stream_create(stage.device, false);
    queue(&stage, one,
          &(struct work){.code = WRITE_ALL "bar.sync 0;" AS(0, "red.release.gpu.add.u32 [%flag], 1;")});
    queue(&stage, other, &(struct work){.code = AS(0, "red.release.gpu.add.u32 [%flag], 1;")});
    queue(&stage, other, &(struct work){.code = AS(0, UNTIL(2, "ld.acquire.gpu.u32 %f, [%flag]"))});
    queue(&stage, other, &(struct work){.code = READ_ALL});
    CHECK_EQ_TEXT(t, "the reader", stage_causes(&stage), "");
    queue(&stage, one, &(struct work){.code = "st.global.u32 [%mine], 77;"});
    CHECK_EQ_TEXT(t, "a writer that knows of no reader", stage_causes(&stage), "stream");
    stage_close(&stage);
}

/* A repeated copy stands for the earlier ones of its stream, but for no other. */
static void test_repeated_copies(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, BYTES);
    struct ws_stream *one = ws_stream_create(stage.device, false),
                     *other = ws_stream_create(stage.device, false);
    const struct work copy = {NULL, COPY_OUT, 0, 128, 1, 128};
    for (unsigned i = 0; i < 6; i++)
        queue(&stage, i < 3 ? one : other, &copy);
    queue(&stage, other, &(struct work){.code = AS(0, WRITE_ALL)});
    if (CHECK_EQ_TEXT(t, "causes", stage_causes(&stage), "stream"))
        CHECK_EQ(t, "count", stage.findings.all.items[0]->count, 1);
    stage_close(&stage);
}

/* A launch that repeats an earlier one takes its place. Each row is a round of two kernels. */
static void test_repeated_launches(struct test *t)
{
#define FAR_APART(access) "mul.lo.u32 %a, %id, %id; mad.wide.u32 %d, %a, 4, %data;" access
    static const struct {
        const char *name, *first, *second, *last;
        const char *causes;
    } cases[] = {
        {"the first kernel's bytes", WRITE_ALL, "ld.global.u32 %v, [%mine+1024];", READ_ALL, "stream"},
        {"the second's", READ_ALL, "ld.global.u32 %v, [%mine+1024];", "st.global.u32 [%mine+1024], 1;",
         "stream"},
        {"bytes of neither", WRITE_ALL, "ld.global.u32 %v, [%mine+1024];", "st.global.u32 [%mine+512], 1;",
         ""},
        {"scattered bytes", FAR_APART("ld.global.u32 %v, [%d];"), FAR_APART("ld.global.u32 %v, [%d+8];"),
         AS(0, "st.global.u32 [%data+3852], 1;"), "stream"},
        {"between scattered bytes", FAR_APART("ld.global.u32 %v, [%d];"),
         FAR_APART("ld.global.u32 %v, [%d+8];"), AS(0, "st.global.u32 [%data+3848], 1;"), ""},
        {"a launch that has moved on is no repeat",
         "ld.global.u32 %a, [%flag]; mad.wide.u32 %d, %a, 128, %mine; st.global.u32 [%d], 1;",
         AS(0, "red.add.u32 [%flag], 1;"), READ_ALL, "stream"},
    };
    enum { ROUNDS = 20 };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct stage stage;
        stage_open(&stage, t, BYTES);
        const struct ws_launch round[] = {stage_prepare(&stage, cases[i].first, 1, THREADS),
                                          stage_prepare(&stage, cases[i].second, 1, THREADS)};
        for (unsigned launch = 0; launch < 2 * ROUNDS; launch++) {
            stage_queue(&stage, NULL, round[launch % 2]);
            stage_run(&stage);
        }
        queue(&stage, ws_stream_create(stage.device, false), &(struct work){.code = cases[i].last});
        CHECK_EQ_TEXT(t, cases[i].name, stage_causes(&stage), cases[i].causes);
        stage_close(&stage);
    }
}

TEST_MAIN(TEST_CASE(test_repeated_launches), TEST_CASE(test_constant_memory),
          TEST_CASE(test_sequence_of_two_streams), TEST_CASE(test_repeated_copies), TEST_CASE(test_pairs),
          TEST_CASE(test_history_outlives_later_launches), TEST_CASE(test_flags_order_streams))
