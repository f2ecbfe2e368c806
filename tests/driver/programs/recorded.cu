// Scenarios whose output was recorded on an H100. Those named bad_... make mistakes.
#include <thread>

#include "scenario.h"

static int number, other;
static unsigned flags;
static size_t size, offset;
static void *pointer;
static const char *text;
static CUdeviceptr address;
static CUcontext context;
static CUmodule module;
static CUlibrary library;
static CUfunction function;
static CUkernel handle;

static void error_texts()
{
    for (int code = 0; code < 1000; code++) {
        const char *name;
        if (cuGetErrorName((CUresult)code, &name) == CUDA_SUCCESS &&
            cuGetErrorString((CUresult)code, &text) == CUDA_SUCCESS)
            printf("%d %s %s\n", code, name, text);
    }
    SHOW(cuGetErrorString((CUresult)998, &text));
    VALUE(text == nullptr);
}

static void probes()
{
    SHOW(cuDriverGetVersion(&number));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuDeviceGetCount(&number));
    SHOW(cuInit(0));
    SHOW(cuCtxGetCurrent(&context));
    VALUE(context == nullptr);
    SHOW(cuCtxGetDevice(&number));
    SHOW(cuDeviceGetAttribute(&number, (CUdevice_attribute)9999, 0));
    SHOW(cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (CUdeviceptr)&number));
    start();
    SHOW(cuMemGetAddressRange(&address, &size, (CUdeviceptr)&number));
    SHOW(cuMemHostGetDevicePointer(&address, &number, 0));
    MUST(cuModuleLoadData(&module, kernels_ptx));
    SHOW(cuModuleGetGlobal(&address, &size, module, "absent"));
    SHOW(cuFuncGetParamInfo(kernel("add"), 2, &offset, &size));
}

static void devices()
{
    char name[64];
    CUuuid uuid;
    MUST(cuInit(0));
    SHOW(cuDeviceGetCount(&number));
    VALUE(number);
    SHOW(cuDeviceGetName(name, 7, 0));
    puts(name);
    SHOW(cuDeviceComputeCapability(&number, &other, 0));
    VALUE(number * 10 + other);
    SHOW(cuDeviceGetUuid(&uuid, 0));
    SHOW(cuDeviceGetPCIBusId(name, sizeof name, 0));
    SHOW(cuDeviceGetByPCIBusId(&number, name));
    SHOW(cuDeviceCanAccessPeer(&number, 0, 0));
    VALUE(number);
    for (int attribute : {1, 16, 75, 76, 97, 102, 103, 106, 115, 120, 122, 123, 127}) {
        MUST(cuDeviceGetAttribute(&number, (CUdevice_attribute)attribute, 0));
        printf("attribute %d: %d\n", attribute, number);
    }
}

static void show_primary()
{
    MUST(cuDevicePrimaryCtxGetState(0, &flags, &number));
    printf("primary: flags %u, active %d\n", flags, number);
}

static void contexts()
{
    CUcontext primary, first, second;
    MUST(cuInit(0));
    show_primary();
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
    SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
    show_primary();
    VALUE(current() == nullptr);
    SHOW(cuCtxCreate(&first, nullptr, CU_CTX_SCHED_BLOCKING_SYNC, 0));
    SHOW(cuCtxGetFlags(&flags));
    VALUE(flags);
    SHOW(cuCtxGetApiVersion(first, &flags));
    VALUE(flags);
    CUdeviceptr kept = zeros(4);
    SHOW(cuCtxCreate(&second, nullptr, 0, 0));
    CUdeviceptr lost = zeros(4);
    std::thread([] { VALUE(current() == nullptr); }).join();
    SHOW(cuCtxPushCurrent(primary));
    SHOW(cuCtxPopCurrent(&context));
    VALUE(context == primary && current() == second);
    SHOW(cuCtxDestroy(second));
    VALUE(current() == first);
    SHOW(cuMemGetAddressRange(&address, &size, kept));
    SHOW(cuMemGetAddressRange(&address, &size, lost));
    SHOW(cuCtxSetCurrent(nullptr));
    VALUE(current() == nullptr);
    SHOW(cuCtxDestroy(first));
    SHOW(cuDevicePrimaryCtxRelease(0));
    show_primary();
    SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    VALUE(context == primary);
}

static void bad_contexts()
{
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuInit(1));
    MUST(cuInit(0));
    SHOW(cuDeviceGet(&number, 1));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxSynchronize());
    SHOW(cuModuleLoadData(&module, kernels_ptx));
    SHOW(cuCtxPopCurrent(&context));
    SHOW(cuCtxPushCurrent(nullptr));
    SHOW(cuCtxDestroy(nullptr));
    SHOW(cuCtxCreate(&context, nullptr, 3, 0));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuCtxDestroy(start()));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuMemAlloc(&address, 4));
    MUST(cuCtxCreate(&context, nullptr, 0, 0));
    std::thread([] { MUST(cuCtxDestroy(context)); }).join();
    SHOW(cuMemAlloc(&address, 4));
}

static void show_pointer(const char *label, CUdeviceptr inside, CUdeviceptr base)
{
    printf("%s:", label);
    for (int attribute : {1, 2, 3, 4, 6, 8, 9, 10, 11, 12, 13, 14, 16}) {
        unsigned long long value = 0;
        CUresult result = cuPointerGetAttribute(&value, (CUpointer_attribute)attribute, inside);
        if (result != CUDA_SUCCESS)
            printf(" %d=E%d", attribute, result);
        else if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT)
            printf(" %d=%d", attribute, (CUcontext)value == current());
        else
            printf(" %d=%lld", attribute, attribute == 3 || attribute == 4 || attribute == 11 ? value - base : value);
    }
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                   CU_POINTER_ATTRIBUTE_HOST_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *answers[] = {&number, &other, &pointer, &address};
    MUST(cuPointerGetAttributes(4, asked, answers, inside));
    printf("; %d %d %d %d\n", number, other, pointer != nullptr, address != 0);
}

static void pointers()
{
    alignas(4096) static char own[4096];
    start();
    CUdeviceptr memory = zeros(1000);
    show_pointer("device", memory + 8, memory);
    MUST(cuMemAllocManaged(&memory, 1000, CU_MEM_ATTACH_GLOBAL));
    show_pointer("managed", memory + 8, memory);
    MUST(cuMemAllocHost((void **)&memory, 1000));
    show_pointer("pinned", memory + 8, memory);
    show_pointer("pageable", (CUdeviceptr)own + 8, (CUdeviceptr)own);
    MUST(cuMemHostRegister(own, sizeof own, 0));
    show_pointer("registered", (CUdeviceptr)own + 8, (CUdeviceptr)own);
}

static void copies()
{
    unsigned host[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, back[4] = {};
    CUstream stream;
    start();
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CUdeviceptr memory = zeros(64), rows;
    MUST(cuMemsetD32(memory, 0x01020304, 3));
    MUST(cuMemsetD16(memory + 8, 0x0506, 1));
    VALUE(word_at(memory + 4));
    VALUE(word_at(memory + 8));
    MUST(cuMemsetD2D32Async(memory, 16, 0x0708090a, 2, 3, stream));
    MUST(cuStreamSynchronize(stream));
    VALUE(word_at(memory + 36));
    VALUE(word_at(memory + 40));
    MUST(cuMemAllocPitch(&rows, &size, 16, 4, 4));
    VALUE(size);
    CUDA_MEMCPY2D in = {};
    in.srcMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = host, in.srcPitch = 16;
    in.dstMemoryType = CU_MEMORYTYPE_DEVICE, in.dstDevice = rows, in.dstPitch = size;
    in.WidthInBytes = 16, in.Height = 4;
    MUST(cuMemcpy2D(&in));
    CUDA_MEMCPY3D out = {};
    out.srcMemoryType = CU_MEMORYTYPE_UNIFIED, out.srcDevice = rows, out.srcPitch = size, out.srcHeight = 2;
    out.srcXInBytes = 4, out.srcY = 1;
    out.dstMemoryType = CU_MEMORYTYPE_HOST, out.dstHost = back, out.dstPitch = 8, out.dstHeight = 1;
    out.WidthInBytes = 8, out.Height = 1, out.Depth = 2;
    MUST(cuMemcpy3D(&out));
    printf("%u %u %u %u\n", back[0], back[1], back[2], back[3]);
    MUST(cuMemcpyDtoD(memory, rows + size, 4));
    MUST(cuMemcpy((CUdeviceptr)back, memory, 4));
    VALUE(back[0]);
}

static void bad_memory()
{
    start();
    CUdeviceptr memory = zeros(64);
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemAllocManaged(&address, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocHost(&pointer, 0));
    SHOW(cuMemAlloc(nullptr, 4));
    SHOW(cuMemAllocPitch(&address, &size, 16, 4, 3));
    SHOW(cuMemFree(0));
    SHOW(cuMemFree(memory + 4));
    SHOW(cuMemFreeHost(&number));
    SHOW(cuMemcpyHtoD(memory + 62, &number, 4));
    SHOW(cuMemcpyHtoD((CUdeviceptr)&other, &number, 4));
    SHOW(cuMemcpyDtoH(&other, (CUdeviceptr)&number, 4));
    SHOW(cuMemsetD32(memory + 2, 0, 1));
    SHOW(cuMemsetD32(memory, 0, 17));
    SHOW(cuMemsetD2D32(memory, 6, 0, 1, 2));
    SHOW(cuMemsetD2D8(memory, 4, 0, 8, 2));
    CUDA_MEMCPY2D copy = {};
    copy.srcDevice = copy.dstDevice = memory, copy.WidthInBytes = 16, copy.Height = 2;
    copy.srcPitch = copy.dstPitch = 16;
    SHOW(cuMemcpy2D(&copy));
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcPitch = 8;
    SHOW(cuMemcpy2D(&copy));
    SHOW(cuMemFree(memory));
    SHOW(cuMemFree(memory));
}

static void functions()
{
    start();
    for (const char *name : {"add", "bounded", "exact"}) {
        printf("%s:", name);
        for (int attribute = 0; attribute < CU_FUNC_ATTRIBUTE_MAX; attribute++) {
            MUST(cuFuncGetAttribute(&number, (CUfunction_attribute)attribute, kernel(name)));
            if (attribute != CU_FUNC_ATTRIBUTE_NUM_REGS)
                printf(" %d", number);
        }
        MUST(cuOccupancyMaxPotentialBlockSize(&number, &other, kernel(name), nullptr, 0, 0));
        printf("; %d blocks of %d\n", number, other);
    }
    function = kernel("add");
    MUST(cuOccupancyMaxPotentialBlockSize(&number, &other, function, [](int n) { return n * size_t{128}; }, 0, 500));
    printf("%d blocks of %d\n", number, other);
    MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 96, 20000));
    VALUE(number);
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100000));
    MUST(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel("add")));
    VALUE(number);
    MUST(cuFuncGetName(&text, function));
    MUST(cuFuncGetParamInfo(function, 1, &offset, &size));
    printf("%s %zu %zu\n", text, offset, size);
    MUST(cuFuncGetModule(&module, function));
    MUST(cuModuleGetFunctionCount(&flags, module));
    VALUE(flags);
    MUST(cuModuleGetGlobal(&address, &size, module, "table"));
    VALUE(size + word_at(address + 8));
}

static void launches()
{
    start();
    function = kernel("add");
    struct {
        CUdeviceptr words;
        unsigned amount;
    } packed = {zeros(16), 1};
    void *arguments[] = {&packed.words, &packed.amount};
    size = 12;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    SHOW(cuLaunchKernel(function, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
    SHOW(cuLaunchCooperativeKernel(function, 2, 1, 1, 4, 1, 1, 0, nullptr, arguments));
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    attribute.value.cooperative = 1;
    CUlaunchConfig config = {1, 2, 2, 4, 1, 1, 0, nullptr, &attribute, 1};
    SHOW(cuLaunchKernelEx(&config, function, arguments, nullptr));
    SHOW(cuLaunchKernel(kernel("exact"), 1, 1, 1, 64, 1, 1, 0, nullptr, nullptr, nullptr));
    VALUE(word_at(packed.words + 12));
}

static void bad_launches()
{
    start();
    function = kernel("add");
    CUdeviceptr packed[4] = {zeros(4096), 1};
    void *arguments[] = {&packed[0], &packed[1]};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    SHOW(cuLaunchKernel(function, 0, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1025, 1, 1, 0, nullptr, arguments, nullptr));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 50000, nullptr, arguments, nullptr));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    size = 12;
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
    for (size_t bytes : {0, 16}) {
        VALUE(size = bytes);
        SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    }
    SHOW(cuLaunchKernel(kernel("bounded"), 1, 1, 1, 256, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(kernel("exact"), 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchCooperativeKernel(function, 100000, 1, 1, 4, 1, 1, 0, nullptr, arguments));
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
    SHOW(cuFuncGetAttribute(&number, (CUfunction_attribute)99, function));
}

static void bad_address()
{
    start();
    SHOW(add(kernel("add"), 0, 1));
    SHOW(cuCtxSynchronize());
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuDeviceGetCount(&number));
}

static void libraries()
{
    MUST(cuInit(0));
    SHOW(cuLibraryLoadData(&library, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cuLibraryGetKernel(&handle, library, "add"));
    SHOW(cuKernelGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle, 0));
    start();
    MUST(cuLibraryGetKernelCount(&flags, library));
    VALUE(flags);
    MUST(cuLibraryGetGlobal(&address, &size, library, "bias"));
    MUST(cuMemsetD32(address, 1000, 1));
    MUST(cuLibraryGetManaged(&address, &size, library, "shared_with_host"));
    VALUE(*(unsigned *)address);
    CUdeviceptr words = zeros(16);
    SHOW(add((CUfunction)handle, words, 1));
    MUST(cuKernelGetFunction(&function, handle));
    SHOW(add(function, words, 2));
    MUST(cuLibraryGetModule(&module, library));
    MUST(cuModuleGetFunction(&function, module, "add"));
    SHOW(add(function, words, 4));
    VALUE(word_at(words));
    SHOW(cuLibraryUnload(library));
}

static const char caller_ptx[] = PTX_HEAD R"(
.extern .func (.reg .u32 r) twice(.reg .u32 a);
.visible .entry add(.param .u64 words, .param .u32 amount)
{
    .reg .u32 a;
    .reg .u64 p;
    ld.param.u64 p, [words];
    ld.param.u32 a, [amount];
    call (a), twice, (a);
    red.add.u32 [p], a;
})";
static const char callee_ptx[] = PTX_HEAD ".visible .func (.reg .u32 r) twice(.reg .u32 a) { add.u32 r, a, a; ret; }";

static CUresult link_in(CUlinkState state, const char *ptx)
{
    return cuLinkAddData(state, CU_JIT_INPUT_PTX, (void *)ptx, strlen(ptx) + 1, "part", 0, nullptr, nullptr);
}

static void linking()
{
    char log[256] = "stale";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUlinkState state;
    start();
    SHOW(cuLinkCreate(2, options, values, &state));
    SHOW(link_in(state, caller_ptx));
    SHOW(link_in(state, callee_ptx));
    SHOW(cuLinkComplete(state, &pointer, &size));
    printf("log \"%s\" of %zu bytes\n", log, (size_t)values[1]);
    void *copy = memcpy(malloc(size), pointer, size);
    SHOW(cuLinkDestroy(state));
    SHOW(cuModuleLoadData(&module, copy));
    MUST(cuModuleGetFunction(&function, module, "add"));
    MUST(add(function, address = zeros(4), 5));
    VALUE(word_at(address));
}

static void bad_modules()
{
    char log[256] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUlinkState state;
    start();
    SHOW(cuModuleLoadData(&module, nullptr));
    SHOW(cuModuleLoadData(&module, "neither PTX nor machine code"));
    SHOW(cuModuleLoadDataEx(&module, PTX_HEAD ".entry k() { add.u32 x, y; }", 2, options, values));
    VALUE(strlen(log) > 0 && (size_t)values[1] > 0);
    SHOW(cuModuleLoadData(&module, ".version 8.7\n.target sm_100\n.address_size 64\n.entry k() { ret; }"));
    SHOW(cuModuleLoadData(&module, caller_ptx));
    SHOW(cuModuleLoad(&module, "/absent.ptx"));
    MUST(cuModuleLoadData(&module, kernels_ptx));
    SHOW(cuModuleGetFunction(&function, module, "absent"));
    SHOW(cuModuleGetFunction(&function, nullptr, "add"));
    SHOW(cuModuleGetFunction(&function, module, nullptr));
    SHOW(cuModuleUnload(nullptr));
    MUST(cuLinkCreate(0, nullptr, nullptr, &state));
    SHOW(link_in(state, PTX_HEAD "nonsense"));
    MUST(cuLinkCreate(0, nullptr, nullptr, &state));
    SHOW(link_in(state, caller_ptx));
    SHOW(cuLinkComplete(state, &pointer, &size));
}

static CUmemAllocationProp on_device()
{
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    return properties;
}

static const CUmemAccessDesc read_write = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

// An exported allocation and its import are the same memory.
static void shared_mappings()
{
    const size_t page = 2 << 20;
    const CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemAllocationProp properties = on_device();
    CUmemGenericAllocationHandle original, imported;
    int file;
    start();
    MUST(cuMemAddressReserve(&address, 3 * page, 0, 0, 0));
    MUST(cuMemCreate(&original, page, &properties, 0));
    SHOW(cuMemExportToShareableHandle(&file, original, type, 0));
    properties.requestedHandleTypes = type;
    MUST(cuMemCreate(&original, page, &properties, 0));
    MUST(cuMemMap(address, page, 0, original, 0));
    MUST(cuMemSetAccess(address, page, &read_write, 1));
    MUST(cuMemsetD32(address, 5, 4));
    SHOW(cuMemExportToShareableHandle(&file, original, type, 0));
    SHOW(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)file, type));
    MUST(cuMemMap(address + 2 * page, page, 0, imported, 0));
    MUST(cuMemSetAccess(address + 2 * page, page, &read_write, 1));
    MUST(add(kernel("add"), address + 2 * page, 1));
    VALUE(word_at(address));
    MUST(cuMemUnmap(address, page));
    MUST(cuMemRelease(original));
    VALUE(word_at(address + 2 * page));
}

static void virtual_memory()
{
    CUmemAllocationProp properties = on_device();
    CUmemGenericAllocationHandle first, second;
    unsigned long long access;
    size_t page;
    start();
    MUST(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    VALUE(page);
    SHOW(cuMemAddressReserve(&address, 4 * page, 0, 0, 0));
    SHOW(cuMemCreate(&first, page, &properties, 0));
    SHOW(cuMemCreate(&second, page, &properties, 0));
    SHOW(cuMemMap(address, page, 0, first, 0));
    MUST(cuMemGetAccess(&access, &read_write.location, address));
    VALUE(access);
    SHOW(cuMemSetAccess(address, page, &read_write, 1));
    MUST(cuMemsetD32(address, 5, page / 4));
    SHOW(cuMemMap(address + page, page, 0, second, 0));
    SHOW(cuMemRelease(second));
    SHOW(cuMemSetAccess(address, 2 * page, &read_write, 1));
    MUST(cuMemsetD32(address + page - 4, 6, 3));
    MUST(add(kernel("add"), address + page - 8, 1));
    VALUE(word_at(address + page - 8));
    VALUE(word_at(address + page + 4));
    SHOW(cuMemUnmap(address, page));
    VALUE(word_at(address + page));
    SHOW(cuMemMap(address + 3 * page, page, 0, first, 0));
    SHOW(cuMemSetAccess(address + 3 * page, page, &read_write, 1));
    VALUE(word_at(address + 4 * page - 8));
    SHOW(cuMemUnmap(address + page, page));
    SHOW(cuMemUnmap(address + 3 * page, page));
    SHOW(cuMemRelease(first));
    SHOW(cuMemAddressFree(address, 4 * page));
}

static void bad_mappings()
{
    const size_t page = 2 << 20;
    CUmemAllocationProp properties = on_device();
    CUmemGenericAllocationHandle memory;
    start();
    SHOW(cuMemAddressReserve(&address, 1000, 0, 0, 0));
    SHOW(cuMemAddressReserve(&address, page, 3, 0, 0));
    SHOW(cuMemCreate(&memory, 4096, &properties, 0));
    MUST(cuMemAddressReserve(&address, 4 * page, 0, 0, 0));
    MUST(cuMemCreate(&memory, 2 * page, &properties, 0));
    SHOW(cuMemSetAccess(address, page, &read_write, 1));
    SHOW(cuMemMap(address, page, page, memory, 0));
    SHOW(cuMemMap(address, 3 * page, 0, memory, 0));
    SHOW(cuMemMap(address + 4096, 2 * page, 0, memory, 0));
    MUST(cuMemMap(address, 2 * page, 0, memory, 0));
    SHOW(cuMemMap(address, 2 * page, 0, memory, 0));
    SHOW(cuMemsetD8(address, 0, 4));
    SHOW(cuMemFree(address));
    SHOW(cuMemUnmap(address, page));
    SHOW(cuMemAddressFree(address, 4 * page));
    SHOW(cuMemAddressFree(address, page));
}

static void graphs()
{
    CUgraph graph;
    CUgraphExec executable;
    CUgraphNode fill, launch, copy;
    CUstream stream;
    unsigned amount = 1, *result;
    context = start();
    CUdeviceptr words = zeros(16);
    MUST(cuMemAllocHost((void **)&result, 4));
    MUST(cuStreamCreate(&stream, 0));
    MUST(cuGraphCreate(&graph, 0));
    CUDA_MEMSET_NODE_PARAMS filling = {words, 0, 1000, 4, 4, 1};
    SHOW(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, context));
    void *arguments[] = {&words, &amount};
    CUDA_KERNEL_NODE_PARAMS launching = {kernel("add"), 1, 1, 1, 4, 1, 1, 0, arguments};
    SHOW(cuGraphAddKernelNode(&launch, graph, &fill, 1, &launching));
    CUgraphNodeParams any = {CU_GRAPH_NODE_TYPE_MEMCPY};
    CUDA_MEMCPY3D &copying = any.memcpy.copyParams, told;
    any.memcpy.copyCtx = context;
    copying.srcMemoryType = CU_MEMORYTYPE_DEVICE, copying.srcDevice = words, copying.srcXInBytes = 4;
    copying.dstMemoryType = CU_MEMORYTYPE_HOST, copying.dstHost = result;
    copying.srcPitch = 16, copying.WidthInBytes = 4, copying.Height = copying.Depth = 1;
    SHOW(cuGraphAddNode(&copy, graph, &launch, nullptr, 1, &any));
    MUST(cuGraphMemcpyNodeGetParams(copy, &told));
    VALUE(told.srcXInBytes + told.WidthInBytes + (told.dstHost == result));
    SHOW(cuGraphInstantiate(&executable, graph, 0));
    amount = 2;
    SHOW(cuGraphExecKernelNodeSetParams(executable, launch, &launching));
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuStreamSynchronize(stream));
    VALUE(*result);

    SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    MUST(cuMemAllocAsync(&address, 16, stream));
    MUST(cuMemsetD16Async(address, 1, 8, stream));
    MUST(add(kernel("add"), address, 3, stream));
    MUST(cuMemcpyDtoHAsync(result, address, 4, stream));
    MUST(cuMemFreeAsync(address, stream));
    SHOW(cuStreamEndCapture(stream, &graph));
    MUST(cuGraphGetNodes(graph, nullptr, &size));
    MUST(cuGraphInstantiate(&executable, graph, 0));
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuStreamSynchronize(stream));
    printf("%zu nodes give %u\n", size, *result);
}

__global__ void sample(float *out, cudaTextureObject_t texture)
{
    *out = tex2D<float>(texture, 1.0f, 1.5f);
}

static void textures()
{
    const unsigned char texels[] = {0, 0, 0, 0, 255, 0, 0, 0};
    CUDA_ARRAY_DESCRIPTOR shape = {4, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    CUDA_TEXTURE_DESC sampler = {};
    CUtexObject texture;
    start();
    SHOW(cuArrayCreate(&resource.res.array.hArray, &shape));
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels, copy.srcPitch = 4;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = resource.res.array.hArray;
    copy.WidthInBytes = 4, copy.Height = 2;
    SHOW(cuMemcpy2D(&copy));
    MUST(cuArrayGetDescriptor(&(shape = {}), copy.dstArray));
    printf("%zu %zu %d %u\n", shape.Width, shape.Height, shape.Format, shape.NumChannels);
    sampler.filterMode = CU_TR_FILTER_MODE_LINEAR;
    SHOW(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
    float *out = (float *)zeros(4);
    sample<<<1, 1>>>(out, texture);
    printf("%.2f\n", fetch(out));
    SHOW(cuTexObjectDestroy(texture));
    SHOW(cuArrayDestroy(copy.dstArray));
}

static void show_lookup(const char *name, int version, cuuint64_t how)
{
    CUdriverProcAddressQueryResult status = (CUdriverProcAddressQueryResult)9;
    pointer = &status;
    CUresult result = cuGetProcAddress(name, &pointer, version, how, &status);
    printf("%s %d %d: %s, status %d, %s\n", name, version, (int)how, name_of(result), status,
           pointer ? "set" : "null");
}

static void lookups()
{
    show_lookup("cuMemAlloc", 13000, 0);
    show_lookup("cuMemAlloc", 1000, 0);
    show_lookup("cuMemAlloc", 99000, 0);
    show_lookup("cuMemAlloc_v2", 13000, 0);
    show_lookup("cuMemAlloc", 13000, 8);
    show_lookup("cuAbsent", 13000, 0);
    start();
    unsigned long long id, own, legacy;
    MUST(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
    MUST(cuStreamGetId(CU_STREAM_LEGACY, &legacy));
    for (cuuint64_t how : {0, 1, 2}) {
        MUST(cuGetProcAddress("cuStreamGetId", &pointer, 13000, how, nullptr));
        MUST(((decltype(&cuStreamGetId))pointer)(nullptr, &id));
        printf("%d: legacy %d, own %d\n", (int)how, id == legacy, id == own);
    }
    MUST(cuGetProcAddress("cuCtxCreate", &pointer, 11000, 0, nullptr));
    SHOW(((CUresult(*)(CUcontext *, unsigned, CUdevice))pointer)(&context, CU_CTX_SCHED_YIELD, 0));
    MUST(cuCtxGetFlags(&flags));
    VALUE(flags);
    cudaDriverEntryPointQueryResult status;
    VALUE(cudaGetDriverEntryPointByVersion("cuDeviceGetCount", &pointer, 12000, cudaEnableDefault, &status));
    SHOW(((decltype(&cuDeviceGetCount))pointer)(&number));
    VALUE(cudaGetDriverEntryPointByVersion("cuAbsent", &pointer, 12000, cudaEnableDefault, &status));
    VALUE(status);
}

__global__ void triple(unsigned *words, unsigned)
{
    words[threadIdx.x] *= 3;
}

static void mixed()
{
    unsigned *words, amount = 2;
    MUST(cudaMalloc(&words, 16));
    CUcontext primary = current();
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    VALUE(context == primary);
    MUST(cuDevicePrimaryCtxRelease(0));
    show_primary();
    cudaStream_t stream;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(cuStreamGetCtx(stream, &context));
    VALUE(context == primary);
    MUST(cuMemsetD32Async((CUdeviceptr)words, 1, 4, stream));
    MUST(add(kernel("add"), (CUdeviceptr)words, 1, stream));
    triple<<<1, 4, 0, stream>>>(words, 0);
    MUST(cudaGetFuncBySymbol(&function, (const void *)triple));
    MUST(add(function, (CUdeviceptr)words, 0, stream));
    void *arguments[] = {&words, &amount};
    cudaLibrary_t loaded;
    cudaKernel_t found;
    MUST(cudaLibraryLoadData(&loaded, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    MUST(cudaLibraryGetKernel(&found, loaded, "add"));
    MUST(cudaLaunchKernel((const void *)found, 1, 4, arguments, 0, stream));
    MUST(cuStreamSynchronize(stream));
    VALUE(word_at((CUdeviceptr)words));
    MUST(cudaLibraryUnload(loaded));
    MUST(cudaDeviceReset());
    show_primary();
    VALUE(current() == primary);
    std::thread([=] {
        MUST(cudaSetDevice(0));
        VALUE(current() == primary);
    }).join();
    show_primary();
}

SCENARIOS(SCENARIO(error_texts), SCENARIO(probes), SCENARIO(devices), SCENARIO(contexts),
          SCENARIO(bad_contexts), SCENARIO(pointers), SCENARIO(copies), SCENARIO(bad_memory),
          SCENARIO(functions), SCENARIO(launches), SCENARIO(bad_launches), SCENARIO(bad_address),
          SCENARIO(libraries), SCENARIO(linking), SCENARIO(bad_modules), SCENARIO(virtual_memory), SCENARIO(shared_mappings),
          SCENARIO(bad_mappings), SCENARIO(graphs), SCENARIO(textures), SCENARIO(lookups), SCENARIO(mixed))
