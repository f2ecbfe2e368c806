/* What a spelling such as `ld.global.v2.f32` means, and which rows it fits. A module repeats a few hundred
 * spellings, so each is worked out once. */
#ifndef WS_FRONTEND_FORM_H
#define WS_FRONTEND_FORM_H

#include "base/arena.h"
#include "frontend/matrix.h"
#include "frontend/row.h"

struct ptx_form {
    struct ptx_span written;  /* Where it was first seen. */
    struct ptx_span spelling; /* The same without spaces. */
    struct ptx_span mnemonic;
    struct ptx_modifiers modifiers;
    enum ptx_type types[PTX_MAX_TYPES];
    uint32_t type_count;
    enum ptx_space space;
    uint32_t vector;
    bool takes_specials, takes_addresses; /* As sources: special registers; the bare names of variables. */
    struct ptx_matrix matrix;

    const struct ptx_row **rows; /* In the table's order. The operands decide among them. */
    uint32_t row_count;
    struct ptx_problem problem; /* If there are no rows. Its offset counts from the start of the spelling. */
};

/* A zeroed struct is an empty cache. */
struct ptx_forms {
    struct ws_map by_hash;
    struct ptx_row *rows[PTX_OPCODE_COUNT]; /* Compiled when first wanted. */
    struct ws_arena arena;
};

const struct ptx_form *ptx_find_form(struct ptx_forms *forms, struct ptx_span written);
void ptx_forms_free(struct ptx_forms *forms);

#endif
