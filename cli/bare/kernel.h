/* A module's kernels and variables, by the names that a user would give them. */
#ifndef WS_CLI_BARE_KERNEL_H
#define WS_CLI_BARE_KERNEL_H

#include "cli/options.h"
#include "frontend/module.h"

static inline bool ws_is_launchable(const struct ptx_function *function)
{
    return function->is_kernel && function->is_defined;
}

static inline const struct ptx_variable *
ws_kernel_parameter(const struct ptx_module *module, const struct ptx_function *kernel, uint32_t index)
{
    return &module->variables[kernel->parameters[index].index];
}

/* These return NULL on an error. */
const struct ptx_function *ws_choose_kernel(const struct ptx_module *module,
                                            const struct ws_kernel_options *options, struct ws_arena *arena,
                                            struct ws_error *error);
/* A __device__ or __constant__ variable. */
const struct ptx_variable *ws_choose_variable(const struct ptx_module *module, const char *name,
                                              struct ws_arena *arena, struct ws_error *error);

/* "u64", or "b8[24]" */
const char *ws_variable_type_name(struct ws_arena *arena, const struct ptx_variable *variable);

/* "`flip(float*, int)` takes 0: u64, 1: u32" */
const char *ws_describe_parameters(struct ws_arena *arena, const struct ptx_module *module,
                                   const struct ptx_function *kernel);

#endif
