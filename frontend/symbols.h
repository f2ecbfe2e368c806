/* The names that one source has declared, in nested scopes. A zeroed struct is an empty module scope. */
#ifndef WS_FRONTEND_SYMBOLS_H
#define WS_FRONTEND_SYMBOLS_H

#include "frontend/syntax.h"
#include "frontend/types.h"

enum ptx_symbol_kind {
    PTX_SYMBOL_REGISTER,
    PTX_SYMBOL_VARIABLE, /* `index` into the module's variables. */
    PTX_SYMBOL_FUNCTION, /* `index` into the module's functions. */
    PTX_SYMBOL_LABEL,    /* `statement` says of what. In code, `index` is into the function's labels. */
    PTX_SYMBOL_UNBUILT,  /* A texture or the like: it may be declared, but not used. */
};

struct ptx_symbol {
    enum ptx_symbol_kind kind;
    struct ptx_span name;
    bool is_range; /* `name<range>` stands for the names from name0 on. */
    uint32_t range;
    uint32_t index;
    enum ptx_type type;
    uint32_t vector;
    const struct ptx_statement *statement;

    /* The table's own. */
    uint32_t depth, serial;
    struct ptx_symbol *shadowed, *declared_before;
};

struct ptx_symbols {
    /* From the hash of a name to a chain of symbols, innermost first. Nearly every lookup is of a function's
     * own names, and a map of those alone stays in the cache. */
    struct ws_map of_module, of_function;
    struct ptx_symbol *latest;
    uint32_t depth, count;
    struct ws_arena arena;
};

void ptx_scope_open(struct ptx_symbols *symbols);
void ptx_scope_close(struct ptx_symbols *symbols);

/* Adds a copy of `symbol` to the innermost scope. Fails if that scope has the name already. */
bool ptx_declare(struct ptx_symbols *symbols, struct ptx_symbol symbol, struct ptx_fault *fault);

/* NULL if the name is not declared. `number` becomes its place in a range, or 0. */
struct ptx_symbol *ptx_lookup(const struct ptx_symbols *symbols, struct ptx_span name, uint32_t *number);

void ptx_symbols_free(struct ptx_symbols *symbols);

#endif
