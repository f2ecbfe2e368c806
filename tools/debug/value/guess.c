#include "tools/debug/value/guess.h"

#include "base/vec.h"
#include "tools/element.h"

static bool is_float(enum ptx_type type)
{
    return ptx_type_info(type)->class == PTX_FLOAT;
}

static void note_floats(const struct ptx_operand *operands, size_t count, uint8_t *types)
{
    for (size_t i = 0; i < count; i++) {
        const struct ptx_operand *operand = &operands[i];
        if (operand->kind == PTX_OPERAND_REGISTER && is_float(operand->type) &&
            ptx_type_bits(operand->type) == ptx_type_bits(types[operand->index]))
            types[operand->index] = operand->type;
    }
}

static const uint8_t *register_types(const struct ptx_function *function, struct ws_arena *arena)
{
    uint8_t *types = ws_arena_alloc(arena, function->register_count);
    for (uint32_t i = 0; i < function->register_count; i++)
        types[i] = function->registers[i].type;
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        note_floats(insn->dst, insn->dst_count, types);
        note_floats(insn->src, insn->src_count, types);
    }
    return types;
}

/* ---- Which variable an address comes from ---- */

/* In one function. An origin is a variable's index plus one, or 0. */
struct tracer {
    const struct ptx_module *module;
    uint32_t *origins; /* By register. That of a pointer that was passed in is the parameter. */
};

static uint32_t origin_of(const struct tracer *tracer, const struct ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_REGISTER)
        return tracer->origins[operand->index];
    bool is_variable = operand->kind == PTX_OPERAND_VARIABLE;
    return is_variable && tracer->module->variables[operand->index].space != PTX_PARAM ? operand->index + 1
                                                                                       : 0;
}

/* A parameter that is added to a variable's address is only an offset. */
static uint32_t origin_of_either(const struct tracer *tracer, const struct ptx_operand *sources)
{
    uint32_t first = origin_of(tracer, &sources[0]), second = origin_of(tracer, &sources[1]);
    bool first_yields = !first || (second && tracer->module->variables[second - 1].space != PTX_PARAM);
    return first_yields ? second : first;
}

static uint32_t origin_of_result(const struct tracer *tracer, const struct ptx_insn *insn)
{
    switch (insn->opcode) {
    case PTX_OP_LD:
        return insn->space == PTX_PARAM && insn->address.kind == PTX_OPERAND_VARIABLE &&
                       ptx_type_bits(insn->type) == tracer->module->address_bits
                   ? insn->address.index + 1
                   : 0;
    case PTX_OP_MOV:
    case PTX_OP_CVTA:
    case PTX_OP_CVT_INTEGER:
        return origin_of(tracer, &insn->src[0]);
    case PTX_OP_SUB:
        return origin_of(tracer, &insn->src[1]) ? 0 : origin_of(tracer, &insn->src[0]);
    case PTX_OP_ADD:
    case PTX_OP_OR:
    case PTX_OP_SELP:
        return origin_of_either(tracer, insn->src);
    case PTX_OP_MAD:
    case PTX_OP_MAD_WIDE:
        return origin_of(tracer, &insn->src[2]);
    default:
        return 0;
    }
}

static void trace_origins(struct tracer *tracer, const struct ptx_function *function)
{
    enum { MOST_PASSES = 8 }; /* Each further one follows an address backwards round one more loop. */
    bool changed = true;
    for (unsigned pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (uint32_t pc = 0; pc < function->insn_count; pc++) {
            const struct ptx_insn *insn = &function->insns[pc];
            if (insn->dst_count != 1 || insn->dst->kind != PTX_OPERAND_REGISTER)
                continue;
            uint32_t *origin = &tracer->origins[insn->dst->index];
            if (!*origin)
                changed |= (*origin = origin_of_result(tracer, insn)) != 0;
        }
    }
}

/* ---- What accesses move ---- */

static enum ptx_type element_of(const struct ptx_insn *insn, const uint8_t *registers)
{
    const struct ptx_operand *data = insn->dst_count ? insn->dst : insn->src_count ? insn->src : NULL;
    enum ptx_type type = insn->type;
    if (data && data->kind == PTX_OPERAND_REGISTER && is_float(registers[data->index]) &&
        ptx_type_bits(registers[data->index]) == ptx_type_bits(type))
        type = registers[data->index];
    return ws_element_of(type);
}

/* A compiler copies anything as integers, and as wide ones as it can. */
static bool says_more(enum ptx_type type, enum ptx_type other)
{
    if (type == PTX_NONE || other == PTX_NONE)
        return type != PTX_NONE;
    if (is_float(type) != is_float(other))
        return is_float(type);
    return ptx_type_bits(type) < ptx_type_bits(other) ||
           (ptx_type_bits(type) == ptx_type_bits(other) && ptx_type_is_signed(type));
}

static uint32_t result_stored_by(const struct ptx_function *function, const struct ptx_insn *insn)
{
    bool stores_result = function->result_count && function->results->kind == PTX_OPERAND_VARIABLE &&
                         insn->address.kind == PTX_OPERAND_VARIABLE &&
                         insn->address.index == function->results->index;
    return stores_result ? insn->address.index + 1 : 0;
}

static void note_accesses(const struct ptx_module *module, const struct ptx_function *function,
                          const uint8_t *registers, uint8_t *elements)
{
    struct tracer tracer = {module, ws_calloc(function->register_count + 1, sizeof *tracer.origins)};
    trace_origins(&tracer, function);
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        uint32_t origin = origin_of(&tracer, &insn->address);
        origin = origin ? origin : result_stored_by(function, insn);
        if (origin && says_more(element_of(insn, registers), elements[origin - 1]))
            elements[origin - 1] = element_of(insn, registers);
    }
    free(tracer.origins);
}

struct ws_guesses ws_guess_types(const struct ptx_module *module, struct ws_arena *arena)
{
    uint8_t *elements = ws_arena_alloc(arena, module->variable_count);
    const uint8_t **registers = WS_ARENA_NEW(arena, const uint8_t *, module->function_count);
    for (uint32_t i = 0; i < module->function_count; i++) {
        registers[i] = register_types(&module->functions[i], arena);
        note_accesses(module, &module->functions[i], registers[i], elements);
    }
    return (struct ws_guesses){elements, registers};
}
