#include "check/race/stripe.h"

/* The distance from each lane to the next, or 0 if the lanes do not rise evenly. */
static int64_t stride_of(const struct ws_footprint *footprint)
{
    const uint32_t *offsets = footprint->offsets;
    unsigned first = ws_first_lane(footprint->lanes), last = ws_last_lane(footprint->lanes);
    if (!offsets || first == last)
        return footprint->accessor->size;
    int64_t stride = ((int64_t)offsets[last] - offsets[first]) / (last - first);
    WS_EACH_LANE_IN (lane, footprint->lanes) {
        if (offsets[lane] != offsets[first] + (lane - first) * stride)
            return 0;
    }
    return WS_MAX(stride, 0);
}

static bool lanes_rise(const struct ws_footprint *footprint)
{
    int64_t previous = -1;
    WS_EACH_LANE_IN (lane, footprint->lanes) {
        if (footprint->offsets[lane] <= previous)
            return false;
        previous = footprint->offsets[lane];
    }
    return true;
}

bool ws_stripes_add(struct ws_stripes *stripes, const struct ws_footprint *footprint)
{
    int64_t stride = stride_of(footprint);
    if (!stride && !lanes_rise(footprint))
        return false;
    unsigned first = ws_first_lane(footprint->lanes), size = footprint->accessor->size;
    uint64_t start = ws_lane_offset(footprint, first),
             end = ws_lane_offset(footprint, ws_last_lane(footprint->lanes)) + size;
    int64_t low = (int64_t)start - first * stride, high = low + size;
    int64_t joint_low = WS_MIN(low, stripes->low), joint_high = WS_MAX(high, stripes->high);

    if (footprint->block == stripes->block && footprint->warp == stripes->warp && stride == stripes->stride &&
        joint_high - joint_low <= stride && start >= stripes->floor) {
        stripes->low = joint_low;
        stripes->high = joint_high;
        stripes->end = WS_MAX(stripes->end, end);
        return true;
    }
    if (start < stripes->end)
        return false;
    *stripes = (struct ws_stripes){stripes->end, end, footprint->block, footprint->warp, stride, low, high};
    return true;
}
