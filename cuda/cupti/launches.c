/* Counts the program's launches, and saves those that are selected before the driver sees them. */
#include <inttypes.h>

#include "base/demangle.h"
#include "cuda/cupti/harvest.h"
#include "tools/capsule/courier.h"
#include "tools/names.h"
#include "tools/selection.h"

enum { CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4 };
enum { CU_LAUNCH_PARAM_BUFFER_POINTER = 1, CU_LAUNCH_PARAM_BUFFER_SIZE = 2 };
enum { CU_STREAM_PER_THREAD = 2, CU_STREAM_CAPTURE_MODE_RELAXED = 2 };

enum { MOST_REFUSALS = 5 };

enum form { PLAIN, COOPERATIVE, EXTENDED };

/* The arguments of cuLaunchKernel. Those of a cooperative launch end before `extra`. */
struct request {
    void *function;
    struct ws_dim3 grid, block;
    uint32_t shared_bytes;
    void *stream;
    void *const *parameters, *const *extra;
};

struct extended_request {
    const struct cu_launch_config *config;
    void *function;
    void *const *parameters, *const *extra;
};

static _Thread_local bool is_counted; /* The launch in progress. */

static struct request read_extended(const struct extended_request *given, struct ws_capsule_launch *launch)
{
    const struct cu_launch_config *config = given->config;
    if (!config)
        return (struct request){0};
    for (uint32_t i = 0; config->attrs && i < config->numAttrs; i++) {
        const struct cuda_launch_attribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch->cooperative = (uint32_t)attribute->val[0];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(&launch->cluster, attribute->val, sizeof launch->cluster);
    }
    return (struct request){.function = given->function,
                            .grid = config->gridDim,
                            .block = config->blockDim,
                            .shared_bytes = config->sharedMemBytes,
                            .stream = (void *)config->hStream,
                            .parameters = given->parameters,
                            .extra = given->extra};
}

static struct request read_request(const struct ws_seen_call *call, struct ws_capsule_launch *launch)
{
    struct request request = {0};
    launch->cooperative = call->variant == COOPERATIVE;
    if (call->variant == EXTENDED)
        request = read_extended(call->call->arguments, launch);
    else
        memcpy(&request, call->call->arguments,
               launch->cooperative ? offsetof(struct request, extra) : sizeof request);
    if (!request.stream && ws_ends_with(call->call->name, "_ptsz"))
        request.stream = (void *)CU_STREAM_PER_THREAD;
    launch->kernel = call->call->symbol;
    launch->grid = request.grid;
    launch->block = request.block;
    launch->dynamic_shared_bytes = request.shared_bytes;
    return request;
}

static bool is_selected(struct ws_observer_state *state, const struct ws_capsule_launch *launch)
{
    enum { UNKNOWN, CHOSEN, LEFT_OUT };
    const struct ws_settings *settings = &state->uplink.settings;
    if (!launch->kernel || !ws_selects_number(settings, launch->number))
        return false;
    uint64_t *verdict = ws_map_at(&state->verdicts, ws_hash_text(0, launch->kernel));
    if (*verdict == UNKNOWN) {
        struct ws_arena arena = {0};
        *verdict = ws_selects_kernel(settings, ws_demangle(&arena, launch->kernel), launch->kernel)
                       ? CHOSEN
                       : LEFT_OUT;
        ws_arena_free(&arena);
    }
    return *verdict == CHOSEN;
}

/* The program passes the address of each parameter, or one buffer that holds them all. */
static enum ws_status read_parameters(struct ws_harvest *harvest, const struct request *request,
                                      struct ws_error *error)
{
    struct ws_capsule_launch *launch = &harvest->capsule.launch;
    const struct ptx_function *kernel = ptx_find_kernel(harvest->module, launch->kernel);
    if (!kernel)
        return ws_fail(error, WS_UNSUPPORTED, "the PTX of its module does not have it");
    uint8_t *bytes = ws_arena_alloc(&harvest->capsule.arena, kernel->parameter_bytes);
    launch->parameters = bytes;
    launch->parameter_bytes = kernel->parameter_bytes;
    for (uint32_t i = 0; request->parameters && i < kernel->parameter_count; i++) {
        const struct ptx_variable *parameter = &harvest->module->variables[kernel->parameters[i].index];
        memcpy(bytes + parameter->offset, request->parameters[i], parameter->size);
    }
    const void *buffer = NULL;
    size_t size = 0;
    for (void *const *pair = request->extra; pair && pair[0]; pair += 2) {
        buffer = (uintptr_t)pair[0] == CU_LAUNCH_PARAM_BUFFER_POINTER ? pair[1] : buffer;
        size = (uintptr_t)pair[0] == CU_LAUNCH_PARAM_BUFFER_SIZE ? *(const size_t *)pair[1] : size;
    }
    if (buffer)
        memcpy(bytes, buffer, WS_MIN(size, kernel->parameter_bytes));
    return WS_OK;
}

static uint32_t attribute_of(const struct ws_vendor *vendor, void *function, int attribute)
{
    int value = 0;
    return vendor->cuFuncGetAttribute(&value, attribute, function) == 0 ? value : 0;
}

/* The handle is of a function in a module, or of a kernel in a library. */
static enum ws_status find_code(struct ws_harvest *harvest, void *handle, struct ws_error *error)
{
    const struct ws_vendor *vendor = &harvest->state->vendor;
    struct ws_capsule_launch *launch = &harvest->capsule.launch;
    void *library = NULL, *function = handle;
    if (vendor->cuFuncGetModule(&harvest->loaded_module, function) != 0 &&
        (vendor->cuKernelGetLibrary(&library, handle) != 0 ||
         vendor->cuKernelGetFunction(&function, handle) != 0 ||
         vendor->cuFuncGetModule(&harvest->loaded_module, function) != 0))
        return ws_fail(error, WS_UNSUPPORTED, "the driver does not say which module it is in");
    launch->allows_large_clusters =
        attribute_of(vendor, function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
    if (!launch->cluster.x)
        launch->cluster =
            (struct ws_dim3){attribute_of(vendor, function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                             attribute_of(vendor, function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                             attribute_of(vendor, function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
    harvest->module = ws_seen_module(harvest->state, library, harvest->loaded_module, error);
    return harvest->module ? WS_OK : error->status;
}

/* Only for the launch's own stream, which holds all that it may rely on. A kernel in another stream may be
 * waiting for this very launch, and earlier work for another thread, so the lock is let go. */
static enum ws_status wait_for_stream(struct ws_harvest *harvest, struct ws_error *error)
{
    struct ws_observer_state *state = harvest->state;
    pthread_mutex_unlock(&state->lock);
    int code = state->vendor.cuStreamSynchronize(harvest->stream);
    pthread_mutex_lock(&state->lock);
    return code ? ws_fail(error, WS_BAD_INPUT, "earlier work has failed with %s",
                          ws_vendor_error_name(&state->vendor, code))
                : WS_OK;
}

static void save(struct ws_harvest *harvest, const struct ws_seen_call *call, const char *path)
{
    struct ws_uplink *uplink = &harvest->state->uplink;
    struct ws_error error;
    harvest->capsule.launch.launched_at = ws_harvest_add_call(harvest, ws_seen_call_site(call));
    ws_harvest_take(harvest, call->call->context);
    if (ws_courier_save(uplink, &harvest->capsule, harvest->module, path, &error) == WS_OK)
        ws_courier_announce(uplink, &harvest->capsule, path, &harvest->state->said);
    else
        ws_uplink_tell(uplink, &(struct ws_message){.type = WS_MESSAGE_FAILURE, .error = &error});
}

/* A framework has hundreds of kernels with no PTX. */
static void refuse(struct ws_observer_state *state, const char *kernel, const struct ws_error *error)
{
    if (state->refusals < MOST_REFUSALS)
        state->refusals += ws_observer_remark(state, "cannot capture `%s`: %s%s%s", kernel, error->message,
                                              error->help[0] ? "; " : "", error->help);
    if (state->refusals == MOST_REFUSALS)
        ws_observer_remark(state, "further kernels that cannot be captured are not listed");
}

static void capture(struct ws_harvest *harvest, const struct ws_seen_call *call,
                    const struct request *request)
{
    struct ws_observer_state *state = harvest->state;
    const struct ws_capsule_launch *launch = &harvest->capsule.launch;
    const char *name = ws_demangle(&harvest->capsule.arena, launch->kernel), *path = NULL;
    struct ws_error error = {0};
    if (find_code(harvest, request->function, &error) == WS_OK &&
        read_parameters(harvest, request, &error) == WS_OK)
        path = ws_courier_ask(&state->uplink, name, launch->number);
    if (path && wait_for_stream(harvest, &error) == WS_OK)
        save(harvest, call, path);
    if (error.status != WS_OK)
        refuse(state, ws_name_parts(&harvest->capsule.arena, name).qualified, &error);
}

static void before_launch(const struct ws_seen_call *call)
{
    struct ws_observer_state *state = call->state;
    struct ws_harvest harvest = {.state = state, .capsule.launch.number = state->launches};
    struct request request = read_request(call, &harvest.capsule.launch);
    int is_for_graph = 0, mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (state->has_graphs)
        state->vendor.cuStreamIsCapturing(request.stream, &is_for_graph);
    is_counted = !is_for_graph;
    state->launches += is_counted;
    if (!is_counted || !is_selected(state, &harvest.capsule.launch))
        return;
    harvest.stream = request.stream;
    /* Otherwise our calls would spoil a graph that is being recorded. */
    state->vendor.cuThreadExchangeStreamCaptureMode(&mode);
    capture(&harvest, call, &request);
    state->vendor.cuThreadExchangeStreamCaptureMode(&mode);
    ws_capsule_free(&harvest.capsule);
}

/* The simulator gives no number to a launch that is refused either. */
static void after_refusal(const struct ws_seen_call *call)
{
    call->state->launches -= is_counted;
}

static void before_recording(const struct ws_seen_call *call)
{
    call->state->has_graphs = true;
}

static void before_graph(const struct ws_seen_call *call)
{
    ws_observer_remark(call->state, "the kernels of a CUDA graph are neither counted nor captured");
}

const struct ws_hook ws_launch_hooks[] = {
    {"cuLaunchKernel", NULL, PLAIN, before_launch, after_refusal},
    {"cuLaunchCooperativeKernel", NULL, COOPERATIVE, before_launch, after_refusal},
    {"cuLaunchKernelEx", NULL, EXTENDED, before_launch, after_refusal},
    {"cuStreamBeginCapture_v2", .before = before_recording},
    {"cuStreamBeginCaptureToGraph", .before = before_recording},
    {"cuGraphLaunch", .before = before_graph},
    {0},
};
