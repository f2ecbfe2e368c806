/* Whatever a program may hand to the driver as device code. The driver is not told its size, so `size` may be
 * PTX_UNSIZED, and the image's own headers are then believed. */
#ifndef WS_FRONTEND_IMAGE_H
#define WS_FRONTEND_IMAGE_H

#include "frontend/parts.h"

#define PTX_UNSIZED ((size_t)PTRDIFF_MAX)

enum ptx_image_kind {
    PTX_IMAGE_TEXT, /* Also anything that is none of the others. */
    PTX_IMAGE_CUBIN,
    PTX_IMAGE_FATBIN,
    PTX_IMAGE_WRAPPER, /* What nvcc's code registers. It holds pointers, so it never has a size. */
    PTX_IMAGE_BUNDLE,
    PTX_IMAGE_HOST_CODE, /* An object file or an archive of them. It always has a size. */
};

enum ptx_image_kind ptx_image_kind(const void *image, size_t size);

/* Adds the image's best PTX for a GPU of this architecture, if it has any. `name` is for messages. */
enum ws_status ptx_image_gather(const void *image, size_t size, const char *name, uint32_t architecture,
                                struct ptx_parts *parts, struct ws_error *error);

#endif
