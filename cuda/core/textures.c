#include "cuda/core/textures.h"

#include "cuda/core/allocations.h"
#include "cuda/core/attributes.h"
#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

static int limit(const struct ws_call *call, enum ws_attribute attribute)
{
    return ws_gpu_attribute(call->context->gpu, attribute);
}

/* A device file may give 0. */
static int alignment_of(const struct ws_call *call, enum ws_attribute attribute)
{
    return WS_MAX(limit(call, attribute), 1);
}

/* As on a GPU, neither the address nor the size is held to an allocation. A fetch outside one is reported. */
static enum cuda_error place_in_memory(struct ws_call *call, const struct ws_resource_request *resource,
                                       struct ws_texture_image *image)
{
    uint64_t address = resource->address;
    int alignment = alignment_of(call, WS_ATTRIBUTE_TextureAlignment),
        step = alignment_of(call, WS_ATTRIBUTE_TexturePitchAlignment);
    WS_TRY(ws_require(call, (const void *)address, "the memory"));
    if (address % alignment)
        return ws_refuse(call, cudaErrorInvalidValue,
                         "start at an aligned address, and add the rest to the index",
                         "a texture must be aligned to %d bytes, but this is %s", alignment,
                         ws_describe_address(call, address).chars);
    *image = (struct ws_texture_image){.address = address, .format = resource->format};
    if (resource->kind == WS_RESOURCE_LINEAR) {
        image->width = resource->width / ws_texel_bytes(resource->format);
        return ws_check_range(call, "the number of texels",
                              (int64_t)(resource->width / ws_texel_bytes(resource->format)), 0,
                              WS_LONGEST_LINEAR_TEXTURE);
    }
    if (resource->pitch % step || !resource->pitch)
        return ws_refuse(call, cudaErrorInvalidValue, "allocate the rows with `cudaMallocPitch`",
                         "a pitch of %zu bytes is not a positive multiple of %d", resource->pitch, step);
    image->width = resource->width;
    image->height = WS_MAX(resource->height, 1);
    image->pitch = resource->pitch;
    WS_TRY(ws_check_range(call, "the width", (int64_t)resource->width, 0,
                          limit(call, WS_ATTRIBUTE_MaxTexture2DLinearWidth)));
    WS_TRY(ws_check_range(call, "the height", (int64_t)resource->height, 0,
                          limit(call, WS_ATTRIBUTE_MaxTexture2DLinearHeight)));
    return ws_check_range(call, "the pitch", (int64_t)resource->pitch, 0,
                          limit(call, WS_ATTRIBUTE_MaxTexture2DLinearPitch));
}

static enum cuda_error place(struct ws_call *call, const struct ws_resource_request *resource,
                             struct ws_texture_object *object)
{
    struct ws_array *array;
    object->resource = resource->kind;
    if (resource->kind >= WS_RESOURCE_LINEAR)
        return place_in_memory(call, resource, &object->image);
    WS_TRY((resource->kind == WS_RESOURCE_ARRAY ? ws_find_array : ws_find_mipmap)(call, resource->array,
                                                                                  &array));
    object->image = array->whole;
    object->level = array->level;
    return cudaSuccess;
}

/* From 1, the numbers go through one, two and four channels of each of these. */
static const struct ws_texel_format view_formats[] = {
    {.kind = WS_CHANNEL_UNSIGNED, .bits = 8},  {.kind = WS_CHANNEL_SIGNED, .bits = 8},
    {.kind = WS_CHANNEL_UNSIGNED, .bits = 16}, {.kind = WS_CHANNEL_SIGNED, .bits = 16},
    {.kind = WS_CHANNEL_UNSIGNED, .bits = 32}, {.kind = WS_CHANNEL_SIGNED, .bits = 32},
    {.kind = WS_CHANNEL_FLOAT, .bits = 16},    {.kind = WS_CHANNEL_FLOAT, .bits = 32},
};

static enum cuda_error add_view(struct ws_call *call, const struct ws_view_request *view,
                                struct ws_texture_object *object)
{
    struct ws_texture_image image = ws_image_level(&object->image, object->level);
    struct ws_texel_format format = image.format;
    if (view->format > 3 * ARRAY_LEN(view_formats))
        ws_unsupported(call, "a block-compressed format");
    if (view->format) {
        format = view_formats[(view->format - 1) / 3];
        format.channels = 1 << (view->format - 1) % 3;
    }
    if (object->resource >= WS_RESOURCE_LINEAR || ws_texel_bytes(format) != ws_texel_bytes(image.format) ||
        view->extent.width != image.width || view->extent.height != image.height ||
        view->extent.depth != image.depth)
        return ws_refuse(call, cudaErrorInvalidValue,
                         "give the view the extent and the texel size of its array",
                         "the view does not fit the resource");
    uint32_t levels = object->resource == WS_RESOURCE_MIPMAPPED ? object->image.levels : 1;
    uint32_t layers = image.flags & WS_IMAGE_LAYERED ? image.depth : 1;
    WS_TRY(ws_check_range(call, "the last level", view->last_level, view->first_level, levels - 1));
    WS_TRY(ws_check_range(call, "the last layer", view->last_layer, view->first_layer, layers - 1));
    object->view = (struct ws_image_view){
        true, format, view->first_level, view->last_level, view->first_layer, view->last_layer};
    return cudaSuccess;
}

static enum cuda_error describe(struct ws_call *call, const struct ws_object_request *request,
                                struct ws_texture_object *object)
{
    *object = (struct ws_texture_object){.sampler = request->sampler};
    WS_TRY(place(call, &request->resource, object));
    return request->has_view ? add_view(call, &request->view, object) : cudaSuccess;
}

enum cuda_error ws_format_of_request(struct ws_call *call, const struct ws_object_request *request,
                                     struct ws_texel_format *format)
{
    struct ws_texture_object object;
    WS_TRY(describe(call, request, &object));
    *format = object.view.is_given ? object.view.format : object.image.format;
    return cudaSuccess;
}

enum cuda_error ws_create_object(struct ws_call *call, uint64_t *handle, enum ws_object_kind kind,
                                 const struct ws_object_request *request)
{
    struct ws_context *context = call->context;
    struct ws_texture_object object;
    if (kind == WS_OBJECT_SURFACE && request->resource.kind != WS_RESOURCE_ARRAY)
        return ws_refuse(call, cudaErrorInvalidValue, "pass an array, or one level of a mipmapped array",
                         "a surface needs a resource of the type `cudaResourceTypeArray`");
    WS_TRY(describe(call, request, &object));
    object.kind = kind;
    WS_ANSWER(call, handle, ws_device_add_object(context->device, &object));
    while (context->object_requests.count < *handle)
        WS_VEC_PUSH(&context->object_requests, *request);
    context->object_requests.items[*handle - 1] = *request;
    return cudaSuccess;
}

static bool is_of_kind(const struct ws_context *context, uint64_t handle, enum ws_object_kind kind)
{
    const struct ws_texture_object *object = ws_device_object(context->device, handle);
    return object && object->kind == kind;
}

void ws_destroy_object(struct ws_context *context, uint64_t handle, enum ws_object_kind kind)
{
    /* Work that a schedule holds was queued while the object lived, and GPUs let programs get away with this.
     */
    if (context->is_holding_work)
        ws_advance(context);
    if (is_of_kind(context, handle, kind))
        ws_device_set_object(context->device, handle, &(struct ws_texture_object){.kind = WS_OBJECT_NONE});
}

enum cuda_error ws_find_object_request(struct ws_call *call, uint64_t handle, enum ws_object_kind kind,
                                       const struct ws_object_request **request)
{
    if (!is_of_kind(call->context, handle, kind))
        return ws_refuse(call, cudaErrorInvalidValue,
                         "create it first, and destroy it only after its last use",
                         "there is no such %s object", kind == WS_OBJECT_SURFACE ? "surface" : "texture");
    *request = &call->context->object_requests.items[handle - 1];
    return cudaSuccess;
}
