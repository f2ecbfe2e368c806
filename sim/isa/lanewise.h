/* Handlers whose lanes do not depend on each other, each defined by the expression for one lane.
 *
 * `bits` is the size of a lane of the destination, 32 or 64. The sources are `a`, `b` and `c`, read as
 * `type`. These handlers compute every lane, so lanes.h's rules apply to the expression. */
#ifndef WS_SIM_ISA_LANEWISE_H
#define WS_SIM_ISA_LANEWISE_H

#include "sim/isa/bind.h"
#include "sim/isa/lanes.h"

/* The current lane of argument `index`. */
#define WS_LANE(type, index) (WS_ARG(const type, index)[lane])

/* The expression reads its sources itself, with WS_LANE. */
#define WS_LANEWISE(name, bits, expression) \
    WS_HANDLER(name)                        \
    {                                       \
        WS_COMPUTE(bits, 0, expression);    \
        return ws_go_on(exec, op + 1);      \
    }

/* clang-format off */
#define WS_UNARY(name, bits, type, expression) \
    WS_LANEWISE(name, bits, ({ type a = WS_LANE(type, 1); expression; }))
#define WS_BINARY(name, bits, type, expression) \
    WS_LANEWISE(name, bits, ({ type a = WS_LANE(type, 1), b = WS_LANE(type, 2); expression; }))
#define WS_TERNARY(name, bits, type, expression) \
    WS_LANEWISE(name, bits, ({ type a = WS_LANE(type, 1), b = WS_LANE(type, 2), c = WS_LANE(type, 3); expression; }))
/* clang-format on */

/* Copies argument 1. As a loop over lanes, gcc would make this a memcpy that takes twice as long. */
#define WS_COPY(name, bits)                                                \
    WS_HANDLER(name)                                                       \
    {                                                                      \
        uint##bits##_t copied[WS_WARP_SIZE];                               \
        ws_copy_vectors(copied, WS_ARG(void, 1), sizeof copied);           \
        ws_write##bits(WS_ARG(uint##bits##_t, 0), copied, exec->writable); \
        return ws_go_on(exec, op + 1);                                     \
    }

/* A 16-bit value, without the stray bits above it. */
WS_INLINE uint32_t ws_u16(uint32_t lane)
{
    return lane & 0xffff;
}

WS_INLINE int32_t ws_s16(uint32_t lane)
{
    return (int32_t)((lane & 0xffff) ^ 0x8000) - 0x8000;
}

WS_INLINE uint32_t ws_pair(uint32_t high, uint32_t low)
{
    return high << 16 | ws_u16(low);
}

WS_INLINE bool ws_is_wide(enum ptx_type type)
{
    return ptx_type_bits(type) == 64;
}

#if WS_VECTOR_BYTES == 32
/* A byte for each word: first those of the four vectors' low halves, then those of their high halves. */
WS_INLINE __m256i ws_pack_to_bytes(__m256i a, __m256i b, __m256i c, __m256i d)
{
    return _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
}
#endif

/* The lanes that hold all ones, where the rest hold zero. No compiler finds the instructions for this. */
WS_INLINE ws_lanes ws_true_lanes32(const uint32_t truth[WS_WARP_SIZE])
{
    ws_lanes lanes = 0;
#if defined __AVX512DQ__
#pragma GCC unroll 2
    for (unsigned first = 0; first < WS_WARP_SIZE; first += 16)
        lanes |= (ws_lanes)_mm512_movepi32_mask(_mm512_loadu_si512(truth + first)) << first;
#elif defined __AVX2__
#pragma GCC unroll 4
    for (unsigned first = 0; first < WS_WARP_SIZE; first += 8)
        lanes |= (ws_lanes)_mm256_movemask_ps(_mm256_loadu_ps((const float *)truth + first)) << first;
#else
    WS_EACH_LANE (lane)
        lanes |= truth[lane] & ws_lane_bits32[lane];
#endif
    return lanes;
}

WS_INLINE ws_lanes ws_true_lanes64(const uint64_t truth[WS_WARP_SIZE])
{
    ws_lanes lanes = 0;
#if defined __AVX512DQ__
#pragma GCC unroll 4
    for (unsigned first = 0; first < WS_WARP_SIZE; first += 8)
        lanes |= (ws_lanes)_mm512_movepi64_mask(_mm512_loadu_si512(truth + first)) << first;
#elif defined __AVX2__
    const __m256i_u *vectors = (const __m256i_u *)truth;
    __m256i bytes = ws_pack_to_bytes(
        _mm256_packs_epi32(vectors[0], vectors[1]), _mm256_packs_epi32(vectors[2], vectors[3]),
        _mm256_packs_epi32(vectors[4], vectors[5]), _mm256_packs_epi32(vectors[6], vectors[7]));
    __m128i low = _mm256_castsi256_si128(bytes), high = _mm256_extracti128_si256(bytes, 1);
    lanes = _mm_movemask_epi8(_mm_unpacklo_epi16(low, high)) |
            (ws_lanes)_mm_movemask_epi8(_mm_unpackhi_epi16(low, high)) << 16;
#else
    WS_EACH_LANE (lane)
        lanes |= truth[lane] & ws_lane_bits64[lane];
#endif
    return lanes;
}

/* The lanes in which `condition` holds. It may use `lane`, and looks at values of this many bits. */
#define WS_LANES_WHERE(bits, condition)                       \
    ({                                                        \
        uint##bits##_t truth[WS_WARP_SIZE];                   \
        WS_EACH_LANE (lane)                                   \
            truth[lane] = (condition) ? UINT##bits##_MAX : 0; \
        ws_true_lanes##bits(truth);                           \
    })

#endif
