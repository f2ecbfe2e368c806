/* The rows of instructions.def, with their strings compiled into sets and lists. */
#ifndef WS_FRONTEND_ROW_H
#define WS_FRONTEND_ROW_H

#include "frontend/instruction.h"
#include "frontend/span.h"

enum { PTX_MAX_GROUPS = 16, PTX_MAX_TYPES = 4, PTX_MAX_SLOTS = 12 };

struct ptx_row_text {
    const char *mnemonic, *modifiers, *types, *operands;
};

/* By opcode. That of PTX_OP_UNUSABLE has empty strings. */
extern const struct ptx_row_text ptx_row_texts[PTX_OPCODE_COUNT];

struct ptx_group {
    struct ptx_modifiers choices;
    bool is_optional;
};

enum ptx_slot_kind {
    PTX_SLOT_SCALAR,
    PTX_SLOT_VECTOR,
    PTX_SLOT_PARTS,
    PTX_SLOT_FRAGMENT, /* Its `type` is an enum ptx_matrix_role. */
    PTX_SLOT_AGAIN,
    PTX_SLOT_LITERAL,
    PTX_SLOT_CARRY,
    PTX_SLOT_ADDRESS,
    PTX_SLOT_FURTHER_ADDRESS,
    PTX_SLOT_TENSOR,
    PTX_SLOT_LABEL,
    PTX_SLOT_LABELS,
    PTX_SLOT_CALL,
    PTX_SLOT_VIDEO,
    PTX_SLOT_IMAGE,
};

/* Beside the fixed types, a slot may have one that depends on the instruction's suffixes. */
enum { PTX_FIRST_TYPE = PTX_TYPE_COUNT, PTX_SECOND_TYPE, PTX_WIDENED_TYPE };

/* One operand of a row. */
struct ptx_slot {
    enum ptx_slot_kind kind;
    unsigned type;
    bool is_destination, is_optional;
    bool may_be_wider, may_have_predicate;
};

struct ptx_row {
    enum ptx_opcode opcode;
    struct ptx_group groups[PTX_MAX_GROUPS];
    struct ptx_modifiers allowed;
    uint64_t types[PTX_MAX_TYPES]; /* For each suffix, a bit for each type. */
    struct ptx_slot slots[PTX_MAX_SLOTS];
    uint32_t group_count, type_count, slot_count;
    uint32_t fewest_operands, most_operands; /* As written. */
};

/* Returns false if the row's strings are malformed. */
bool ptx_row_compile(enum ptx_opcode opcode, struct ptx_row *row);

/* From its spelling without the dot; PTX_MODIFIER_COUNT if there is none. */
enum ptx_modifier ptx_find_modifier(struct ptx_span spelling);
const char *ptx_modifier_spelling(enum ptx_modifier modifier);

static inline void ptx_modifiers_add(struct ptx_modifiers *set, enum ptx_modifier modifier)
{
    set->bits[modifier / 64] |= UINT64_C(1) << modifier % 64;
}

#endif
