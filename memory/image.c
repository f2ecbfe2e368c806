#include "memory/image.h"

void ws_image_take(struct ws_sector_image *image, const struct ws_allocation *allocation,
                   struct ws_patch patch)
{
    const struct ws_shadow *shadow = allocation->shadow;
    uint64_t offset = patch.sector - allocation->address;
    memcpy(image->bytes, allocation->bytes + offset, WS_SECTOR_BYTES);
    image->undefined =
        ws_shadow_has_gaps(shadow) ? ~shadow->defined[offset / 64] >> offset % 64 & patch.bytes : 0;
    WS_EACH_LANE_IN (byte, image->undefined)
        image->states[byte] = shadow->has_states ? ws_shadow_get(shadow, offset + byte) : WS_NEVER_WRITTEN;
}

void ws_image_put(const struct ws_sector_image *image, const struct ws_allocation *allocation,
                  struct ws_patch patch)
{
    uint64_t offset = patch.sector - allocation->address;
    WS_EACH_LANE_IN (byte, patch.bytes) {
        allocation->bytes[offset + byte] = image->bytes[byte];
        if (allocation->shadow)
            ws_shadow_set(allocation->shadow, offset + byte, ws_image_state(image, byte));
    }
}

void ws_image_overlay(struct ws_sector_image *to, const struct ws_sector_image *from, ws_byte_set bytes)
{
    WS_EACH_LANE_IN (byte, bytes) {
        to->bytes[byte] = from->bytes[byte];
        to->states[byte] = ws_image_state(from, byte);
    }
    to->undefined = (to->undefined & ~bytes) | (from->undefined & bytes);
}

bool ws_images_agree(const struct ws_sector_image *a, const struct ws_sector_image *b, ws_byte_set bytes)
{
    WS_EACH_LANE_IN (byte, bytes) {
        if (a->bytes[byte] != b->bytes[byte] || ws_image_state(a, byte) != ws_image_state(b, byte))
            return false;
    }
    return true;
}
