/* Module scope: which declarations, in one source or in several, name the same function or variable.
 * PTX ISA, "Linking Directives". */
#include "frontend/loader.h"

static struct ptx_origin *origin_of(struct ptx_loader *loader, const struct ptx_symbol *symbol)
{
    return symbol->kind == PTX_SYMBOL_FUNCTION ? &loader->function_origins.items[symbol->index]
                                               : &loader->variable_origins.items[symbol->index];
}

static uint32_t add_entity(struct ptx_loader *loader, const struct ptx_symbol *symbol,
                           struct ptx_origin origin)
{
    const char *name = ptx_keep_name(loader, symbol->name);
    if (symbol->kind == PTX_SYMBOL_FUNCTION) {
        WS_VEC_PUSH(&loader->functions, (struct ptx_function){.name = name});
        WS_VEC_PUSH(&loader->function_origins, origin);
        return loader->functions.count - 1;
    }
    WS_VEC_PUSH(&loader->variables, (struct ptx_variable){.name = name, .function = PTX_NO_INDEX});
    WS_VEC_PUSH(&loader->variable_origins, origin);
    return loader->variables.count - 1;
}

static uint64_t variable_size(const struct ptx_origin *origin)
{
    struct ptx_shape shape;
    struct ptx_fault unused;
    return origin->variable && ptx_shape_of(origin->variable, &shape, &unused) ? shape.size : 0;
}

static bool gives_way(enum ptx_linkage linkage)
{
    return linkage == PTX_WEAK || linkage == PTX_COMMON;
}

/* A definition beats a declaration, a strong one beats a weak one, and of common ones the largest wins. */
static bool merge(struct ptx_loader *loader, struct ptx_origin *kept, struct ptx_origin offered,
                  struct ptx_span name)
{
    if (!offered.is_definition)
        return true;
    if (kept->is_definition && kept->unit == offered.unit)
        return PTX_INVALID(&loader->fault, name, "`%.*s` is defined twice", PTX_SHOW(name));
    if (kept->is_definition && !gives_way(kept->linkage) && !gives_way(offered.linkage))
        return PTX_INVALID(&loader->fault, name, "`%.*s` is also defined in `%s`", PTX_SHOW(name),
                           kept->unit->source->name);
    bool is_larger = kept->linkage == PTX_COMMON && offered.linkage == PTX_COMMON &&
                     variable_size(&offered) > variable_size(kept);
    if (!kept->is_definition || !gives_way(offered.linkage) || is_larger)
        *kept = offered;
    return true;
}

static bool link_name(struct ptx_loader *loader, struct ptx_symbol symbol, struct ptx_origin origin)
{
    uint32_t number;
    bool is_shared = origin.linkage != PTX_FILE_LOCAL;
    const struct ptx_symbol *own = ptx_lookup(&loader->unit->symbols, symbol.name, &number);
    const struct ptx_symbol *linked = is_shared ? ptx_lookup(&loader->linked, symbol.name, &number) : NULL;
    const struct ptx_symbol *earlier = own ? own : linked;
    origin.unit = loader->unit;
    origin.alias_of = PTX_NO_INDEX;
    if (earlier && earlier->kind != symbol.kind)
        return PTX_INVALID(&loader->fault, symbol.name, "`%.*s` was declared before as another kind of thing",
                           PTX_SHOW(symbol.name));
    if (earlier && !merge(loader, origin_of(loader, earlier), origin, symbol.name))
        return false;
    symbol.index = earlier ? earlier->index : add_entity(loader, &symbol, origin);
    return (own || ptx_declare(&loader->unit->symbols, symbol, &loader->fault)) &&
           (!is_shared || linked || ptx_declare(&loader->linked, symbol, &loader->fault));
}

static bool link_function(struct ptx_loader *loader, const struct ptx_statement *function)
{
    struct ptx_origin origin = {.is_definition = function->body != NULL, .function = function};
    struct ptx_symbol symbol = {.kind = PTX_SYMBOL_FUNCTION, .name = function->signature->name};
    return ptx_linkage_of(function->signature, &origin.linkage, &loader->fault) &&
           link_name(loader, symbol, origin);
}

static bool link_variable(struct ptx_loader *loader, const struct ptx_declaration *declaration)
{
    struct ptx_shape shape;
    struct ptx_symbol symbol;
    if (!ptx_shape_of(declaration, &shape, &loader->fault) ||
        !ptx_symbol_for(declaration, &shape, &symbol, &loader->fault))
        return false;
    /* Only PTX from before the ABI has per-thread memory outside a frame. */
    if (shape.space == PTX_LOCAL || shape.space == PTX_PARAM)
        symbol.kind = PTX_SYMBOL_UNBUILT;
    if (symbol.kind != PTX_SYMBOL_VARIABLE)
        return ptx_declare(&loader->unit->symbols, symbol, &loader->fault);
    struct ptx_origin origin = {
        .linkage = shape.linkage, .is_definition = shape.linkage != PTX_EXTERN, .variable = declaration};
    return link_name(loader, symbol, origin);
}

static bool find_function(struct ptx_loader *loader, const struct ptx_node *name, uint32_t *index)
{
    uint32_t number;
    const struct ptx_symbol *symbol = ptx_lookup(&loader->unit->symbols, name->span, &number);
    if (!symbol || symbol->kind != PTX_SYMBOL_FUNCTION)
        return PTX_INVALID(&loader->fault, name->span, "`%.*s` is not a declared function",
                           PTX_SHOW(name->span));
    *index = symbol->index;
    return true;
}

static bool link_alias(struct ptx_loader *loader, const struct ptx_node *alias)
{
    uint32_t from, to;
    if (!find_function(loader, alias, &from) || !find_function(loader, alias->next, &to))
        return false;
    struct ptx_origin *origin = &loader->function_origins.items[from];
    if (origin->is_definition && origin->unit == loader->unit)
        return PTX_INVALID(&loader->fault, alias->span, "`%.*s` has a body, so it cannot be an alias",
                           PTX_SHOW(alias->span));
    if (!origin->is_definition)
        origin->alias_of = to;
    return true;
}

uint32_t ptx_aliased_function(const struct ptx_loader *loader, uint32_t index)
{
    uint32_t target = loader->function_origins.items[index].alias_of;
    return target == PTX_NO_INDEX ? index : target;
}

static bool link_statement(struct ptx_loader *loader, const struct ptx_statement *statement)
{
    if (statement->kind == PTX_STATEMENT_FUNCTION)
        return link_function(loader, statement);
    if (statement->kind == PTX_STATEMENT_ALIAS)
        return link_alias(loader, statement->arguments);
    if (statement->kind != PTX_STATEMENT_DECLARATION)
        return true;
    for (const struct ptx_declaration *each = statement->declarations; each; each = each->next) {
        if (!link_variable(loader, each))
            return false;
    }
    return true;
}

bool ptx_link_unit(struct ptx_loader *loader)
{
    for (const struct ptx_statement *each = loader->unit->syntax.statements; each; each = each->next) {
        if (!link_statement(loader, each))
            return false;
    }
    return true;
}

/* Where sources use one name for different things, it goes to the shared one, or else to the first. */
static void publish(struct ws_map *map, const char *name, uint32_t index, const struct ptx_origin *origin)
{
    if (origin->linkage != PTX_FILE_LOCAL || !ws_map_find_name(map, name))
        *ws_map_at_name(map, name) = index;
}

void ptx_publish_names(struct ptx_loader *loader)
{
    for (uint32_t i = 0; i < loader->function_origins.count; i++)
        publish(&loader->module->functions_by_name, loader->functions.items[i].name,
                ptx_aliased_function(loader, i), &loader->function_origins.items[i]);
    for (uint32_t i = 0; i < loader->variable_origins.count; i++)
        publish(&loader->module->variables_by_name, loader->variables.items[i].name, i,
                &loader->variable_origins.items[i]);
}
