/* The read-only registers of a kernel: literals, parameters and special registers, each spread over 32
 * lanes in the bank that matches how often it changes. */
#ifndef WS_SIM_DECODE_INPUTS_H
#define WS_SIM_DECODE_INPUTS_H

#include "base/map.h"
#include "base/vec.h"
#include "frontend/instruction.h"
#include "sim/op.h"

/* The three layouts of a register. */
enum ws_layout { WS_LANES64, WS_LANES32, WS_PREDICATE_BITS, WS_LAYOUT_COUNT };

static inline enum ws_layout ws_layout_of(enum ptx_type type)
{
    return type == PTX_PRED ? WS_PREDICATE_BITS : ptx_type_bits(type) > 32 ? WS_LANES64 : WS_LANES32;
}

static inline uint32_t ws_layout_bytes(enum ws_layout layout)
{
    return layout == WS_PREDICATE_BITS ? sizeof(ws_lanes) : WS_WARP_SIZE * (layout == WS_LANES64 ? 8 : 4);
}

static inline uint64_t ws_read_lane(const void *lanes, enum ws_layout layout, unsigned lane)
{
    if (layout == WS_PREDICATE_BITS)
        return *(const ws_lanes *)lanes >> lane & 1;
    return layout == WS_LANES64 ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

static inline void ws_write_lane(void *lanes, enum ws_layout layout, unsigned lane, uint64_t value)
{
    if (layout == WS_PREDICATE_BITS)
        *(ws_lanes *)lanes = (*(ws_lanes *)lanes & ~ws_lane_bit(lane)) | (ws_lanes)(value & 1) << lane;
    else if (layout == WS_LANES64)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = value;
}

enum ws_input_kind { WS_INPUT_LITERAL, WS_INPUT_PARAMETER, WS_INPUT_SPECIAL };

struct ws_input {
    enum ws_input_kind kind;
    uint64_t value;     /* The bits, the offset in the parameters, or the ptx_special. */
    enum ptx_type type; /* What is read from the parameters. */
    enum ws_layout layout;
    ws_operand operand;
};

struct ws_inputs {
    WS_VEC(struct ws_input) banks[WS_BANK_COUNT];
    WS_VEC(struct ws_op) derivations[WS_BANK_COUNT]; /* They compute more of a bank from its inputs. */
    uint32_t bank_bytes[WS_BANK_COUNT];
    struct ws_map known;
};

/* The register that holds this input, whose `operand` is ignored. Equal inputs share one. */
ws_operand ws_input_operand(struct ws_inputs *inputs, struct ws_input input);

/* The input that a register holds. NULL if it is derived, or in the frame. */
const struct ws_input *ws_input_at(const struct ws_inputs *inputs, ws_operand operand);

/* A register for a derivation to write. */
ws_operand ws_inputs_reserve(struct ws_inputs *inputs, enum ws_bank bank, enum ws_layout layout);
ws_operand ws_inputs_reserve_bytes(struct ws_inputs *inputs, enum ws_bank bank, uint32_t size);

enum ws_bank ws_special_bank(enum ptx_special special);

/* Clocks change as a warp runs, so they are no inputs. */
bool ws_special_is_clock(enum ptx_special special);

void ws_inputs_free(struct ws_inputs *inputs);

#endif
