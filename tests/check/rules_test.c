/* Each rule of ordering, as a kernel with a hole: one filling races, and the other must be silent. What is
 * expected comes from the PTX ISA's chapter "Memory Consistency Model", and from docs/races.md where that
 * leaves room.
 *
 * There are three blocks of two warps: threads 0 and 1 share a warp, 0 and 32 a block, and 64 and 128 start
 * the other blocks. */
#include "tests/check/stage.h"

enum { BLOCKS = 3, THREADS = 64 };

struct twins {
    const char *name;
    const char *code; /* Each `$` is the hole. */
    const char *racy, *repaired;
    const char *causes;
};

#define WRITE "st.global.u32 [%data], 1;"
#define READ "ld.global.u32 %v, [%data];"
#define S_WRITE "st.shared.u32 [s], 1;"
#define S_READ "ld.shared.u32 %v, [s];"
#define FENCE "fence.acq_rel.gpu;"
#define SIGNAL "st.relaxed.gpu.u32 [%flag], 1;"
#define POLL UNTIL(1, "ld.relaxed.gpu.u32 %f, [%flag]")
#define RELEASE "st.release.gpu.u32 [%flag], 1;"
#define ACQUIRE UNTIL(1, "ld.acquire.gpu.u32 %f, [%flag]")
#define LOCK UNTIL(0, "atom.cas.b32 %f, [%flag], 0, 1")
#define UNLOCK "atom.exch.b32 %u, [%flag], 0;"
#define INCREMENT READ "add.u32 %v, %v, 1; st.global.u32 [%data], %v;"
#define SYNC "barrier.sync 0;"
#define SYNC_WARP "bar.warp.sync -1;"

static const char *causes_with(struct test *t, const char *code, const char *filling)
{
    const char *filled = "";
    for (const char *hole; (hole = strchr(code, '$')); code = hole + 1)
        filled = ws_arena_printf(&t->arena, "%s%.*s%s", filled, (int)(hole - code), code, filling);

    struct stage stage;
    stage_open(&stage, t, 4096);
    stage_launch(&stage, NULL, ws_arena_printf(&t->arena, "%s%s", filled, code), BLOCKS, THREADS);
    stage_run(&stage);
    const char *causes = stage_causes(&stage);
    stage_close(&stage);
    return causes;
}

static void check_twins(struct test *t, const struct twins *cases, size_t count)
{
    for (const struct twins *twins = cases; twins < cases + count; twins++) {
        CHECK_EQ_TEXT(t, twins->name, causes_with(t, twins->code, twins->racy), twins->causes);
        const char *label = ws_arena_printf(&t->arena, "%s, repaired", twins->name);
        CHECK_EQ_TEXT(t, label, causes_with(t, twins->code, twins->repaired), "");
    }
}

/* clang-format off */
static void test_barriers(struct test *t)
{
    static const struct twins cases[] = {
        {"read after write", AS(0, S_WRITE) "$" AS(32, S_READ), "", SYNC, "missing-barrier"},
        {"write after read", AS(0, S_READ) "$" AS(32, S_WRITE), "", SYNC, "missing-barrier"},
        {"write after write", AS(0, S_WRITE) "$" AS(32, "st.shared.u32 [s], 2;"), "", SYNC, "missing-barrier"},
        {"in global memory", AS(0, WRITE) "$" AS(32, READ), "", SYNC, "missing-barrier"},
        {"through a generic address", "cvta.shared.u64 %d, s;" AS(0, "st.u32 [%d], 1;") "$" AS(32, S_READ),
         "", SYNC, "missing-barrier"},
        {"a barrier holds only its block", AS(0, WRITE) SYNC "$", AS(64, READ), AS(32, READ), "cross-block"},
        {"each block has its own shared memory", AS(0, S_WRITE) "$", AS(32, S_READ), AS(64, S_READ), "missing-barrier"},
        {"a fence is no barrier", AS(0, S_WRITE) "$" AS(32, S_READ), "fence.sc.gpu;", SYNC, "missing-barrier"},
        {"a reducing barrier", AS(0, S_WRITE) "$" AS(32, S_READ),
         "", "barrier.red.popc.u32 %a, 0, %p;", "missing-barrier"},
        {"the last of many readers is not the only one", S_READ "$" AS(63, S_WRITE), SYNC_WARP, SYNC, "missing-barrier"},
        {"arriving orders what came before", WHEN(lt, 32, "$") WHEN(lt, 64, WHEN(ge, 32, "bar.sync 1, 64;" S_READ)),
         "bar.arrive 1, 64;" AS(0, S_WRITE), AS(0, S_WRITE) SYNC_WARP "bar.arrive 1, 64;", "missing-barrier"},
        {"arriving waits for nothing",
         WHEN(lt, 32, AS(0, S_WRITE) SYNC_WARP "barrier.sync 1, 64;") WHEN(lt, 64, WHEN(ge, 32, "barrier.$ 1, 64;" S_READ)),
         "arrive", "sync", "missing-barrier"},
        {"a counted barrier holds only those who meet it", AS(0, S_WRITE) SYNC_WARP "barrier.sync 1, $;" AS(32, S_READ),
         "32", "64", "missing-barrier"},
        {"a counted barrier does not order a warp that has exited",
         WHEN(lt, 32, AS(0, S_WRITE) "exit;") "barrier.sync 1$;" AS(32, S_READ), ", 32", "", "missing-barrier"},
        {"a thread that has exited", AS(0, S_WRITE "exit;") "$" AS(32, S_READ), "", SYNC, "missing-barrier"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

/* The checker is spared the reads that barriers part from every write, and only those. */
static void test_epochs(struct test *t)
{
#define TWICE(code) "mov.u32 %a, 0; { turn:" code "add.u32 %a, %a, 1; setp.lt.u32 %p, %a, 2; @%p bra turn; }"
#define EITHER(first, second) "{ setp.ge.u32 %p, %t, 32; @%p bra other;" first "bra done; other:" second "done: }"
    static const struct twins cases[] = {
        {"a write round a loop", TWICE(AS(32, S_WRITE) SYNC AS(0, S_READ) "$"), "", SYNC, "missing-barrier"},
        {"a write on the other side", SYNC EITHER(S_READ, AS(32, "$")) SYNC, S_WRITE, S_READ, "missing-barrier"},
        {"a barrier that nobody takes", AS(0, S_READ) "setp.$.u32 %p, %t, 1000; @%p barrier.sync 0;" AS(32, S_WRITE),
         "gt", "lt", "missing-barrier"},
        {"a generic write", SYNC "cvta.shared.u64 %d, s;" AS(0, S_READ) "$" AS(32, "st.u32 [%d], 1;"),
         "", SYNC, "missing-barrier"},
        {"an atomic", SYNC AS(0, S_READ) "$" AS(32, "red.shared.add.u32 [s], 1;"), "", SYNC, "missing-barrier"},
        {"a read after an arrival", EITHER("$", SYNC AS(32, S_WRITE)),
         "barrier.arrive 0, 64;" S_READ, S_READ "barrier.arrive 0, 64;", "missing-barrier"},
        {"one barrier met from two places", EITHER(SYNC S_READ, SYNC AS(32, "$")), S_WRITE, S_READ, "missing-barrier"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

static void test_warps(struct test *t)
{
#define NEIGHBOUR(qualifier) "st" qualifier ".shared.u32 [%s_mine], %t; $" WHEN(lt, 31, "ld" qualifier ".shared.u32 %v, [%s_mine+4];")
    static const struct twins cases[] = {
        {"lanes", NEIGHBOUR(""), "", SYNC_WARP, "warp-synchronous"},
        {"a shuffle orders nothing", NEIGHBOUR(""), "shfl.sync.idx.b32 %a, %t, 0, 31, -1;", SYNC_WARP, "warp-synchronous"},
        {"a match orders only on a shared address", NEIGHBOUR(""), "mov.u64 %d, 8; match.any.sync.b64 %a, %d, -1;",
         "cvta.shared.u64 %d, s; match.any.sync.b64 %a, %d, -1;", "warp-synchronous"},
        {"a warp sync holds only its warp", AS(0, S_WRITE) SYNC_WARP "$", AS(32, S_READ), AS(1, S_READ), "missing-barrier"},
        {"and only its lanes", AS(0, S_WRITE) WHEN(lt, 2, "bar.warp.sync 3;") "$",
         AS(2, S_READ), AS(1, S_READ), "warp-synchronous"},
        {"warp syncs are transitive", AS(0, S_WRITE) "$" AS(2, S_READ),
         WHEN(lt, 3, WHEN(ne, 0, "bar.warp.sync 6;")) WHEN(lt, 2, "bar.warp.sync 3;"),
         WHEN(lt, 2, "bar.warp.sync 3;") WHEN(lt, 3, WHEN(ne, 0, "bar.warp.sync 6;")), "warp-synchronous"},
        {"one instruction, one address", WHEN(lt, 2, "st.shared.u32 [$], %t;"), "s", "%s_mine", "warp-synchronous"},
        {"an atomic in between is no flag", AS(1, S_READ) "$" AS(0, "atom.add.u32 %a, [%flag], 1; st.shared.u32 [s], %a;"),
         "", SYNC_WARP, "warp-synchronous"},
        {"one lane publishes for all", AS(1, WRITE) "$" AS(0, RELEASE) AS(64, ACQUIRE READ), "", SYNC_WARP, "missing-fence"},
        {"volatile lanes", NEIGHBOUR(".volatile"), "", SYNC_WARP, "warp-synchronous"},
        {"a volatile load before the store",
         AS(0, "ld.volatile.shared.u32 %v, [s];") "$" AS(1, "st.volatile.shared.u32 [s], 1;"), "", SYNC_WARP, "warp-synchronous"},
        {"a volatile store after a fence", AS(0, "$ st.volatile.shared.u32 [s], 1;") AS(1, "ld.volatile.shared.u32 %v, [s];"),
         "", "membar.cta;", "warp-synchronous"},
        {"a volatile load that only steers", AS(0, "st.volatile.shared.u32 [s], 1;") AS(1, "$"),
         "ld.volatile.shared.u32 %v, [s];", UNTIL(1, "ld.volatile.shared.u32 %f, [s]"), "warp-synchronous"},
        {"or goes to a vote that is a call", AS(0, "st.volatile.shared.u32 [s], 1;")
         AS(1, "ld.volatile.shared.u32 %f, [s]; .param .b32 a; st.param.b32 [a], %f; call $, (a);"),
         "other", "_Z10__any_syncEji", "warp-synchronous"},
        {"volatile between warps is relaxed", AS(0, "st.volatile.shared.u32 [s], 1;") "$",
         AS(1, "ld.volatile.shared.u32 %v, [s];"), AS(32, "ld.volatile.shared.u32 %v, [s];"), "warp-synchronous"},
        {"atomics between lanes", AS(0, "st.$.shared.u32 [s], 1;") AS(1, "ld.$.shared.u32 %v, [s];"),
         "volatile", "relaxed.cta", "warp-synchronous"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

static void test_bytes(struct test *t)
{
    static const struct twins cases[] = {
        {"neighbouring bytes", AS(0, "st.global.u8 [%data+1], 1;") AS(64, "st.global.$, 512;"),
         "u16 [%data]", "u8 [%data]", "cross-block"},
        {"the end of a vector", AS(0, "st.global.v4.u32 [%data+16], {1, 2, 3, 4};") AS(64, "ld.global.u8 %v, [%data+$];"),
         "31", "32", "cross-block"},
        {"a widened load", AS(0, "st.global.u32 [%data+12], 1;") AS(64, "$ ld.global.v4.u32 {%v, %a, %f, %u}, [%data];"),
         "", ".pragma \"used_bytes_mask 4095\";", "cross-block"},
        {"a load counts for the threads that choose it",
         AS(0, S_WRITE) "ld.shared.u32 %a, [s]; add.u32 %f, %a, 1; setp.eq.u32 %p, %t, $; selp.u32 %v, %f, 0, %p;",
         "32", "0", "missing-barrier"},
        {"or that choose it second",
         AS(0, S_WRITE) "ld.shared.u32 %a, [s]; setp.ne.u32 %p, %t, $; selp.u32 %v, 0, %a, %p;",
         "32", "0", "missing-barrier"},
        {"a load that is chosen only after a fence",
         AS(0, S_WRITE) "$ ld.shared.u32 %a, [s]; add.u32 %f, %a, 1; membar.cta; setp.eq.u32 %p, %t, 0; selp.u32 %v, %f, 0, %p;",
         "", SYNC, "conditional-read"},
        {"a plain load that seeds a compare-and-swap",
         "ld.global.u32 %a, [%data]; mov.u32 %f, %a; add.u32 %v, %a, 1; atom.global.cas.b32 %u, [%data], $, %v;",
         "0", "%f", "non-atomic"},
        {"a seed that is loaded in halves",
         "ld.global.u32 %a, [%data]; ld.global.u32 %f, [%data+4]; mov.b64 %d, {%a, $}; atom.global.cas.b64 %d, [%data], %d, 1;",
         "0", "%f", "non-atomic"},
        {"a seed that passes through the stack",
         ".local .u32 stack[2]; ld.global.u32 %a, [%data]; st.local.u32 [stack], 0; st.local.u32 [stack+4], %a;"
         "ld.local.u32 %f, [stack+$]; atom.global.cas.b32 %u, [%data], %f, 1;", "0", "4", "non-atomic"},
        {"a load that also chooses",
         AS(0, S_WRITE) "$ ld.shared.u32 %a, [s]; setp.eq.u32 %p, %a, 0; selp.u32 %v, %a, 0, %p;", "", SYNC, "missing-barrier"},
        {"strided lanes", "mad.wide.u32 %d, %id, 8, %data; st.global.u32 [%d+8], 1; ld.global.u32 %v, [%d+$];",
         "0", "4", "cross-block"},
        {"the fields of each thread's struct",
         "mad.wide.u32 %d, %id, 12, %data; ld.global.u32 %v, [%d+4]; st.global.u32 [%d], %id; st.global.u32 [%d+$], %id;",
         "12", "8", "cross-block"},
        {"a struct that starts inside the last warp's",
         "mad.wide.u32 %d, %id, 8, %data; st.global.u32 [%d+8], 1;" WHEN(ge, 32, "and.b32 %a, %t, 30; setp.eq.u32 %p, %a, 0; @%p ld.global.u32 %v, [%d+$];"),
         "0", "12", "cross-block"},
        {"the same value", AS(0, WRITE) "$" AS(32, WRITE), "", SYNC, "same-value"},
        {"the same value from each lane", "$", S_WRITE, AS(0, S_WRITE), "same-value"},
        {"the same value, and then another", "setp.eq.u32 %p, %id, 128; selp.u32 %a, 2, 1, %p; st.global.u32 [$], %a;",
         "%data", "%mine", "cross-block"},
        {"atomics and a plain store", AS(0, "st.$.u32 [%data], 0;") AS(64, "red.add.u32 [%data], 1;"),
         "global", "relaxed.gpu", "non-atomic"},
        {"atomics and a plain load", "red.add.u32 [%data], 1;" AS(191, "ld.$.u32 %v, [%data];"),
         "global", "volatile", "non-atomic"},
        {"strong accesses of two sizes", AS(0, "st.relaxed.gpu.u64 [%data], 1;") AS(64, "ld.relaxed.gpu.$, [%data];"),
         "u32 %v", "u64 %d", "mixed-size"},
        {"an atomic of another size", AS(0, "$.u64 [%data], 1;") AS(64, "st.relaxed.gpu.u32 [%data], 1;"),
         "st.relaxed.gpu", "red.add", "mixed-size"},
        {"a strong vector is its elements", AS(0, "st.$.v2.u32 [%data], {1, 2};") AS(64, "ld.relaxed.gpu.u32 %v, [%data+4];"),
         "global", "relaxed.gpu", "non-atomic"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

static void test_fences(struct test *t)
{
    static const struct twins cases[] = {
        {"no release", AS(0, WRITE "$" SIGNAL) AS(64, POLL FENCE READ), "", FENCE, "missing-fence"},
        {"no acquire", AS(0, WRITE FENCE SIGNAL) AS(64, POLL "$" READ), "", FENCE, "missing-fence"},
        {"the reader runs first", AS(0, POLL "$" READ) AS(64, WRITE FENCE SIGNAL), "", FENCE, "missing-fence"},
        {"a write after the fence", AS(0, "$" SIGNAL) AS(64, POLL FENCE READ), FENCE WRITE, WRITE FENCE, "missing-fence"},
        {"a fence before the poll", AS(0, WRITE FENCE SIGNAL) AS(64, "$" READ), FENCE POLL, POLL FENCE, "missing-fence"},
        {"fences alone", AS(0, WRITE "fence.sc.gpu;" SIGNAL) AS(64, "$ fence.sc.gpu;" READ), "", POLL, "cross-block"},
        {"a fence that only acquires", AS(0, WRITE "fence.$.gpu;" SIGNAL) AS(64, ACQUIRE READ),
         "acquire", "release", "missing-fence"},
        {"a fence that only releases", AS(0, WRITE RELEASE) AS(64, POLL "fence.$.gpu;" READ),
         "release", "acquire", "missing-fence"},
        {"a volatile flag", AS(0, WRITE "$ st.volatile.u32 [%flag], 1;") AS(64, UNTIL(1, "ld.volatile.u32 %f, [%flag]") "$" READ),
         "", "membar.gl;", "missing-fence"},
        {"a plain flag", AS(0, WRITE FENCE "st.$.u32 [%flag], 1;") AS(64, POLL FENCE READ),
         "global", "volatile", "non-atomic cross-block"},
        {"all fence, and one signals", AS(32, WRITE "$") SYNC AS(0, SIGNAL) AS(64, ACQUIRE READ), "", FENCE, "missing-fence"},
        {"one fences for all", AS(32, WRITE) "$" AS(0, FENCE SIGNAL) AS(64, ACQUIRE READ), "", SYNC, "missing-fence"},
        {"one polls, and all fence", AS(0, WRITE RELEASE) AS(64, POLL) SYNC AS(96, "$" READ), "", FENCE, "missing-fence"},
        {"one acquires for all", AS(0, WRITE RELEASE) AS(64, ACQUIRE) "$" AS(96, READ), "", SYNC, "missing-barrier"},
        {"a flag in shared memory",
         AS(0, WRITE "st.$.cta.shared.u32 [s], 1;") AS(32, UNTIL(1, "ld.acquire.cta.shared.u32 %f, [s]") READ),
         "relaxed", "release", "missing-fence"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

static void test_scopes(struct test *t)
{
    static const struct twins cases[] = {
        {"atomics", "red.$.add.u32 [%data], 1;", "cta", "gpu", "narrow-scope"},
        {"one narrow atomic", AS(0, "red.cta.add.u32 [%data], 1;") "$",
         AS(64, "red.sys.add.u32 [%data], 1;"), AS(32, "red.sys.add.u32 [%data], 1;"), "narrow-scope"},
        {"the writer's fence", AS(0, WRITE "membar.$;" SIGNAL) AS(64, POLL FENCE READ), "cta", "gl", "narrow-scope"},
        {"the reader's fence", AS(0, WRITE FENCE SIGNAL) AS(64, POLL "membar.$;" READ), "cta", "sys", "narrow-scope"},
        {"block fences inside a block", AS(0, WRITE "membar.cta;" SIGNAL) "$",
         AS(64, POLL "membar.cta;" READ), AS(32, POLL "membar.cta;" READ), "narrow-scope"},
        {"the flag's store", AS(0, WRITE "st.release.$.u32 [%flag], 1;") AS(64, ACQUIRE READ),
         "cta", "gpu", "narrow-scope narrow-scope"},
        {"from block scope on to the device",
         AS(0, WRITE "st.release.cta.shared.u32 [s], 1;")
         AS(32, UNTIL(1, "ld.$.cta.shared.u32 %f, [s]") RELEASE) AS(64, ACQUIRE READ), "relaxed", "acquire", "missing-fence"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}

static void test_release_sequences(struct test *t)
{
#define ACQUIRE_2 UNTIL(2, "ld.acquire.gpu.u32 %f, [%flag]")
    static const struct twins cases[] = {
        {"release and acquire", AS(0, WRITE "st.$.gpu.u32 [%flag], 1;") AS(64, ACQUIRE READ),
         "relaxed", "release", "missing-fence"},
        {"an atomic carries it on, and a store ends it", AS(0, WRITE RELEASE) AS(64, POLL "$") AS(128, ACQUIRE_2 READ),
         "st.relaxed.gpu.u32 [%flag], 2;", "red.add.u32 [%flag], 1;", "missing-fence"},
        {"the releaser's own later store", AS(0, WRITE "st.release.gpu.u32 [%flag+$], 1; st.relaxed.gpu.u32 [%flag], 2;")
         AS(64, ACQUIRE_2 READ), "4", "0", "missing-fence"},
        {"an acquire after a relaxed read", AS(0, WRITE RELEASE)
         AS(64, POLL "st.relaxed.gpu.u32 [%flag], 2; ld.acquire.gpu.u32 %a, [%flag+$];" READ), "4", "0", "missing-fence"},
        {"a word's atomic releases to its bytes", AS(0, WRITE "red.$.gpu.or.b32 [%flag], 65536;")
         AS(64, UNTIL(1, "ld.acquire.gpu.u8 %f, [%flag+2]") READ), "relaxed", "release", "missing-fence"},
        {"a word's atomic acquires from its bytes", AS(0, WRITE "st.$.gpu.u16 [%flag+2], 1;")
         AS(64, UNTIL(65536, "atom.acquire.gpu.or.b32 %f, [%flag], 0") READ), "relaxed", "release", "missing-fence"},
        {"neighbouring bytes are two flags", AS(0, WRITE "st.release.gpu.u8 [%flag], 1;")
         AS(64, "ld.acquire.gpu.u8 %a, [%flag+$];" READ), "1", "0", "missing-fence"},
        {"a reduction acquires nothing", AS(0, WRITE RELEASE) AS(64, "$" FENCE READ),
         "red.add.u32 [%flag], 0;", UNTIL(1, "atom.add.u32 %f, [%flag], 0"), "cross-block"},
        {"order is transitive", AS(0, WRITE RELEASE) AS(64, POLL "$ st.release.gpu.u32 [%flag], 2;") AS(128, ACQUIRE_2 READ),
         "", FENCE, "missing-fence"},
        {"a flag is reset by its reader", AS(0, SIGNAL) AS(64, "$ st.global.u32 [%flag], 0;"), "", POLL, "non-atomic"},
        {"the poll that counts is not the last",
         AS(0, SIGNAL) AS(64, "$") SYNC AS(64, "mov.u32 %a, 0; { more:" POLL "add.u32 %a, %a, 1; setp.lt.u32 %p, %a, 40; @%p bra more; }")
         AS(96, "ld.global.u32 %v, [%flag];"), "", POLL, "non-atomic"},
        {"the last to count resets the counter", "$",
         "red.add.u32 [%flag], 1;" AS(191, "st.global.u32 [%flag], 0;"),
         "atom.add.u32 %f, [%flag], 1; setp.eq.u32 %p, %f, 191; @%p st.global.u32 [%flag], 0;", "non-atomic"},
        {"a lock with no fence before its release", LOCK FENCE INCREMENT "$" UNLOCK, "", FENCE, "missing-fence missing-fence"},
        {"a lock with no fence after it is taken", LOCK "$" INCREMENT FENCE UNLOCK, "", FENCE, "missing-fence missing-fence"},
        {"two locks", AS(0, LOCK FENCE WRITE FENCE UNLOCK) AS(64, UNTIL(0, "atom.acquire.cas.b32 %f, [%flag+$], 0, 1") READ),
         "4", "0", "missing-fence"},
        {"a grid sync", "st.global.u32 [%mine], 1;" SYNC
         "{ setp.ne.u32 %p, %t, 0; @%p bra done; red.$.gpu.add.u32 [%flag], 1;" UNTIL(3, "ld.acquire.gpu.u32 %f, [%flag]") "done: }"
         SYNC READ, "relaxed", "release", "missing-fence"},
    };
    check_twins(t, cases, ARRAY_LEN(cases));
}
/* clang-format on */

TEST_MAIN(TEST_CASE(test_barriers), TEST_CASE(test_epochs), TEST_CASE(test_warps), TEST_CASE(test_bytes),
          TEST_CASE(test_fences), TEST_CASE(test_scopes), TEST_CASE(test_release_sequences))
