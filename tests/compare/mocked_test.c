/* `warpsim compare` with a stand-in for the driver, which can be given the faults that a real one rarely has.
 */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/compare/comparing.h"
#include "tools/capsule/file.h"
#include "tools/explanations.h"

#define SOUND WORDS("MOCK_WHEN=never")
#define BROKEN_XOR "MOCK_FROM=xor.b32", "MOCK_TO=or.b32"

static struct outcome compare_kernel(struct test *t, const char *kernel, const char *buffer,
                                     const char *const *mock)
{
    return compare(t, (struct comparing){.words = WORDS(KERNELS, "--kernel", kernel, "--block", "64", "--arg",
                                                        buffer, "--gpu-seconds", "1"),
                                         .mock = mock});
}

static void test_causes(struct test *t)
{
    const struct {
        const char *kernel, *const *mock, *cause, *says, *narrowed_to;
    } rows[] = {
        {"integers", WORDS(BROKEN_XOR), "unexplained",
         "element 0 of argument 0 is 87 on the GPU and 86 in the simulator", "xor.b32"},
        {"integers", WORDS(BROKEN_XOR, "MOCK_WHEN=optimised"), "compiler",
         "optimises at level 0, and is then the simulator's", "xor.b32"},
        {"integers", WORDS(BROKEN_XOR, "MOCK_WHEN=uninstrumented"), "unexplained",
         "vanishes in an instrumented copy", NULL},
        {"shuffled", WORDS("MOCK_FROM=.down.", "MOCK_TO=.bfly."), "unexplained",
         "no computation that was logged differs", "shfl.sync.down"},
        {"talker", WORDS("MOCK_FROM=%r1, 100", "MOCK_TO=%r1, 101"), "unexplained",
         "only the GPU prints \"164\"", "%r1, 100"},
        {"checked", WORDS("MOCK_FROM=%r1, 1000", "MOCK_TO=%r1, 7", "MOCK_WHEN=optimised"), "compiler",
         "the launch traps on the GPU, and finishes in the simulator", NULL},
        {"undefined", WORDS("MOCK_FROM=ld.shared.u32 %r2, [never]", "MOCK_TO=mov.u32 %r2, 9"), "undefined",
         "computed from memory or a register that was never written", NULL},
        {"integers",
         WORDS("MOCK_FROM=[%rd1], %r3;", "MOCK_TO=[%rd1], %r3; spin: bra spin;", "MOCK_WHEN=optimised"),
         "compiler", "does not end in time on the GPU", NULL},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct outcome run = compare_kernel(t, rows[i].kernel, "u32[64]=iota", rows[i].mock),
                       mismatch = first_mismatch(&run);
        CHECK_STATUS(t, rows[i].says, &run, WS_EXIT_FINDINGS);
        CHECK_CONTAINS(t, rows[i].kernel, run.err, rows[i].says);
        CHECK_EQ_TEXT(t, run.err, report_string(&mismatch, "cause"), rows[i].cause);
        const char *last_site =
            ws_arena_printf(&t->arena, "sites.%d.ptx_line", (int)report_count(&mismatch, "sites") - 1);
        if (rows[i].narrowed_to)
            CHECK_EQ(t, run.err, report_number(&mismatch, last_site),
                     line_holding(t, KERNELS_PATH, rows[i].narrowed_to));
        run = compare_kernel(t, rows[i].kernel, "u32[64]=iota", SOUND);
        CHECK_STATUS(t, "with a sound GPU", &run, 0);
    }
}

/* The mock's fault goes with the `.rn` that forbids fusing, since it then no longer finds its text. */
static void test_rounding_needs_a_product(struct test *t)
{
    static const char *const rows[][2] = {{"mul.f32 %f, %f, %f;", "rounding"}, {"", "compiler"}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        const char *ptx = ws_arena_printf(&t->arena,
                                          ".version 8.0\n.target sm_90\n.address_size 64\n"
                                          ".global .f32 sum = 3.0;\n"
                                          ".entry k() { .reg .f32 %%f; ld.global.f32 %%f, [sum]; %s\n"
                                          "    add.f32 %%f, %%f, 1.0; st.global.f32 [sum], %%f; }\n",
                                          rows[i][0]);
        const char *file = write_test_file(t, temporary_folder(t), "sum.ptx", ptx);
        struct outcome run =
            compare(t, (struct comparing){.words = WORDS(file, "--block", "1"),
                                          .mock = WORDS("MOCK_FROM=add.f32", "MOCK_TO=sub.f32")});
        CHECK_EQ_TEXT(t, run.err, report_string(&run, "findings.0.cause"), rows[i][1]);
    }
}

/* Order explains the list, but not a wrong value in it. */
static void test_order_hides_no_wrong_instruction(struct test *t)
{
    const char *const *words = WORDS(KERNELS, "--kernel", "tickets", "--grid", "8", "--block", "1", "--arg",
                                     "u32[9]=zeros", "--allow", "order");
    struct outcome run =
        compare(t, (struct comparing){.words = words, .mock = WORDS("MOCK_SCHEDULE=reverse1-0")});
    CHECK_STATUS(t, "order alone", &run, 0);
    CHECK_CONTAINS(t, "order alone", run.err, "the simulator's result changes there under schedule reverse1");
    run = compare(
        t, (struct comparing){.words = words,
                              .mock = WORDS("MOCK_FROM=%rd2, %r2, 4, %rd0", "MOCK_TO=%rd2, %r2, 0, %rd0")});
    CHECK_STATUS(t, "a wrong address", &run, WS_EXIT_FINDINGS);
}

static void test_hanging_kernel_is_not_sent(struct test *t)
{
    const char *log = ws_arena_printf(&t->arena, "%s/launches", temporary_folder(t));
    const char *const *mock = WORDS(ws_arena_printf(&t->arena, "MOCK_LAUNCHES=%s", log));
    struct outcome run = compare_kernel(t, "waiter", "u32[64]=zeros", mock);
    CHECK_STATUS(t, "a deadlock", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "is said", run.err, "so it was not sent to the GPU");
    CHECK(t, "and is partial", json_is_true(report_at(&run, "partial")));
    CHECK(t, "no launch", access(log, F_OK) != 0);
    run = compare_kernel(t, "waiter", "u32[64]=random(1,9)", mock);
    CHECK_STATUS(t, "its twin", &run, 0);
    CHECK_EQ_TEXT(t, "is sent once", read_test_file(t, log), "waiter\n");
}

/* Block 1 waits for ever if it comes first, which it does not in the plain order. */
static void test_hang_under_another_schedule_is_not_sent(struct test *t)
{
    const char *file = write_test_file(t, temporary_folder(t), "early.ptx",
                                       ".version 8.0\n.target sm_90\n.address_size 64\n"
                                       ".global .u32 count;\n"
                                       ".entry early() {\n"
                                       "    .reg .b32 %r<2>; .reg .pred %p;\n"
                                       "    mov.u32 %r0, %ctaid.x;\n"
                                       "    atom.global.add.u32 %r1, [count], 1;\n"
                                       "    setp.gt.u32 %p, %r0, %r1;\n"
                                       "    wait: @%p bra wait;\n"
                                       "}\n");
    static const char *const rows[][2] = {{"reverse", "it hung in the program"}, {"plain", "1 agreed"}};
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        const char *const *words = WORDS(file, "--grid", "2", "--block", "1", "--scheduler", rows[i][0]);
        CHECK_CONTAINS(t, rows[i][0], compare(t, (struct comparing){.words = words, .mock = SOUND}).err,
                       rows[i][1]);
    }
}

static void test_no_gpu(struct test *t)
{
    struct outcome run = compare_kernel(t, "integers", "u32[64]=iota", WORDS("MOCK_NO_DEVICE=1"));
    CHECK_STATUS(t, "status", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "reason", report_string(&run, "errors.0.message"), "there is no GPU to compare with");
    run = compare_kernel(t, "integers", "u32[64]=iota", WORDS("MOCK_FROM=xor.b32", "MOCK_TO=xor.b33"));
    CHECK_STATUS(t, "a GPU that refuses", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "a GPU that refuses", run.err, "the mock GPU cannot run launch 0, of `integers`");
}

static void test_sarif(struct test *t)
{
    const char *path = ws_arena_printf(&t->arena, "%s/report.sarif", temporary_folder(t));
    struct outcome run =
        compare(t, (struct comparing){.words = WORDS(KERNELS, "--kernel", "integers", "--block", "1", "--arg",
                                                     "u32[1]=0", "--report", path),
                                      .mock = WORDS(BROKEN_XOR)});
    read_report(t, &run, path);
    CHECK_EQ_TEXT(t, "rule", report_string(&run, "runs.0.results.0.ruleId"), "mismatch");
    CHECK_EQ_TEXT(t, "cause", report_string(&run, "runs.0.results.0.properties.cause"), "unexplained");
    CHECK_CONTAINS(t, "element", report_string(&run, "runs.0.results.0.message.text"),
                   "element 0 of argument 0");
}

static const char *capture_integers(struct test *t)
{
    const char *folder = temporary_folder(t);
    struct outcome run = WARPSIM(t, "capture", KERNELS, "--kernel", "integers", "--block", "64", "--arg",
                                 "u32[64]=iota", "-o", folder);
    const char *listed = run_command(t, (struct command){.words = WORDS("ls", folder)}).out;
    CHECK_STATUS(t, "capture", &run, 0);
    return ws_arena_printf(&t->arena, "%s/%.*s", folder, (int)strcspn(listed, "\n"), listed);
}

static void test_capsule_as_target(struct test *t)
{
    struct outcome run =
        compare(t, (struct comparing){.words = WORDS(capture_integers(t)), .mock = WORDS(BROKEN_XOR)});
    CHECK_STATUS(t, "compare", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "narrowed", run.err, "`xor.b32 %r3, %r2, 85` has %r3 = 0x57 on the GPU");
}

/* A texture has outlived its array, and a buffer's type is one that has no bytes. */
static void test_capsule_with_leftovers(struct test *t)
{
    const char *path = capture_integers(t);
    struct ws_capsule capsule = {0};
    struct ws_error error;
    if (CHECK_EQ(t, "loads", ws_capsule_load(&capsule, path, &error), WS_OK)) {
        struct ws_capsule_memory *buffer = WS_VEC_LAST(&capsule.memory);
        struct ws_texture_image freed = {
            .address = buffer->address + (64 << 20), .format = {WS_CHANNEL_FLOAT, 32, 1, false}, .width = 4};
        WS_VEC_PUSH(&capsule.textures, (struct ws_capsule_texture){1, {WS_OBJECT_TEXTURE, .image = freed}});
        buffer->element = "b1";
        CHECK_EQ(t, "saves", ws_capsule_save(&capsule, path, &error), WS_OK);
    }
    ws_capsule_free(&capsule);
    struct outcome run = compare(t, (struct comparing){.words = WORDS(path), .mock = SOUND});
    CHECK_CONTAINS(t, "a sound GPU", run.err, "1 agreed, 0 differed");
    run = compare(t, (struct comparing){.words = WORDS(path), .mock = WORDS(BROKEN_XOR)});
    CHECK_CONTAINS(t, "as it was stored", run.err, "is 87 on the GPU and 86 in the simulator");
}

/* Its variables and its virtual tables hold the addresses of another process, on another GPU. */
static void test_capsule_from_a_gpu(struct test *t)
{
    struct outcome run = compare(
        t, (struct comparing){.words = WORDS("tests/capsule/inputs/gpu_collect.capsule"), .mock = SOUND});
    CHECK_STATUS(t, "status", &run, 0);
    CHECK_CONTAINS(t, "tally", run.err, "which ran the shipped code: 1 agreed, 0 differed");
}

static const char *pointers_program(struct test *t)
{
    return compile_cuda(t, "tests/compare/inputs/pointers.cu", WORDS("-arch=sm_90"));
}

/* The second run has other host addresses, and other bytes in its padding. */
static void test_pointers_carry_over(struct test *t)
{
    const char *program = pointers_program(t),
               *recording = ws_arena_printf(&t->arena, "%s/pointers.gpu", temporary_folder(t));
    if (!program)
        return;
    const struct outcome runs[] = {
        compare(t, (struct comparing){.words = WORDS("--record", recording, program), .mock = SOUND}),
        compare(t, (struct comparing){.words = WORDS("--against", recording, program)}),
    };
    for (size_t i = 0; i < ARRAY_LEN(runs); i++) {
        CHECK_STATUS(t, "status", &runs[i], 0);
        CHECK_EQ_TEXT(t, "the program's output, once", runs[i].out, "sum 140\nresult 622\n");
        CHECK_CONTAINS(t, "tally", runs[i].err, "8 agreed, 0 differed");
        CHECK_CONTAINS(t, "the heap", runs[i].err, "`grab` calls `malloc`");
    }
}

static void test_fault_in_shipped_code(struct test *t)
{
    const char *program = pointers_program(t);
    if (!program)
        return;
    struct outcome run = compare(
        t, (struct comparing){.words = WORDS("--kernel", "measure", program),
                              .mock = WORDS("MOCK_FROM=add.s32", "MOCK_TO=sub.s32", "MOCK_WHEN=shipped")});
    CHECK_STATUS(t, "status", &run, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, run.err, report_string(&run, "findings.0.cause"), "compiler");
    CHECK_CONTAINS(t, "variable", run.err, "element 0 of `total`");
    CHECK_CONTAINS(t, "evidence", run.err, "only the shipped machine code");
    CHECK_CONTAINS(t, "selection", run.err, "compared 1 launch ");
    CHECK_EQ(t, "line", report_number(&run, "findings.0.sites.0.line"),
             line_holding(t, WS_SOURCE_DIR "/tests/compare/inputs/pointers.cu", "total += shape"));
}

static struct outcome run_example(struct test *t, const struct ws_explanation *topic, const char *source)
{
    const char *folder = temporary_folder(t), *words = topic->command + strlen("warpsim ");
    write_test_file(t, folder, "example.cu", source);
    const char *script = ws_arena_printf(&t->arena, "exec \"$0\" %.*s", (int)strcspn(words, "\n"), words);
    return run_command(t, (struct command){.words = WORDS("sh", "-c", script, WARPSIM_PATH),
                                           .folder = folder,
                                           .environment = WORDS("WARPSIM_CACHE=cache",
                                                                "MOCK_SCHEDULE=reverse1-0", MOCK_LIBRARY)});
}

static void test_explained_example_is_true(struct test *t)
{
    struct ws_explanation topic;
    unsigned examples = 0;
    if (!test_needs_nvcc(t))
        return;
    for (size_t position = 0; ws_next_explanation(&t->arena, &position, &topic);) {
        if (!ws_starts_with(topic.command, "warpsim compare"))
            continue;
        struct outcome wrong = run_example(t, &topic, topic.wrong),
                       repaired = run_example(t, &topic, topic.repaired);
        CHECK_CONTAINS(t, "wrong", wrong.err, "error[mismatch]");
        CHECK_STATUS(t, "repaired", &repaired, 0);
        examples++;
    }
    CHECK_EQ(t, "examples", examples, 1);
}

/* The race is shown before the launch goes to the GPU, which then hangs. */
static void test_interrupt(struct test *t)
{
    struct outcome run = run_command(
        t, (struct command){.words = WORDS(WARPSIM_PATH, "compare", KERNELS, "--kernel", "racy", "--block",
                                           "256", "--arg", "u32[256]=iota", "--gpu-seconds", "100"),
                            .environment =
                                WORDS(MOCK_LIBRARY, "MOCK_FROM=bar.sync 0;", "MOCK_TO=spin: bra spin;"),
                            .seconds = 30,
                            .signal = SIGTERM,
                            .signal_after = "error[race]"});
    CHECK_STATUS(t, "status", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "summary", run.err, "(partial: interrupted by SIGTERM)");
}

TEST_MAIN(TEST_CASE(test_causes), TEST_CASE(test_rounding_needs_a_product),
          TEST_CASE(test_order_hides_no_wrong_instruction), TEST_CASE(test_hanging_kernel_is_not_sent),
          TEST_CASE(test_hang_under_another_schedule_is_not_sent), TEST_CASE(test_no_gpu),
          TEST_CASE(test_sarif), TEST_CASE(test_capsule_as_target), TEST_CASE(test_capsule_with_leftovers),
          TEST_CASE(test_capsule_from_a_gpu), TEST_CASE(test_pointers_carry_over),
          TEST_CASE(test_fault_in_shipped_code), TEST_CASE(test_explained_example_is_true),
          TEST_CASE(test_interrupt))
