/* Finds the branches at which a thread can skip a barrier, and yet go on to work that the others do too. One
 * that leads only out of the kernel is an early return, which is correct. */
#include "sim/decode/decoder.h"
#include "sim/run/handlers.h"

static bool is_work(const struct ptx_insn *insn)
{
    return ws_is_barrier(insn) || (insn->address.kind != PTX_OPERAND_NONE && insn->space != PTX_PARAM);
}

/* For each basic block. Free the result. */
static bool *find_work_ahead(const struct ptx_function *function)
{
    bool *has_work = ws_calloc(function->block_count, sizeof *has_work);
    for (uint32_t index = 0; index < function->block_count; index++) {
        for (uint32_t pc = function->blocks[index].first; pc < function->blocks[index].end; pc++)
            has_work[index] |= is_work(&function->insns[pc]);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = function->block_count; index-- > 0;) {
            for (uint32_t i = 0; i < function->blocks[index].successor_count && !has_work[index]; i++)
                changed |= has_work[index] = has_work[function->blocks[index].successors[i]];
        }
    }
    return has_work;
}

/* A side is taken to be its stretch of the text: a loop's body, a `then` or an `else`. `barriers` counts
 * those before each instruction. */
static void choose_handler(struct ws_op *op, const uint32_t *barriers)
{
    struct ws_branch_op *branch = (struct ws_branch_op *)op->detail;
    uint32_t next = op->pc + 1, target = branch->target;
    bool is_loop = target < next;
    struct ws_stretch staying = {next, is_loop ? next : target};
    struct ws_stretch jumping = {target, is_loop ? next : WS_MAX(target, branch->rejoin)};
    bool staying_waits = barriers[staying.end] > barriers[staying.first];
    bool jumping_waits = barriers[jumping.end] > barriers[jumping.first];
    if (staying_waits == jumping_waits)
        return;
    branch->deserted = jumping_waits ? jumping : staying;
    op->mode = jumping_waits ? WS_ALL_LANES : 0;
    op->run = ws_run_deserting_branch;
}

void ws_find_desertions(struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    uint32_t *barriers = ws_calloc(function->insn_count + 1, sizeof *barriers);
    for (uint32_t pc = 0; pc < function->insn_count; pc++)
        barriers[pc + 1] = barriers[pc] + ws_is_barrier(&function->insns[pc]);
    bool *has_work = find_work_ahead(function);
    WS_VEC_EACH (op, &decoder->ops) {
        uint32_t rejoin = function->insns[op->pc].rejoin;
        if (op->run == ws_run_branch && rejoin != PTX_NO_INDEX && has_work[ws_block_at(function, rejoin)])
            choose_handler(op, barriers);
    }
    free(has_work);
    free(barriers);
}
