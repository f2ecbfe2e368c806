/* The sorts of instruction that analyses tell apart. The ranges follow the order of frontend/rows/sync.def
 * and async.def. */
#ifndef WS_SIM_DECODE_SORTS_H
#define WS_SIM_DECODE_SORTS_H

#include "frontend/instruction.h"

static inline bool ws_is_load(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_LD || insn->opcode == PTX_OP_LD_SCOPED || insn->opcode == PTX_OP_LDU;
}

/* Whether the next instruction in the text can run after it. */
static inline bool ws_falls_through(const struct ptx_insn *insn)
{
    return insn->guard.kind != PTX_OPERAND_NONE ||
           !(insn->target_count || insn->opcode == PTX_OP_RET || insn->opcode == PTX_OP_EXIT);
}

/* Of the whole block, or of several of its warps. */
static inline bool ws_is_barrier(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_BAR_SYNC && insn->opcode <= PTX_OP_BARRIER_VOTE;
}

/* It issues an asynchronous operation, or accesses an mbarrier or a tensor map. */
static inline bool ws_is_async_access(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_CP_ASYNC && insn->opcode <= PTX_OP_DISCARD;
}

/* That, or it orders such operations, or is part of the cluster's barrier. */
static inline bool ws_is_async(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_CP_ASYNC && insn->opcode <= PTX_OP_FENCE_TENSORMAP;
}

/* Its result depends on the block's place in its cluster, and not on its sources alone. */
static inline bool ws_asks_cluster(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_MAPA || insn->opcode == PTX_OP_GETCTARANK ||
           (insn->opcode == PTX_OP_ISSPACEP && insn->space == PTX_SHARED);
}

static inline bool ws_uses_stack(const struct ptx_insn *insn)
{
    return insn->opcode >= PTX_OP_ALLOCA && insn->opcode <= PTX_OP_STACKRESTORE;
}

/* A barrier, a fence, or anything that depends on a warp's other lanes. */
static inline bool ws_synchronises(const struct ptx_insn *insn)
{
    return ws_is_async(insn) || insn->matrix ||
           (insn->opcode >= PTX_OP_BAR_WARP && insn->opcode <= PTX_OP_ELECT);
}

#endif
