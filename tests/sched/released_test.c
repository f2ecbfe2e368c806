/* Tokens that users keep must give the same run in every later release.
 *
 * These digests are not claims about what is right: they are what each token gave when its policy was
 * released. If one changes, undo the change, or give the policy a new version and keep the old one. */
#include "tests/sched/kernels.h"

enum { SEEDS = 24 };

/* It leaves in the buffer the order of its warps and of its sides, which lanes ran together, its SMs, and the
 * values that weak memory let it read. */
static const char witness[] = KERNEL(
    "mov.u32 r7, %smid; red.global.add.u32 [out+4000], r7; and.b32 r1, t, 7; setp.eq.u32 p, r1, 0; @p bra ELSE;"
    "st.global.u32 [out+4004], id; bra JOIN; ELSE:" APPEND_ID
    "JOIN: activemask.b32 r3; ld.global.u32 r4, [out+4004];"
    "mad.lo.u32 r3, r3, id, r4; red.global.add.u32 [out+4008], r3; bar.sync 0; setp.ge.u32 q, t, 2; @q bra DONE;"
    "LOCK: atom.global.cas.b32 r1, [out+4012], 0, 1; setp.ne.u32 q, r1, 0; @q bra LOCK;" APPEND_ID
    "ld.global.u32 r5, [out+4016]; mad.lo.u32 r5, r5, 3, id; st.global.u32 [out+4016], r5; membar.cta;"
    "atom.global.exch.b32 r1, [out+4012], 0; DONE:");

/* Each token is run with this many seeds, from its own on. */
static const struct {
    const char *token;
    uint64_t digest;
} released[] = {
    {"plain1-0", 0xa9e4cac738621632},
    {"round-robin1-0", 0xfd41eba8b0c1d579},
    {"greedy1-0", 0xa9e4cac738621632},
    {"greedy1-0.w", 0xc71abf1cb3744368},
    {"reverse1-0", 0x1e61cec7abdce33f},
    {"random1-0", 0x29b396bca4fb677a},
    {"random1-100.w", 0x4a62cfd76006ca48},
    {"pct1-0", 0xb9cc05be6d0d83aa},
    {"pct1-100.w", 0xbbcc7cd2d5153c},
    {"park1-0", 0xb73dbda5bb969f5f},
    {"park1-100.w", 0xd90ca8b0215373de},
    {"aim1-0", 0xfb246ea141d0595},
    {"aim1-100.w", 0x5e056f1536daa72},
    {"forced1-0", 0xa9e4cac738621632},
    {"forced1-0.c10010z1y2Ab", 0xa9e4cac738621632},
    {"forced1-0.c1200031W2", 0xe7ae7aef9c771478},
};

static void test_released_tokens(struct test *t)
{
    struct bench bench;
    bench_open(&bench, t, witness, (struct rig_launch){.blocks = 5, .threads = 48},
               (struct ws_device_options){0});
    for (size_t i = 0; bench.trial && i < ARRAY_LEN(released); i++) {
        struct ws_schedule schedule;
        if (!CHECK_EQ(t, released[i].token, ws_schedule_parse(released[i].token, &schedule, &bench.rig.error),
                      WS_OK))
            continue;
        uint64_t digest = 0;
        for (unsigned run = 0; run < SEEDS; run++, schedule.seed++) {
            bench_try(&bench, &schedule, 0);
            digest = ws_hash_mix(digest, bench_digest(&bench));
        }
        CHECK_EQ_HEX(t, released[i].token, digest, released[i].digest);
        ws_schedule_free(&schedule);
    }
    bench_close(&bench);
}

TEST_MAIN(TEST_CASE(test_released_tokens))
