// Pools, host functions and launch attributes.
#include <atomic>
#include <mutex>
#include <thread>

#include "graph_shape.h"
#include "sharing.h"

__global__ void store(int *cell, int value)
{
    *cell = value;
}

__global__ void await(volatile int *flag, int *cell)
{
    for (int tries = 0; !*flag && tries < 1 << 24; tries++) {
    }
    *cell = *flag;
}

__global__ void fail()
{
    __trap();
}

__global__ void any_cluster()
{
}
__global__ void __cluster_dims__(2, 1, 1) pair_cluster()
{
}

static void print_pool(cudaMemPool_t pool)
{
    for (int attribute = 1; attribute <= 8; attribute++) {
        uint64_t value = 0;
        MUST(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, &value));
        printf("%llu%c", (unsigned long long)value, attribute < 8 ? ' ' : '\n');
    }
}

static void pools()
{
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaEvent_t event = new_event();
    cudaMemPool_t standard, own, current;
    cudaMemPoolProps properties = {
        cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice}};
    int *a, *b;
    uint64_t threshold = UINT64_MAX, zero = 0;
    MUST(cudaDeviceGetDefaultMemPool(&standard, 0));
    print_pool(standard);
    MUST(cudaMallocAsync(&a, 1000, stream));
    MUST(cudaMallocAsync(&b, 40 << 20, stream));
    print_pool(standard);
    MUST(cudaEventRecord(event, stream));
    MUST(cudaStreamWaitEvent(other, event));
    store<<<1, 1, 0, other>>>(a, 1);
    MUST(cudaFreeAsync(a, other));
    MUST(cudaFreeAsync(b, other));
    MUST(cudaStreamSynchronize(other));
    print_pool(standard);

    MUST(cudaMemPoolCreate(&own, &properties));
    MUST(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
    MUST(cudaDeviceSetMemPool(0, own));
    MUST(cudaMallocAsync(&a, 4096, stream));
    MUST(cudaMallocFromPoolAsync(&b, 512, own, stream));
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaFreeAsync(a, stream));
    MUST(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &zero));
    print_pool(own);
    MUST(cudaFreeAsync(b, stream));
    MUST(cudaStreamSynchronize(stream));
    print_pool(own);
    MUST(cudaMemPoolTrimTo(own, 0));
    print_pool(own);
    cudaMemAccessFlags access;
    MUST(cudaMemPoolGetAccess(&access, own, &properties.location));
    VALUE(access);
    MUST(cudaMemPoolDestroy(own));
    MUST(cudaDeviceGetMemPool(&current, 0));
    VALUE(current == standard);
}

static void bad_pools()
{
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {};
    uint64_t one = 1;
    void *memory;
    SHOW(cudaMemPoolCreate(&pool, &properties));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 9));
    MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &one));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &one));
    SHOW(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)99, &one));
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice}, cudaMemAccessFlagsProtNone};
    SHOW(cudaMemPoolSetAccess(pool, &access, 1));
    SHOW(cudaMallocFromPoolAsync(&memory, 4, nullptr, 0));
    properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice}};
    properties.maxSize = 64 << 20;
    MUST(cudaMemPoolCreate(&pool, &properties));
    SHOW(cudaMallocFromPoolAsync(&memory, 65 << 20, pool, 0));
}

static void host_functions()
{
    static std::mutex gate;
    static std::thread::id runner;
    cudaStream_t stream = new_stream(), other = new_stream();
    int *cells;
    MUST(cudaMallocHost(&cells, 2 * sizeof(int)));
    // Loading a kernel waits for the device, so both are loaded first.
    store<<<1, 1, 0, stream>>>(cells + 1, 1);
    await<<<1, 1, 0, stream>>>(cells + 1, cells);
    store<<<1, 1, 0, stream>>>(cells, 0);
    MUST(cudaDeviceSynchronize());

    gate.lock();
    MUST(cudaLaunchHostFunc(
        stream,
        [](void *) {
            std::lock_guard hold(gate);
            runner = std::this_thread::get_id();
        },
        nullptr));
    store<<<1, 1, 0, stream>>>(cells, 1);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamSynchronize(other));
    VALUE(cells[0]);
    gate.unlock();
    SHOW(cudaStreamSynchronize(stream));
    VALUE(cells[0]);
    VALUE(runner == std::this_thread::get_id());

    cells[0] = 0;
    await<<<1, 1, 0, stream>>>(cells, cells + 1);
    MUST(cudaLaunchHostFunc(
        stream, [](void *p) { printf("after the poll: %d\n", *(int *)p); }, cells + 1));
    *(volatile int *)cells = 7;
    MUST(cudaDeviceSynchronize());

    static std::atomic<int> calls;
    for (int i = 0; i < 3; i++)
        MUST(cudaStreamAddCallback(
            stream, [](cudaStream_t, cudaError_t, void *) { calls++; }, nullptr, 0));
    while (calls < 3)
        std::this_thread::yield();
    MUST(cudaDeviceSynchronize());
}

static void bad_host_functions()
{
    cudaStream_t stream = new_stream();
    MUST(cudaLaunchHostFunc(
        stream,
        [](void *) {
            void *memory;
            int device;
            cudaEvent_t event;
            SHOW(cudaGetDevice(&device));
            SHOW(cudaMalloc(&memory, 4));
            SHOW(cudaEventCreate(&event));
            SHOW(cudaStreamQuery(0));
        },
        nullptr));
    MUST(cudaStreamSynchronize(stream));
    static std::atomic<int> status{-1};
    fail<<<1, 1, 0, stream>>>();
    cudaLaunchHostFunc(
        stream, [](void *) { printf("a host function ran after the fault\n"); }, nullptr);
    if (cudaStreamAddCallback(
            stream, [](cudaStream_t, cudaError_t error, void *) { status = error; }, nullptr, 0))
        status = cudaErrorLaunchFailure;
    cudaStreamSynchronize(stream);
    for (int tries = 0; status < 0 && tries < 200; tries++)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    VALUE(status);
}

struct Config : cudaLaunchConfig_t {
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    Config(unsigned grid, unsigned cluster, unsigned threads = 32, size_t shared = 0)
        : cudaLaunchConfig_t{grid, threads, shared, 0, &attribute, cluster != 0}
    {
        attribute.val.clusterDim = {cluster, 1, 1};
    }
};

static cudaError_t launch(void (*kernel)(), const Config &config)
{
    return cudaLaunchKernelEx(&config, kernel);
}

static void print_cluster_attributes(void (*kernel)())
{
    cudaFuncAttributes a;
    MUST(cudaFuncGetAttributes(&a, kernel));
    printf("%d %d %d %d %d %d\n", a.clusterDimMustBeSet, a.requiredClusterWidth, a.requiredClusterHeight,
           a.requiredClusterDepth, a.clusterSchedulingPolicyPreference, a.nonPortableClusterSizeAllowed);
}

static void print_largest_cluster(void (*kernel)(), const Config &config)
{
    int size = -1;
    cudaError_t error = cudaOccupancyMaxPotentialClusterSize(&size, kernel, &config);
    printf("largest: %d %d\n", error, size);
}

static void cluster_launches()
{
    int count;
    SHOW(launch(any_cluster, {8, 8}));
    SHOW(launch(any_cluster, {6, 3}));
    SHOW(launch(any_cluster, {5, 2}));
    SHOW(launch(any_cluster, {16, 16}));
    SHOW(launch(pair_cluster, {4, 0}));
    SHOW(launch(pair_cluster, {4, 2}));
    SHOW(launch(pair_cluster, {4, 4}));
    SHOW(launch(pair_cluster, {3, 0}));
    Config none{4, 0}, empty{4, 1}, large{16, 16};
    empty.attribute.val.clusterDim = {0, 0, 0};
    SHOW(launch(any_cluster, empty));
    empty.attribute.val.clusterDim = {2, 0, 1};
    SHOW(launch(any_cluster, empty));
    empty.attribute.id = (cudaLaunchAttributeID)99;
    SHOW(launch(any_cluster, empty));
    SHOW(cudaOccupancyMaxActiveClusters(&count, any_cluster, &none));
    SHOW(cudaOccupancyMaxActiveClusters(&count, any_cluster, &large));
    print_cluster_attributes(any_cluster);
    print_cluster_attributes(pair_cluster);
    print_largest_cluster(any_cluster, {64, 0});
    print_largest_cluster(any_cluster, {3, 0});
    print_largest_cluster(pair_cluster, {64, 0});
    MUST(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    print_largest_cluster(any_cluster, {64, 0});
    SHOW(launch(any_cluster, {16, 16}));
    SHOW(launch(any_cluster, {32, 32}));
    SHOW(cudaFuncSetAttribute(pair_cluster, cudaFuncAttributeRequiredClusterWidth, 4));
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeClusterDimMustBeSet, 1));
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterWidth, 4));
    SHOW(launch(any_cluster, {4, 0}));
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterHeight, 1));
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeRequiredClusterDepth, 1));
    print_cluster_attributes(any_cluster);
    SHOW(launch(any_cluster, {4, 0}));
    SHOW(launch(any_cluster, {2, 0}));
    SHOW(launch(any_cluster, {4, 2}));
    MUST(cudaDeviceSynchronize());
}

static void cluster_occupancy()
{
    MUST(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    MUST(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10));
    for (auto [threads, shared] : {std::pair{128, 200 << 10}, {1024, 0}, {512, 0}, {256, 0}, {32, 0}}) {
        for (unsigned size = 1; size <= 16; size++) {
            int count = -1;
            Config config(size, size, threads, shared);
            MUST(cudaOccupancyMaxActiveClusters(&count, any_cluster, &config));
            printf("%d%c", count, size < 16 ? ' ' : '\n');
        }
    }
}

static void launch_attributes()
{
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaEvent_t event;
    int *cell = device_array<int>(1);
    MUST(cudaDeviceSynchronize());
    MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    cudaLaunchAttribute attributes[4] = {{cudaLaunchAttributePriority},
                                         {cudaLaunchAttributeProgrammaticStreamSerialization},
                                         {cudaLaunchAttributeMemSyncDomain},
                                         {cudaLaunchAttributeLaunchCompletionEvent}};
    attributes[1].val.programmaticStreamSerializationAllowed = 1;
    attributes[3].val.launchCompletionEvent.event = event;
    cudaLaunchConfig_t config = {1, 1, 0, stream, attributes, 4};
    SHOW(cudaLaunchKernelEx(&config, store, cell, 4));
    SHOW(cudaEventSynchronize(event));
    MUST(cudaStreamSynchronize(stream));
    VALUE(fetch(cell));

    cudaStreamAttrValue value = {}, got = {};
    value.accessPolicyWindow = {cell, 4, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    SHOW(cudaStreamCopyAttributes(other, stream));
    SHOW(cudaStreamGetAttribute(other, cudaStreamAttributeAccessPolicyWindow, &got));
    VALUE(got.accessPolicyWindow.num_bytes);
    SHOW(cudaStreamGetAttribute(other, cudaStreamAttributeSynchronizationPolicy, &got));
    VALUE(got.syncPolicy);
    SHOW(cudaCtxResetPersistingL2Cache());
}

static void device_choices()
{
    char bus[32];
    int device = -1, valid[] = {0, 99};
    MUST(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    SHOW(cudaDeviceGetByPCIBusId(&device, bus));
    VALUE(device);
    SHOW(cudaDeviceGetByPCIBusId(&device, "ffff:ff:1f.0"));
    SHOW(cudaDeviceGetByPCIBusId(&device, "none"));
    SHOW(cudaSetValidDevices(valid, 1));
    SHOW(cudaSetValidDevices(nullptr, 0));
    SHOW(cudaSetValidDevices(valid + 1, 1));
    SHOW(cudaDeviceGetP2PAttribute(&device, cudaDevP2PAttrAccessSupported, 0, 0));
}

SCENARIOS(SCENARIO(sharing), Scenario{"guest", guest}, SCENARIO(device_choices), SCENARIO(pools), SCENARIO(bad_pools), SCENARIO(host_functions), SCENARIO(bad_host_functions),
          SCENARIO(cluster_launches), SCENARIO(cluster_occupancy), SCENARIO(launch_attributes))
