/* Builds a function from its signature and statements. */
#include "frontend/body.h"

#include "frontend/flow.h"

static struct ptx_function *function_of(const struct ptx_body *body)
{
    return &body->loader->functions.items[body->index];
}

static bool place_kernel_parameter(struct ptx_body *body, struct ptx_variable *variable, struct ptx_span name)
{
    enum { MOST_BYTES = 32764 }; /* PTX ISA, ".entry". */
    struct ptx_function *kernel = function_of(body);
    variable->is_kernel_parameter = true;
    variable->offset = ws_align_up(kernel->parameter_bytes, variable->alignment);
    kernel->parameter_bytes = variable->offset + variable->size;
    return variable->offset + variable->size <= MOST_BYTES ||
           PTX_INVALID(body->fault, name, "with `%.*s`, the kernel's parameters take more than %d bytes",
                       PTX_SHOW(name), MOST_BYTES);
}

static bool add_variable(struct ptx_body *body, const struct ptx_declaration *declaration,
                         const struct ptx_shape *shape, bool is_kernel_parameter)
{
    struct ptx_loader *loader = body->loader;
    uint32_t index = loader->variables.count;
    struct ptx_variable variable = {.name = ptx_keep_name(loader, declaration->name),
                                    .function = body->index};
    WS_VEC_PUSH(&loader->variables, variable);
    if (!ptx_define_variable(loader, index, declaration, shape))
        return false;
    if (shape->space != PTX_PARAM && shape->space != PTX_LOCAL)
        return true;
    if (is_kernel_parameter)
        return place_kernel_parameter(body, &loader->variables.items[index], declaration->name);
    return ptx_frame_place(&body->frame, loader->variables.items, index) ||
           PTX_OVER_LIMIT(body->fault, declaration->name,
                          "with `%.*s`, each thread needs more than the limit of 1 GiB",
                          PTX_SHOW(declaration->name));
}

static bool declare(struct ptx_body *body, const struct ptx_declaration *declaration,
                    const struct ptx_shape *shape, bool is_kernel_parameter)
{
    struct ptx_symbol symbol;
    if (!ptx_symbol_for(declaration, shape, &symbol, body->fault))
        return false;
    symbol.index = body->loader->variables.count;
    if (symbol.kind == PTX_SYMBOL_VARIABLE && !add_variable(body, declaration, shape, is_kernel_parameter))
        return false;
    return ptx_declare(body->symbols, symbol, body->fault);
}

static bool declare_formal(struct ptx_body *body, const struct ptx_declaration *formal,
                           ptx_operand_list *list)
{
    struct ptx_shape shape;
    struct ptx_meaning meaning;
    bool is_kernel = function_of(body)->is_kernel;
    if (!ptx_shape_of(formal, &shape, body->fault))
        return false;
    if (formal->range || (shape.space != PTX_PARAM && (is_kernel || shape.storage != PTX_IN_REGISTER)))
        return PTX_INVALID(body->fault, formal->name, "a parameter must be one `.param`%s",
                           is_kernel ? "" : " or `.reg`");
    /* A texture that is passed in is a 64-bit handle. */
    if (shape.storage == PTX_OPAQUE)
        shape.storage = PTX_IN_MEMORY;
    if (!declare(body, formal, &shape, is_kernel) || !ptx_resolve(body, formal->name, &meaning))
        return false;
    if (shape.storage == PTX_IN_MEMORY)
        WS_VEC_PUSH(list,
                    (struct ptx_operand){PTX_OPERAND_VARIABLE, shape.type, false, meaning.symbol->index, 0});
    for (uint32_t element = 0; shape.storage == PTX_IN_REGISTER && element < shape.vector; element++)
        ptx_append_register(body, &meaning, element, shape.type, list);
    return true;
}

static bool declare_formals(struct ptx_body *body, const struct ptx_declaration *formals, bool has_body,
                            const struct ptx_operand **operands, uint32_t *count)
{
    body->sources.count = 0;
    for (; formals; formals = formals->next) {
        /* Without a body the names mean nothing, and may all be `_`. */
        if (!has_body)
            ptx_scope_open(body->symbols);
        if (!declare_formal(body, formals, &body->sources))
            return false;
        if (!has_body)
            ptx_scope_close(body->symbols);
    }
    *operands = PTX_KEEP_VEC(body->loader, &body->sources);
    *count = body->sources.count;
    return true;
}

/* Those that are left out are 1. */
static bool read_sizes(struct ptx_body *body, const struct ptx_node *word, const char *expected,
                       struct ws_dim3 *size)
{
    uint32_t values[3] = {1, 1, 1}, count = ptx_node_count(word->children), at = 0;
    if (count == 0 || count > ARRAY_LEN(values))
        return PTX_INVALID(body->fault, word->span, "`%.*s` takes %s", PTX_SHOW(word->span), expected);
    for (const struct ptx_node *number = word->children; number; number = number->next)
        values[at++] = WS_MIN(number->bits, UINT32_MAX);
    *size = (struct ws_dim3){values[0], values[1], values[2]};
    return true;
}

static bool apply_tuning(struct ptx_body *body, const struct ptx_node *word)
{
    static const char dimensions[] = "one to three numbers";
    struct ptx_function *function = function_of(body);
    if (ptx_span_is(word->span, ".maxntid"))
        return read_sizes(body, word, dimensions, &function->max_threads);
    if (ptx_span_is(word->span, ".reqntid"))
        return read_sizes(body, word, dimensions, &function->required_threads);
    if (ptx_span_is(word->span, ".reqnctapercluster"))
        return read_sizes(body, word, dimensions, &function->cluster);
    if (ptx_span_is(word->span, ".maxnreg")) {
        struct ws_dim3 registers;
        if (!read_sizes(body, word, "a number", &registers))
            return false;
        function->max_registers = registers.x;
    }
    if (ptx_span_is(word->span, ".maxclusterrank") && word->children)
        function->max_cluster_blocks = WS_MIN(word->children->bits, UINT32_MAX);
    function->needs_cluster |= ptx_span_is(word->span, ".explicitcluster");
    function->blocks_are_clusters |= ptx_span_is(word->span, ".blocksareclusters");
    return true;
}

/* Instructions come in the order of the text, so the count goes on from the one before. */
static uint32_t line_at(struct ptx_unit *unit, uint32_t offset)
{
    const char *at = unit->source->text + unit->counted_bytes, *end = unit->source->text + offset;
    for (; (at = memchr(at, '\n', end - at)); at++)
        unit->counted_lines++;
    unit->counted_bytes = offset;
    return unit->counted_lines + 1;
}

static struct ptx_insn *add_insn(struct ptx_body *body, struct ptx_span text)
{
    struct ptx_unit *unit = body->loader->unit;
    uint32_t offset = text.text - unit->source->text;
    WS_VEC_PUSH(&body->insns, (struct ptx_insn){.vector = 1,
                                                .used_bytes = body->used_bytes,
                                                .rejoin = PTX_NO_INDEX,
                                                .offset = offset,
                                                .length = text.length,
                                                .ptx_line = line_at(unit, offset),
                                                .position = body->loader->lines.current});
    body->used_bytes = UINT32_MAX;
    return WS_VEC_LAST(&body->insns);
}

static void apply_pragmas(struct ptx_body *body, const struct ptx_node *strings)
{
    static const char used_bytes[] = "\"used_bytes_mask ";
    for (; strings; strings = strings->next) {
        if (ws_starts_with(strings->span.text, used_bytes))
            body->used_bytes = strtoul(strings->span.text + strlen(used_bytes), NULL, 0);
    }
}

/* A label can be used before it stands, anywhere in its block. */
static bool declare_labels(struct ptx_body *body, const struct ptx_statement *block)
{
    for (const struct ptx_statement *each = block->body; each; each = each->next) {
        if (each->kind < PTX_STATEMENT_LABEL)
            continue;
        struct ptx_symbol label = {
            .kind = PTX_SYMBOL_LABEL, .name = each->span, .index = body->labels.count, .statement = each};
        WS_VEC_PUSH(&body->labels, PTX_NO_INDEX);
        if (!ptx_declare(body->symbols, label, body->fault))
            return false;
    }
    return true;
}

static bool declare_all(struct ptx_body *body, const struct ptx_declaration *declarations)
{
    for (struct ptx_shape shape; declarations; declarations = declarations->next) {
        if (!ptx_shape_of(declarations, &shape, body->fault) || !declare(body, declarations, &shape, false))
            return false;
    }
    return true;
}

static bool add_statements(struct ptx_body *body, const struct ptx_statement *block);

static bool add_inner_block(struct ptx_body *body, const struct ptx_statement *block)
{
    if (body->symbols->depth > PTX_MAX_NESTING)
        return PTX_OVER_LIMIT(body->fault, block->span, "this is nested more than %d deep", PTX_MAX_NESTING);
    struct ptx_frame_scope outer = ptx_frame_open_scope(&body->frame);
    ptx_scope_open(body->symbols);
    bool added = add_statements(body, block);
    ptx_scope_close(body->symbols);
    ptx_frame_close_scope(&body->frame, outer);
    return added;
}

static bool add_statements(struct ptx_body *body, const struct ptx_statement *block)
{
    uint32_t label = body->labels.count;
    bool added = declare_labels(body, block);
    for (const struct ptx_statement *each = block->body; added && each; each = each->next) {
        if (each->kind == PTX_STATEMENT_INSTRUCTION)
            ptx_check_instruction(body, each, add_insn(body, each->span));
        else if (each->kind == PTX_STATEMENT_LOC)
            ptx_lines_apply(&body->loader->lines, &body->loader->unit->syntax, each->loc);
        else if (each->kind == PTX_STATEMENT_PRAGMA)
            apply_pragmas(body, each->arguments);
        else if (each->kind == PTX_STATEMENT_DECLARATION)
            added = declare_all(body, each->declarations);
        else if (each->kind == PTX_STATEMENT_BLOCK)
            added = add_inner_block(body, each);
        else if (each->kind >= PTX_STATEMENT_LABEL)
            body->labels.items[label++] = body->insns.count;
    }
    return added;
}

/* Returns whether some branch goes to the very end of the function. */
static bool resolve_targets(struct ptx_body *body)
{
    bool reaches_end = false;
    WS_VEC_EACH (insn, &body->insns) {
        uint32_t *targets = (uint32_t *)insn->targets;
        for (uint32_t i = 0; i < insn->target_count; i++) {
            targets[i] = body->labels.items[targets[i]];
            reaches_end |= targets[i] == body->insns.count;
        }
    }
    return reaches_end;
}

static void finish_code(struct ptx_body *body, const struct ptx_statement *block)
{
    struct ptx_module *module = body->loader->module;
    if (resolve_targets(body) || body->insns.count == 0 || ptx_falls_through(WS_VEC_LAST(&body->insns))) {
        struct ptx_span closing_brace = ptx_span_after(block->span, block->span.length - 1);
        add_insn(body, closing_brace)->opcode = PTX_OP_RET;
    }
    const uint64_t *assert_function = ws_map_find_name(&module->functions_by_name, "__assertfail");
    struct ptx_flow flow = {.insns = PTX_KEEP_VEC(body->loader, &body->insns),
                            .insn_count = body->insns.count,
                            .assert_function = assert_function ? *assert_function : PTX_NO_INDEX};
    ptx_find_blocks(&flow, &module->arena);
    ptx_find_rejoins(&flow);
    struct ptx_function *function = function_of(body);
    function->insns = flow.insns;
    function->insn_count = flow.insn_count;
    function->blocks = flow.blocks;
    function->block_count = flow.block_count;
}

static bool build(struct ptx_body *body, const struct ptx_signature *signature,
                  const struct ptx_statement *block)
{
    struct ptx_function *function = function_of(body);
    function->source = body->loader->unit - body->loader->units;
    function->is_kernel = signature->is_kernel;
    function->is_defined = block != NULL;
    for (const struct ptx_node *word = signature->tuning; word; word = word->next) {
        if (!apply_tuning(body, word))
            return false;
    }
    if (!declare_formals(body, signature->results, block, &function->results, &function->result_count) ||
        !declare_formals(body, signature->parameters, block, &function->parameters,
                         &function->parameter_count))
        return false;
    if (!block)
        return true;
    ptx_lines_start_function(&body->loader->lines);
    if (!add_statements(body, block))
        return false;
    finish_code(body, block);
    return true;
}

bool ptx_define_function(struct ptx_loader *loader, uint32_t index)
{
    const struct ptx_statement *statement = loader->function_origins.items[index].function;
    struct ptx_body body = {.loader = loader,
                            .symbols = &loader->unit->symbols,
                            .fault = &loader->fault,
                            .index = index,
                            .carry = PTX_NO_INDEX,
                            .used_bytes = UINT32_MAX};
    ptx_scope_open(body.symbols);
    bool built = build(&body, statement->signature, statement->body);
    ptx_scope_close(body.symbols);

    struct ptx_function *function = function_of(&body);
    function->frame_bytes = ptx_frame_finish(&body.frame, loader->variables.items);
    function->registers = PTX_KEEP_VEC(loader, &body.registers);
    function->register_count = body.registers.count;
    WS_VEC_FREE(&body.registers);
    ws_map_free(&body.first_register);
    WS_VEC_FREE(&body.insns);
    WS_VEC_FREE(&body.labels);
    WS_VEC_FREE(&body.destinations);
    WS_VEC_FREE(&body.sources);
    WS_VEC_FREE(&body.targets);
    WS_VEC_FREE(&body.sums);
    return built;
}
