/* The state of one ptx_module_load, and its passes. Every source is parsed (parse.c), then its module-scope
 * names are linked (link.c), and only then are initialisers and bodies checked (variable.c, body.c). */
#ifndef WS_FRONTEND_LOADER_H
#define WS_FRONTEND_LOADER_H

#include "frontend/constant.h"
#include "frontend/form.h"
#include "frontend/lines.h"
#include "frontend/shape.h"
#include "frontend/symbols.h"

/* One source. */
struct ptx_unit {
    const struct ptx_source *source;
    struct ptx_syntax syntax;
    struct ptx_symbols symbols;
    uint32_t counted_bytes, counted_lines; /* How far the numbering of its lines has come. */
};

/* The declaration that decides what a function or variable is: its definition, if there is one. */
struct ptx_origin {
    struct ptx_unit *unit;
    enum ptx_linkage linkage;
    bool is_definition;
    const struct ptx_statement *function;
    const struct ptx_declaration *variable;
    uint32_t alias_of; /* The function that calls to this one reach, or PTX_NO_INDEX. */
};

struct ptx_loader {
    struct ptx_module *module;
    struct ptx_unit *units;
    struct ptx_unit *unit; /* The one being worked on, in which a fault lies. */
    struct ptx_fault fault;

    WS_VEC(struct ptx_function) functions;
    WS_VEC(struct ptx_variable) variables;
    WS_VEC(struct ptx_origin) function_origins, variable_origins; /* The variables of module scope. */
    struct ptx_symbols linked;                                    /* The names that sources share. */
    uint64_t initial_bytes, target_count;                         /* So far, for the limits on them. */

    struct ptx_forms forms;
    struct ptx_lines lines;
    struct ws_arena scratch;
};

/* Declares the names in the current unit's module scope, and joins them with those of earlier units. */
bool ptx_link_unit(struct ptx_loader *loader);

/* Fills the module's maps by name, once every unit is linked. */
void ptx_publish_names(struct ptx_loader *loader);

/* The function that a symbol's index stands for, seen through `.alias`. */
uint32_t ptx_aliased_function(const struct ptx_loader *loader, uint32_t index);

/* Fills in the variable with this index from its declaration, initialiser included. */
bool ptx_define_variable(struct ptx_loader *loader, uint32_t index, const struct ptx_declaration *declaration,
                         const struct ptx_shape *shape);

/* The symbol for a declaration. That of a variable still lacks its index. */
bool ptx_symbol_for(const struct ptx_declaration *declaration, const struct ptx_shape *shape,
                    struct ptx_symbol *symbol, struct ptx_fault *fault);

/* The operand for the address of a variable or function, where `value` has that symbol as its base. */
bool ptx_address_of(struct ptx_loader *loader, const struct ptx_symbol *symbol, const struct ptx_value *value,
                    struct ptx_operand *operand);

/* Fills in the function with this index from its origin. */
bool ptx_define_function(struct ptx_loader *loader, uint32_t index);

static inline const char *ptx_keep_name(struct ptx_loader *loader, struct ptx_span name)
{
    return ws_arena_strndup(&loader->module->arena, name.text, name.length);
}

#define PTX_KEEP_VEC(loader, vec) \
    ws_arena_copy(&(loader)->module->arena, (vec)->items, (vec)->count * sizeof *(vec)->items)

#endif
