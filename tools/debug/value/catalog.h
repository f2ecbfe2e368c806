/* What the source calls a module's variables and parameters, and their types: from DWARF where there is
 * some, and else from mangled names, the source's text and the code. */
#ifndef WS_TOOLS_DEBUG_VALUE_CATALOG_H
#define WS_TOOLS_DEBUG_VALUE_CATALOG_H

#include "frontend/debug_info.h"
#include "tools/debug/value/guess.h"
#include "tools/debug/value/types.h"
#include "tools/sources.h"

/* A variable in shared, global or constant memory. */
struct ws_static {
    const struct ptx_variable *variable;
    const char *name;      /* "tile" */
    const char *qualified; /* "app::flip::tile", with no parameters or template arguments */
    const struct ptx_ctype *type;
    bool is_guess;
};

struct ws_parameter {
    const char *name; /* NULL if the source does not tell. */
    const struct ptx_ctype *type;
    struct ptx_home home;
};

struct ws_catalog {
    const struct ptx_module *module;
    struct ws_type_store *types;
    struct ptx_debug_info debug;
    struct ws_guesses guesses;
    WS_VEC(struct ws_static) statics;

    const struct ws_parameter **parameters; /* By function; NULL until first needed. */
    struct ws_map homes;                    /* By local and instruction. */
    struct ws_source_files sources;
    struct ws_arena arena;
};

/* The catalogs of all modules that have been met. A zeroed struct is empty. */
struct ws_catalogs {
    WS_VEC(struct ws_catalog *) all;
    struct ws_type_store types;
};

struct ws_catalog *ws_catalog_of(struct ws_catalogs *catalogs, const struct ptx_module *module);
void ws_catalogs_free(struct ws_catalogs *catalogs);

/* A type of the program's, or a built-in one. `catalog` may be NULL. */
const struct ptx_ctype *ws_find_type(const struct ws_catalog *catalog, struct ws_type_store *types,
                                     const char *name);

/* Whether `wanted` is the whole of a qualified name, or its last components. */
bool ws_is_end_of_name(const char *qualified, const char *wanted);

/* ptx_home_at, remembered. */
struct ptx_home ws_catalog_home(struct ws_catalog *catalog, const struct ptx_function *function,
                                const struct ptx_local *local, uint32_t pc);

/* As many as the function has. */
const struct ws_parameter *ws_catalog_parameters(struct ws_catalog *catalog,
                                                 const struct ptx_function *function);

/* The type of its first result, which it must have. */
const struct ptx_ctype *ws_catalog_result(struct ws_catalog *catalog, const struct ptx_function *function);

#endif
