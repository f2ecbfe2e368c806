/* Which changes in a program's output count. */
#include "tools/fuzz/output.h"

#include <string.h>

#include "tests/harness.h"

static struct ws_text text_of(const char *chars)
{
    return (struct ws_text){.chars = (char *)chars, .length = strlen(chars)};
}

static void test_changes(struct test *t)
{
    /* `again` is another run of the plain schedule. */
    static const struct {
        const char *name, *plain, *again, *got;
        double tolerance;
        enum ws_change change;
        size_t line;
    } cases[] = {
        {"the same", "a 1\n", "a 1\n", "a 1\n", 0, WS_UNCHANGED, 0},
        {"nothing", "", "", "", 0, WS_UNCHANGED, 0},
        {"a value", "a\nb 1\n", "a\nb 1\n", "a\nb 2\n", 0, WS_CHANGED_VALUE, 2},
        {"a line more", "a\n", "a\n", "a\n\n", 0, WS_CHANGED_VALUE, 2},
        {"a line less", "a\nb", "a\nb", "a\n", 0, WS_CHANGED_VALUE, 2},
        {"a field more", "a", "a", "a b", 0, WS_CHANGED_VALUE, 1},
        {"spaces", "a  b", "a  b", "a b", 0, WS_CHANGED_VALUE, 1},
        {"a timing", "t=1ms,n=4", "t=2ms,n=4", "t=30ms,n=4", 0, WS_UNCHANGED, 0},
        {"beside a timing", "t=1ms,n=4", "t=2ms,n=4", "t=1ms,n=5", 0, WS_CHANGED_VALUE, 1},
        {"a padded timing", "t   1.0 s", "t   2.0 s", "t 100.0 s", 0, WS_UNCHANGED, 0},
        {"a line that changes shape", "1 s\nn 4", "1 min 2 s\nn 4", "1 h\nn 4", 0, WS_UNCHANGED, 0},
        {"before a tail", "n 4\nx\n", "n 4\nx\nx\n", "n 5\nx\n", 0, WS_CHANGED_VALUE, 1},
        {"in a tail", "n 4\nx\n", "n 4\nx\nx\n", "n 4\nx\ny\nz\n", 0, WS_UNCHANGED, 0},
        {"rounding", "1.000001", "1.000001", "1.000002", 0, WS_CHANGED_ROUNDING, 1},
        {"rounding to a whole number", "(1000)", "(1000)", "(1000.01)", 0, WS_CHANGED_ROUNDING, 1},
        {"an error near 0", "1e-07", "1e-07", "3e-07", 1e-6, WS_UNCHANGED, 0},
        {"within the tolerance", "100.0N", "100.0N", "101.0N", 0.01, WS_UNCHANGED, 0},
        {"beyond it", "100.0", "100.0", "102.0", 0.01, WS_CHANGED_VALUE, 1},
        {"another unit", "1.0m", "1.0m", "1.0km", 1, WS_CHANGED_VALUE, 1},
        {"whole numbers", "1000000", "1000000", "1000001", 1, WS_CHANGED_VALUE, 1},
        {"a checksum", "12e4", "12e4", "12e5", 1, WS_CHANGED_VALUE, 1},
        {"not a number", "1.0", "1.0", "nan", 1, WS_CHANGED_VALUE, 1},
        {"the gravest line", "1.000001\nok", "1.000001\nok", "1.000002\nbad", 0, WS_CHANGED_VALUE, 2},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_text plain = text_of(cases[i].plain), again = text_of(cases[i].again),
                       got = text_of(cases[i].got);
        struct ws_noise learnt = {0};
        ws_noise_learn(&learnt, &plain, &again);
        struct ws_noise noise = ws_noise_copy(&learnt);
        struct ws_output_change change = ws_output_compare(&plain, &got, &noise, cases[i].tolerance);
        CHECK_EQ(t, cases[i].name, change.change, cases[i].change);
        CHECK_EQ(t, cases[i].name, change.number, cases[i].line);
        CHECK_EQ_HEX(t, cases[i].name, ws_output_hash(0, &again, &noise), ws_output_hash(0, &plain, &noise));
        ws_noise_free(&learnt);
        ws_noise_free(&noise);
    }
}

static void test_sorting(struct test *t)
{
    struct ws_text text = {0};
    ws_sort_lines(&text);
    CHECK_EQ(t, "nothing", text.length, 0);
    ws_text_printf(&text, "b\nab\n\na");
    ws_sort_lines(&text);
    CHECK_EQ_TEXT(t, "lines", text.chars, "\na\nab\nb\n");
    ws_text_free(&text);
}

TEST_MAIN(TEST_CASE(test_changes), TEST_CASE(test_sorting))
