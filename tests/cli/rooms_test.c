/* Each room includes only from itself and from the rooms before it. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "tests/command.h"

static const char *const rooms[] = {"base/",  "frontend/", "memory/", "sim/",
                                    "check/", "tools/",    "cuda/",   "cli/"};

static bool may_include(size_t room, const char *header)
{
    /* Memory comes after the front end, but knows no PTX. */
    if (strstr(header, "..") || (strcmp(rooms[room], "memory/") == 0 && ws_starts_with(header, "frontend/")))
        return false;
    for (size_t i = 0; i <= room; i++) {
        if (ws_starts_with(header, rooms[i]))
            return true;
    }
    return !strchr(header, '/'); /* A neighbour, such as a generated header. */
}

/* Returns how many includes it saw. */
static unsigned check_file(struct test *t, size_t room, const char *path)
{
    unsigned seen = 0;
    for (const char *line = read_test_file(t, path); (line = strstr(line, "#include \"")); line++, seen++) {
        char header[256] = "";
        if (sscanf(line, "#include \"%255[^\"]", header) != 1 || !may_include(room, header))
            test_fail(t, __FILE__, __LINE__, "%s may not include %s", path, header);
    }
    return seen;
}

static void test_includes_go_one_way(struct test *t)
{
    for (size_t room = 0; room < ARRAY_LEN(rooms); room++) {
        glob_t files = {0};
        unsigned seen = 0;
        glob(ws_arena_printf(&t->arena, WS_SOURCE_DIR "/%s{,*/,*/*/}*.{c,h,def,l,y}", rooms[room]),
             GLOB_BRACE, NULL, &files);
        for (size_t i = 0; i < files.gl_pathc; i++)
            seen += check_file(t, room, files.gl_pathv[i]);
        globfree(&files);
        CHECK(t, rooms[room], seen > 0);
    }
}

TEST_MAIN(TEST_CASE(test_includes_go_one_way))
