/* The sorts of instruction that analyses tell apart. The ranges follow the order of frontend/rows/sync.def.
 */
#ifndef WS_SIM_DECODE_SORTS_H
#define WS_SIM_DECODE_SORTS_H

#include "frontend/instruction.h"

static inline bool ws_is_load(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_LD || insn->opcode == PTX_OP_LD_SCOPED || insn->opcode == PTX_OP_LDU;
}

/* Of the whole block, or of several of its warps. */
static inline bool ws_is_barrier(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_BAR_SYNC && insn->opcode <= PTX_OP_BARRIER_VOTE;
}

/* A barrier, a fence, or anything that depends on a warp's other lanes. */
static inline bool ws_synchronises(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_BAR_WARP && insn->opcode <= PTX_OP_ELECT;
}

#endif
