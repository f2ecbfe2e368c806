/* Undefined values on their way into and out of memory. */
#include "sim/undefined/rules.h"
#include "sim/undefined/undefined.h"

/* With more, it is quicker to take all 32: idle lanes repeat the offset of one that is not. */
enum { FEW_LANES = 12 };

static uint64_t lane_index(const struct ws_reach *reach, unsigned lane)
{
    return reach->base + reach->offsets[lane];
}

/* An access is contiguous in a shadow, except in local memory, where each word lies in a row of its own. */
static uint32_t piece_size(const struct ws_reach *reach, uint32_t size)
{
    return reach->region.space == PTX_LOCAL ? WS_MIN(size, sizeof(uint32_t)) : size;
}

static bool is_one_run(const struct ws_reach *reach)
{
    ws_lanes run = reach->lanes >> ws_first_lane(reach->lanes);
    return reach->consecutive && (run & (run + 1)) == 0;
}

static ws_lanes lanes_with_gaps(const struct ws_reach *reach, const struct ws_access_form *form)
{
    const struct ws_shadow *shadow = reach->region.shadow;
    uint32_t piece = piece_size(reach, form->size);
    ws_lanes lanes = 0;
    for (uint32_t at = 0; at < form->size; at += piece) {
        uint64_t start = ws_byte_index(&reach->region, lane_index(reach, ws_first_lane(reach->lanes)), at);
        uint64_t run = (uint64_t)piece * ws_lane_count(reach->lanes);
        if (is_one_run(reach) && ws_shadow_find_gap(shadow, start, run) == start + run)
            continue;
        uint64_t used = form->used_bytes >> at & ws_bit_mask(piece),
                 base = ws_byte_index(&reach->region, reach->base, at);
        if (ws_lane_count(reach->lanes) > FEW_LANES &&
            ws_shadow_pieces_are_defined(shadow, base, reach->offsets, used))
            continue;
        WS_EACH_LANE_IN (lane, reach->lanes)
            lanes |= (ws_lanes)!ws_shadow_piece_is_defined(shadow, base + reach->offsets[lane], used) << lane;
    }
    return lanes;
}

static void define_pieces(const struct ws_reach *reach, uint64_t base, uint64_t bytes)
{
    struct ws_shadow *shadow = reach->region.shadow;
    bool is_likely_rewritten = reach->region.space == PTX_LOCAL;
    if (ws_lane_count(reach->lanes) <= FEW_LANES) {
        WS_EACH_LANE_IN (lane, reach->lanes)
            ws_shadow_define_piece(shadow, base + reach->offsets[lane], bytes);
    } else if (!is_likely_rewritten || !ws_shadow_pieces_are_defined(shadow, base, reach->offsets, bytes)) {
        ws_shadow_define_pieces(shadow, base, reach->offsets, bytes);
    }
}

static void define_reach(const struct ws_reach *reach, uint32_t size)
{
    struct ws_shadow *shadow = reach->region.shadow;
    uint32_t piece = piece_size(reach, size);
    for (uint32_t at = 0; at < size && ws_shadow_has_gaps(shadow); at += piece) {
        uint64_t base = ws_byte_index(&reach->region, reach->base, at);
        if (is_one_run(reach))
            ws_shadow_define(shadow, base + reach->offsets[ws_first_lane(reach->lanes)],
                             (uint64_t)piece * ws_lane_count(reach->lanes));
        else
            define_pieces(reach, base, ws_bit_mask(piece));
    }
}

struct ws_undefined ws_memory_undefined(struct ws_warp *warp, const struct ws_op *op,
                                        const struct ws_region *region, uint64_t index, uint32_t size,
                                        unsigned lane)
{
    struct ws_undefined value = {0};
    if (!ws_shadow_has_gaps(region->shadow) || !warp->block->grid->tracks_undefined)
        return value;
    uint32_t fresh_tag = 0;
    for (uint32_t byte = 0; byte < size; byte++) {
        uint32_t state = ws_shadow_get(region->shadow, ws_byte_index(region, index, byte));
        if (state == WS_NEVER_WRITTEN && !fresh_tag)
            fresh_tag = ws_unwritten_memory_tag(warp, ws_place_of(warp, op), region, index + byte, lane);
        uint32_t tag = state == WS_NEVER_WRITTEN ? fresh_tag : state >> WS_SHADOW_TAG_SHIFT;
        value = ws_undefined_union(value, ws_undefined_bits((uint64_t)(uint8_t)state << 8 * byte, tag));
    }
    return value;
}

static void set_memory_undefined(const struct ws_region *region, uint64_t index, uint32_t size,
                                 struct ws_undefined value)
{
    for (uint32_t byte = 0; byte < size; byte++)
        ws_shadow_set(region->shadow, ws_byte_index(region, index, byte),
                      value.tag << WS_SHADOW_TAG_SHIFT | (uint8_t)(value.bits >> 8 * byte));
}

static uint64_t element_index(const struct ws_reach *reach, const struct ws_memory_op *access, unsigned lane,
                              unsigned element)
{
    return ws_byte_index(&reach->region, lane_index(reach, lane), element * access->form.element_size);
}

bool ws_track_load(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    ws_lanes lanes = warp->block->grid->tracks_undefined ? lanes_with_gaps(reach, &access->form) : 0;
    WS_EACH_LANE_IN (lane, lanes) {
        const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
        for (unsigned element = 0; element < access->elements; element++) {
            struct ws_undefined value =
                ws_memory_undefined(warp, op, &reach->region, element_index(reach, access, lane, element),
                                    access->form.element_size, lane);
            ws_operand_set_undefined(warp->frame, &insn->dst[element], lane, value);
        }
    }
    return lanes;
}

/* Memory with no shadow is the host's to read, so what is stored there leaves the device. */
void ws_store_undefined(struct ws_warp *warp, const struct ws_op *op, const struct ws_region *region,
                        uint64_t index, uint32_t size, unsigned lane, struct ws_undefined value)
{
    if (region->shadow)
        set_memory_undefined(region, index, size, value);
    else if (value.tag & WS_TAG_COMPUTED)
        ws_report_use(warp, op, lane, value, WS_USE_STORED_TO_HOST);
}

static void store_undefined(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                            unsigned lane, unsigned element, struct ws_undefined value)
{
    const struct ws_memory_op *access = op->detail;
    ws_store_undefined(warp, op, &reach->region, element_index(reach, access, lane, element),
                       access->form.element_size, lane, value);
}

void ws_track_store(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    define_reach(reach, access->form.size);
    for (unsigned element = 0; element < access->elements && warp->frame->taints.list.count; element++) {
        const struct ptx_operand *source = &ws_insn_at(ws_place_of(warp, op))->src[element];
        WS_EACH_LANE_IN (lane, ws_tainted_lanes(warp->frame, source) & reach->lanes)
            store_undefined(warp, op, reach, lane, element, ws_operand_undefined(warp->frame, source, lane));
    }
}

/* What is undefined about the cell after an atomic, and about its result. */
struct update {
    struct ws_undefined cell, result;
};

/* An expected value with undefined bits was read from the cell, by a loop that updates one field of the word.
 * The loop will compare it with the result, so the two are made alike. */
static struct update swapped(struct ws_undefined old, struct ws_undefined expected,
                             struct ws_undefined desired)
{
    if (!expected.bits || expected.tag & WS_TAG_COMPUTED)
        return (struct update){ws_undefined_union(ws_undefined_union(old, expected), desired), old};
    expected.bits |= old.bits;
    if (desired.bits && desired.tag & WS_TAG_COMPUTED)
        return (struct update){desired, expected};
    old.bits &= desired.bits;
    return (struct update){old, expected};
}

static struct update updated(const struct ws_warp *warp, const struct ws_op *op, struct ws_undefined old,
                             unsigned element, unsigned lane)
{
    const struct ws_memory_op *access = op->detail;
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    struct ws_undefined operand = ws_operand_undefined(warp->frame, &insn->src[element], lane);
    if (ptx_has(insn, PTX_MOD_EXCH))
        return (struct update){operand, old};
    if (ptx_has(insn, PTX_MOD_CAS))
        return swapped(old, operand,
                       ws_operand_undefined(warp->frame, &insn->src[access->elements + element], lane));
    struct ws_undefined both = ws_undefined_union(old, operand);
    if (!ptx_has(insn, PTX_MOD_AND) && !ptx_has(insn, PTX_MOD_OR))
        return (struct update){ws_computed_as(insn->type, both), old};
    /* This is how some bits are set or cleared in a word whose others may be unwritten. */
    uint64_t value =
        ws_read_lane(ws_register(&warp->exec, access->src[element]), ws_layout_of(insn->type), lane);
    both.bits &= operand.bits | (ptx_has(insn, PTX_MOD_AND) ? value : ~value);
    return (struct update){both, old};
}

bool ws_track_atomic(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    if (!warp->block->grid->tracks_undefined) {
        define_reach(reach, access->form.size);
        return false;
    }
    if (!warp->frame->taints.list.count &&
        !(ws_shadow_has_gaps(reach->region.shadow) && lanes_with_gaps(reach, &access->form)))
        return false;
    WS_EACH_LANE_IN (lane, reach->lanes) {
        for (unsigned element = 0; element < access->elements; element++) {
            struct ws_undefined old =
                ws_memory_undefined(warp, op, &reach->region, element_index(reach, access, lane, element),
                                    access->form.element_size, lane);
            struct update update = updated(warp, op, old, element, lane);
            store_undefined(warp, op, reach, lane, element, update.cell);
            if (insn->dst_count)
                ws_operand_set_undefined(warp->frame, &insn->dst[element], lane, update.result);
        }
    }
    return warp->frame->taints.list.count;
}

struct ws_undefined ws_slot_undefined(struct ws_warp *warp, const struct ws_op *op,
                                      const struct ws_call_slot *slot, unsigned lane)
{
    if (!slot->in_memory)
        return ws_operand_undefined(warp->frame, &slot->operand, lane);
    struct ws_region region = ws_frame_region(warp->frame);
    return ws_memory_undefined(warp, op, &region, ws_local_index(slot->at, lane),
                               WS_MIN(slot->size, sizeof(uint64_t)), lane);
}

void ws_slot_set_undefined(struct ws_frame *frame, const struct ws_call_slot *slot, unsigned lane,
                           struct ws_undefined undefined)
{
    struct ws_region region = ws_frame_region(frame);
    if (!slot->in_memory)
        ws_operand_set_undefined(frame, &slot->operand, lane,
                                 ws_undefined_bits(undefined.bits, undefined.tag));
    else if (region.shadow)
        set_memory_undefined(&region, ws_local_index(slot->at, lane), WS_MIN(slot->size, sizeof(uint64_t)),
                             undefined);
}

static uint64_t row_offset(const struct ws_span *span, uint64_t row)
{
    return span->address - span->allocation->address + row * span->pitch;
}

/* Of the first byte that was computed from undefined values, or `end` if there is none. */
static uint64_t find_computed(const struct ws_shadow *shadow, uint64_t offset, uint64_t end)
{
    for (; shadow->has_states && (offset = ws_shadow_find_gap(shadow, offset, end - offset)) < end;
         offset++) {
        if (ws_shadow_get(shadow, offset) >> WS_SHADOW_TAG_SHIFT & WS_TAG_COMPUTED)
            return offset;
    }
    return end;
}

bool ws_has_undefined_results(const struct ws_allocation *allocation)
{
    return allocation->shadow && find_computed(allocation->shadow, 0, allocation->size) < allocation->size;
}

/* Bytes that were never written, or merely copied, may leave. */
static void check_leaving(struct ws_device *device, const struct ws_task *task, uint64_t offset)
{
    const struct ws_shadow *shadow = task->copy.from.allocation->shadow;
    uint64_t end = offset + task->copy.width;
    uint32_t reported = 0;
    for (; (offset = find_computed(shadow, offset, end)) < end; offset++) {
        uint32_t tag = ws_shadow_get(shadow, offset) >> WS_SHADOW_TAG_SHIFT;
        if (tag != reported)
            ws_report_copy_out(device, task, offset, tag);
        reported = tag;
    }
}

static struct ws_shadow *shadow_of(const struct ws_span *span)
{
    return span->allocation ? span->allocation->shadow : NULL;
}

void ws_track_transfer(struct ws_device *device, const struct ws_task *task)
{
    if (task->kind == WS_TASK_FILL) {
        const struct ws_fill *fill = &task->fill;
        for (uint64_t row = 0; row < fill->height && shadow_of(&fill->to); row++)
            ws_shadow_define(shadow_of(&fill->to), row_offset(&fill->to, row), fill->width);
        return;
    }
    const struct ws_copy *copy = &task->copy;
    struct ws_shadow *to = shadow_of(&copy->to), *from = shadow_of(&copy->from);
    bool leaves = !copy->to.allocation || ws_is_host_visible(copy->to.allocation);
    for (uint64_t row = 0; row < copy->height; row++) {
        if (to)
            ws_shadow_copy(to, row_offset(&copy->to, row), from, from ? row_offset(&copy->from, row) : 0,
                           copy->width);
        else if (from && leaves)
            check_leaving(device, task, row_offset(&copy->from, row));
    }
}
