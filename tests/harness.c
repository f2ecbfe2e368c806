#include "tests/harness.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { STATUS_SKIPPED = 77, MAX_PRINTED_FAILURES = 40 };

void test_fail(struct test *t, const char *file, int line, const char *format, ...)
{
    if (++t->failures > MAX_PRINTED_FAILURES)
        return;
    va_list args;
    va_start(args, format);
    printf("%s:%d: ", file, line);
    vprintf(format, args);
    putchar('\n');
    va_end(args);
}

bool test_check_int(struct test *t, const char *file, int line, const char *label, int64_t got, int64_t want)
{
    if (got != want)
        test_fail(t, file, line, "%s: got %" PRId64 ", want %" PRId64, label, got, want);
    return got == want;
}

bool test_check_hex(struct test *t, const char *file, int line, const char *label, uint64_t got,
                    uint64_t want)
{
    if (got != want)
        test_fail(t, file, line, "%s: got %#" PRIx64 ", want %#" PRIx64, label, got, want);
    return got == want;
}

bool test_check_text(struct test *t, const char *file, int line, const char *label, const char *got,
                     const char *want, bool whole)
{
    bool holds = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    if (!holds)
        test_fail(t, file, line, "%s: got\n%s\n-- want%s\n%s", label, got ? got : "(nothing)",
                  whole ? "" : " it to contain", want);
    return holds;
}

void test_skip(struct test *t, const char *reason)
{
    printf("%s: skipped: %s\n", t->name, reason);
    t->skipped = true;
}

bool test_needs_nvcc(struct test *t)
{
    if (ws_find_program(&t->arena, "nvcc"))
        return true;
    if (getenv("CI"))
        test_fail(t, __FILE__, __LINE__, "nvcc is not on the PATH, and CI may not skip tests");
    else
        test_skip(t, "nvcc is not on the PATH");
    return false;
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (fnmatch(argv[i], name, 0) == 0)
            return true;
    }
    return argc <= 1;
}

int test_main(const struct test_case *cases, size_t count, int argc, char **argv)
{
    unsigned passed = 0, failed = 0, skipped = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < count; i++) {
        if (!is_chosen(cases[i].name, argc, argv))
            continue;
        struct test t = {.name = cases[i].name};
        cases[i].run(&t);
        ws_arena_free(&t.arena);
        if (t.failures) {
            printf("FAILED %s (%u checks)\n", t.name, t.failures);
            failed++;
        } else if (t.skipped) {
            skipped++;
        } else {
            passed++;
        }
    }
    printf("%u passed, %u failed, %u skipped\n", passed, failed, skipped);
    if (failed || passed + skipped == 0)
        return EXIT_FAILURE;
    return skipped ? STATUS_SKIPPED : EXIT_SUCCESS;
}
