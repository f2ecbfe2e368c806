#include "sim/parallel/scout.h"

#define TELL_DEPUTY(scout, hook, ...)                                          \
    do {                                                                       \
        const struct ws_attached_observer *deputy = &(scout)->deputy.observer; \
        if (deputy->hooks->hook)                                               \
            deputy->hooks->hook(deputy->self, ##__VA_ARGS__);                  \
    } while (0)

static bool observes_blocks(const struct ws_grid *grid, const struct ws_attached_observer *observer)
{
    return grid->task->is_checked && (observer->hooks->on_block_begin || observer->hooks->on_access);
}

bool ws_observers_allow_scouts(const struct ws_grid *grid)
{
    unsigned count = 0;
    for (unsigned i = 0; i < grid->device->observer_count; i++) {
        const struct ws_attached_observer *observer = &grid->device->observers[i];
        if (observes_blocks(grid, observer) &&
            (count++ || !observer->hooks->create_deputy || !observer->hooks->needs_only_rivals))
            return false;
    }
    return true;
}

static void *on_block_begin(void *self, const struct ws_block_info *info)
{
    const struct ws_attached_observer *deputy = &((struct ws_scout *)self)->deputy.observer;
    return deputy->hooks->on_block_begin ? deputy->hooks->on_block_begin(deputy->self, info) : NULL;
}

static void on_block_end(void *self, void *block)
{
    TELL_DEPUTY((struct ws_scout *)self, on_block_end, block);
}

/* An acquire or a release could order global accesses through shared ones, or the other way round. */
WS_INLINE void record_access(struct ws_scout *scout, enum ws_entry_kind kind, const struct ws_access *access)
{
    if (WS_UNLIKELY(access->form->acquires || access->form->releases || access->peer ||
                    ws_scout_is_full(scout)))
        ws_scout_give_up(scout);
    else
        ws_diary_add_access(scout->diary, kind, access, 0);
}

/* Where only some lanes count, an observer may have passed over the first access. */
static void record_cleared_access(struct ws_scout *scout, const struct ws_access *access)
{
    record_access(scout, WS_ENTRY_CLEARED_ACCESS, access);
    if (access->form->scope == WS_SCOPE_NONE && !access->form->replica_bits) {
        scout->deputy.told[access->place.pc % WS_RECENT_PLACES].op = access->op;
        scout->deputy.told[access->place.pc % WS_RECENT_PLACES].context = access->place.context;
    }
}

/* Global writes do not come here: their detour records them, with their values. */
static void on_access(void *self, void *block, const struct ws_access *access)
{
    struct ws_scout *scout = self;
    if (access->allocation) {
        record_access(scout, WS_ENTRY_LOAD, access);
        return;
    }
    uint32_t recent = access->place.pc % WS_RECENT_PLACES;
    if (scout->deputy.told[recent].op != access->op ||
        scout->deputy.told[recent].context != access->place.context)
        record_cleared_access(scout, access);
    TELL_DEPUTY(scout, on_access, block, access);
}

static void on_fence(void *self, void *block __attribute__((unused)),
                     const struct ws_fence *fence __attribute__((unused)))
{
    ws_scout_give_up(self);
}

static void on_special_fence(void *self, void *block __attribute__((unused)),
                             const struct ws_special_fence *fence __attribute__((unused)))
{
    ws_scout_give_up(self);
}

static struct ws_diary_entry *add_entry(struct ws_scout *scout, size_t size)
{
    if (WS_UNLIKELY(ws_scout_is_full(scout)))
        ws_scout_give_up(scout);
    return ws_diary_add(scout->diary, size);
}

static void on_warp_sync(void *self, void *block, uint32_t warp, ws_lanes lanes)
{
    *add_entry(self, sizeof(struct ws_diary_entry)) =
        (struct ws_diary_entry){.kind = WS_ENTRY_WARP_SYNC, .warp = warp, .lanes = lanes};
    TELL_DEPUTY((struct ws_scout *)self, on_warp_sync, block, warp, lanes);
}

static void on_barrier_arrive(void *self, void *block, uint32_t barrier, uint32_t warp, ws_lanes lanes)
{
    *add_entry(self, sizeof(struct ws_diary_entry)) = (struct ws_diary_entry){
        .kind = WS_ENTRY_BARRIER_ARRIVE, .warp = warp, .barrier = barrier, .lanes = lanes};
    TELL_DEPUTY((struct ws_scout *)self, on_barrier_arrive, block, barrier, warp, lanes);
}

static void on_barrier_open(void *self, void *block, const struct ws_barrier_opening *opening)
{
    struct ws_scout *scout = self;
    uint32_t warps = scout->grid.warps_per_block;
    struct ws_opening_entry *entry = (struct ws_opening_entry *)add_entry(scout, ws_opening_bytes(warps));
    TELL_DEPUTY(scout, on_barrier_open, block, opening);
    entry->entry = (struct ws_diary_entry){.kind = WS_ENTRY_BARRIER_OPEN};
    entry->opening = *opening;
    memcpy(entry->waiting, opening->waiting, warps * sizeof *entry->waiting);
}

void ws_deputy_appoint(struct ws_scout *scout, const struct ws_grid *grid)
{
    static const struct ws_observer hooks = {
        .on_block_begin = on_block_begin,
        .on_block_end = on_block_end,
        .on_access = on_access,
        .needs_only_rivals = true,
        .on_fence = on_fence,
        .on_special_fence = on_special_fence,
        .on_warp_sync = on_warp_sync,
        .on_barrier_arrive = on_barrier_arrive,
        .on_barrier_open = on_barrier_open,
    };
    for (unsigned i = 0; i < grid->device->observer_count; i++) {
        const struct ws_attached_observer *real = &grid->device->observers[i];
        if (!observes_blocks(grid, real))
            continue;
        scout->deputy.observer = (struct ws_attached_observer){
            real->hooks, real->hooks->create_deputy(real->self, &scout->findings)};
        ws_device_observe(&scout->device, &hooks, scout);
        TELL_DEPUTY(scout, on_task_begin, &scout->task);
    }
}

void ws_deputy_dismiss(struct ws_scout *scout)
{
    if (scout->deputy.observer.hooks)
        TELL_DEPUTY(scout, on_detach);
}
