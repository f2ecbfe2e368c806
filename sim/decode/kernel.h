/* A kernel, decoded together with every function that it can reach. It is made once, and shared by all its
 * launches. */
#ifndef WS_SIM_DECODE_KERNEL_H
#define WS_SIM_DECODE_KERNEL_H

#include "sim/decode/flow.h"
#include "sim/decode/inputs.h"
#include "sim/events.h"
#include "sim/program.h"

/* Where an argument or a result of a call lies. */
struct ws_call_slot {
    bool in_memory; /* `at` is an offset in the frame's local memory, and not a register. */
    uint32_t at;
    uint32_t size; /* In bytes; 0 for a predicate. */
    struct ptx_operand operand;
};

struct ws_frame_range {
    uint32_t offset, size;
    const char *name;
};

enum ws_op_role {
    WS_OP_FOLLOWS,      /* A marker before an instruction, or a later part of one. */
    WS_OP_BEGINS,       /* An instruction. */
    WS_OP_SWITCH_POINT, /* An instruction that may access shared or global memory. */
};

/* A decoded function. */
struct ws_code {
    const struct ptx_function *function;
    const struct ws_op *ops;
    const struct ws_op **entries; /* For each instruction, the first operation at or after it. */
    const uint8_t *roles;         /* For each operation, an enum ws_op_role. */
    bool *marks;                  /* For each instruction, whether to ask about a halt there. */
    uint32_t first_site;          /* Numbers its instructions for schedules. */

    uint32_t register_bytes;
    uint32_t zeroed_bytes; /* The registers that may be read before they are written come first. */
    const struct ws_call_slot *parameters, *results;

    /* By register. */
    const struct ws_register_flow *flows;
    const ws_operand *slots;
    const uint32_t *mark_numbers; /* See sim/matrix/flight.h. NULL without a `wgmma`. */
    /* The registers, other than parameters, that may be read before they are written. */
    const uint32_t *unwritten;
    uint32_t unwritten_count;

    /* What a local address may point into. */
    const struct ws_frame_range *locals;
    uint32_t local_count;
    bool uses_stack; /* See sim/run/stack.h. */

    const struct ws_lowering *lowering; /* NULL until a launch is timed. */
};

static inline enum ws_op_role ws_role_of(const struct ws_code *code, const struct ws_op *op)
{
    return code->roles[op - code->ops];
}

enum { WS_MAX_ELEMENTS = 8 };

/* The `detail` of a load, a store or an atomic. */
struct ws_memory_op {
    struct ws_access_form form;
    /* Shared and local addresses are 32-bit registers. All others are 64-bit, and generic with `offset`. */
    enum ptx_space space;
    ws_operand address;
    ws_operand base; /* Added to a 64-bit address too. It is the same in every lane. */
    uint64_t offset;
    bool in_frame; /* There is no address: it is the frame's bytes at `offset`, known to be in bounds. */
    bool polls;    /* A thread could wait for another by repeating it. */
    uint8_t elements;
    ws_operand dst[WS_MAX_ELEMENTS], src[WS_MAX_ELEMENTS];
    /* If so, `address` is a temporary, which holds `index` times the size only once `in_full` needs that. */
    bool is_indexed, is_index_signed;
    ws_operand index;
    ws_operand shape;    /* Of `address`: see sim/isa/shortcut/shape.h. 0 if it has none. */
    ws_handler *in_full; /* If its handler is a shortcut: the one that serves every case. */
};

/* What to add to each lane of a 64-bit `address`. */
static inline uint64_t ws_displacement(const struct ws_exec *exec, const struct ws_memory_op *access)
{
    return access->offset + *(const uint64_t *)ws_register(exec, access->base);
}

/* Instructions that follow one another in the text. */
struct ws_stretch {
    uint32_t first, end;
};

/* The `detail` of a branch. */
struct ws_branch_op {
    const struct ws_op *target_op;
    uint32_t target, rejoin;
    int64_t skipped;            /* Instructions that it jumps over; negative if it goes back. */
    bool lands_on_join;         /* It can step over that, unless its lanes are to rejoin there. */
    struct ws_stretch deserted; /* The side that holds a barrier, if only one does. */
    ws_lanes guard_flip;        /* Turns the guard into the lanes that branch. */
};

/* The `detail` of a call. An indirect call has its target in args[0]. */
struct ws_call_op {
    uint32_t callee; /* PTX_NO_INDEX if indirect. */
    const struct ws_call_slot *arguments, *results;
    uint32_t argument_count, result_count;
};

/* Shared variables start at multiples of the grain, so a table can say which holds an address. */
enum { WS_SHARED_GRAIN = 64 };

/* The system's part of shared memory, where cooperative groups keep their scratch space. */
enum { WS_RESERVED_SHARED_BEGIN = 64, WS_RESERVED_SHARED_SCRATCH = 128, WS_RESERVED_SHARED_END = 1024 };

struct ws_kernel {
    struct ws_program *program;
    const struct ptx_function *function;
    const char *name; /* Demangled. */
    struct ws_kernel_needs needs;
    bool is_asynchronous; /* It can reach an asynchronous operation, an mbarrier or the cluster's barrier. */
    bool maps_addresses;  /* It can reach `mapa` or a multicast. */

    WS_VEC(uint32_t) functions; /* The indices of those that it can reach, itself first. */
    struct ws_code **codes;     /* By function index. All NULL until ws_kernel_decode. */
    struct ws_inputs inputs;

    WS_VEC(struct ws_shared_variable) shared; /* By address. The dynamic one, if any, is last. */
    struct ws_map shared_addresses;           /* By variable index. */

    WS_VEC(size_t) converged_lines; /* The indices of the options' lines at which it has code. */
    struct ws_call_chain root_context;
    struct ws_map contexts;
    struct ws_arena arena;
};

struct ws_kernel *ws_kernel_of(struct ws_program *program, const struct ptx_function *function);
void ws_kernel_decode(struct ws_kernel *kernel);
void ws_kernel_destroy(struct ws_kernel *kernel);

/* Tells apart the calls of a kernel. */
static inline uint64_t ws_call_key(struct ws_place call, const struct ptx_function *callee)
{
    return ws_hash_mix(ws_hash_mix(ws_hash_mix(0, (uintptr_t)call.context), call.pc), (uintptr_t)callee);
}

/* The context for a call made at `call`. */
const struct ws_call_chain *ws_kernel_context(struct ws_kernel *kernel, struct ws_place call,
                                              const struct ptx_function *callee);

struct ws_code *ws_decode_function(struct ws_kernel *kernel, const struct ptx_function *function);

#endif
