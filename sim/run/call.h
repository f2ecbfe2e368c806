/* The arguments and results of calls, and the functions that the GPU's system provides. */
#ifndef WS_SIM_RUN_CALL_H
#define WS_SIM_RUN_CALL_H

#include "sim/run/grid.h"

/* For a slot of at most 8 bytes. */
uint64_t ws_slot_read(const struct ws_warp *warp, const struct ws_frame *frame,
                      const struct ws_call_slot *slot, unsigned lane);
/* What is written counts as defined. */
void ws_slot_write(const struct ws_warp *warp, struct ws_frame *frame, const struct ws_call_slot *slot,
                   unsigned lane, uint64_t value);

/* Calls a function that no PTX defines. Returns what a handler would. */
const struct ws_op *ws_call_builtin(struct ws_warp *warp, const struct ws_op *op, const char *name);

/* One lane in a call of such a function. */
struct ws_builtin_call {
    struct ws_warp *warp;
    const struct ws_op *op;
    unsigned lane;
    uint64_t arguments[5];
    uint64_t result;
};

/* These read at a generic address, and report it if what they read is undefined. They return false after
 * a fault. The second appends up to `limit` characters. */
bool ws_builtin_read(const struct ws_builtin_call *call, uint64_t address, uint32_t size, uint64_t *value);
bool ws_builtin_read_text(const struct ws_builtin_call *call, uint64_t address, size_t limit,
                          struct ws_text *text);

bool ws_builtin_vprintf(struct ws_builtin_call *call);

#endif
