#include "cuda/runtime/unbuilt.h"

#include "cuda/core/call_site.h"
#include "cuda/elf.h"
#include "cuda/inject.h"

/* These are stripped and have a static runtime too, but their users cannot relink them. */
static bool is_vendor_library(const char *path)
{
    static const char *const prefixes[] = {"libcublas",   "libcudnn",    "libcufft",    "libcurand",
                                           "libcusolver", "libcusparse", "libcutensor", "libnccl",
                                           "libnpp",      "libnvjpeg"};
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        if (ws_starts_with(basename(path), prefixes[i]))
            return true;
    }
    return false;
}

static bool is_stripped(const char *path)
{
    struct ws_elf elf;
    if (!ws_elf_open(&elf, path))
        return false;
    bool stripped = ws_elf_runtime_linkage(&elf) == WS_RUNTIME_STRIPPED;
    ws_elf_close(&elf);
    return stripped;
}

/* A runtime that could not be patched starts by asking the driver for its functions. */
static void explain_driver_call(const char *name, const char *caller, struct ws_error *error)
{
    bool is_lookup = ws_starts_with(name, "cuGetProcAddress");
    if (is_vendor_library(caller)) {
        ws_fail(error, WS_UNSUPPORTED, "the program uses NVIDIA's `%s`, which warpsim does not support yet",
                basename(caller));
        ws_error_help(error, "check your own kernels from a program that does not call this library");
    } else if (is_lookup && is_stripped(caller)) {
        ws_inject_stripped_error(caller, error);
    } else {
        ws_fail(error, WS_UNSUPPORTED,
                "`%s` calls `%s` of the CUDA driver API, which warpsim does not support yet", caller, name);
        ws_error_help(error, "use the runtime API, or run the kernel's `.ptx` file by itself%s",
                      is_lookup ? "; if the file is stripped, use it as it was before `strip`" : "");
    }
}

static void explain_runtime_call(const struct ws_entry *entry, const char *caller, struct ws_error *error)
{
    ws_fail(error, WS_UNSUPPORTED, "`%s` calls `%s`, which warpsim does not support yet", caller,
            entry->name);
    ws_error_help(error, "docs/runtime.md lists the calls that are built%s",
                  entry->origin == WS_ENTRY_OLD_RUNTIME ? "; some need a program compiled with CUDA 13" : "");
}

void ws_fail_unbuilt(const struct ws_entry *entry, uintptr_t return_address)
{
    struct ws_host_location caller;
    struct ws_error error;
    ws_locate(return_address, &caller);
    if (entry->origin == WS_ENTRY_DRIVER)
        explain_driver_call(entry->name, caller.path, &error);
    else
        explain_runtime_call(entry, caller.path, &error);
    pthread_mutex_lock(&ws_context()->lock);
    ws_session_fail(ws_context_session(ws_context()), &error);
}
