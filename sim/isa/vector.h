/* The host's vectors, for the few steps of a memory access that no compiler finds in a loop over lanes. */
#ifndef WS_SIM_ISA_VECTOR_H
#define WS_SIM_ISA_VECTOR_H

#include <string.h>

#include "sim/isa/lanewise.h"

typedef uint32_t ws_words __attribute__((vector_size(WS_VECTOR_BYTES), aligned(1), may_alias));

enum { WS_VECTOR_LANES = WS_VECTOR_BYTES / sizeof(uint32_t), WS_VECTORS = WS_WARP_SIZE / WS_VECTOR_LANES };

#define WS_EACH_VECTOR(index) _Pragma("GCC unroll 8") for (size_t index = 0; index < WS_VECTORS; index++)

#if WS_VECTOR_BYTES == 64
#define WS_COUNT_FROM(n, step) \
    n, n + step, n + 2 * step, n + 3 * step, n + 4 * step, n + 5 * step, n + 6 * step, n + 7 * step
#define WS_SEQUENCE(first, step) WS_COUNT_FROM(first, step), WS_COUNT_FROM(first + 8 * step, step)
#elif WS_VECTOR_BYTES == 32
#define WS_COUNT_FROM(n, step) n, n + step, n + 2 * step, n + 3 * step
#define WS_SEQUENCE(first, step) WS_COUNT_FROM(first, step), WS_COUNT_FROM(first + 4 * step, step)
#else
#define WS_SEQUENCE(first, step) first, first + step, first + 2 * step, first + 3 * step
#endif

/* The numbers of the lanes in one vector of a register. */
WS_INLINE ws_words ws_lane_numbers(size_t vector)
{
    return (ws_words){WS_SEQUENCE(0, 1)} + (uint32_t)(vector * WS_VECTOR_LANES);
}

/* All ones in the lanes of the set. */
WS_INLINE ws_words ws_vector_mask(ws_lanes lanes, size_t vector)
{
    ws_words bits = ((const ws_words *)ws_lane_bits32)[vector];
    return (ws_words)((bits & lanes) == bits);
}

/* gcc would take two slow permutations and a blend. */
#define WS_PICK_HALVES(first, second, half) \
    (ws_words) _mm256_permute4x64_pd(       \
        (__m256d)_mm256_shuffle_ps((__m256)(first), (__m256)(second), 0x88 + 0x55 * (half)), 0xd8)

/* The low and the high halves of the 64-bit lanes in two vectors. */
WS_INLINE ws_words ws_low_halves(ws_words first, ws_words second)
{
#if WS_VECTOR_BYTES == 32
    return WS_PICK_HALVES(first, second, 0);
#else
    return __builtin_shufflevector(first, second, WS_SEQUENCE(0, 2));
#endif
}

WS_INLINE ws_words ws_high_halves(ws_words first, ws_words second)
{
#if WS_VECTOR_BYTES == 32
    return WS_PICK_HALVES(first, second, 1);
#else
    return __builtin_shufflevector(first, second, WS_SEQUENCE(1, 2));
#endif
}

WS_INLINE bool ws_any(ws_words words)
{
#if defined __AVX512F__
    return _mm512_test_epi32_mask((__m512i)words, (__m512i)words);
#elif defined __AVX2__
    return !_mm256_testz_si256((__m256i)words, (__m256i)words);
#else
    return words[0] | words[1] | words[2] | words[3];
#endif
}

WS_INLINE ws_words ws_greatest(ws_words a, ws_words b)
{
#if defined __AVX512F__
    return (ws_words)_mm512_max_epu32((__m512i)a, (__m512i)b);
#elif defined __AVX2__
    return (ws_words)_mm256_max_epu32((__m256i)a, (__m256i)b);
#else
    return a ^ ((a ^ b) & (ws_words)(b > a));
#endif
}

/* Each index is below WS_VECTOR_LANES. */
WS_INLINE ws_words ws_permute(ws_words words, ws_words indices)
{
#if defined __AVX512F__
    return (ws_words)_mm512_permutexvar_epi32((__m512i)indices, (__m512i)words);
#elif defined __AVX2__
    return (ws_words)_mm256_permutevar8x32_epi32((__m256i)words, (__m256i)indices);
#else
    return (ws_words){words[indices[0]], words[indices[1]], words[indices[2]], words[indices[3]]};
#endif
}

/* Keeps gcc from taking each lane out of a vector, which costs more than loading it. */
WS_INLINE const uint32_t *ws_from_memory(const uint32_t *lanes)
{
    __asm__("" : "+r"(lanes) : : "memory");
    return lanes;
}

/* Reads the word at each offset. Hardware gathers lose to plain loads. */
WS_INLINE void ws_gather_each(uint32_t *restrict to, const uint8_t *bytes, const uint32_t *offsets)
{
    offsets = ws_from_memory(offsets);
    WS_EACH_VECTOR(vector)
    {
        ws_words words = {0};
#pragma GCC unroll 16
        for (size_t i = 0; i < WS_VECTOR_LANES; i++)
            words[i] = *(const uint32_t *)(bytes + offsets[vector * WS_VECTOR_LANES + i]);
        ((ws_words *)to)[vector] = words;
    }
}

/* The same. If the offsets of each vector lie within one vector of its first, it takes a load and a
 * permutation, which may read that far beyond them. */
WS_INLINE void ws_gather(uint32_t *restrict to, const uint8_t *bytes, const uint32_t *offsets,
                         bool may_read_beyond)
{
    ws_words distances[WS_VECTORS], any_bits = {0};
    WS_EACH_VECTOR(vector)
    {
        ws_words own = ((const ws_words *)offsets)[vector];
        any_bits |= distances[vector] = own - ws_permute(own, (ws_words){0});
    }
    if (may_read_beyond && !ws_any(any_bits & ~(uint32_t)(WS_VECTOR_BYTES - sizeof(uint32_t)))) {
        WS_EACH_VECTOR(vector)
        ((ws_words *)to)[vector] = ws_permute(*(const ws_words *)(bytes + offsets[vector * WS_VECTOR_LANES]),
                                              distances[vector] / sizeof(uint32_t));
        return;
    }
    ws_gather_each(to, bytes, offsets);
}

/* Writes every lane's word at its offset, the lowest lane last. */
WS_INLINE void ws_scatter(uint8_t *bytes, const uint32_t *offsets, const uint32_t *words)
{
    for (size_t first = WS_WARP_SIZE; first;) {
        first -= WS_VECTOR_LANES;
        const uint32_t *own = offsets + first;
        if (!ws_any((*(const ws_words *)own - ws_lane_numbers(0) * sizeof *words) ^ own[0])) {
            *(ws_words *)(bytes + own[0]) = *(const ws_words *)(words + first);
            continue;
        }
#pragma GCC unroll 16
        for (size_t i = WS_VECTOR_LANES; i-- > 0;)
            *(uint32_t *)(bytes + own[i]) = words[first + i];
    }
}

/* Lane N adds `words[N * step]`. */
WS_INLINE void ws_add_scattered(uint8_t *bytes, const uint32_t *offsets, const uint32_t *words, size_t step)
{
    offsets = ws_from_memory(offsets);
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        *(uint32_t *)(bytes + offsets[lane]) += words[lane * step];
}

/* Writes the given lanes, and does not touch the others: a host thread may be writing them. */
WS_INLINE void ws_store_words(uint32_t *to, const uint32_t *from, ws_lanes lanes)
{
    if (WS_LIKELY(lanes == WS_ALL_LANES)) {
        ws_copy_vectors(to, from, WS_WARP_SIZE * sizeof *to);
        return;
    }
#if defined __AVX512F__
    _mm512_mask_storeu_epi32(to, lanes, _mm512_loadu_si512(from));
    _mm512_mask_storeu_epi32(to + 16, lanes >> 16, _mm512_loadu_si512(from + 16));
#else
    WS_EACH_LANE_IN (lane, lanes)
        to[lane] = from[lane];
#endif
}

/* No host thread shares memory that is on the chip, so there the other lanes may be written back. */
WS_INLINE void ws_store_dense(uint8_t *dense, const uint32_t *words, ws_lanes lanes, bool is_on_chip)
{
    if (is_on_chip)
        ws_write32((uint32_t *)dense, words, lanes);
    else
        ws_store_words((uint32_t *)dense, words, lanes);
}

#endif
