// Textures and surfaces: their values, and their bugs beside repaired twins.
#include "fetches.h"

template <typename T, cudaSurfaceBoundaryMode mode>
__device__ T access_surface(Form form, cudaSurfaceObject_t surface, int x, int y, int z, T value, bool writes)
{
    x *= (int)sizeof(T);
    if (form == LINE)
        writes ? surf1Dwrite(value, surface, x, mode) : surf1Dread(&value, surface, x, mode);
    if (form == PLANE)
        writes ? surf2Dwrite(value, surface, x, y, mode) : surf2Dread(&value, surface, x, y, mode);
    if (form == BOX)
        writes ? surf3Dwrite(value, surface, x, y, z, mode) : surf3Dread(&value, surface, x, y, z, mode);
    if (form == LINES)
        writes ? surf1DLayeredwrite(value, surface, x, z, mode) : surf1DLayeredread(&value, surface, x, z, mode);
    if (form == PLANES)
        writes ? surf2DLayeredwrite(value, surface, x, y, z, mode)
               : surf2DLayeredread(&value, surface, x, y, z, mode);
    if (form == CUBE)
        writes ? surfCubemapwrite(value, surface, x, y, z, mode) : surfCubemapread(&value, surface, x, y, z, mode);
    return value;
}

// One thread, so that clamped writes have an order.
template <typename T, cudaSurfaceBoundaryMode mode>
__global__ void walk_surface(Form form, cudaSurfaceObject_t surface, const int4 *places, T *values, int count)
{
    for (int i = 0; i < count; i++) {
        int4 at = places[i];
        values[i] = access_surface<T, mode>(form, surface, at.x, at.y, at.z, values[i], at.w);
    }
}

template <typename T> static T *upload(const void *host, size_t count)
{
    T *array = device_array<T>(count);
    MUST(cudaMemcpy(array, host, count * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

static void add_contents(Digest &digest, const cudaResourceDesc &resource)
{
    Contents contents(resource.res.array.array);
    contents.copy(cudaMemcpyDeviceToHost);
    digest.add(contents.words.data(), contents.words.size());
}

template <typename T, cudaSurfaceBoundaryMode mode> static void try_surface(const Shape &shape, const char *name)
{
    const int count = 64;
    cudaResourceDesc resource =
        random_array(cudaCreateChannelDesc<T>(), shape.extent, shape.flags | cudaArraySurfaceLoadStore);
    std::vector<uint32_t> words = random_texels(one_word, count * sizeof(T));
    T *values = upload<T>(words.data(), count);
    for (int writes : {1, 0}) {
        int4 places[count];
        for (int4 &at : places)
            at = {(int)(random_bits() % 8) - 2, (int)(random_bits() % 6) - 1, (int)(random_bits() % 8), writes};
        walk_surface<T, mode><<<1, 1>>>(shape.form, new_surface(resource), upload<int4>(places, count), values, count);
    }
    MUST(cudaMemcpy(words.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
    Digest digest;
    digest.add(words.data(), words.size());
    add_contents(digest, resource);
    digest.print(shape.name, name);
}

__global__ void reduce_surface(cudaSurfaceObject_t surface)
{
    int x = threadIdx.x % 5 * 4, value = (int)(threadIdx.x * 0x9e3779b9);
    asm volatile("sured.b.add.2d.u32.zero [%0, {%1, %2}], %3;" ::"l"(surface), "r"(x), "r"(0), "r"(value));
    asm volatile("sured.b.min.2d.s32.clamp [%0, {%1, %2}], %3;" ::"l"(surface), "r"(x), "r"(1), "r"(value));
    asm volatile("sured.b.and.2d.b32.zero [%0, {%1, %2}], %3;" ::"l"(surface), "r"(x), "r"(2), "r"(value | 0xff0ff0));
    asm volatile("sured.b.max.2d.u32.zero [%0, {%1, %2}], %3;" ::"l"(surface), "r"(x), "r"(3), "r"(value));
}

__global__ void store_formatted(cudaSurfaceObject_t surface, const uint4 *values)
{
    uint4 v = values[threadIdx.x];
    asm volatile("sust.p.1d.v4.b32.trap [%0, {%1}], {%2, %3, %4, %5};" ::"l"(surface), "r"(threadIdx.x), "r"(v.x),
                 "r"(v.y), "r"(v.z), "r"(v.w));
}

static void surfaces()
{
    const Shape shapes[] = {
        {"1D", LINE, {4}},
        {"2D", PLANE, {4, 4}},
        {"3D", BOX, {4, 4, 6}},
        {"1D layers", LINES, {4, 0, 6}, cudaArrayLayered},
        {"2D layers", PLANES, {4, 4, 6}, cudaArrayLayered},
        {"cube", CUBE, {4, 4, 6}, cudaArrayCubemap},
    };
    for (const Shape &shape : shapes) {
        try_surface<unsigned char, cudaBoundaryModeClamp>(shape, "bytes, clamped");
        try_surface<short2, cudaBoundaryModeZero>(shape, "pairs, or zero");
        try_surface<uint4, cudaBoundaryModeClamp>(shape, "quads, clamped");
    }
    Digest reduced;
    cudaResourceDesc resource = random_array(one_word, {4, 4}, cudaArraySurfaceLoadStore);
    reduce_surface<<<2, 40>>>(new_surface(resource));
    add_contents(reduced, resource);
    reduced.print("reductions", "u32");
    for (const Format &format : formats) {
        Digest stored;
        std::vector<uint32_t> words = random_texels(one_float, 32 * sizeof(uint4));
        for (uint32_t &word : words)
            word = format.channels.f == cudaChannelFormatKindFloat ? word : (int32_t)word >> random_bits() % 32;
        resource = random_array(format.channels, {32}, cudaArraySurfaceLoadStore);
        store_formatted<<<1, 32>>>(new_surface(resource), upload<uint4>(words.data(), 32));
        add_contents(stored, resource);
        stored.print("formatted stores", format.name);
    }
}

__global__ void write_row(cudaSurfaceObject_t surface, int step)
{
    surf2Dwrite((float)threadIdx.x, surface, threadIdx.x * step, 0);
}

__global__ void sum_neighbours(cudaTextureObject_t texture, float *sums)
{
    sums[threadIdx.x] = tex2D<float>(texture, threadIdx.x, 0) + tex2D<float>(texture, threadIdx.x + 1, 0);
}

__global__ void shift_row(cudaSurfaceObject_t surface, bool has_barrier)
{
    float next = surf2Dread<float>(surface, (threadIdx.x + 1) * 4, 0, cudaBoundaryModeZero);
    if (has_barrier)
        __syncthreads();
    surf2Dwrite(next, surface, threadIdx.x * 4, 0);
}

__global__ void shift_memory(cudaTextureObject_t texture, float *to)
{
    to[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x + 1);
}

static cudaResourceDesc new_row(size_t width)
{
    return random_array(one_float, {width, 1}, cudaArraySurfaceLoadStore);
}

static cudaResourceDesc linear(float *memory, size_t count)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory, one_float, count * sizeof(float)};
    return resource;
}

static void finish()
{
    SHOW(cudaDeviceSynchronize());
}

template <bool is_fixed> void surface_race()
{
    shift_row<<<1, 64>>>(new_surface(new_row(64)), is_fixed);
    finish();
}

template <bool is_fixed> void fetch_beside_store()
{
    float *memory = device_array<float>(64);
    shift_memory<<<1, 64>>>(new_texture(linear(memory, 64)), is_fixed ? device_array<float>(64) : memory);
    finish();
}

template <bool is_fixed> void fetch_beside_stream()
{
    cudaResourceDesc row = new_row(64);
    float *sums = device_array<float>(64);
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        MUST(cudaStreamCreate(&stream));
    write_row<<<1, 64, 0, streams[0]>>>(new_surface(row), 4);
    sum_neighbours<<<1, 1, 0, streams[!is_fixed]>>>(new_texture(row), sums);
    finish();
}

template <bool is_fixed> void outside_surface()
{
    write_row<<<1, 65 - is_fixed>>>(new_surface(new_row(64)), 4);
    finish();
}

template <bool is_fixed> void surface_counts_bytes()
{
    write_row<<<1, 2>>>(new_surface(new_row(64)), is_fixed ? 4 : 1);
    finish();
}

template <bool is_fixed> void texture_beyond_memory()
{
    shift_memory<<<1, 64>>>(new_texture(linear(device_array<float>(64), 65 - is_fixed)), device_array<float>(64));
    finish();
}

template <bool is_fixed> void unwritten_texel()
{
    cudaResourceDesc row = {};
    MUST(cudaMallocArray(&row.res.array.array, &one_float, 64, 1, cudaArraySurfaceLoadStore));
    float *sum = device_array<float>(1);
    write_row<<<1, 1 + is_fixed>>>(new_surface(row), 4);
    sum_neighbours<<<1, 1>>>(new_texture(row), sum);
    fetch(sum);
}

template <bool is_fixed> void freed_array()
{
    cudaResourceDesc row = new_row(64);
    cudaTextureObject_t texture = new_texture(row);
    MUST(cudaFreeArray(is_fixed ? nullptr : row.res.array.array));
    sum_neighbours<<<1, 1>>>(texture, device_array<float>(1));
    finish();
}

template <bool is_fixed> void destroyed_texture()
{
    cudaTextureObject_t texture = new_texture(new_row(64));
    MUST(cudaDestroyTextureObject(is_fixed ? 0 : texture));
    sum_neighbours<<<1, 1>>>(texture, device_array<float>(1));
    finish();
}

SCENARIOS(SCENARIO(texture_arrays), SCENARIO(texture_memory), SCENARIO(texture_levels),
          SCENARIO(texture_gradients), SCENARIO(surfaces), TWINS(surface_race), TWINS(fetch_beside_store),
          TWINS(fetch_beside_stream), TWINS(outside_surface), TWINS(surface_counts_bytes),
          TWINS(texture_beyond_memory), TWINS(unwritten_texel), TWINS(freed_array), TWINS(destroyed_texture))
