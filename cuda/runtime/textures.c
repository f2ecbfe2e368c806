/* Texture and surface objects. */
#include "cuda/runtime/textures.h"

#include "cuda/runtime/arrays.h"

static enum cuda_error read_resource(struct ws_call *call, const struct cuda_resource *given,
                                     struct ws_resource_request *resource)
{
    WS_TRY(ws_require(call, given, "the resource"));
    WS_TRY(
        ws_check_range(call, "the resource's type", given->resType, WS_RESOURCE_ARRAY, WS_RESOURCE_PITCHED));
    *resource = (struct ws_resource_request){.kind = given->resType};
    if (resource->kind < WS_RESOURCE_LINEAR) {
        resource->array = given->res.array;
        return cudaSuccess;
    }
    resource->address = (uintptr_t)given->res.pitch2D.devPtr;
    resource->width = given->res.pitch2D.width;
    if (resource->kind == WS_RESOURCE_PITCHED) {
        resource->height = given->res.pitch2D.height;
        resource->pitch = given->res.pitch2D.pitchInBytes;
    }
    return ws_read_channel_format(call, &given->res.pitch2D.desc, &resource->format);
}

static enum cuda_error read_sampler(struct ws_call *call, const struct cuda_sampler *given,
                                    struct ws_sampler *sampler)
{
    if (!given)
        return ws_refuse(call, cudaErrorInvalidResourceHandle, "pass a `cudaTextureDesc`, even one of zeros",
                         "the pointer to the texture's description is null");
    *sampler = (struct ws_sampler){
        .is_linear = given->filterMode,
        .is_linear_between_levels = given->mipmapFilterMode,
        .reads_normalized = given->readMode,
        .is_srgb = given->sRGB,
        .has_normalized_coordinates = given->normalizedCoords,
        .is_exactly_trilinear = given->disableTrilinearOptimization,
        .is_seamless = given->seamlessCubemap,
        .max_anisotropy = given->maxAnisotropy,
        .level_bias = given->mipmapLevelBias,
        .least_level = given->minMipmapLevelClamp,
        .greatest_level = given->maxMipmapLevelClamp,
    };
    memcpy(sampler->border, given->borderColor, sizeof sampler->border);
    for (size_t axis = 0; axis < ARRAY_LEN(given->addressMode); axis++) {
        WS_TRY(ws_check_range(call, "an address mode", given->addressMode[axis], WS_ADDRESS_WRAP,
                              WS_ADDRESS_BORDER));
        sampler->address_modes[axis] = given->addressMode[axis];
    }
    return ws_check_range(call, "the filter mode", given->filterMode, false, true);
}

static enum cuda_error check_read_mode(struct ws_call *call, const struct ws_object_request *request)
{
    const struct ws_sampler *sampler = &request->sampler;
    struct ws_texel_format format;
    WS_TRY(ws_format_of_request(call, request, &format));
    if (sampler->reads_normalized && format.bits == 32)
        return ws_refuse(call, cudaErrorInvalidNormSetting, "use `cudaReadModeElementType`",
                         "only integers of 8 or 16 bits can be read as normalised floats");
    bool gives_integers =
        format.kind != WS_CHANNEL_FLOAT && !format.is_normalized && !sampler->reads_normalized;
    if (gives_integers && sampler->is_linear)
        return ws_refuse(call, cudaErrorInvalidFilterSetting,
                         "use `cudaFilterModePoint`, or read the texels with `cudaReadModeNormalizedFloat`",
                         "a texture that returns integers cannot be filtered");
    return cudaSuccess;
}

enum cuda_error ws_read_texture_request(struct ws_call *call, const struct cuda_resource *resource,
                                        const struct cuda_sampler *sampler, const struct cuda_view *view,
                                        struct ws_object_request *request)
{
    *request = (struct ws_object_request){.has_view = view};
    if (view)
        request->view = (struct ws_view_request){.format = view->format,
                                                 .extent = {view->width, view->height, view->depth},
                                                 .first_level = view->firstMipmapLevel,
                                                 .last_level = view->lastMipmapLevel,
                                                 .first_layer = view->firstLayer,
                                                 .last_layer = view->lastLayer};
    WS_TRY(read_resource(call, resource, &request->resource));
    return read_sampler(call, sampler, &request->sampler);
}

enum cuda_error ws_cudaCreateTextureObject(struct ws_call *call, uint64_t *texture,
                                           const struct cuda_resource *resource,
                                           const struct cuda_sampler *sampler, const struct cuda_view *view)
{
    struct ws_object_request request;
    WS_TRY(ws_read_texture_request(call, resource, sampler, view, &request));
    WS_TRY(check_read_mode(call, &request));
    return ws_create_object(call, texture, WS_OBJECT_TEXTURE, &request);
}

enum cuda_error ws_cudaCreateSurfaceObject(struct ws_call *call, uint64_t *surface,
                                           const struct cuda_resource *resource)
{
    struct ws_object_request request = {0};
    WS_TRY(read_resource(call, resource, &request.resource));
    return ws_create_object(call, surface, WS_OBJECT_SURFACE, &request);
}

enum cuda_error ws_cudaDestroyTextureObject(struct ws_call *call, uint64_t texture)
{
    ws_destroy_object(call->context, texture, WS_OBJECT_TEXTURE);
    return cudaSuccess;
}

enum cuda_error ws_cudaDestroySurfaceObject(struct ws_call *call, uint64_t surface)
{
    ws_destroy_object(call->context, surface, WS_OBJECT_SURFACE);
    return cudaSuccess;
}

static enum cuda_error tell_resource(struct ws_call *call, struct cuda_resource *answer, uint64_t handle,
                                     enum ws_object_kind kind)
{
    const struct ws_object_request *request;
    WS_TRY(ws_find_object_request(call, handle, kind, &request));
    const struct ws_resource_request *resource = &request->resource;
    WS_ANSWER(call, answer,
              (struct cuda_resource){.resType = resource->kind,
                                     .res.pitch2D = {(void *)resource->address,
                                                     ws_channel_format_of(resource->format), resource->width,
                                                     resource->height, resource->pitch}});
    if (resource->kind < WS_RESOURCE_LINEAR)
        answer->res.array = resource->array;
    return cudaSuccess;
}

enum cuda_error ws_cudaGetTextureObjectResourceDesc(struct ws_call *call, struct cuda_resource *answer,
                                                    uint64_t texture)
{
    return tell_resource(call, answer, texture, WS_OBJECT_TEXTURE);
}

enum cuda_error ws_cudaGetSurfaceObjectResourceDesc(struct ws_call *call, struct cuda_resource *answer,
                                                    uint64_t surface)
{
    return tell_resource(call, answer, surface, WS_OBJECT_SURFACE);
}

enum cuda_error ws_cudaGetTextureObjectTextureDesc(struct ws_call *call, struct cuda_sampler *answer,
                                                   uint64_t texture)
{
    const struct ws_object_request *request;
    WS_TRY(ws_find_object_request(call, texture, WS_OBJECT_TEXTURE, &request));
    const struct ws_sampler *sampler = &request->sampler;
    struct cuda_sampler spelled = {
        .addressMode = {sampler->address_modes[0], sampler->address_modes[1], sampler->address_modes[2]},
        .filterMode = sampler->is_linear,
        .readMode = sampler->reads_normalized,
        .sRGB = sampler->is_srgb,
        .normalizedCoords = sampler->has_normalized_coordinates,
        .maxAnisotropy = sampler->max_anisotropy,
        .mipmapFilterMode = sampler->is_linear_between_levels,
        .mipmapLevelBias = sampler->level_bias,
        .minMipmapLevelClamp = sampler->least_level,
        .maxMipmapLevelClamp = sampler->greatest_level,
        .disableTrilinearOptimization = sampler->is_exactly_trilinear,
        .seamlessCubemap = sampler->is_seamless,
    };
    memcpy(spelled.borderColor, sampler->border, sizeof spelled.borderColor);
    WS_ANSWER(call, answer, spelled);
    return cudaSuccess;
}

enum cuda_error ws_cudaGetTextureObjectResourceViewDesc(struct ws_call *call, struct cuda_view *answer,
                                                        uint64_t texture)
{
    const struct ws_object_request *request;
    WS_TRY(ws_find_object_request(call, texture, WS_OBJECT_TEXTURE, &request));
    const struct ws_view_request *view = &request->view;
    WS_ANSWER(call, answer,
              (struct cuda_view){view->format, view->extent.width, view->extent.height, view->extent.depth,
                                 view->first_level, view->last_level, view->first_layer, view->last_layer});
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceGetTexture1DLinearMaxWidth(struct ws_call *call, size_t *width,
                                                        const struct cuda_channel_format *format, int device)
{
    WS_TRY(ws_check_device_number(call, device));
    WS_TRY(ws_read_channel_format(call, format, &(struct ws_texel_format){0}));
    WS_ANSWER(call, width, WS_LONGEST_LINEAR_TEXTURE);
    return cudaSuccess;
}
