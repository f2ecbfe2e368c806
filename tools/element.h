/* What a user takes for one element of the memory that an instruction moves. */
#ifndef WS_TOOLS_ELEMENT_H
#define WS_TOOLS_ELEMENT_H

#include "frontend/types.h"

/* Of a pair of floats, one of them; of b128, a half; else the type itself. */
static inline enum ptx_type ws_element_of(enum ptx_type type)
{
    return type == PTX_F16X2 ? PTX_F16 : type == PTX_BF16X2 ? PTX_BF16 : type == PTX_B128 ? PTX_B64 : type;
}

#endif
