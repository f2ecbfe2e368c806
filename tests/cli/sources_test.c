/* The command on `.cu` targets. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tests/command.h"

/* A folder to work in, with an nvcc of its own that counts its calls. */
struct project {
    const char *folder;
    const char *environment[3];
};

static void write_nvcc(struct test *t, const struct project *project, const char *real)
{
    const char *script = ws_arena_printf(&t->arena, "#!/bin/sh\nprintf x >>calls\nexec '%s' \"$@\"\n", real);
    chmod(write_test_file(t, project->folder, "nvcc", script), 0755);
}

static bool start_project(struct test *t, struct project *project)
{
    if (!test_needs_nvcc(t))
        return false;
    const char *folder = temporary_folder(t);
    *project = (struct project){folder,
                                {ws_arena_printf(&t->arena, "WARPSIM_CACHE=%s/cache", folder),
                                 ws_arena_printf(&t->arena, "PATH=%s:%s", folder, getenv("PATH"))}};
    write_nvcc(t, project, ws_find_program(&t->arena, "nvcc"));
    write_test_file(t, folder, "calls", "");
    return true;
}

static struct outcome run_in(struct test *t, const struct project *project, const char *const *words)
{
    return run_warpsim(
        t, (struct command){.words = words, .folder = project->folder, .environment = project->environment});
}

static size_t nvcc_calls(struct test *t, const struct project *project)
{
    return strlen(read_test_file(t, ws_arena_printf(&t->arena, "%s/calls", project->folder)));
}

static void test_program_and_its_cache(struct test *t)
{
    struct project project;
    if (!start_project(t, &project))
        return;
    const char *headers = ws_arena_printf(&t->arena, "%s/my headers", project.folder);
    mkdir(headers, 0755);
    write_test_file(t, headers, "device.h", "#define FACTOR 2\n");
    write_test_file(t, project.folder, "parse.cpp",
                    "#include <cstdlib>\nint parse(const char *text) { return atoi(text); }\n");
    write_test_file(
        t, project.folder, "app.cu",
        "#include <cstdio>\n"
        "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n#else\n#define FACTOR 0\n#endif\n"
        "int parse(const char *text);\n"
        "__global__ void show(int n) { int unused; printf(\"%d\\n\", n * FACTOR + EXTRA); }\n"
        "int main(int, char **argv) { show<<<1, 1>>>(parse(argv[1])); cudaDeviceSynchronize(); }\n");
    const char *const *words =
        WORDS("run", "app.cu", "-I", "my headers", "parse.cpp", "-DEXTRA=1", "-lm", "--", "10");

    struct outcome first = run_in(t, &project, words);
    CHECK_STATUS(t, "first", &first, 0);
    CHECK_EQ_TEXT(t, "first", first.out, "21\n");
    CHECK_CONTAINS(t, "nvcc's warning", first.err, "\"unused\"");
    size_t calls = nvcc_calls(t, &project);
    CHECK_EQ_TEXT(t, "from the cache", run_in(t, &project, words).err, first.err);
    CHECK_EQ(t, "from the cache", nvcc_calls(t, &project), calls);

    write_test_file(t, headers, "device.h", "#define FACTOR 3\n");
    CHECK_EQ_TEXT(t, "a header that only device code includes", run_in(t, &project, words).out, "31\n");

    struct outcome chosen = run_in(t, &project,
                                   WORDS("run", "app.cu", "-I", "my headers", "parse.cpp", "-DEXTRA=1", "-lm",
                                         "--kernel", "show", "--", "20"));
    CHECK_STATUS(t, "`--kernel` leaves it a program", &chosen, 0);
    CHECK_EQ_TEXT(t, "`--kernel` leaves it a program", chosen.out, "61\n");
    CHECK_EQ(t, "two builds in all", nvcc_calls(t, &project), 2 * calls);

    write_nvcc(t, &project, "false");
    CHECK_CONTAINS(t, "another nvcc is asked again", run_in(t, &project, words).err, "nvcc could not build");
}

static void test_kernels_without_main(struct test *t)
{
    struct project project;
    if (!start_project(t, &project))
        return;
    write_test_file(t, project.folder, "hello.cu",
                    "#include <cstdio>\n__global__ void hello() { printf(\"hello\\n\"); }\n");
    write_test_file(t, project.folder, "fill.cu",
                    "template <class T, unsigned N> __global__ void fill(T *out)\n{\n"
                    "    out[threadIdx.x] = N;\n}\n__global__ void other() {}\n");
    write_test_file(t, project.folder, "caller.cu",
                    "__device__ int answer();\n__global__ void ask(int *out) { *out = answer(); }\n");
    write_test_file(t, project.folder, "callee.cu", "__device__ int answer() { return 42; }\n");

    CHECK_EQ_TEXT(t, "no options", run_in(t, &project, WORDS("run", "hello.cu")).out, "hello\n");
    CHECK_EQ_TEXT(
        t, "two sources",
        run_in(t, &project, WORDS("run", "caller.cu", "callee.cu", "--arg", "s32[1]", "--print", "0")).out,
        "# argument 0: s32[1]\n42\n");
    CHECK_EQ_TEXT(t, "template",
                  run_in(t, &project,
                         WORDS("run", "fill.cu", "--instantiate", "fill<float,7>", "--block", "2", "--arg",
                               "f32[2]", "--print", "0"))
                      .out,
                  "# argument 0: f32[2]\n7 7\n");
    struct outcome run =
        run_in(t, &project,
               WORDS("run", "fill.cu", "--instantiate", "fill<float,7>", "--block", "3", "--arg", "f32[2]"));
    CHECK_CONTAINS(
        t, "its lines", run.err,
        "  (1) fill.cu:3: 4-byte write by thread (2,0,0) of block (0,0,0)\n      out[threadIdx.x] = N;\n");
}

static void test_source_that_does_not_build(struct test *t)
{
    struct project project;
    if (!start_project(t, &project))
        return;
    write_test_file(t, project.folder, "wrong.cu", "int main() { return undeclared; }\n");
    struct outcome run = run_in(t, &project, WORDS("run", "wrong.cu"));
    CHECK_STATUS(t, "wrong", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "nvcc's message", run.err, "\"undeclared\"");
    CHECK_EQ_TEXT(t, "ours", report_string(&run, "errors.0.message"), "nvcc could not build `wrong.cu`");
}

static void test_what_is_missing(struct test *t)
{
    CHECK_CONTAINS(t, "the source", WARPSIM(t, "run", "absent.cu").err, "cannot read `absent.cu`");
    struct outcome run = run_warpsim(
        t, (struct command){.words = WORDS("run", "ptx_samples/flip.cu"), .environment = WORDS("PATH=")});
    CHECK_STATUS(t, "nvcc", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "nvcc", run.err, "a `.cu` target needs nvcc, which is not on the PATH");
}

TEST_MAIN(TEST_CASE(test_program_and_its_cache), TEST_CASE(test_kernels_without_main),
          TEST_CASE(test_source_that_does_not_build), TEST_CASE(test_what_is_missing))
