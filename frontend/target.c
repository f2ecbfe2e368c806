/* The labels that a branch names. */
#include "frontend/body.h"

enum { MOST_TARGETS = 1 << 24 }; /* In a module. Each use of a list copies it. */

static const struct ptx_symbol *find_label(struct ptx_body *body, struct ptx_span name, struct ptx_span at,
                                           enum ptx_statement_kind kind)
{
    uint32_t number;
    const struct ptx_symbol *symbol = ptx_lookup(body->symbols, name, &number);
    if (symbol && symbol->kind == PTX_SYMBOL_LABEL && symbol->statement->kind == kind)
        return symbol;
    if (symbol && symbol->kind == PTX_SYMBOL_REGISTER)
        ptx_fault_set(body->fault, WS_UNSUPPORTED, at, "a branch through a register is not supported");
    else
        ptx_fault_set(body->fault, WS_INVALID_PTX, at, "there is no %s `%.*s` in scope",
                      kind == PTX_STATEMENT_LABEL ? "label" : "`.branchtargets` list", PTX_SHOW(name));
    return NULL;
}

static bool add_label(struct ptx_body *body, struct ptx_span name, struct ptx_span at)
{
    if (++body->loader->target_count > MOST_TARGETS)
        return PTX_UNSUPPORTED(body->fault, at, "a module may have at most %d branch targets", MOST_TARGETS);
    const struct ptx_symbol *label = find_label(body, name, at, PTX_STATEMENT_LABEL);
    if (label)
        WS_VEC_PUSH(&body->targets, label->index);
    return label != NULL;
}

bool ptx_add_target(struct ptx_body *body, const struct ptx_node *node)
{
    return add_label(body, node->span, node->span);
}

/* `L<3>` stands for L0, L1 and L2. */
static bool add_range(struct ptx_body *body, const struct ptx_node *stem)
{
    struct ws_text name = {0};
    bool added = stem->children->bits > 0 || PTX_INVALID(body->fault, stem->span, "this range has no labels");
    for (uint32_t i = 0; added && i < stem->children->bits; i++) {
        name.length = 0;
        ws_text_printf(&name, "%.*s%u", (int)stem->span.length, stem->span.text, i);
        added = add_label(body, ptx_span_of(name.chars), stem->span);
    }
    ws_text_free(&name);
    return added;
}

bool ptx_add_target_list(struct ptx_body *body, const struct ptx_node *node)
{
    const struct ptx_symbol *list = find_label(body, node->span, node->span, PTX_STATEMENT_BRANCH_TARGETS);
    if (!list)
        return false;
    for (const struct ptx_node *name = list->statement->arguments; name; name = name->next) {
        if (!(name->children ? add_range : ptx_add_target)(body, name))
            return false;
    }
    return true;
}
