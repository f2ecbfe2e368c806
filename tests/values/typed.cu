// Variables of many types, for a debugger to show. A comment names each line that a test stops at.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum Color { RED, GREEN = 5, BLUE };
enum class Mode : unsigned char { OFF, ON };
enum Mask : unsigned { TOP = 0x80000000u };
typedef unsigned long long ticket;

struct Flags {
    unsigned low : 3;
    int middle : 5;
    unsigned high : 9;
};

struct Base {
    int id;
};

struct Particle : Base {
    float position[3];
    Color color;
    Flags flags;
    union {
        int whole;
        short halves[2];
    };
    Particle *next;
    __device__ __noinline__ float sum(float bias) const
    {
        Mask mask = TOP;
        return position[0] + bias * (mask >> 31); // method
    }
};

template <typename T, int N> struct Pack {
    T items[N];
};

namespace tuning {
__constant__ int weights[4] = {1, 2, 3, 5};
}
__device__ Particle origin;
__device__ char greeting[8] = "hello";

__device__ __forceinline__ int twice(int x)
{
    int doubled = x * 2;
    return doubled + 1; // inlined
}

__device__ __noinline__ int bump(int &counter, float2 by)
{
    int before = counter;
    counter += (int)by.y;
    return before; // called
}

__global__ void typed(float *out, int n, Pack<short, 2> pack)
{
    __shared__ float tile[4][8];
    extern __shared__ int spill[];
    int t = threadIdx.x; // start
    tile[t / 8][t % 8] = t * 0.5f;
    spill[t] = 100 + t;
    __syncthreads();
    Particle p = {};
    p.id = t;
    p.position[0] = 1.5f;
    p.color = BLUE;
    p.flags = {5, -3, 300};
    p.whole = 0x00020001;
    p.next = &origin;
    int squares[3] = {t * t, 4, 9};
    float *row = tile[1];
    const char *text = greeting;
    __half h = __float2half(1.5f);
    __nv_bfloat16 b = __float2bfloat16(-2.0f);
    char letter = 'a' + t % 26;
    double ratio = n / 4.0;
    ticket big = 1ULL << 40;
    Mode mode = Mode::ON;
    int total = 0, last = -1;
    for (int i = 0; i < 3; i++) {
        int t = i * 10;
        total += t + squares[i]; // loop
        if (i == 1)
            last = t + 1;
        else
            total += n < 0; // else
    }
    total += twice(t);
    int was = bump(total, make_float2(1, 2));
    out[t] = p.sum(2) + row[0] + text[0] + __half2float(h) + __bfloat162float(b) + letter + ratio + big +
             (int)mode + was + tuning::weights[t % 4] + pack.items[1];
    out[t] += total + last + spill[31 - t]; // end
}
