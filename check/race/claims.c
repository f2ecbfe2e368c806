#include "check/race/claims.h"

enum { GROUP_ELEMENTS = 64 };

struct ws_element_claims *ws_element_claims_create(uint64_t region_size)
{
    struct ws_element_claims *claims = WS_NEW(struct ws_element_claims);
    claims->groups = ws_calloc(region_size / GROUP_ELEMENTS + 2, sizeof *claims->groups);
    return claims;
}

void ws_element_claims_destroy(struct ws_element_claims *claims)
{
    if (!claims)
        return;
    free(claims->groups);
    WS_VEC_FREE(&claims->used_groups);
    free(claims);
}

void ws_element_claims_clear(struct ws_element_claims *claims)
{
    WS_VEC_EACH (index, &claims->used_groups)
        claims->groups[*index] = (struct ws_claim_group){0};
    claims->used_groups.count = claims->element_size = claims->recent_count = 0;
}

enum { QUAD = 4 };
typedef uint32_t quad __attribute__((vector_size(QUAD * sizeof(uint32_t)), aligned(4), may_alias));

/* The lanes below `count` in which `a + difference` is `b`. The last quad may overlap the one before. */
WS_INLINE ws_lanes lanes_apart_by(const uint32_t *a, const uint32_t *b, uint32_t difference, unsigned count)
{
    quad found = {0};
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < count; lane += QUAD) {
        unsigned first = WS_MIN(lane, count - QUAD);
        quad is_apart = (quad)(*(const quad *)(a + first) + difference == *(const quad *)(b + first));
        found |= is_apart & (quad){1, 2, 4, 8} << first;
    }
    return found[0] | found[1] | found[2] | found[3];
}

/* The lanes that were at the same element in the recent claim. It may miss some. */
static ws_lanes returning_lanes(const struct ws_recent_claim *recent, const struct ws_footprint *footprint)
{
    if (recent->is_consecutive != !footprint->offsets)
        return 0;
    if (recent->is_consecutive)
        return recent->first_lane == footprint->base ? recent->lanes : 0;
    return lanes_apart_by(footprint->offsets, recent->offsets, footprint->base, WS_WARP_SIZE) & recent->lanes;
}

static void remember(struct ws_element_claims *claims, const struct ws_footprint *footprint)
{
    struct ws_recent_claim *recent = &claims->recent[claims->recent_count++ % WS_RECENT_CLAIMS_KEPT];
    recent->lanes = footprint->lanes;
    recent->is_consecutive = !footprint->offsets;
    recent->first_lane = footprint->base;
    for (unsigned lane = 0; footprint->offsets && lane < WS_WARP_SIZE; lane += QUAD)
        *(quad *)(recent->offsets + lane) =
            *(const quad *)(footprint->offsets + lane) + (uint32_t)footprint->base;
}

/* The lanes that are known to have touched their element before. */
static ws_lanes recall(struct ws_element_claims *claims, const struct ws_footprint *footprint)
{
    if (claims->block != footprint->block || claims->warp != footprint->warp) {
        claims->block = footprint->block;
        claims->warp = footprint->warp;
        claims->recent_count = 0;
    }
    ws_lanes returning = 0;
    for (uint32_t i = 0; i < WS_MIN(claims->recent_count, WS_RECENT_CLAIMS_KEPT); i++)
        returning |= returning_lanes(&claims->recent[i], footprint);
    if (footprint->lanes & ~returning)
        remember(claims, footprint);
    return returning;
}

/* Elements of one group, and those of them that their thread has touched before. */
struct batch {
    uint64_t group;
    uint64_t elements, own;
};

WS_INLINE bool claim_batch(struct ws_element_claims *claims, struct batch batch, bool writes)
{
    struct ws_claim_group *group = &claims->groups[batch.group];
    uint64_t touched = group->touched, foreign = touched & batch.elements & ~batch.own;
    if (!touched)
        WS_VEC_PUSH(&claims->used_groups, batch.group);
    group->touched = touched | batch.elements;
    if (writes) {
        group->written |= batch.elements;
        return !(foreign | (group->common & batch.elements));
    }
    group->common |= foreign;
    return !(foreign & group->written);
}

WS_INLINE uint64_t element_of(const struct ws_footprint *footprint, unsigned lane)
{
    return ws_lane_offset(footprint, lane) >> footprint->accessor->size_log2;
}

/* `followed` has the lanes whose element comes just before the next lane's. */
static bool claim_by_runs(struct ws_element_claims *claims, const struct ws_footprint *footprint,
                          ws_lanes returning, ws_lanes followed)
{
    for (ws_lanes rest = footprint->lanes; rest;) {
        unsigned lane = ws_first_lane(rest);
        uint64_t element = element_of(footprint, lane);
        unsigned place = element % GROUP_ELEMENTS, length = ws_first_lane(~followed >> lane) + 1;
        uint64_t run = rest >> lane & ((UINT64_C(1) << WS_MIN(length, GROUP_ELEMENTS - place)) - 1);
        struct batch batch = {element / GROUP_ELEMENTS, run << place, (uint64_t)(returning >> lane) << place};
        if (!claim_batch(claims, batch, footprint->accessor->form->kind != WS_READ))
            return false;
        rest &= ~(run << lane);
    }
    return true;
}

/* A lane that meets another of its access begins a new batch, and so finds the element touched. */
static bool claim_by_lanes(struct ws_element_claims *restrict claims,
                           const struct ws_footprint *restrict access, ws_lanes returning)
{
    const uint32_t *offsets = access->offsets;
    const uint64_t base = access->base;
    const unsigned size_log2 = access->accessor->size_log2;
    const bool writes = access->accessor->form->kind != WS_READ;
    struct batch batch = {.group = element_of(access, ws_first_lane(access->lanes)) / GROUP_ELEMENTS};
    WS_EACH_LANE_IN (lane, access->lanes) {
        uint64_t element = (base + offsets[lane]) >> size_log2, bit = UINT64_C(1) << element % GROUP_ELEMENTS;
        if (element / GROUP_ELEMENTS != batch.group || batch.elements & bit) {
            if (!claim_batch(claims, batch, writes))
                return false;
            batch = (struct batch){.group = element / GROUP_ELEMENTS};
        }
        batch.elements |= bit;
        batch.own |= returning & ws_lane_bit(lane) ? bit : 0;
    }
    return claim_batch(claims, batch, writes);
}

bool ws_claim_elements(struct ws_element_claims *claims, const struct ws_footprint *footprint)
{
    const uint32_t *offsets = footprint->offsets, size = footprint->accessor->size;
    if (claims->element_size && claims->element_size != size)
        return false;
    claims->element_size = size;
    ws_lanes returning = recall(claims, footprint);
    ws_lanes followed =
        offsets ? lanes_apart_by(offsets, offsets + 1, size, WS_WARP_SIZE - 1) : WS_ALL_LANES >> 1;
    bool has_long_runs = 3 * ws_lane_count(footprint->lanes & ~followed) <= ws_lane_count(footprint->lanes);
    return !offsets || has_long_runs ? claim_by_runs(claims, footprint, returning, followed)
                                     : claim_by_lanes(claims, footprint, returning);
}
