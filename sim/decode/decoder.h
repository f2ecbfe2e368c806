/* The state of decoding one function, shared by the files that do it. */
#ifndef WS_SIM_DECODE_DECODER_H
#define WS_SIM_DECODE_DECODER_H

#include "sim/decode/flow.h"
#include "sim/decode/kernel.h"
#include "sim/isa/isa.h"

/* The 32-bit register that stands for an address. */
struct ws_index {
    bool is_used, is_signed;
    uint32_t reg;
};

struct ws_decoder {
    struct ws_kernel *kernel;
    const struct ptx_module *module;
    const struct ptx_function *function;
    const struct ws_isa *isa;
    struct ws_code *code;

    /* By register. */
    struct ws_register_flow *flows;
    ws_operand *slots;
    /* If not 0, the register is an address: this uniform value plus what its slot holds. */
    ws_operand *bases;
    struct ws_index *indices;
    uint32_t *offsets;  /* The same for a shared address, and a literal. */
    bool *escapes;      /* NULL until first needed. */
    uint32_t *replicas; /* The same. */

    /* By instruction. */
    bool *folded;   /* It needs no operation. */
    bool *rivalled; /* NULL until first needed. */

    /* Registers that live for one instruction, and how many of them it has taken. */
    WS_VEC(ws_operand) temporaries[WS_LAYOUT_COUNT];
    size_t temporaries_taken[WS_LAYOUT_COUNT];

    struct ws_map layouts; /* Of matrix fragments, by form. */
    struct ws_map shapes;  /* By the operand of an address. */

    uint32_t pc;
    WS_VEC(struct ws_op) ops;
    WS_VEC(struct ws_op) announcements; /* To run before instructions that are still to come. */
    WS_VEC(struct ws_op) fixups;        /* To run after the instruction. */
};

/* Gives each register its slot. With `optimise`, folds instructions away and reuses slots. */
void ws_assign_registers(struct ws_decoder *decoder, bool optimise);
/* Marks the instructions that need no operation, and says where their results are found instead. */
void ws_fold_instructions(struct ws_decoder *decoder);
/* The last part of that, once each register is `same_as` one that has its own slot. */
void ws_fold_indices(struct ws_decoder *decoder);
ws_operand ws_take_temporary(struct ws_decoder *decoder, enum ws_layout layout);

/* Whether the operand is the same all through a warp's life, and if so which input it is. */
bool ws_as_input(const struct ws_decoder *decoder, const struct ptx_operand *operand, struct ws_input *input);
/* The same for one element of a load, which is so if it reads the kernel's parameters. */
bool ws_load_as_input(const struct ws_decoder *decoder, const struct ptx_insn *insn, uint32_t element,
                      struct ws_input *input);

/* These add the operations that bring an operand into, or out of, the layout of its type. */
ws_operand ws_decode_source(struct ws_decoder *decoder, const struct ptx_operand *operand);
ws_operand ws_decode_destination(struct ws_decoder *decoder, const struct ptx_operand *operand,
                                 bool is_extended);

/* The `detail` of the instruction at `decoder->pc`. */
const struct ws_memory_op *ws_decode_access(struct ws_decoder *decoder);
const struct ws_async_op *ws_decode_async(struct ws_decoder *decoder);
/* Its address alone, once `access->form` is known. */
void ws_decode_address(struct ws_decoder *decoder, const struct ptx_insn *insn, struct ws_memory_op *access);

/* Gives a load, a store or an atomic a quicker handler, if it has one. */
void ws_take_shortcut(struct ws_decoder *decoder, struct ws_op *op);

/* If `op` is a load that only some lanes choose, arranges for it to be announced later. */
void ws_defer_chosen_load(struct ws_decoder *decoder, const struct ws_op *op);
/* Adds those that are due at the current instruction. */
void ws_emit_announcements(struct ws_decoder *decoder);

/* A thread whose index has any of these bits makes no use of what it loads. */
uint32_t ws_replica_bits(struct ws_decoder *decoder, const struct ptx_insn *load);

/* Whether the current instruction is a weak read of shared memory that no write can race with. */
bool ws_is_unrivalled(struct ws_decoder *decoder, const struct ws_memory_op *access);

/* Gives the branches that can skip a barrier their own handler. */
void ws_find_desertions(struct ws_decoder *decoder);

/* For each instruction, whether the options expect a whole warp there. NULL if none. Free the result. */
bool *ws_find_converged_instructions(struct ws_kernel *kernel, const struct ptx_function *function);

/* Adds an operation that moves `from` to `to`. */
static inline void ws_emit_move(struct ws_decoder *decoder, ws_handler *run, ws_operand to, ws_operand from,
                                uint32_t mode)
{
    WS_VEC_PUSH(&decoder->ops,
                (struct ws_op){.run = run, .args = {to, from}, .mode = mode, .pc = decoder->pc});
}

/* The index of the basic block that holds the instruction. */
static inline uint32_t ws_block_at(const struct ptx_function *function, uint32_t pc)
{
    uint32_t low = 0, high = function->block_count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (function->blocks[middle].end <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline enum ws_layout ws_register_layout(const struct ws_decoder *decoder, uint32_t reg)
{
    return ws_layout_of(decoder->function->registers[reg].type);
}

/* By an instruction that comes before every read. */
static inline bool ws_is_written_once(const struct ws_decoder *decoder, const struct ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_REGISTER && decoder->flows[operand->index].writes == 1 &&
           !decoder->flows[operand->index].live_at_entry;
}

static inline bool ws_lives_in_frame(const struct ptx_variable *variable)
{
    return variable->space == PTX_LOCAL || (variable->space == PTX_PARAM && !variable->is_kernel_parameter);
}

/* Bytes in each element of a load or a store. */
static inline uint32_t ws_element_size(const struct ptx_insn *insn)
{
    return WS_MIN(ptx_type_bits(insn->type), 64) / 8;
}

#endif
