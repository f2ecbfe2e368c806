/* The state of one function while its statements are checked. */
#ifndef WS_FRONTEND_BODY_H
#define WS_FRONTEND_BODY_H

#include "frontend/frame.h"
#include "frontend/loader.h"

typedef WS_VEC(struct ptx_operand) ptx_operand_list;

/* A source that is written `register + constant`. */
struct ptx_sum {
    uint32_t source;
    enum ptx_type type;
    uint64_t constant;
};

struct ptx_body {
    struct ptx_loader *loader;
    struct ptx_symbols *symbols;
    struct ptx_fault *fault;
    uint32_t index; /* Of the function. */
    struct ptx_frame frame;

    WS_VEC(struct ptx_register) registers;
    struct ws_map first_register; /* From a symbol's serial and number to its first index, plus one. */
    uint32_t carry;               /* The index of the carry flag, or PTX_NO_INDEX. */

    WS_VEC(struct ptx_insn) insns; /* Until the end, their targets are indices into `labels`. */
    WS_VEC(uint32_t) labels;       /* The index of the instruction after each. */
    uint32_t used_bytes;           /* For the next instruction. */

    /* The operands of the instruction in hand. */
    ptx_operand_list destinations, sources;
    WS_VEC(uint32_t) targets;
    WS_VEC(struct ptx_sum) sums;
};

/* ---- match.c ---- */

/* Checks a statement against the rows. If it fits none, the instruction, the body's last, carries a problem.
 */
void ptx_check_instruction(struct ptx_body *body, const struct ptx_statement *statement,
                           struct ptx_insn *insn);

/* ---- sum.c ---- */

/* The last source, a register of type `held`, is to be read with the constant added. */
bool ptx_note_sum(struct ptx_body *body, const struct ptx_node *node, enum ptx_type held, uint64_t constant);
/* Puts the additions before the last instruction, and returns where that now is. */
struct ptx_insn *ptx_expand_sums(struct ptx_body *body);

/* ---- operand.c: each appends to the body's destinations or sources ---- */

/* What a row asks of an operand. As bits, it is passed in one register. */
struct ptx_wanted {
    enum ptx_type type;
    bool is_destination : 1;
    bool may_be_wider : 1;
    bool may_be_special : 1, may_be_address : 1; /* A special register; the bare name of a variable. */
    bool is_element : 1;                         /* Of a list in braces, where only sizes are checked. */
};

bool ptx_add_scalar(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted);

/* A list in braces or a vector register, of `count` elements. */
bool ptx_add_vector(struct ptx_body *body, const struct ptx_node *node, uint32_t count,
                    struct ptx_wanted wanted);

/* For an operand that is left out. */
void ptx_add_nothing(struct ptx_body *body, struct ptx_wanted wanted);

/* How many elements the operand has if it is a vector, and otherwise 0. */
uint32_t ptx_vector_length(const struct ptx_body *body, const struct ptx_node *node);

bool ptx_read_address(struct ptx_body *body, const struct ptx_node *node, struct ptx_insn *insn);

/* An address in any space, as a source. A tensor's is followed by its coordinates, `[map, {x, y}]`. */
bool ptx_add_address(struct ptx_body *body, const struct ptx_node *node);
bool ptx_add_tensor(struct ptx_body *body, const struct ptx_node *node, uint32_t rank);

/* ---- names.c ---- */

/* What a name in an operand stands for: a symbol, or else special registers. */
struct ptx_meaning {
    const struct ptx_symbol *symbol;
    uint32_t number;        /* In the symbol's range. */
    enum ptx_type type;     /* Of a register. */
    uint32_t first, length; /* The elements of a register that it names, or the ptx_specials. */
};

bool ptx_resolve(const struct ptx_body *body, struct ptx_span name, struct ptx_meaning *meaning);

/* Appends one element of a register, which it lists among the function's if it is not there yet. */
void ptx_append_register(struct ptx_body *body, const struct ptx_meaning *meaning, uint32_t element,
                         enum ptx_type type, ptx_operand_list *list);
struct ptx_operand ptx_carry_flag(struct ptx_body *body);

/* ---- target.c: each appends to the body's targets ---- */

bool ptx_add_target(struct ptx_body *body, const struct ptx_node *node);
bool ptx_add_target_list(struct ptx_body *body, const struct ptx_node *node);

/* ---- video.c ---- */

bool ptx_add_video_operands(struct ptx_body *body, const struct ptx_written_insn *written,
                            const struct ptx_form *form, struct ptx_insn *insn);

/* ---- call.c ---- */

bool ptx_add_call_operands(struct ptx_body *body, const struct ptx_written_insn *written,
                           struct ptx_insn *insn);

#endif
