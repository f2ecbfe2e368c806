/* Fits an instruction's operands to the rows that its spelling allows. */
#include "frontend/body.h"
#include "frontend/texture.h"
#include "frontend/unbuilt.h"

/* One try at one row. */
struct attempt {
    struct ptx_body *body;
    const struct ptx_written_insn *written;
    const struct ptx_form *form;
    struct ptx_insn *insn;
    uint32_t progress; /* Of several rows that fail, the one that came furthest gives the message. */
};

static enum ptx_type widened(enum ptx_type type)
{
    static const uint8_t wider[PTX_TYPE_COUNT] = {
        [PTX_U16] = PTX_U32, [PTX_U32] = PTX_U64, [PTX_S16] = PTX_S32,
        [PTX_S32] = PTX_S64, [PTX_B16] = PTX_B32, [PTX_B32] = PTX_B64,
    };
    return wider[type];
}

static struct ptx_wanted wanted_by(const struct ptx_slot *slot, const struct ptx_form *form)
{
    return (struct ptx_wanted){
        .type = slot->type == PTX_FIRST_TYPE     ? form->types[0]
                : slot->type == PTX_SECOND_TYPE  ? form->types[1]
                : slot->type == PTX_WIDENED_TYPE ? widened(form->types[0])
                                                 : slot->type,
        .is_destination = slot->is_destination,
        .may_be_wider = slot->may_be_wider,
        .may_be_special = form->takes_specials,
        .may_be_address = form->takes_addresses,
    };
}

static bool add_with_predicate(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted)
{
    struct ptx_wanted predicate = {.type = PTX_PRED, .is_destination = true};
    if (node->kind == PTX_NODE_BINARY && node->operation == '|')
        return ptx_add_scalar(body, node->children, wanted) &&
               ptx_add_scalar(body, node->children->next, predicate);
    if (!ptx_add_scalar(body, node, wanted))
        return false;
    ptx_add_nothing(body, predicate);
    return true;
}

static bool add_parts(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted)
{
    uint32_t count = ptx_vector_length(body, node), bits = ptx_type_bits(wanted.type);
    if ((count != 2 && count != 4) || bits / count < 8)
        return PTX_INVALID(body->fault, node->span, "expected %s parts of a `.b%u`, but found `%.*s`",
                           bits > 16 ? "two or four" : "two", bits, PTX_SHOW(node->span));
    wanted.type = PTX_B8;
    while (ptx_type_bits(wanted.type) < bits / count)
        wanted.type++;
    return ptx_add_vector(body, node, count, wanted);
}

static bool add_literal(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted)
{
    uint64_t integer;
    return ptx_evaluate_integer(node, &integer, body->fault) && ptx_add_scalar(body, node, wanted);
}

static bool add_fragment(struct attempt *attempt, const struct ptx_slot *slot, const struct ptx_node *node)
{
    const struct ptx_matrix *matrix = &attempt->form->matrix;
    struct ptx_wanted wanted = {
        .type = ptx_type_bits(matrix->types[slot->type]) > 32 ? PTX_B64 : PTX_B32,
        .is_destination = slot->is_destination,
    };
    /* A constant may have any notation of its own type. */
    if (matrix->types[slot->type] == PTX_F32 || matrix->types[slot->type] == PTX_F64)
        wanted.type = matrix->types[slot->type];
    return ptx_add_vector(attempt->body, node, matrix->registers[slot->type], wanted);
}

static bool is_in_braces(const struct ptx_slot *slot)
{
    return slot->kind == PTX_SLOT_PARTS || slot->kind == PTX_SLOT_FRAGMENT;
}

static bool add_operand(struct attempt *attempt, const struct ptx_slot *slot, const struct ptx_node *node)
{
    struct ptx_body *body = attempt->body;
    struct ptx_wanted wanted = wanted_by(slot, attempt->form);
    switch (slot->kind) {
    case PTX_SLOT_VECTOR:
        return ptx_add_vector(body, node, attempt->form->vector, wanted);
    case PTX_SLOT_PARTS:
        return add_parts(body, node, wanted);
    case PTX_SLOT_FRAGMENT:
        return add_fragment(attempt, slot, node);
    case PTX_SLOT_LITERAL:
        return add_literal(body, node, wanted);
    case PTX_SLOT_ADDRESS:
        return ptx_read_address(body, node, attempt->insn);
    case PTX_SLOT_FURTHER_ADDRESS:
        return ptx_add_address(body, node);
    case PTX_SLOT_TENSOR:
        return ptx_add_tensor(body, node, ptx_tensor_rank(&attempt->form->modifiers));
    case PTX_SLOT_LABEL:
        return ptx_add_target(body, node);
    case PTX_SLOT_LABELS:
        return ptx_add_target_list(body, node);
    default:
        /* ptxas takes `mov.b32 a, {b}` as a value packed from one part. */
        if (attempt->insn->opcode == PTX_OP_MOV && node->kind == PTX_NODE_BRACES &&
            ptx_node_count(node->children) == 1)
            node = node->children;
        return (slot->may_have_predicate ? add_with_predicate : ptx_add_scalar)(body, node, wanted);
    }
}

static bool check_operand_count(const struct attempt *attempt, const struct ptx_row *row, uint32_t given)
{
    uint32_t fewest = row->fewest_operands, most = row->most_operands;
    if (given >= fewest && given <= most)
        return true;
    if (ptx_is_unbuilt_operand_count(attempt->form->spelling, given))
        return PTX_UNSUPPORTED(attempt->body->fault, attempt->written->spelling,
                               "the instruction `%.*s` is not supported yet with %u operands",
                               PTX_SHOW(attempt->form->spelling), given);
    uint32_t bound = given < fewest ? fewest : most;
    const char *side = fewest == most ? "" : given < fewest ? "at least " : "at most ";
    return PTX_INVALID(attempt->body->fault, attempt->written->spelling,
                       "`%.*s` takes %s%u operand%s, but has %u", PTX_SHOW(attempt->form->spelling), side,
                       bound, ws_plural(bound), given);
}

/* Optional operands are filled from the left, with as many as the text has to spare. */
static bool add_operands(struct attempt *attempt, const struct ptx_row *row)
{
    struct ptx_body *body = attempt->body;
    const struct ptx_node *node = attempt->written->operands;
    uint32_t given = ptx_node_count(node), spare = given - row->fewest_operands;
    if (row->slots[0].kind == PTX_SLOT_CALL)
        return ptx_add_call_operands(body, attempt->written, attempt->insn);
    if (row->slots[0].kind == PTX_SLOT_IMAGE)
        return ptx_add_image_operands(body, attempt->written, attempt->insn);
    if (row->slots[0].kind == PTX_SLOT_VIDEO)
        return ptx_add_video_operands(body, attempt->written, attempt->form, attempt->insn);
    if (!check_operand_count(attempt, row, given))
        return false;
    for (const struct ptx_slot *slot = row->slots; slot < row->slots + row->slot_count; slot++) {
        if (slot->kind == PTX_SLOT_CARRY) {
            ptx_operand_list *list = slot->is_destination ? &body->destinations : &body->sources;
            WS_VEC_PUSH(list, ptx_carry_flag(body));
        } else if (slot->kind == PTX_SLOT_AGAIN) {
            WS_VEC_EACH (destination, &body->destinations)
                WS_VEC_PUSH(&body->sources, *destination);
        } else if (!node || (slot->is_optional && spare == 0)) {
            ptx_add_nothing(body, wanted_by(slot, attempt->form));
        } else {
            attempt->progress += 1 + (is_in_braces(slot) == (node->kind == PTX_NODE_BRACES));
            if (!add_operand(attempt, slot, node))
                return false;
            spare -= slot->is_optional;
            node = node->next;
        }
    }
    return true;
}

static bool fit_some_row(struct attempt *attempt)
{
    struct ptx_body *body = attempt->body;
    struct ptx_fault nearest;
    uint32_t furthest = 0;
    for (uint32_t i = 0; i < attempt->form->row_count; i++) {
        body->destinations.count = body->sources.count = body->targets.count = body->sums.count = 0;
        attempt->progress = 0;
        attempt->insn->opcode = attempt->form->rows[i]->opcode;
        attempt->insn->address = (struct ptx_operand){0};
        if (add_operands(attempt, attempt->form->rows[i]))
            return true;
        if (i == 0 || attempt->progress > furthest) {
            nearest = *body->fault;
            furthest = attempt->progress;
        }
    }
    *body->fault = nearest;
    return false;
}

static bool read_guard(struct ptx_body *body, const struct ptx_node *guard, struct ptx_insn *insn)
{
    struct ptx_wanted wanted = {.type = PTX_PRED};
    if (!ptx_add_scalar(body, guard, wanted))
        return false;
    struct ptx_operand operand = body->sources.items[--body->sources.count];
    if (operand.kind != PTX_OPERAND_REGISTER)
        return PTX_INVALID(body->fault, guard->span, "a guard must be a predicate register");
    insn->guard = operand;
    return true;
}

static bool fit(struct ptx_body *body, const struct ptx_written_insn *written, struct ptx_insn *insn)
{
    const struct ptx_form *form = ptx_find_form(&body->loader->forms, written->spelling);
    struct attempt attempt = {body, written, form, insn, 0};
    if (written->guard && !read_guard(body, written->guard, insn))
        return false;
    if (form->row_count == 0) {
        ptx_fault_set(body->fault, form->problem.status,
                      ptx_span_after(written->spelling, form->problem.offset), "%s", form->problem.message);
        return false;
    }
    insn->modifiers = form->modifiers;
    insn->type = form->types[0];
    insn->second_type = form->types[1];
    insn->space = form->space;
    insn->vector = form->vector;
    if (!fit_some_row(&attempt))
        return false;
    if (form->matrix.family)
        insn->matrix = ws_arena_copy(&body->loader->module->arena, &form->matrix, sizeof form->matrix);
    return true;
}

void ptx_check_instruction(struct ptx_body *body, const struct ptx_statement *statement,
                           struct ptx_insn *insn)
{
    struct ptx_loader *loader = body->loader;
    struct ws_arena *arena = &loader->module->arena;
    if (!fit(body, &statement->insn, insn)) {
        struct ptx_problem problem = {body->fault->status, ws_arena_strdup(arena, body->fault->message),
                                      body->fault->at - loader->unit->source->text};
        insn->opcode = PTX_OP_UNUSABLE;
        insn->address = (struct ptx_operand){0};
        insn->problem = ws_arena_copy(arena, &problem, sizeof problem);
        return;
    }
    insn = ptx_expand_sums(body);
    insn->dst = PTX_KEEP_VEC(loader, &body->destinations);
    insn->dst_count = body->destinations.count;
    insn->src = PTX_KEEP_VEC(loader, &body->sources);
    insn->src_count = body->sources.count;
    insn->targets = body->targets.count ? PTX_KEEP_VEC(loader, &body->targets) : NULL;
    insn->target_count = body->targets.count;
}
