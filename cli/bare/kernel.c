#include "cli/bare/kernel.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "tools/names.h"

enum { LONGEST_LIST = 380 }; /* So that it fits an error's help. */

/* The names that a pattern was tried on, or that it matched. */
struct candidates {
    size_t count;
    const void *first;
    const char *list;
};

static void add_candidate(struct candidates *candidates, struct ws_arena *arena, const void *item,
                          const char *name)
{
    if (!candidates->count++) {
        candidates->first = item;
        candidates->list = ws_arena_printf(arena, "`%s`", name);
    } else if (strlen(candidates->list) + strlen(name) < LONGEST_LIST) {
        candidates->list = ws_arena_printf(arena, "%s, `%s`", candidates->list, name);
    } else if (!ws_ends_with(candidates->list, "...")) {
        candidates->list = ws_arena_printf(arena, "%s, ...", candidates->list);
    }
}

static bool is_named(struct ws_arena *arena, const char *mangled, const char *pattern, bool as_glob)
{
    bool (*matches)(const char *, const char *) = as_glob ? ws_name_matches : ws_name_is;
    return matches(mangled, pattern) || matches(ws_demangle(arena, mangled), pattern);
}

static struct candidates find_kernels(const struct ptx_module *module, const char *pattern, bool as_glob,
                                      struct ws_arena *arena)
{
    struct candidates found = {0};
    for (uint32_t i = 0; i < module->function_count; i++) {
        const struct ptx_function *function = &module->functions[i];
        if (ws_is_launchable(function) && is_named(arena, function->name, pattern, as_glob))
            add_candidate(&found, arena, function, ws_demangle(arena, function->name));
    }
    return found;
}

/* The `*` of `flip(float*)` is no wildcard, so exact names go first. */
static struct candidates match_kernels(const struct ptx_module *module, const char *pattern,
                                       struct ws_arena *arena)
{
    struct candidates exact = find_kernels(module, pattern, false, arena);
    return exact.count ? exact : find_kernels(module, pattern, true, arena);
}

const struct ptx_function *ws_choose_kernel(const struct ptx_module *module,
                                            const struct ws_kernel_options *options, struct ws_arena *arena,
                                            struct ws_error *error)
{
    const char *instance = options->instances.count == 1 ? options->instances.items[0] : "*";
    const char *pattern = options->name ? options->name : instance;
    struct candidates found = match_kernels(module, pattern, arena);
    /* The demangler may spell template arguments otherwise than the user did: `256u` for `256`. */
    if (!found.count && !options->name)
        found = match_kernels(module, ws_name_parts(arena, instance).plain, arena);
    if (found.count == 1)
        return found.first;

    struct candidates all = match_kernels(module, "*", arena);
    if (!all.count) {
        ws_fail(error, WS_BAD_INPUT, "there is no kernel in `%s`", basename(module->sources[0].name));
        ws_error_help(
            error, "a template has none until it is used: give its `.cu` file `--instantiate 'NAME<...>'`");
    } else if (!found.count) {
        ws_fail(error, WS_BAD_INPUT, "no kernel is called `%s`", pattern);
        ws_error_help(error, "the kernels are %s", all.list);
    } else {
        ws_fail(error, WS_BAD_INPUT, "%zu kernels could be meant", found.count);
        ws_error_help(error, "give `--kernel` one of %s", found.list);
    }
    return NULL;
}

const struct ptx_variable *ws_choose_variable(const struct ptx_module *module, const char *name,
                                              struct ws_arena *arena, struct ws_error *error)
{
    struct candidates all = {.list = "none"}, found = {0};
    for (uint32_t i = 0; i < module->variable_count; i++) {
        const struct ptx_variable *variable = &module->variables[i];
        if ((variable->space != PTX_GLOBAL && variable->space != PTX_CONST) || variable->is_extern)
            continue;
        if (strcmp(variable->name, name) == 0)
            return variable;
        add_candidate(&all, arena, variable, ws_demangle(arena, variable->name));
        if (is_named(arena, variable->name, name, false))
            add_candidate(&found, arena, variable, ws_demangle(arena, variable->name));
    }
    if (found.count == 1)
        return found.first;
    ws_fail(error, WS_BAD_INPUT, "%s __device__ or __constant__ variable is called `%s`",
            found.count ? "more than one" : "no", name);
    ws_error_help(error, "the PTX has %s", found.count ? found.list : all.list);
    return NULL;
}

const char *ws_variable_type_name(struct ws_arena *arena, const struct ptx_variable *variable)
{
    const struct ptx_type_info *type = ptx_type_info(variable->type);
    uint64_t count = variable->size * 8 / WS_MAX(type->bits, 8);
    return variable->is_array || count > 1 ? ws_arena_printf(arena, "%s[%" PRIu64 "]", type->name, count)
                                           : type->name;
}

const char *ws_describe_parameters(struct ws_arena *arena, const struct ptx_module *module,
                                   const struct ptx_function *kernel)
{
    const char *name = ws_demangle(arena, kernel->name);
    if (strlen(name) > LONGEST_LIST / 2)
        name = ws_name_parts(arena, name).plain;
    const char *text =
        ws_arena_printf(arena, "`%s` takes%s", name, kernel->parameter_count ? "" : " no arguments");
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        text = ws_arena_printf(arena, "%s%s %u: %s", text, i ? "," : "", i,
                               ws_variable_type_name(arena, ws_kernel_parameter(module, kernel, i)));
    return text;
}
