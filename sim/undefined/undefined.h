/* Follows undefined values, bit by bit, until one is used.
 *
 * Compilers and libraries load padding and shuffle from idle lanes, and then discard the value, so reading
 * is no finding. A frame with no undefined register runs at full speed. Otherwise it runs one instruction
 * at a time, and ws_track_operation works out what is undefined about each result. */
#ifndef WS_SIM_UNDEFINED_UNDEFINED_H
#define WS_SIM_UNDEFINED_UNDEFINED_H

#include "sim/run/access.h"

/* Registers. */

static inline const struct ws_taint *ws_operand_taint(const struct ws_frame *frame,
                                                      const struct ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_REGISTER)
        return NULL;
    return ws_taints_find(&frame->taints, frame->code->flows[operand->index].same_as);
}

/* The lanes in which the operand's register holds any undefined bit. */
static inline ws_lanes ws_tainted_lanes(const struct ws_frame *frame, const struct ptx_operand *operand)
{
    const struct ws_taint *taint = ws_operand_taint(frame, operand);
    return taint ? taint->lanes : 0;
}

struct ws_undefined ws_operand_undefined(const struct ws_frame *frame, const struct ptx_operand *operand,
                                         unsigned lane);
/* Extends it into a wider register as the value would be. */
void ws_operand_set_undefined(struct ws_frame *frame, const struct ptx_operand *operand, unsigned lane,
                              struct ws_undefined undefined);

/* Before each operation of a frame that has an undefined register. */
void ws_track_operation(struct ws_warp *warp, const struct ws_op *op);
/* Its part for instructions that compute registers from registers. `lanes` have an undefined source. */
void ws_propagate(struct ws_warp *warp, struct ws_place place, ws_lanes lanes);

/* The condition of the branch at `op` is undefined in these lanes. Returns false if that is a use of it,
 * because the branch does more than choose values. */
bool ws_begin_choice(struct ws_warp *warp, const struct ws_op *op, const struct ptx_operand *condition,
                     ws_lanes lanes);
/* Ends the choices of the running lanes whose join is at `op`, and of those that leave their function there.
 */
void ws_end_choices(struct ws_warp *warp, const struct ws_op *op, ws_lanes returning);

/* Memory. Those that return a bool say whether a register became undefined. */

bool ws_track_load(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);
void ws_track_store(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);
bool ws_track_atomic(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);
void ws_track_transfer(struct ws_device *device, const struct ws_task *task);

/* Of the aligned value of at most 8 bytes at `index`, which the running path reads at `op`. */
struct ws_undefined ws_memory_undefined(struct ws_warp *warp, const struct ws_op *op,
                                        const struct ws_region *region, uint64_t index, uint32_t size,
                                        unsigned lane);

/* The running path stores such a value there. */
void ws_store_undefined(struct ws_warp *warp, const struct ws_op *op, const struct ws_region *region,
                        uint64_t index, uint32_t size, unsigned lane, struct ws_undefined value);

/* Of an argument or a result of at most 8 bytes. The first is for the running frame. */
struct ws_undefined ws_slot_undefined(struct ws_warp *warp, const struct ws_op *op,
                                      const struct ws_call_slot *slot, unsigned lane);
void ws_slot_set_undefined(struct ws_frame *frame, const struct ws_call_slot *slot, unsigned lane,
                           struct ws_undefined undefined);

/* Origins. */

void ws_track_unwritten_registers(struct ws_warp *warp, struct ws_frame *frame);
/* Defined if the launch does not look for this. */
struct ws_undefined ws_absent_lane_value(struct ws_warp *warp, struct ws_place place, unsigned lane,
                                         unsigned absent);
/* The tag for a byte that was never written, at `offset` in the region. */
uint32_t ws_unwritten_memory_tag(struct ws_warp *warp, struct ws_place place, const struct ws_region *region,
                                 uint64_t offset, unsigned lane);
/* Whether CUB or Thrust has the value in hand at `place`, and took it from its own working space. They run
 * the user's operator on the unset items of a partial tile, and then discard the result. */
bool ws_is_library_scratch(const struct ws_warp *warp, struct ws_place place, uint32_t tag);
/* Whether the value comes from a load of the kind that begins a loop of compare-and-swap. */
bool ws_is_swap_seed(const struct ws_warp *warp, uint32_t tag);

/* Findings. */

enum ws_use {
    WS_USE_BRANCH,
    WS_USE_ADDRESS,
    WS_USE_SYNCHRONISATION,
    WS_USE_ARGUMENT,
    WS_USE_PRINTED,
    WS_USE_STORED_TO_HOST
};

/* Does nothing if the value is defined. */
void ws_report_use(struct ws_warp *warp, const struct ws_op *op, unsigned lane, struct ws_undefined undefined,
                   enum ws_use use);
/* A routine reads an undefined value through the parameter of that name. */
void ws_report_routine_use(struct ws_device *device, struct ws_host_call call, const char *name,
                           uint32_t tag);
/* Whether a copy of it to the host would be reported. */
bool ws_has_undefined_results(const struct ws_allocation *allocation);
/* A copy takes a computed value, at `offset` in its source, to the host. */
void ws_report_copy_out(struct ws_device *device, const struct ws_task *copy, uint64_t offset, uint32_t tag);

#endif
