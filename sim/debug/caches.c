/* What each SM may still see of a location under weak memory. */
#include "sim/debug/lookup.h"
#include "sim/weak/model.h"

/* As for a load by a warp that wrote none of it, which misses all that it may. */
static struct ws_cached_copy copy_on(struct ws_caches *caches, uint32_t sm, struct ws_patch patch,
                                     struct ws_sector_image image, unsigned offset)
{
    const struct ws_agent reader = {.launch = UINT64_MAX, .sm = sm};
    struct ws_cached_copy copy = {.sm = sm};
    for (struct ws_write *write = NULL;
         patch.bytes && (write = ws_history_find(&caches->history, patch, write));) {
        ws_byte_set bytes = patch.bytes & write->patch.bytes;
        if (!ws_caches_may_miss(caches, write, &reader, WS_ROUTE_L1)) {
            patch.bytes &= ~bytes;
            continue;
        }
        ws_image_overlay(&image, &write->replaced, bytes);
        if (copy.missable++)
            continue;
        copy.is_buffered = ws_write_is_withheld(write, &reader);
        copy.store = (struct ws_place){write->context, ((const struct ws_op *)write->operation)->pc};
        copy.store_sm = write->writer.sm;
    }
    memcpy(copy.oldest, image.bytes + offset, WS_SECTOR_BYTES - offset);
    return copy;
}

static bool holds_weak_block(const struct ws_device *device, uint32_t sm)
{
    WS_EACH_GRID (grid, device) {
        if (grid->is_weak && grid->sm_blocks[sm])
            return true;
    }
    return false;
}

size_t ws_inspect_caches(const struct ws_device *device, uint64_t address, uint32_t size,
                         struct ws_arena *arena, struct ws_cached_copy **copies)
{
    const struct ws_allocation *allocation = ws_memory_find(device->memory, address);
    unsigned offset = address % WS_SECTOR_BYTES;
    if (!device->weak || !allocation || allocation->kind == WS_MEMORY_REGISTERED ||
        size > WS_SECTOR_BYTES - offset || size > allocation->address + allocation->size - address)
        return 0;
    struct ws_patch patch = {address - offset, ws_bit_mask(size) << offset};
    struct ws_sector_image image;
    ws_image_take(&image, allocation, patch);
    size_t count = 0;
    *copies = WS_ARENA_NEW(arena, struct ws_cached_copy, device->options.gpu->sm_count);
    for (uint32_t sm = 0; sm < device->options.gpu->sm_count; sm++) {
        if (holds_weak_block(device, sm))
            (*copies)[count++] = copy_on(device->weak->caches, sm, patch, image, offset);
    }
    return count;
}
