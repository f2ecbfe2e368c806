/* The files that users bring, and those that they keep. What lies in kept/ must open in every later release,
 * so it is never made again. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/command.h"

#define KEPT "tests/formats/kept/"
#define FLIP_PTX "ptx_samples/flip.ptx"
#define FLIP_OPTIONS "--block", "64", "--arg", "f32[64]=iota", "--arg", "f32[64]=zeros"
#define BANNER(kind, architecture)                                       \
    "\nFatbin " kind " code:\n================\narch = sm_" architecture \
    "\ncode version = [9,0]\nhost = linux\n"                             \
    "compile_size = 64bit\ncompressed\nptxasOptions = -v\n\n"

enum { BANNER_LINES = 10, FLIP_STORE_LINE = 41 };

static void check_flip_race(struct test *t, const char *label, const struct outcome *run)
{
    CHECK_STATUS(t, label, run, 66);
    CHECK_EQ_TEXT(t, label, report_string(run, "findings.0.cause"), "missing-barrier");
    CHECK_EQ(t, label, report_number(run, "findings.0.sites.0.line"), 7);
    CHECK_EQ(t, label, report_number(run, "findings.0.sites.1.line"), 8);
}

/* ---- Kept files ---- */

/* A later release may add members, but each kept one stays, with its type. */
static void check_has_members(struct test *t, const char *path, json_t *kept, json_t *now)
{
    CHECK(t, path, kept && now);
    if (!kept || !now || json_is_null(kept))
        return;
    CHECK(t, path, json_typeof(now) == json_typeof(kept));
    const char *key;
    json_t *member;
    json_object_foreach(kept, key, member)
    {
        const char *inner = ws_arena_printf(&t->arena, "%s.%s", path, key);
        check_has_members(t, inner, member, json_object_get(now, key));
    }
    if (json_array_size(kept))
        check_has_members(t, path, json_array_get(kept, 0), json_array_get(now, 0));
}

static void test_kept_reports(struct test *t)
{
    struct outcome kept = {0}, run = WARPSIM(t, "run", FLIP_PTX, FLIP_OPTIONS);
    read_report(t, &kept, WS_SOURCE_DIR "/" KEPT "flip.json");
    CHECK_EQ(t, "version", report_number(&kept, "version"), 1);
    check_has_members(t, "report", kept.report, run.report);

    struct outcome merged = WARPSIM(t, "merge", KEPT "campaign.json");
    check_flip_race(t, "merged", &merged);
    CHECK_EQ(t, "schedules", report_number(&merged, "campaign.schedules"), 4);
}

static void test_kept_capsule(struct test *t)
{
    struct outcome run = WARPSIM(t, "run", KEPT "flip.capsule");
    check_flip_race(t, "capsule", &run);
}

/* It lets warp 1 run first, so that warp 0 finds the tile's second half written. */
static void test_kept_token(struct test *t)
{
    const char *line = read_test_file(t, WS_SOURCE_DIR "/" KEPT "flip.token");
    const char *token = ws_arena_strndup(&t->arena, line, strcspn(line, "\n"));
    struct outcome run = WARPSIM(t, "run", "--schedule", token, FLIP_PTX, FLIP_OPTIONS, "--print", "1");
    CHECK_CONTAINS(t, "output", run.out, "f32[64]\n63 62 61 60 ");
}

static void test_kept_suppressions(struct test *t)
{
    struct outcome run =
        WARPSIM(t, "run", "--suppressions", (KEPT "flip.suppressions"), FLIP_PTX, FLIP_OPTIONS);
    CHECK_STATUS(t, "suppressed", &run, 0);
    CHECK_EQ(t, "suppressed", report_count(&run, "suppressed"), 1);
}

static void test_kept_device(struct test *t)
{
    struct outcome run = WARPSIM(t, "run", "--device", (KEPT "narrow.gpu"), FLIP_PTX, FLIP_OPTIONS);
    CHECK_EQ_TEXT(t, "its blocks are too small", report_string(&run, "findings.0.kind"), "api-error");
}

/* ---- Files as people bring them ---- */

struct saving {
    const char *name, *before, *after;
    const char *line_end;
    bool has_nul;
    enum { BYTES, UTF16_LITTLE, UTF16_BIG } units;
    int lines_before;
};

/* UTF-16 takes each byte as Latin-1. */
static const char *save(struct test *t, const char *folder, const struct saving *how, const char *clean)
{
    const char *text = ws_arena_printf(&t->arena, "%s%s%s", how->before, clean, how->after);
    if (how->line_end)
        text = ws_arena_replace(&t->arena, text, "\n", how->line_end);
    struct ws_text file = {0};
    ws_text_printf(&file, "%s", (const char *[]){"", "\xff\xfe", "\xfe\xff"}[how->units]);
    for (size_t i = 0; i < strlen(text) + how->has_nul; i++) {
        const char padded[] = {'\0', text[i], '\0'};
        ws_text_append(&file, padded + (how->units != UTF16_BIG), how->units == BYTES ? 1 : 2);
    }
    const char *path = ws_arena_printf(&t->arena, "%s/%s", folder, how->name);
    CHECK_EQ(t, path, ws_write_file(path, file.chars, file.length, &(struct ws_error){0}), WS_OK);
    ws_text_free(&file);
    return path;
}

static void test_ptx_reads_the_same(struct test *t)
{
    static const struct saving cases[] = {
        {"a b, «д» 漢字.ptx", "", "", .line_end = "\r\n"},
        {"returns.ptx", "", "", .line_end = "\r"},
        {"marked.ptx", "\xef\xbb\xbf", "", .has_nul = true},
        {"latin \xe9.ptx", "/* caf\xe9 */", "// \xa9", .units = BYTES},
        {"little.ptx", "/* caf\xe9 */", "", .line_end = "\r\n", .units = UTF16_LITTLE},
        {"big.ptx", "", "", .has_nul = true, .units = UTF16_BIG},
        {"dump.ptx", BANNER("ptx", "90"), BANNER("elf", "90"), .lines_before = BANNER_LINES},
        {"powershell.ptx", BANNER("ptx", "75") "not taken\n" BANNER("ptx", "90"),
         BANNER("ptx", "100") "nor this", .line_end = "\r\n", .units = UTF16_LITTLE,
         .lines_before = 2 * BANNER_LINES + 1},
    };
    const char *folder = temporary_folder(t), *clean = read_test_file(t, WS_SOURCE_DIR "/" FLIP_PTX);
    for (const struct saving *how = cases; how < cases + ARRAY_LEN(cases); how++) {
        const char *path = save(t, folder, how, clean);
        struct outcome run = WARPSIM(t, "run", path, FLIP_OPTIONS);
        check_flip_race(t, how->name, &run);
        CHECK_EQ(t, how->name, report_number(&run, "findings.0.sites.0.ptx_line"),
                 FLIP_STORE_LINE + how->lines_before);
        CHECK_CONTAINS(t, how->name, WARPSIM(t, "parse", path).out, "sm_90 PTX, 1 kernel");
    }
    const char *machine_code = write_test_file(t, folder, "elf.ptx", BANNER("elf", "90"));
    CHECK_CONTAINS(t, "no PTX", WARPSIM(t, "parse", machine_code).err, "is from cuobjdump, but holds no PTX");
}

static void test_suppressions_and_devices_from_windows(struct test *t)
{
    const struct saving known = {"known.txt", "", "", .line_end = "\r\n", .units = UTF16_LITTLE},
                        device = {"mine.gpu", "\xef\xbb\xbf", "", .line_end = "\r\n"};
    const char *folder = temporary_folder(t);
    struct outcome run = WARPSIM(
        t, "run", "--device", save(t, folder, &device, "version = 1\nlike = h100\n"), "--suppressions",
        save(t, folder, &known, "warpsim suppressions 1\nkind: race\n"), FLIP_PTX, FLIP_OPTIONS);
    CHECK_STATUS(t, "both are read", &run, 0);
}

/* ---- Files that warpsim writes ---- */

static int count_files(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count - 2;
}

/* A limit on the size of files stands in for a full disk. */
static void test_no_room_leaves_the_old_file(struct test *t)
{
    const char *folder = temporary_folder(t), *old = write_test_file(t, folder, "out.txt", "old\n");
    const char *link = ws_arena_printf(&t->arena, "%s/link.txt", folder);
    CHECK(t, "setting up", symlink("out.txt", link) == 0 && chmod(old, 0600) == 0);
    const char *const *words =
        WORDS("sh", "-c", "ulimit -f 64 && exec \"$@\"", "sh", WARPSIM_PATH, "run",
              "ptx_samples/flip_fixed.ptx", "--block", "64", "--arg", "f32[65536]=iota", "--arg",
              "f32[64]=zeros", "--save", ws_arena_printf(&t->arena, "0=%s", link));
    struct outcome run = run_command(t, (struct command){.words = words});
    CHECK_STATUS(t, "no room", &run, 125);
    CHECK_CONTAINS(t, "no room", run.err, "link.txt`: File too large");
    CHECK_EQ_TEXT(t, "no room", read_test_file(t, old), "old\n");

    run = run_command(t, (struct command){.words = words + 4});
    struct stat info = {0};
    CHECK(t, "written through the link", ws_starts_with(read_test_file(t, old), "0\n1\n2\n"));
    CHECK(t, "its permissions stay", stat(old, &info) == 0 && (info.st_mode & ACCESSPERMS) == 0600);
    CHECK_EQ(t, "nothing else is left", count_files(folder), 2);
}

TEST_MAIN(TEST_CASE(test_kept_reports), TEST_CASE(test_kept_capsule), TEST_CASE(test_kept_token),
          TEST_CASE(test_kept_suppressions), TEST_CASE(test_kept_device), TEST_CASE(test_ptx_reads_the_same),
          TEST_CASE(test_suppressions_and_devices_from_windows), TEST_CASE(test_no_room_leaves_the_old_file))
