/* Finds the reads of shared memory that no write can race with, since a barrier of the whole block lies on
 * every path between the two. Most reads of a tiled kernel are such, and the race checker need not hear of
 * them.
 *
 * An epoch is all that can run from the kernel's start, or from one such barrier, up to the next. This holds
 * while all threads meet at the same barrier, which `keeps_epochs` of a block tells. */
#include "sim/decode/decoder.h"

static bool is_counted_barrier(const struct ptx_insn *insn)
{
    return ws_is_barrier(insn) && insn->src[1].kind != PTX_OPERAND_NONE;
}

static bool ends_epoch(const struct ptx_insn *insn)
{
    return ws_is_barrier(insn) && !is_counted_barrier(insn) && insn->guard.kind == PTX_OPERAND_NONE;
}

static bool may_write_shared(const struct ptx_insn *insn)
{
    bool only_reads = ws_is_load(insn) || (insn->matrix && insn->dst_count);
    return insn->opcode == PTX_OP_CALL || (insn->address.kind != PTX_OPERAND_NONE && !only_reads &&
                                           (insn->space == PTX_SHARED || insn->space == PTX_GENERIC));
}

/* A barrier with a count, such as `bar.arrive`, can let other threads go on to the next epoch's writes while
 * some are still in this one. */
static bool counts_as_write(const struct ptx_insn *insn)
{
    return may_write_shared(insn) || is_counted_barrier(insn);
}

static bool may_fall_through(const struct ptx_function *function, uint32_t pc)
{
    return pc + 1 < function->insn_count && ws_falls_through(&function->insns[pc]);
}

/* For each instruction, whether a write can follow it before its epoch ends. Free the result. */
static bool *find_writes_ahead(const struct ptx_function *function)
{
    bool *has_write = ws_calloc(function->insn_count, sizeof *has_write);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t pc = function->insn_count; pc-- > 0;) {
            const struct ptx_insn *insn = &function->insns[pc];
            if (has_write[pc] || ends_epoch(insn))
                continue;
            has_write[pc] = counts_as_write(insn) || (may_fall_through(function, pc) && has_write[pc + 1]);
            for (uint32_t i = 0; i < insn->target_count; i++)
                has_write[pc] |= has_write[insn->targets[i]];
            changed |= has_write[pc];
        }
    }
    return has_write;
}

/* For each instruction, whether it is in an epoch that may write. */
static bool *find_writing_epochs(const struct ptx_function *function)
{
    bool *has_write = find_writes_ahead(function),
         *is_rivalled = ws_calloc(function->insn_count, sizeof(bool));
    WS_VEC(uint32_t) pending = {0};
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        if (has_write[pc] && (!pc || ends_epoch(&function->insns[pc - 1])))
            WS_VEC_PUSH(&pending, pc);
    }
    while (pending.count) {
        uint32_t pc = pending.items[--pending.count];
        const struct ptx_insn *insn = &function->insns[pc];
        if (is_rivalled[pc] || ends_epoch(insn))
            continue;
        is_rivalled[pc] = true;
        for (uint32_t i = 0; i < insn->target_count; i++)
            WS_VEC_PUSH(&pending, insn->targets[i]);
        if (may_fall_through(function, pc))
            WS_VEC_PUSH(&pending, pc + 1);
    }
    WS_VEC_FREE(&pending);
    free(has_write);
    return is_rivalled;
}

bool ws_is_unrivalled(struct ws_decoder *decoder, const struct ws_memory_op *access)
{
    if (!decoder->function->is_kernel || access->space != PTX_SHARED || access->form.kind != WS_READ ||
        access->form.scope != WS_SCOPE_NONE)
        return false;
    if (!decoder->rivalled)
        decoder->rivalled = find_writing_epochs(decoder->function);
    return !decoder->rivalled[decoder->pc];
}
