/* How the runtime's way to describe a texture or surface object becomes the core's. */
#ifndef WS_CUDA_RUNTIME_TEXTURES_H
#define WS_CUDA_RUNTIME_TEXTURES_H

#include "cuda/core/textures.h"
#include "cuda/runtime/calls.h"

/* `view` may be NULL. */
enum cuda_error ws_read_texture_request(struct ws_call *call, const struct cuda_resource *resource,
                                        const struct cuda_sampler *sampler, const struct cuda_view *view,
                                        struct ws_object_request *request);

#endif
