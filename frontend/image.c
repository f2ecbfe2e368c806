#include "frontend/image.h"

#include <ar.h>
#include <elf.h>

#include "frontend/cubin.h"
#include "frontend/fatbin.h"

static bool is_host_code(const void *image, size_t size)
{
    Elf64_Ehdr header = {0};
    if (size >= sizeof header && ws_bytes_start_with(image, size, ELFMAG))
        memcpy(&header, image, sizeof header);
    return header.e_machine == EM_X86_64 || ws_bytes_start_with(image, size, ARMAG);
}

enum ptx_image_kind ptx_image_kind(const void *image, size_t size)
{
    if (size != PTX_UNSIZED && is_host_code(image, size))
        return PTX_IMAGE_HOST_CODE;
    if (size == PTX_UNSIZED && ws_bytes_start_with(image, size, PTX_WRAPPER_MAGIC))
        return PTX_IMAGE_WRAPPER;
    if (ws_bytes_start_with(image, size, ELFMAG))
        return PTX_IMAGE_CUBIN;
    if (ws_bytes_start_with(image, size, PTX_FATBIN_MAGIC))
        return PTX_IMAGE_FATBIN;
    return ws_bytes_start_with(image, size, PTX_BUNDLE_MAGIC) ? PTX_IMAGE_BUNDLE : PTX_IMAGE_TEXT;
}

enum ws_status ptx_image_gather(const void *image, size_t size, const char *name, uint32_t architecture,
                                struct ptx_parts *parts, struct ws_error *error)
{
    enum ptx_image_kind kind = ptx_image_kind(image, size);
    switch (kind) {
    case PTX_IMAGE_TEXT:
        ptx_parts_add(parts, image, size);
        return WS_OK;
    case PTX_IMAGE_CUBIN:
        parts->image = image;
        parts->image_size = size == PTX_UNSIZED ? ptx_cubin_size(image) : size;
        ptx_cubin_sources(image, parts->image_size, parts);
        return WS_OK;
    case PTX_IMAGE_BUNDLE:
        return ptx_bundle_unpack(image, size, parts)
                   ? WS_OK
                   : ws_fail(error, WS_BAD_INPUT, "the device code in `%s` is cut short", name);
    default:
        return ptx_fatbin_gather(image, size, kind, name, architecture, parts, error);
    }
}
