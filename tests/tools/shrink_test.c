/* Delta debugging, against failures that need a known set of choices. */
#include "tools/fuzz/shrink.h"

#include "tests/harness.h"

struct bug {
    const char *name;
    size_t choices, needed_count;
    uint64_t needed[3];
    uint64_t runs; /* That it may take. */
    bool is_minimal;
};

static bool has_all_needed(void *context, const ws_choices *choices)
{
    const struct bug *bug = context;
    size_t found = 0;
    WS_VEC_EACH (choice, choices)
        found += found < bug->needed_count && choice->step == bug->needed[found];
    return found == bug->needed_count;
}

static void test_shrinking(struct test *t)
{
    static const struct bug bugs[] = {
        {"none to begin with", 0, 0, {0}, 0, true},
        {"none needed", 1000, 0, {0}, 1, true},
        {"the only one", 1, 1, {0}, 1, true},
        {"one of many", 100000, 1, {31415}, 40, true},
        {"three far apart", 100000, 3, {0, 50001, 99999}, 150, true},
        {"all", 3, 3, {0, 1, 2}, 10, true},
        {"too few runs", 100000, 3, {0, 50001, 99999}, 12, false},
    };
    for (size_t i = 0; i < ARRAY_LEN(bugs); i++) {
        struct bug bug = bugs[i];
        ws_choices choices = {0};
        for (uint64_t step = 0; step < bug.choices; step++)
            WS_VEC_PUSH(&choices, (struct ws_choice){.step = step, .value = 1});
        struct ws_shrinker shrinker = {has_all_needed, &bug, bug.runs};
        CHECK_EQ(t, bug.name, ws_shrink(&shrinker, &choices), bug.is_minimal);
        CHECK(t, bug.name, has_all_needed(&bug, &choices));
        CHECK(t, bug.name, bug.is_minimal ? choices.count == bug.needed_count : choices.count < bug.choices);
        WS_VEC_FREE(&choices);
    }
}

TEST_MAIN(TEST_CASE(test_shrinking))
