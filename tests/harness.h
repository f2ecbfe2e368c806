/* The test harness. A test file lists its cases in TEST_MAIN; a failed check prints its label and the
 * case goes on. Arguments on the command line choose cases by name, with wildcards. */
#ifndef WS_TESTS_HARNESS_H
#define WS_TESTS_HARNESS_H

#include "base/arena.h"
#include "base/util.h"

struct test {
    const char *name;
    struct ws_arena arena; /* Freed when the case ends. */
    unsigned failures;
    bool skipped;
};

struct test_case {
    const char *name;
    void (*run)(struct test *t);
};

/* Each check returns whether it held. */
#define CHECK(t, label, condition) test_check(t, __FILE__, __LINE__, label, condition, #condition)
#define CHECK_EQ(t, label, got, want) test_check_int(t, __FILE__, __LINE__, label, got, want)
#define CHECK_EQ_HEX(t, label, got, want) test_check_hex(t, __FILE__, __LINE__, label, got, want)
#define CHECK_EQ_TEXT(t, label, got, want) test_check_text(t, __FILE__, __LINE__, label, got, want, true)
#define CHECK_CONTAINS(t, label, got, part) test_check_text(t, __FILE__, __LINE__, label, got, part, false)

#define TEST_CASE(function) ((struct test_case){#function, function})
#define TEST_MAIN(...)                                         \
    int main(int argc, char **argv)                            \
    {                                                          \
        const struct test_case cases[] = {__VA_ARGS__};        \
        return test_main(cases, ARRAY_LEN(cases), argc, argv); \
    }

void test_fail(struct test *t, const char *file, int line, const char *format, ...) WS_PRINTF(4, 5);
bool test_check_int(struct test *t, const char *file, int line, const char *label, int64_t got, int64_t want);
bool test_check_hex(struct test *t, const char *file, int line, const char *label, uint64_t got,
                    uint64_t want);
bool test_check_text(struct test *t, const char *file, int line, const char *label, const char *got,
                     const char *want, bool whole);

static inline bool test_check(struct test *t, const char *file, int line, const char *label, bool holds,
                              const char *condition)
{
    if (!holds)
        test_fail(t, file, line, "%s: `%s` does not hold", label, condition);
    return holds;
}

void test_skip(struct test *t, const char *reason);

/* Whether nvcc is on the PATH. If not, the case is skipped, or fails when CI is set. */
bool test_needs_nvcc(struct test *t);

int test_main(const struct test_case *cases, size_t count, int argc, char **argv);

#endif
