// Does what each of its arguments says, in order. program_test.c finds lines by their comments.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

__global__ void clash(int *cell)
{
    *cell = threadIdx.x; // race
}

__global__ void count_up(volatile unsigned long long *counter)
{
    while (++*counter)
        continue;
}

__attribute__((noinline)) void launch_clash(int *cell, int threads)
{
    clash<<<1, threads>>>(cell); // launch
}

static void say_handled(int)
{
    _exit(write(STDOUT_FILENO, "handled\n", 8) == 8 ? 3 : 4);
}

// Only the child goes on, and not before its parent has ended.
static void detach()
{
    int ends[2];
    char byte;
    if (pipe(ends) != 0 || fork() != 0)
        _exit(0);
    close(ends[1]);
    if (read(ends[0], &byte, 1) == 0)
        usleep(50000);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "detach") == 0)
        detach();
    int *cell;
    cudaMalloc(&cell, 8); // allocation
    cudaMemset(cell, 0, 8);
    for (int i = 1; i < argc; i++) {
        auto is = [&](const char *word) { return strcmp(argv[i], word) == 0; };
        if (is("clean") || is("race") || is("refused"))
            launch_clash(cell, is("clean") ? 1 : is("race") ? 64 : 2000); // caller
        if (is("overrun"))
            launch_clash(cell + 2, 1);
        if (is("many"))
            for (int n = 0; n < 20000; n++)
                launch_clash(cell, 1);
        if (is("endless"))
            count_up<<<1, 1>>>((unsigned long long *)cell);
        cudaDeviceSynchronize();
        if (is("complain"))
            fputs("the program complains\n", stderr);
        if (is("close"))
            for (int descriptor = 3; descriptor < 1024; descriptor++)
                close(descriptor);
        if (is("handle"))
            signal(SIGINT, say_handled);
        if (is("pause") && puts("pausing") >= 0 && fflush(stdout) == 0)
            for (;;)
                pause();
        if (is("crash"))
            raise(SIGKILL);
        if (is("fork") && fork() == 0)
            exit(cudaFree(cell)); // CUDA refuses a child of a process that has used it.
        if (is("fork"))
            wait(nullptr);
        if (is("quit"))
            _exit(7);
    }
}
