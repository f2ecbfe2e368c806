#include "cuda/core/attributes.h"

int ws_gpu_attribute(const struct ws_gpu *gpu, enum ws_attribute attribute)
{
    const int values[WS_ATTRIBUTE_END] = {
#define ATTRIBUTE(number, name, value) [number] = (int)(value),
#define UNNAMED(number, value) [number] = value,
#include "cuda/core/attributes.def"
#undef ATTRIBUTE
#undef UNNAMED
    };
    return values[attribute];
}
