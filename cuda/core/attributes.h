/* What a program can ask about the simulated GPU. */
#ifndef WS_CUDA_CORE_ATTRIBUTES_H
#define WS_CUDA_CORE_ATTRIBUTES_H

#include "base/gpu.h"

enum ws_attribute {
#define ATTRIBUTE(number, name, value) WS_ATTRIBUTE_##name = number,
#define UNNAMED(number, value)
#include "cuda/core/attributes.def"
#undef ATTRIBUTE
#undef UNNAMED
    WS_ATTRIBUTE_END
};

/* The numbers from 1 to just before WS_ATTRIBUTE_END are attributes. */
int ws_gpu_attribute(const struct ws_gpu *gpu, enum ws_attribute attribute);

#endif
