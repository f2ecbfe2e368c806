#include "cli/parse.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/gpu.h"
#include "cli/bare/kernel.h"
#include "cli/bare/ptx_file.h"
#include "cli/fatbins.h"
#include "cli/option_table.h"
#include "frontend/fatbin.h"

struct listing {
    struct ws_terminal out;
    struct ws_terminal *messages;
    uint32_t architecture;
    const char *path;
};

static void list_kernel(struct listing *listing, const struct ptx_module *module,
                        const struct ptx_function *kernel)
{
    struct ws_arena arena = {0};
    const char *name = ws_demangle(&arena, kernel->name);
    ws_say(&listing->out, WS_STRONG, "  %s", name);
    if (strcmp(name, kernel->name) != 0)
        ws_say(&listing->out, WS_PLAIN, "  [%s]", kernel->name);
    ws_say(&listing->out, WS_PLAIN, "\n");
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct ptx_variable *parameter = ws_kernel_parameter(module, kernel, i);
        ws_say(&listing->out, WS_PLAIN, "    %u: %s %s\n", i, ws_variable_type_name(&arena, parameter),
               parameter->name);
    }
    ws_arena_free(&arena);
}

/* Each message once, at its first instruction. */
static void note_unsupported(struct listing *listing, const struct ptx_module *module)
{
    struct ws_map noted = {0};
    for (uint32_t f = 0; f < module->function_count; f++) {
        const struct ptx_function *function = &module->functions[f];
        for (uint32_t i = 0; i < function->insn_count; i++) {
            const struct ptx_insn *insn = &function->insns[i];
            if (!insn->problem || (*ws_map_at_name(&noted, insn->problem->message))++)
                continue;
            ws_say(listing->messages, WS_PLAIN, "%s:%u: note: %s; a run fails only if it gets there\n",
                   module->sources[function->source].name, insn->ptx_line, insn->problem->message);
        }
    }
    ws_map_free(&noted);
}

static void list_module(struct listing *listing, const struct ptx_module *module)
{
    uint32_t kernels = 0;
    for (uint32_t i = 0; i < module->function_count; i++)
        kernels += ws_is_launchable(&module->functions[i]);
    ws_say(&listing->out, WS_PLAIN, "%s: %s PTX, %u kernel%s\n", listing->path, module->target, kernels,
           ws_plural(kernels));
    for (uint32_t i = 0; i < module->function_count; i++) {
        if (ws_is_launchable(&module->functions[i]))
            list_kernel(listing, module, &module->functions[i]);
    }
    ws_terminal_flush(&listing->out);
    note_unsupported(listing, module);
    ws_terminal_flush(listing->messages);
}

static enum ws_status parse_text(struct listing *listing, struct ws_text *text, struct ws_error *error)
{
    struct ptx_module *module = ws_load_ptx_text(listing->path, text, listing->architecture, error);
    if (!module)
        return error->status;
    enum ws_status status = ptx_module_validate(module, error);
    if (status == WS_OK)
        list_module(listing, module);
    ptx_module_free(module);
    return status;
}

/* Sets `*has_ptx` if it has any. If not, it succeeds, and leaves `error` saying so. It is read as host code,
 * so that libcudadevrt is left out, as in a run. */
static enum ws_status parse_fatbin(struct listing *listing, const char *fatbin, size_t size, bool *has_ptx,
                                   struct ws_error *error)
{
    struct ptx_parts parts = {0};
    enum ws_status status = ptx_fatbin_gather(fatbin, size, PTX_IMAGE_HOST_CODE, listing->path,
                                              listing->architecture, &parts, error);
    struct ptx_module *module =
        status == WS_OK ? ptx_parts_link(&parts, listing->path, listing->architecture, NULL, error) : NULL;
    *has_ptx |= parts.sources.count > 0;
    if (module) {
        list_module(listing, module);
        ptx_module_free(module);
    } else if (parts.sources.count) {
        status = error->status;
    }
    ptx_parts_free(&parts);
    return status;
}

/* Not every fatbin need have PTX: programs also carry the linker's own, which has none. */
static enum ws_status parse_fatbins(struct listing *listing, const struct ws_text *bytes,
                                    struct ws_error *error)
{
    bool has_ptx = false;
    ws_fail(error, WS_BAD_INPUT, "`%s` holds no CUDA code", listing->path);
    ws_error_help(error, "name a `.ptx` file, or a program, library or fatbin that nvcc built");
    for (struct ws_found_fatbin found = {0}; ws_next_fatbin(bytes, &found);) {
        if (parse_fatbin(listing, bytes->chars + found.offset, found.size, &has_ptx, error) != WS_OK)
            return error->status;
    }
    return has_ptx ? WS_OK : error->status;
}

static enum ws_status parse_file(struct listing *listing, struct ws_error *error)
{
    if (ws_ends_with(listing->path, ".cu")) {
        ws_fail(error, WS_BAD_INPUT, "`%s` is CUDA source, not PTX", listing->path);
        return ws_error_help(error, "make its PTX with `nvcc -ptx`, or give it to `warpsim run`");
    }
    if (ws_target_of(listing->path) == WS_TARGET_CAPSULE) {
        ws_fail(error, WS_BAD_INPUT, "`%s` is a capsule, not PTX", listing->path);
        return ws_error_help(error, "give it to `warpsim run` or `warpsim debug`");
    }
    struct ws_text bytes = {0};
    enum ws_status status = ws_read_file(listing->path, &bytes, error);
    if (status == WS_OK && ws_is_built_file(&bytes))
        status = parse_fatbins(listing, &bytes, error);
    else if (status == WS_OK)
        status = parse_text(listing, &bytes, error);
    ws_text_free(&bytes);
    return status;
}

int ws_parse(const struct ws_options *options, struct ws_terminal *terminal)
{
    struct listing listing = {.out = ws_terminal_open(stdout),
                              .messages = terminal,
                              .architecture = options->settings.gpu.architecture};
    int status = EXIT_SUCCESS;
    WS_VEC_EACH (path, &options->files) {
        struct ws_error error;
        listing.path = *path;
        if (parse_file(&listing, &error) != WS_OK) {
            ws_say_error(terminal, &error);
            ws_terminal_flush(terminal);
            status = WS_EXIT_CANNOT_RUN;
        }
    }
    ws_terminal_close(&listing.out);
    return status;
}
