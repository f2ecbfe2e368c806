/* Branches that only choose values.
 *
 * `tanhf` branches on its argument, and so does `a > b ? a : b` under -G. Idle lanes rightly run such code on
 * undefined values, and discard the result. So a branch whose sides do nothing that another thread could see
 * is no use of its condition. It acts as `selp` would: where the sides rejoin, each register that either of
 * them writes becomes undefined. */
#include "sim/undefined/undefined.h"

enum { DEEPEST_QUIET_CALL = 6 };

struct choice {
    bool is_quiet;
    uint32_t rejoin;   /* PTX_NO_INDEX if the choice lasts until the function returns. */
    uint32_t *written; /* Registers. */
    size_t written_count;
};

static bool is_quiet_function(const struct ptx_module *module, const struct ptx_function *function,
                              int depth);

/* Under -G, nvcc stores to the frame through generic addresses. In the user's code they are based on %SP. The
 * math library, which alone has no line numbers then, stores nowhere else. */
static bool stores_to_frame(const struct ptx_module *module, const struct ptx_function *function,
                            const struct ptx_insn *insn)
{
    if (insn->space != PTX_GENERIC)
        return insn->space == PTX_LOCAL || insn->space == PTX_PARAM;
    if (!function->is_kernel && module->position_count && insn->position == PTX_NO_INDEX)
        return true;
    return insn->address.kind == PTX_OPERAND_REGISTER &&
           strcmp(function->registers[insn->address.index].name, "%SP") == 0;
}

static bool is_quiet(const struct ptx_module *module, const struct ptx_function *function,
                     const struct ptx_insn *insn, int depth)
{
    if (insn->opcode == PTX_OP_CALL)
        return insn->address.kind == PTX_OPERAND_FUNCTION &&
               is_quiet_function(module, &module->functions[insn->address.index], depth + 1);
    if (insn->opcode == PTX_OP_ST)
        return stores_to_frame(module, function, insn);
    if (insn->address.kind != PTX_OPERAND_NONE)
        return insn->opcode == PTX_OP_LD && !ptx_has(insn, PTX_MOD_VOLATILE);
    return insn->target_count || (insn->dst_count && !ws_synchronises(insn)) || insn->opcode == PTX_OP_RET;
}

static bool is_quiet_function(const struct ptx_module *module, const struct ptx_function *function, int depth)
{
    if (!function->is_defined || depth > DEEPEST_QUIET_CALL)
        return false;
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        if (!is_quiet(module, function, &function->insns[pc], depth))
            return false;
    }
    return true;
}

/* Visits the instructions between the branch and its join, until one is not quiet. */
static struct choice survey(struct ws_place branch, uint32_t rejoin, struct ws_arena *arena)
{
    const struct ptx_function *function = branch.context->function;
    struct choice choice = {.is_quiet = true, .rejoin = rejoin};
    bool *is_seen = ws_calloc(function->insn_count, sizeof *is_seen);
    WS_VEC(uint32_t) pending = {0}, written = {0};
    WS_VEC_PUSH(&pending, branch.pc);
    while (choice.is_quiet && pending.count) {
        uint32_t pc = pending.items[--pending.count];
        const struct ptx_insn *insn = &function->insns[pc];
        if (pc == rejoin || is_seen[pc])
            continue;
        is_seen[pc] = true;
        bool returns = insn->opcode == PTX_OP_RET;
        choice.is_quiet = returns ? rejoin == PTX_NO_INDEX && !function->is_kernel
                                  : is_quiet(branch.context->module, function, insn, 0);
        for (uint32_t i = 0; i < insn->dst_count; i++) {
            if (insn->dst[i].kind == PTX_OPERAND_REGISTER)
                WS_VEC_PUSH(&written, insn->dst[i].index);
        }
        for (uint32_t i = 0; i < insn->target_count; i++)
            WS_VEC_PUSH(&pending, insn->targets[i]);
        if (ws_falls_through(insn))
            WS_VEC_PUSH(&pending, pc + 1);
    }
    choice.written = ws_arena_copy(arena, written.items, written.count * sizeof *written.items);
    choice.written_count = written.count;
    WS_VEC_FREE(&pending);
    WS_VEC_FREE(&written);
    free(is_seen);
    return choice;
}

static const struct choice *choice_at(struct ws_device *device, struct ws_place branch)
{
    uint64_t *known = ws_map_at(&device->origins.choices, (uintptr_t)ws_insn_at(branch));
    if (!*known) {
        struct choice choice = survey(branch, ws_insn_at(branch)->rejoin, &device->arena);
        if (!choice.is_quiet)
            choice = survey(branch, PTX_NO_INDEX, &device->arena);
        *known = (uintptr_t)ws_arena_copy(&device->arena, &choice, sizeof choice);
    }
    return (const struct choice *)(uintptr_t)*known;
}

bool ws_begin_choice(struct ws_warp *warp, const struct ws_op *op, const struct ptx_operand *condition,
                     ws_lanes lanes)
{
    struct ws_taints *taints = &warp->frame->taints;
    if (!choice_at(warp->block->grid->device, ws_place_of(warp, op))->is_quiet)
        return false;
    /* A lane that is already in a choice stays in that one, which holds this one. */
    const struct ws_taint *open = ws_taints_find(taints, ws_choice_register(taints));
    lanes &= open ? ~open->lanes : WS_ALL_LANES;
    WS_EACH_LANE_IN (lane, lanes) {
        uint32_t tag = ws_operand_undefined(warp->frame, condition, lane).tag;
        ws_taints_set(taints, ws_choice_register(taints), ws_lane_bit(lane),
                      ws_undefined_bits(op->pc + 1, tag));
    }
    return true;
}

static void spoil_written(struct ws_frame *frame, const struct choice *choice, unsigned lane,
                          struct ws_undefined cause)
{
    for (const uint32_t *reg = choice->written; reg < choice->written + choice->written_count; reg++) {
        const struct ws_register_flow *flow = &frame->code->flows[*reg];
        uint64_t bits = ws_bit_mask(ptx_type_bits(frame->code->function->registers[*reg].type));
        bool is_own = flow->same_as == *reg && frame->code->slots[*reg] % WS_BANK_COUNT == WS_BANK_FRAME;
        if (is_own && flow->first <= choice->rejoin && choice->rejoin <= flow->last)
            ws_taints_set(&frame->taints, *reg, ws_lane_bit(lane), ws_undefined_bits(bits, cause.tag));
    }
}

static void spoil_returned(struct ws_frame *frame, unsigned lane, struct ws_undefined cause)
{
    for (uint32_t i = 0; i < frame->code->function->result_count; i++) {
        struct ws_call_slot rest = frame->code->results[i];
        ws_slot_set_undefined(frame, &rest, lane, cause);
        while (rest.in_memory && rest.size > sizeof cause.bits) {
            rest.at += sizeof cause.bits;
            rest.size -= sizeof cause.bits;
            ws_slot_set_undefined(frame, &rest, lane, cause);
        }
    }
}

void ws_end_choices(struct ws_warp *warp, const struct ws_op *op, ws_lanes returning)
{
    struct ws_frame *frame = warp->frame;
    uint32_t reg = ws_choice_register(&frame->taints);
    const struct ws_taint *open = ws_taints_find(&frame->taints, reg);
    ws_lanes lanes = open ? open->lanes & warp->exec.lanes : 0;
    WS_EACH_LANE_IN (lane, lanes) {
        struct ws_undefined pending = ws_taints_find(&frame->taints, reg)->of[lane];
        const struct choice *choice =
            choice_at(warp->block->grid->device, (struct ws_place){frame->context, pending.bits - 1});
        /* A branch may land just behind the join's own operation. */
        const struct ws_op *join =
            choice->rejoin == PTX_NO_INDEX ? NULL : frame->code->entries[choice->rejoin];
        if (join && (op == join || op == join + 1))
            spoil_written(frame, choice, lane, ws_computed(pending));
        else if (returning & ws_lane_bit(lane))
            spoil_returned(frame, lane, ws_computed(pending));
        else
            continue;
        ws_taints_define(&frame->taints, reg, ws_lane_bit(lane));
    }
}
