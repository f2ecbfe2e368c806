/* Where in a Python program a call comes from. The interpreter is asked through its C API, if the process has
 * one, of version 3.10 or later. */
#ifndef WS_CUDA_PYTHON_STACK_H
#define WS_CUDA_PYTHON_STACK_H

#include "tools/message.h"

/* The first time, the core's lock must not be held. */
bool ws_has_python(void);

enum ws_native_code {
    WS_CODE_OWN, /* The program's. */
    WS_CODE_THIN_BINDING,
    WS_CODE_CHECKING_BINDING, /* It turns every failure into an exception, or handles it. */
    WS_CODE_INTERPRETER,
};

enum ws_native_code ws_native_code_at(uintptr_t address);

struct ws_python_call {
    const struct ws_host_stack *stack; /* From the user's code outwards, or NULL. It lives for ever. */
    bool is_checked;                   /* A library made the call, and will look at the result. */
};

/* It may take the interpreter's lock, so the core's must not be held. */
struct ws_python_call ws_python_call(uintptr_t return_address);

#endif
