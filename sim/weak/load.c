/* Loads under weak memory. One that gets old values is performed here, lane by lane. */
#include "sim/undefined/undefined.h"
#include "sim/weak/model.h"

struct ws_undefined ws_image_undefined(struct ws_warp *warp, const struct ws_op *op,
                                       const struct ws_reach *reach, const struct ws_sector_image *image,
                                       uint64_t offset, uint32_t size, unsigned lane)
{
    struct ws_undefined value = {0};
    for (unsigned byte = 0; byte < size; byte++) {
        uint32_t state = ws_image_state(image, offset % WS_SECTOR_BYTES + byte),
                 tag = state >> WS_SHADOW_TAG_SHIFT;
        if (state == WS_NEVER_WRITTEN && !value.bits)
            tag = ws_unwritten_memory_tag(warp, ws_place_of(warp, op), &reach->region, offset + byte, lane);
        value = ws_undefined_union(
            value, (struct ws_undefined){.bits = (uint64_t)(uint8_t)state << 8 * byte, .tag = tag});
    }
    return value;
}

static void load_lane(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                      const struct ws_sector_image *image, unsigned lane)
{
    const struct ws_memory_op *access = op->detail;
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    unsigned size = access->form.element_size;
    uint64_t sign = (uint64_t)ptx_type_is_signed(insn->type) << (8 * size - 1);
    uint64_t offset = reach->base + reach->offsets[lane];
    for (unsigned element = 0; element < access->elements; element++, offset += size) {
        uint64_t value = 0;
        memcpy(&value, image->bytes + offset % WS_SECTOR_BYTES, size);
        ws_write_lane(ws_register(&warp->exec, access->dst[element]),
                      size > sizeof(uint32_t) ? WS_LANES64 : WS_LANES32, lane, (value ^ sign) - sign);
        if (image->undefined && warp->block->grid->tracks_undefined)
            ws_operand_set_undefined(warp->frame, &insn->dst[element], lane,
                                     ws_image_undefined(warp, op, reach, image, offset, size, lane));
    }
}

bool ws_weak_load(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    struct ws_sectors sectors;
    struct ws_sector_image images[WS_WARP_SIZE];
    ws_find_sectors(&sectors, op, reach);
    bool is_stale = ws_weak_read(warp, op, reach, &sectors, images);
    WS_EACH_LANE_IN (lane, is_stale ? reach->lanes : 0)
        load_lane(warp, op, reach, &images[sectors.of_lane[lane]], lane);
    ws_order_after_read(warp, op);
    return is_stale;
}
