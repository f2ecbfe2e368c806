/* Builds the programs of programs/, and plays their scenarios. */
#ifndef WS_TESTS_CUDA_SCENARIOS_H
#define WS_TESTS_CUDA_SCENARIOS_H

#include <string.h>

#include "base/vec.h"
#include "tests/command.h"

#define FOLDER WS_SOURCE_DIR "/tests/cuda"

static inline const char *source_of(struct test *t, const char *name)
{
    return ws_arena_printf(&t->arena, FOLDER "/programs/%s.cu", name);
}

/* One program with the scenarios of all these files, since nvcc spends most of its time on headers. */
static inline const char *build(struct test *t, const char *const *names, const char *flag)
{
    WS_VEC(const char *) flags = {0};
    WS_VEC_PUSH(&flags, "-arch=sm_90");
    for (; names[1]; names++) {
        WS_VEC_PUSH(&flags, "--pre-include");
        WS_VEC_PUSH(&flags, source_of(t, *names));
    }
    WS_VEC_PUSH(&flags, flag);
    WS_VEC_PUSH(&flags, NULL);
    const char *program = compile_cuda(t, source_of(t, *names), flags.items);
    WS_VEC_FREE(&flags);
    return program;
}

static inline struct outcome play(struct test *t, const char *program, const char *scenario)
{
    return run_warpsim(
        t, (struct command){.words = WORDS("run", "--allow-no-launches", program, scenario), .seconds = 60});
}

static inline struct outcome play_as_recorded(struct test *t, const char *program, const char *scenario)
{
    struct outcome outcome = play(t, program, scenario);
    CHECK_EQ_TEXT(t, scenario, outcome.out,
                  read_test_file(t, ws_arena_printf(&t->arena, FOLDER "/h100/%s.out", scenario)));
    return outcome;
}

static inline int64_t count_findings(const struct outcome *outcome, const char *field, const char *value)
{
    int64_t count = 0;
    for (int64_t i = 0; i < report_count(outcome, "findings"); i++) {
        json_t *finding = json_array_get(report_at(outcome, "findings"), i);
        count += strcmp(json_string_value(json_object_get(finding, field)), value) == 0;
    }
    return count;
}

static inline void check_silent(struct test *t, const char *label, const struct outcome *outcome)
{
    CHECK_STATUS(t, label, outcome, 0);
    CHECK_EQ(t, label, report_count(outcome, "findings"), 0);
}

static inline void check_one_finding(struct test *t, const char *label, const struct outcome *outcome,
                                     const char *kind)
{
    CHECK_STATUS(t, label, outcome, WS_EXIT_FINDINGS);
    if (CHECK_EQ(t, label, report_count(outcome, "findings"), 1))
        CHECK_EQ_TEXT(t, label, report_string(outcome, "findings.0.kind"), kind);
}

static inline void play_silently(struct test *t, const char *program, const char *const *scenarios)
{
    for (; program && *scenarios; scenarios++) {
        struct outcome outcome = play_as_recorded(t, program, *scenarios);
        check_silent(t, *scenarios, &outcome);
    }
}

#endif
