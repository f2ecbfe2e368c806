/* A function's control flow: its basic blocks, and where lanes that part meet again. */
#ifndef WS_FRONTEND_FLOW_H
#define WS_FRONTEND_FLOW_H

#include "frontend/module.h"

struct ptx_flow {
    struct ptx_insn *insns; /* Their targets are known, and the last does not fall through. */
    uint32_t insn_count;
    uint32_t assert_function; /* The index of __assertfail, which never returns, or PTX_NO_INDEX. */

    struct ptx_basic_block *blocks;
    uint32_t block_count;
};

bool ptx_falls_through(const struct ptx_insn *insn);

/* Whether every thread that comes to this instruction ends the launch with a failure. */
bool ptx_always_fails(const struct ptx_flow *flow, const struct ptx_insn *insn);

/* Fills in the blocks, from `arena`. */
void ptx_find_blocks(struct ptx_flow *flow, struct ws_arena *arena);

/* Sets `rejoin` in every branch. */
void ptx_find_rejoins(struct ptx_flow *flow);

#endif
