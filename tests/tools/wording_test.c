#include "base/finding.h"
#include "tests/harness.h"
#include "tools/explanations.h"
#include "tools/names.h"
#include "tools/terminal.h"

static void test_harmless_text(struct test *t)
{
    static const struct {
        const char *name, *text, *want;
    } cases[] = {
        {"escape sequence", "a\033[2Jb", "a?[2Jb"},
        {"tab, return and newline", "a\tb\r\n", "a b?\n"},
        {"letters and emoji", "gr\xc3\xb6\xc3\x9f \xf0\x9f\x98\x80", "gr\xc3\xb6\xc3\x9f \xf0\x9f\x98\x80"},
        {"Latin-1", "gr\xf6z", "gr?z"},
        {"8-bit control sequence", "\xc2\x9b[", "?["},
        {"overlong escape", "\xc0\x9b", "??"},
        {"surrogate", "\xed\xa0\x80", "???"},
        {"reordering marks", "\xe2\x80\xaex\xe2\x80\xac", "?x?"},
        {"cut character", "x\xe2\x82", "x??"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_text text = {0};
        ws_append_harmless(&text, cases[i].text);
        CHECK_EQ_TEXT(t, cases[i].name, text.chars, cases[i].want);
        ws_text_free(&text);
    }
}

static void test_name_parts(struct test *t)
{
    static const struct {
        const char *demangled, *qualified_instance, *plain;
    } cases[] = {
        {"saxpy", "saxpy", "saxpy"},
        {"flip(float*, float*)", "flip", "flip"},
        {"void app::scan<float, 256>(float*)", "app::scan<float, 256>", "scan"},
        {"(anonymous namespace)::fill(void (*)(int))", "(anonymous namespace)::fill", "fill"},
        {"void map<std::pair<int, int> >(int)", "map<std::pair<int, int> >", "map"},
        {"Tile::at(int) const", "Tile::at", "at"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_name_parts parts = ws_name_parts(&t->arena, cases[i].demangled);
        CHECK_EQ_TEXT(t, cases[i].demangled, parts.qualified_instance, cases[i].qualified_instance);
        CHECK_EQ_TEXT(t, cases[i].demangled, parts.plain, cases[i].plain);
    }
}

static void test_every_kind_is_explained(struct test *t)
{
    for (unsigned kind = 0; kind < WS_KIND_COUNT; kind++)
        CHECK(t, ws_kind_names[kind], ws_is_explained(ws_kind_names[kind]));
}

TEST_MAIN(TEST_CASE(test_every_kind_is_explained), TEST_CASE(test_harmless_text), TEST_CASE(test_name_parts))
