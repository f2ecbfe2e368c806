#include <dlfcn.h>

int main(void)
{
    int (*initialise)(unsigned) = (int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
    return initialise(0);
}
