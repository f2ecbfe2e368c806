/* The vocabulary that every room shares: lanes, dimensions and bit arithmetic. */
#ifndef WS_BASE_UTIL_H
#define WS_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define WS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WS_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define WS_INLINE static inline __attribute__((always_inline))
#define WS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { WS_EXIT_FINDINGS = 66, WS_EXIT_CANNOT_RUN = 125 };

/* A set of a warp's threads: bit N is lane N. */
typedef uint32_t ws_lanes;
enum { WS_WARP_SIZE = 32 };
#define WS_ALL_LANES UINT32_MAX

/* Visits the lanes of a set in rising order. */
#define WS_EACH_LANE_IN(lane, set)                                                                     \
    for (uint32_t lane##_rest = (set), lane; lane##_rest && (lane = ws_first_lane(lane##_rest), true); \
         lane##_rest &= lane##_rest - 1)

static inline unsigned ws_first_lane(ws_lanes lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned ws_last_lane(ws_lanes lanes)
{
    return 31 - (unsigned)__builtin_clz(lanes);
}

static inline unsigned ws_lane_count(ws_lanes lanes)
{
    return (unsigned)__builtin_popcount(lanes);
}

static inline ws_lanes ws_lane_bit(unsigned lane)
{
    return UINT32_C(1) << lane;
}

struct ws_dim3 {
    uint32_t x, y, z;
};

static inline uint64_t ws_dim3_volume(struct ws_dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

/* The position of the element with this index, x varying fastest. */
static inline struct ws_dim3 ws_dim3_at(struct ws_dim3 size, uint64_t index)
{
    uint64_t row = index / size.x;
    return (struct ws_dim3){index % size.x, row % size.y, row / size.y};
}

static inline uint64_t ws_dim3_index(struct ws_dim3 size, struct ws_dim3 at)
{
    return ((uint64_t)at.z * size.y + at.y) * size.x + at.x;
}

/* The low `count` bits set, for any count from 0 to 64. */
static inline uint64_t ws_bit_mask(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* `alignment` is a power of two. */
static inline uint64_t ws_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* Whether `size` items from `start` end by `limit`, even if their sum would overflow. */
static inline bool ws_lies_within(uint64_t start, uint64_t size, uint64_t limit)
{
    return start <= limit && size <= limit - start;
}

static inline uint64_t ws_saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline const char *ws_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
