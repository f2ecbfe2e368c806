/* Large launches must cost time in proportion to their size, fit in memory, and lose no history. */
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "tests/check/stage.h"

enum { THREADS = 250, SMALL = 40, LARGE = 10 * SMALL };

/* Ten times the threads would cost a hundred times as much if anything were quadratic. */
enum { MOST_GROWTH = 30 };

#define LOCK(at) UNTIL(0, "atom.cas.b32 %f, [" at "], 0, 1") "membar.gl;"
#define UNLOCK(at) "membar.gl; atom.exch.b32 %u, [" at "], 0;"
#define READ(at) "ld.global.u32 %v, [" at "];"
#define INCREMENT(at) READ(at) "add.u32 %v, %v, 1; st.global.u32 [" at "], %v;"
#define WRITE(at) "st.global.u32 [" at "], 1;"
#define COUNT(at) "red.add.u32 [" at "], 1;"
#define ARRIVE "red.release.gpu.add.u32 [%flag], 1;"
#define AWAIT(operand) UNTIL_IS(operand, "ld.acquire.gpu.u32 %f, [%flag]")
#define LEADER(code) "{ setp.ne.u32 %p, %t, 0; @%p bra done;" code "done: }"
#define GRID_SYNC "barrier.sync 0; mov.u32 %a, %nctaid.x;" LEADER(ARRIVE AWAIT("%a")) "barrier.sync 0;"
#define CHOOSE_LOCK "mul.lo.u32 %a, %id, 7919; rem.u32 %a, %a, 500; mad.wide.u32 %d, %a, 8, %flag;"
#define SCATTER "mul.lo.u32 %a, %id, %id; rem.u32 %a, %a, 251; mad.wide.u32 %d, %a, 4, %flag;"
#define TAKE_TICKET "atom.add.u32 %a, [%flag+4], 1;" AWAIT("%a")
#define SERVE_NEXT "add.u32 %a, %a, 1; st.release.gpu.u32 [%flag], %a;"

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_for(struct test *t, const char *code, uint32_t blocks, uint32_t threads,
                          const char *causes)
{
    struct stage stage;
    stage_open(&stage, t, (uint64_t)blocks * threads * 4 + 4096);
    stage_launch(&stage, NULL, code, blocks, threads);
    double start = cpu_seconds();
    stage_run(&stage);
    double seconds = cpu_seconds() - start;
    CHECK_EQ_TEXT(t, code, stage_causes(&stage), causes);
    stage_close(&stage);
    return seconds;
}

static void test_time_is_linear(struct test *t)
{
    /* Below this, a run is too short to time. */
    const double shortest = 0.004;
    static const struct {
        const char *name, *code, *causes;
    } cases[] = {
        {"one lock", LOCK("%flag") INCREMENT("%data") UNLOCK("%flag"), ""},
        {"data beside a word that all read", READ("%data+4") LOCK("%flag") INCREMENT("%data") UNLOCK("%flag"),
         ""},
        {"many locks", CHOOSE_LOCK LOCK("%d") INCREMENT("%d+4") UNLOCK("%d"), ""},
        {"a ticket lock", TAKE_TICKET INCREMENT("%data") SERVE_NEXT, ""},
        {"all count, and then all read", COUNT("%data") GRID_SYNC READ("%data"), ""},
        {"all read, and then all count", READ("%data") GRID_SYNC COUNT("%data"), ""},
        {"all race, and all release", "st.global.u32 [%data], %id;" ARRIVE, "cross-block"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        double small = seconds_for(t, cases[i].code, SMALL, THREADS, cases[i].causes);
        double large = seconds_for(t, cases[i].code, LARGE, THREADS, cases[i].causes);
        printf("%s: %.3f s for 10,000 threads, %.3f s for 100,000\n", cases[i].name, small, large);
        CHECK(t, cases[i].name, large < MOST_GROWTH * WS_MAX(small, shortest));
    }
}

/* Of 100,000 readers, one does not release. */
static void test_no_reader_is_forgotten(struct test *t)
{
    static const char code[] = READ("%data") AS(54321, COUNT("%flag")) WHEN(ne, 54321, ARRIVE)
        AS(99999, AWAIT("100000") WRITE("%data"));
    struct stage stage;
    stage_open(&stage, t, 4096);
    stage_launch(&stage, NULL, code, LARGE, THREADS);
    stage_run(&stage);
    if (CHECK_EQ(t, "findings", stage.findings.all.count, 1)) {
        const struct ws_finding *finding = stage.findings.all.items[0];
        CHECK_EQ(t, "count", finding->count, 1);
        CHECK_EQ(t, "reader", finding->sites[0].block.x * THREADS + finding->sites[0].thread.x, 54321);
    }
    stage_close(&stage);
}

/* Scattered reads of a small array overflow its log many times before the write comes. */
static void test_a_full_log_is_not_forgotten(struct test *t)
{
    static const char code[] = AS(5, READ("%flag+1024")) SCATTER READ("%d") AS(999999, WRITE("%flag+1024"));
    struct stage stage;
    stage_open(&stage, t, 2048);
    stage_launch(&stage, NULL, code, 10 * LARGE, THREADS);
    stage_run(&stage);
    CHECK_EQ_TEXT(t, "causes", stage_causes(&stage), "cross-block");
    stage_close(&stage);
}

/* Once ended blocks have read the whole table, later reads are not kept. Those must stand for them. */
static void test_a_table_is_not_forgotten(struct test *t)
{
#define LOOK_UP "mul.lo.u32 %a, %id, 77; rem.u32 %a, %a, 256; mad.wide.u32 %d, %a, 8, %flag;"
    static const struct {
        const char *code, *causes;
    } cases[] = {
        {LOOK_UP READ("%d") AS(99999, WRITE("%flag+16")), "cross-block"},
        {LOOK_UP READ("%d") AS(99999, WRITE("%flag+20")), ""},
        {LOOK_UP "setp.eq.u32 %p, %id, 90000; @%p add.u64 %d, %flag, 20;" READ("%d")
             AS(99999, WRITE("%flag+20")),
         "cross-block"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct stage stage;
        stage_open(&stage, t, 2048);
        stage_launch(&stage, NULL, cases[i].code, LARGE, THREADS);
        stage_run(&stage);
        CHECK_EQ_TEXT(t, cases[i].code, stage_causes(&stage), cases[i].causes);
        stage_close(&stage);
    }
}

static void test_a_million_threads_fit(struct test *t)
{
    enum { MOST_KIB = 1 << 20 };
    static const char code[] =
        INCREMENT("%mine") "mad.wide.u32 %d, %id, 4, %flag; st.release.gpu.u32 [%d+4], 1;"
                           "membar.gl; atom.add.u32 %v, [%flag], 1;";
    double seconds = seconds_for(t, code, 4096, 256, "");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("each of a million threads releases to its own flag and to a counter: %.2f s, %ld MiB\n", seconds,
           usage.ru_maxrss >> 10);
#ifndef __SANITIZE_ADDRESS__
    CHECK(t, "peak memory", usage.ru_maxrss < MOST_KIB);
#endif
}

static size_t bytes_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The host never waits, so any later stream could race with all of it. */
static void test_a_loop_of_launches_keeps_nothing(struct test *t)
{
    enum { FIRST_ROUNDS = 10, ROUNDS = 200, SLACK = 128 << 10 };
    struct stage stage;
    stage_open(&stage, t, 4 * (uint64_t)SMALL * THREADS);
    struct ws_launch gather = stage_prepare(&stage, SCATTER READ("%d") WRITE("%mine"), SMALL, THREADS);
    struct ws_launch count = stage_prepare(&stage, READ("%mine") LEADER(COUNT("%flag")), SMALL, THREADS);
    size_t early = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        stage_queue(&stage, NULL, gather);
        stage_queue(&stage, NULL, count);
        stage_run(&stage);
        if (round == FIRST_ROUNDS)
            early = bytes_in_use();
    }
    CHECK(t, "the heap has not grown", bytes_in_use() <= early + SLACK);
    CHECK_EQ_TEXT(t, "causes", stage_causes(&stage), "");
    stage_close(&stage);
}

TEST_MAIN(TEST_CASE(test_a_loop_of_launches_keeps_nothing), TEST_CASE(test_time_is_linear),
          TEST_CASE(test_no_reader_is_forgotten), TEST_CASE(test_a_full_log_is_not_forgotten),
          TEST_CASE(test_a_table_is_not_forgotten), TEST_CASE(test_a_million_threads_fit))
