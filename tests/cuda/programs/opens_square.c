/* Opens, uses and closes each library that it is given. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library)
            return 1;
        int (*square)(int) = (int (*)(int))dlsym(library, "cudaSquare");
        printf("%d\n", square(7));
        dlclose(library);
    }
    return 0;
}
