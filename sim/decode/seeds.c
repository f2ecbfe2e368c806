/* Follows a loaded value down the text. Under -G it passes through the stack and through calls, since even
 * `atomicCAS` is one. */
#include "sim/decode/seeds.h"

#include "sim/decode/sorts.h"

enum { MOST_HOLDERS = 24, DEEPEST_CALL = 4 };

/* In instructions: after the load, into a function that is called, and in all. */
enum { FURTHEST_SWAP = 512, LONGEST_WRAPPER = 64, MOST_STEPS = 2048 };

struct search {
    const struct ptx_module *module;
    uint32_t steps;
    const struct ptx_insn *swap;
};

/* A register, or the memory at an address as it is spelt. A `.param` variable is memory. */
struct holder {
    const struct ptx_operand *operand;
    bool is_memory;
};

/* What holds the value in one function. */
struct holders {
    struct holder items[MOST_HOLDERS];
    uint32_t count;
};

static struct holder at_address(const struct ptx_insn *insn)
{
    return (struct holder){&insn->address, true};
}

static struct holder in_operand(const struct ptx_operand *operand)
{
    return (struct holder){operand, false};
}

/* For an argument, a parameter or a result. */
static struct holder in_slot(const struct ptx_operand *slot)
{
    return (struct holder){slot, slot->kind == PTX_OPERAND_VARIABLE};
}

static bool holds(const struct holders *holders, struct holder asked)
{
    for (const struct holder *known = holders->items; known < holders->items + holders->count; known++) {
        if (known->operand->index == asked.operand->index && known->operand->kind == asked.operand->kind &&
            known->operand->value == asked.operand->value && known->is_memory == asked.is_memory)
            return true;
    }
    return false;
}

static void add(struct holders *holders, struct holder holder)
{
    if (holder.operand->kind != PTX_OPERAND_NONE && holders->count < MOST_HOLDERS && !holds(holders, holder))
        holders->items[holders->count++] = holder;
}

static void follow_copy(struct holders *holders, const struct ptx_insn *insn)
{
    bool converts =
        insn->opcode == PTX_OP_MOV || insn->opcode == PTX_OP_MOV_PACK || insn->opcode == PTX_OP_CVT_INTEGER;
    for (uint32_t i = 0; converts && i < insn->src_count; i++) {
        if (holds(holders, in_operand(&insn->src[i])))
            add(holders, in_operand(insn->dst));
    }
    if (insn->opcode == PTX_OP_ST && holds(holders, in_operand(insn->src)))
        add(holders, at_address(insn));
    if (insn->opcode == PTX_OP_LD && holds(holders, at_address(insn)))
        add(holders, in_operand(insn->dst));
}

static void follow(struct search *search, const struct ptx_function *function, uint32_t pc,
                   struct holders *holders, uint32_t depth);

static void follow_call(struct search *search, const struct ptx_insn *call, struct holders *holders,
                        uint32_t depth)
{
    const struct ptx_function *callee = &search->module->functions[call->address.index];
    struct holders inner = {0};
    for (uint32_t i = 0; i < WS_MIN(call->src_count, callee->parameter_count); i++) {
        if (holds(holders, in_slot(&call->src[i])))
            add(&inner, in_slot(&callee->parameters[i]));
    }
    if (!inner.count)
        return;
    follow(search, callee, 0, &inner, depth + 1);
    if (call->dst_count && callee->result_count && holds(&inner, in_slot(callee->results)))
        add(holders, in_slot(call->dst));
}

static void follow(struct search *search, const struct ptx_function *function, uint32_t pc,
                   struct holders *holders, uint32_t depth)
{
    uint32_t end = WS_MIN(function->insn_count, pc + (depth ? LONGEST_WRAPPER : FURTHEST_SWAP));
    for (; pc < end && !search->swap && search->steps++ < MOST_STEPS; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (insn->opcode == PTX_OP_ATOM_CAS && holds(holders, in_operand(insn->src)))
            search->swap = insn;
        else if (insn->opcode != PTX_OP_CALL)
            follow_copy(holders, insn);
        else if (insn->address.kind == PTX_OPERAND_FUNCTION && depth < DEEPEST_CALL)
            follow_call(search, insn, holders, depth);
    }
}

bool ws_seeds_swap(const struct ptx_module *module, const struct ptx_function *function, uint32_t pc)
{
    const struct ptx_insn *load = &function->insns[pc];
    if (!ws_is_load(load) || load->opcode == PTX_OP_LDU || load->dst_count != 1 ||
        ptx_has(load, PTX_MOD_NC) ||
        (load->space != PTX_GENERIC && load->space != PTX_GLOBAL && load->space != PTX_SHARED))
        return false;
    struct search search = {.module = module};
    struct holders holders = {0};
    add(&holders, in_operand(load->dst));
    follow(&search, function, pc + 1, &holders, 0);
    return search.swap && (search.swap->space == load->space || search.swap->space == PTX_GENERIC ||
                           load->space == PTX_GENERIC);
}
