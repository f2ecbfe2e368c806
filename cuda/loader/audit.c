/* The LD_AUDIT library: all of warpsim that a process without CUDA ever loads.
 *
 * The loader keeps it in a namespace of its own, so it hides none of the program's symbols, and shows it each
 * object before that object's constructors run, which is when they register their kernels. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/loader/patch.h"

#define EXPORTED __attribute__((visibility("default")))

static struct {
    char simulator[PATH_MAX], runtime_stand_in[PATH_MAX], driver_stand_in[PATH_MAX];
} paths;

static void *_Atomic loaded_simulator;

/* There is no channel to the command yet, so this speaks for itself. */
static _Noreturn void give_up(const char *object, const char *reason)
{
    char line[2 * PATH_MAX];
    int length = snprintf(line, sizeof line, "error: warpsim cannot get into `%s`: %s\n", object, reason);
    (void)!write(STDERR_FILENO, line, WS_MIN((size_t)length, sizeof line - 1));
    _exit(WS_EXIT_CANNOT_RUN);
}

/* The simulator goes into the program's namespace, to share its stdio and atexit, but not into its scope. */
static __attribute__((used)) ws_entry_target bind_entry(struct ws_entry *entry, uintptr_t return_address)
{
    static void *_Atomic found;
    __typeof__(ws_bind_entry) *bind = atomic_load(&found);
    if (!bind) {
        void *simulator = dlmopen(LM_ID_BASE, paths.simulator, RTLD_NOW | RTLD_LOCAL);
        if (!simulator || !(bind = dlsym(simulator, "ws_bind_entry")))
            give_up(program_invocation_name, dlerror());
        atomic_store(&found, bind);
        atomic_store(&loaded_simulator, simulator);
    }
    ws_entry_target target = bind(entry, return_address);
    entry->target = target;
    return target;
}

/* Where an entry leads until its first call, with the entry in r11. It keeps the integer argument registers
 * and the stack; no call that is built takes a floating-point argument. */
static __attribute__((naked)) void first_call(void)
{
    __asm__(".irp register, rdi, rsi, rdx, rcx, r8, r9, rax\n"
            "push %\\register\n"
            ".endr\n"
            "mov %r11, %rdi\n"
            "mov 56(%rsp), %rsi\n"
            "call bind_entry\n"
            "mov %rax, %r11\n"
            ".irp register, rax, r9, r8, rcx, rdx, rsi, rdi\n"
            "pop %\\register\n"
            ".endr\n"
            "jmp *%r11");
}

static void name_sibling(char *path, const char *own_path, const char *name)
{
    int folder_length = (int)(basename(own_path) - own_path);
    snprintf(path, PATH_MAX, "%.*s%s", folder_length, own_path, name);
}

EXPORTED unsigned la_version(unsigned version)
{
    Dl_info self;
    if (!dladdr(&paths, &self))
        return 0;
    name_sibling(paths.simulator, self.dli_fname, WS_SIMULATOR_LIBRARY);
    name_sibling(paths.runtime_stand_in, self.dli_fname, WS_RUNTIME_STAND_IN);
    name_sibling(paths.driver_stand_in, self.dli_fname, WS_DRIVER_STAND_IN);
    return WS_MIN(version, LAV_CURRENT);
}

/* The real driver never loads, and the real runtime need not be installed. */
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie, (void)flag;
    const char *file = basename(name);
    if (strncmp(file, "libcuda.so", strlen("libcuda.so")) == 0)
        return paths.driver_stand_in;
    return strcmp(file, "libcudart.so.13") == 0 ? paths.runtime_stand_in : (char *)name;
}

static void patch(const struct ws_elf *elf, const char *path, uintptr_t load_address)
{
    struct ws_patch_job job = {ws_elf_symbols(elf), load_address, WS_ENTRY_RUNTIME, first_call};
    if (strcmp(path, paths.driver_stand_in) == 0)
        job.origin = WS_ENTRY_DRIVER;
    else if (ws_elf_runtime_linkage(elf) != WS_RUNTIME_INSIDE)
        return; /* A stripped runtime gives itself away if it is used: it calls the driver's stand-in. */
    else if (ws_elf_find_symbol(&job.symbols, "cudaThreadSynchronize")) /* CUDA 13 dropped it. */
        job.origin = WS_ENTRY_OLD_RUNTIME;
    const char *failure = ws_patch_object(&job);
    if (failure)
        give_up(path, failure);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)lmid, (void)cookie;
    const char *path = ws_elf_loaded_path(map->l_name);
    struct ws_elf elf;
    if (ws_elf_open(&elf, path)) {
        patch(&elf, path, map->l_addr);
        ws_elf_close(&elf);
    }
    return 0;
}

/* After the program's constructors, and just before `main`. */
EXPORTED void la_preinit(uintptr_t *cookie)
{
    (void)cookie;
    char *number = getenv(WS_FORKS_VARIABLE);
    if (!number || !*number)
        return;
    int socket = (int)strtol(number, NULL, 10);
    *number = '\0'; /* In place, since the program has a C library of its own. */
    void *simulator = atomic_load(&loaded_simulator);
    __typeof__(ws_before_main) *before_main = simulator ? dlsym(simulator, "ws_before_main") : NULL;
    if (before_main)
        before_main(socket);
    else
        close(socket);
}
