/* Calls and returns. The caller's path waits after the call, as the parent of the callee's. */
#include "sim/run/call.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "sim/parallel/detour.h"
#include "sim/run/handlers.h"
#include "sim/run/report.h"
#include "sim/undefined/undefined.h"

enum { WORD = sizeof(uint32_t) };

uint64_t ws_slot_read(const struct ws_warp *warp, const struct ws_frame *frame,
                      const struct ws_call_slot *slot, unsigned lane)
{
    if (!slot->in_memory)
        return ws_read_lane(ws_frame_register(warp, frame, slot->at), ws_layout_of(slot->operand.type), lane);
    uint64_t value = 0;
    for (uint32_t i = 0; i < WS_MIN(slot->size, sizeof value); i++)
        value |= (uint64_t)frame->local[ws_local_index(slot->at + i, lane)] << 8 * i;
    return value;
}

void ws_slot_write(const struct ws_warp *warp, struct ws_frame *frame, const struct ws_call_slot *slot,
                   unsigned lane, uint64_t value)
{
    if (!slot->in_memory)
        ws_write_lane(ws_frame_register(warp, frame, slot->at), ws_layout_of(slot->operand.type), lane,
                      value);
    for (uint32_t i = 0; slot->in_memory && i < WS_MIN(slot->size, sizeof value); i++)
        frame->local[ws_local_index(slot->at + i, lane)] = value >> 8 * i;
    ws_slot_set_undefined(frame, slot, lane, (struct ws_undefined){0});
}

/* An argument or a result, on one side of a call. */
struct end {
    struct ws_frame *frame;
    const struct ws_call_slot *slot;
};

/* `size` is a word or a byte. */
static void pass_piece(struct end to, struct end from, uint32_t offset, uint32_t size, ws_lanes lanes)
{
    uint32_t to_index = ws_local_index(to.slot->at + offset, 0),
             from_index = ws_local_index(from.slot->at + offset, 0);
    struct ws_shadow *to_shadow = to.frame->shadow;
    const struct ws_shadow *from_shadow = from.frame->shadow;
    if (size == WORD && lanes == WS_ALL_LANES) {
        memcpy(to.frame->local + to_index, from.frame->local + from_index, WS_LOCAL_ROW);
        if (to_shadow)
            ws_shadow_copy(to_shadow, to_index, from_shadow, from_index, WS_LOCAL_ROW);
        return;
    }
    WS_EACH_LANE_IN (lane, lanes) {
        uint32_t to_at = to_index + lane * WORD, from_at = from_index + lane * WORD;
        if (size == WORD)
            memcpy(to.frame->local + to_at, from.frame->local + from_at, WORD);
        else
            to.frame->local[to_at] = from.frame->local[from_at];
        if (to_shadow && ws_shadow_piece_is_defined(from_shadow, from_at, ws_bit_mask(size)))
            ws_shadow_define_piece(to_shadow, to_at, ws_bit_mask(size));
        else if (to_shadow)
            ws_shadow_copy(to_shadow, to_at, from_shadow, from_at, size);
    }
}

static void pass(struct ws_warp *warp, const struct ws_op *op, struct end to, struct end from)
{
    ws_lanes lanes = warp->exec.lanes;
    if (to.slot->in_memory && from.slot->in_memory) {
        uint32_t size = WS_MIN(to.slot->size, from.slot->size);
        bool is_aligned = (to.slot->at | from.slot->at) % WORD == 0;
        for (uint32_t offset = 0, piece; offset < size; offset += piece) {
            piece = is_aligned && size - offset >= WORD ? WORD : 1;
            pass_piece(to, from, offset, piece, lanes);
        }
        return;
    }
    WS_EACH_LANE_IN (lane, lanes) {
        ws_slot_write(warp, to.frame, to.slot, lane, ws_slot_read(warp, from.frame, from.slot, lane));
        ws_slot_set_undefined(to.frame, to.slot, lane, ws_slot_undefined(warp, op, from.slot, lane));
    }
}

static const struct ws_op *enter(struct ws_warp *warp, const struct ws_op *op, const struct ws_code *code)
{
    struct ws_grid *grid = warp->block->grid;
    const struct ws_call_op *call = op->detail;
    struct ws_frame *caller = warp->frame;
    unsigned lane = ws_first_lane(warp->exec.lanes);
    uint64_t stack_bytes = (uint64_t)caller->stack_bytes + code->function->frame_bytes;
    if (caller->depth == WS_DEEPEST_CALL || stack_bytes > WS_LARGEST_FRAME)
        return ws_fault_at(warp, op, lane, WS_FAULT_STACK, WS_KIND_OUT_OF_BOUNDS,
                           "a thread overflows its stack, %u calls deep with %" PRIu64
                           " bytes of local memory",
                           caller->depth + 1, stack_bytes);

    struct ws_frame *frame = ws_frame_take(grid, code);
    struct ws_place place = ws_place_of(warp, op);
    frame->context = grid->scout ? ws_scout_context(grid->scout, place, code->function)
                                 : ws_kernel_context(grid->kernel, place, code->function);
    frame->caller = caller;
    frame->call = op;
    frame->depth = caller->depth + 1;
    frame->stack_bytes = stack_bytes;
    ws_frame_start(warp, frame, warp->exec.lanes);
    for (uint32_t i = 0; i < call->argument_count; i++)
        pass(warp, op, (struct end){frame, &code->parameters[i]}, (struct end){caller, &call->arguments[i]});

    ws_stop_before(warp, op->pc + 1);
    struct ws_path path = {
        .frame = frame, .rejoin = PTX_NO_INDEX, .lanes = frame->lanes, .split = warp->path->split};
    WS_VEC_PUSH(&warp->paths, path);
    return NULL;
}

static const struct ws_op *call_function(struct ws_warp *warp, const struct ws_op *op, uint32_t index)
{
    const struct ws_kernel *kernel = warp->block->grid->kernel;
    const struct ptx_function *function = &kernel->program->module->functions[index];
    if (!function->is_defined && warp->block->grid->scout) {
        ws_scout_give_up(warp->block->grid->scout);
        return ws_stop_before(warp, op->pc);
    }
    return function->is_defined ? enter(warp, op, kernel->codes[index])
                                : ws_call_builtin(warp, op, function->name);
}

/* Lanes with different targets part, and each side comes back to make its own call. */
static bool parts_by_target(struct ws_warp *warp, const struct ws_op *op, const uint64_t *targets)
{
    struct ws_side sides[WS_WARP_SIZE];
    unsigned count = 0;
    for (ws_lanes rest = warp->exec.lanes; rest; rest &= ~sides[count++].lanes) {
        sides[count] = (struct ws_side){0, op->pc};
        WS_EACH_LANE_IN (lane, rest)
            sides[count].lanes |= (ws_lanes)(targets[lane] == targets[ws_first_lane(rest)]) << lane;
    }
    if (count > 1) {
        ws_stop_to_retry(warp, op);
        ws_diverge(warp, ws_place_of(warp, op), op->pc + 1, sides, count);
    }
    return count > 1;
}

static const struct ws_op *call_through_pointer(struct ws_warp *warp, const struct ws_op *op)
{
    const struct ws_call_op *call = op->detail;
    struct ws_kernel *kernel = warp->block->grid->kernel;
    const uint64_t *targets = ws_register(&warp->exec, op->args[0]);
    if (parts_by_target(warp, op, targets))
        return NULL;
    unsigned lane = ws_first_lane(warp->exec.lanes);
    uint32_t index = ws_function_at(kernel->program, targets[lane]);
    const struct ptx_function *function =
        index == PTX_NO_INDEX ? NULL : &kernel->program->module->functions[index];
    if (!function || function->is_kernel || (function->is_defined && !kernel->codes[index]))
        return ws_fault_at(warp, op, lane, WS_FAULT_BAD_TARGET, WS_KIND_OUT_OF_BOUNDS,
                           "a call goes to 0x%" PRIx64 ", which is not the address of a device function",
                           targets[lane]);
    if (function->parameter_count != call->argument_count || function->result_count < call->result_count)
        return ws_fault_at(
            warp, op, lane, WS_FAULT_BAD_TARGET, WS_KIND_OUT_OF_BOUNDS,
            "a call through a pointer reaches `%s`, whose signature is not the one that it expects",
            ws_demangle(&warp->block->grid->device->arena, function->name));
    return call_function(warp, op, index);
}

const struct ws_op *ws_run_call(struct ws_exec *exec, const struct ws_op *op)
{
    const struct ws_call_op *call = op->detail;
    if (call->callee == PTX_NO_INDEX)
        return call_through_pointer(ws_warp_of(exec), op);
    return call_function(ws_warp_of(exec), op, call->callee);
}

const struct ws_op *ws_run_return(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_frame *frame = warp->frame;
    const struct ws_call_op *call = frame->call->detail;
    for (uint32_t i = 0; i < call->result_count; i++)
        pass(warp, op, (struct end){frame->caller, &call->results[i]},
             (struct end){frame, &frame->code->results[i]});
    ws_stop_before(warp, op->pc + 1);
    ws_remove_lanes(warp, frame, exec->lanes);
    ws_frame_leave(warp->block->grid, frame, exec->lanes);
    return NULL;
}

const struct ws_op *ws_run_frame_address(struct ws_exec *exec, const struct ws_op *op)
{
    uint64_t *to = ws_register(exec, op->args[0]);
    uint64_t address =
        ws_frame_address(ws_warp_of(exec)->frame) + *(const uint64_t *)ws_register(exec, op->args[1]);
    WS_EACH_LANE_IN (lane, exec->lanes)
        to[lane] = address;
    return op + 1;
}
