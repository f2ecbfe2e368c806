/* Arrays, and texture and surface objects. */
#include "cuda/runtime/textures.h"
#include "cuda/driver/calls.h"
#include "cuda/runtime/arrays.h"

static const struct {
    int number;
    enum ws_channel_kind kind;
    unsigned bits;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, WS_CHANNEL_UNSIGNED, 8},
    {CU_AD_FORMAT_SIGNED_INT8, WS_CHANNEL_SIGNED, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, WS_CHANNEL_UNSIGNED, 16},
    {CU_AD_FORMAT_SIGNED_INT16, WS_CHANNEL_SIGNED, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, WS_CHANNEL_UNSIGNED, 32},
    {CU_AD_FORMAT_SIGNED_INT32, WS_CHANNEL_SIGNED, 32},
    {CU_AD_FORMAT_HALF, WS_CHANNEL_FLOAT, 16},
    {CU_AD_FORMAT_FLOAT, WS_CHANNEL_FLOAT, 32},
};

static enum cuda_error read_format(struct ws_call *call, int number, unsigned channels,
                                   struct ws_texel_format *format)
{
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        *format = (struct ws_texel_format){formats[i].kind, formats[i].bits, channels, false};
        if (formats[i].number == number && (channels == 1 || channels == 2 || channels == 4))
            return cudaSuccess;
    }
    if (number > CU_AD_FORMAT_FLOAT)
        ws_unsupported_number(call, "array format", number);
    return ws_refuse(call, cudaErrorInvalidValue, "pass a `CUarray_format`, and one, two or four channels",
                     "there is no format %d with %u channels", number, channels);
}

static int number_of(struct ws_texel_format format)
{
    size_t i = 0;
    while (i + 1 < ARRAY_LEN(formats) && (formats[i].kind != format.kind || formats[i].bits != format.bits))
        i++;
    return formats[i].number;
}

enum cuda_error ws_cuArray3DCreate(struct ws_call *call, ws_handle *array, const struct cu_array_3d *given)
{
    struct ws_texel_format format;
    WS_TRY(ws_require(call, given, "the description"));
    WS_TRY(read_format(call, given->Format, given->NumChannels, &format));
    return ws_create_array(call, array, format, (struct ws_extent){given->Width, given->Height, given->Depth},
                           given->Flags);
}

enum cuda_error ws_cuArrayCreate(struct ws_call *call, ws_handle *array, const struct cu_array_2d *given)
{
    WS_TRY(ws_require(call, given, "the description"));
    return ws_cuArray3DCreate(
        call, array,
        &(struct cu_array_3d){given->Width, given->Height, 0, given->Format, given->NumChannels, 0});
}

enum cuda_error ws_cuMipmappedArrayCreate(struct ws_call *call, ws_handle *mipmap,
                                          const struct cu_array_3d *given, unsigned levels)
{
    struct ws_texel_format format;
    WS_TRY(ws_require(call, given, "the description"));
    WS_TRY(read_format(call, given->Format, given->NumChannels, &format));
    return ws_create_mipmap(call, mipmap, format,
                            (struct ws_extent){given->Width, given->Height, given->Depth}, levels,
                            given->Flags);
}

enum cuda_error ws_cuArray3DGetDescriptor(struct ws_call *call, struct cu_array_3d *answer, ws_handle array)
{
    struct ws_texture_image image;
    WS_TRY(ws_find_array_image(call, array, &image));
    WS_ANSWER(call, answer,
              (struct cu_array_3d){image.width, image.height, image.depth, number_of(image.format),
                                   image.format.channels, image.flags});
    return cudaSuccess;
}

enum cuda_error ws_cuArrayGetDescriptor(struct ws_call *call, struct cu_array_2d *answer, ws_handle array)
{
    struct cu_array_3d all;
    WS_TRY(ws_cuArray3DGetDescriptor(call, &all, array));
    WS_ANSWER(call, answer, (struct cu_array_2d){all.Width, all.Height, all.Format, all.NumChannels});
    return cudaSuccess;
}

static enum cuda_error convert_resource(struct ws_call *call, const struct cu_resource *given,
                                        struct cuda_resource *resource)
{
    struct ws_texel_format format;
    WS_TRY(ws_require(call, given, "the resource"));
    *resource = (struct cuda_resource){.resType = given->resType, .res.array = given->devPtr};
    if (given->resType != WS_RESOURCE_LINEAR && given->resType != WS_RESOURCE_PITCHED)
        return cudaSuccess;
    WS_TRY(read_format(call, given->format, given->numChannels, &format));
    *resource = (struct cuda_resource){.resType = given->resType,
                                       .res.pitch2D = {(void *)given->devPtr, ws_channel_format_of(format),
                                                       given->width, given->height, given->pitchInBytes}};
    return cudaSuccess;
}

static enum cuda_error convert_sampler(struct ws_call *call, const struct cu_sampler *given,
                                       struct cuda_sampler *sampler)
{
    WS_TRY(ws_require(call, given, "the texture's description"));
    *sampler = (struct cuda_sampler){
        .filterMode = given->filterMode,
        .readMode = !(given->flags & CU_TRSF_READ_AS_INTEGER),
        .sRGB = !!(given->flags & CU_TRSF_SRGB),
        .normalizedCoords = !!(given->flags & CU_TRSF_NORMALIZED_COORDINATES),
        .maxAnisotropy = given->maxAnisotropy,
        .mipmapFilterMode = given->mipmapFilterMode,
        .mipmapLevelBias = given->mipmapLevelBias,
        .minMipmapLevelClamp = given->minMipmapLevelClamp,
        .maxMipmapLevelClamp = given->maxMipmapLevelClamp,
        .disableTrilinearOptimization = !!(given->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        .seamlessCubemap = !!(given->flags & CU_TRSF_SEAMLESS_CUBEMAP),
    };
    memcpy(sampler->addressMode, given->addressMode, sizeof sampler->addressMode);
    memcpy(sampler->borderColor, given->borderColor, sizeof sampler->borderColor);
    return cudaSuccess;
}

enum cuda_error ws_cuTexObjectCreate(struct ws_call *call, uint64_t *texture,
                                     const struct cu_resource *given_resource,
                                     const struct cu_sampler *given_sampler, const struct cuda_view *view)
{
    struct cuda_resource resource;
    struct cuda_sampler sampler;
    struct ws_object_request request;
    struct ws_texel_format format;
    WS_TRY(convert_resource(call, given_resource, &resource));
    WS_TRY(convert_sampler(call, given_sampler, &sampler));
    WS_TRY(ws_read_texture_request(call, &resource, &sampler, view, &request));
    WS_TRY(ws_format_of_request(call, &request, &format));
    /* Only integers of 8 or 16 bits are ever promoted. */
    request.sampler.reads_normalized &= format.kind != WS_CHANNEL_FLOAT && format.bits < 32;
    return ws_create_object(call, texture, WS_OBJECT_TEXTURE, &request);
}

enum cuda_error ws_cuSurfObjectCreate(struct ws_call *call, uint64_t *surface,
                                      const struct cu_resource *given)
{
    struct cuda_resource resource;
    WS_TRY(convert_resource(call, given, &resource));
    return ws_cudaCreateSurfaceObject(call, surface, &resource);
}
