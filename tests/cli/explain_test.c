/* `warpsim explain`, and the truth of what it says.
 *
 * nvcc is slow to start, so the examples are compiled together, each in a namespace: those with a `main` into
 * one program, and the others into one file of PTX. */
#include <string.h>

#include "base/finding.h"
#include "base/text.h"
#include "tests/command.h"
#include "tools/explanations.h"

#define FORMAT(t, ...) ws_arena_printf(&(t)->arena, __VA_ARGS__)

struct example {
    struct ws_explanation topic;
    bool is_wrong, is_program;
    const char *source;
};

enum { MOST_EXAMPLES = 64 };

struct examples {
    struct example all[MOST_EXAMPLES];
    size_t count;
};

static void list_examples(struct test *t, struct examples *examples)
{
    struct ws_explanation topic;
    for (size_t position = 0; ws_next_explanation(&t->arena, &position, &topic);) {
        if (ws_starts_with(topic.command, "warpsim compare")) /* tests/compare has a GPU's stand-in. */
            continue;
        if (!CHECK(t, "there is room", examples->count < MOST_EXAMPLES))
            return;
        bool is_program = strstr(topic.wrong, "int main()");
        examples->all[examples->count++] = (struct example){topic, true, is_program, topic.wrong};
        examples->all[examples->count++] = (struct example){topic, false, is_program, topic.repaired};
    }
}

/* The program runs the example whose number is its argument. */
static const char *compile_together(struct test *t, const struct examples *examples, bool are_programs)
{
    const char *text = "#include <cstdlib>\n", *calls = "";
    for (size_t i = 0; i < examples->count; i++) {
        if (examples->all[i].is_program != are_programs)
            continue;
        text = FORMAT(t, "%snamespace example%zu {\n#line 1 \"example.cu\"\n%s}\n", text, i,
                      examples->all[i].source);
        calls = FORMAT(t, "%scase %zu: return example%zu::main();\n", calls, i, i);
    }
    if (are_programs)
        text = FORMAT(t, "%sint main(int, char **argv) { switch (atoi(argv[1])) {\n%s} }\n", text, calls);
    const char *source = write_test_file(t, WS_BUILD_DIR "/tests/cli", "examples.cu", text);
    return compile_cuda(t, source, WORDS("-arch=sm_90a", are_programs ? "-g" : "-ptx"));
}

/* Runs the topic's command in the folder, with `target` in the place of `example.cu`. */
static struct outcome run_example(struct test *t, const struct ws_explanation *topic, const char *folder,
                                  const char *target)
{
    const char *verb = topic->command + strlen("warpsim "), *file = strstr(verb, "example.cu");
    const char *options = file + strlen("example.cu");
    const char *script =
        FORMAT(t, "exec \"$0\" %.*s --report report.json %s %s", (int)(file - verb), verb, target, options);
    struct outcome run = run_command(t, (struct command){.words = WORDS("sh", "-c", script, WARPSIM_PATH),
                                                         .folder = folder,
                                                         .environment = WORDS("WARPSIM_CACHE=cache")});
    read_report(t, &run, FORMAT(t, "%s/report.json", folder));
    return run;
}

static bool is_kind(const char *name)
{
    for (unsigned kind = 0; kind < WS_KIND_COUNT; kind++) {
        if (strcmp(ws_kind_names[kind], name) == 0)
            return true;
    }
    return false;
}

static void check_example(struct test *t, const struct example *example, const struct outcome *run)
{
    const char *name = example->topic.name;
    if (example->is_wrong) {
        const char *member = is_kind(name) ? "findings.0.kind" : "findings.0.cause";
        CHECK_EQ_TEXT(t, run->err, report_string(run, member), name);
    } else {
        CHECK_STATUS(t, name, run, 0);
        CHECK_EQ(t, run->err, report_count(run, "findings"), 0);
    }
}

static void test_examples_are_true(struct test *t)
{
    struct examples examples = {0};
    list_examples(t, &examples);
    const char *program = compile_together(t, &examples, true), *ptx = compile_together(t, &examples, false);
    CHECK(t, "there are examples", examples.count > 0);
    if (!program || !ptx || !examples.count)
        return;
    const char *folder = temporary_folder(t);
    write_test_file(t, folder, "examples.ptx", read_test_file(t, ptx));
    for (size_t i = 0; i < examples.count; i++) {
        const struct example *example = &examples.all[i];
        const char *target = example->is_program ? FORMAT(t, "'%s' %zu", program, i)
                                                 : FORMAT(t, "examples.ptx --kernel 'example%zu::*'", i);
        struct outcome run = run_example(t, &example->topic, folder, target);
        check_example(t, example, &run);
    }

    /* And one word for word, as a reader would try it. */
    write_test_file(t, folder, "example.cu", examples.all[0].source);
    struct outcome run = run_example(t, &examples.all[0].topic, folder, "example.cu");
    check_example(t, &examples.all[0], &run);
}

static void test_command(struct test *t)
{
    struct outcome run = WARPSIM(t, "explain", "narrow-scope");
    CHECK_STATUS(t, "a topic", &run, 0);
    CHECK_CONTAINS(
        t, "a topic", run.out,
        "on both sides.\n\nWrong:\n\n"
        "    __global__ void count(int *total)\n    {\n        atomicAdd_block(total, 1);\n    }\n\n"
        "Repaired:\n\n"
        "    __global__ void count(int *total)\n    {\n        atomicAdd(total, 1);\n    }\n\n");
    CHECK_CONTAINS(t, "the list", WARPSIM(t, "explain").out,
                   "\ndeadlock            No thread can make progress.\n");
    run = WARPSIM(t, "explain", "dedlock");
    CHECK_STATUS(t, "a mistyped topic", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "a mistyped topic", run.err, "did you mean `deadlock`?");
}

TEST_MAIN(TEST_CASE(test_command), TEST_CASE(test_examples_are_true))
