/* `warpsim doctor`. Where it can, it looks for a thing with the code that a run would use. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/about/about.h"
#include "cli/program.h"
#include "cuda/cublas/host_blas.h"
#include "cuda/cupti/vendor.h"
#include "cuda/entry.h"
#include "cuda/inject.h"
#include "sim/device.h"

struct answer {
    bool is_present;
    const char *detail;
};

struct need {
    const char *name;
    struct answer (*look)(const struct need *need, struct ws_arena *arena);
    const char *allows, *remedy;
    bool is_essential;
};

static struct answer look_for_libraries(const struct need *need, struct ws_arena *arena)
{
    static const char *const parts[] = {WS_AUDIT_LIBRARY,        WS_SIMULATOR_LIBRARY, WS_RUNTIME_STAND_IN,
                                        WS_OLD_RUNTIME_STAND_IN, WS_DRIVER_STAND_IN,   WS_PYTHON_FOLDER,
                                        WS_LINK_FOLDER};
    (void)need;
    char real[PATH_MAX];
    const char *folder = ws_library_folder(arena);
    folder = realpath(folder, real) ? ws_arena_strdup(arena, real) : folder;
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        const char *path = ws_arena_printf(arena, "%s/%s", folder, parts[i]);
        if (access(path, R_OK) != 0)
            return (struct answer){false, ws_arena_printf(arena, "%s: %s", path, strerror(errno))};
    }
    struct ws_error error;
    if (ws_inject_environment(folder, &error) != WS_OK) /* Harmless here, since nothing is executed. */
        return (struct answer){false, ws_arena_strdup(arena, error.message)};
    return (struct answer){true, folder};
}

static struct answer look_for_program(const struct need *need, struct ws_arena *arena)
{
    const char *path = ws_find_program(arena, need->name);
    return (struct answer){path, path ? path : "not on the PATH"};
}

/* The folder is made when it is first needed, so its nearest existing ancestor decides. */
static struct answer look_for_cache(const struct need *need, struct ws_arena *arena)
{
    (void)need;
    const char *folder = ws_cache_folder(arena);
    char *ancestor = ws_arena_printf(arena, "%s%s/", *folder == '/' ? "" : "./", folder);
    while (access(ancestor, W_OK) != 0) {
        if (errno != ENOENT || strlen(ancestor) <= strlen("./"))
            return (struct answer){false, ws_arena_printf(arena, "%s: %s", folder, strerror(errno))};
        *strrchr(ancestor, '/') = '\0';
        strrchr(ancestor, '/')[1] = '\0';
    }
    return (struct answer){true, folder};
}

static struct answer look_for_vectors(const struct need *need, struct ws_arena *arena)
{
    (void)need;
    enum ws_width width = WS_WIDTH_COUNT - 1;
    while (!ws_width_is_available(width))
        width--;
    return (struct answer){width != WS_WIDTH_PORTABLE,
                           ws_arena_printf(arena, "the `%s` interpreter runs", ws_width_names[width])};
}

static struct answer look_for_blas(const struct need *need, struct ws_arena *arena)
{
    (void)need, (void)arena;
    double two = 2, product = 0;
    bool works = ws_host_blas_dots(&product, &two, 1, &two, 1, 1) && product == 4;
    return (struct answer){works, works ? "it loads and multiplies" : "none can be loaded"};
}

static struct answer look_for_gpu(const struct need *need, struct ws_arena *arena)
{
    (void)need;
    struct ws_vendor vendor;
    struct ws_error error;
    char name[256] = "";
    if (ws_vendor_load_driver(&vendor, &error) != WS_OK)
        return (struct answer){false, "there is no NVIDIA driver for CUDA 12.5 or later"};
    int code = vendor.cuInit(0);
    code = code ? code : vendor.cuDeviceGetName(name, sizeof name, 0);
    if (code)
        return (struct answer){
            false, ws_arena_printf(arena, "the driver gives %s", ws_vendor_error_name(&vendor, code))};
    return (struct answer){true, ws_arena_strdup(arena, name)};
}

static struct answer look_for_cupti(const struct need *need, struct ws_arena *arena)
{
    (void)need, (void)arena;
    struct ws_vendor vendor;
    struct ws_error error;
    bool loads = ws_vendor_load_cupti(&vendor, &error) == WS_OK;
    return (struct answer){loads, loads ? "it loads" : "libcupti.so cannot be loaded"};
}

static const struct need needs[] = {
    {"libraries", look_for_libraries, "running any program",
     "keep warpsim's `bin` and `lib` together, under a short path with no colon", true},
    {"nvcc", look_for_program, "`.cu` targets; built programs and `.ptx` files run without it",
     "add the CUDA toolkit's `bin` to PATH; it needs no GPU", false},
    {"g++", look_for_program, "nvcc to compile", "install g++, or name another compiler in NVCC_CCBIN",
     false},
    {"cache", look_for_cache, "`.cu` targets, whose builds are kept there",
     "set WARPSIM_CACHE to a folder that you can write", false},
    {"ptxas", look_for_program, "`profile` to use true register counts in place of estimates",
     "add the CUDA toolkit's `bin` to PATH", false},
    {"AVX2", look_for_vectors, "faster runs, with the same results", "use a processor that has it", false},
    {"BLAS", look_for_blas, "faster large cuBLAS products",
     "install OpenBLAS, or name a library in " WS_BLAS_VARIABLE, false},
    {"GPU", look_for_gpu, "`compare` and `capture --on gpu`; nothing else needs one",
     "use `compare --record` on a machine that has one, and `--against` here", false},
    {"CUPTI", look_for_cupti, "`capture --on gpu`",
     "install the CUDA toolkit's CUPTI, or name it in " WS_CUPTI_VARIABLE, false},
};

int ws_doctor(void)
{
    struct ws_arena arena = {0};
    bool can_run = true;
    puts("warpsim " WS_VERSION);
    for (const struct need *need = needs; need < needs + ARRAY_LEN(needs); need++) {
        struct answer answer = need->look(need, &arena);
        printf("%-8s %-10s %s\n", answer.is_present ? "ok" : "missing", need->name, answer.detail);
        if (!answer.is_present)
            printf("%9swould allow: %s\n%9shelp: %s\n", "", need->allows, "", need->remedy);
        can_run &= answer.is_present || !need->is_essential;
    }
    printf("warpsim %s run programs here.\n", can_run ? "can" : "cannot");
    ws_arena_free(&arena);
    return can_run ? EXIT_SUCCESS : WS_EXIT_CANNOT_RUN;
}
