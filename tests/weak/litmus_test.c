/* Litmus tests. What is allowed and forbidden is from the PTX ISA, "Memory Consistency Model". */
#include "tests/weak/litmus.h"

/* An outcome that is allowed must appear within the first number of schedules. One that is forbidden is
 * sought for the second, which is several times what its allowed twins need. */
enum { ENOUGH_SCHEDULES = 4000, SCHEDULES = 600 };

#define ST(at, value) "st.u32 [" #at "], " #value "; "
#define LD(to, at) "ld.u32 " #to ", [" #at "]; "
#define ST_AS(how, at, value) "st." #how ".@@.u32 [" #at "], " #value "; "
#define LD_AS(how, to, at) "ld." #how ".@@.u32 " #to ", [" #at "]; "
#define PUT(at, value) ST_AS(relaxed, at, value)
#define GET(to, at) LD_AS(relaxed, to, at)
#define ADD(how, to, at) "atom." #how ".@@.add.u32 " #to ", [" #at "], 1; "
#define FENCE(how) "fence." #how ".@@; "
#define BARRIER "barrier.sync 0; "

enum verdict {
    ALLOWED,
    FORBIDDEN,
    OUT_OF_SCOPE, /* Allowed just if the scope leaves out one of the threads. */
    NOT_IN_SCOPE, /* The same, but warpsim does not produce it. */
    BETWEEN_SMS,  /* Allowed, but warpsim produces it only between blocks. */
};

struct row {
    const char *name;
    const char *threads[LITMUS_THREADS];
    const char *outcome;
    enum verdict verdict;
    const char *blocks; /* For rows that are not tried in each placement. */
};

static void check(struct test *t, const struct row *row, const char *blocks, const char *scope, bool appears)
{
    struct litmus_rig rig;
    const char *label = ws_arena_printf(&t->arena, "%s, .%s, blocks %s", row->name, scope, blocks);
    if (litmus_open(&rig, t, (struct litmus){row->threads, blocks, scope}))
        CHECK_EQ(t, label, litmus_finds(&rig, row->outcome, appears ? ENOUGH_SCHEDULES : SCHEDULES), appears);
    rig_close(&rig.rig);
}

static void check_each_scope(struct test *t, const struct row *row, bool is_one_block)
{
    static const struct {
        const char *name;
        bool spans_blocks;
    } scopes[] = {{"cta", false}, {"cluster", false}, {"gpu", true}, {"sys", true}};
    for (size_t i = 0; i < ARRAY_LEN(scopes); i++) {
        bool is_in_scope = is_one_block || scopes[i].spans_blocks;
        if ((row->verdict == NOT_IN_SCOPE && !is_in_scope) || (row->verdict == BETWEEN_SMS && is_one_block))
            continue;
        bool appears = row->verdict == ALLOWED || row->verdict == BETWEEN_SMS ||
                       (row->verdict == OUT_OF_SCOPE && !is_in_scope);
        check(t, row, is_one_block ? "0000" : "0123", scopes[i].name, appears);
    }
}

static void check_rows(struct test *t, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        if (row->blocks) {
            check(t, row, row->blocks, "gpu", row->verdict == ALLOWED);
        } else {
            check_each_scope(t, row, true);
            check_each_scope(t, row, false);
        }
    }
}

static void test_message_passing(struct test *t)
{
    static const struct row rows[] = {
        {"plain", {ST(x, 1) ST(y, 1), LD(a, y) LD(b, x)}, "a=1 b=0", ALLOWED},
        {"relaxed", {PUT(x, 1) PUT(y, 1), GET(a, y) GET(b, x)}, "a=1 b=0", ALLOWED},
        {"reader's fence", {ST(x, 1) PUT(y, 1), GET(a, y) FENCE(sc) LD(b, x)}, "a=1 b=0", ALLOWED},
        {"writer's fence", {ST(x, 1) FENCE(sc) PUT(y, 1), GET(a, y) LD(b, x)}, "a=1 b=0", BETWEEN_SMS},
        {"sc fences", {ST(x, 1) FENCE(sc) PUT(y, 1), GET(a, y) FENCE(sc) LD(b, x)}, "a=1 b=0", OUT_OF_SCOPE},
        {"acq_rel fences",
         {ST(x, 1) FENCE(acq_rel) PUT(y, 1), GET(a, y) FENCE(acq_rel) LD(b, x)},
         "a=1 b=0",
         OUT_OF_SCOPE},
        {"one-way fences",
         {ST(x, 1) FENCE(release) PUT(y, 1), GET(a, y) FENCE(acquire) LD(b, x)},
         "a=1 b=0",
         OUT_OF_SCOPE},
        {"one-way fences, swapped",
         {ST(x, 1) FENCE(acquire) PUT(y, 1), GET(a, y) FENCE(release) LD(b, x)},
         "a=1 b=0",
         ALLOWED},
        {"fences and a plain flag",
         {ST(x, 1) FENCE(acq_rel) ST(y, 1), LD(a, y) FENCE(acq_rel) LD(b, x)},
         "a=1 b=0",
         ALLOWED},
        {"release, acquire",
         {ST(x, 1) ST_AS(release, y, 1), LD_AS(acquire, a, y) LD(b, x)},
         "a=1 b=0",
         OUT_OF_SCOPE},
        {"atomics", {ST(x, 1) ADD(release, t, y), ADD(acquire, a, y) LD(b, x)}, "a=1 b=0", OUT_OF_SCOPE},
        {"relaxed atomics", {ST(x, 1) ADD(relaxed, t, y), ADD(relaxed, a, y) LD(b, x)}, "a=1 b=0", ALLOWED},
        {"through an atomic",
         {ST(x, 1) ST_AS(release, y, 1), ADD(relaxed, t, y), LD_AS(acquire, a, y) LD(b, x)},
         "a=2 b=0",
         OUT_OF_SCOPE},
        {"data after the release",
         {ST_AS(release, y, 1) ST(x, 1) PUT(y, 2), LD_AS(acquire, a, y) LD(b, x)},
         "a=2 b=0",
         ALLOWED},
        {"a reduction as data",
         {"red.@@.add.u32 [x], 1; " PUT(y, 1), LD_AS(acquire, a, y) GET(b, x)},
         "a=1 b=0",
         ALLOWED},
        {"membar.gl",
         {ST(x, 1) "membar.gl; " PUT(y, 1), GET(a, y) "membar.gl; " LD(b, x)},
         "a=1 b=0",
         FORBIDDEN,
         "01"},
        {"membar.cta",
         {ST(x, 1) "membar.cta; " PUT(y, 1), GET(a, y) "membar.gl; " LD(b, x)},
         "a=1 b=0",
         ALLOWED,
         "01"},
        {"reader's membar.cta",
         {ST(x, 1) "membar.gl; " PUT(y, 1), GET(a, y) "membar.cta; " LD(b, x)},
         "a=1 b=0",
         ALLOWED,
         "01"},
        {"shared flag", {ST(x, 1) PUT(s, 1), GET(a, s) LD(b, x)}, "a=1 b=0", ALLOWED, "00"},
        {"shared flag, released",
         {ST(x, 1) ST_AS(release, s, 1), LD_AS(acquire, a, s) LD(b, x)},
         "a=1 b=0",
         FORBIDDEN,
         "00"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_store_buffering(struct test *t)
{
    static const struct row rows[] = {
        {"plain", {ST(x, 1) LD(a, y), ST(y, 1) LD(b, x)}, "a=0 b=0", ALLOWED},
        {"relaxed", {PUT(x, 1) GET(a, y), PUT(y, 1) GET(b, x)}, "a=0 b=0", ALLOWED},
        {"release, acquire",
         {ST_AS(release, x, 1) LD_AS(acquire, a, y), ST_AS(release, y, 1) LD_AS(acquire, b, x)},
         "a=0 b=0",
         ALLOWED},
        {"acq_rel fences",
         {ST(x, 1) FENCE(acq_rel) LD(a, y), ST(y, 1) FENCE(acq_rel) LD(b, x)},
         "a=0 b=0",
         ALLOWED},
        {"releases and acq_rel fences",
         {ST_AS(release, x, 1) FENCE(acq_rel) GET(a, y), ST_AS(release, y, 1) FENCE(acq_rel) GET(b, x)},
         "a=0 b=0",
         ALLOWED},
        {"one sc fence", {ST(x, 1) FENCE(sc) LD(a, y), ST(y, 1) LD(b, x)}, "a=0 b=0", ALLOWED},
        {"sc fences", {ST(x, 1) FENCE(sc) LD(a, y), ST(y, 1) FENCE(sc) LD(b, x)}, "a=0 b=0", OUT_OF_SCOPE},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_load_buffering(struct test *t)
{
    static const struct row rows[] = {
        {"thin air", {LD(a, x) ST(y, a), LD(b, y) ST(x, b)}, "a=1", FORBIDDEN},
        {"fences",
         {GET(a, x) FENCE(acq_rel) PUT(y, 1), GET(b, y) FENCE(acq_rel) PUT(x, 1)},
         "a=1 b=1",
         NOT_IN_SCOPE},
        {"release, acquire",
         {LD_AS(acquire, a, x) ST_AS(release, y, 1), LD_AS(acquire, b, y) ST_AS(release, x, 1)},
         "a=1 b=1",
         NOT_IN_SCOPE},
        {"one sees the other", {GET(a, x) PUT(y, 1), GET(b, y) PUT(x, 1)}, "a=1 b=0", ALLOWED},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_coherence(struct test *t)
{
    static const struct row rows[] = {
        {"read-read", {PUT(x, 1), GET(a, x) GET(b, x)}, "a=1 b=0", NOT_IN_SCOPE},
        {"read-read, then plain", {PUT(x, 1), GET(a, x) LD(b, x)}, "a=1 b=0", NOT_IN_SCOPE},
        {"read-read of two", {PUT(x, 1) PUT(x, 2), GET(a, x) GET(b, x)}, "a=2 b=1", NOT_IN_SCOPE},
        {"readers agree",
         {PUT(x, 1), PUT(x, 2), GET(a, x) GET(b, x), GET(c, x) GET(d, x)},
         "a=1 b=2 c=2 d=1",
         NOT_IN_SCOPE},
        {"write-write", {ST(x, 1) ST(x, 2), LD(a, x)}, "x=1", FORBIDDEN},
        {"write-read", {ST(x, 1) LD(a, x), ST(x, 2)}, "a=0", FORBIDDEN},
        {"write-read of another's", {PUT(x, 1) GET(a, x), PUT(x, 2)}, "a=2 x=1", NOT_IN_SCOPE},
        {"read-write", {GET(a, x) PUT(x, 1), PUT(x, 2)}, "a=2 x=2", NOT_IN_SCOPE},
        {"a value between", {ST(x, 1) ST(x, 2) PUT(y, 1), GET(a, y) LD(b, x)}, "a=1 b=1", ALLOWED},
        {"two and two writes", {PUT(x, 1) PUT(y, 2), PUT(y, 1) PUT(x, 2)}, "x=1 y=1", ALLOWED},
        {"the same, fenced",
         {PUT(x, 1) FENCE(sc) PUT(y, 2), PUT(y, 1) FENCE(sc) PUT(x, 2)},
         "x=1 y=1",
         OUT_OF_SCOPE},
        {"write after a flag", {ST(x, 1) PUT(y, 1), GET(a, y) ST(x, 2)}, "a=1 x=1", ALLOWED},
        {"write after an acquire",
         {ST(x, 1) ST_AS(release, y, 1), LD_AS(acquire, a, y) ST(x, 2)},
         "a=1 x=1",
         OUT_OF_SCOPE},
        {"two increments", {ADD(relaxed, a, x), ADD(relaxed, b, x)}, "x=1", OUT_OF_SCOPE},
        {"a store within an increment", {ADD(relaxed, a, x), PUT(x, 5)}, "x=1", OUT_OF_SCOPE},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_write_to_read_causality(struct test *t)
{
    static const struct row rows[] = {
        {"relaxed", {PUT(x, 1), GET(a, x) PUT(y, 1), GET(b, y) LD(c, x)}, "a=1 b=1 c=0", BETWEEN_SMS},
        {"fences",
         {PUT(x, 1), GET(a, x) FENCE(acq_rel) PUT(y, 1), GET(b, y) FENCE(acq_rel) LD(c, x)},
         "a=1 b=1 c=0",
         OUT_OF_SCOPE},
        {"a chain",
         {ST(x, 1) ST_AS(release, y, 1), LD_AS(acquire, a, y) ST_AS(release, z, 1),
          LD_AS(acquire, b, z) LD(c, x)},
         "a=1 b=1 c=0",
         OUT_OF_SCOPE},
        {"from a neighbour",
         {PUT(x, 1), GET(a, x) PUT(y, 1), LD_AS(acquire, b, y) GET(c, x)},
         "a=1 b=1 c=0",
         ALLOWED,
         "001"},
        {"from a neighbour, released",
         {PUT(x, 1), GET(a, x) ST_AS(release, y, 1), LD_AS(acquire, b, y) GET(c, x)},
         "a=1 b=1 c=0",
         FORBIDDEN,
         "001"},
        {"block, then device",
         {ST(x, 1) "st.release.cta.u32 [y], 1; ", "ld.acquire.cta.u32 a, [y]; " ST_AS(release, z, 1),
          LD_AS(acquire, b, z) LD(c, x)},
         "a=1 b=1 c=0",
         FORBIDDEN,
         "001"},
        {"device, then block",
         {ST(x, 1) ST_AS(release, y, 1), LD_AS(acquire, a, y) "st.release.cta.u32 [z], 1; ",
          "ld.acquire.cta.u32 b, [z]; " LD(c, x)},
         "a=1 b=1 c=0",
         FORBIDDEN,
         "011"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_independent_reads(struct test *t)
{
    static const struct row rows[] = {
        {"plain", {ST(x, 1), ST(y, 1), LD(a, x) LD(b, y), LD(c, y) LD(d, x)}, "a=1 b=0 c=1 d=0", BETWEEN_SMS},
        {"sc fences",
         {PUT(x, 1), PUT(y, 1), GET(a, x) FENCE(sc) GET(b, y), GET(c, y) FENCE(sc) GET(d, x)},
         "a=1 b=0 c=1 d=0",
         OUT_OF_SCOPE},
        {"acquires beside the writers",
         {PUT(x, 1), PUT(y, 1), LD_AS(acquire, a, x) GET(b, y), LD_AS(acquire, c, y) GET(d, x)},
         "a=1 b=0 c=1 d=0",
         ALLOWED,
         "0101"},
        {"sc fences beside the writers",
         {PUT(x, 1), PUT(y, 1), GET(a, x) FENCE(sc) GET(b, y), GET(c, y) FENCE(sc) GET(d, x)},
         "a=1 b=0 c=1 d=0",
         FORBIDDEN,
         "0101"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_barriers(struct test *t)
{
    static const struct row rows[] = {
        {"barrier", {ST(x, 1) BARRIER, BARRIER LD(a, x)}, "a=0", FORBIDDEN, "00"},
        {"arrive",
         {ST(x, 1) "barrier.arrive 1, 64; ", "barrier.sync 1, 64; " LD(a, x)},
         "a=0",
         FORBIDDEN,
         "00"},
        {"a writer that takes no part",
         {ST(x, 1) PUT(y, 1), GET(a, y) "barrier.sync 1, 32; " LD(b, x)},
         "a=1 b=0",
         ALLOWED,
         "00"},
        {"a writer that exits", {ST(x, 1), BARRIER LD(a, x)}, "a=0", FORBIDDEN, "00"},
        {"writes in order", {ST(x, 1) BARRIER, BARRIER ST(x, 2)}, "x=1", FORBIDDEN, "00"},
        {"not for other blocks",
         {ST(x, 1) BARRIER, BARRIER PUT(y, 1), LD_AS(acquire, a, y) LD(b, x)},
         "a=1 b=0",
         ALLOWED,
         "001"},
        {"then a release",
         {ST(x, 1) BARRIER, BARRIER ST_AS(release, y, 1), LD_AS(acquire, a, y) LD(b, x)},
         "a=1 b=0",
         FORBIDDEN,
         "001"},
        {"after a fence",
         {ST(x, 1) FENCE(sc) BARRIER, BARRIER PUT(y, 1), GET(a, y) FENCE(sc) LD(b, x)},
         "a=1 b=0",
         FORBIDDEN,
         "001"},
        {"after an acquire",
         {ST(x, 1) ST_AS(release, y, 1), LD_AS(acquire, a, y) BARRIER, BARRIER LD(b, x)},
         "a=1 b=0",
         FORBIDDEN,
         "011"},
        {"after no acquire",
         {ST(x, 1) ST_AS(release, y, 1), GET(a, y) BARRIER, BARRIER LD(b, x)},
         "a=1 b=0",
         ALLOWED,
         "011"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

/* PTX ISA, "Cache Operators": which cache a load may hit. The data are in L2 by the time of the flag. */
static void test_cache_operators(struct test *t)
{
#define AFTER_FLAG(load) {ST(x, 1) ST_AS(release, y, 1), GET(a, y) load ".u32 b, [x]; "}, "a=1 b=0"
    static const struct row rows[] = {
        {".ca", AFTER_FLAG("ld.ca"), ALLOWED, "01"},
        {".cs", AFTER_FLAG("ld.cs"), ALLOWED, "01"},
        {".cg", AFTER_FLAG("ld.cg"), FORBIDDEN, "01"},
        {".cv", AFTER_FLAG("ld.cv"), FORBIDDEN, "01"},
        {"volatile", AFTER_FLAG("ld.volatile"), FORBIDDEN, "01"},
        {".ca after a fence", AFTER_FLAG(FENCE(sc) "ld.ca"), FORBIDDEN, "01"},
        {".nc after a fence", AFTER_FLAG(FENCE(sc) "ld.global.nc"), ALLOWED, "01"},
        {".cg of a waiting store",
         {ST(x, 1) PUT(y, 1), GET(a, y) "ld.cg.u32 b, [x]; "},
         "a=1 b=0",
         ALLOWED,
         "01"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

static void test_widths(struct test *t)
{
#define BEHIND_FLAG(stores, load)        \
    {                                    \
        stores PUT(y, 1), GET(a, y) load \
    }
    static const struct row rows[] = {
        {"a signed byte", BEHIND_FLAG("st.u8 [x+3], 0x80; st.u8 [x+3], 1; ", "ld.s8 b, [x+3]; "),
         "a=1 b=0xffffff80", ALLOWED, "01"},
        {"half a word", BEHIND_FLAG("st.u16 [x], 1; st.u16 [x+2], 2; ", LD(b, x)), "a=1 b=1", ALLOWED, "01"},
        {"a wide value",
         BEHIND_FLAG("st.u64 [x+8], 0x700000000; st.u64 [x+8], 1; ",
                     "ld.u64 w, [x+8]; shr.u64 w, w, 32; cvt.u32.u64 b, w; "),
         "a=1 b=7", ALLOWED, "01"},
        {"a vector",
         BEHIND_FLAG("st.v2.u32 [x], {3, 4}; st.u32 [x+4], 5; ", "ld.v2.u32 { b, c }, [x]; mov.u32 c, c; "),
         "a=1 b=3 c=4", ALLOWED, "01"},
        {"no torn value", {"st.relaxed.gpu.u32 [x], 0x10001; ", GET(a, x)}, "a=1", FORBIDDEN, "01"},
        {"its own half", {ST(x, 0x10001), "st.u16 [x], 2; " LD(a, x)}, "a=0", FORBIDDEN, "01"},
    };
    check_rows(t, rows, ARRAY_LEN(rows));
}

TEST_MAIN(TEST_CASE(test_message_passing), TEST_CASE(test_store_buffering), TEST_CASE(test_load_buffering),
          TEST_CASE(test_coherence), TEST_CASE(test_write_to_read_causality),
          TEST_CASE(test_independent_reads), TEST_CASE(test_barriers), TEST_CASE(test_cache_operators),
          TEST_CASE(test_widths))
