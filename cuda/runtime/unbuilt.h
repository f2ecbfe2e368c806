/* What a program is told when it reaches a call that has no row. */
#ifndef WS_CUDA_RUNTIME_UNBUILT_H
#define WS_CUDA_RUNTIME_UNBUILT_H

#include "cuda/entry.h"

_Noreturn void ws_fail_unbuilt(const struct ws_entry *entry, uintptr_t return_address);

#endif
