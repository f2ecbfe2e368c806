// The host's compiler reads Thrust in a fifth of the time that a `.cu` file takes.
#undef __NVCC__ // nvcc defines it for host code too, and Thrust would then expect CUDA's language.

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>

int *word_that_thrust_freed()
{
    thrust::device_ptr<int> word = thrust::device_malloc<int>(1); // thrust allocates
    thrust::device_free(word);                                    // thrust frees
    return word.get();
}
