#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/harness.h"

static void test_write_then_read(struct test *t)
{
    const char *path = ws_arena_printf(&t->arena, WS_BUILD_DIR "/file_test.%d", (int)getpid());
    struct ws_error error = {0};
    struct ws_text content = {0};
    CHECK_EQ(t, "write", ws_write_file(path, "a longer text", 13, &error), WS_OK);
    CHECK_EQ(t, "replace", ws_write_file(path, "a\0b", 3, &error), WS_OK);
    CHECK_EQ(t, "read", ws_read_file(path, &content, &error), WS_OK);
    CHECK(t, "content", content.length == 3 && memcmp(content.chars, "a\0b", 3) == 0);
    CHECK(t, "not a program", !ws_find_program(&t->arena, path));
    unlink(path);
    ws_text_free(&content);
}

static void test_failures_name_their_cause(struct test *t)
{
    struct ws_error error = {0};
    struct ws_text content = {0};
    CHECK_EQ(t, "missing", ws_read_file(WS_BUILD_DIR "/none/a", &content, &error), WS_BAD_INPUT);
    CHECK_CONTAINS(t, "missing", error.message, "/none/a`: No such file or directory");
    CHECK_EQ(t, "folder", ws_read_file(WS_BUILD_DIR, &content, &error), WS_BAD_INPUT);
    CHECK_CONTAINS(t, "folder", error.message, "Is a directory");
    CHECK_EQ(t, "no folder", ws_write_file(WS_BUILD_DIR "/none/a", "", 0, &error), WS_BAD_INPUT);
    CHECK_CONTAINS(t, "no folder", error.message, "cannot write");
}

static void test_find_program(struct test *t)
{
    setenv("PATH", WS_BUILD_DIR "/none:/bin", 1);
    const char *shell = ws_find_program(&t->arena, "sh");
    CHECK_EQ_TEXT(t, "in the second folder", shell ? shell : "", "/bin/sh");
    CHECK(t, "absent", !ws_find_program(&t->arena, "no such program"));
}

TEST_MAIN(TEST_CASE(test_write_then_read), TEST_CASE(test_failures_name_their_cause),
          TEST_CASE(test_find_program))
