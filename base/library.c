#include "base/library.h"

#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

/* Many projects have an `include/cuda` of their own. The headers at the top of libcu++'s have no suffix. */
static bool is_in_libcudacxx(const char *path)
{
    static const char folder[] = "/include/cuda/";
    const char *found = strstr(path, folder), *rest = found ? found + strlen(folder) : NULL;
    return rest && (!strchr(rest, '.') || ws_starts_with(rest, "__") || ws_starts_with(rest, "std/") ||
                    ws_starts_with(rest, "experimental/"));
}

enum ws_library ws_library_of_file(const char *path)
{
    /* Before CUDA 13, since then, and in a checkout of their source. */
    static const char *const algorithms[] = {
        "/include/cub/",         "/include/thrust/", "/include/cccl/cub/",
        "/include/cccl/thrust/", "/cub/cub/",        "/thrust/thrust/",
    };
    /* The folders that NVIDIA's installers, conda, pip and the distributions put the headers in, and those of
     * the Python packages that launch kernels. CUTLASS's collectives say more than its wrappers of
     * instructions. */
    static const char *const others[] = {
        "/targets/x86_64-linux/include/",
        "/targets/sbsa-linux/include/",
        "/targets/aarch64-linux/include/",
        "/include/cccl/",
        "/include/crt/",
        "/include/cooperative_groups",
        "/include/c++/",
        "/include/cute/",
        "/include/cutlass/arch/",
        "/include/cutlass/pipeline/",
        "/site-packages/nvidia/",
        "-packages/cuda/",
        "-packages/cupy/",
        "-packages/numba/",
        "-packages/numba_cuda/",
        "-packages/triton/",
        "/python/warpsim/",
        "/include/legacy_warp.h",
        "/usr/include/",
        "/usr/lib/",
    };
    if (ws_contains_any(path, algorithms, ARRAY_LEN(algorithms)))
        return WS_CUB_OR_THRUST;
    bool is_in_toolkit = (ws_starts_with(path, "/usr/local/cuda") || ws_starts_with(path, "/opt/cuda")) &&
                         strstr(path, "/include/");
    return is_in_toolkit || is_in_libcudacxx(path) || ws_contains_any(path, others, ARRAY_LEN(others))
               ? WS_OTHER_LIBRARY
               : WS_NO_LIBRARY;
}

/* The runtime's C++ wrappers are named like the calls. They are static functions, or templates, whose mangled
 * names hold their result's type: `_Z10cudaMallocIfE9cudaError...`. */
static bool is_runtime_wrapper(const char *name, const char *component)
{
    return ws_starts_with(component + strspn(component, "0123456789"), "cuda") &&
           (ws_starts_with(name, "_ZL") || strstr(name, "E9cudaError"));
}

enum ws_library ws_library_of_function(const char *name)
{
    static const struct {
        const char *mangled;
        enum ws_library library;
    } namespaces[] = {
        {"3cub", WS_CUB_OR_THRUST},
        {"6thrust", WS_CUB_OR_THRUST},
        {"4cuda", WS_OTHER_LIBRARY},
        {"9__gnu_cxx", WS_OTHER_LIBRARY},
    };
    name = ws_without_file_prefix(name);
    if (!ws_starts_with(name, "_Z"))
        return WS_NO_LIBRARY;
    /* These mark a local entity, a nested name, a const method and internal linkage. */
    const char *marks = name + strlen("_Z"), *component = marks + strspn(marks, "ZNKL");
    bool is_nested = memchr(marks, 'N', component - marks);
    for (size_t i = 0; is_nested && i < ARRAY_LEN(namespaces); i++) {
        if (ws_starts_with(component, namespaces[i].mangled))
            return namespaces[i].library;
    }
    return ws_starts_with(component, "St") || is_runtime_wrapper(name, component) ? WS_OTHER_LIBRARY
                                                                                  : WS_NO_LIBRARY;
}
