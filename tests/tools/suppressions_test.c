#include "tests/command.h"
#include "tools/suppressions.h"

#define VERSION "warpsim suppressions 1\n"

static struct ws_finding make_race(struct test *t)
{
    const char *file = write_test_file(t, temporary_folder(t), "a.cu",
                                       "  tile[t] = in[t];\n\tout[t] = tile[63 - t]; // late\n");
    const struct ws_source_frame frames[] = {{"void app::flip<64>(float*)", file, 1, 0},
                                             {"Tile::at(int) const", file, 2, 0}};
    const struct ws_source_frame *kept = ws_arena_copy(&t->arena, frames, sizeof frames);
    const struct ws_site sites[] = {{.frames = kept, .frame_count = 1},
                                    {.frames = kept + 1, .frame_count = 1},
                                    {.host_call.name = "cudaMalloc"}};
    return (struct ws_finding){.kind = WS_KIND_RACE,
                               .cause = "missing-barrier",
                               .kernel = "void app::flip<64>(float*)",
                               .sites = ws_arena_copy(&t->arena, sites, sizeof sites),
                               .site_count = ARRAY_LEN(sites)};
}

static enum ws_status parse(struct ws_suppressions *set, const char *chars, struct ws_error *error)
{
    return ws_suppressions_parse(set, "known",
                                 &(struct ws_text){.chars = (char *)chars, .length = strlen(chars)}, error);
}

static void test_what_an_entry_covers(struct test *t)
{
    static const struct {
        const char *entry;
        bool covers;
    } cases[] = {
        {"kind: race", true},
        {"kind: deadlock", false},
        {"kind: race\ncause: missing-barrier", true},
        {"kind: race\ncause: same-value", false},
        {"kind: race\nkernel: fl*", true},
        {"kind: race\nkernel: flop", false},
        {"kind: race\r\n\r\n  # comment\r\n  function : app::flip \r\n", true},
        {"kind: race\nfunction: flip<32>", false},
        {"kind: race\nfunction: flip\nsource: tile[ t ]=in[t]; // known", true},
        {"kind: race\nfunction: flip\nsource: tile[t] = in[0];", false},
        {"kind: race\nfunction: flip\nsource: out[t] = tile[63 - t];", false},
        {"kind: race\nfunction: flip\nsource: *", false},
        {"kind: race\nfunction: at\nsource: out[t] = tile[63 - t];\nfunction: flip", true},
        {"kind: race\nfunction: flip\nfunction: flip", false},
        {"kind: race\nfunction: *\nfunction: flip", true},
        {"kind: race\nfunction: *\ncall: cudaMalloc", true},
        {"kind: race\nfunction: *\ncall: cudaFree", false},
        {"kind: deadlock\nkind: race", true},
    };
    struct ws_finding race = make_race(t);
    struct ws_source_files sources = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_suppressions set = {0};
        CHECK_EQ(t, cases[i].entry,
                 parse(&set, ws_arena_printf(&t->arena, VERSION "%s", cases[i].entry), &(struct ws_error){0}),
                 WS_OK);
        CHECK_EQ(t, cases[i].entry, ws_suppressions_cover(&set, &sources, &race), cases[i].covers);
        ws_suppressions_free(&set);
    }
    ws_sources_free(&sources);
}

static void test_refusals(struct test *t)
{
    static const struct {
        const char *text, *message;
        uint32_t line;
    } cases[] = {
        {"kind: race", "this is no file of suppressions", 1},
        {"# later\nwarpsim suppressions 2", "reads only version 1", 2},
        {VERSION "kind: races", "there is no kind of finding `races`", 2},
        {VERSION "race", "expected `KEY: VALUE`", 2},
        {VERSION "kind: race\nfunction:", "expected `KEY: VALUE`", 3},
        {VERSION "function: flip", "an entry starts with `kind`", 2},
        {VERSION "kind: race\nsource: x", "`source` is out of place", 3},
        {VERSION "kind: race\nfunction: f\nsource: x\nsource: y", "`source` is out of place", 5},
        {VERSION "kind: race\n\nline: 7", "unknown key `line`", 4},
        {VERSION "kind: race\nfunction: a\nfunction: b\nfunction: c\nfunction: d\nfunction: e",
         "only 4 sites", 7},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_suppressions set = {0};
        struct ws_error error = {0};
        CHECK(t, cases[i].text, parse(&set, cases[i].text, &error) != WS_OK);
        CHECK_CONTAINS(t, cases[i].text, error.message, cases[i].message);
        CHECK_EQ(t, cases[i].text, error.line, cases[i].line);
        ws_suppressions_free(&set);
    }
}

static void test_written_entry(struct test *t)
{
    struct ws_finding race = make_race(t);
    struct ws_source_files sources = {0};
    struct ws_suppressions set = {0};
    struct ws_text text = {0};
    struct ws_suppression entry = ws_suppression_for(&sources, &race);
    ws_text_printf(&text, "# mine");
    ws_suppression_file_begin(&text);
    ws_suppression_file_begin(&text);
    ws_suppression_write(&entry, "why", &text);
    CHECK_EQ_TEXT(t, "text", text.chars,
                  "# mine\n" VERSION "\n# why\nkind: race\ncause: missing-barrier\n"
                  "function: app::flip\n    source: tile[t] = in[t];\n"
                  "function: Tile::at\n    source: out[t] = tile[63 - t]; // late\n");
    CHECK_EQ(t, "it reads back", parse(&set, text.chars, &(struct ws_error){0}), WS_OK);
    CHECK(t, "it covers its finding", ws_suppressions_cover(&set, &sources, &race));

    struct ws_suppression swapped = entry, other = entry;
    swapped.sites[0] = entry.sites[1];
    swapped.sites[1] = entry.sites[0];
    other.sites[0].source = "tile[t] = 0;";
    CHECK_EQ_HEX(t, "the order of sites", ws_suppression_hash(&swapped), ws_suppression_hash(&entry));
    CHECK(t, "another line", ws_suppression_hash(&other) != ws_suppression_hash(&entry));
    ws_text_free(&text);
    ws_suppressions_free(&set);
    ws_sources_free(&sources);
}

TEST_MAIN(TEST_CASE(test_what_an_entry_covers), TEST_CASE(test_refusals), TEST_CASE(test_written_entry))
