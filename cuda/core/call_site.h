/* Where in the program an address lies. */
#ifndef WS_CUDA_CORE_CALL_SITE_H
#define WS_CUDA_CORE_CALL_SITE_H

#include <limits.h>

#include "cuda/core/context.h"

struct ws_host_location {
    char path[PATH_MAX]; /* Of the executable or library; empty if there is none. */
    uintptr_t offset;    /* The address as in that file, which is the same in every run. */
};

void ws_locate(uintptr_t address, struct ws_host_location *location);

/* Given the return address of the call in progress, finds the program's own. They differ in unoptimised
 * code, where all calls of `cudaMalloc` go through one C++ wrapper from the toolkit's header. */
uintptr_t ws_call_site(struct ws_context *context, uintptr_t return_address);

#endif
