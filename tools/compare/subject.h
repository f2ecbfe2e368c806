/* The launch that is being compared, and the experiments that can be made with it. */
#ifndef WS_TOOLS_COMPARE_SUBJECT_H
#define WS_TOOLS_COMPARE_SUBJECT_H

#include "sim/events.h"
#include "sim/schedule.h"
#include "tools/capsule/capsule.h"
#include "tools/compare/modules.h"
#include "tools/compare/oracle.h"
#include "tools/compare/rewrite/probes.h"
#include "tools/compare/rewrite/rewrite.h"

/* An allocation or a variable that the capsule holds. */
struct ws_subject_buffer {
    const struct ws_capsule_memory *memory;
    const struct ptx_variable *variable; /* If it is one of the kernel's own module. */
    bool is_hidden;                      /* The driver cannot find that variable by its name. */
};

struct ws_subject {
    /* The caller sets these. */
    const struct ws_capsule *capsule;
    struct ws_oracle *oracle;
    struct ws_module_cache *modules;
    struct ws_device_options device; /* The GPU, the reconvergence model and the width. */
    uint64_t warp_instructions;      /* That the launch took in its program. */
    uint32_t gpu_seconds;

    struct ws_kernel_code code;
    WS_VEC(struct ws_subject_buffer) buffers;
    bool needs_portable_code; /* The shipped code cannot start from this state. */
    struct ws_arena arena;
};

enum ws_status ws_subject_open(struct ws_subject *subject, struct ws_error *error);
void ws_subject_close(struct ws_subject *subject);

/* The index of the buffer that starts at the address, or their count. */
size_t ws_buffer_at(const struct ws_subject *subject, uint64_t address);

/* The first parameter that is a pointer into the memory, or PTX_NO_INDEX. */
uint32_t ws_parameter_into(const struct ws_subject *subject, const struct ws_capsule_memory *memory);

uint64_t ws_subject_function_address(const struct ws_subject *subject, uint32_t function);

/* Whether a part of an initialiser is the whole address of a function. */
static inline bool ws_is_anchor(const struct ptx_relocation *relocation)
{
    return relocation->target.kind == PTX_OPERAND_FUNCTION && relocation->size == sizeof(uint64_t);
}

/* A zeroed struct is the PTX as it is, fully optimised, under the plain schedule, with no checks. */
struct ws_experiment {
    unsigned rewrites;
    const struct ws_trace_plan *plan;

    /* On the GPU. */
    bool runs_shipped_code;
    uint32_t levels_down; /* From full optimisation. */
    uint32_t repeat;      /* Tells runs apart that are otherwise the same. */

    /* In the simulator. */
    const struct ws_schedule *schedule;
    bool is_checked;
    const struct ws_observer *observer;
    void *listener;
};

/* What the log of an instrumented run starts as. */
struct ws_bytes ws_empty_log(const struct ws_trace_plan *plan, struct ws_arena *arena);

#endif
