/* One operand against what its row asks: PTX ISA, "Operand Type Information". */
#include "frontend/body.h"

WS_INLINE ptx_operand_list *list_for(struct ptx_body *body, struct ptx_wanted wanted)
{
    return wanted.is_destination ? &body->destinations : &body->sources;
}

static bool is_integer(enum ptx_type_class class)
{
    return class == PTX_SIGNED || class == PTX_UNSIGNED;
}

static bool register_fits(enum ptx_type held, struct ptx_wanted wanted)
{
    const struct ptx_type_info *have = ptx_type_info(held), *want = ptx_type_info(wanted.type);
    if (held == wanted.type)
        return true;
    if (held == PTX_PRED || wanted.type == PTX_PRED)
        return false;
    if (have->bits != want->bits && !(wanted.may_be_wider && have->bits > want->bits))
        return false;
    /* ptxas treats a register of type f16x2 as plain bits. */
    return wanted.is_element || have->class == PTX_BITS || held == PTX_F16X2 || want->class == PTX_BITS ||
           (is_integer(have->class) && is_integer(want->class));
}

/* Registers that early PTX had narrower may still be read so. */
static bool special_fits(const struct ptx_meaning *special, struct ptx_wanted wanted)
{
    wanted.may_be_wider |= special->first <= PTX_SR_NCTAID_Z || special->first == PTX_SR_GRIDID;
    return register_fits(special->type, wanted);
}

static bool add_special(struct ptx_body *body, const struct ptx_node *node, const struct ptx_meaning *special,
                        struct ptx_wanted wanted)
{
    if (wanted.is_destination)
        return PTX_INVALID(body->fault, node->span, "`%.*s` is read-only", PTX_SHOW(node->span));
    if (!wanted.may_be_special)
        return PTX_INVALID(body->fault, node->span, "`%.*s` must first be read into a register with `mov`",
                           PTX_SHOW(node->span));
    for (uint32_t i = 0; i < special->length; i++) {
        /* The fourth element of a vector such as %tid is always zero. */
        struct ptx_operand operand = {.kind = i < 3 ? PTX_OPERAND_SPECIAL : PTX_OPERAND_IMMEDIATE,
                                      .type = wanted.type,
                                      .index = i < 3 ? special->first + i : 0};
        WS_VEC_PUSH(&body->sources, operand);
    }
    return true;
}

static bool add_registers(struct ptx_body *body, const struct ptx_node *node,
                          const struct ptx_meaning *meaning, struct ptx_wanted wanted)
{
    if (!(meaning->symbol ? register_fits(meaning->type, wanted) : special_fits(meaning, wanted)))
        return PTX_INVALID(body->fault, node->span, "`%.*s` has type `.%s`, but this operand needs `.%s`",
                           PTX_SHOW(node->span), ptx_type_info(meaning->type)->name,
                           ptx_type_info(wanted.type)->name);
    if (!meaning->symbol)
        return add_special(body, node, meaning, wanted);
    if (meaning->type == PTX_B128 && wanted.type != PTX_B128)
        return PTX_UNSUPPORTED(body->fault, node->span,
                               "using a part of a `.b128` register is not supported");
    for (uint32_t element = 0; element < meaning->length; element++)
        ptx_append_register(body, meaning, element, wanted.type, list_for(body, wanted));
    return true;
}

static bool is_register(const struct ptx_meaning *meaning)
{
    return !meaning->symbol || meaning->symbol->kind == PTX_SYMBOL_REGISTER;
}

static bool expected_register(struct ptx_body *body, const struct ptx_node *node)
{
    return PTX_INVALID(body->fault, node->span, "expected a register, but found `%.*s`",
                       PTX_SHOW(node->span));
}

static bool add_immediate(struct ptx_body *body, const struct ptx_node *node, struct ptx_value value,
                          struct ptx_wanted wanted)
{
    struct ptx_operand operand = {.kind = PTX_OPERAND_IMMEDIATE, .type = wanted.type};
    if (wanted.is_destination)
        return expected_register(body, node);
    if (wanted.type == PTX_B128)
        return PTX_UNSUPPORTED(body->fault, node->span, "a constant of type `.b128` is not supported");
    if (!ptx_value_as_type(value, wanted.type, &operand.value)) {
        /* ptxas lets some of these pass in a list, with no documented meaning. */
        ptx_fault_set(body->fault, wanted.is_element ? WS_UNSUPPORTED : WS_INVALID_PTX, node->span,
                      "`%.*s` is not a constant of type `.%s`", PTX_SHOW(node->span),
                      ptx_type_info(wanted.type)->name);
        return false;
    }
    WS_VEC_PUSH(&body->sources, operand);
    return true;
}

static bool add_address_value(struct ptx_body *body, const struct ptx_node *node,
                              const struct ptx_symbol *symbol, const struct ptx_value *value,
                              struct ptx_wanted wanted)
{
    struct ptx_operand operand;
    const struct ptx_type_info *type = ptx_type_info(wanted.type);
    /* Outside a move, ptxas refuses a bare variable, but takes any other constant address. */
    bool is_bare_variable = symbol->kind == PTX_SYMBOL_VARIABLE && node->kind != PTX_NODE_BINARY;
    if (wanted.is_destination || (is_bare_variable && !wanted.may_be_address) || value->is_generic)
        return expected_register(body, node);
    if (!ptx_address_of(body->loader, symbol, value, &operand))
        return false;
    if (type->class == PTX_FLOAT || type->bits < 16 || type->bits > 64)
        return PTX_INVALID(body->fault, node->span, "an address cannot have type `.%s`", type->name);
    operand.type = wanted.type;
    WS_VEC_PUSH(&body->sources, operand);
    return true;
}

static bool add_negated(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted)
{
    if (wanted.is_destination || wanted.type != PTX_PRED)
        return PTX_INVALID(body->fault, node->span, "only a predicate that is read can be negated");
    if (!ptx_add_scalar(body, node->children, wanted))
        return false;
    struct ptx_operand *operand = WS_VEC_LAST(&body->sources);
    if (operand->kind == PTX_OPERAND_IMMEDIATE)
        operand->value = !operand->value;
    else
        operand->negated = true;
    return true;
}

void ptx_add_nothing(struct ptx_body *body, struct ptx_wanted wanted)
{
    struct ptx_operand nothing = {.type = wanted.type == PTX_B128 ? PTX_B64 : wanted.type};
    ptx_operand_list *list = list_for(body, wanted);
    WS_VEC_PUSH(list, nothing);
    if (wanted.type == PTX_B128)
        WS_VEC_PUSH(list, nothing);
}

bool ptx_add_scalar(struct ptx_body *body, const struct ptx_node *node, struct ptx_wanted wanted)
{
    struct ptx_value value;
    struct ptx_meaning meaning;
    if (wanted.is_destination && ptx_span_is(node->span, "_")) {
        ptx_add_nothing(body, wanted);
        return true;
    }
    if (node->kind == PTX_NODE_UNARY && node->operation == '!' && node->children->kind == PTX_NODE_NAME)
        return add_negated(body, node, wanted);
    if (!ptx_evaluate(node, &value, body->fault))
        return false;
    if (!value.base)
        return add_immediate(body, node, value, wanted);
    if (!ptx_resolve(body, value.base->span, &meaning))
        return false;
    if (!is_register(&meaning))
        return add_address_value(body, node, meaning.symbol, &value, wanted);
    bool is_sum = value.base != node;
    if (is_sum && (wanted.is_destination || !meaning.symbol || value.element || value.is_generic))
        return PTX_UNSUPPORTED(body->fault, node->span, "arithmetic on this operand is not supported");
    if (meaning.length > 1)
        return PTX_INVALID(body->fault, node->span,
                           "`%.*s` is a vector: expected one element, such as `%.*s.x`", PTX_SHOW(node->span),
                           PTX_SHOW(node->span));
    return add_registers(body, node, &meaning, wanted) &&
           (!is_sum || ptx_note_sum(body, node, meaning.type, value.bits));
}

uint32_t ptx_vector_length(const struct ptx_body *body, const struct ptx_node *node)
{
    struct ptx_meaning meaning;
    if (node->kind == PTX_NODE_BRACES)
        return ptx_node_count(node->children);
    bool is_named = node->kind == PTX_NODE_NAME && ptx_resolve(body, node->span, &meaning);
    return is_named && is_register(&meaning) && meaning.length > 1 ? meaning.length : 0;
}

bool ptx_add_vector(struct ptx_body *body, const struct ptx_node *node, uint32_t count,
                    struct ptx_wanted wanted)
{
    struct ptx_meaning meaning;
    if (count == 1 && node->kind != PTX_NODE_BRACES)
        return ptx_add_scalar(body, node, wanted);
    if (ptx_vector_length(body, node) != count)
        return PTX_INVALID(body->fault, node->span, "expected a vector of %u element%s, but found `%.*s`",
                           count, ws_plural(count), PTX_SHOW(node->span));
    wanted.is_element = wanted.may_be_special = true;
    if (node->kind == PTX_NODE_NAME)
        return ptx_resolve(body, node->span, &meaning) && add_registers(body, node, &meaning, wanted);
    for (const struct ptx_node *element = node->children; element; element = element->next) {
        if (!ptx_add_scalar(body, element, wanted))
            return false;
    }
    return true;
}

static bool read_register_address(struct ptx_body *body, const struct ptx_value *value,
                                  const struct ptx_meaning *meaning, struct ptx_insn *insn)
{
    struct ptx_span name = value->base->span;
    const struct ptx_type_info *type = ptx_type_info(meaning->type);
    if (!meaning->symbol || meaning->length > 1 || value->element || type->class == PTX_FLOAT ||
        meaning->type == PTX_PRED)
        return PTX_INVALID(body->fault, name, "`%.*s` cannot hold an address: expected an integer register",
                           PTX_SHOW(name));
    if (type->bits != 32 && type->bits != 64)
        return PTX_UNSUPPORTED(body->fault, name, "an address of %u bits is not supported", type->bits);
    ptx_append_register(body, meaning, 0, type->bits == 32 ? PTX_U32 : PTX_U64, &body->sources);
    insn->address = body->sources.items[--body->sources.count];
    insn->address.value = value->bits;
    return true;
}

static bool check_variable_access(struct ptx_body *body, struct ptx_span name, const struct ptx_insn *insn)
{
    if (insn->address.kind != PTX_OPERAND_VARIABLE)
        return PTX_INVALID(body->fault, name, "expected a variable, but found `%.*s`", PTX_SHOW(name));
    const struct ptx_variable *variable = &body->loader->variables.items[insn->address.index];
    if (insn->space != PTX_GENERIC && insn->space != variable->space)
        return PTX_INVALID(body->fault, name, "`%.*s` is in `.%s` space, but the instruction says `.%s`",
                           PTX_SHOW(name), ptx_space_name(variable->space), ptx_space_name(insn->space));
    if (insn->opcode == PTX_OP_ST && variable->is_kernel_parameter)
        return PTX_INVALID(body->fault, name, "`%.*s` is a kernel's parameter, and so read-only",
                           PTX_SHOW(name));
    return true;
}

bool ptx_read_address(struct ptx_body *body, const struct ptx_node *node, struct ptx_insn *insn)
{
    struct ptx_value value;
    struct ptx_meaning meaning;
    bool is_bracketed = node->kind == PTX_NODE_BRACKETS && !node->children->next;
    bool has_form = is_bracketed || node->kind == PTX_NODE_ELEMENT;
    if (has_form && !ptx_evaluate(is_bracketed ? node->children : node, &value, body->fault))
        return false;
    if (!has_form || ptx_value_is_float(value) || value.is_generic)
        return PTX_INVALID(body->fault, node->span,
                           "expected an address such as `[base+4]`, but found `%.*s`", PTX_SHOW(node->span));
    if (!value.base) {
        insn->address =
            (struct ptx_operand){.kind = PTX_OPERAND_IMMEDIATE, .type = PTX_U64, .value = value.bits};
        return true;
    }
    if (!ptx_resolve(body, value.base->span, &meaning))
        return false;
    if (is_register(&meaning))
        return read_register_address(body, &value, &meaning, insn);
    return ptx_address_of(body->loader, meaning.symbol, &value, &insn->address) &&
           check_variable_access(body, value.base->span, insn);
}

bool ptx_add_address(struct ptx_body *body, const struct ptx_node *node)
{
    struct ptx_insn holder = {0};
    if (!ptx_read_address(body, node, &holder))
        return false;
    WS_VEC_PUSH(&body->sources, holder.address);
    return true;
}

bool ptx_add_tensor(struct ptx_body *body, const struct ptx_node *node, uint32_t rank)
{
    struct ptx_wanted coordinate = {.type = PTX_S32};
    if (node->kind != PTX_NODE_BRACKETS || ptx_node_count(node->children) != 2)
        return PTX_INVALID(body->fault, node->span,
                           "expected a tensor map and coordinates, such as `[map, {x, y}]`, but found `%.*s`",
                           PTX_SHOW(node->span));
    struct ptx_node map = *node->children, address = *node;
    map.next = NULL;
    address.children = &map;
    if (!ptx_add_address(body, &address) || !ptx_add_vector(body, node->children->next, rank, coordinate))
        return false;
    for (; rank < PTX_MOST_TENSOR_RANKS; rank++)
        ptx_add_nothing(body, coordinate);
    return true;
}
