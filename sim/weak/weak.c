/* The life of a device's caches. */
#include "sim/weak/model.h"

void ws_weak_flush(struct ws_device *device)
{
    if (!device->weak)
        return;
    ws_caches_flush(device->weak->caches);
    device->weak->holds_managed_writes = false;
}

void ws_weak_free(struct ws_device *device)
{
    if (device->weak)
        ws_caches_destroy(device->weak->caches);
    free(device->weak);
    device->weak = NULL;
}

void ws_weak_begin(struct ws_grid *grid)
{
    struct ws_device *device = grid->device;
    if (!device->weak) {
        device->weak = WS_NEW(struct ws_weak);
        device->weak->caches = ws_caches_create(device->options.gpu->sm_count);
    }
    ws_weak_flush(device);
}

void ws_weak_end(struct ws_grid *grid)
{
    ws_weak_flush(grid->device);
}

void ws_weak_step(struct ws_warp *warp)
{
    struct ws_weak *weak = ws_weak_of(warp);
    weak->load_choice.is_made = weak->store_choice.is_made = false;
}

void ws_weak_settle(struct ws_grid *grid)
{
    struct ws_weak *weak = grid->device->weak;
    ws_history_forget(&weak->caches->history, weak->settled_writes);
    weak->settled_writes = weak->caches->history.count;
}
