#include <assert.h>

#include "frontend/inlining.h"
#include "frontend/loader.h"

#define LARGEST_SOURCE (UINT32_C(512) << 20)

/* `.target sm_90a, debug`. Of linked sources, the newest architecture is the module's. */
static bool read_target(struct ptx_loader *loader, const struct ptx_node *names, bool *has_architecture)
{
    static const char *const options[] = {"debug", "texmode_unified", "texmode_independent",
                                          "map_f64_to_f32"};
    for (; names; names = names->next) {
        struct ptx_span number = names->span, family = ptx_span_split(&number, '_');
        bool is_known = (ptx_span_is(family, "sm") || ptx_span_is(family, "compute")) && number.length &&
                        number.text[0] >= '1' && number.text[0] <= '9';
        uint32_t architecture = is_known ? strtoul(number.text, NULL, 10) : 0;
        *has_architecture |= is_known;
        if (is_known && (!loader->module->target || architecture > loader->module->architecture)) {
            loader->module->target = ptx_keep_name(loader, names->span);
            loader->module->architecture = architecture;
        }
        loader->module->is_for_debugging |= ptx_span_is(names->span, "debug");
        for (size_t i = 0; i < ARRAY_LEN(options); i++)
            is_known |= ptx_span_is(names->span, options[i]);
        if (!is_known)
            return PTX_INVALID(&loader->fault, names->span,
                               "expected a target such as `sm_90`, but found `%.*s`", PTX_SHOW(names->span));
    }
    return true;
}

static bool read_address_size(struct ptx_loader *loader, const struct ptx_node *number)
{
    loader->module->address_bits = number->bits;
    return number->bits == 32 || number->bits == 64 ||
           PTX_INVALID(&loader->fault, number->span, "the address size must be 32 or 64");
}

static bool read_header(struct ptx_loader *loader)
{
    const struct ptx_statement *version = loader->unit->syntax.statements;
    assert(version); /* The grammar begins with it. */
    bool has_architecture = false;
    for (const struct ptx_statement *each = version; each; each = each->next) {
        if (each->kind == PTX_STATEMENT_TARGET && !read_target(loader, each->arguments, &has_architecture))
            return false;
        if (each->kind == PTX_STATEMENT_ADDRESS_SIZE && !read_address_size(loader, each->arguments))
            return false;
    }
    return has_architecture || PTX_INVALID(&loader->fault, version->span,
                                           "`.version` must be followed by a `.target`, such as `sm_90`");
}

static bool parse_and_link(struct ptx_loader *loader)
{
    struct ptx_unit *unit = loader->unit;
    struct ptx_span text = {unit->source->text, unit->source->size};
    return ptx_parse(text, &loader->scratch, &unit->syntax, &loader->fault) && read_header(loader) &&
           ptx_link_unit(loader);
}

static bool define_variables(struct ptx_loader *loader)
{
    for (uint32_t i = 0; i < loader->variable_origins.count; i++) {
        const struct ptx_origin *origin = &loader->variable_origins.items[i];
        struct ptx_shape shape;
        loader->unit = origin->unit;
        if (!ptx_shape_of(origin->variable, &shape, &loader->fault) ||
            !ptx_define_variable(loader, i, origin->variable, &shape))
            return false;
    }
    return true;
}

/* In the order of the text. A declaration that lost to another in linking is passed over. */
static bool define_functions(struct ptx_loader *loader)
{
    ptx_find_inlined_calls(&loader->unit->syntax, &loader->scratch);
    for (const struct ptx_statement *each = loader->unit->syntax.statements; each; each = each->next) {
        if (each->kind != PTX_STATEMENT_FUNCTION)
            continue;
        uint32_t number, index = ptx_lookup(&loader->unit->symbols, each->span, &number)->index;
        if (loader->function_origins.items[index].function == each && !ptx_define_function(loader, index))
            return false;
    }
    return true;
}

static bool for_each_unit(struct ptx_loader *loader, bool (*pass)(struct ptx_loader *))
{
    for (uint32_t i = 0; i < loader->module->source_count; i++) {
        loader->unit = &loader->units[i];
        if (!pass(loader))
            return false;
    }
    return true;
}

static bool run_passes(struct ptx_loader *loader)
{
    if (!for_each_unit(loader, parse_and_link))
        return false;
    ptx_publish_names(loader);
    if (!define_variables(loader) || !for_each_unit(loader, define_functions))
        return false;
    struct ptx_module *module = loader->module;
    module->functions = PTX_KEEP_VEC(loader, &loader->functions);
    module->function_count = loader->functions.count;
    module->variables = PTX_KEEP_VEC(loader, &loader->variables);
    module->variable_count = loader->variables.count;
    module->positions = PTX_KEEP_VEC(loader, &loader->lines.positions);
    module->position_count = loader->lines.positions.count;
    return true;
}

static void copy_sources(struct ptx_loader *loader, const struct ptx_source *sources, size_t count)
{
    struct ws_arena *arena = &loader->module->arena;
    struct ptx_source *copies = WS_ARENA_NEW(arena, struct ptx_source, count);
    loader->units = WS_ARENA_NEW(&loader->scratch, struct ptx_unit, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = sources[i].size ? ws_arena_strndup(arena, sources[i].text, sources[i].size) : "";
        copies[i] = (struct ptx_source){ws_arena_strdup(arena, sources[i].name), text, sources[i].size};
        loader->units[i].source = &copies[i];
    }
    loader->module->sources = copies;
    loader->module->source_count = count;
}

static void report_fault(const struct ptx_loader *loader, struct ws_error *error)
{
    const struct ptx_fault *fault = &loader->fault;
    const struct ptx_source *source = loader->unit->source;
    ws_fail(error, fault->status, "%s", fault->message);
    ws_error_locate(error, source->name, source->text, fault->at ? source->size : 0,
                    fault->at ? fault->at - source->text : 0);
    if (!fault->at)
        error->line = error->column = 0;
    if (fault->help)
        ws_error_help(error, "%s", fault->help);
}

static void free_loader(struct ptx_loader *loader)
{
    for (uint32_t i = 0; i < loader->module->source_count; i++) {
        ptx_syntax_free(&loader->units[i].syntax);
        ptx_symbols_free(&loader->units[i].symbols);
    }
    WS_VEC_FREE(&loader->functions);
    WS_VEC_FREE(&loader->variables);
    WS_VEC_FREE(&loader->function_origins);
    WS_VEC_FREE(&loader->variable_origins);
    ptx_symbols_free(&loader->linked);
    ptx_forms_free(&loader->forms);
    ptx_lines_free(&loader->lines);
    ws_arena_free(&loader->scratch);
}

static enum ws_status check_sizes(const struct ptx_source *sources, size_t count, struct ws_error *error)
{
    if (count == 0)
        return ws_fail(error, WS_BAD_INPUT, "there is no PTX to load");
    for (size_t i = 0; i < count; i++) {
        if (sources[i].size > LARGEST_SOURCE)
            return ws_fail(error, WS_LIMIT, "`%s` is larger than the limit of 512 MiB for PTX",
                           sources[i].name);
    }
    return WS_OK;
}

struct ptx_module *ptx_module_load(const struct ptx_source *sources, size_t count, struct ws_error *error)
{
    if (check_sizes(sources, count, error) != WS_OK)
        return NULL;
    struct ptx_module *module = WS_NEW(struct ptx_module);
    struct ptx_loader loader = {.module = module, .lines.arena = &module->arena};
    /* PTX from before `.address_size` takes the size from ptxas, whose default this is. */
    module->address_bits = 64;
    copy_sources(&loader, sources, count);
    bool loaded = run_passes(&loader);
    if (!loaded)
        report_fault(&loader, error);
    free_loader(&loader);
    if (loaded)
        return module;
    ptx_module_free(module);
    return NULL;
}

void ptx_module_free(struct ptx_module *module)
{
    if (!module)
        return;
    ws_map_free(&module->functions_by_name);
    ws_map_free(&module->variables_by_name);
    ws_arena_free(&module->arena);
    free(module);
}

enum ws_status ptx_problem_error(const struct ptx_module *module, const struct ptx_function *function,
                                 const struct ptx_insn *insn, struct ws_error *error)
{
    const struct ptx_source *source = &module->sources[function->source];
    ws_fail(error, insn->problem->status, "%s", insn->problem->message);
    return ws_error_locate(error, source->name, source->text, source->size, insn->problem->offset);
}

static const struct ptx_insn *first_invalid(const struct ptx_function *function)
{
    for (uint32_t i = 0; i < function->insn_count; i++) {
        if (function->insns[i].problem && function->insns[i].problem->status == WS_INVALID_PTX)
            return &function->insns[i];
    }
    return NULL;
}

enum ws_status ptx_module_validate(const struct ptx_module *module, struct ws_error *error)
{
    const struct ptx_function *culprit = NULL;
    const struct ptx_insn *first = NULL;
    uint64_t earliest = UINT64_MAX;
    /* Functions are listed by their first declaration, which is not the order of their bodies. */
    for (uint32_t i = 0; i < module->function_count; i++) {
        const struct ptx_insn *insn = first_invalid(&module->functions[i]);
        uint64_t place = insn ? (uint64_t)module->functions[i].source << 32 | insn->offset : UINT64_MAX;
        if (place < earliest) {
            earliest = place;
            culprit = &module->functions[i];
            first = insn;
        }
    }
    return first ? ptx_problem_error(module, culprit, first, error) : WS_OK;
}

const struct ptx_function *ptx_find_function(const struct ptx_module *module, const char *name)
{
    const uint64_t *index = ws_map_find_name(&module->functions_by_name, name);
    return index ? &module->functions[*index] : NULL;
}

const struct ptx_function *ptx_find_kernel(const struct ptx_module *module, const char *name)
{
    const struct ptx_function *function = ptx_find_function(module, name);
    return function && function->is_kernel && function->is_defined ? function : NULL;
}

const struct ptx_variable *ptx_find_variable(const struct ptx_module *module, const char *name)
{
    const uint64_t *index = ws_map_find_name(&module->variables_by_name, name);
    return index ? &module->variables[*index] : NULL;
}
