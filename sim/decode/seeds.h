/* The CUDA Programming Guide seeds a compare-and-swap loop with a plain load, and so do the toolkit's own
 * atomics. The swap checks the value, so that load counts as a relaxed one. */
#ifndef WS_SIM_DECODE_SEEDS_H
#define WS_SIM_DECODE_SEEDS_H

#include "frontend/module.h"

/* Whether what the instruction at `pc` loads is soon the value that a compare-and-swap expects. */
bool ws_seeds_swap(const struct ptx_module *module, const struct ptx_function *function, uint32_t pc);

#endif
