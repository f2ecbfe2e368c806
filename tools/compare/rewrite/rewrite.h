/* Changed copies of a kernel's PTX, each of which takes away one reason for a difference, or shows its
 * values. Every line keeps its number, and every function and variable its index. */
#ifndef WS_TOOLS_COMPARE_REWRITE_REWRITE_H
#define WS_TOOLS_COMPARE_REWRITE_REWRITE_H

#include "base/vec.h"
#include "frontend/module.h"
#include "frontend/row.h"

enum ws_rewrite {
    /* Floating-point sums and products get `.rn`, which forbids ptxas to contract them. */
    WS_REWRITE_UNFUSED = 1,
    /* Approximate instructions give what a series of correctly rounded operations does. */
    WS_REWRITE_EXACT = 2,
    /* Clocks count their readings, and %smid and its like are constant. */
    WS_REWRITE_STEADY = 4,
    /* For the GPU only: `free` does nothing, and a table lists the functions whose address is taken. */
    WS_REWRITE_PORTABLE = 8,
};

struct ws_trace_plan;

/* A kernel, with the functions that it may call. */
struct ws_kernel_code {
    const struct ptx_module *module;
    const struct ptx_function *kernel;
    bool *is_reached;    /* By function. */
    bool *is_pointed_at; /* By function: an instruction takes its address. */
    unsigned rewrites;   /* Those of the first three that would change it. */
    bool has_fusable_sum, has_fusable_product;
};

static inline bool ws_can_contract(const struct ws_kernel_code *code)
{
    return code->has_fusable_sum && code->has_fusable_product;
}

struct ws_kernel_code ws_kernel_code_of(const struct ptx_module *module, const struct ptx_function *kernel,
                                        struct ws_arena *arena);

/* One source for each of the module's. Other kernels lose their bodies, which would take long to compile.
 * `plan` may be NULL. */
struct ptx_source *ws_rewrite(const struct ws_kernel_code *code, unsigned rewrites,
                              const struct ws_trace_plan *plan, struct ws_arena *arena);

/* The variable in which WS_REWRITE_PORTABLE keeps a function's address. */
const char *ws_function_anchor(uint32_t function, struct ws_arena *arena);

/* As in "shfl". */
static inline const char *ws_mnemonic(const struct ptx_insn *insn)
{
    return ptx_row_texts[insn->opcode].mnemonic;
}

#endif
