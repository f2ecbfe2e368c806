/* Which bits of one lane's result are undefined, given those of its sources. */
#ifndef WS_SIM_UNDEFINED_RULES_H
#define WS_SIM_UNDEFINED_RULES_H

#include "sim/decode/kernel.h"
#include "sim/undefined/taint.h"

struct ws_source {
    uint64_t value;
    struct ws_undefined undefined;
};

struct ws_computation {
    const struct ptx_insn *insn;
    struct ws_source in[WS_MAX_ELEMENTS];
    struct ws_undefined all; /* The union of the sources. */
    uint32_t result;         /* Which destination is asked about. */
};

struct ws_undefined ws_apply_rule(const struct ws_computation *computation);

/* Like ws_computed, but in a pair such as f16x2 an undefined half spoils only itself. */
struct ws_undefined ws_computed_as(enum ptx_type type, struct ws_undefined from);

#endif
