/* Control flow, barriers and fences. Their handlers are in sim/run/. */
#include "sim/decode/inputs.h"
#include "sim/isa/lanewise.h"
#include "sim/run/handlers.h"

#define BIND_TO(semantics, handler) \
    WS_BIND(semantics)              \
    {                               \
        return handler;             \
    }

static const struct ws_op *do_nothing(struct ws_exec *exec, const struct ws_op *op)
{
    return ws_go_on(exec, op + 1);
}

BIND_TO(branch, insn->guard.kind == PTX_OPERAND_NONE ? ws_run_jump : ws_run_branch)
BIND_TO(indexed_branch, ws_run_indexed_branch)
BIND_TO(call, ws_run_call)
BIND_TO(return, ws_run_return)
BIND_TO(exit, ws_run_exit)
BIND_TO(trap, ws_run_trap)
BIND_TO(sleep, ws_run_sleep)
BIND_TO(hint, do_nothing)
BIND_TO(fence, ws_run_fence)

WS_BIND(stack)
{
    static ws_handler *const in_order_of_rows[] = {ws_run_alloca, ws_run_stack_save, ws_run_stack_restore};
    op->mode = ws_layout_of(insn->type);
    return in_order_of_rows[insn->opcode - PTX_OP_ALLOCA];
}

WS_BIND(barrier)
{
    bool is_bar = insn->opcode == PTX_OP_BAR_SYNC || insn->opcode == PTX_OP_BAR_COUNT ||
                  insn->opcode == PTX_OP_BAR_VOTE;
    op->mode = (is_bar || ptx_has(insn, PTX_MOD_ALIGNED) ? WS_BARRIER_ALIGNED : 0) |
               (insn->src[1].kind != PTX_OPERAND_NONE ? WS_BARRIER_COUNTED : 0) |
               (ptx_has(insn, PTX_MOD_ARRIVE) ? WS_BARRIER_ARRIVES : 0) |
               (ptx_has(insn, PTX_MOD_POPC) ? WS_BARRIER_POPC : 0) |
               (ptx_has(insn, PTX_MOD_AND) ? WS_BARRIER_AND : 0) |
               (ptx_has(insn, PTX_MOD_OR) ? WS_BARRIER_OR : 0);
    bool is_first = insn->src[0].kind == PTX_OPERAND_IMMEDIATE && insn->src[0].value == 0;
    return is_first && !(op->mode & ~WS_BARRIER_ALIGNED) ? ws_run_block_barrier : ws_run_barrier;
}
