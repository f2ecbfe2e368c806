/* The dice of weak memory. Tokens rest on them, so they never change. */
#include "sim/sched/decide.h"
#include "sim/weak/model.h"

/* Of 8 reads that may miss a write, 4 miss none, 3 miss all that they can, and 1 misses from one to three. */
static uint64_t propose_misses(struct ws_random *dice)
{
    uint64_t roll = ws_random_below(dice, 8);
    if (roll < 4)
        return 0;
    return roll < 7 ? WS_WRITES_PER_SECTOR : 1 + ws_random_below(dice, 3);
}

static uint64_t propose_overtaking(struct ws_random *dice)
{
    return ws_random_below(dice, 4) == 0;
}

static uint64_t choose(struct ws_warp *warp, struct ws_weak_choice *choice, enum ws_choice_kind kind,
                       uint64_t (*propose)(struct ws_random *dice))
{
    struct ws_device *device = warp->block->grid->device;
    /* The stall watch takes no account of caches, so while it is on they hide nothing. */
    if (device->watch.is_on)
        return 0;
    if (!choice->is_made)
        *choice = (struct ws_weak_choice){true, ws_decide(warp, kind, propose(ws_dice(device)))};
    return choice->value;
}

uint64_t ws_choose_misses(struct ws_warp *warp)
{
    return choose(warp, &ws_weak_of(warp)->load_choice, WS_CHOICE_LOAD, propose_misses);
}

bool ws_choose_overtaking(struct ws_warp *warp)
{
    return choose(warp, &ws_weak_of(warp)->store_choice, WS_CHOICE_STORE, propose_overtaking);
}
