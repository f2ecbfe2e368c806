/* The containers in which nvcc embeds PTX in a program. */
#ifndef WS_FRONTEND_FATBIN_H
#define WS_FRONTEND_FATBIN_H

#include "frontend/module.h"

struct ptx_fatbin_choice {
    uint32_t architecture; /* Of the PTX that was taken. */
    /* Of the code that the GPU itself would run: machine code that fits it, or else the same PTX. */
    uint32_t gpu_would_run;
};

/* Loads the best PTX for a GPU of this architecture from a fatbin of at most `size` bytes. A fatbin
 * without PTX may still have it inside a cubin. `name` is for messages. Returns NULL on an error. */
struct ptx_module *ptx_fatbin_load(const void *fatbin, size_t size, const char *name, uint32_t architecture,
                                   struct ptx_fatbin_choice *choice, struct ws_error *error);

/* The same for what a program passes to __cudaRegisterFatBinary. With -rdc, it links the parts. */
struct ptx_module *ptx_fatbin_load_wrapper(const void *wrapper, const char *name, uint32_t architecture,
                                           struct ptx_fatbin_choice *choice, struct ws_error *error);

#endif
