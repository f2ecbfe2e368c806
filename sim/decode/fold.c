/* Finds the instructions that a warp need not run:
 *   - a copy, whose result can share its source's slot;
 *   - one whose result is the same all through a launch, a block, or a warp's place in any block, and so
 *     can be computed once into a read-only bank;
 *   - the addition of a uniform base to an address, which the access can do for nothing, and likewise the
 *     scaling of an index (index.c).
 * Each needs registers that are written once, by an instruction that comes before every read. */
#include "sim/decode/decoder.h"
#include "sim/state.h"

static uint32_t original_of(const struct ws_decoder *decoder, uint32_t reg)
{
    while (decoder->flows[reg].same_as != reg)
        reg = decoder->flows[reg].same_as;
    return reg;
}

/* The source's write comes before the instruction, and that before each read of its result. So no read can
 * see the source written again without the instruction having run again. */
static bool share_slot(struct ws_decoder *decoder, uint32_t reg, const struct ptx_operand *source)
{
    if (!ws_is_written_once(decoder, source) || source->negated)
        return false;
    uint32_t original = original_of(decoder, source->index);
    if (original == reg || ws_register_layout(decoder, original) != ws_register_layout(decoder, reg))
        return false;
    decoder->flows[reg].same_as = original;
    return true;
}

static bool fold_copy(struct ws_decoder *decoder, const struct ptx_insn *insn)
{
    if (insn->dst_count != 1 || !ws_is_written_once(decoder, insn->dst))
        return false;
    bool is_copy = insn->opcode == PTX_OP_MOV || (insn->opcode == PTX_OP_CVTA && insn->space == PTX_GLOBAL);
    uint32_t reg = insn->dst->index;
    struct ws_input input;
    if (is_copy ? ws_as_input(decoder, insn->src, &input) : ws_load_as_input(decoder, insn, 0, &input)) {
        input.layout = ws_register_layout(decoder, reg);
        decoder->slots[reg] = ws_input_operand(&decoder->kernel->inputs, input);
        return true;
    }
    return is_copy && share_slot(decoder, reg, insn->src);
}

/* The read-only register that holds a source as its instruction needs it. If there is none, one in the
 * frame. */
static ws_operand read_only_source(struct ws_decoder *decoder, const struct ptx_operand *source)
{
    struct ws_input input;
    if (ws_as_input(decoder, source, &input))
        return ws_input_operand(&decoder->kernel->inputs, input);
    bool fits = source->kind == PTX_OPERAND_REGISTER && !source->negated &&
                ws_register_layout(decoder, source->index) == ws_layout_of(source->type);
    return fits ? decoder->slots[original_of(decoder, source->index)] : WS_BANK_FRAME;
}

static bool only_computes(const struct ptx_insn *insn)
{
    bool is_several = insn->opcode == PTX_OP_MOV_VECTOR || insn->opcode == PTX_OP_MOV_128;
    return insn->dst_count && insn->address.kind == PTX_OPERAND_NONE && insn->opcode != PTX_OP_UNUSABLE &&
           !ws_synchronises(insn) && !ws_asks_cluster(insn) && !ws_uses_stack(insn) && !is_several &&
           insn->dst_count + insn->src_count <= WS_MAX_ARGS;
}

static bool can_be_read_only(const struct ws_decoder *decoder, const struct ptx_operand *result)
{
    return result->kind == PTX_OPERAND_NONE ||
           (ws_is_written_once(decoder, result) &&
            ptx_type_bits(decoder->function->registers[result->index].type) == ptx_type_bits(result->type));
}

static bool fold_invariant(struct ws_decoder *decoder, const struct ptx_insn *insn)
{
    if (!decoder->function->is_kernel || !only_computes(insn))
        return false;
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (!can_be_read_only(decoder, &insn->dst[i]))
            return false;
    }
    struct ws_op op = {0};
    enum ws_bank bank = WS_BANK_CONSTANT;
    for (uint32_t i = 0; i < insn->src_count; i++) {
        ws_operand source = op.args[insn->dst_count + i] = read_only_source(decoder, &insn->src[i]);
        enum ws_bank own = source % WS_BANK_COUNT;
        if (own == WS_BANK_FRAME || (own != WS_BANK_CONSTANT && bank != WS_BANK_CONSTANT && own != bank))
            return false;
        bank = own == WS_BANK_CONSTANT ? bank : own;
    }
    op.run = decoder->isa->binders[insn->opcode](insn, &op);
    if (!op.run)
        return false;
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        const struct ptx_operand *result = &insn->dst[i];
        enum ws_layout layout = result->type == PTX_NONE ? WS_LANES64 : ws_layout_of(result->type);
        op.args[i] = ws_inputs_reserve(&decoder->kernel->inputs, bank, layout);
        if (result->kind == PTX_OPERAND_REGISTER)
            decoder->slots[result->index] = op.args[i];
    }
    WS_VEC_PUSH(&decoder->kernel->inputs.derivations[bank], op);
    return true;
}

/* How a register is read. */
enum use { AS_VALUE = 1, AS_LONG_ADDRESS = 2, AS_SHARED_ADDRESS = 4 };

static void mark_use(uint8_t *uses, const struct ptx_operand *operand, enum use use)
{
    if (operand->kind == PTX_OPERAND_REGISTER)
        uses[operand->index] |= use;
}

static enum use use_of_address(const struct ptx_insn *insn)
{
    if (insn->opcode == PTX_OP_CALL || ws_is_async_access(insn))
        return AS_VALUE;
    if (insn->space == PTX_GENERIC || insn->space == PTX_GLOBAL || insn->space == PTX_CONST)
        return AS_LONG_ADDRESS;
    return insn->space == PTX_SHARED ? AS_SHARED_ADDRESS : AS_VALUE;
}

/* A set for each register. Free the result. */
static uint8_t *find_uses(const struct ptx_function *function)
{
    uint8_t *uses = ws_calloc(function->register_count, sizeof *uses);
    for (uint32_t i = 0; i < function->result_count; i++)
        mark_use(uses, &function->results[i], AS_VALUE);
    for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
         insn++) {
        for (uint32_t i = 0; i < insn->src_count; i++)
            mark_use(uses, &insn->src[i], AS_VALUE);
        mark_use(uses, &insn->address, use_of_address(insn));
    }
    return uses;
}

static bool fold_base(struct ws_decoder *decoder, uint32_t sum, ws_operand base,
                      const struct ptx_operand *rest)
{
    bool is_uniform = base % WS_BANK_COUNT == WS_BANK_CONSTANT || base % WS_BANK_COUNT == WS_BANK_BLOCK;
    if (!is_uniform || !share_slot(decoder, sum, rest))
        return false;
    decoder->bases[sum] = base;
    return true;
}

static bool fold_offset(struct ws_decoder *decoder, uint32_t sum, ws_operand offset,
                        const struct ptx_operand *rest)
{
    const struct ws_input *input = ws_input_at(&decoder->kernel->inputs, offset);
    if (!input || input->kind != WS_INPUT_LITERAL || !share_slot(decoder, sum, rest))
        return false;
    decoder->offsets[sum] = input->value;
    return true;
}

static bool fold_address_sum(struct ws_decoder *decoder, const struct ptx_insn *insn, const uint8_t *uses)
{
    if (insn->opcode != PTX_OP_ADD || !ws_is_written_once(decoder, insn->dst))
        return false;
    uint32_t sum = insn->dst->index;
    bool is_long = ptx_type_bits(insn->type) == 64 && !(uses[sum] & ~AS_LONG_ADDRESS);
    bool wraps_as_word = (insn->type == PTX_U32 || insn->type == PTX_S32) && !ptx_has(insn, PTX_MOD_SAT);
    bool is_shared = wraps_as_word && uses[sum] == AS_SHARED_ADDRESS;
    for (uint32_t i = 0; i < 2 && (is_long || is_shared); i++) {
        ws_operand fixed = read_only_source(decoder, &insn->src[i]);
        if ((is_long ? fold_base : fold_offset)(decoder, sum, fixed, &insn->src[1 - i]))
            return true;
    }
    return false;
}

void ws_fold_instructions(struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    uint8_t *uses = find_uses(function);
    /* A timed step may end before any instruction, and must do so whether or not a debugger is attached. */
    bool may_fold = !decoder->kernel->program->device->options.is_timed;
    for (uint32_t pc = 0; may_fold && pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (insn->guard.kind == PTX_OPERAND_NONE && !ws_missing_variable(decoder->module, insn))
            decoder->folded[pc] = fold_copy(decoder, insn) || fold_invariant(decoder, insn) ||
                                  fold_address_sum(decoder, insn, uses);
    }
    free(uses);
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        decoder->flows[reg].same_as = original_of(decoder, reg);
    if (may_fold)
        ws_fold_indices(decoder);
    ws_find_lifetimes(function, decoder->folded, decoder->flows);
}
