// Arrays, their copies, and the making of texture and surface objects.
#include <numeric>
#include <vector>

#include "scenario.h"

static const cudaChannelFormatDesc words = {32, 0, 0, 0, cudaChannelFormatKindUnsigned};

static cudaArray_t new_array(cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = words)
{
    cudaArray_t array = nullptr;
    MUST(cudaMalloc3DArray(&array, &format, extent, flags));
    return array;
}

static void print_info(cudaArray_t array)
{
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    MUST(cudaArrayGetInfo(&format, &extent, &flags, array));
    printf("%d %d %d %d %d, %zu %zu %zu, %u\n", format.x, format.y, format.z, format.w, format.f,
           extent.width, extent.height, extent.depth, flags);
}

static void print(const std::vector<int> &values)
{
    for (size_t i = 0; i < values.size(); i++)
        printf("%d%c", values[i], i + 1 < values.size() ? ' ' : '\n');
}

static void array_copies()
{
    std::vector<int> in(60), out(24);
    std::iota(in.begin(), in.end(), 100);
    cudaArray_t flat = new_array({6, 4}), twin = new_array({6, 4}), box = new_array({5, 4, 3});
    auto show = [&](cudaArray_t array) {
        MUST(cudaMemcpy2DFromArray(out.data(), 24, array, 0, 0, 24, 4, cudaMemcpyDeviceToHost));
        print(out);
    };
    MUST(cudaMemcpyToArray(flat, 0, 0, in.data(), 96, cudaMemcpyHostToDevice));
    MUST(cudaMemcpy2DToArrayAsync(flat, 4, 1, in.data() + 40, 20, 8, 2, cudaMemcpyHostToDevice));
    MUST(cudaMemcpyArrayToArray(twin, 0, 0, flat, 0, 0, 96));
    MUST(cudaMemcpyToArray(flat, 16, 1, in.data(), 40, cudaMemcpyHostToDevice));
    show(flat);
    MUST(cudaMemcpy2DArrayToArray(twin, 12, 2, flat, 0, 0, 12, 2));
    show(twin);
    MUST(cudaMemcpyFromArray(out.data(), twin, 20, 0, 36, cudaMemcpyDeviceToHost));
    print(out);

    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {in.data(), 20, 5, 4};
    copy.dstArray = box;
    copy.extent = {5, 4, 3};
    copy.kind = cudaMemcpyHostToDevice;
    MUST(cudaMemcpy3D(&copy));
    for (cudaPos to : {cudaPos{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {4, 0, 0}, {0, 2, 0}}) {
        std::fill(out.begin(), out.end(), 0);
        copy = {box, {1, 2, 1}, {}, nullptr, to, {out.data(), 16, 4, 3}, {3, 2, 2}, cudaMemcpyDeviceToHost};
        SHOW(cudaMemcpy3D(&copy));
        print(out);
    }
    for (cudaArray_t array : {flat, twin, box, (cudaArray_t) nullptr})
        MUST(cudaFreeArray(array));
}

static void batched_copies()
{
    std::vector<int> in(12), out(12);
    std::iota(in.begin(), in.end(), 1);
    int *first = device_array<int>(12), *second = device_array<int>(12);
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    void *to[] = {first + 8, first};
    const void *from[] = {in.data(), in.data() + 4};
    size_t sizes[] = {16, 28}, starts[] = {0, 1};
    cudaMemcpyAttributes attributes[] = {{cudaMemcpySrcAccessOrderDuringApiCall}, {cudaMemcpySrcAccessOrderAny}};
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, starts, 2, stream));
    cudaMemcpy3DPeerParms copy = {nullptr, {4}, {first, 16, 4, 3}, 0, nullptr, {}, {second, 12, 3, 3}, 0, {12, 3, 1}};
    SHOW(cudaMemcpy3DPeerAsync(&copy, stream));
    MUST(cudaMemcpy(out.data(), second, 48, cudaMemcpyDeviceToHost));
    print(out);

    copy.dstDevice = 99;
    SHOW(cudaMemcpy3DPeer(&copy));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, starts, 2, 0));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 0, attributes, starts, 0, stream));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, starts, 0, stream));
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, starts + 1, 1, stream));
    attributes[0].srcAccessOrder = cudaMemcpySrcAccessOrderInvalid;
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, starts, 2, stream));
}

static void array_shapes()
{
    print_info(new_array({7}));
    print_info(new_array({7, 0, 3}, cudaArrayLayered));
    print_info(new_array({4, 4, 12}, cudaArrayLayered | cudaArrayCubemap, cudaCreateChannelDescHalf4()));
    print_info(
        new_array({4, 4}, cudaArrayTextureGather, {8, 8, 0, 0, cudaChannelFormatKindSignedNormalized8X2}));
    for (unsigned flags : {0, cudaArrayLayered}) {
        cudaMipmappedArray_t mipmap;
        cudaArray_t level, again;
        MUST(cudaMallocMipmappedArray(&mipmap, &words, {13, 3, 40}, 4, flags));
        for (unsigned i = 0; i < 4; i++) {
            MUST(cudaGetMipmappedArrayLevel(&level, mipmap, i));
            print_info(level);
        }
        MUST(cudaGetMipmappedArrayLevel(&again, mipmap, 3));
        VALUE(again == level);
        MUST(cudaFreeMipmappedArray(mipmap));
    }
}

static void object_handles()
{
    cudaResourceDesc resource = {}, got;
    cudaTextureDesc sampler = {{cudaAddressModeMirror, cudaAddressModeBorder}}, sampler_got;
    resource.res.array.array = new_array({8, 8}, cudaArraySurfaceLoadStore);
    sampler.borderColor[1] = 2;
    sampler.normalizedCoords = 1;
    auto make = [&](bool is_surface) {
        unsigned long long handle;
        MUST(is_surface ? cudaCreateSurfaceObject(&handle, &resource)
                        : cudaCreateTextureObject(&handle, &resource, &sampler, nullptr));
        VALUE(handle);
        return handle;
    };
    unsigned long long first = make(false), surface = make(true), third = make(false), last = make(false);
    MUST(cudaDestroyTextureObject(first));
    MUST(cudaDestroyTextureObject(third));
    MUST(cudaGetTextureObjectTextureDesc(&sampler_got, last));
    printf("%d %d %d\n", sampler_got.addressMode[0], sampler_got.addressMode[1],
           sampler_got.normalizedCoords);
    MUST(cudaGetTextureObjectResourceDesc(&got, last));
    VALUE(got.res.array.array == resource.res.array.array);
    MUST(cudaGetSurfaceObjectResourceDesc(&got, surface));
    VALUE(got.res.array.array == resource.res.array.array);
    size_t most;
    MUST(cudaDeviceGetTexture1DLinearMaxWidth(&most, &words, 0));
    VALUE(most);
}

static cudaError_t allocate(cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = words)
{
    cudaArray_t array;
    return cudaMalloc3DArray(&array, &format, extent, flags);
}

static void bad_arrays()
{
    SHOW(allocate({0}));
    SHOW(allocate({4, 0, 4}));
    SHOW(allocate({4, 4}, cudaArrayLayered));
    SHOW(allocate({4, 5, 6}, cudaArrayCubemap));
    SHOW(allocate({4, 4, 12}, cudaArrayCubemap));
    SHOW(allocate({4, 4, 7}, cudaArrayCubemap | cudaArrayLayered));
    SHOW(allocate({4, 4, 4}, cudaArrayTextureGather));
    SHOW(allocate({4}, 1 << 12));
    SHOW(allocate({131073}));
    SHOW(allocate({4, 65537}));
    SHOW(allocate({4, 4, 2049}, cudaArrayLayered));
    SHOW(allocate({4}, 0, {8, 8, 8, 0, cudaChannelFormatKindUnsigned}));
    SHOW(allocate({4}, 0, {8, 16, 0, 0, cudaChannelFormatKindUnsigned}));
    SHOW(allocate({4}, 0, {8, 0, 0, 0, cudaChannelFormatKindFloat}));
    SHOW(allocate({4}, 0, {0, 0, 0, 0, cudaChannelFormatKindNone}));

    cudaMipmappedArray_t mipmap;
    cudaArray_t array = new_array({6, 4}), level;
    SHOW(cudaMallocMipmappedArray(&mipmap, &words, {8, 8}, 0));
    SHOW(cudaMallocMipmappedArray(&mipmap, &words, {8, 8}, 9));
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 3));
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 4));
    int host[64] = {};
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 28, 28, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 3, host, 24, 24, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 2, 0, host, 24, 4, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 24, 3, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 24, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 24, 24, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 24, 24, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 0, 0, host, 100, cudaMemcpyHostToDevice));
    cudaMemcpy3DParms copy = {nullptr, {}, {host, 24, 6, 4}, array, {}, {}, {6, 4, 2}, cudaMemcpyDefault};
    SHOW(cudaMemcpy3D(&copy));
    copy.extent.depth = 1;
    copy.dstPtr.ptr = host;
    SHOW(cudaMemcpy3D(&copy));
}

static void bad_objects()
{
    cudaResourceDesc resource = {};
    cudaTextureDesc sampler = {};
    cudaResourceViewDesc view = {cudaResViewFormatFloat1, 8, 8};
    unsigned long long handle;
    auto make = [&](const cudaResourceViewDesc *view = nullptr) {
        return cudaCreateTextureObject(&handle, &resource, &sampler, view);
    };
    SHOW(make());
    resource.res.array.array = new_array({8, 8});
    SHOW(cudaCreateSurfaceObject(&handle, &resource));
    SHOW(cudaCreateTextureObject(&handle, &resource, nullptr, nullptr));
    SHOW(make(&view));
    view.format = cudaResViewFormatFloat2;
    SHOW(make(&view));
    view = {cudaResViewFormatFloat1, 4, 8};
    SHOW(make(&view));
    sampler.filterMode = cudaFilterModeLinear;
    SHOW(make());
    sampler = {};
    sampler.readMode = cudaReadModeNormalizedFloat;
    SHOW(make());
    sampler = {{(cudaTextureAddressMode)7}};
    SHOW(make());
    sampler = {};

    int *memory = device_array<int>(1024);
    alignas(512) static int host[4];
    resource.resType = cudaResourceTypeLinear;
    auto linear = [&](void *start, size_t bytes) {
        return resource.res.linear = {start, words, bytes}, make();
    };
    SHOW(linear(memory + 1, 16));
    SHOW(linear(memory + 8, 16));
    SHOW(linear(memory + 128, 16));
    SHOW(linear(memory, 0));
    SHOW(linear(memory, 6));
    SHOW(linear(memory, 8192));
    SHOW(linear(nullptr, 16));
    SHOW(linear(host, 16));
    SHOW(cudaCreateSurfaceObject(&handle, &resource));
    resource.resType = cudaResourceTypePitch2D;
    auto pitched = [&](void *start, size_t width, size_t height, size_t pitch) {
        return resource.res.pitch2D = {start, words, width, height, pitch}, make();
    };
    SHOW(pitched(memory + 8, 8, 2, 32));
    SHOW(pitched(memory, 4, 2, 16));
    SHOW(pitched(memory, 9, 2, 32));
    SHOW(pitched(memory, 8, 0, 32));
    SHOW(pitched(memory, 8, 200, 32));
    SHOW(pitched(memory, 8, 2, 32));
    SHOW(cudaGetTextureObjectResourceViewDesc(&view, handle));
    SHOW(cudaDestroyTextureObject(handle));
    SHOW(cudaDestroyTextureObject(handle));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaDestroySurfaceObject(0));
}

SCENARIOS(SCENARIO(array_copies), SCENARIO(batched_copies), SCENARIO(array_shapes), SCENARIO(object_handles), SCENARIO(bad_arrays),
          SCENARIO(bad_objects))
