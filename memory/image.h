/* Copies of one sector of an allocation: its bytes, and which of their bits are defined. */
#ifndef WS_MEMORY_IMAGE_H
#define WS_MEMORY_IMAGE_H

#include "memory/memory.h"

enum { WS_SECTOR_BYTES = 32 };

/* A set of a sector's bytes: bit N is byte N. */
typedef uint32_t ws_byte_set;

/* Some bytes of one sector. */
struct ws_patch {
    uint64_t sector; /* Its address. */
    ws_byte_set bytes;
};

struct ws_sector_image {
    uint8_t bytes[WS_SECTOR_BYTES];
    ws_byte_set undefined;
    uint32_t states[WS_SECTOR_BYTES]; /* As in a shadow. Only those of `undefined` bytes mean anything. */
};

static inline uint32_t ws_image_state(const struct ws_sector_image *image, unsigned byte)
{
    return image->undefined >> byte & 1 ? image->states[byte] : WS_DEFINED;
}

/* The allocation is not registered memory, whose last sector may be cut short. Bytes outside the patch are
 * copied too, but count as defined. */
void ws_image_take(struct ws_sector_image *image, const struct ws_allocation *allocation,
                   struct ws_patch patch);
void ws_image_put(const struct ws_sector_image *image, const struct ws_allocation *allocation,
                  struct ws_patch patch);

void ws_image_overlay(struct ws_sector_image *to, const struct ws_sector_image *from, ws_byte_set bytes);
bool ws_images_agree(const struct ws_sector_image *a, const struct ws_sector_image *b, ws_byte_set bytes);

#endif
