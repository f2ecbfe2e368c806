/* Stripes claim that no two threads share a byte. A map of each byte's owner says whether that is so. */
#include "base/random.h"
#include "check/race/stripe.h"
#include "tests/harness.h"

enum { REGION_BYTES = 1 << 13, SEQUENCES = 40000, STEPS = 8 };

struct sequence {
    struct ws_random random;
    uint16_t owners[REGION_BYTES]; /* Threads, counted from 1. */
    uint32_t warp, stride;
};

static uint32_t below(struct sequence *sequence, uint32_t bound)
{
    return ws_random_below(&sequence->random, bound);
}

static bool is_private(struct sequence *sequence, const struct ws_footprint *footprint)
{
    bool holds = true;
    WS_EACH_LANE_IN (lane, footprint->lanes) {
        uint16_t thread = (footprint->block * 2 + footprint->warp) * WS_WARP_SIZE + lane + 1;
        for (unsigned byte = 0; byte < footprint->accessor->size; byte++) {
            uint16_t *owner = &sequence->owners[ws_lane_offset(footprint, lane) + byte];
            holds &= !*owner || *owner == thread;
            *owner = thread;
        }
    }
    return holds;
}

/* Mostly a field of each lane's struct, and now and then something a little off. */
static struct ws_footprint next_access(struct sequence *sequence, uint32_t offsets[WS_WARP_SIZE])
{
    static const struct ws_accessor word = {.size = 4, .size_log2 = 2};
    static const ws_lanes groups[] = {WS_ALL_LANES, WS_ALL_LANES, WS_ALL_LANES, 0xffff0000,
                                      0x11,         0x1,          0x80000000};
    sequence->warp += below(sequence, 3) == 0;
    uint32_t warp = sequence->warp - (sequence->warp && below(sequence, 20) == 0);
    uint32_t stride = below(sequence, 15) ? sequence->stride : 4 * below(sequence, 4);
    uint32_t field =
        below(sequence, 8) ? 4 + 4 * below(sequence, sequence->stride / 4) : 4 * below(sequence, 6);
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        offsets[lane] = lane * stride;
    if (below(sequence, 15) == 0)
        offsets[below(sequence, WS_WARP_SIZE)] += 4;
    return (struct ws_footprint){
        .accessor = &word,
        .block = warp / 2,
        .warp = warp % 2,
        .lanes = groups[below(sequence, ARRAY_LEN(groups))],
        .base = warp * WS_WARP_SIZE * sequence->stride + field,
        .offsets = stride == word.size && below(sequence, 2) ? NULL : offsets,
    };
}

static void test_never_claims_too_much(struct test *t)
{
    unsigned complete = 0;
    for (uint64_t seed = 0; seed < SEQUENCES && !t->failures; seed++) {
        struct sequence sequence = {.random = {seed}, .stride = 4 + 4 * (seed % 4)};
        struct ws_stripes stripes = {0};
        unsigned step = 0;
        for (; step < STEPS; step++) {
            uint32_t offsets[WS_WARP_SIZE];
            struct ws_footprint footprint = next_access(&sequence, offsets);
            if (!ws_stripes_add(&stripes, &footprint))
                break;
            if (!is_private(&sequence, &footprint))
                test_fail(t, __FILE__, __LINE__, "seed %u shares a byte at step %u", (unsigned)seed, step);
        }
        complete += step == STEPS;
    }
    CHECK(t, "many sequences are striped to the end", complete > SEQUENCES / 50);
}

TEST_MAIN(TEST_CASE(test_never_claims_too_much))
