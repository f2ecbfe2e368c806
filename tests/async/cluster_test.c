/* Clusters: their registers, their barrier, and each other's shared memory. And the barrier of a whole grid.
 */
#include "tests/async/pieces.h"

#define PAIR .blocks = 2, .cluster = 2
#define PAIRS .blocks = 4, .cluster = 2

/* `c` is the partner's rank, and `b` the thread's word in the partner. */
#define PARTNER BEGIN "mov.u32 c, %cluster_ctarank; xor.b32 c, c, 1; mapa.shared::cluster.u32 b, a, c; "
#define FETCH "ld.shared::cluster.u32 r, [b]; "
#define BY_RANK(first, second) "{ setp.eq.u32 p, c, 0; @p bra E; " first " bra J; E: " second " J: } "
#define REMOTE(name) "mapa.shared::cluster.u32 d, " #name ", c; "
#define RELAXED_SYNC "barrier.cluster.arrive.relaxed; barrier.cluster.wait; "
#define SET_UP(count) PARTNER INIT(m, count) "fence.mbarrier_init.release.cluster; " RELAXED_SYNC
#define SPECIAL(name) "mov.u32 r, %" #name ";"

static const struct scene sharing[] = {
    {"rank", SPECIAL(cluster_ctarank), "0*32 1*32 2*32", .blocks = 6, .cluster = 3},
    {"cluster", SPECIAL(clusterid.x), "0*96 1*96", .blocks = 6, .cluster = 3},
    {"clusters", SPECIAL(nclusterid.x), "2", .blocks = 6, .cluster = 3},
    {"size", SPECIAL(cluster_nctarank), "3", .blocks = 6, .cluster = 3},
    {"explicit", "mov.pred p, %is_explicit_cluster; selp.u32 r, 1, 0, p;", "1", .cluster = 1},
    {"load", PARTNER PUT CLUSTER_SYNC FETCH CLUSTER_SYNC, "32..63 0..31 96..127 64..95", PAIRS},
    {"store", PARTNER CLUSTER_SYNC "st.shared::cluster.u32 [b], t; " CLUSTER_SYNC GET, "32..63 0..31", PAIR},
    {"generic atomics",
     PARTNER "st.shared.u32 [a], 0; " CLUSTER_SYNC
             "cvta.shared.u64 x, s; and.b32 d, t, 1; mapa.u64 x, x, d; atom.add.u32 d, [x], 1; " CLUSTER_SYNC
             "ld.shared.u32 r, [s];",
     "32", PAIR},
    {"rank of an address",
     PARTNER
     "getctarank.shared::cluster.u32 r, b; getctarank.shared::cluster.u32 d, s; mad.lo.u32 r, d, 10, r;",
     "1*32 10*32", PAIR},
    {"whose address",
     "cvta.shared.u64 x, s; mapa.u64 x, x, 1; isspacep.shared p, x; isspacep.shared::cluster q, x; selp.u32 r, 1, 0, p; @q add.u32 r, r, 2;",
     "2*32 3*32", PAIR},
    {"own rank, with no cluster", BEGIN PUT "mapa.shared::cluster.u32 b, a, 0; " CLUSTER_SYNC FETCH, "0..31"},
    {"threads that exit hold up no barrier",
     PARTNER PUT "setp.ge.u32 p, warp, 1; @p exit; " CLUSTER_SYNC
                 "ld.shared::cluster.u32 r, [b+128]; " CLUSTER_SYNC,
     "96..127 -1*32 32..63 -1*32", PAIR, .threads = 64},
    {"a relaxed barrier guards the exit", PARTNER PUT CLUSTER_SYNC FETCH RELAXED_SYNC, "32..63 0..31", PAIR},
    {"global memory",
     PARTNER AT("zeros") "st.global.u32 [x], t; " CLUSTER_SYNC "xor.b64 x, x, 128; ld.global.u32 r, [x];",
     "32..63 0..31", PAIR},
    {"remote arrival",
     SET_UP(32) "st.shared::cluster.u32 [b], t; " REMOTE(
         m) "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [d]; " WAIT(m, 0) GET,
     "32..63 0..31", PAIR, .module = MBARRIERS},
    {"st.async",
     SET_UP(1) FIRST(EXPECT(m, 128)) REMOTE(m) "st.async.shared::cluster" TRACKED
                                               ".u32 [b], t, [d]; " WAIT(m, 0) GET,
     "32..63 0..31", PAIR, .module = MBARRIERS},
    {"red.async",
     BEGIN "st.shared.u32 [a], 0; " SET_UP(1) CLUSTER_SYNC FIRST(EXPECT(m, 128))
         REMOTE(m) "mapa.shared::cluster.u32 b, s, c; red.async.relaxed.cluster.shared::cluster" TRACKED
                   ".add.u32 [b], lane, [d]; " WAIT(m, 0) "ld.shared.u32 r, [s];",
     "496", PAIR, .module = MBARRIERS},
    {"bulk copy to a peer",
     SET_UP(1) PUT PROXY_FENCE SYNC REMOTE(m)
         FIRST(EXPECT(m, 128) "cp.async.bulk.shared::cluster.shared::cta" TRACKED " [b+128], [s], 128, [d];")
             WAIT(m, 0) "ld.shared.u32 r, [a+128]; " CLUSTER_SYNC,
     "32..63 0..31", PAIR, .module = MBARRIERS},
    {"multicast",
     SET_UP(1) FIRST(EXPECT(
         m,
         256) "mad.lo.u32 b, c, 128, a; mad.wide.u32 x, c, 128, iota; cp.async.bulk.shared::cluster.global" TRACKED
              ".multicast::cluster [b], [x], 128, [m], 3;") WAIT(m, 0) GET,
     "0..63", PAIR, .threads = 64, .module = MBARRIERS},
};
PLAY_CHECKED(sharing)

/* One block sets a flag in global memory after its data, and the other waits for it. */
#define HAND_OVER(scope)                                                                                \
    "mov.u32 c, %ctaid.x; setp.eq.u32 q, lane, 0; " FIRST(                                              \
        BY_RANK("L: ld.acquire." scope                                                                  \
                ".global.u32 b, [zeros]; setp.eq.u32 p, b, 0; @p bra L;\nld.global.u32 r, [zeros+64];", \
                "\nst.global.u32 [zeros+64], 5;\nst.release." scope ".global.u32 [zeros], 1;"))

/* Block 0 releases. In the other cluster block 2 polls, and block 3 reads after the cluster's barrier. */
#define POLL_FOR_PEER(fence)                                                                            \
    "setp.eq.u32 p, t, 0; @p st.global.u32 [zeros+64], 5; @p st.release.gpu.u32 [zeros], 1; "           \
    "setp.ne.u32 p, t, 64; @p bra J; L: ld.relaxed.gpu.u32 b, [zeros]; setp.eq.u32 p, b, 0; @p bra L; " \
    "J: " CLUSTER_SYNC fence "\nsetp.ge.u32 p, t, 96; @p ld.global.u32 r, [zeros+64];"

static const struct scene scopes[] = {
    {"a peer polls, and all fence", POLL_FOR_PEER("fence.acq_rel.gpu;"), "0*96 5*32", PAIRS},
    {"a peer polls, and nobody fences", POLL_FOR_PEER(""), NULL, "race 1 2", PAIRS,
     .says = "(1) was released, but no fence"},
    {"cluster scope inside a cluster", HAND_OVER("cluster"), "0*32 5 0*31", PAIR},
    {"cluster scope between clusters", HAND_OVER("cluster"), NULL, "race 4 1; race 3 2", .blocks = 2,
     .cluster = 1, .says = "is cluster-scoped"},
    {"block scope inside a cluster", HAND_OVER("cta"), NULL, "race 4 1; race 3 2", PAIR,
     .says = "is block-scoped"},
    {"cluster atomics inside a cluster", "atom.cluster.global.add.u32 b, [zeros], 1;", "0", PAIR},
    {"cluster atomics between clusters", "atom.cluster.global.add.u32 b, [zeros], 1;", NULL, "race 1 1",
     PAIRS},
    {"block atomics on a peer",
     PARTNER PUT CLUSTER_SYNC
     "mapa.shared::cluster.u32 b, s, 0; red.cta.shared::cluster.add.u32 [b], 1; " CLUSTER_SYNC,
     NULL, "race 1 1", PAIR},
    {"flag in a peer",
     PARTNER "st.shared.u32 [a], 0; " CLUSTER_SYNC FIRST(
         "st.shared::cluster.u32 [b+4], 5; st.release.cluster.shared::cluster.u32 [b], 1; "
         "L: ld.acquire.cluster.shared.u32 d, [s]; setp.eq.u32 p, d, 0; @p bra L; ld.shared.u32 r, [s+4];"),
     "5 0*31", PAIR},
};
PLAY_CHECKED(scopes)

static const struct scene mistakes[] = {
    {"block barrier only", PARTNER CLUSTER_SYNC PUT SYNC "\n" FETCH CLUSTER_SYNC, NULL, "race 2 1", PAIR,
     RACES_ONLY, .says = "call `cluster.sync()` between them"},
    {"relaxed arrival", PARTNER PUT RELAXED_SYNC "\n" FETCH CLUSTER_SYNC, NULL, "race 1 2", PAIR,
     .says = "the arrival between them is relaxed"},
    {"between the arrival and the wait",
     PARTNER CLUSTER_SYNC "barrier.cluster.arrive; " PUT "barrier.cluster.wait;\n" FETCH CLUSTER_SYNC, NULL,
     "race 1 2", PAIR, RACES_ONLY},
    {"exit while a peer reads", PARTNER PUT CLUSTER_SYNC "\n" FETCH, NULL, "race 3 2", PAIR,
     .report = "block exit (1) and read (2) of shared `s[0]` are not ordered\n"
               "line 3: block exit by thread 0 of block 1\n"
               "line 2: 4-byte read by thread 0 of block 0\n"
               "note: the shared memory is that of block (1,0,0)\n"
               "note: a block's shared memory is gone once it exits, and in this run it had\n"
               "help: call `cluster.sync()` in every block after the last use of another's memory\n"},
    {"exit that only happens to come later", PARTNER PUT CLUSTER_SYNC "\nsetp.eq.u32 p, c, 0; @p " FETCH,
     NULL, "race 2 3", PAIR, .says = "nothing keeps it"},
    {"exit before a remote arrival", SET_UP(32) REMOTE(m) "\nmbarrier.arrive.shared::cluster.b64 _, [d];",
     NULL, "race 3 2", PAIR, .module = MBARRIERS},
    {"peer not known to have started", PARTNER "\nst.shared::cluster.u32 [b], t; " CLUSTER_SYNC, NULL,
     "race 1 2", PAIR, .says = "block start (1)"},
    {"initialisation not released",
     PARTNER INIT(m, 32) RELAXED_SYNC REMOTE(m) "\nmbarrier.arrive.shared::cluster.b64 _, [d]; " CLUSTER_SYNC,
     NULL, "race 1 2", PAIR, .module = MBARRIERS, .says = "fence.mbarrier_init"},
    {"barrier that one block skips", PARTNER INIT(m, 1) SYNC BY_RANK(CLUSTER_SYNC, "\n" WAIT(m, 0)), NULL,
     "deadlock 1 2", PAIR, .module = MBARRIERS, .fault = WS_FAULT_DEADLOCK,
     .says = "lacks 32 threads, first in the block of rank 1"},
    {"wait with no arrival", "barrier.cluster.wait;", NULL, "deadlock 1", PAIR, .fault = WS_FAULT_DEADLOCK,
     .says = "has not itself arrived"},
    {"rank beyond the cluster", PARTNER "mapa.shared::cluster.u32 b, a, 2; " FETCH, NULL, "out-of-bounds 1",
     PAIR, .fault = WS_FAULT_ADDRESS, .says = "rank 2, but the cluster has 2 blocks"},
    {"no cluster", PARTNER FETCH, NULL, "out-of-bounds 1", .fault = WS_FAULT_ADDRESS,
     .says = "__cluster_dims__"},
    {"past a peer's array", PARTNER "ld.shared::cluster.u32 r, [b+1024];", NULL, "out-of-bounds 1", PAIR,
     .fault = WS_FAULT_ADDRESS, .says = "past the end of shared `s` in the block of rank 1"},
    {"a peer's address as the block's own", PARTNER "ld.shared.u32 r, [b];", NULL, "out-of-bounds 1", PAIR,
     .fault = WS_FAULT_ADDRESS},
    {"st.async read early",
     SET_UP(1) FIRST(EXPECT(m, 128)) REMOTE(m) "st.async.shared::cluster" TRACKED
                                               ".u32 [b], t, [d]; " CLUSTER_SYNC "\n" GET WAIT(m, 0)
                                                   USE CLUSTER_SYNC,
     NULL, "race 1 2", PAIR, .module = MBARRIERS},
    {"a source is reused while the peer's mbarrier is pending",
     SET_UP(1) PUT PROXY_FENCE SYNC REMOTE(m)
         FIRST(EXPECT(m, 128) "\ncp.async.bulk.shared::cluster.shared::cta" TRACKED
                              " [b+128], [s], 128, [d];") "\n" PUT WAIT(m, 0) CLUSTER_SYNC,
     NULL, "race 2 3", PAIR, .module = MBARRIERS, .says = "let that block wait for its mbarrier"},
    {"mbarrier apart from the destination", SET_UP(1) "st.async.shared::cluster" TRACKED ".u32 [b], t, [m];",
     NULL, "out-of-bounds 1", PAIR, .module = MBARRIERS, .fault = WS_FAULT_INSTRUCTION},
};
PLAY_CHECKED(mistakes)

/* As in cooperative groups, for two blocks: their arrivals together flip the counter's top bit. */
#define GRID_SYNC                                                                                          \
    SYNC FIRST("mov.u32 a, %envreg1; mov.u32 b, %envreg2; mov.b64 y, {b, a}; "                             \
               "setp.eq.u32 p, t, 0; selp.u32 b, 0x7fffffff, 1, p; atom.add.release.gpu.u32 a, [y+4], b; " \
               "L: ld.acquire.gpu.u32 b, [y+4]; xor.b32 b, b, a; setp.ge.s32 p, b, 0; @p bra L;") SYNC
#define EXCHANGE(between)                         \
    BEGIN GRID_SYNC AT(                           \
        "zeros") "st.global.u32 [x], t; " between \
                 "xor.b64 x, own, 128; add.u64 x, x, zeros;\nld.global.u32 r, [x]; " GRID_SYNC
#define COOPERATIVE .blocks = 2, .cooperative = true

static const struct scene grids[] = {
    {"a write, a grid sync and a read", EXCHANGE(GRID_SYNC), "32..63 0..31", COOPERATIVE},
    {"the next grid sync orders nothing before it", EXCHANGE(""), NULL, "race 2 1", COOPERATIVE,
     .says = "no `grid.sync()` lies between them"},
};
PLAY_CHECKED(grids)

TEST_MAIN(TEST_CASE(test_sharing), TEST_CASE(test_scopes), TEST_CASE(test_mistakes), TEST_CASE(test_grids))
