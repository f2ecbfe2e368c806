/* `wgmma` as a reader of shared memory. tests/matrix/ has its registers. */
#include "tests/async/pieces.h"

#define ONES "0x3c003c00" /* Two halves. */
#define WITH .threads = 160, .module = MBARRIERS

/* A is all ones, and B is the 256 bytes at the start of `s`. */
#define START                                                                 \
    ".reg .b32 u, w<4>; mov.b32 u, " ONES "; mov.u64 y, s; shr.u64 y, y, 4; " \
    "or.b64 y, y, 0x1000080000; " BEGIN                                       \
    INIT(m, 1) INIT(n, 1)
#define MULTIPLY                                                                   \
    "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 " \
    "{w0, w1, w2, w3}, {u, u, u, u}, y, 0, 1, 1, 0; wgmma.commit_group.sync.aligned; "
#define FINISH(groups_left) "wgmma.wait_group.sync.aligned " #groups_left "; "
#define RESULT "cvt.rzi.u32.f32 r, w0; "
#define FILL "st.shared.u32 [a], u; "
#define BY_ROLE(consumers, producer) \
    "{ setp.lt.u32 p, warp, 4; @!p bra E; " consumers " bra J; E: setp.eq.u32 q, lane, 0; " producer " J: } "
#define CONSUME(text) BY_ROLE(text, "")

/* The producer fills one stage twice. The consumers' first thread alone frees it. */
#define FREE_STAGE "@q " ARRIVE(n)
#define PIPELINE(use)                                                                            \
    START SYNC BY_ROLE(WAIT(m, 0) use WAIT(m, 1), FIRST(EXPECT(m, 512) LOAD(s, zeros, 512) WAIT( \
                                                      n, 0) "\n" EXPECT(m, 512) LOAD(s, zeros, 512)))

static const struct scene operands[] = {
    {"written, fenced and met", START FILL PROXY_FENCE SYNC CONSUME(MULTIPLY FINISH(0) RESULT), "16*128 0*32",
     WITH},
    {"no proxy fence", START FILL SYNC "\n" CONSUME(MULTIPLY FINISH(0)), NULL, "race 1 2", WITH,
     .says = "run `fence.proxy.async.shared::cta` after its write"},
    {"no barrier", START FILL PROXY_FENCE "\n" CONSUME(MULTIPLY FINISH(0)), NULL, "race 1 2", WITH,
     RACES_ONLY},
    {"cp.async needs no fence",
     START AT("zeros") "cp.async.ca.shared.global [a], [x], 4; cp.async.wait_all; " SYNC CONSUME(
         MULTIPLY FINISH(0) RESULT),
     "0", WITH},
    {"overwritten after the wait", START FILL PROXY_FENCE SYNC CONSUME(MULTIPLY FINISH(0) FILL), "0", WITH},
    {"overwritten in flight",
     START FILL PROXY_FENCE SYNC CONSUME(MULTIPLY "bar.sync 1, 128;\n" FILL FINISH(0)), NULL, "race 1 2",
     WITH, .says = "a `wgmma.wait_group` that covers the group"},
};
PLAY_CHECKED(operands)

static const struct scene stages[] = {
    {"freed after the wait", PIPELINE(MULTIPLY FINISH(0) FREE_STAGE), "0", WITH},
    {"read by all four warps before the product", PIPELINE(GET MULTIPLY FINISH(0) FREE_STAGE), "0", WITH},
    {"read after the product", PIPELINE(MULTIPLY FINISH(0) "\n" GET FREE_STAGE), NULL, "race 2 3", WITH},
    {"freed before the wait", PIPELINE(MULTIPLY FREE_STAGE FINISH(0)), NULL, "race 1 2", WITH,
     .says = "and only then free the stage"},
    {"freed after a wait that leaves it",
     PIPELINE(MULTIPLY MULTIPLY FINISH(1) FREE_STAGE WAIT(m, 1) FINISH(0)), NULL, "race 1 2", WITH,
     .says = "leaves its group pending"},
    {"freed, but refilled with no wait",
     START FILL PROXY_FENCE SYNC BY_ROLE(
         MULTIPLY FINISH(0) FREE_STAGE "@q st.relaxed.cta.u32 [zeros], 1;",
         FIRST("L: ld.relaxed.cta.u32 b, [zeros]; setp.eq.u32 p, b, 0; @p bra L;\n" EXPECT(m, 256)
                   LOAD(s, iota, 256) WAIT(m, 0))),
     NULL, "race 1 2", WITH, .says = "(1) is released by an arrival at mbarrier `n`"},
};
PLAY_CHECKED(stages)

TEST_MAIN(TEST_CASE(test_operands), TEST_CASE(test_stages))
