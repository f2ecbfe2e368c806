// Scenarios that a GPU answers with a crash or with silence, and the ways to come by a cubin.
#include <cuda_runtime.h>
#include <fstream>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <sstream>
#include <string>
#include <vector>

#include "scenario.h"

static void launches_after_unload()
{
    CUmodule module;
    start();
    CUfunction function = kernel("add");
    MUST(cuFuncGetModule(&module, function));
    MUST(cuModuleUnload(module));
    add(function, zeros(16), 1);
}

static void launches_without_context()
{
    start();
    CUfunction function = kernel("add");
    CUdeviceptr words = zeros(16);
    MUST(cuCtxSetCurrent(nullptr));
    add(function, words, 1);
}

static const size_t page = 2 << 20;

static CUdeviceptr mapped_page(CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
{
    const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    const CUmemAccessDesc access = {properties.location, flags};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address;
    start();
    MUST(cuMemAddressReserve(&address, page, 0, 0, 0));
    MUST(cuMemCreate(&memory, page, &properties, 0));
    MUST(cuMemMap(address, page, 0, memory, 0));
    MUST(cuMemSetAccess(address, page, &access, 1));
    return address;
}

static void map_then_launch(bool unmaps_first)
{
    CUdeviceptr address = mapped_page();
    MUST(cuMemsetD8(address, 0, 16));
    if (unmaps_first)
        MUST(cuMemUnmap(address, page));
    MUST(add(kernel("add"), address, 1));
    cuCtxSynchronize();
}

static void uses_mapped() { map_then_launch(false); }
static void uses_unmapped() { map_then_launch(true); }

static void frees_mapped()
{
    CUdeviceptr address = mapped_page();
    MUST(cudaFree((void *)address) != cudaErrorInvalidValue);
    MUST(add(kernel("add"), zeros(16), 1));
}

static void maps_read_only() { mapped_page(CU_MEM_ACCESS_FLAGS_PROT_READ); }

static void fill_then_launch(bool waits)
{
    CUstream first, second;
    start();
    CUdeviceptr words = zeros(16);
    MUST(cuStreamCreate(&first, 0));
    MUST(cuStreamCreate(&second, 0));
    MUST(cuMemsetD32Async(words, 1, 4, first));
    if (waits)
        MUST(cuStreamSynchronize(first));
    MUST(add(kernel("add"), words, 1, second));
    MUST(cuCtxSynchronize());
}

static void orders_streams() { fill_then_launch(true); }
static void races_streams() { fill_then_launch(false); }

static void encodes_bad_map()
{
    alignas(64) CUtensorMap map;
    const cuuint64_t sizes[] = {64, 64}, strides[] = {257};
    const cuuint32_t box[] = {8, 8}, steps[] = {1, 1};
    start();
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, (void *)zeros(1 << 16), sizes, strides, box, steps,
                           {}, {}, {}, {});
}

// The reference starts a side of plain memory at `XInBytes` bytes, whatever the array's elements are.
static void copies_from_offsets()
{
    const CUDA_ARRAY_DESCRIPTOR shape = {2, 1, CU_AD_FORMAT_UNSIGNED_INT16, 1};
    const char letters[] = "abcdefghijklmnop";
    char back[] = "----------------";
    CUDA_MEMCPY2D in = {}, out = {};
    start();
    MUST(cuArrayCreate(&in.dstArray, &shape));
    in.srcMemoryType = out.dstMemoryType = CU_MEMORYTYPE_HOST;
    in.dstMemoryType = out.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    in.srcHost = letters, in.srcXInBytes = 3;
    out.srcArray = in.dstArray, out.dstHost = back, out.dstXInBytes = 2;
    in.srcPitch = out.dstPitch = 16;
    in.WidthInBytes = out.WidthInBytes = 4;
    in.Height = out.Height = 1;
    MUST(cuMemcpy2D(&in));
    MUST(cuMemcpy2D(&out));
    puts(back);
}

static void tells_capability()
{
    int major, minor;
    start();
    MUST(cuDeviceComputeCapability(&major, &minor, 0));
    printf("%d.%d\n", major, minor);
}

// The rest compile or load the file that the variable KERNEL names.

static void run_flip(const std::string &image)
{
    CUmodule module;
    CUfunction function;
    start();
    CUdeviceptr words = zeros(256);
    void *arguments[] = {&words};
    MUST(cuModuleLoadData(&module, image.c_str()));
    MUST(cuModuleGetFunction(&function, module, "flip"));
    MUST(cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
    MUST(cuCtxSynchronize());
}

static std::string kernel_file()
{
    std::stringstream content;
    content << std::ifstream(getenv("KERNEL")).rdbuf();
    return content.str();
}

template <typename Handle, typename GetSize, typename Get> std::string output(Handle handle, GetSize get_size, Get get)
{
    size_t size = 0;
    MUST(get_size(handle, &size));
    std::string bytes(size, '\0');
    MUST(get(handle, bytes.data()));
    return bytes;
}

static nvrtcProgram compile(std::vector<const char *> options)
{
    nvrtcProgram program;
    MUST(nvrtcCreateProgram(&program, kernel_file().c_str(), "no such file.cu", 0, nullptr, nullptr));
    MUST(nvrtcCompileProgram(program, options.size(), options.data()));
    return program;
}

static std::string link(std::vector<const char *> options, nvJitLinkInputType type, const std::string &input)
{
    nvJitLinkHandle linker;
    MUST(nvJitLinkCreate(&linker, options.size(), options.data()));
    MUST(nvJitLinkAddData(linker, type, input.data(), input.size(), "input"));
    MUST(nvJitLinkComplete(linker));
    std::string cubin = output(linker, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
    MUST(nvJitLinkDestroy(&linker));
    return cubin;
}

static std::string ptx() { return output(compile({"-arch=compute_90"}), nvrtcGetPTXSize, nvrtcGetPTX); }

static void from_file() { run_flip(kernel_file()); }
static void from_nvrtc() { run_flip(output(compile({"-arch=sm_90"}), nvrtcGetCUBINSize, nvrtcGetCUBIN)); }
static void from_nvrtc_ptx() { run_flip(ptx()); }
static void from_nvjitlink() { run_flip(link({"-arch=sm_90"}, NVJITLINK_INPUT_PTX, ptx())); }

// The kernel is in a header that is a string too.
static void from_nvrtc_header()
{
    nvrtcProgram program;
    std::string text = kernel_file();
    const char *header = text.c_str(), *name = "kernels/flip.h", *option = "-arch=sm_90";
    MUST(nvrtcCreateProgram(&program, "#include \"kernels/flip.h\"", "flip.h", 1, &header, &name));
    MUST(nvrtcCompileProgram(program, 1, &option));
    std::string cubin = output(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
    MUST(nvrtcDestroyProgram(&program));
    run_flip(cubin);
}

static void from_lto()
{
    std::string ir = output(compile({"-arch=sm_90", "-dlto"}), nvrtcGetLTOIRSize, nvrtcGetLTOIR);
    run_flip(link({"-arch=sm_90", "-lto"}, NVJITLINK_INPUT_LTOIR, ir));
}

static void from_object()
{
    CUlinkState state;
    void *image;
    size_t size;
    start();
    MUST(cuLinkCreate(0, nullptr, nullptr, &state));
    MUST(cuLinkAddFile(state, CU_JIT_INPUT_OBJECT, getenv("KERNEL"), 0, nullptr, nullptr));
    MUST(cuLinkComplete(state, &image, &size));
    run_flip(std::string((char *)image, size));
}

SCENARIOS(SCENARIO(launches_after_unload), SCENARIO(launches_without_context), SCENARIO(uses_mapped),
          SCENARIO(uses_unmapped), SCENARIO(frees_mapped), SCENARIO(maps_read_only),
          SCENARIO(orders_streams), SCENARIO(races_streams),
          SCENARIO(encodes_bad_map), SCENARIO(copies_from_offsets), SCENARIO(tells_capability),
          SCENARIO(from_file), SCENARIO(from_nvrtc), SCENARIO(from_nvrtc_ptx),
          SCENARIO(from_nvrtc_header), SCENARIO(from_nvjitlink), SCENARIO(from_lto), SCENARIO(from_object))
