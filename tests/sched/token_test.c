#include "sim/schedule.h"
#include "tests/harness.h"

static const char *formatted(struct test *t, const struct ws_schedule *schedule)
{
    struct ws_text text = {0};
    ws_schedule_format(schedule, &text);
    const char *copy = ws_arena_strdup(&t->arena, text.chars);
    ws_text_free(&text);
    return copy;
}

static void test_fields(struct test *t)
{
    static const struct {
        const char *token;
        struct ws_schedule schedule;
    } cases[] = {
        {"plain1-0", {.launch = WS_EVERY_LAUNCH}},
        {"pct1-17", {WS_POLICY_PCT, 17, .launch = WS_EVERY_LAUNCH}},
        {"round-robin1-18446744073709551615", {WS_POLICY_ROUND_ROBIN, UINT64_MAX, .launch = WS_EVERY_LAUNCH}},
        {"park1-3.w.s.l12.p00beef",
         {WS_POLICY_PARK, 3, true, WS_RECONVERGE_STACK, .launch = 12, .program = 0xbeef}},
        {"aim1-5.a000001abcdef", {WS_POLICY_AIM, 5, .launch = WS_EVERY_LAUNCH, .aim = {1, 0xabcdef}}},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_schedule parsed;
        struct ws_error error;
        CHECK_EQ_TEXT(t, "written", formatted(t, &cases[i].schedule), cases[i].token);
        if (CHECK_EQ(t, cases[i].token, ws_schedule_parse(cases[i].token, &parsed, &error), WS_OK))
            CHECK_EQ_TEXT(t, "read", formatted(t, &parsed), cases[i].token);
    }
}

static const char *token_with_choices(struct test *t)
{
    struct ws_schedule schedule = {.policy = WS_POLICY_FORCED, .launch = WS_EVERY_LAUNCH};
    WS_VEC_PUSH(&schedule.choices, (struct ws_choice){WS_CHOICE_SWITCH, 0, 30, 31, 961, 33});
    WS_VEC_PUSH(&schedule.choices, (struct ws_choice){WS_CHOICE_DRIFT, 2, 0, 0, 0, UINT64_MAX});
    const char *token = formatted(t, &schedule);
    ws_schedule_free(&schedule);
    return token;
}

static void test_choices(struct test *t)
{
    const char *token = token_with_choices(t);
    /* Two choices. 30 is `u`, 31 is 0 and 1, 961 is 0, 0 and 1, and 33 is 2 and 1. */
    CHECK_CONTAINS(t, "digits", token, "forced1-0.c200uv1vv1x132000");
    struct ws_schedule parsed;
    struct ws_error error;
    if (!CHECK_EQ(t, "parses", ws_schedule_parse(token, &parsed, &error), WS_OK))
        return;
    CHECK_EQ(t, "count", parsed.choices.count, 2);
    CHECK_EQ(t, "step", parsed.choices.items[0].step, 961);
    CHECK_EQ_HEX(t, "value", parsed.choices.items[1].value, UINT64_MAX);
    ws_schedule_free(&parsed);
}

static void test_a_cut_list_is_refused(struct test *t)
{
    const char *token = token_with_choices(t);
    for (size_t length = strlen("forced1-0."); length < strlen(token); length++) {
        struct ws_schedule parsed;
        struct ws_error error;
        const char *cut = ws_arena_strndup(&t->arena, token, length);
        CHECK_EQ(t, cut, ws_schedule_parse(cut, &parsed, &error), WS_BAD_INPUT);
    }
}

static void test_refusals(struct test *t)
{
    static const struct {
        const char *token, *message;
    } cases[] = {
        {"", "not a schedule token"},
        {"pct", "not a schedule token"},
        {"chaos1-4", "not a schedule token"},
        {"pct2-4", "is for version 2 of policy `pct`, and this warpsim has version 1"},
        {"pct0-4", "damaged"},
        {"pct1", "damaged"},
        {"pct1-", "damaged"},
        {"pct1--4", "damaged"},
        {"pct1-18446744073709551616", "damaged"},
        {"pct1-4.", "damaged"},
        {"pct1-4.x", "damaged"},
        {"pct1-4.l", "damaged"},
        {"pct1-4.p12345", "damaged"},
        {"pct1-4.p1234567", "damaged"},
        {"pct1-4.p000000", "damaged"},
        {"pct1-4.c00", "damaged"},
        {"forced1-0.cZZZZZZZZZZZZZZZZZZZZ1", "damaged"},
        {"forced1-0.c1u000000", "damaged"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_schedule parsed;
        struct ws_error error;
        if (CHECK_EQ(t, cases[i].token, ws_schedule_parse(cases[i].token, &parsed, &error), WS_BAD_INPUT))
            CHECK_CONTAINS(t, cases[i].token, error.message, cases[i].message);
    }
}

TEST_MAIN(TEST_CASE(test_fields), TEST_CASE(test_choices), TEST_CASE(test_a_cut_list_is_refused),
          TEST_CASE(test_refusals))
