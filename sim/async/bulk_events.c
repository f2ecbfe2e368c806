/* Turns a bulk or tensor copy into runs of bytes for the observers. */
#include "sim/async/announce.h"
#include "sim/async/bulk.h"

enum { RUNS_PER_EVENT = 64 };

/* Runs in one region that are yet to be sent. */
struct batch {
    const struct ws_bulk_transfer *transfer;
    const struct ws_access_form *form;
    bool lands;
    struct ws_region region;
    struct ws_byte_run runs[RUNS_PER_EVENT];
    uint32_t count;
};

static void define_runs(const struct batch *batch)
{
    for (const struct ws_byte_run *run = batch->runs; run < batch->runs + batch->count; run++)
        ws_shadow_define(batch->region.shadow, run->offset, run->size);
}

static void flush(struct batch *batch)
{
    const struct ws_bulk_transfer *transfer = batch->transfer;
    if (!batch->count)
        return;
    struct ws_async_access event =
        ws_bulk_access(&transfer->issuer, batch->form, &batch->region, batch->runs, batch->count);
    event.mbarrier = transfer->mbarrier;
    if (batch->lands) {
        WS_NOTIFY_BLOCK(transfer->block, on_async_land, &event);
    } else {
        if (transfer->block->timing)
            ws_time_async_access(transfer->block, &event);
        WS_NOTIFY_BLOCK(transfer->block, on_async_issue, &event);
        if (ws_defines_at_issue(transfer->block, batch->form, &batch->region))
            define_runs(batch);
    }
    batch->count = 0;
}

/* Returns false if the address is in no region, because that has been freed. */
static bool enter(struct batch *batch, uint64_t address)
{
    if (address - batch->region.address >= batch->region.size) {
        flush(batch);
        batch->region = ws_region_at(batch->transfer->block, address);
    }
    return batch->region.size;
}

static void add(struct batch *batch, uint64_t address, uint32_t size)
{
    uint64_t offset = address - batch->region.address;
    struct ws_byte_run *last = batch->count ? &batch->runs[batch->count - 1] : NULL;
    if (last && last->offset + last->size == offset) {
        last->size += size;
        return;
    }
    if (batch->count == RUNS_PER_EVENT)
        flush(batch);
    batch->runs[batch->count++] = (struct ws_byte_run){offset, size};
}

static void add_rows(struct batch *batch)
{
    WS_VEC_EACH (row, &batch->transfer->rows) {
        if (enter(batch, row->address))
            add(batch, row->address, ws_moved_bytes(batch->transfer->op->insn, *row, &batch->region));
    }
    flush(batch);
}

static void add_tile(struct batch *batch)
{
    const struct ws_bulk_copy *copy = batch->transfer->copy;
    struct ws_tile tile = ws_tile_of(copy);
    if (!copy->bytes || !enter(batch, copy->tile))
        return;
    if (tile.width == tile.pitch)
        add(batch, copy->tile, copy->bytes);
    for (uint64_t line = 0; tile.width != tile.pitch && line < tile.count; line++) {
        for (uint32_t at = 0; at < tile.width; at += WS_BULK_GRAIN)
            add(batch, ws_swizzled(copy->tile + line * tile.pitch + at, copy->tensor.swizzle), WS_BULK_GRAIN);
    }
    flush(batch);
}

void ws_announce_transfer(const struct ws_bulk_transfer *transfer, bool lands)
{
    if (!transfer->block->has_observers && (lands || !transfer->block->timing))
        return;
    bool loads = ws_loads_tile(transfer->op->insn);
    struct batch batch = {.transfer = transfer, .form = transfer->op->read, .lands = lands};
    (loads ? add_rows : add_tile)(&batch);
    batch.form = transfer->op->write;
    if (!transfer->is_repeat)
        (loads ? add_tile : add_rows)(&batch);
}
