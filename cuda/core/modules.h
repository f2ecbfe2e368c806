/* The fatbins that a program registers, and its kernels and variables, which it names by the host addresses
 * of their shadows. A fatbin is parsed when one of these is first used. */
#ifndef WS_CUDA_CORE_MODULES_H
#define WS_CUDA_CORE_MODULES_H

#include "cuda/core/context.h"

struct ws_fatbin;

enum ws_symbol_kind {
    WS_SYMBOL_KERNEL,
    WS_SYMBOL_VARIABLE,
    WS_SYMBOL_MANAGED, /* Its shadow is a pointer, which is set when the fatbin is loaded. */
};

/* What the program has set of a kernel's attributes about clusters. */
struct ws_cluster_settings {
    struct ws_dim3 required;
    bool allows_large;
    int policy;
};

struct ws_loaded_kernel {
    struct ws_fatbin *fatbin;
    struct ws_program *program;
    const struct ptx_function *function;
    struct ws_kernel_needs needs;
    uint32_t dynamic_shared_limit;
    int shared_carveout; /* Kept to answer with. */
    struct ws_cluster_settings clusters;
};

struct ws_fatbin *ws_register_fatbin(const void *wrapper);
/* `name` must live until the fatbin is unregistered. */
void ws_register_symbol(struct ws_context *context, struct ws_fatbin *fatbin, enum ws_symbol_kind kind,
                        const void *shadow, const char *name);
void ws_unregister_fatbin(struct ws_context *context, struct ws_fatbin *fatbin);

/* Ends the process if the fatbin holds no PTX that warpsim can run. */
void ws_load_fatbin(struct ws_context *context, struct ws_fatbin *fatbin);

/* For device code that the program loads by itself. `choice` may be NULL. */
struct ws_fatbin *ws_adopt_module(struct ws_context *context, const struct ptx_module *module,
                                  const struct ptx_fatbin_choice *choice);
const struct ws_program *ws_fatbin_program(const struct ws_fatbin *fatbin);
/* The same shadow each time, or NULL if the fatbin has no such kernel. */
const void *ws_shadow_of_kernel(struct ws_context *context, struct ws_fatbin *fatbin, const char *name);
/* From now on its kernels are refused. */
void ws_unload_fatbin(struct ws_fatbin *fatbin, struct ws_host_call call);

/* The kernel lives as long as the process. */
enum cuda_error ws_find_kernel(struct ws_call *call, const void *shadow, struct ws_loaded_kernel **kernel);
enum cuda_error ws_find_variable(struct ws_call *call, const void *shadow, struct ws_allocation **variable);

#endif
