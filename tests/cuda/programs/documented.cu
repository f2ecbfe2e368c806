// Calls that are held to the runtime API's reference, and not to a recording. Each prints only what is wrong.
#include <set>
#include <thread>

#include "scenario.h"

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (void)printf("%s is false\n", #__VA_ARGS__))

__global__ void idle()
{
}

static void bank_sizes()
{
    cudaSharedMemConfig size;
    MUST(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    MUST(cudaFuncSetSharedMemConfig(idle, cudaSharedMemBankSizeEightByte));
    MUST(cudaDeviceGetSharedMemConfig(&size)), EXPECT(size == cudaSharedMemBankSizeFourByte);
}

static void spare_shared()
{
    MUST(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    for (int wanted = 1; wanted <= 8; wanted++) {
        size_t bytes = 0;
        int blocks;
        MUST(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, idle, wanted, 256));
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 256, bytes)),
            EXPECT(blocks >= wanted);
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 256, bytes + 1)),
            EXPECT(blocks < wanted);
    }
}

static void bus_id()
{
    char text[13], wanted[32];
    cudaDeviceProp gpu;
    MUST(cudaGetDeviceProperties(&gpu, 0));
    snprintf(wanted, sizeof wanted, "%04X:%02X:%02X.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID);
    MUST(cudaDeviceGetPCIBusId(text, sizeof text, 0)), EXPECT(!strcmp(text, wanted));
    text[5] = '!';
    MUST(cudaDeviceGetPCIBusId(text, 5, 0)), EXPECT(strlen(text) == 4 && text[5] == '!');
}

static void initialising()
{
    unsigned flags;
    MUST(cudaInitDevice(0, cudaDeviceScheduleYield, 0));
    MUST(cudaGetDeviceFlags(&flags)), EXPECT(!(flags & cudaDeviceScheduleYield));
    MUST(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
    MUST(cudaGetDeviceFlags(&flags)), EXPECT(flags & cudaDeviceScheduleYield);
}

static unsigned long long id_of(cudaStream_t stream)
{
    unsigned long long id = 0;
    MUST(cudaStreamGetId(stream, &id));
    return id;
}

static void stream_ids()
{
    std::set<unsigned long long> ids = {id_of(cudaStreamLegacy), id_of(cudaStreamPerThread)};
    EXPECT(ids.count(id_of(0)) && ids.count(id_of(cudaStreamPerThread)));
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream;
        MUST(cudaStreamCreate(&stream)), ids.insert(id_of(stream)), MUST(cudaStreamDestroy(stream));
        std::thread([&] { ids.insert(id_of(cudaStreamPerThread)); }).join();
    }
    EXPECT(ids.size() == 6);
}

static void mistakes()
{
    char text[13];
    size_t bytes;
    EXPECT(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(3)) == cudaErrorInvalidValue);
    EXPECT(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, idle, 0, 256) == cudaErrorInvalidValue);
    EXPECT(cudaDeviceGetPCIBusId(text, -1, 0) == cudaErrorInvalidValue);
    EXPECT(cudaInitDevice(99, 0, 0) == cudaErrorInvalidDevice);
    EXPECT(cudaStreamGetId(0, nullptr) == cudaErrorInvalidValue);
}

SCENARIOS(SCENARIO(bank_sizes), SCENARIO(spare_shared), SCENARIO(bus_id), SCENARIO(initialising),
          SCENARIO(stream_ids), SCENARIO(mistakes))
