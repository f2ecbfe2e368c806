/* Where the host made a call, captured in the program's process for the command to look up. */
#ifndef WS_TOOLS_HOST_STACK_H
#define WS_TOOLS_HOST_STACK_H

#include "tools/message.h"

/* Starts at the return address. If that call is still going on in this thread, its callers follow. */
struct ws_host_stack ws_host_stack_capture(uintptr_t return_address, struct ws_arena *arena);

#endif
