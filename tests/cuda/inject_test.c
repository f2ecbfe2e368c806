/* The parts of getting in that need no CUDA program. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cuda/elf.h"
#include "cuda/entry.h"
#include "cuda/inject.h"
#include "tests/command.h"

#define LIBRARIES WS_BUILD_DIR "/lib/warpsim/"

static const char *folder_with_auditor(struct test *t, const char *name)
{
    const char *folder = ws_arena_printf(&t->arena, "%s/%s", temporary_folder(t), name);
    mkdir(folder, 0700);
    write_test_file(t, folder, WS_AUDIT_LIBRARY, "");
    return folder;
}

static void test_environment_keeps_the_users_settings(struct test *t)
{
    struct ws_error error;
    const char *folder = folder_with_auditor(t, "two words");
    setenv("LD_AUDIT", "theirs.so", true);
    setenv("ASAN_OPTIONS", "detect_leaks=0", true);
    for (int depth = 0; depth < 2; depth++) {
        CHECK_EQ(t, "status", ws_inject_environment(folder, &error), WS_OK);
        CHECK_CONTAINS(t, "auditors", getenv("LD_AUDIT"), "/two words/" WS_AUDIT_LIBRARY ":theirs.so");
        CHECK_EQ_TEXT(t, "options", getenv("ASAN_OPTIONS"), "verify_asan_link_order=0:detect_leaks=0");
    }
    unsetenv("LD_AUDIT");
}

static void test_environment_refuses_unusable_folders(struct test *t)
{
    struct ws_error error;
    CHECK_EQ(t, "no library", ws_inject_environment(temporary_folder(t), &error), WS_BAD_INPUT);
    CHECK_EQ(t, "colon", ws_inject_environment(folder_with_auditor(t, "a:b"), &error), WS_LIMIT);
}

static void test_programs_without_cuda_pass(struct test *t)
{
    struct ws_error error;
    const char *script = write_test_file(t, temporary_folder(t), "script", "#!/bin/sh\n");
    CHECK_EQ(t, "script", ws_inject_check_program(script, &error), WS_OK);
    CHECK_EQ(t, "executable", ws_inject_check_program("/bin/sh", &error), WS_OK);
}

static void test_cut_files_have_no_runtime(struct test *t)
{
#ifndef __x86_64__
    test_skip(t, "it reads a library of this build, and only x86-64 files are taken");
    return;
#endif
    struct ws_error error;
    struct ws_text whole = {0};
    const char *path = write_test_file(t, temporary_folder(t), "cut", "");
    CHECK_EQ(t, "read", ws_read_file(LIBRARIES WS_RUNTIME_STAND_IN, &whole, &error), WS_OK);
    /* The section headers come last, so any cut loses them. */
    for (size_t size = whole.length; size >= sizeof(Elf64_Ehdr); size = size * 3 / 4) {
        struct ws_elf elf;
        ws_write_file(path, whole.chars, size, &error);
        if (!CHECK(t, "open", ws_elf_open(&elf, path)))
            break;
        CHECK_EQ(t, "linkage", ws_elf_runtime_linkage(&elf),
                 size == whole.length ? WS_RUNTIME_INSIDE : WS_RUNTIME_ABSENT);
        ws_elf_close(&elf);
        if (size < whole.length &&
            CHECK_EQ(t, "refusal", ws_inject_check_program(path, &error), WS_BAD_INPUT))
            CHECK_CONTAINS(t, "refusal", error.message, "is cut short");
    }
    ws_text_free(&whole);
}

static const char *const runtime_names[] = {
#define NAME(name) #name,
#include "cuda/loader/runtime_names.def"
};

static void test_runtime_names_are_sorted(struct test *t)
{
    for (size_t i = 1; i < ARRAY_LEN(runtime_names); i++)
        CHECK(t, runtime_names[i], strcmp(runtime_names[i - 1], runtime_names[i]) < 0);
}

static bool is_built(const char *name)
{
    static const char *const built[] = {
#define CALL(name, ...) #name,
#define CALL_13 CALL
#define PLAIN CALL
#define HOOK CALL
#define SAME CALL
#define PROBE CALL
#include "cuda/driver/calls.def"
#include "cuda/runtime/calls.def"
    };
    for (size_t i = 0; i < ARRAY_LEN(built); i++) {
        if (strcmp(built[i], name) == 0)
            return true;
    }
    return false;
}

/* Whether a pattern in backquotes matches the name, before the next heading. */
static bool is_listed(struct test *t, const char *section, const char *name)
{
    const char *end = strstr(section, "\n#");
    for (const char *open = strchr(section, '`'); open && open < end;) {
        int length = (int)strcspn(open + 1, "`");
        if (fnmatch(ws_arena_printf(&t->arena, "%.*s", length, open + 1), name, 0) == 0)
            return true;
        open = strchr(open + length + 2, '`');
    }
    return false;
}

static void test_the_manual_lists_what_is_not_built(struct test *t)
{
    const char *section = strstr(read_test_file(t, WS_SOURCE_DIR "/docs/runtime.md"), "### Not built");
    CHECK(t, "heading", section);
    for (size_t i = 0; section && i < ARRAY_LEN(runtime_names); i++) {
        const char *name = runtime_names[i];
        if (!strchr(name, '_'))
            CHECK(t, name, is_built(name) != is_listed(t, section, name));
    }
}

TEST_MAIN(TEST_CASE(test_environment_keeps_the_users_settings),
          TEST_CASE(test_environment_refuses_unusable_folders), TEST_CASE(test_programs_without_cuda_pass),
          TEST_CASE(test_cut_files_have_no_runtime), TEST_CASE(test_runtime_names_are_sorted),
          TEST_CASE(test_the_manual_lists_what_is_not_built))
