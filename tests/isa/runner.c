#include "tests/isa/runner.h"

#include <string.h>

enum ws_width next_width(enum ws_width width)
{
    while (++width < WS_WIDTH_COUNT)
        if (ws_width_is_available(width))
            return width;
    return WS_WIDTH_BEST;
}

struct cases new_cases(struct test *t, size_t count)
{
    return (struct cases){count, WS_ARENA_NEW(&t->arena, struct probe_input, count),
                          WS_ARENA_NEW(&t->arena, struct probe_result, count)};
}

/* The kernel works on the test's own arrays, which saves copying them for each of many thousand launches. */
static uint64_t share(struct ws_device *device, void *memory, size_t size)
{
    struct ws_memory_request request = {.kind = WS_MEMORY_REGISTERED, .size = size, .host_memory = memory};
    const struct ws_allocation *allocation = ws_device_allocate(device, &request);
    return allocation ? allocation->address : 0;
}

static bool launch_probe(struct ws_device *device, const struct ptx_module *module, struct cases cases,
                         struct ws_error *error)
{
    const uint64_t parameters[] = {share(device, cases.inputs, cases.count * sizeof *cases.inputs),
                                   share(device, cases.results, cases.count * sizeof *cases.results)};
    uint32_t threads = WS_MIN(cases.count, PROBE_BLOCK);
    struct ws_launch launch = {
        .program = ws_device_load(device, module, error),
        .kernel = ptx_find_function(module, "probe"),
        .grid = {cases.count / threads, 1, 1},
        .block = {threads, 1, 1},
        .parameters = parameters,
    };
    if (!launch.program)
        return false;
    ws_stream_launch(ws_legacy_stream(device), &launch, (struct ws_host_call){0});
    return ws_device_run(device, error) == WS_RUN_IDLE && ws_device_fault(device) == WS_FAULT_NONE;
}

static bool run_module(const struct ptx_module *module, enum ws_width width, struct cases cases,
                       struct ws_error *error)
{
    struct ws_findings findings = {0};
    struct ws_device *device =
        ws_device_create(&(struct ws_device_options){.gpu = ws_gpus, .width = width}, &findings);
    bool finished = launch_probe(device, module, cases, error);
    if (!finished && findings.all.count)
        ws_fail(error, WS_BAD_INPUT, "%s", findings.all.items[0]->message);
    ws_device_destroy(device);
    ws_findings_free(&findings);
    return finished;
}

bool run_probe(struct test *t, const char *statement, enum ws_width width, struct cases cases)
{
    char text[PROBE_TEXT_BYTES];
    struct ws_error error = {0};
    probe_text(statement, text);
    struct ptx_module *module = ptx_module_load(&(struct ptx_source){"probe", text, strlen(text)}, 1, &error);
    bool finished = module && run_module(module, width, cases, &error);
    if (!finished)
        test_fail(t, __FILE__, __LINE__, "`%s` did not run to its end at width %s: %s", statement,
                  ws_width_names[width], error.message);
    ptx_module_free(module);
    return finished;
}

uint64_t written_bits(const struct probe_result *result)
{
    return result->d64 | result->d32 | result->d16 | result->p | result->q << 1;
}
