/* `run --trace`, through the command. What a line should say follows from the kernel's text. */
#include <string.h>

#include "base/text.h"
#include "tests/command.h"

/* Line 1 is the header. Lanes 0 to 3 of each warp store, and all then add to a counter. */
static const char kernel[] =
    ".version 9.0 .target sm_90 .address_size 64\n"
    ".global .u32 counter;\n"
    ".entry k(.param .u64 out) {\n"
    ".shared .align 4 .b8 cells[32]; .reg .b32 %r<5>; .reg .b64 %rd<2>; .reg .pred %p;\n"
    "mov.u32 %r1, %laneid;\n"
    "setp.lt.u32 %p, %r1, 4;\n"
    "mov.u32 %r2, cells;\n"
    "mad.lo.s32 %r2, %r1, 4, %r2;\n"
    "@%p st.volatile.shared.f32 [%r2+8], 0f7F800000;\n"
    "bar.sync 0;\n"
    "atom.global.add.u32 %r3, [counter], 2;\n"
    "shfl.sync.idx.b32 %r4, %r1, 5, 31, -1;\n"
    "ld.param.u64 %rd1, [out];\n"
    "ld.global.v2.u32 {%r3, %r4}, [%rd1+8];\n"
    "ret;\n"
    "}\n";

enum { INSTRUCTIONS = 11, WARPS = 2 * 3 * 2 };

static struct outcome trace(struct test *t, const char *const *options)
{
    const char *folder = temporary_folder(t),
               *words[32] = {"run", "k.ptx", "--grid", "2,3", "--block", "64", "--checks", "none"};
    size_t count = 8;
    write_test_file(t, folder, "k.ptx", kernel);
    words[count++] = "--arg";
    words[count++] = "u32[4]=iota";
    while (*options)
        words[count++] = *options++;
    return run_warpsim(t, (struct command){.words = words, .folder = folder});
}

static int64_t count_of(const char *text, const char *part)
{
    int64_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void test_text(struct test *t)
{
    static const char *const lines[] = {
        "launch 0: k, grid 2,3,1, block 64,1,1\n",
        "launch 0 block 0,0,0 warp 0 ffffffff k.ptx:5: mov.u32 %r1, %laneid | %r1 = [lanes 0-31: 0, 1, ..., 31]\n",
        "k.ptx:6: setp.lt.u32 %p, %r1, 4 | %p = [lanes 0-3: true; lanes 4-31: false]\n",
        "warp 1 0000000f/ffffffff k.ptx:9: @%p st.volatile.shared.f32 [%r2+8], 0f7F800000 | write shared [",
        "0f7F800000 | write shared [lanes 0-3: cells[2], cells[3], ..., cells[5]] at 0x",
        " <- inf\n",
        "k.ptx:10: bar.sync 0\n",
        "[counter], 2 | atomic global counter at 0x",
        " <- 2 | %r3 = [lanes 0-31: 0, 2, ..., 62]\n",
        "5, 31, -1 | %r4 = 5\n",
        "[%rd1+8] | read global param0[2] at 0x",
        " | %r3 = 2, %r4 = 3\n",
        "launch 0 block 1,2,0 warp 1 ffffffff k.ptx:15: ret\n",
    };
    struct outcome outcome = trace(t, WORDS("--trace"));
    CHECK_STATUS(t, "traced", &outcome, 0);
    for (size_t i = 0; i < ARRAY_LEN(lines); i++)
        CHECK_CONTAINS(t, "a line", outcome.err, lines[i]);
    CHECK_EQ(t, "lines", count_of(outcome.err, " k.ptx:"), WARPS * INSTRUCTIONS);
}

static void test_filters(struct test *t)
{
    static const struct {
        const char *first, *second;
        int lines;
    } cases[] = {
        {"block=4", "warp=1", INSTRUCTIONS},      {"block=1,2", "block=0-1", 3 * 2 * INSTRUCTIONS},
        {"line=5-6", "line=k.ptx:15", 3 * WARPS}, {"line=other.ptx:5", "launch=0", 0},
        {"kind=access", "kernel=k*", 3 * WARPS},  {"kind=sync", "kind=branch", 3 * WARPS},
        {"kind=read", "kind=atomic", 2 * WARPS},  {"op=mov", "op=*.f32", 3 * WARPS},
        {"op=ld.global", "op=ma", WARPS},         {"space=global", "variable=c*", WARPS},
        {"space=shared", "warp=0", WARPS / 2},    {"launch=1-9", "kernel=k", 0},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome =
            trace(t, WORDS("--trace-only", cases[i].first, "--trace-only", cases[i].second));
        CHECK_STATUS(t, cases[i].first, &outcome, 0);
        CHECK_EQ(t, cases[i].first, count_of(outcome.err, " k.ptx:"), cases[i].lines);
        CHECK_EQ(t, cases[i].first, count_of(outcome.err, "the trace is empty"), cases[i].lines == 0);
    }
    struct outcome mangled = WARPSIM(t, "run", "ptx_samples/flip.ptx", "--arg", "f32[64]", "--arg", "f32[64]",
                                     "--trace-only", "kernel=_Z4flipPKfPf");
    CHECK_CONTAINS(t, "a mangled name", mangled.err, "launch 0: flip(");
}

/* The lines become the outcome's report, as one array. */
static void read_json_lines(struct test *t, const char *path, struct outcome *outcome)
{
    char *array = ws_arena_printf(&t->arena, "[%s", read_test_file(t, path));
    for (char *end = array; (end = strchr(end, '\n'));)
        *end = end[1] ? ',' : ']';
    read_report(t, outcome, write_test_file(t, temporary_folder(t), "lines.json", array));
}

static void test_json(struct test *t)
{
    static const struct {
        const char *path, *json;
    } members[] = {
        {"0",
         "{\"version\":1,\"type\":\"launch\",\"process\":0,\"launch\":0,\"kernel\":\"k\",\"grid\":[2,3,1],"
         "\"block\":[64,1,1]}"},
        {"5.version", "1"},
        {"5.block", "[1,1,0]"},
        {"5.active", "4294967295"},
        {"5.lanes", "15"},
        {"5.file", "null"},
        {"5.ptx_line", "9"},
        {"5.access.kind", "\"write\""},
        {"5.access.size", "4"},
        {"5.access.places.3.variable", "\"cells\""},
        {"5.access.places.3.offset", "20"},
        {"5.access.stored", "[[\"inf\",\"inf\",\"inf\",\"inf\"]]"},
        {"10.access.size", "8"},
        {"10.results.1.register", "\"%r4\""},
        {"10.results.1.values.31", "3"},
    };
    const char *path = ws_arena_printf(&t->arena, "%s/log.jsonl", temporary_folder(t));
    struct outcome outcome =
        trace(t, WORDS("--trace-file", path, "--trace-only", "block=3", "--trace-only", "warp=0"));
    CHECK_STATUS(t, "traced", &outcome, 0);
    read_json_lines(t, path, &outcome);
    CHECK_EQ(t, "lines", json_array_size(outcome.report), 1 + INSTRUCTIONS);
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        json_t *wanted = json_loads(members[i].json, JSON_DECODE_ANY, NULL);
        CHECK(t, members[i].path, json_equal(report_at(&outcome, members[i].path), wanted));
        json_decref(wanted);
    }
}

/* Each block fetches in[1], stores `tile` to in[4] on, and reads the `tile` of the other. */
static const char copying_kernel[] =
    ".version 9.0 .target sm_90 .address_size 64\n"
    ".entry k(.param .u64 in) .reqnctapercluster 2 {\n"
    ".shared .align 16 .u32 tile[4]; .reg .b32 %r; .reg .b64 %in;\n"
    "ld.param.u64 %in, [in];\n"
    "cp.async.ca.shared.global [tile+8], [%in+4], 4;\n"
    "cp.async.wait_all;\n"
    "cp.async.bulk.global.shared::cta.bulk_group [%in+16], [tile], 16;\n"
    "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;\n"
    "barrier.cluster.arrive; barrier.cluster.wait;\n"
    "mov.u32 %r, %cluster_ctarank; xor.b32 %r, %r, 1; mapa.shared::cluster.u32 %r, tile, %r;\n"
    "ld.shared::cluster.u32 %r, [%r+8];\n"
    "ld.global.u32 %r, [%in];\n"
    "barrier.cluster.arrive; barrier.cluster.wait;\n"
    "}\n";

static void test_copies_and_clusters(struct test *t)
{
    static const struct {
        const char *filter, *format, *text;
    } cases[] = {
        {"variable=param0", "text", "| access shared tile[2] at 0x"},
        {"space=global", "text", " from global param0[1] at 0x"},
        {"variable=param0", "text", "| access shared tile[0] at 0x"},
        {"variable=tile", "text", " to global param0[4] at 0x"},
        {"variable=tile", "text", "[%r+8] | read shared tile[2] at 0x"},
        {"line=5", "json", "}],\"from\":[{\"lane\":0,\"space\":\"global\","},
    };
    const char *path = write_test_file(t, temporary_folder(t), "k.ptx", copying_kernel);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome =
            WARPSIM(t, "run", path, "--grid=2", "--block=1", "--arg=u32[8]=iota", "--checks=none",
                    "--trace-only", cases[i].filter, "--trace-format", cases[i].format);
        CHECK_STATUS(t, cases[i].filter, &outcome, 0);
        CHECK_CONTAINS(t, cases[i].filter, outcome.err, cases[i].text);
    }
}

static void test_a_texture_has_no_address(struct test *t)
{
    const char *path = write_test_file(t, temporary_folder(t), "k.ptx",
                                       ".version 9.0 .target sm_90 .address_size 64\n"
                                       ".entry k() { .reg .b32 %r; .reg .b64 %handle; mov.u64 %handle, 1;\n"
                                       "tex.1d.v4.s32.s32 {%r, %r, %r, %r}, [%handle, {0}]; }\n");
    struct outcome outcome = WARPSIM(t, "run", path, "--block=1", "--trace-only=kind=access");
    CHECK_CONTAINS(t, "the fetch", outcome.err,
                   "k.ptx:3: tex.1d.v4.s32.s32 {%r, %r, %r, %r}, [%handle, {0}]\n");
}

static void test_the_run_is_unchanged(struct test *t)
{
    static const char *const schedulers[] = {"--checks=all", "--scheduler=random", "--memory=weak"};
    for (size_t i = 0; i < ARRAY_LEN(schedulers); i++) {
        const char *words[] = {"run",
                               "ptx_samples/histogram.ptx",
                               "--grid=2",
                               "--block=64",
                               "--arg=u8[128]=random",
                               "--arg=u32[256]=zeros",
                               "--print=1",
                               schedulers[i],
                               NULL,
                               NULL};
        struct outcome plain = run_warpsim(t, (struct command){.words = words});
        words[ARRAY_LEN(words) - 2] = "--trace-file=/dev/null";
        struct outcome traced = run_warpsim(t, (struct command){.words = words});
        CHECK_STATUS(t, schedulers[i], &plain, WS_EXIT_FINDINGS);
        CHECK_EQ_TEXT(t, schedulers[i], traced.out, plain.out);
        CHECK_EQ_TEXT(t, schedulers[i], traced.report_text, plain.report_text);
    }
}

static void test_child_processes_share_the_log(struct test *t)
{
    const char *program =
        compile_cuda(t, "tests/corpus/bugs/seed1_flag_overwritten_after_continue.cu", WORDS("-arch=sm_90"));
    if (!program)
        return;
    struct outcome outcome = WARPSIM(t, "run", "--checks=none", "--trace-only=variable=weights", "sh", "-c",
                                     "\"$0\" 2>/dev/null; \"$0\"", program);
    CHECK_STATUS(t, "two children", &outcome, 0);
    CHECK_EQ(t, "the last column", count_of(outcome.err, "| read global weights[11] at"), 2);
    CHECK_EQ(t, "the second process", count_of(outcome.err, "process 1 launch 0 block 0,0,0 warp 0 00000001"),
             12);
}

static void test_a_fault_is_the_last_line(struct test *t)
{
    struct outcome outcome = WARPSIM(t, "run", "ptx_samples/flip.ptx", "--block=64", "--arg=f32[8]=iota",
                                     "--arg=f32[64]=zeros", "--trace");
    CHECK_STATUS(t, "a fault", &outcome, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "its access", outcome.err,
                   "read global [lanes 0-7: in[0], in[1], ..., in[7]; lanes 8-31: 0x");
    CHECK(t, "nothing after it", !strstr(outcome.err, "st.shared"));
}

static void test_refusals(struct test *t)
{
    static const struct {
        const char *option, *message;
    } cases[] = {
        {"--trace-file=/dev/full", "cannot write the trace to `/dev/full`: No space left on device"},
        {"--trace-file=no/such/folder", "cannot write the trace to `no/such/folder`"},
        {"--trace-format=xml", "`--trace-format` does not take `xml`"},
        {"--trace-only=lane=3", "`lane=3` is not a filter"},
        {"--trace-only=warp=3-1", "the filter `warp=` takes a number or a range"},
        {"--trace-only=block=1,2,3,4", "the filter `block=` takes"},
        {"--trace-only=line=k.ptx", "the filter `line=` takes"},
        {"--trace-only=kind=load", "the filter `kind=` takes `access`, `read`"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome = trace(t, WORDS(cases[i].option));
        CHECK_STATUS(t, cases[i].option, &outcome, WS_EXIT_CANNOT_RUN);
        CHECK_EQ(t, cases[i].option, count_of(outcome.err, cases[i].message), 1);
    }
}

TEST_MAIN(TEST_CASE(test_text), TEST_CASE(test_filters), TEST_CASE(test_json),
          TEST_CASE(test_copies_and_clusters), TEST_CASE(test_a_texture_has_no_address),
          TEST_CASE(test_the_run_is_unchanged), TEST_CASE(test_child_processes_share_the_log),
          TEST_CASE(test_a_fault_is_the_last_line), TEST_CASE(test_refusals))
