/* How values flow through a function's registers. */
#ifndef WS_SIM_DECODE_FLOW_H
#define WS_SIM_DECODE_FLOW_H

#include "frontend/module.h"
#include "sim/decode/sorts.h"

struct ws_register_flow {
    /* The register whose slot it shares, because it is only ever a copy of that one; else itself. */
    uint32_t same_as;
    uint32_t reads;       /* By any instruction, skipped or not. */
    uint32_t writes;      /* In the text. */
    bool live_at_entry;   /* It may be read before it is written. */
    uint32_t first, last; /* It holds nothing of use outside these instructions. */
};

/* Fills in everything but `same_as`, counting each mention of a register for its `same_as`. Instructions
 * marked in `skipped`, which may be NULL, are left out. */
void ws_find_lifetimes(const struct ptx_function *function, const bool *skipped,
                       struct ws_register_flow *flows);

/* Whether some path from `pc` reads the register before it overwrites it. */
bool ws_is_live(const struct ptx_function *function, const struct ws_register_flow *flows, uint32_t reg,
                uint32_t pc);

/* For each register, whether its value can reach anything but a branch or a vote. Free the result. */
bool *ws_find_escaping_values(const struct ptx_module *module, const struct ptx_function *function);

/* For each register, whether it can affect what a thread does while it keeps coming back to `pc`. Free
 * the result. */
bool *ws_find_steering_values(const struct ptx_function *function, uint32_t pc);

#endif
