/* The shape of a shared address that is the same in every block, as most are: they come from `threadIdx`.
 * It is found once for each launch and warp, and then one comparison checks the bounds of all 32 lanes. */
#ifndef WS_SIM_ISA_SHORTCUT_SHAPE_H
#define WS_SIM_ISA_SHORTCUT_SHAPE_H

#include "base/util.h"

/* How the lanes lie. All but the first and the last are about each host vector on its own. */
enum ws_arrangement {
    WS_CONSECUTIVE,
    WS_IN_ROWS,
    WS_REPEATED,
    WS_COMPACT, /* Within one vector's length of the first. */
    WS_SCATTERED,
};

/* For accesses of one word. */
struct ws_shape {
    uint32_t offsets[WS_WARP_SIZE]; /* From the lowest. */
    uint32_t places[WS_WARP_SIZE];  /* In words, from the first lane of each host vector. */
    uint32_t store;                 /* An index into a block's `shared`: where the address is expected. */
    uint32_t lowest;                /* From the start of that. */
    enum ws_arrangement arrangement;
    uint64_t span; /* To the end of the highest word. More than any variable has, if a lane is misaligned. */
};

#endif
