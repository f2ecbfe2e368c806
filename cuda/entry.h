/* The seam between the two parts of warpsim that live in a program's process.
 *
 * The auditor (loader/) is in every process, and overwrites the start of each CUDA function with a jump
 * through an entry. The first call through any entry loads the simulator, which says where each one leads. */
#ifndef WS_CUDA_ENTRY_H
#define WS_CUDA_ENTRY_H

#include "base/util.h"

#define WS_AUDIT_LIBRARY "libwarpsim-audit.so"
#define WS_SIMULATOR_LIBRARY "libwarpsim-cuda.so"
#define WS_RUNTIME_STAND_IN "libwarpsim-cudart13.so"
#define WS_DRIVER_STAND_IN "libwarpsim-driver.so"

/* Holds the number of the socket of tools/fuzz/forks.h. Only the first program that is executed sees it. */
#define WS_FORKS_VARIABLE "WARPSIM_FORKS"

enum ws_entry_origin {
    WS_ENTRY_RUNTIME,
    WS_ENTRY_OLD_RUNTIME, /* Before CUDA 13, some calls of the same name took other arguments. */
    WS_ENTRY_DRIVER,
};

typedef void (*ws_entry_target)(void);

struct ws_entry {
    _Atomic ws_entry_target target; /* First: the patched code jumps through it. */
    enum ws_entry_origin origin;
    char name[84];
};

/* The simulator exports these two. If the call isn't built, it says so and ends the process. */
__attribute__((visibility("default"))) ws_entry_target ws_bind_entry(const struct ws_entry *entry,
                                                                     uintptr_t return_address);
/* Under `fuzz`, if the program's constructors have loaded the simulator. It closes the socket. */
__attribute__((visibility("default"))) void ws_before_main(int socket);

#endif
