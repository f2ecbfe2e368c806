#include "cli/bare/host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/demangle.h"
#include "cli/bare/buffers.h"
#include "cli/bare/kernel.h"
#include "cli/bare/labels.h"
#include "cli/bare/ptx_file.h"
#include "sim/undefined/undefined.h"
#include "tools/capsule/file.h"
#include "tools/capsule/put.h"
#include "tools/session.h"

enum { PRINTED_COLUMNS = 8 };

/* A buffer to print, or to save at `path`. */
struct output {
    struct ws_buffer buffer;
    const char *path;
};

struct host {
    const struct ws_kernel_options *options;
    struct ws_session *session;
    struct ws_device *device;
    struct ws_buffers buffers;
    struct ws_launch launch;
    struct ws_capsule capsule; /* Empty for a bare kernel. */
    WS_VEC(struct output) outputs;
    struct ws_arena arena;
    struct ws_error error;
};

static void require(struct host *host, bool succeeded)
{
    if (!succeeded)
        ws_session_fail(host->session, &host->error);
}

static const struct ptx_module *load_module(struct host *host, const ws_words *files)
{
    const struct ptx_module *module = ws_load_ptx_files(
        files->items, files->count, ws_device_gpu(host->device)->architecture, &host->error);
    require(host, module && ptx_module_validate(module, &host->error) == WS_OK);
    ws_session_note_module(host->session, module, NULL);
    return module;
}

static void add_output(struct host *host, const char *label, const char *path)
{
    struct output output = {.path = path};
    require(host, ws_find_buffer(&host->buffers, label, &output.buffer) == WS_OK);
    require(host, !path || ws_array_check_file_name(path, &host->error) == WS_OK);
    WS_VEC_PUSH(&host->outputs, output);
}

static void choose_outputs(struct host *host)
{
    const struct ws_kernel_options *options = host->options;
    WS_VEC_EACH (label, &options->prints)
        add_output(host, *label, NULL);
    WS_VEC_EACH (save, &options->saves)
        add_output(host, ws_arena_strndup(&host->arena, *save, strcspn(*save, "=")), strchr(*save, '=') + 1);
}

static struct ws_dim3 choose_block(struct host *host, const struct ptx_function *kernel)
{
    struct ws_dim3 required = kernel->required_threads;
    if (host->options->has_block)
        return host->options->block;
    if (required.x)
        return (struct ws_dim3){required.x, WS_MAX(required.y, 1), WS_MAX(required.z, 1)};
    ws_session_remark(host->session, "no `--block` was given, so each block has one thread");
    return host->options->block;
}

/* Everything that the user could have got wrong is found here, before the kernel runs. */
static void prepare_kernel(struct host *host, const struct ptx_module *module)
{
    const struct ws_kernel_options *options = host->options;
    const struct ptx_function *kernel = ws_choose_kernel(module, options, &host->arena, &host->error);
    require(host, kernel != NULL);
    struct ws_program *program = ws_device_load(host->device, module, &host->error);
    require(host, program != NULL);
    host->buffers.program = program;
    const void *parameters = ws_bind_arguments(&host->buffers, kernel, &options->arguments);
    require(host, parameters != NULL);
    WS_VEC_EACH (symbol, &options->symbols)
        require(host, ws_bind_symbol(&host->buffers, *symbol) == WS_OK);
    host->launch = (struct ws_launch){.program = program,
                                      .kernel = kernel,
                                      .grid = options->grid,
                                      .block = choose_block(host, kernel),
                                      .dynamic_shared_bytes = options->shared_bytes,
                                      .cooperative = options->cooperative,
                                      .parameters = parameters};
}

static void prepare_capsule(struct host *host, const char *path)
{
    struct ws_capsule *capsule = &host->capsule;
    require(host, ws_capsule_load(capsule, path, &host->error) == WS_OK);
    const struct ptx_module *module = ws_capsule_module(capsule, &host->launch.kernel, &host->error);
    require(host,
            module && ws_capsule_put(capsule, module, host->device, &host->launch, &host->error) == WS_OK);
    ws_session_note_module(host->session, module, NULL);
    WS_VEC_EACH (site, &capsule->sites)
        ws_session_describe_call(host->session, site);
    if (capsule->device.gpu)
        ws_session_remark(
            host->session,
            ws_arena_printf(&host->arena,
                            "the capsule was taken on a real GPU (%s), so all its memory counts as written",
                            capsule->device.gpu));
    WS_VEC_EACH (omission, &capsule->omissions)
        ws_session_remark(host->session, ws_arena_printf(&host->arena, "the capsule lacks %s", *omission));
    host->buffers.program = host->launch.program;
    ws_label_pointers(&host->buffers, &host->launch);
}

/* Reports the launch if the GPU would not take it. */
static bool is_accepted(struct host *host)
{
    struct ws_text why = {0};
    bool fits = ws_launch_check(&host->launch, &why) == WS_LAUNCH_FITS;
    struct ws_findings *log = ws_session_findings(host->session);
    if (!fits)
        ws_findings_add(
            log,
            &(struct ws_finding){
                .key = ws_hash_text(WS_KIND_API_ERROR, host->launch.kernel->name),
                .kind = WS_KIND_API_ERROR,
                .severity = WS_SEVERITY_ERROR,
                .message = ws_arena_printf(&log->arena, "the launch was refused: %s", ws_text_chars(&why)),
                .kernel = ws_demangle(&log->arena, host->launch.kernel->name),
                .launch = WS_NO_LAUNCH,
                .count = 1,
                .help = host->capsule.launch.kernel ? NULL : "change `--grid`, `--block` or `--shared-bytes`",
            });
    ws_text_free(&why);
    return fits;
}

static void print_text(struct host *host, const struct ws_text *text)
{
    if (fwrite(ws_text_chars(text), 1, text->length, stdout) == text->length && fflush(stdout) == 0)
        return;
    ws_fail(&host->error, WS_BAD_INPUT, "cannot write to standard output: %s", strerror(errno));
    ws_session_fail(host->session, &host->error);
}

/* No host code could end a stall, so it is a deadlock. */
static void run_to_the_end(struct host *host)
{
    for (enum ws_run_result result; (result = ws_session_run(host->session)) != WS_RUN_IDLE;) {
        if (result != WS_RUN_STALLED)
            continue;
        if (ws_device_polls_host_memory(host->device))
            ws_session_remark(host->session,
                              "the kernel waits on memory that its program's host code could have "
                              "written, and a capsule has no host code");
        ws_device_declare_deadlock(host->device);
    }
    const struct ws_device_output *output = ws_device_output(host->device);
    print_text(host, &output->printed);
    fputs(ws_text_chars(&output->assertions), stderr);
}

/* Through the stream, so that a result that was computed from undefined values is reported as it leaves. */
static uint8_t *download(struct host *host, uint64_t address, uint64_t size, struct ws_host_call call)
{
    uint8_t *bytes = ws_calloc(size + 1, 1);
    struct ws_span to = {NULL, (uintptr_t)bytes, size},
                   from = {ws_memory_find(ws_device_memory(host->device), address), address, size};
    if (size && from.allocation)
        ws_stream_copy(ws_legacy_stream(host->device), &(struct ws_copy){to, from, size, 1}, call);
    ws_session_run(host->session);
    return bytes;
}

static void print_array(struct host *host, const char *title, const struct ws_number_array *array)
{
    struct ws_text text = {0};
    ws_text_printf(&text, "# %s: %s[%" PRIu64 "]\n", title, array->type->name, array->count);
    ws_array_to_text(array, PRINTED_COLUMNS, &text);
    print_text(host, &text);
    ws_text_free(&text);
}

static void write_output(struct host *host, const struct output *output)
{
    const struct ws_buffer *buffer = &output->buffer;
    struct ws_number_array array = buffer->array;
    array.bytes = download(host, buffer->allocation->address + buffer->offset, ws_array_size(&array),
                           (struct ws_host_call){0});
    if (output->path)
        require(host, ws_array_save(&array, output->path, &host->error) == WS_OK);
    else
        print_array(host, output->buffer.title, &array);
    free(array.bytes);
}

static bool is_output(const struct host *host, const struct ws_buffer *buffer)
{
    WS_VEC_EACH (output, &host->outputs) {
        if (output->buffer.allocation == buffer->allocation)
            return true;
    }
    return false;
}

/* No finding, since the buffer may be scratch space that a program would never read. */
static void mention_unread_results(struct host *host)
{
    WS_VEC_EACH (buffer, &host->buffers.all) {
        if (is_output(host, buffer) || !ws_has_undefined_results(buffer->allocation))
            continue;
        ws_session_remark(
            host->session,
            ws_arena_printf(&host->arena,
                            "%s holds values that were computed from undefined ones; if it is a "
                            "result, `--print %s` reports where they came from",
                            buffer->title, buffer->label));
    }
}

static void launch(struct host *host)
{
    const struct ws_capsule *capsule = &host->capsule;
    ws_stream_launch(ws_legacy_stream(host->device), &host->launch,
                     ws_capsule_call(capsule, capsule->launch.launched_at));
    run_to_the_end(host);
    if (ws_device_fault(host->device) == WS_FAULT_NONE) {
        WS_VEC_EACH (readback, &capsule->readbacks)
            free(download(host, readback->address, readback->size,
                          ws_capsule_call(capsule, readback->copied_at)));
        WS_VEC_EACH (output, &host->outputs)
            write_output(host, output);
        if (!capsule->launch.kernel)
            mention_unread_results(host);
    } else if (host->outputs.count) {
        ws_session_remark(host->session, "the launch did not finish, so no buffer is printed or saved");
    }
}

static bool open_host(struct host *host, const struct ws_kernel_options *options)
{
    *host = (struct host){.options = options};
    host->session = ws_session_open(&host->error);
    if (!host->session) {
        fprintf(stderr, "warpsim: error: %s\n", host->error.message);
        return false;
    }
    host->device = ws_session_device(host->session);
    host->buffers = (struct ws_buffers){
        .device = host->device,
        .parser = {.arena = &host->arena, .random = {options->seed}, .error = &host->error}};
    return true;
}

static int perform(struct host *host)
{
    choose_outputs(host);
    if (is_accepted(host))
        launch(host);
    WS_VEC_FREE(&host->outputs);
    WS_VEC_FREE(&host->buffers.all);
    return EXIT_SUCCESS;
}

int ws_bare_host(const struct ws_kernel_options *options, const ws_words *ptx_files)
{
    struct host host;
    if (!open_host(&host, options))
        return WS_EXIT_CANNOT_RUN;
    prepare_kernel(&host, load_module(&host, ptx_files));
    return perform(&host);
}

int ws_capsule_host(const struct ws_kernel_options *options, const char *path)
{
    struct host host;
    if (!open_host(&host, options))
        return WS_EXIT_CANNOT_RUN;
    prepare_capsule(&host, path);
    return perform(&host);
}
