/* The elementary functions behind the .approx instructions, for one lane.
 *
 * A GPU interpolates in tables that are not published, so these meet the ISA's error bounds and special
 * cases, and may differ from it in the last bits. They are Taylor series on a reduced range, built from
 * correctly rounded operations alone, so every host gives the same bits. */
#ifndef WS_SIM_ISA_ELEMENTARY_H
#define WS_SIM_ISA_ELEMENTARY_H

#include "sim/isa/scalar_float.h"

#define WS_LN2 0.69314718055994531
#define WS_TURN 6.2831853071795865

/* `coefficients` begin with the constant term. */
WS_INLINE float ws_polynomial(float x, const float *coefficients, unsigned count)
{
    float sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (unsigned i = count - 1; i > 0; i--)
        sum = fmaf(sum, x, coefficients[i - 1]);
    return sum;
}

WS_INLINE float ws_power_of_two(int32_t exponent)
{
    return ws_f32((uint32_t)(exponent + 127) << 23);
}

WS_INLINE float ws_exp2(float x)
{
    /* ln(2)^n / n! */
    static const float series[] = {1,
                                   0.693147181f,
                                   0.240226507f,
                                   0.0555041087f,
                                   0.00961812911f,
                                   0.00133335581f,
                                   0.000154035304f,
                                   0.0000152527338f};
    /* Beyond these limits the result is zero or infinite. A NaN stays in `fraction`. */
    float above = x < -160 ? -160 : x;
    float limited = above > 160 ? 160 : above;
    /* Adding this leaves the nearest whole number in the low bits. */
    const float shifter = 0x1.8p23f;
    float shifted = limited + shifter;
    float fraction = limited - (shifted - shifter);
    int32_t whole = (int32_t)(ws_f32_bits(shifted) - ws_f32_bits(shifter));
    /* One factor could not reach the subnormals. */
    return ws_polynomial(fraction, series, ARRAY_LEN(series)) * ws_power_of_two(whole >> 1) *
           ws_power_of_two(whole - (whole >> 1));
}

WS_INLINE float ws_log2(float x)
{
    /* log2(m) = 2 / ln(2) * (s + s^3 / 3 + s^5 / 5 + ...), where s = (m - 1) / (m + 1). */
    static const float series[] = {2 / WS_LN2, 2 / WS_LN2 / 3, 2 / WS_LN2 / 5, 2 / WS_LN2 / 7,
                                   2 / WS_LN2 / 9};
    bool subnormal = x < 0x1p-126f;
    uint32_t bits = ws_f32_bits(x * (subnormal ? 0x1p24f : 1));
    /* x = m * 2^exponent, with m between the square roots of 1/2 and 2. */
    int32_t exponent = (int32_t)(bits - ws_f32_bits(0.70710678f)) >> 23;
    float m = ws_f32(bits - ((uint32_t)exponent << 23));
    float s = (m - 1) / (m + 1);
    float result = fmaf(s, ws_polynomial(s * s, series, ARRAY_LEN(series)), exponent - (subnormal ? 24 : 0));
    result = x < INFINITY ? result : x;
    result = x < 0 ? NAN : result;
    return x == 0 ? -INFINITY : result;
}

/* How far an angle is from the nearest whole turn, in turns. Like a GPU's, it is 0 for huge angles. */
WS_INLINE float ws_part_of_turn(float radians)
{
    const float high = 1 / WS_TURN, low = 1 / WS_TURN - high;
    float turns = fmaf(radians, high, radians * low);
    return turns - rintf(turns);
}

/* For at most a quarter of a turn either way. */
WS_INLINE float ws_sine_of_turns(float turns)
{
    /* (-1)^n (2 pi)^(2n + 1) / (2n + 1)! */
    static const float series[] = {6.28318531f, -41.3417022f, 81.6052493f, -76.7058598f,
                                   42.0586939f, -15.0946426f, 3.81995258f};
    float sine = turns * ws_polynomial(turns * turns, series, ARRAY_LEN(series));
    float above = sine < -1 ? -1 : sine;
    return above > 1 ? 1 : above;
}

WS_INLINE float ws_sine(float x)
{
    float part = ws_part_of_turn(fabsf(x));
    float from_zero = fabsf(part), from_half = 0.5f - from_zero;
    float sine = ws_sine_of_turns(from_half < from_zero ? from_half : from_zero);
    return ws_f32(ws_f32_bits(sine) ^ ((ws_f32_bits(part) ^ ws_f32_bits(x)) & WS_F32_SIGN));
}

WS_INLINE float ws_cosine(float x)
{
    return ws_sine_of_turns(0.25f - fabsf(ws_part_of_turn(x)));
}

WS_INLINE float ws_tanh(float x)
{
    static const float series[] = {1, -1.0 / 3, 2.0 / 15, -17.0 / 315};
    float magnitude = fabsf(x);
    float near_zero = magnitude * ws_polynomial(x * x, series, ARRAY_LEN(series));
    float elsewhere = 1 - 2 / (ws_exp2(magnitude * (float)(2 / WS_LN2)) + 1);
    return copysignf(magnitude < 0.25f ? near_zero : elsewhere, x);
}

#endif
