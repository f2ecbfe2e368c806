/* Graphs, captures, pools, arrays, textures, host functions and launch attributes. */
#include <stdlib.h>

#include "tests/cuda/scenarios.h"

struct recording {
    const char *scenario;
    int errors; /* The scenario's failing lines, less the probes and the echoes of an earlier failure. */
};

static const char *build_program(struct test *t)
{
    return build(t, WORDS("arrays", "captures", "disorder", "graphs", "stream_work", "textures"), NULL);
}

static void play_recordings(struct test *t, const struct recording *cases, size_t count)
{
    const char *program = build_program(t);
    for (const struct recording *c = cases; program && c < cases + count; c++) {
        struct outcome outcome = play_as_recorded(t, program, c->scenario);
        CHECK_STATUS(t, c->scenario, &outcome, c->errors ? WS_EXIT_FINDINGS : 0);
        CHECK_EQ(t, c->scenario, count_findings(&outcome, "kind", "api-error"), c->errors);
        if (!c->errors)
            CHECK_EQ(t, c->scenario, report_count(&outcome, "findings"), 0);
    }
}

static void test_as_recorded(struct test *t)
{
    static const struct recording cases[] = {
        {"graph_nodes", 0},
        {"graph_updates", 0},
        {"graph_memory", 0},
        {"graph_user_objects", 0},
        {"bad_graphs", 29},
        {"graph_conditions", 0},
        {"bad_conditions", 8},
        {"capture_forks", 0},
        {"capture_editing", 0},
        {"capture_threads", 0},
        {"bad_captures", 31},
        {"capture_modes", 16},
        {"pools", 0},
        {"bad_pools", 9},
        {"sharing", 7},
        {"host_functions", 0},
        {"bad_host_functions", 4},
        {"cluster_launches", 4},
        {"cluster_occupancy", 0},
        {"launch_attributes", 0},
        {"device_choices", 1},
        {"array_copies", 1},
        {"batched_copies", 6},
        {"array_shapes", 0},
        {"object_handles", 0},
        {"bad_arrays", 11},
        {"bad_objects", 6},
        {"texture_arrays", 0},
        {"texture_memory", 0},
        {"texture_levels", 0},
        {"surfaces", 0},
    };
    play_recordings(t, cases, ARRAY_LEN(cases));
}

/* A GPU estimates lengths and logarithms, so its level may be off by 2/256. A step may leave a cube's face.
 */
static void test_gradients(struct test *t)
{
    enum { FETCHES = 128 };
    static const struct {
        const char *shape;
        int outliers;
    } cases[] = {{"1D", 0}, {"2D", 0}, {"3D", 0}, {"cube", 16}};
    const char *program = build_program(t);
    if (!program)
        return;
    char *got = (char *)play(t, program, "texture_gradients").out;
    char *want = (char *)read_test_file(t, FOLDER "/h100/texture_gradients.out");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int outliers = 0;
        for (int fetch = 0; fetch < FETCHES; fetch++)
            outliers += labs(strtol(got, &got, 10) - strtol(want, &want, 10)) > 2;
        CHECK(t, cases[i].shape, outliers <= cases[i].outliers && *want == '\n' && *got == '\n');
    }
}

static const char *twin_of(struct test *t, const char *scenario)
{
    return ws_arena_printf(&t->arena, "%s_fixed", scenario);
}

struct bug {
    const char *scenario, *kind, *told;
    const char *cause; /* Of a race. */
};

static void play_twins(struct test *t, const char *program, const struct bug *bugs, size_t count)
{
    for (const struct bug *bug = bugs; program && bug < bugs + count; bug++) {
        struct outcome outcome = play(t, program, bug->scenario);
        check_one_finding(t, bug->scenario, &outcome, bug->kind);
        CHECK_CONTAINS(t, bug->scenario, outcome.err, bug->told);
        if (bug->cause)
            CHECK_EQ_TEXT(t, bug->scenario, report_string(&outcome, "findings.0.cause"), bug->cause);
        outcome = play(t, program, twin_of(t, bug->scenario));
        check_silent(t, twin_of(t, bug->scenario), &outcome);
    }
}

static void test_disorder(struct test *t)
{
    static const struct bug bugs[] = {
        {"built_edge", "race",
         "(1) is in node 0 and (2) in node 1 of one graph, and no path of edges joins them", "stream"},
        {"beside_body", "race", "of one graph, and no path of edges joins them", "stream"},
        {"captured_join", "race", "write in `cudaMemsetAsync`", "stream"},
        {"beside_graph", "race", "(1) is in a graph launched in stream 1 and (2) in stream 2", "stream"},
        {"before_allocation", "race", "allocation (1) and write (2)", "stream"},
        {"beside_free", "race", "write (1) and free (2)", "stream"},
        {"after_free", "use-after-free", "freed in `cudaFreeAsync`", NULL},
        {"graph_outlives_memory", "use-after-free", "a memset meets memory that was freed", NULL},
        {"before_allocation_node", "use-after-free", "that its graph has not yet made", NULL},
        {"fresh_graph_memory", "uninitialized-read", "allocated in `cudaMallocAsync`", NULL},
        {"held_lock", "deadlock", "a host function (1) waits for another thread", NULL},
    };
    play_twins(t, build_program(t), bugs, ARRAY_LEN(bugs));
}

static void test_texture_bugs(struct test *t)
{
    static const struct bug bugs[] = {
        {"surface_race", "race", "float next = surf2Dread", "missing-barrier"},
        {"fetch_beside_store", "race", "read (1) and write (2)", "missing-barrier"},
        {"fetch_beside_stream", "race", "write (1) and read (2)", "stream"},
        {"outside_surface", "out-of-bounds", "at byte 256, row 0 and slice 0 is outside a surface", NULL},
        {"surface_counts_bytes", "misaligned", "x coordinate counts bytes", NULL},
        {"texture_beyond_memory", "out-of-bounds", "read by thread (63,0,0)", NULL},
        {"unwritten_texel", "uninitialized-read", "nothing had written byte 4", NULL},
        {"freed_array", "use-after-free", "freed in `cudaFreeArray`", NULL},
        {"destroyed_texture", "use-after-free", "the texture object 1 was destroyed", NULL},
    };
    const char *program = build_program(t);
    play_twins(t, program, bugs, ARRAY_LEN(bugs));
    for (const char *const *fault = WORDS("outside_surface", "surface_counts_bytes"); program && *fault;
         fault++)
        play_as_recorded(t, program, *fault);
}

static struct outcome fuzz(struct test *t, const char *program, const char *scenario)
{
    return run_warpsim(
        t, (struct command){.words = WORDS("fuzz", "--schedules", "10", program, scenario), .seconds = 60});
}

static void test_schedules_vary_the_order(struct test *t)
{
    const char *program = build_program(t);
    for (const char *const *scenario = WORDS("built_edge", "host_result"); program && *scenario; scenario++) {
        struct outcome outcome = fuzz(t, program, *scenario);
        CHECK_EQ(t, *scenario, count_findings(&outcome, "kind", "schedule-dependent"), 1);
        outcome = fuzz(t, program, twin_of(t, *scenario));
        check_silent(t, twin_of(t, *scenario), &outcome);
    }
}

TEST_MAIN(TEST_CASE(test_as_recorded), TEST_CASE(test_gradients), TEST_CASE(test_disorder),
          TEST_CASE(test_texture_bugs), TEST_CASE(test_schedules_vary_the_order))
