/* The runtime API's constants and structures, declared here so that the build needs no toolkit. Fields keep
 * CUDA's names, and a test built with nvcc holds all of it to the real headers. Reserved fields at the end of
 * a structure that we write are left out, because older runtimes lack some. */
#ifndef WS_CUDA_RUNTIME_ABI_H
#define WS_CUDA_RUNTIME_ABI_H

#include "base/util.h"

enum {
#define CONSTANT(name, value) CUDA_##name = value,
#include "cuda/runtime/constants.def"
#undef CONSTANT
};

#define CUDA_DEVICE_IDENTITY           \
    char name[256], uuid[16], luid[8]; \
    unsigned luidDeviceNodeMask;       \
    size_t totalGlobalMem;
#define FIELD(type, name, attribute) type name;
#define ARRAY2(name, ...) int name[2];
#define ARRAY3(name, ...) int name[3];

struct cuda_device_properties {
    CUDA_DEVICE_IDENTITY
#define ONLY_12(name, attribute)
#include "cuda/runtime/properties.def"
#undef ONLY_12
};

struct cuda_device_properties_12 {
    CUDA_DEVICE_IDENTITY
#define ONLY_12(name, attribute) int name;
#include "cuda/runtime/properties.def"
#undef ONLY_12
};

#undef FIELD
#undef ARRAY2
#undef ARRAY3

struct cuda_function_attributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    int clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
    int clusterSchedulingPolicyPreference, nonPortableClusterSizeAllowed;
};

struct cuda_pointer_attributes {
    int type, device;
    const void *devicePointer, *hostPointer;
};

struct cuda_launch_attribute {
    int id;
    union {
        uint64_t pad[8];
        int cooperative;
        struct ws_dim3 clusterDim;
    } val;
};

struct cuda_launch_config {
    struct ws_dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    uintptr_t stream;
    const struct cuda_launch_attribute *attrs;
    unsigned numAttrs;
};

struct cuda_location {
    int type, id;
};

struct cuda_extent {
    size_t width, height, depth;
};

struct cuda_position {
    size_t x, y, z;
};

struct cuda_pitched_pointer {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cuda_copy_3d {
    const void *srcArray;
    struct cuda_position srcPos;
    struct cuda_pitched_pointer srcPtr;
    const void *dstArray;
    struct cuda_position dstPos;
    struct cuda_pitched_pointer dstPtr;
    struct cuda_extent extent;
    int kind;
};

typedef void (*cuda_host_function)(void *argument);
typedef void (*cuda_stream_callback)(uintptr_t stream, int status, void *argument);

#endif
