// With linked_parts.cu, a program that needs -rdc.
extern __device__ int operand;
__device__ int squared(int value);

static __global__ void square()
{
    operand = squared(operand);
}

extern "C" int cudaSquare(int value)
{
    cudaMemcpyToSymbol(operand, &value, sizeof value);
    square<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, operand, sizeof value);
    return value;
}
