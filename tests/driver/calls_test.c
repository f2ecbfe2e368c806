/* Runs the scenarios in programs/. What those of recorded.cu should print comes from a GPU, by record.sh. */
#include <string.h>

#include "tests/command.h"

#define FOLDER WS_SOURCE_DIR "/tests/driver"
#define FLIP FOLDER "/programs/flip.cu"

static const char *build_unrecorded(struct test *t)
{
    return compile_cuda(t, FOLDER "/programs/unrecorded.cu",
                        WORDS("-x", "c++", "-lcuda", "-lnvrtc", "-lnvJitLink"));
}

static void test_abi(struct test *t)
{
    if (!test_needs_nvcc(t))
        return;
    const char *object = ws_arena_printf(&t->arena, "%s/abi.o", temporary_folder(t));
    struct outcome outcome =
        run_command(t, (struct command){.words = WORDS("nvcc", "-w", "-std=c++17", "-x", "c++", "-I.", "-c",
                                                       "tests/driver/programs/abi.cu", "-o", object)});
    CHECK_STATUS(t, "declarations", &outcome, 0);
}

static void test_recorded(struct test *t)
{
    /* The counts are of the program's failing lines, less the probes. */
    static const struct {
        const char *scenario;
        int findings;
    } cases[] = {
        {"error_texts", 0},   {"probes", 0},          {"devices", 0},        {"contexts", 0},
        {"pointers", 0},      {"copies", 0},          {"functions", 0},      {"launches", 0},
        {"libraries", 0},     {"linking", 0},         {"virtual_memory", 0}, {"graphs", 0},
        {"textures", 0},      {"mixed", 0},           {"lookups", 1},        {"bad_contexts", 14},
        {"bad_memory", 16},   {"bad_launches", 13},   {"bad_address", 1},    {"bad_modules", 12},
        {"bad_mappings", 13}, {"shared_mappings", 1},
    };
    const char *program = compile_cuda(t, FOLDER "/programs/recorded.cu", WORDS("-arch=sm_90", "-lcuda"));
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *label = cases[i].scenario;
        struct outcome outcome = WARPSIM(t, "run", "--allow-no-launches", program, label);
        CHECK_EQ_TEXT(t, label, outcome.out,
                      read_test_file(t, ws_arena_printf(&t->arena, FOLDER "/h100/%s.out", label)));
        CHECK_STATUS(t, label, &outcome, cases[i].findings ? WS_EXIT_FINDINGS : 0);
        CHECK_EQ(t, label, report_count(&outcome, "findings"), cases[i].findings);
    }
}

static void test_hazards(struct test *t)
{
    static const struct {
        const char *scenario;
        const char *kind, *message; /* NULL for a correct one. */
    } cases[] = {
        {"launches_after_unload", "api-error",
         "`cuLaunchKernel` of `add` failed with CUDA_ERROR_INVALID_HANDLE: the kernel's module was unloaded"},
        {"launches_without_context", "api-error", "this thread has no current context"},
        {"encodes_bad_map", "api-error", "`cuTensorMapEncodeTiled` failed with CUDA_ERROR_INVALID_VALUE"},
        {"frees_mapped", "api-error", "`cudaFree` failed with cudaErrorInvalidValue"},
        {"uses_unmapped", "use-after-free", ""},
        {"uses_mapped", NULL, NULL},
        {"races_streams", "race", ""},
        {"orders_streams", NULL, NULL},
    };
    const char *program = build_unrecorded(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *label = cases[i].scenario;
        struct outcome outcome = WARPSIM(t, "run", program, label);
        CHECK_STATUS(t, label, &outcome, cases[i].kind ? WS_EXIT_FINDINGS : 0);
        CHECK_EQ_TEXT(t, label, outcome.out, "");
        if (CHECK_EQ(t, label, report_count(&outcome, "findings"), cases[i].kind != NULL) && cases[i].kind) {
            CHECK_EQ_TEXT(t, label, report_string(&outcome, "findings.0.kind"), cases[i].kind);
            CHECK_CONTAINS(t, label, report_string(&outcome, "findings.0.message"), cases[i].message);
        }
    }
}

static void test_documented_answers(struct test *t)
{
    static const struct {
        const char *scenario, *device, *want;
    } cases[] = {
        {"copies_from_offsets", "h100", "--defg----------\n"},
        {"tells_capability", "gtx480", "2.0\n"}, /* It runs the PTX of a later GPU. */
    };
    const char *program = build_unrecorded(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome outcome =
            WARPSIM(t, "run", "--allow-no-launches", "--device", cases[i].device, program, cases[i].scenario);
        CHECK_STATUS(t, cases[i].scenario, &outcome, 0);
        CHECK_EQ_TEXT(t, cases[i].scenario, outcome.out, cases[i].want);
    }
}

static void test_read_only_memory_is_noted(struct test *t)
{
    const char *program = build_unrecorded(t);
    if (!program)
        return;
    struct outcome outcome = WARPSIM(t, "run", "--allow-no-launches", program, "maps_read_only");
    CHECK_STATUS(t, "no finding", &outcome, 0);
    CHECK_CONTAINS(t, "the note", outcome.err, "neither stopped nor reported");
}

enum sight { NO_PTX, NO_LINES, LINES, LINES_AND_TEXT };

static void check_sight(struct test *t, const char *label, const struct outcome *outcome, enum sight sight)
{
    CHECK_STATUS(t, label, outcome, sight == NO_PTX ? WS_EXIT_CANNOT_RUN : WS_EXIT_FINDINGS);
    if (sight == NO_PTX)
        CHECK_CONTAINS(t, label, outcome->err, "build the cubin with `-lineinfo`");
    else
        CHECK_EQ_TEXT(t, label, report_string(outcome, "findings.0.kind"), "race");
    if (sight >= LINES) {
        CHECK_EQ(t, label, report_number(outcome, "findings.0.sites.0.line"),
                 line_holding(t, FLIP, "the write"));
        CHECK_EQ(t, label, report_number(outcome, "findings.0.sites.1.line"),
                 line_holding(t, FLIP, "the read"));
    }
    if (sight == LINES_AND_TEXT)
        CHECK_CONTAINS(t, label, outcome->err, "// the read");
}

static void test_cubins(struct test *t)
{
    /* They run in this order, in one folder, with one cache. */
    static const struct {
        const char *script;
        enum sight sight;
    } cases[] = {
        {"$APP from_nvrtc", LINES_AND_TEXT},
        {"WARPSIM_CACHE=/dev/null $APP from_nvrtc", LINES},
        {"$APP from_nvrtc_ptx", LINES_AND_TEXT},
        {"$APP from_nvrtc_header", LINES_AND_TEXT},
        {"echo other text >'no such file.cu' && $APP from_nvrtc", LINES_AND_TEXT},
        {"$APP from_nvjitlink", LINES_AND_TEXT},
        {"$APP from_lto", LINES},
        {"KERNEL=flip.o $APP from_object", LINES_AND_TEXT},
        {"KERNEL=bare.cubin $APP from_file", NO_PTX},
        {"KERNEL=lines.cubin $APP from_file", NO_LINES},
        {"ptxas -arch sm_90 flip.ptx -o made.cubin && KERNEL=made.cubin $APP from_file", LINES_AND_TEXT},
        {"KERNEL=made.cubin $APP from_file", LINES_AND_TEXT},
    };
    const char *program = build_unrecorded(t), *folder = temporary_folder(t);
    if (!program)
        return;
    const char *const *environment =
        WORDS("KERNEL=" FLIP, "WARPSIM_CACHE=cache", ws_arena_printf(&t->arena, "APP=%s", program));
    struct outcome outcome = run_command(
        t,
        (struct command){
            .words = WORDS("sh", "-ec",
                           "nvcc -arch=sm_90 -lineinfo -dc $KERNEL; nvcc -arch=sm_90 -lineinfo -ptx $KERNEL;"
                           "sed /.loc/d flip.ptx >bare.ptx; ptxas -arch sm_90 bare.ptx -o bare.cubin;"
                           "ptxas -arch sm_90 -O1 -lineinfo flip.ptx -o lines.cubin"),
            .folder = folder,
            .environment = environment});
    CHECK_STATUS(t, "files", &outcome, 0);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        outcome = run_warpsim(t, (struct command){.words = WORDS("run", "sh", "-c", cases[i].script),
                                                  .folder = folder,
                                                  .environment = environment});
        check_sight(t, cases[i].script, &outcome, cases[i].sight);
    }
}

TEST_MAIN(TEST_CASE(test_abi), TEST_CASE(test_recorded), TEST_CASE(test_hazards),
          TEST_CASE(test_documented_answers), TEST_CASE(test_read_only_memory_is_noted),
          TEST_CASE(test_cubins))
