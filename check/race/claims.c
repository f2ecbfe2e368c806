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

/* `own` holds those of the elements that their thread has touched before. */
WS_INLINE bool claim_in_group(struct ws_claim_group *group, uint64_t elements, uint64_t own, bool writes)
{
    uint64_t foreign = group->touched & elements & ~own;
    group->touched |= elements;
    if (writes) {
        group->written |= elements;
        return !(foreign | (group->common & elements));
    }
    group->common |= foreign;
    return !(foreign & group->written);
}

/* Takes together the lanes whose elements follow one another in a group. */
bool ws_claim_elements(struct ws_element_claims *claims, const struct ws_footprint *footprint)
{
    const struct ws_accessor *accessor = footprint->accessor;
    const uint32_t *offsets = footprint->offsets;
    if (claims->element_size && claims->element_size != accessor->size)
        return false;
    claims->element_size = accessor->size;
    bool writes = accessor->form->kind != WS_READ;
    ws_lanes returning = recall(claims, footprint);
    ws_lanes followed =
        offsets ? lanes_apart_by(offsets, offsets + 1, accessor->size, WS_WARP_SIZE - 1) : WS_ALL_LANES >> 1;
    for (ws_lanes rest = footprint->lanes; rest;) {
        unsigned lane = ws_first_lane(rest);
        uint64_t element = ws_lane_offset(footprint, lane) >> accessor->size_log2;
        unsigned place = element % GROUP_ELEMENTS, length = ws_first_lane(~followed >> lane) + 1;
        uint64_t run = rest >> lane & ((UINT64_C(1) << WS_MIN(length, GROUP_ELEMENTS - place)) - 1);
        struct ws_claim_group *group = &claims->groups[element / GROUP_ELEMENTS];
        if (!group->touched)
            WS_VEC_PUSH(&claims->used_groups, element / GROUP_ELEMENTS);
        if (!claim_in_group(group, run << place, (uint64_t)(returning >> lane) << place, writes))
            return false;
        rest &= ~(run << lane);
    }
    return true;
}
