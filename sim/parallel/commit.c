#include "sim/parallel/commit.h"

#include "sim/async/cluster.h"
#include "sim/undefined/undefined.h"

/* How far to prefetch. A diary most often lies in another core's cache. */
enum { DIARY_AHEAD = 1024, WARPS_AHEAD = 12 };

/* Observers and the interpreter's own code expect a running warp at an operation, so it has stand-ins. The
 * sources' registers lie in the diary, as the frame's bank, and unwanted results go to another. */
struct replay {
    struct ws_reach reach;
    _Alignas(WS_HOST_CACHE_LINE) uint8_t room[WS_LARGEST_ACCESS];
    struct ws_block block;
    struct ws_warp warp;
    struct ws_frame frame;
    struct ws_op op;
    struct ws_memory_op access;
    const struct ws_op *stands_for;
    struct ws_access event;
    const uint8_t *next; /* In the diary. */
};

WS_INLINE const void *take(struct replay *replay, size_t size)
{
    replay->next += size;
    return replay->next - size;
}

static void begin_block(struct replay *replay)
{
    struct ws_block *block = &replay->block;
    struct ws_grid *grid = block->grid;
    block->info.index = ws_block_index(grid, grid->blocks_started++, 0);
    grid->next_sm = grid->next_sm + 1 < grid->device->options.gpu->sm_count ? grid->next_sm + 1 : 0;
    ws_introduce_block(block);
    block->is_observed = false; /* Each access is announced here, with its real operation. */
}

static void end_block(struct replay *replay)
{
    struct ws_block *block = &replay->block;
    WS_NOTIFY_BLOCK(block, on_block_end);
    block->grid->blocks_done++;
    block->grid->device->scouted_blocks++;
}

static void open_barrier(struct replay *replay)
{
    const struct ws_opening_entry *entry = take(replay, ws_opening_bytes(replay->block.info.warp_count));
    struct ws_barrier_opening opening = entry->opening;
    opening.waiting = entry->waiting;
    WS_NOTIFY_BLOCK(&replay->block, on_barrier_open, &opening);
}

/* The fields are set one by one, in place: building a struct and copying it took three times as long. */
WS_INLINE struct ws_access *take_access(struct replay *replay)
{
    const struct ws_access_entry *entry = take(replay, sizeof *entry);
    const struct ws_access_form *form = &((const struct ws_memory_op *)entry->op->detail)->form;
    const struct ws_allocation *allocation = entry->allocation;
    struct ws_access *access = &replay->event;
    access->form = form;
    access->place.context = entry->context;
    access->place.pc = entry->op->pc;
    access->warp = entry->entry.warp;
    access->lanes = entry->entry.lanes;
    access->allocation = allocation;
    access->shared_variable = allocation ? 0 : entry->base;
    access->bytes = allocation ? allocation->bytes : NULL;
    access->base = allocation ? entry->base : 0;
    access->offsets =
        entry->entry.has_offsets ? take(replay, sizeof replay->reach.offsets) : ws_offsets_for(form->size);
    access->consecutive = entry->entry.consecutive;
    access->op = entry->op;
    return access;
}

/* A launch that has scouts has one observer of accesses at most. */
WS_INLINE void announce(const struct replay *replay)
{
    const struct ws_access_listener *listener = &replay->block.sole_listener;
    if (listener->on_access)
        listener->on_access(listener->self, listener->block, &replay->event);
}

static void stand_in_for(struct replay *replay, const struct ws_op *op)
{
    replay->stands_for = op;
    replay->access = *(const struct ws_memory_op *)op->detail;
    replay->op = *op;
    replay->op.detail = &replay->access;
    for (uint32_t i = 0; i < replay->access.elements; i++) {
        replay->access.src[i] = i * ws_source_bytes(&replay->access) + WS_BANK_FRAME;
        replay->access.dst[i] = WS_BANK_BLOCK;
    }
}

/* Takes a store or an atomic with its sources, and announces it. */
WS_INLINE const struct ws_access *begin_write(struct replay *replay)
{
    struct ws_access *access = take_access(replay);
    if (access->op != replay->stands_for)
        stand_in_for(replay, access->op);
    access->op = &replay->op;
    size_t source_bytes = (size_t)replay->access.elements * ws_source_bytes(&replay->access);
    replay->warp.exec.banks[WS_BANK_FRAME] = (uint8_t *)take(replay, source_bytes);
    announce(replay);
    return access;
}

static const struct ws_reach *reach_of(struct replay *replay, const struct ws_access *access)
{
    struct ws_reach *reach = &replay->reach;
    memcpy(reach->offsets, access->offsets, sizeof reach->offsets);
    reach->region = ws_allocation_region(access->allocation);
    reach->base = access->base;
    reach->lanes = access->lanes;
    reach->consecutive = access->consecutive;
    return reach;
}

/* The fixed sizes are copied inline, with no string instruction. */
WS_INLINE void write_bytes(uint8_t *to, const uint8_t *from, size_t size, bool is_mixed)
{
    enum { PIECE = WS_WARP_SIZE };
    if (is_mixed) {
        ws_write_beside_readers(to, from, size);
    } else if (size == sizeof(uint32_t)) {
        memcpy(to, from, sizeof(uint32_t));
    } else if (size % PIECE == 0) {
        for (size_t at = 0; at < size; at += PIECE)
            memcpy(to + at, from + at, PIECE);
    } else {
        memcpy(to, from, size);
    }
}

static void store(struct replay *replay, bool is_mixed)
{
    const struct ws_access *access = begin_write(replay);
    if (WS_UNLIKELY(access->form->scope != WS_SCOPE_NONE))
        ws_note_store(&replay->warp, &replay->op, reach_of(replay, access));
    const uint8_t *from =
        ws_stored_bytes(&replay->access, replay->warp.exec.banks[WS_BANK_FRAME], replay->room);
    struct ws_shadow *shadow = access->allocation->shadow;
    uint8_t *to = access->allocation->bytes + access->base;
    size_t size = access->form->size;
    if (access->consecutive && access->lanes == WS_ALL_LANES) {
        size_t length = WS_WARP_SIZE * size;
        for (size_t at = 0; at < length; at += WS_HOST_CACHE_LINE)
            __builtin_prefetch(to + WARPS_AHEAD * length + at, 1);
        write_bytes(to, from, length, is_mixed);
        if (ws_shadow_has_gaps(shadow))
            ws_shadow_define(shadow, access->base, length);
        return;
    }
    WS_EACH_LANE_DOWNWARDS (lane, access->lanes)
        write_bytes(to + access->offsets[lane], from + lane * size, size, is_mixed);
    if (ws_shadow_has_gaps(shadow))
        ws_track_store(&replay->warp, &replay->op, reach_of(replay, access));
}

static void update(struct replay *replay)
{
    const struct ws_access *access = begin_write(replay);
    ws_performer *perform;
    memcpy((void *)&perform, take(replay, sizeof perform), sizeof perform);
    perform(&replay->warp, &replay->op, reach_of(replay, access), access->lanes);
}

static void replay_entry(struct replay *replay)
{
    struct ws_block *block = &replay->block;
    const struct ws_diary_entry *entry = (const struct ws_diary_entry *)replay->next;
    __builtin_prefetch(replay->next + DIARY_AHEAD);
    __builtin_prefetch(replay->next + DIARY_AHEAD + WS_HOST_CACHE_LINE);
    if (entry->kind < WS_ENTRY_BARRIER_OPEN)
        take(replay, sizeof *entry);
    switch ((enum ws_entry_kind)entry->kind) {
    case WS_ENTRY_BLOCK_BEGIN:
        begin_block(replay);
        break;
    case WS_ENTRY_BLOCK_END:
        end_block(replay);
        break;
    case WS_ENTRY_WARP_SYNC:
        WS_NOTIFY_BLOCK(block, on_warp_sync, entry->warp, entry->lanes);
        break;
    case WS_ENTRY_BARRIER_ARRIVE:
        WS_NOTIFY_BLOCK(block, on_barrier_arrive, entry->barrier, entry->warp, entry->lanes);
        break;
    case WS_ENTRY_BARRIER_OPEN:
        open_barrier(replay);
        break;
    case WS_ENTRY_CLEARED_ACCESS:
        take_access(replay);
        WS_NOTIFY_BLOCK(block, on_cleared_access, &replay->event);
        break;
    case WS_ENTRY_LOAD:
        take_access(replay);
        announce(replay);
        break;
    case WS_ENTRY_STORE:
    case WS_ENTRY_MIXED_STORE:
        store(replay, entry->kind == WS_ENTRY_MIXED_STORE);
        break;
    case WS_ENTRY_ATOMIC:
        update(replay);
        break;
    }
}

static void replay_entries(struct ws_grid *grid, const struct ws_diary *diary)
{
    struct replay replay = {.block = {.grid = grid, .info = ws_block_info_of(grid)}, .next = diary->bytes};
    replay.event.exec = &replay.warp.exec;
    replay.warp.block = &replay.block;
    replay.warp.task = grid->task;
    replay.warp.frame = &replay.frame;
    replay.warp.exec.banks[WS_BANK_BLOCK] = replay.room - WS_BANK_BLOCK;
    while (replay.next < diary->bytes + diary->size)
        replay_entry(&replay);
}

static void add_totals(struct ws_grid *grid, const struct ws_diary_totals *totals)
{
    struct ws_device *device = grid->device;
    grid->task->warp_instructions += totals->warp_instructions;
    grid->task->thread_instructions += totals->thread_instructions;
    device->warp_instructions += totals->warp_instructions;
    device->signals += totals->signals;
    device->effects += totals->effects;
    device->retries += totals->retries;
}

bool ws_commit(struct ws_grid *grid, const struct ws_diary *diary)
{
    if (!ws_overlay_still_holds(&diary->overlay, grid->tracks_undefined))
        return false;
    replay_entries(grid, diary);
    ws_merge_origins(&grid->device->origins, &diary->origins);
    add_totals(grid, &diary->totals);
    return true;
}
