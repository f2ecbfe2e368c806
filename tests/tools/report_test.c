/* Whole reports, from findings that are written out here. */
#include <unistd.h>

#include "tests/command.h"
#include "tools/json_report.h"
#include "tools/repository.h"
#include "tools/sarif_report.h"
#include "tools/text_report.h"

static const struct ws_source_frame write_frames[] = {
    {"atomicExch(float*, float)", "toolkit/atomics.h", 99, 1},
    {"put(float)", "flip.cu", 7, 5},
    {"flip(float*)", "flip.cu", 9, 1},
};

static struct ws_host_stack no_host_stacks[2];

static struct ws_results start_results(struct test *t)
{
    struct ws_results results = {.settings = {.checks = WS_ALL_KINDS, .gpu = *ws_default_gpu()}};
    CHECK(t, "the root is there", chdir(WS_SOURCE_DIR) == 0);
    ws_results_add_process(&results, "app", false);
    ws_results_add_module(&results, &(struct ws_module_note){"app", "sm_90", 90, 90, true});
    ws_results_begin_launch(
        &results, 0,
        &(struct ws_launch_note){
            .kernel = "flip(float*)", .number = 3, .grid = {2, 1, 1}, .block = {64, 1, 1}});
    ws_results_end_launch(
        &results, 0,
        &(struct ws_launch_note){.number = 3, .warp_instructions = 5, .thread_instructions = 160});
    return results;
}

static void add_race(struct test *t, struct ws_results *results, size_t process, enum ws_severity severity,
                     uint64_t count)
{
    const char *ptx = WS_SOURCE_DIR "/ptx_samples/flip.ptx", *store = "st.f32 [%r1], %f1";
    const struct ws_site sites[] = {
        {"4-byte write", write_frames, 3, 1, false, ptx, 40, store, 3, {1, 0, 0}, {5, 0, 0}, {0}},
        {"4-byte read", NULL, 0, 0, false, ptx, 44, "ld.f32 %f2, [%r2]", 2, {0, 0, 0}, {63, 0, 0}, {0}},
    };
    struct ws_finding race = {.key = 1,
                              .kind = WS_KIND_RACE,
                              .severity = severity,
                              .cause = "missing-barrier",
                              .message = "write (1) and read (2) are not ordered",
                              .kernel = "flip(float*)",
                              .launch = 3,
                              .count = count,
                              .sites = ws_arena_copy(&t->arena, sites, sizeof sites),
                              .site_count = 2,
                              .notes = {"no barrier lies between them"},
                              .help = "add one"};
    ws_results_add_finding(results, process, &(struct ws_finding_note){race, no_host_stacks});
}

static void test_text(struct test *t)
{
    struct ws_results results = start_results(t);
    struct ws_terminal terminal = {0};
    add_race(t, &results, 0, WS_SEVERITY_ERROR, 64);
    ws_report_finding(&terminal, &results, results.findings.items);
    ws_results_add_recurrence(&results, &(struct ws_finding){.key = 1, .count = 6});
    ws_report_summary(&terminal, &results);
    CHECK_EQ_TEXT(
        t, "report", terminal.pending.chars,
        "error[race]: write (1) and read (2) are not ordered\n"
        "  (1) ptx_samples/flip.cu:7: 4-byte write by thread (5,0,0) of block (1,0,0)\n"
        "      tile[t] = in[t];\n"
        "      called from ptx_samples/flip.cu:9 in `flip(float*)`\n"
        "  (2) ptx_samples/flip.ptx:44: 4-byte read by thread (63,0,0) of block (0,0,0) in launch 2\n"
        "      ld.f32 %f2, [%r2]\n"
        "  note: in kernel `flip(float*)`, launch 3\n"
        "  note: no barrier lies between them\n"
        "  note: 63 more races have the same two sites\n"
        "  help: add one\n"
        "\n"
        "warpsim: note: the race at ptx_samples/flip.cu:7 happened 70 times in all\n"
        "warpsim: note: no line information; for source lines, build with NVCC_APPEND_FLAGS=-lineinfo\n"
        "warpsim: checked 1 launch of sm_90 PTX: 1 error\n");
    ws_text_free(&terminal.pending);
    ws_results_free(&results);
}

static void test_summary_says_what_was_left_out(struct test *t)
{
    struct ws_results results = start_results(t);
    struct ws_terminal terminal = {0};
    results.settings.checks = WS_KIND_BIT(WS_KIND_RACE);
    ws_results_add_module(&results, &(struct ws_module_note){"lib/old.so", "sm_75", 75, 90, false});
    ws_results_add_module(&results, &(struct ws_module_note){"new", "sm_100", 100, 100, false});
    ws_results_mark_partial(&results, "interrupted by SIGINT");
    ws_report_summary(&terminal, &results);
    CHECK_EQ_TEXT(
        t, "summary", terminal.pending.chars,
        "warpsim: warning: checked the sm_75 PTX of `old.so`, but the h100 would run its sm_90 code\n"
        "  help: embed the same PTX too: `-gencode arch=compute_90,code=compute_90`\n"
        "warpsim: warning: checked the sm_100 PTX of `new`, but the h100 is too old for it\n"
        "  help: embed older PTX too: `-gencode arch=compute_90,code=compute_90`\n"
        "warpsim: checked 1 launch of sm_90 and sm_75 and sm_100 PTX for faults, race only: no findings "
        "(partial: interrupted by SIGINT)\n");
    ws_text_free(&terminal.pending);
    ws_results_free(&results);
}

static void test_json(struct test *t)
{
    struct ws_results results = start_results(t);
    struct ws_site site = {.what = "call", .host_call.name = "cudaFree"};
    struct ws_finding finding = {.kind = WS_KIND_API_ERROR,
                                 .severity = WS_SEVERITY_ERROR,
                                 .message = "\"caf\xe9\"",
                                 .launch = WS_NO_LAUNCH,
                                 .count = 2,
                                 .sites = &site,
                                 .site_count = 1};
    ws_results_add_finding(&results, 0, &(struct ws_finding_note){finding, no_host_stacks});
    struct ws_text json = {0};
    ws_report_json(&results, &json);
    CHECK_EQ_TEXT(
        t, "report", json.chars,
        "{\"version\": 1,\n \"partial\": false,\n \"partial_reason\": null,\n \"errors\": [],\n"
        " \"findings\": [\n"
        "  {\"kind\": \"api-error\", \"severity\": \"error\", \"cause\": null, "
        "\"message\": \"\\\"caf?\\\"\", \"kernel\": null, \"process\": 0, \"launch\": null, "
        "\"count\": 2, \"schedule\": null, \"sites\": [{\"file\": null, \"line\": null, "
        "\"column\": null, \"function\": null, \"what\": \"call\", \"source\": null, "
        "\"call\": \"cudaFree\", \"stack\": []}], \"notes\": [], \"help\": null, "
        "\"story\": [], \"replay\": null}\n ],\n"
        " \"suppressed\": [],\n \"remarks\": [\n  {\"severity\": \"note\", "
        "\"message\": \"for the source lines of host calls, build with `-g`\", \"help\": null}\n ],\n"
        " \"leaks\": [],\n"
        " \"processes\": [\n  {\"program\": \"app\", \"whereabouts\": []}\n ],\n"
        " \"launches\": [\n"
        "  {\"kernel\": \"flip(float*)\", \"process\": 0, \"launch\": 3, \"grid\": [2, 1, 1], "
        "\"block\": [64, 1, 1], \"checked\": true, \"ended\": true, "
        "\"warp_instructions\": 5, "
        "\"thread_instructions\": 160}\n ]}\n");
    ws_text_free(&json);
    ws_results_free(&results);
}

static struct outcome sarif_of(struct ws_results *results)
{
    struct ws_text text = {0};
    ws_report_sarif(results, &text);
    struct outcome sarif = {.report = json_loads(text.chars, 0, NULL)};
    ws_text_free(&text);
    return sarif;
}

static void test_sarif(struct test *t)
{
    static const char *const cases[][2] = {
        {"version", "2.1.0"},
        {"runs.0.tool.driver.rules.0.id", "race"},
        {"runs.0.results.0.ruleId", "race"},
        {"runs.0.results.0.level", "warning"},
        {"runs.0.results.0.message.text", "write (1) and read (2) are not ordered\n"
                                          "[site 1](1): 4-byte write by thread (5,0,0) of block (1,0,0)\n"
                                          "[site 2](2): 4-byte read by thread (63,0,0) of block (0,0,0)\n"
                                          "note: no barrier lies between them\nhelp: add one"},
        {"runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri", "ptx_samples/flip.cu"},
        {"runs.0.results.0.locations.0.physicalLocation.artifactLocation.uriBaseId", "SRCROOT"},
        {"runs.0.results.0.relatedLocations.1.physicalLocation.artifactLocation.uri", "ptx_samples/flip.ptx"},
        {"runs.0.results.0.stacks.0.frames.2.location.logicalLocations.0.fullyQualifiedName", "flip(float*)"},
        {"runs.0.invocations.0.toolExecutionNotifications.0.message.text", "partial: {{braces}} are doubled"},
    };
    struct ws_results results = start_results(t);
    add_race(t, &results, 0, WS_SEVERITY_WARNING, 64);
    ws_results_mark_partial(&results, "{braces} are doubled");
    struct outcome sarif = sarif_of(&results);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ_TEXT(t, cases[i][0], report_string(&sarif, cases[i][0]), cases[i][1]);
    CHECK_EQ(t, "line",
             report_number(&sarif, "runs.0.results.0.locations.0.physicalLocation.region.startLine"), 7);
    CHECK_EQ(t, "count", report_number(&sarif, "runs.0.results.0.occurrenceCount"), 64);
    CHECK_EQ(t, "rules", report_count(&sarif, "runs.0.tool.driver.rules"), WS_KIND_COUNT);
    CHECK(t, "partial", json_is_false(report_at(&sarif, "runs.0.invocations.0.executionSuccessful")));
    json_decref(sarif.report);
    ws_results_free(&results);
}

static void test_sarif_always_names_a_file(struct test *t)
{
    const struct ws_site call = {.what = "failed", .host_call.name = "cudaMemcpy"};
    struct ws_site sites[] = {call, {.frames = write_frames, .frame_count = 3, .user_frame = 1}};
    static const char *const wants[] = {"app", "app", "flip.cu"}; /* By the number of sites. */
    for (uint32_t count = 0; count < ARRAY_LEN(wants); count++) {
        struct ws_results results = start_results(t);
        struct ws_finding finding = {.message = "wrong", .sites = sites, .site_count = count};
        ws_results_add_finding(&results, 0, &(struct ws_finding_note){finding, no_host_stacks});
        struct outcome sarif = sarif_of(&results);
#define FIRST_FILE(list) \
    report_string(&sarif, "runs.0.results.0." list ".0.physicalLocation.artifactLocation.uri")
        CHECK_EQ_TEXT(t, "result", FIRST_FILE("locations"), wants[count]);
        if (count)
            CHECK_EQ_TEXT(t, "the call", FIRST_FILE("relatedLocations"), "app");
        json_decref(sarif.report);
        ws_results_free(&results);
    }
}

static void test_repository_paths(struct test *t)
{
    static const struct {
        const char *folder, *file, *want;
    } cases[] = {
        {"repo/build", "repo/src/a.cu", "src/a.cu"},
        {"repo", "repo/module/a.cu", "module/a.cu"},
        {"elsewhere", "repo/src/a.cu", "src/a.cu"},
        {"elsewhere", "elsewhere/a.cu", "a.cu"},
    };
    const char *top = temporary_folder(t);
    run_command(t, (struct command){.words = WORDS("mkdir", "-p", "repo/.git", "repo/build",
                                                   "repo/module/.git", "elsewhere"),
                                    .folder = top});
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        CHECK(t, cases[i].folder, chdir(ws_arena_printf(&t->arena, "%s/%s", top, cases[i].folder)) == 0);
        CHECK_EQ_TEXT(t, cases[i].folder,
                      ws_repository_path(&t->arena, ws_arena_printf(&t->arena, "%s/%s", top, cases[i].file)),
                      cases[i].want);
    }
    CHECK_EQ_TEXT(t, "outside", ws_repository_path(&t->arena, "/no/such.h"), "/no/such.h");
}

static void test_processes_share_a_finding(struct test *t)
{
    static const struct {
        const char *name;
        enum ws_severity first, second;
        size_t want_process;
        bool want_shown;
    } cases[] = {
        {"as grave", WS_SEVERITY_ERROR, WS_SEVERITY_ERROR, 0, true},
        {"milder", WS_SEVERITY_ERROR, WS_SEVERITY_WARNING, 0, true},
        {"graver", WS_SEVERITY_WARNING, WS_SEVERITY_ERROR, 1, false},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_results results = start_results(t);
        add_race(t, &results, 0, cases[i].first, 10);
        results.findings.items[0].is_shown = true;
        add_race(t, &results, ws_results_add_process(&results, "other", true), cases[i].second, 5);
        const struct ws_finding_record *record = results.findings.items;
        CHECK_EQ(t, cases[i].name, results.findings.count, 1);
        CHECK_EQ(t, cases[i].name, record->finding.count, 15);
        CHECK_EQ(t, cases[i].name, record->finding.severity, WS_SEVERITY_ERROR);
        CHECK_EQ(t, cases[i].name, record->process, cases[i].want_process);
        CHECK_EQ(t, cases[i].name, record->is_shown, cases[i].want_shown);
        ws_results_free(&results);
    }
}

TEST_MAIN(TEST_CASE(test_text), TEST_CASE(test_summary_says_what_was_left_out), TEST_CASE(test_json),
          TEST_CASE(test_sarif), TEST_CASE(test_sarif_always_names_a_file), TEST_CASE(test_repository_paths),
          TEST_CASE(test_processes_share_a_finding))
