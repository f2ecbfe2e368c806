/* Claims prove that no thread has touched what another has written. Each element's history says whether that
 * is so. */
#include "base/random.h"
#include "check/race/claims.h"
#include "tests/harness.h"

enum { ELEMENTS = 1 << 10, SEQUENCES = 8000, STEPS = 6, SEVERAL = UINT16_MAX };

struct sequence {
    struct ws_random random;
    uint16_t threads[ELEMENTS]; /* That have touched each, counted from 1. */
    bool is_written[ELEMENTS];
    uint32_t warp, first, pattern;
};

static uint32_t below(struct sequence *sequence, uint32_t bound)
{
    return ws_random_below(&sequence->random, bound);
}

static bool is_race_free(struct sequence *sequence, const struct ws_footprint *footprint)
{
    bool holds = true;
    WS_EACH_LANE_IN (lane, footprint->lanes) {
        uint16_t thread = (footprint->block * 2 + footprint->warp) * WS_WARP_SIZE + lane + 1;
        uint64_t element = ws_lane_offset(footprint, lane) / footprint->accessor->size;
        uint16_t *known = &sequence->threads[element];
        *known = !*known || *known == thread ? thread : SEVERAL;
        sequence->is_written[element] |= footprint->accessor->form->kind == WS_WRITE;
        holds &= *known != SEVERAL || !sequence->is_written[element];
    }
    return holds;
}

/* Consecutive twice, two rows of a tile, a permutation, a stride, and pairs of lanes at one element. */
static uint32_t place_of(uint32_t pattern, uint32_t lane)
{
    const uint32_t places[] = {lane, lane, lane / 16 * 100 + lane % 16, lane ^ 5, 3 * lane, lane / 2};
    return places[pattern];
}

/* Most often it stays with the warp and the elements of the access before. */
static struct ws_footprint next_access(struct sequence *sequence, uint32_t offsets[WS_WARP_SIZE])
{
    static const struct ws_access_form load = {.kind = WS_READ}, store = {.kind = WS_WRITE};
    static const struct ws_accessor accessors[] = {{.form = &load, .size = 2, .size_log2 = 1},
                                                   {.form = &store, .size = 2, .size_log2 = 1}};
    static const ws_lanes groups[] = {WS_ALL_LANES, WS_ALL_LANES, 0xffff0000, 0x55555555, 0x80000001};
    bool is_other_warp = below(sequence, 4) == 0;
    if (is_other_warp)
        sequence->warp = below(sequence, 4);
    if (below(sequence, 8) < (is_other_warp ? 7 : 3)) {
        sequence->first = below(sequence, ELEMENTS - 128);
        sequence->pattern = below(sequence, 6);
    }
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        offsets[lane] = 2 * place_of(sequence->pattern, lane);
    return (struct ws_footprint){
        .accessor = &accessors[below(sequence, 2)],
        .block = sequence->warp / 2,
        .warp = sequence->warp % 2,
        .lanes = groups[below(sequence, ARRAY_LEN(groups))],
        .base = 2 * (uint64_t)sequence->first,
        .offsets = sequence->pattern ? offsets : NULL,
    };
}

static void test_never_claims_too_much(struct test *t)
{
    struct ws_element_claims *claims = ws_element_claims_create(2 * (uint64_t)ELEMENTS);
    unsigned race_free = 0, proved = 0;
    for (uint64_t seed = 0; seed < SEQUENCES && !t->failures; seed++) {
        struct sequence sequence = {.random = {seed}};
        bool is_true = true, is_claimed = true;
        ws_element_claims_clear(claims);
        for (unsigned step = 0; step < STEPS && is_true; step++) {
            uint32_t offsets[WS_WARP_SIZE];
            struct ws_footprint footprint = next_access(&sequence, offsets);
            is_true = is_race_free(&sequence, &footprint);
            is_claimed = is_claimed && ws_claim_elements(claims, &footprint);
        }
        if (is_claimed && !is_true)
            test_fail(t, __FILE__, __LINE__, "seed %u races", (unsigned)seed);
        race_free += is_true;
        proved += is_claimed;
    }
    CHECK(t, "both outcomes are common", race_free > SEQUENCES / 4 && race_free < SEQUENCES * 3 / 4);
    CHECK(t, "nearly all that is true is proved", proved > race_free * 9 / 10);
    ws_element_claims_destroy(claims);
}

TEST_MAIN(TEST_CASE(test_never_claims_too_much))
