/* Turns every kind of operand into a register in the layout that its instruction expects. */
#include "sim/decode/decoder.h"
#include "sim/run/handlers.h"

/* The address in its own space. For a variable in the frame, its offset there. */
static uint64_t variable_address(const struct ws_decoder *decoder, uint32_t index)
{
    const struct ptx_variable *variable = &decoder->module->variables[index];
    if (variable->space == PTX_SHARED)
        return *ws_map_find(&decoder->kernel->shared_addresses, index);
    if (variable->space == PTX_LOCAL || variable->space == PTX_PARAM)
        return variable->offset;
    return ws_variable_address(decoder->kernel->program, index);
}

bool ws_as_input(const struct ws_decoder *decoder, const struct ptx_operand *operand, struct ws_input *input)
{
    *input = (struct ws_input){.kind = WS_INPUT_LITERAL, .layout = ws_layout_of(operand->type)};
    switch (operand->kind) {
    case PTX_OPERAND_NONE:
        return true;
    case PTX_OPERAND_IMMEDIATE:
        input->value = operand->negated ? !operand->value : operand->value;
        return true;
    case PTX_OPERAND_SPECIAL:
        input->kind = WS_INPUT_SPECIAL;
        input->value = operand->index;
        return !ws_special_is_clock(operand->index);
    case PTX_OPERAND_VARIABLE:
        input->value = variable_address(decoder, operand->index) + operand->value;
        return !ws_lives_in_frame(&decoder->module->variables[operand->index]);
    case PTX_OPERAND_FUNCTION:
        input->value = ws_function_address(decoder->kernel->program, operand->index);
        return true;
    default:
        return false;
    }
}

bool ws_load_as_input(const struct ws_decoder *decoder, const struct ptx_insn *insn, uint32_t element,
                      struct ws_input *input)
{
    if (insn->opcode != PTX_OP_LD || insn->address.kind != PTX_OPERAND_VARIABLE)
        return false;
    const struct ptx_variable *variable = &decoder->module->variables[insn->address.index];
    uint64_t size = ws_element_size(insn), start = insn->address.value;
    if (!variable->is_kernel_parameter || start > variable->size ||
        size * insn->dst_count > variable->size - start)
        return false;
    *input = (struct ws_input){
        .kind = WS_INPUT_PARAMETER,
        .value = variable->offset + start + element * size,
        .type = insn->dst[element].kind == PTX_OPERAND_NONE ? PTX_B8 : insn->dst[element].type,
    };
    return true;
}

/* Moves a value through a temporary, by `run`. */
static ws_operand through(struct ws_decoder *decoder, ws_handler *run, enum ws_layout layout, ws_operand from,
                          uint32_t mode)
{
    ws_operand to = ws_take_temporary(decoder, layout);
    ws_emit_move(decoder, run, to, from, mode);
    return to;
}

ws_operand ws_decode_source(struct ws_decoder *decoder, const struct ptx_operand *operand)
{
    const struct ws_isa *isa = decoder->isa;
    struct ws_input input;
    if (ws_as_input(decoder, operand, &input))
        return ws_input_operand(&decoder->kernel->inputs, input);

    enum ws_layout layout = WS_LANES64, wanted = ws_layout_of(operand->type);
    ws_operand value;
    if (operand->kind == PTX_OPERAND_SPECIAL) {
        value = through(decoder, ws_run_read_clock, layout, 0, operand->index);
    } else if (operand->kind == PTX_OPERAND_VARIABLE) {
        input.layout = layout;
        value = through(decoder, ws_run_frame_address, layout,
                        ws_input_operand(&decoder->kernel->inputs, input), 0);
    } else {
        value = decoder->slots[operand->index];
        layout = ws_layout_of(decoder->function->registers[operand->index].type);
    }
    if (operand->negated)
        return through(decoder, isa->negate, wanted, value, 0);
    if (layout != wanted)
        return through(decoder, wanted == WS_LANES32 ? isa->narrow : isa->extend64, wanted, value, 32);
    return value;
}

/* `is_extended`: the instruction itself extends a narrow result to 32 bits. */
ws_operand ws_decode_destination(struct ws_decoder *decoder, const struct ptx_operand *operand,
                                 bool is_extended)
{
    /* A sink of unknown type gets a register of its own that is large enough for any. */
    if (operand->kind != PTX_OPERAND_REGISTER)
        return ws_take_temporary(decoder,
                                 operand->type == PTX_NONE ? WS_LANES64 : ws_layout_of(operand->type));
    uint32_t bits = ptx_type_bits(operand->type);
    uint32_t register_bits = ptx_type_bits(decoder->function->registers[operand->index].type);
    ws_operand slot = decoder->slots[operand->index];
    if (register_bits <= bits || (is_extended && register_bits <= 32))
        return slot;

    /* PTX ISA, "Operand Size Exceeding Instruction-Type Size": extend by the sign only for signed types. */
    struct ws_op extend = {
        .run = register_bits > 32 ? decoder->isa->extend64 : decoder->isa->extend32,
        .args = {slot, ws_take_temporary(decoder, WS_LANES32)},
        .mode = bits | (ptx_type_is_signed(operand->type) ? WS_EXTEND_SIGNED : 0),
        .pc = decoder->pc,
    };
    WS_VEC_PUSH(&decoder->fixups, extend);
    return extend.args[1];
}
