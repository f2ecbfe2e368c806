/* A stand-in for NVIDIA's driver, whose GPU is the simulator. As on a real one, its variables and functions
 * lie elsewhere, and a kernel that is stuck never ends. The environment gives it faults:
 *
 *   MOCK_FROM, MOCK_TO  text of the PTX, and what it is taken for
 *   MOCK_WHEN           only in code that is `optimised`, `shipped` or `uninstrumented`
 *   MOCK_SCHEDULE       the token of its schedule
 *   MOCK_LAUNCHES       a file that gets a line for each launch
 *   MOCK_NO_DEVICE      it finds no GPU */
#include <stdio.h>
#include <unistd.h>

#include "frontend/fatbin.h"
#include "sim/schedule.h"
#include "tools/compare/gpu/driver.h"

#define CALL(name, parameters) __attribute__((visibility("default"))) int name parameters;
WS_REAL_DRIVER_CALLS(CALL)
#undef CALL

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

enum { INVALID_VALUE = 1, NO_DEVICE = 100, INVALID_PTX = 218, NOT_FOUND = 500, NOT_SUPPORTED = 801 };

static struct {
    struct ws_findings findings;
    struct ws_device *device;
    struct ws_error error;
    struct ws_arena arena;
    struct ws_launch launch;
    WS_VEC(struct ptx_source) linked; /* An image that is the address of this is what was linked. */
    bool link_is_optimised;
} mock;

static bool is_set_to(const char *variable, const char *value)
{
    const char *setting = getenv(variable);
    return setting && strcmp(setting, value) == 0;
}

static struct ptx_source misread(const char *text, bool is_optimised, bool is_shipped)
{
    const char *from = getenv("MOCK_FROM"), *to = getenv("MOCK_TO");
    bool applies = from && to && (is_optimised || !is_set_to("MOCK_WHEN", "optimised")) &&
                   (is_shipped || !is_set_to("MOCK_WHEN", "shipped")) &&
                   (!strstr(text, "%ws_slot") || !is_set_to("MOCK_WHEN", "uninstrumented"));
    const char *done = "";
    for (const char *at; applies && (at = strstr(text, from)); text = at + strlen(from))
        done = ws_arena_printf(&mock.arena, "%s%.*s%s", done, (int)(at - text), text, to);
    done = ws_arena_printf(&mock.arena, "%s%s", done, text);
    return (struct ptx_source){"mock", done, strlen(done)};
}

static bool is_optimised(unsigned count, const int *options)
{
    while (count--) {
        if (options[count] == CU_JIT_OPTIMIZATION_LEVEL)
            return false;
    }
    return true;
}

static int load(void **handle, const struct ptx_source *sources, size_t count)
{
    struct ptx_module *module = ptx_module_load(sources, count, &mock.error);
    *handle = module && ptx_module_validate(module, &mock.error) == WS_OK
                  ? ws_device_load(mock.device, module, &mock.error)
                  : NULL;
    return *handle ? 0 : INVALID_PTX;
}

int cuInit(unsigned flags)
{
    static const char filler[] = ".version 8.0\n.target sm_90\n.address_size 64\n.func f() { ret; }";
    struct ws_schedule schedule;
    if (getenv("MOCK_NO_DEVICE"))
        return NO_DEVICE;
    mock.device = ws_device_create(&(struct ws_device_options){.gpu = ws_default_gpu()}, &mock.findings);
    ws_memory_seek((struct ws_memory *)ws_device_memory(mock.device),
                   (struct ws_memory_cursor){{[WS_RANGE_CONSTANT] = WS_CONST_WINDOW + WS_WINDOW_SIZE / 2,
                                              [WS_RANGE_HEAP] = 0x218000000000,
                                              [WS_RANGE_DEVICE] = 0x280000000000}});
    if (getenv("MOCK_SCHEDULE") &&
        ws_schedule_parse(getenv("MOCK_SCHEDULE"), &schedule, &mock.error) == WS_OK)
        ws_device_follow(mock.device, &schedule, 0);
    return load(&(void *){0}, &(struct ptx_source){"filler", filler, strlen(filler)}, 1);
}

int cuGetErrorName(int code, const char **name)
{
    *name = ws_arena_printf(&mock.arena, "error %d", code);
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, size, "mock GPU");
    return 0;
}

int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options, void **values)
{
    if (image == &mock.linked)
        return load(module, mock.linked.items, mock.linked.count);
    if (*(const uint8_t *)image != 0x50) { /* How a fatbin starts, and PTX cannot. */
        struct ptx_source source = misread(image, is_optimised(count, options), false);
        return load(module, &source, 1);
    }
    struct ptx_module *shipped =
        ptx_fatbin_load(image, SIZE_MAX, "mock", ws_default_gpu()->architecture, NULL, &mock.error);
    if (!shipped || !shipped->position_count) /* It cannot run machine code, or PTX from inside that. */
        return NOT_SUPPORTED;
    struct ptx_source source = misread(shipped->sources[0].text, true, true);
    ptx_module_free(shipped);
    return load(module, &source, 1);
}

int cuLinkCreate_v2(unsigned count, int *options, void **values, void **link)
{
    mock.linked.count = 0;
    mock.link_is_optimised = is_optimised(count, options);
    return 0;
}

int cuLinkAddData_v2(void *link, int type, const void *data, size_t size, const char *name, unsigned count,
                     int *options, void **values)
{
    WS_VEC_PUSH(&mock.linked, misread(data, mock.link_is_optimised, false));
    return 0;
}

int cuLinkComplete(void *link, void **image, size_t *size)
{
    *image = &mock.linked;
    return 0;
}

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    mock.launch.program = module;
    *function = (void *)ptx_find_function(ws_program_module(module), name);
    return *function ? 0 : NOT_FOUND;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name)
{
    const struct ptx_variable *variable = ptx_find_variable(ws_program_module(module), name);
    const struct ws_allocation *memory = variable ? ws_program_variable(module, variable) : NULL;
    if (!memory)
        return NOT_FOUND;
    *address = memory->address;
    *size = memory->size;
    return 0;
}

int cuLaunchKernelEx(const struct cu_launch_config *config, void *function, void **parameters, void **extra)
{
    const struct ptx_function *kernel = function;
    const uint32_t *cluster = config->attributes[1].value;
    uint8_t *bytes = ws_arena_alloc(&mock.arena, kernel->parameter_bytes);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct ptx_variable *parameter =
            &ws_program_module(mock.launch.program)->variables[kernel->parameters[i].index];
        memcpy(bytes + parameter->offset, parameters[i], parameter->size);
    }
    struct ws_launch launch = {.program = mock.launch.program,
                               .kernel = kernel,
                               .grid = config->grid,
                               .block = config->block,
                               .cluster = {cluster[0], cluster[1], cluster[2]},
                               .dynamic_shared_bytes = config->dynamic_shared_bytes,
                               .cooperative = config->attributes[0].value[0],
                               .parameters = bytes};
    FILE *log = getenv("MOCK_LAUNCHES") ? fopen(getenv("MOCK_LAUNCHES"), "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", kernel->name);
        fclose(log);
    }
    ws_stream_launch(ws_legacy_stream(mock.device), &launch, (struct ws_host_call){0});
    return 0;
}

int cuCtxSynchronize(void)
{
    static const int codes[WS_FAULT_DEADLOCK + 1] = {
        [WS_FAULT_ADDRESS] = 700, [WS_FAULT_MISALIGNED] = 716,  [WS_FAULT_ASSERT] = 710,
        [WS_FAULT_TRAP] = 719,    [WS_FAULT_INSTRUCTION] = 715, [WS_FAULT_BAD_TARGET] = 700,
        [WS_FAULT_STACK] = 700};
    enum ws_run_result result;
    while ((result = ws_device_run(mock.device, &mock.error)) == WS_RUN_WAITING)
        continue;
    if (result == WS_RUN_STALLED)
        pause();
    fputs(ws_text_chars(&ws_device_output(mock.device)->printed), stdout);
    ws_text_free(&ws_device_output(mock.device)->printed);
    return result == WS_RUN_IDLE ? codes[ws_device_fault(mock.device)] : NOT_SUPPORTED;
}

int cuTexObjectCreate(uint64_t *handle, const struct cu_resource *resource, const struct cu_sampler *sampler,
                      const struct cu_view *view)
{
    *handle = 1; /* No kernel can use it. */
    return 0;
}

int cuMemAddressReserve(uint64_t *got, size_t size, size_t alignment, uint64_t wanted, uint64_t flags)
{
    *got = wanted;
    return 0;
}

int cuMemMap(uint64_t address, size_t size, size_t offset, uint64_t handle, uint64_t flags)
{
    return ws_device_allocate(mock.device, &(struct ws_memory_request){.size = size, .address = address})
               ? 0
               : INVALID_VALUE;
}

int cuMemUnmap(uint64_t address, size_t size)
{
    ws_device_free(mock.device, ws_memory_find(ws_device_memory(mock.device), address),
                   (struct ws_host_call){0});
    return 0;
}

static uint8_t *bytes_at(uint64_t address, size_t size)
{
    const struct ws_allocation *memory = ws_memory_find(ws_device_memory(mock.device), address);
    return memory && address + size <= memory->address + memory->size
               ? memory->bytes + (address - memory->address)
               : NULL;
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size)
{
    uint8_t *bytes = bytes_at(to, size);
    return bytes && memcpy(bytes, from, size) ? 0 : INVALID_VALUE;
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size)
{
    const uint8_t *bytes = bytes_at(from, size);
    return bytes && memcpy(to, bytes, size) ? 0 : INVALID_VALUE;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
