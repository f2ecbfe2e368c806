/* Whole findings, word for word. A kernel's first statement is on line 5 of its PTX, and AS takes two lines.
 */
#include <inttypes.h>

#include "tests/check/stage.h"

static void print_site(struct ws_text *text, const struct ws_site *site)
{
    if (site->ptx_file)
        ws_text_printf(text, "line %u: %s by thread %u of block %u in launch %" PRId64 "\n", site->ptx_line,
                       site->what, site->thread.x, site->block.x, site->launch);
    else
        ws_text_printf(text, "%s in %s\n", site->what, site->host_call.name);
}

static void check_findings(struct stage *stage, const char *want)
{
    stage_run(stage);
    struct ws_text text = {0};
    WS_VEC_EACH (found, &stage->findings.all) {
        const struct ws_finding *finding = *found;
        ws_text_printf(&text, "%s %s x%" PRIu64 ": %s\n", ws_severity_names[finding->severity],
                       finding->cause, finding->count, finding->message);
        for (uint32_t i = 0; i < finding->site_count; i++)
            print_site(&text, &finding->sites[i]);
        for (size_t i = 0; i < WS_MAX_NOTES && finding->notes[i]; i++)
            ws_text_printf(&text, "note: %s\n", finding->notes[i]);
        ws_text_printf(&text, "help: %s\n", finding->help);
    }
    CHECK_EQ_TEXT(stage->t, "findings", ws_text_chars(&text), want);
    ws_text_free(&text);
    stage_close(stage);
}

/* All 64 threads read what another wrote. The sites are in the order of the code, though the read ran first.
 */
static void test_missing_barrier(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4096);
    stage_launch(&stage, NULL,
                 "st.shared.u32 [%s_mine], 1; mad.lo.s32 %a, %t, -8, %s_mine; ld.shared.u32 %v, [%a+252];", 1,
                 64);
    check_findings(&stage,
                   "error missing-barrier x64: write (1) and read (2) of shared `s[39]` are not ordered\n"
                   "line 5: 4-byte write by thread 39 of block 0 in launch 0\n"
                   "line 7: 4-byte read by thread 24 of block 0 in launch 0\n"
                   "note: no barrier lies between them\n"
                   "help: if (2) should come after (1), call `__syncthreads()` between them\n");
}

static void test_narrow_fence(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4096);
    stage_launch(&stage, NULL,
                 AS(0, "st.global.u64 [%data+24], 1; membar.cta; st.volatile.u32 [%flag], 1;")
                     AS(15, UNTIL(1, "ld.acquire.gpu.u32 %f, [%flag]") "ld.global.u64 %d, [%data+24];"),
                 8, 2);
    check_findings(&stage,
                   "error narrow-scope x1: write (1) and read (2) of global `data[3]` are not ordered\n"
                   "line 7: 8-byte write by thread 0 of block 0 in launch 0\n"
                   "line 15: 8-byte read by thread 1 of block 7 in launch 0\n"
                   "allocated in cudaMalloc\n"
                   "note: the fence at PTX line 8 is block-scoped, but the reader (2) is in block (7,0,0)\n"
                   "help: use `__threadfence()`, or another fence of device scope\n");
}

static void test_plain_access_beside_an_atomic(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4);
    stage_launch(&stage, NULL,
                 AS(0, "red.add.u32 [%data], 1;") AS(1, "ld.global.u32 %v, [%data];")
                     AS(32, "ld.global.u32 %v, [%data];"),
                 1, 64);
    check_findings(
        &stage,
        "error warp-synchronous x1: atomic (1) and read (2) of global `data` are not ordered\n"
        "line 7: 4-byte atomic by thread 0 of block 0 in launch 0\n"
        "line 10: 4-byte read by thread 1 of block 0 in launch 0\n"
        "allocated in cudaMalloc\n"
        "note: the threads are in one warp, but its lanes need not run in lockstep, and no `__syncwarp()` lies between them\n"
        "help: make both accesses atomic, or order them with `__syncwarp()` or `__syncthreads()`\n"
        "error missing-barrier x1: atomic (1) and read (2) of global `data` are not ordered\n"
        "line 7: 4-byte atomic by thread 0 of block 0 in launch 0\n"
        "line 13: 4-byte read by thread 32 of block 0 in launch 0\n"
        "allocated in cudaMalloc\n"
        "note: no barrier lies between them\n"
        "help: if (2) should come after (1), call `__syncthreads()` between them; if any order will do, make both accesses atomic\n");
}

/* The flag is read on line 12, and shared memory on line 15. */
static void test_the_global_flag_is_named(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4);
    stage_launch(
        &stage, NULL,
        AS(0, "st.global.u32 [%data], 1; membar.gl; st.volatile.u32 [%flag], 1;") AS(
            1,
            UNTIL(
                1,
                "ld.volatile.u32 %f, [%flag]") "ld.volatile.shared.u32 %a, [s]; ld.global.u32 %v, [%data];"),
        2, 1);
    check_findings(
        &stage,
        "error missing-fence x1: write (1) and read (2) of global `data` are not ordered\n"
        "line 7: 4-byte write by thread 0 of block 0 in launch 0\n"
        "line 16: 4-byte read by thread 0 of block 1 in launch 0\n"
        "allocated in cudaMalloc\n"
        "note: (1) was released, but no fence lies between the read at PTX line 12 and (2)\n"
        "help: call `__threadfence()` after reading the flag or taking the lock, or read it with acquire order\n");
}

static void test_same_value(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4);
    stage_launch(&stage, NULL, "st.global.u32 [%data], 1;", 2, 1);
    check_findings(&stage, "warning same-value x1: write (1) and write (2) of global `data` are not ordered\n"
                           "line 5: 4-byte write by thread 0 of block 0 in launch 0\n"
                           "line 5: 4-byte write by thread 0 of block 1 in launch 0\n"
                           "allocated in cudaMalloc\n"
                           "note: both write the same value, so their order made no difference in this run\n"
                           "help: let one thread write it, or make the stores atomic\n");
}

static void test_early_free(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4096);
    stage_launch(&stage, NULL, AS(0, "call (%d), malloc, (256); st.global.u64 [%data], %d;"), 1, 1);
    stage_launch(&stage, NULL,
                 "ld.global.u64 %d, [%data];" AS(0, "st.u32 [%d+200], 1;") AS(1, "call free, (%d);"), 1, 2);
    check_findings(
        &stage,
        "error warp-synchronous x1: write (1) and `free` (2) of byte 200 of a heap allocation of 256 bytes are not ordered\n"
        "line 108: 4-byte write by thread 0 of block 0 in launch 1\n"
        "line 111: `free` called by thread 1 of block 0 in launch 1\n"
        "note: the threads are in one warp, but its lanes need not run in lockstep, and no `__syncwarp()` lies between them\n"
        "help: order them with `__syncwarp()`, or with `__syncthreads()` if other warps share the data\n");
}

static void test_fill_in_another_stream(struct test *t)
{
    struct stage stage;
    stage_open(&stage, t, 4096);
    stage.data->name = NULL;
    struct ws_fill fill = {{stage.data, stage.data->address + 10, 6}, 6, 1, 0};
    ws_stream_fill(ws_stream_create(stage.device, false), &fill,
                   (struct ws_host_call){.name = "cudaMemsetAsync"});
    stage_run(&stage);
    stage_launch(&stage, NULL, "red.add.u32 [%mine], 1;", 1, 32);
    check_findings(
        &stage,
        "error stream x2: write (1) and atomic (2) of byte 10 of a global allocation of 4096 bytes are not ordered\n"
        "write in cudaMemsetAsync\n"
        "line 5: 4-byte atomic by thread 2 of block 0 in launch 0\n"
        "allocated in cudaMalloc\n"
        "note: (1) is in stream 1 and (2) in the default stream, and no event or synchronising call orders them\n"
        "help: record an event after the first and call `cudaStreamWaitEvent` before the second, or use one stream\n");
}

TEST_MAIN(TEST_CASE(test_missing_barrier), TEST_CASE(test_narrow_fence),
          TEST_CASE(test_plain_access_beside_an_atomic), TEST_CASE(test_the_global_flag_is_named),
          TEST_CASE(test_same_value), TEST_CASE(test_early_free), TEST_CASE(test_fill_in_another_stream))
