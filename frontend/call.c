/* The operands of `call (results), function, (arguments), prototype`. */
#include "frontend/body.h"

struct call {
    const struct ptx_node *results, *callee, *arguments, *prototype; /* All but the callee may be NULL. */
};

/* Takes the next operand if it is of this kind. */
static const struct ptx_node *take(const struct ptx_node **rest, enum ptx_node_kind kind)
{
    const struct ptx_node *node = *rest;
    if (!node || node->kind != kind)
        return NULL;
    *rest = node->next;
    return node;
}

static bool split_operands(struct ptx_body *body, const struct ptx_written_insn *written, struct call *call)
{
    const struct ptx_node *rest = written->operands;
    call->results = take(&rest, PTX_NODE_PARENTHESES);
    call->callee = take(&rest, PTX_NODE_NAME);
    call->arguments = take(&rest, PTX_NODE_PARENTHESES);
    call->prototype = take(&rest, PTX_NODE_NAME);
    return (call->callee && !rest) || PTX_INVALID(body->fault, rest ? rest->span : written->spelling,
                                                  "expected `call (results), function, (arguments)`");
}

static const struct ptx_signature *signature_of(const struct ptx_body *body, uint32_t function)
{
    const struct ptx_loader *loader = body->loader;
    return loader->function_origins.items[ptx_aliased_function(loader, function)].function->signature;
}

/* What an indirect call may reach is given by a prototype, a .calltargets list or a table of functions. */
static bool find_prototype(struct ptx_body *body, const struct ptx_node *name,
                           const struct ptx_signature **signature)
{
    struct ptx_meaning meaning;
    if (!ptx_resolve(body, name->span, &meaning))
        return false;
    const struct ptx_symbol *symbol = meaning.symbol;
    const struct ptx_statement *label = symbol ? symbol->statement : NULL;
    if (symbol && symbol->kind == PTX_SYMBOL_VARIABLE) {
        const struct ptx_variable *table = &body->loader->variables.items[symbol->index];
        if (table->relocation_count && table->relocations->target.kind == PTX_OPERAND_FUNCTION)
            *signature = signature_of(body, table->relocations->target.index);
    } else if (label && label->kind == PTX_STATEMENT_PROTOTYPE) {
        *signature = label->signature;
    } else if (label && label->kind == PTX_STATEMENT_CALL_TARGETS) {
        if (!ptx_resolve(body, label->arguments->span, &meaning))
            return false;
        if (meaning.symbol && meaning.symbol->kind == PTX_SYMBOL_FUNCTION)
            *signature = signature_of(body, meaning.symbol->index);
    }
    return *signature || PTX_INVALID(body->fault, name->span,
                                     "expected a `.callprototype` or a list of functions, but found `%.*s`",
                                     PTX_SHOW(name->span));
}

static bool read_callee(struct ptx_body *body, const struct call *call, struct ptx_insn *insn,
                        const struct ptx_signature **signature)
{
    struct ptx_span name = call->callee->span;
    struct ptx_meaning meaning;
    if (!ptx_resolve(body, name, &meaning))
        return false;
    if (meaning.symbol && meaning.symbol->kind == PTX_SYMBOL_FUNCTION) {
        struct ptx_value value = {.base = call->callee};
        *signature = signature_of(body, meaning.symbol->index);
        if ((*signature)->is_kernel)
            return PTX_INVALID(body->fault, name, "`%.*s` is a kernel, which cannot be called",
                               PTX_SHOW(name));
        return ptx_address_of(body->loader, meaning.symbol, &value, &insn->address);
    }
    struct ptx_wanted pointer = {.type = ptx_type_bits(meaning.type) == 32 ? PTX_U32 : PTX_U64};
    if (!ptx_add_scalar(body, call->callee, pointer))
        return false;
    insn->address = body->sources.items[--body->sources.count];
    if (!call->prototype)
        return PTX_INVALID(body->fault, name,
                           "a call through a register needs a `.callprototype` at its end");
    return find_prototype(body, call->prototype, signature);
}

static bool add_parameter_variable(struct ptx_body *body, const struct ptx_node *node, uint32_t index,
                                   const struct ptx_shape *formal, bool is_result)
{
    const struct ptx_variable *variable = &body->loader->variables.items[index];
    if (variable->space != PTX_PARAM)
        return PTX_INVALID(body->fault, node->span,
                           "expected a register or a `.param` variable, but found `%.*s`",
                           PTX_SHOW(node->span));
    if (formal->size && variable->size != formal->size)
        return PTX_INVALID(body->fault, node->span, "`%.*s` has %llu bytes, but the function has %llu there",
                           PTX_SHOW(node->span), (unsigned long long)variable->size,
                           (unsigned long long)formal->size);
    ptx_operand_list *list = is_result ? &body->destinations : &body->sources;
    WS_VEC_PUSH(list,
                (struct ptx_operand){.kind = PTX_OPERAND_VARIABLE, .type = variable->type, .index = index});
    return true;
}

static bool add_actual(struct ptx_body *body, const struct ptx_node *node,
                       const struct ptx_declaration *formal, bool is_result)
{
    struct ptx_shape shape;
    if (!ptx_shape_of(formal, &shape, body->fault)) {
        body->fault->at = node->span.text; /* The declaration may lie in another source. */
        return false;
    }
    uint32_t number;
    const struct ptx_symbol *symbol = ptx_lookup(body->symbols, node->span, &number);
    bool is_variable = symbol && symbol->kind == PTX_SYMBOL_VARIABLE;
    /* The interpreter pairs operands one to one, and a register of several parts is several operands. */
    bool has_parts = shape.vector > 1 || shape.type == PTX_B128;
    if (has_parts && is_variable == (shape.storage == PTX_IN_REGISTER))
        return PTX_UNSUPPORTED(body->fault, node->span,
                               "passing a vector between a register and a `.param` is not supported");
    if (is_variable)
        return add_parameter_variable(body, node, symbol->index, &shape, is_result);
    if (shape.dimension_count)
        return PTX_INVALID(body->fault, node->span, "expected a `.param` array, but found `%.*s`",
                           PTX_SHOW(node->span));
    struct ptx_wanted wanted = {.type = shape.type, .is_destination = is_result, .is_element = true};
    return ptx_add_vector(body, node, shape.vector, wanted);
}

static bool add_actuals(struct ptx_body *body, const struct call *call, const struct ptx_declaration *formals,
                        bool are_results)
{
    enum { MOST_ACTUALS = UINT16_MAX / 16 }; /* Each is at most 16 operands, and their count has 16 bits. */
    const struct ptx_node *list = are_results ? call->results : call->arguments;
    const struct ptx_node *actual = list ? list->children : NULL;
    uint32_t given = ptx_node_count(actual), expected = 0;
    for (const struct ptx_declaration *formal = formals; formal; formal = formal->next)
        expected++;
    if (given != expected)
        return PTX_INVALID(body->fault, (list ? list : call->callee)->span,
                           "the function has %u %s%s, but the call gives %u", expected,
                           are_results ? "result" : "parameter", ws_plural(expected), given);
    if (given > MOST_ACTUALS)
        return PTX_UNSUPPORTED(body->fault, call->callee->span, "a call may have at most %d arguments",
                               MOST_ACTUALS);
    for (; actual && formals; actual = actual->next, formals = formals->next) {
        if (!add_actual(body, actual, formals, are_results))
            return false;
    }
    return true;
}

bool ptx_add_call_operands(struct ptx_body *body, const struct ptx_written_insn *written,
                           struct ptx_insn *insn)
{
    struct call call;
    const struct ptx_signature *signature = NULL;
    return split_operands(body, written, &call) && read_callee(body, &call, insn, &signature) &&
           add_actuals(body, &call, signature->results, true) &&
           add_actuals(body, &call, signature->parameters, false);
}
