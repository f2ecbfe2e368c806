/* Getting into programs that are linked and started in every way that we know of. */
#include <string.h>

#include "tests/command.h"

#define PROGRAMS "tests/cuda/programs/"

/* Each case is a shell script that runs in a new folder and builds `./program`. $KERNEL is an object file
 * with a kernel, $MAIN calls it, and $SOURCES is the folder of the other sources. */
struct recipe {
    const char *name, *build;
    const char *want; /* What it prints, or a part of the refusal. */
    const char *run;  /* For the shell, under warpsim. If NULL, warpsim starts `./program` itself. */
};

#define LIBRARY(flags) "nvcc -shared $KERNEL " flags " -o libsquare.so && "
#define LINK_TO_LIBRARY "cc $MAIN -L. -lsquare -Wl,-rpath,'$ORIGIN' -o program"
#define OPENER "cc $SOURCES/opens_square.c -ldl -o program"

static const struct recipe working[] = {
    {"static runtime", "nvcc $KERNEL $MAIN -o program", "49\n", NULL},
    {"not PIE", "nvcc $KERNEL $MAIN -Xcompiler -no-pie -o program", "49\n", NULL},
    {"shared runtime, stripped, bound at once",
     "nvcc $KERNEL $MAIN -cudart shared -Xlinker -s,-z,now -o program", "49\n", NULL},
    {"real runtime under another name",
     "nvcc $KERNEL $MAIN -cudart shared -o program && "
     "cp $(ldd program | grep -o '/.*libcudart[^ ]*') real.so",
     "49\n", "LD_PRELOAD=./real.so ./program"},
    {"AddressSanitizer", "nvcc $KERNEL $MAIN -Xcompiler -fsanitize=address -o program", "49\n", NULL},
    {"relocatable device code",
     "nvcc -rdc=true $SOURCES/linked_kernel.cu $SOURCES/linked_parts.cu $MAIN -o program", "49\n", NULL},
    {"linked library", LIBRARY("") LINK_TO_LIBRARY, "49\n", NULL},
    {"libraries opened and closed",
     LIBRARY("-cudart shared") "mv libsquare.so other.so && " LIBRARY("") OPENER, "49\n49\n49\n",
     "./program ./libsquare.so ./other.so ./libsquare.so"},
    {"children", "nvcc $KERNEL $MAIN -o 'a program'", "49\n49\n", "'./a program' && env './a program'"},
};

static const struct recipe refused[] = {
    {"stripped", "nvcc $KERNEL $MAIN -Xlinker -s -o program", "`nvcc -cudart shared`", NULL},
    {"stripped child", "nvcc $KERNEL $MAIN -Xlinker -s -o program", "program` is stripped",
     "./program; true"},
    {"stripped library", LIBRARY("-Xlinker -s") LINK_TO_LIBRARY, "libsquare.so` is stripped", NULL},
    {"fully static", "nvcc $KERNEL $MAIN -Xcompiler -static -o program", "without `-static`", NULL},
    {"ThreadSanitizer", "nvcc $KERNEL $MAIN -Xcompiler -fsanitize=thread -o program", "ThreadSanitizer",
     NULL},
    {"no PTX", "nvcc -gencode arch=compute_90,code=sm_90 $SOURCES/square.cu $MAIN -o program", "no PTX",
     NULL},
};

static const char *build_in(struct test *t, const char *folder, const char *script, const char *kernel)
{
    const char *const *environment = WORDS(ws_arena_printf(&t->arena, "KERNEL=%s", kernel), "SOURCES=sources",
                                           "MAIN=sources/calls_square.c");
    /* Through a link, so that the scripts need not quote paths. */
    const char *whole = ws_arena_printf(&t->arena, "ln -s \"$0/" PROGRAMS "\" sources && %s", script);
    struct outcome outcome = run_command(t, (struct command){.words = WORDS("sh", "-c", whole, WS_SOURCE_DIR),
                                                             .folder = folder,
                                                             .environment = environment});
    return CHECK_STATUS(t, script, &outcome, 0) ? folder : NULL;
}

/* Returns the object's path, or NULL. */
static const char *build_kernel(struct test *t)
{
    const char *cached = compile_cuda(t, PROGRAMS "square.cu", WORDS("-Xcompiler", "-fPIC", "-c"));
    /* nvcc knows an object by its suffix. */
    const char *folder = cached ? build_in(t, temporary_folder(t), "cp \"$KERNEL\" square.o", cached) : NULL;
    return folder ? ws_arena_printf(&t->arena, "%s/square.o", folder) : NULL;
}

static struct outcome follow(struct test *t, const struct recipe *recipe, const char *kernel)
{
    const char *folder = temporary_folder(t);
    build_in(t, folder, recipe->build, kernel);
    const char *const *words =
        recipe->run ? WORDS("run", "sh", "-c", recipe->run) : WORDS("run", "./program");
    return run_warpsim(t, (struct command){.words = words, .folder = folder});
}

static void test_gets_in(struct test *t)
{
    const char *kernel = build_kernel(t);
    for (size_t i = 0; kernel && i < ARRAY_LEN(working); i++) {
        struct outcome outcome = follow(t, &working[i], kernel);
        CHECK_STATUS(t, working[i].name, &outcome, 0);
        CHECK_EQ_TEXT(t, working[i].name, outcome.out, working[i].want);
        CHECK_EQ(t, working[i].name, report_count(&outcome, "launches"),
                 strlen(working[i].want) / strlen("49\n"));
    }
}

static void check_refused(struct test *t, const struct recipe *recipe, const char *kernel)
{
    struct outcome outcome = follow(t, recipe, kernel);
    CHECK_STATUS(t, recipe->name, &outcome, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, recipe->name, outcome.err, recipe->want);
    CHECK_EQ_TEXT(t, recipe->name, outcome.out, "");
}

static void test_refuses(struct test *t)
{
    const char *kernel = build_kernel(t);
    for (size_t i = 0; kernel && i < ARRAY_LEN(refused); i++)
        check_refused(t, &refused[i], kernel);
}

static void test_unbuilt_driver_call_is_refused(struct test *t)
{
    static const struct recipe recipe = {"driver", "cc $SOURCES/opens_driver.c -ldl -o program",
                                         "calls `cuCheckpointProcessLock`", NULL};
    check_refused(t, &recipe, "");
}

static void test_other_programs_load_no_simulator(struct test *t)
{
    struct outcome outcome = WARPSIM(t, "run", "--allow-no-launches", "cat", "/proc/self/maps");
    CHECK_STATUS(t, "status", &outcome, 0);
    CHECK_CONTAINS(t, "the auditor is there", outcome.out, "libwarpsim-audit.so");
    CHECK(t, "the simulator is not", !strstr(outcome.out, "libwarpsim-cuda.so"));
}

TEST_MAIN(TEST_CASE(test_gets_in), TEST_CASE(test_refuses), TEST_CASE(test_unbuilt_driver_call_is_refused),
          TEST_CASE(test_other_programs_load_no_simulator))
