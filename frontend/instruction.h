/* A checked instruction: it fits one row of instructions.def, and its names are resolved. */
#ifndef WS_FRONTEND_INSTRUCTION_H
#define WS_FRONTEND_INSTRUCTION_H

#include "base/error.h"
#include "frontend/types.h"

enum ptx_opcode {
    PTX_OP_UNUSABLE, /* Fits no row: see `problem`. */
#define INSN(id, mnemonic, modifiers, types, operands, semantics) PTX_OP_##id,
#include "frontend/instructions.def"
#undef INSN
    PTX_OPCODE_COUNT
};

enum ptx_modifier {
#define MODIFIER(id, spelling) PTX_MOD_##id,
#include "frontend/modifiers.def"
#undef MODIFIER
    PTX_MODIFIER_COUNT
};

enum ptx_special {
#define SPECIAL(id, name, type) PTX_SR_##id,
#include "frontend/specials.def"
#undef SPECIAL
    PTX_SPECIAL_COUNT
};

struct ptx_modifiers {
    uint64_t bits[(PTX_MODIFIER_COUNT + 63) / 64];
};

static inline bool ptx_modifiers_have(const struct ptx_modifiers *set, enum ptx_modifier modifier)
{
    return set->bits[modifier / 64] >> modifier % 64 & 1;
}

enum ptx_operand_kind {
    PTX_OPERAND_NONE,      /* Left out, or the sink `_`. */
    PTX_OPERAND_REGISTER,  /* `index` into the function's registers. */
    PTX_OPERAND_IMMEDIATE, /* `value` holds the bits, as `type`. A predicate is 0 or 1. */
    PTX_OPERAND_SPECIAL,   /* `index` is a ptx_special. */
    PTX_OPERAND_VARIABLE,  /* The address of the module's variable `index` in its own space, plus `value`. */
    PTX_OPERAND_FUNCTION,  /* The address of the module's function `index`. */
};

struct ptx_operand {
    uint8_t kind; /* enum ptx_operand_kind */
    uint8_t type; /* enum ptx_type: what the instruction reads or writes here. */
    bool negated;
    uint32_t index;
    uint64_t value;
};

/* Why an instruction cannot run. It matters only if the instruction is reached. */
struct ptx_problem {
    enum ws_status status; /* WS_INVALID_PTX or WS_UNSUPPORTED */
    const char *message;
    uint32_t offset; /* Of the token at fault, in the source text. */
};

#define PTX_NO_INDEX UINT32_MAX

/* Operands come in the row's order, with vectors flattened. Anything of type b128 is two b64 operands,
 * low half first. A call's destinations are its results and its sources are its arguments. */
struct ptx_insn {
    enum ptx_opcode opcode;
    struct ptx_modifiers modifiers;
    uint8_t type, second_type; /* enum ptx_type */
    uint8_t space;             /* enum ptx_space, from the modifiers */
    uint8_t vector;            /* 1, 2, 4 or 8 */
    uint16_t dst_count, src_count;
    const struct ptx_operand *dst, *src;
    struct ptx_operand guard; /* A predicate register, or none. */

    /* `[base + value]`: a register, a variable, or an immediate for an absolute address.
     * For a call: the function, or the register that holds its address. */
    struct ptx_operand address;
    uint32_t used_bytes; /* From `.pragma "used_bytes_mask"` before it; otherwise all ones. */

    /* Of a branch, as indices of instructions. `rejoin` is where the lanes that part here meet again, or
     * PTX_NO_INDEX if that is only on leaving the function. */
    const uint32_t *targets;
    uint32_t target_count;
    uint32_t rejoin;

    uint32_t offset, length; /* Its text in the source, from the guard to before the semicolon. */
    uint32_t ptx_line;
    uint32_t position;               /* Index into the module's positions, or PTX_NO_INDEX. */
    const struct ptx_matrix *matrix; /* Of a tensor-core instruction, else NULL. */
    const struct ptx_problem *problem;
};

static inline bool ptx_has(const struct ptx_insn *insn, enum ptx_modifier modifier)
{
    return ptx_modifiers_have(&insn->modifiers, modifier);
}

enum { PTX_MOST_TENSOR_RANKS = PTX_MOD_DIM_5D - PTX_MOD_DIM_1D + 1 };

/* From `.1d` to `.5d`, one of which is among the modifiers. */
static inline uint32_t ptx_tensor_rank(const struct ptx_modifiers *set)
{
    enum ptx_modifier modifier = PTX_MOD_DIM_1D;
    while (!ptx_modifiers_have(set, modifier))
        modifier++;
    return modifier - PTX_MOD_DIM_1D + 1;
}

#endif
