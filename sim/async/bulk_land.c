/* Moves the bytes of bulk and tensor copies and reductions, and of stores to other blocks. */
#include "sim/async/announce.h"
#include "sim/async/bulk.h"
#include "sim/async/pending.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

/* Bytes of a region. */
struct end {
    const struct ws_region *region;
    uint64_t offset;
};

static struct end end_at(const struct ws_region *region, uint64_t address)
{
    return (struct end){region, address - region->address};
}

static uint8_t *bytes_of(struct end end)
{
    return end.region->bytes + end.offset;
}

static void copy_bytes(struct end to, struct end from, uint32_t size)
{
    memmove(bytes_of(to), bytes_of(from), size);
    if (ws_shadow_has_gaps(to.region->shadow) ||
        (to.region->shadow && ws_shadow_has_gaps(from.region->shadow)))
        ws_shadow_copy(to.region->shadow, to.offset, from.region->shadow, from.offset, size);
}

/* An element that is updated with or from undefined bits becomes a computed undefined value. */
static void spoil(struct ws_block *block, const struct ws_issuer *issuer, struct end to, struct end cause,
                  uint32_t size, uint32_t element)
{
    const struct ws_shadow *shadow = cause.region->shadow;
    uint64_t end = cause.offset + size;
    for (uint64_t at = cause.offset; (at = ws_shadow_find_gap(shadow, at, end - at)) < end;) {
        uint32_t state = ws_shadow_get(shadow, at), tag = state >> WS_SHADOW_TAG_SHIFT;
        if (state == WS_NEVER_WRITTEN)
            tag = ws_unwritten_memory_tag(&block->warps[issuer->warp], issuer->place, cause.region, at,
                                          ws_first_lane(issuer->lanes));
        at -= (at - cause.offset) % element;
        for (uint32_t byte = 0; byte < element; byte++, at++)
            ws_shadow_set(to.region->shadow, to.offset + (at - cause.offset),
                          (tag | WS_TAG_COMPUTED) << WS_SHADOW_TAG_SHIFT | UINT8_MAX);
    }
}

static void reduce_bytes(const struct ws_bulk_transfer *transfer, struct end to, struct end from,
                         uint32_t size)
{
    const struct ws_tensor *tensor = &transfer->copy->tensor;
    enum ptx_type type = tensor->rank ? tensor->type : transfer->op->insn->type;
    uint32_t element = ptx_type_bits(type) / 8;
    size -= size % element;
    transfer->op->reduce(transfer->op->insn, type, tensor->flushes, bytes_of(to), bytes_of(from), size);
    if (!transfer->block->grid->tracks_undefined) {
        ws_shadow_define(to.region->shadow, to.offset, size);
    } else if (to.region->shadow) {
        spoil(transfer->block, &transfer->issuer, to, to, size, element);
        spoil(transfer->block, &transfer->issuer, to, from, size, element);
    }
}

/* As measured: to nearest even, and every NaN becomes one. */
static void round_to_tf32(uint8_t *bytes, uint32_t size)
{
    for (uint32_t at = 0, bits; at < size; at += sizeof bits) {
        memcpy(&bits, bytes + at, sizeof bits);
        bits = ((bits & INT32_MAX) > 0x7f800000 ? INT32_MAX : bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffu;
        memcpy(bytes + at, &bits, sizeof bits);
    }
}

/* As measured, the NaN is these 16 bits over and over, whatever the type. */
static void fill_tile(const struct ws_bulk_copy *copy, const struct ws_region *region)
{
    uint16_t filler[WS_BULK_GRAIN / 2];
    for (size_t i = 0; i < ARRAY_LEN(filler); i++)
        filler[i] = copy->tensor.fills_nan ? 0x7ff7 : 0;
    struct ws_tile tile = ws_tile_of(copy);
    for (uint64_t line = 0; line < tile.count; line++) {
        for (uint32_t at = 0; at < tile.width; at += WS_BULK_GRAIN) {
            struct end to =
                end_at(region, ws_swizzled(copy->tile + line * tile.pitch + at, copy->tensor.swizzle));
            memcpy(bytes_of(to), filler, sizeof filler);
            ws_shadow_define(region->shadow, to.offset, sizeof filler);
        }
    }
}

static void move_row(const struct ws_bulk_transfer *transfer, struct ws_row row, const struct ws_region *tile,
                     const struct ws_region *other)
{
    const struct ws_bulk_copy *copy = transfer->copy;
    bool loads = ws_loads_tile(transfer->op->insn);
    uint32_t size = ws_moved_bytes(transfer->op->insn, row, other);
    uint32_t grain = copy->tensor.swizzle ? WS_BULK_GRAIN : size;
    for (uint32_t at = 0; at < size; at += grain) {
        struct end near = end_at(tile, ws_swizzled(copy->tile + row.tile_offset + at, copy->tensor.swizzle));
        struct end far = end_at(other, row.address + at);
        uint32_t piece = WS_MIN(grain, size - at);
        if (transfer->op->reduce)
            reduce_bytes(transfer, far, near, piece);
        else
            copy_bytes(loads ? near : far, loads ? far : near, piece);
        if (loads && copy->tensor.rounds)
            round_to_tf32(bytes_of(near), piece);
    }
}

void ws_land_bulk(struct ws_block *block, const struct ws_pending *pending)
{
    const struct ws_bulk_copy *copy = &pending->bulk;
    struct ws_bulk_transfer transfer = {block, pending->op, pending->issuer, copy, .rows = ws_rows_of(copy)};
    struct ws_region tile = ws_region_at(block, copy->tile), other = {0};
    ws_announce_transfer(&transfer, true);
    if (ptx_has(pending->op->insn, PTX_MOD_BULK_GROUP)) {
        ws_weak_flush(block->grid->device);
        block->grid->device->effects++;
    }
    uint64_t covered = transfer.rows.count ? transfer.rows.count * transfer.rows.items[0].size : 0;
    if (covered < copy->bytes && ws_loads_tile(pending->op->insn))
        fill_tile(copy, &tile);
    WS_VEC_EACH (row, &transfer.rows) {
        if (row->address - other.address >= other.size)
            other = ws_region_at(block, row->address);
        if (other.size)
            move_row(&transfer, *row, &tile, &other);
    }
    WS_VEC_FREE(&transfer.rows);
}

void ws_land_store(struct ws_block *block, const struct ws_pending *pending)
{
    const struct ws_remote_store *store = &pending->store;
    const struct ws_async_op *op = pending->op;
    struct ws_region region = ws_region_at(block, store->to);
    struct end to = end_at(&region, store->to);
    struct ws_byte_run run = {to.offset, ws_stored_bytes(op->insn)};
    struct ws_async_access event = ws_bulk_access(&pending->issuer, op->write, &region, &run, 1);
    WS_NOTIFY_BLOCK(block, on_async_land, &event);
    if (op->reduce) {
        op->reduce(op->insn, op->insn->type, false, bytes_of(to), store->bytes, run.size);
        spoil(block, &pending->issuer, to, to, run.size, run.size);
    } else {
        memcpy(bytes_of(to), store->bytes, run.size);
    }
    for (uint32_t byte = 0; region.shadow && byte < run.size; byte++) {
        if (!op->reduce || (uint8_t)store->states[byte])
            ws_shadow_set(region.shadow, to.offset + byte, store->states[byte]);
    }
}
