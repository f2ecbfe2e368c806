/* nvcc compiles `if (c) x += variable` to a load by every thread and a `selp`, since a variable's address is
 * always safe to read. The program itself reads only where `c` holds. So observers hear of such a load at
 * the `selp`, and only for the lanes that choose its value. */
#include "sim/decode/decoder.h"
#include "sim/run/handlers.h"

/* nvcc computes only a few cheap steps ahead of a condition. */
enum { MOST_CARRIERS = 4, FURTHEST_CHOICE = 64 };

/* The registers that hold the loaded value, or something computed from it. */
struct carriers {
    uint32_t registers[MOST_CARRIERS];
    unsigned count;
    uint32_t reads_left; /* Of them all, in the whole function. */
};

static bool carries(const struct carriers *carriers, const struct ptx_operand *operand)
{
    for (unsigned i = 0; i < carriers->count && operand->kind == PTX_OPERAND_REGISTER; i++) {
        if (carriers->registers[i] == operand->index)
            return true;
    }
    return false;
}

static bool add_carrier(struct carriers *carriers, const struct ws_decoder *decoder,
                        const struct ptx_insn *insn)
{
    if (carriers->count == MOST_CARRIERS || insn->dst_count != 1 || insn->dst->kind != PTX_OPERAND_REGISTER ||
        insn->guard.kind != PTX_OPERAND_NONE || decoder->flows[insn->dst->index].writes != 1)
        return false;
    carriers->registers[carriers->count++] = insn->dst->index;
    carriers->reads_left += decoder->flows[insn->dst->index].reads;
    return true;
}

/* Whether it orders nothing, and leaves the lanes together. */
static bool is_quiet(const struct ptx_insn *insn)
{
    if (insn->address.kind != PTX_OPERAND_NONE)
        return (insn->opcode == PTX_OP_LD || insn->opcode == PTX_OP_ST) && !ptx_has(insn, PTX_MOD_VOLATILE);
    return insn->dst_count && !ws_synchronises(insn);
}

/* The `selp` that is the only use of the current load's value, or NULL. */
static const struct ptx_insn *find_choice(const struct ws_decoder *decoder, bool *is_first_choice)
{
    const struct ptx_insn *insns = decoder->function->insns;
    struct carriers carriers = {0};
    if (!add_carrier(&carriers, decoder, &insns[decoder->pc]))
        return NULL;
    uint32_t end = WS_MIN(decoder->function->blocks[ws_block_at(decoder->function, decoder->pc)].end,
                          decoder->pc + FURTHEST_CHOICE);
    for (const struct ptx_insn *insn = insns + decoder->pc + 1; insn < insns + end && is_quiet(insn);
         insn++) {
        uint32_t reads = 0;
        for (uint32_t i = 0; i < insn->src_count; i++)
            reads += carries(&carriers, &insn->src[i]);
        carriers.reads_left -= reads;
        if (reads && insn->opcode == PTX_OP_SELP) {
            *is_first_choice = carries(&carriers, &insn->src[0]);
            bool is_plain = insn->guard.kind == PTX_OPERAND_NONE && insn->src[2].kind == PTX_OPERAND_REGISTER;
            return is_plain && reads == 1 && !carriers.reads_left && !carries(&carriers, &insn->src[2])
                       ? insn
                       : NULL;
        }
        if (reads && (insn->address.kind != PTX_OPERAND_NONE || !add_carrier(&carriers, decoder, insn)))
            return NULL;
    }
    return NULL;
}

void ws_defer_chosen_load(struct ws_decoder *decoder, const struct ws_op *op)
{
    const struct ptx_insn *load = &decoder->function->insns[decoder->pc];
    if (load->opcode != PTX_OP_LD || load->address.kind != PTX_OPERAND_VARIABLE || !is_quiet(load))
        return;
    struct ws_memory_op *access = (struct ws_memory_op *)op->detail;
    bool is_first_choice = false,
         is_observable = access->form.scope == WS_SCOPE_NONE &&
                         (access->space == PTX_SHARED || access->space == PTX_GLOBAL);
    const struct ptx_insn *choice = is_observable ? find_choice(decoder, &is_first_choice) : NULL;
    if (!choice)
        return;
    access->form.is_chosen = true;
    struct ws_op announcement = {
        .run = ws_run_announce_chosen,
        .args = {decoder->slots[choice->src[2].index]},
        .mode = is_first_choice == choice->src[2].negated ? WS_ALL_LANES : 0,
        .pc = choice - decoder->function->insns,
        .detail = ws_arena_copy(&decoder->kernel->arena, op, sizeof *op),
    };
    WS_VEC_PUSH(&decoder->announcements, announcement);
}

void ws_emit_announcements(struct ws_decoder *decoder)
{
    for (size_t i = 0; i < decoder->announcements.count;) {
        if (decoder->announcements.items[i].pc == decoder->pc) {
            WS_VEC_PUSH(&decoder->ops, decoder->announcements.items[i]);
            WS_VEC_REMOVE(&decoder->announcements, i);
        } else {
            i++;
        }
    }
}
