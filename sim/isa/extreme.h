/* min and max of floats with all their modifiers, which single and half precision share. */
#ifndef WS_SIM_ISA_EXTREME_H
#define WS_SIM_ISA_EXTREME_H

#include "sim/isa/form.h"
#include "sim/isa/scalar_float.h"

/* The caller applies .ftz, whose threshold depends on the format. */
WS_INLINE float ws_modified_extreme(struct ws_form form, float a, float b, bool maximum)
{
    if (form.propagate_nan && isunordered(a, b))
        return NAN;
    if (!form.xorsign)
        return ws_extreme_f32(a, b, maximum);
    return copysignf(ws_extreme_f32(fabsf(a), fabsf(b), maximum), ws_f32(ws_f32_bits(a) ^ ws_f32_bits(b)));
}

#endif
