/* Follows texture and surface objects, and reads their arrays back into allocations of their own. */
#include "cuda/cupti/harvest.h"

enum { CU_AD_FORMAT_UNORM_INT8X1 = 0xc0, NORMALIZED_FORMATS = 12 };

/* A surface's arguments end after the resource. */
struct creation {
    const uint64_t *handle;
    const struct cu_resource *resource;
    const struct cu_sampler *sampling;
    const void *view;
};

struct level_request {
    const uint64_t *level;
    uint64_t mipmapped_array;
};

static bool read_format(uint32_t code, uint32_t channels, struct ws_texel_format *format)
{
    static const struct ws_texel_format plain[] = {
        [CU_AD_FORMAT_UNSIGNED_INT8] = {WS_CHANNEL_UNSIGNED, 8},
        [CU_AD_FORMAT_UNSIGNED_INT16] = {WS_CHANNEL_UNSIGNED, 16},
        [CU_AD_FORMAT_UNSIGNED_INT32] = {WS_CHANNEL_UNSIGNED, 32},
        [CU_AD_FORMAT_SIGNED_INT8] = {WS_CHANNEL_SIGNED, 8},
        [CU_AD_FORMAT_SIGNED_INT16] = {WS_CHANNEL_SIGNED, 16},
        [CU_AD_FORMAT_SIGNED_INT32] = {WS_CHANNEL_SIGNED, 32},
        [CU_AD_FORMAT_HALF] = {WS_CHANNEL_FLOAT, 16},
        [CU_AD_FORMAT_FLOAT] = {WS_CHANNEL_FLOAT, 32},
    };
    /* These go through unsigned and signed, 8 and 16 bits, and 1, 2 and 4 channels, the last fastest. */
    uint32_t normalized = code - CU_AD_FORMAT_UNORM_INT8X1;
    if (normalized < NORMALIZED_FORMATS) {
        *format = (struct ws_texel_format){normalized / 6 ? WS_CHANNEL_SIGNED : WS_CHANNEL_UNSIGNED,
                                           8 << normalized / 3 % 2, 1 << normalized % 3, true};
    } else if (code < ARRAY_LEN(plain)) {
        *format = plain[code];
        format->channels = channels;
    }
    return format->bits;
}

static struct ws_sampler read_sampler(const struct cu_sampler *given)
{
    struct ws_sampler sampler = {
        .address_modes = {given->addressMode[0], given->addressMode[1], given->addressMode[2]},
        .is_linear = given->filterMode,
        .is_linear_between_levels = given->mipmapFilterMode,
        .reads_normalized = !(given->flags & CU_TRSF_READ_AS_INTEGER),
        .is_srgb = given->flags & CU_TRSF_SRGB,
        .has_normalized_coordinates = given->flags & CU_TRSF_NORMALIZED_COORDINATES,
        .is_exactly_trilinear = given->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION,
        .is_seamless = given->flags & CU_TRSF_SEAMLESS_CUBEMAP,
        .max_anisotropy = given->maxAnisotropy,
        .level_bias = given->mipmapLevelBias,
        .least_level = given->minMipmapLevelClamp,
        .greatest_level = given->maxMipmapLevelClamp,
    };
    memcpy(sampler.border, given->borderColor, sizeof sampler.border);
    return sampler;
}

static void on_create(const struct ws_seen_call *call)
{
    const struct creation *creation = call->call->arguments;
    const struct cu_resource *resource = creation->resource;
    struct ws_seen_texture seen = {
        .texture = {*creation->handle, {.kind = call->variant, .resource = resource->resType}},
        .context = call->call->context};
    struct ws_texture_image *image = &seen.texture.object.image;
    if (call->variant == WS_OBJECT_TEXTURE) {
        seen.texture.object.sampler = read_sampler(creation->sampling);
        seen.has_view = creation->view;
    }
    if (resource->resType == WS_RESOURCE_ARRAY || resource->resType == WS_RESOURCE_MIPMAPPED) {
        const uint64_t *owner = ws_map_find(&call->state->level_owners, resource->devPtr);
        seen.array = resource->devPtr;
        seen.owner = owner ? *owner : 0;
    } else if (read_format(resource->format, resource->numChannels, &image->format)) {
        bool is_pitched = resource->resType == WS_RESOURCE_PITCHED;
        image->address = resource->devPtr;
        image->width = is_pitched ? resource->width : resource->width / ws_texel_bytes(image->format);
        image->height = is_pitched ? resource->height : 0;
        image->pitch = is_pitched ? resource->pitchInBytes : 0;
    }
    WS_VEC_PUSH(&call->state->textures, seen);
}

/* The handle is an object's, or that of an array, whose objects are then of no use. */
static void on_destroy(const struct ws_seen_call *call)
{
    uint64_t handle = *(const uint64_t *)call->call->arguments;
    for (size_t i = call->state->textures.count; handle && i--;) {
        const struct ws_seen_texture *seen = &call->state->textures.items[i];
        if (seen->texture.handle == handle || seen->array == handle || seen->owner == handle)
            WS_VEC_REMOVE(&call->state->textures, i);
    }
}

static void on_level(const struct ws_seen_call *call)
{
    const struct level_request *request = call->call->arguments;
    *ws_map_at(&call->state->level_owners, *request->level) = request->mipmapped_array;
}

/* 0 if there is no such level. */
static uint64_t level_of(const struct ws_vendor *vendor, const struct ws_seen_texture *seen, uint32_t level)
{
    uint64_t array = 0;
    if (seen->texture.object.resource == WS_RESOURCE_ARRAY)
        return level ? 0 : seen->array;
    return vendor->cuMipmappedArrayGetLevel(&array, seen->array, level) == 0 ? array : 0;
}

static bool describe_array(const struct ws_vendor *vendor, const struct ws_seen_texture *seen,
                           struct ws_texture_image *image)
{
    struct cu_array_3d shape;
    if (vendor->cuArray3DGetDescriptor_v2(&shape, level_of(vendor, seen, 0)) != 0)
        return false;
    *image = (struct ws_texture_image){
        .width = shape.Width, .height = shape.Height, .depth = shape.Depth, .flags = shape.Flags};
    while (seen->texture.object.resource == WS_RESOURCE_MIPMAPPED && level_of(vendor, seen, image->levels))
        image->levels++;
    return read_format(shape.Format, shape.NumChannels, &image->format);
}

static bool read_array(struct ws_harvest *harvest, const struct ws_seen_texture *seen,
                       struct ws_texture_image *image)
{
    const struct ws_vendor *vendor = &harvest->state->vendor;
    uint64_t size = ws_image_bytes(image);
    uint8_t *bytes = ws_arena_alloc(&harvest->capsule.arena, size);
    image->address = ws_harvest_spare_address(&harvest->next_spare, size);
    for (uint32_t level = 0; level < WS_MAX(image->levels, 1); level++) {
        struct ws_texture_image part = ws_image_level(image, level);
        size_t row = ws_image_row_bytes(&part), height = WS_MAX(part.height, 1);
        struct cu_copy_3d copy = {
            .src = {.MemoryType = CU_MEMORYTYPE_ARRAY, .Array = level_of(vendor, seen, level)},
            .dst = {.MemoryType = CU_MEMORYTYPE_HOST,
                    .Host = bytes + (part.address - image->address),
                    .Pitch = row,
                    .Height = height},
            .WidthInBytes = row,
            .Height = height,
            .Depth = WS_MAX(part.depth, 1),
        };
        if (vendor->cuMemcpy3DAsync_v2(&copy, harvest->stream) != 0 ||
            vendor->cuStreamSynchronize(harvest->stream) != 0)
            return false;
    }
    WS_VEC_PUSH(&harvest->capsule.memory,
                (struct ws_capsule_memory){.address = image->address, .size = size, .bytes = bytes});
    return true;
}

/* `addresses` has each array that has been read. */
static bool complete(struct ws_harvest *harvest, const struct ws_seen_texture *seen, struct ws_map *addresses,
                     struct ws_texture_object *object)
{
    struct ws_texture_image *image = &object->image;
    if (seen->has_view || seen->texture.handle > WS_CAPSULE_MOST_HANDLES)
        return false;
    if (seen->array) {
        uint64_t *address = ws_map_at(addresses, seen->array);
        if (!describe_array(&harvest->state->vendor, seen, image) ||
            !(*address || read_array(harvest, seen, image)))
            return false;
        image->address = *address = *address ? *address : image->address;
    }
    object->sampler.reads_normalized &= image->format.kind != WS_CHANNEL_FLOAT && image->format.bits < 32;
    return image->format.bits;
}

void ws_harvest_add_textures(struct ws_harvest *harvest, const void *context)
{
    struct ws_map addresses = {0};
    WS_VEC_EACH (seen, &harvest->state->textures) {
        struct ws_capsule_texture texture = seen->texture;
        if (seen->context != context)
            continue;
        if (complete(harvest, seen, &addresses, &texture.object))
            WS_VEC_PUSH(&harvest->capsule.textures, texture);
        else
            ws_capsule_omit(&harvest->capsule,
                            "textures that have a view or an unusual format, so a use of one is reported");
    }
    ws_map_free(&addresses);
}

const struct ws_hook ws_texture_hooks[] = {
    {"cuTexObjectCreate", on_create, WS_OBJECT_TEXTURE},
    {"cuSurfObjectCreate", on_create, WS_OBJECT_SURFACE},
    {"cuMipmappedArrayGetLevel", on_level},
    {"cuTexObjectDestroy", .before = on_destroy},
    {"cuSurfObjectDestroy", .before = on_destroy},
    {"cuArrayDestroy", .before = on_destroy},
    {"cuMipmappedArrayDestroy", .before = on_destroy},
    {0},
};
