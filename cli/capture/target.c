#include "cli/capture/target.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/gpu.h"
#include "cli/bare/host.h"
#include "cli/supervisor.h"
#include "tools/capsule/file.h"

/* NULL if there is none. */
static const char *option_about_launch(const struct ws_kernel_options *kernel)
{
    return kernel->arguments.count             ? "--arg"
           : kernel->symbols.count             ? "--symbol"
           : ws_dim3_volume(kernel->grid) != 1 ? "--grid"
           : kernel->has_block                 ? "--block"
           : kernel->shared_bytes              ? "--shared-bytes"
           : kernel->cooperative               ? "--cooperative"
                                               : NULL;
}

static enum ws_status check_options(const struct ws_options *options, struct ws_error *error)
{
    const char *option = option_about_launch(&options->kernel);
    if (options->command == WS_COMMAND_CAPTURE)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is a capsule already", options->files.items[0]);
    if (option)
        return ws_fail(error, WS_BAD_INPUT, "`%s` does not apply to a capsule, which holds its launch",
                       option);
    if (options->kernel.saves.count && options->files.count > 1)
        return ws_fail(error, WS_BAD_INPUT, "`--save` applies to one capsule at a time");
    return WS_OK;
}

static enum ws_status choose_device(const struct ws_capsule *capsule, const char *path,
                                    struct ws_settings *settings, struct ws_error *error)
{
    /* A name that is a path would let a capsule choose what is read. */
    const char *name = capsule->device.name;
    if (!strpbrk(name, "/.") && ws_gpu_load(&settings->gpu, name, error) == WS_OK)
        return WS_OK;
    ws_fail(error, WS_UNSUPPORTED,
            "the capsule `%s` is for the device `%s`, which this warpsim does not have", path, name);
    return ws_error_help(error, "give its file, or another device, with `--device`");
}

static void warn_of_older_device(const struct ws_capsule *capsule, const char *path,
                                 struct ws_results *results)
{
    const struct ptx_function *kernel;
    struct ws_error left_to_the_run;
    const struct ws_gpu *gpu = &results->settings.gpu;
    struct ptx_module *module = ws_capsule_module(capsule, &kernel, &left_to_the_run);
    if (!module)
        return;
    if (module->architecture > gpu->architecture) {
        const char *message =
            ws_arena_printf(&results->store.arena, "checked the %s PTX of `%s`, but the %s is too old for it",
                            module->target, basename(path), gpu->name);
        ws_results_add_remark(
            results,
            (struct ws_remark){WS_SEVERITY_WARNING, message,
                               "capture it again with that `--device`, from a program that has PTX for it"});
    }
    ptx_module_free(module);
}

static void supply_sources(const struct ws_capsule *capsule, struct ws_source_files *sources)
{
    WS_VEC_EACH (text, &capsule->texts) {
        const char *content = ws_arena_strdup(&sources->arena, text->text);
        ws_source_supply(sources, ws_source_path(sources, text->name, NULL), content);
        WS_VEC_EACH (ptx, &capsule->ptx)
            ws_source_supply(sources, ws_source_path(sources, text->name, ptx->name), content);
    }
}

enum ws_status ws_prepare_capsules(const struct ws_options *options, struct ws_results *results,
                                   uint64_t *launch, struct ws_error *error)
{
    enum ws_status status = check_options(options, error);
    for (size_t i = 0; i < options->files.count && status == WS_OK; i++) {
        struct ws_capsule capsule = {0};
        status = ws_capsule_load(&capsule, options->files.items[i], error);
        if (status == WS_OK) {
            if (options->has_device)
                warn_of_older_device(&capsule, options->files.items[i], results);
            else
                status = choose_device(&capsule, options->files.items[i], &results->settings, error);
            supply_sources(&capsule, &results->sources);
            *launch = WS_MAX(*launch, capsule.launch.number);
        }
        ws_capsule_free(&capsule);
    }
    return status;
}

static int run_here(const struct ws_options *options, const char *path)
{
    program_invocation_short_name = basename(path);
    return ws_capsule_host(&options->kernel, path);
}

int ws_start_capsules(const struct ws_options *options)
{
    if (options->files.count == 1)
        return run_here(options, options->files.items[0]);
    int worst = 0;
    WS_VEC_EACH (path, &options->files) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(run_here(options, *path));
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return WS_EXIT_CANNOT_RUN;
        if (WIFSIGNALED(status))
            return ws_shell_status(status);
        worst = WS_MAX(worst, WEXITSTATUS(status));
    }
    return worst;
}
