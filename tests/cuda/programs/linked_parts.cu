__device__ int operand;

__device__ int squared(int value)
{
    return value * value;
}
