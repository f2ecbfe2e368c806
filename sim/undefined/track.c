/* One instruction of a frame that has undefined registers: finds the uses, and keeps the list up to date. */
#include "frontend/texture.h"
#include "sim/run/handlers.h"
#include "sim/undefined/undefined.h"

static void define_operand(struct ws_frame *frame, const struct ptx_operand *operand, ws_lanes lanes)
{
    if (operand->kind == PTX_OPERAND_REGISTER)
        ws_taints_define(&frame->taints, frame->code->flows[operand->index].same_as, lanes);
}

/* A value that has been reported counts as defined, so that one mistake is one finding. */
static void use(struct ws_warp *warp, const struct ws_op *op, const struct ptx_operand *operand,
                ws_lanes lanes, enum ws_use how)
{
    lanes &= ws_tainted_lanes(warp->frame, operand);
    if (!lanes)
        return;
    unsigned lane = ws_first_lane(lanes);
    ws_report_use(warp, op, lane, ws_operand_undefined(warp->frame, operand, lane), how);
    define_operand(warp->frame, operand, lanes);
}

static void steer(struct ws_warp *warp, const struct ws_op *op, const struct ptx_operand *condition,
                  ws_lanes lanes)
{
    lanes &= ws_tainted_lanes(warp->frame, condition);
    bool is_branch = ws_insn_at(ws_place_of(warp, op))->target_count;
    if (lanes && !(is_branch && ws_begin_choice(warp, op, condition, lanes)))
        use(warp, op, condition, lanes, WS_USE_BRANCH);
}

/* Forgets registers that the running lanes will not read again, so that the frame can go back to full speed.
 */
static void forget_dead_registers(struct ws_warp *warp, uint32_t pc)
{
    struct ws_frame *frame = warp->frame;
    for (size_t i = frame->taints.list.count; i-- > 0;) {
        uint32_t reg = frame->taints.list.items[i].reg;
        if (reg == ws_choice_register(&frame->taints))
            continue;
        const struct ws_register_flow *flow = &frame->code->flows[reg];
        ws_taints_define(&frame->taints, reg,
                         pc < flow->first || pc > flow->last ? warp->exec.writable : ~frame->lanes);
    }
}

enum role {
    COMPUTES, /* Registers from registers. */
    STEERS,
    LOADS,
    WRITES, /* Its handler deals with the data. */
    MEETS,  /* Likewise. */
    WAITS,
    ISSUES, /* An asynchronous operation, or one on an mbarrier. */
};

static enum role role_of(const struct ptx_insn *insn)
{
    if (ws_is_load(insn))
        return LOADS;
    if (ws_is_async_access(insn))
        return ISSUES;
    if (insn->opcode == PTX_OP_CALL || insn->opcode == PTX_OP_UNUSABLE)
        return STEERS;
    if (insn->address.kind != PTX_OPERAND_NONE || insn->matrix)
        return WRITES;
    if (ws_is_barrier(insn))
        return WAITS;
    if (insn->opcode == PTX_OP_BAR_WARP || (insn->opcode >= PTX_OP_SHFL && insn->opcode <= PTX_OP_ELECT))
        return MEETS;
    return insn->dst_count ? COMPUTES : STEERS;
}

static ws_lanes passing_lanes(const struct ws_warp *warp, const struct ptx_operand *guard)
{
    if (guard->kind != PTX_OPERAND_REGISTER)
        return warp->exec.lanes;
    ws_lanes holds = *(const ws_lanes *)ws_register(&warp->exec, warp->frame->code->slots[guard->index]);
    return warp->exec.lanes & (guard->negated ? ~holds : holds);
}

static void define_results(struct ws_frame *frame, const struct ptx_insn *insn, ws_lanes lanes)
{
    for (uint32_t i = 0; i < insn->dst_count; i++)
        define_operand(frame, &insn->dst[i], lanes);
}

static void spoil_results(struct ws_frame *frame, const struct ptx_insn *insn,
                          const struct ptx_operand *cause, ws_lanes lanes)
{
    WS_EACH_LANE_IN (lane, lanes) {
        struct ws_undefined result = ws_computed(ws_operand_undefined(frame, cause, lane));
        for (uint32_t i = 0; i < insn->dst_count; i++)
            ws_operand_set_undefined(frame, &insn->dst[i], lane, result);
    }
}

/* An undefined guard chooses between the old value and the new, as `selp` would. */
static void track_computation(struct ws_warp *warp, struct ws_place place, ws_lanes lanes)
{
    const struct ptx_insn *insn = ws_insn_at(place);
    struct ws_frame *frame = warp->frame;
    ws_lanes unsure = ws_tainted_lanes(frame, &insn->guard) & warp->exec.lanes, tainted = 0;
    for (uint32_t i = 0; i < insn->src_count; i++)
        tainted |= ws_tainted_lanes(frame, &insn->src[i]);
    spoil_results(frame, insn, &insn->guard, unsure);
    lanes &= ~unsure;
    if (lanes & tainted)
        ws_propagate(warp, place, lanes & tainted);
    define_results(frame, insn, lanes & ~tainted);
}

enum { FARTHEST_TABLE_ADDRESS = 48 }; /* In instructions before the load. */

/* A search back through the instructions that compute a load's address. */
struct ancestry {
    const struct ws_call_chain *context;
    uint32_t earliest;
    uint64_t seen; /* A bit for each instruction from that one on. */
};

/* Whether the operand, as it is at `pc`, is computed from the address of a table of the math library. */
static bool points_to_math_table(struct ancestry *search, const struct ptx_operand *operand, uint32_t pc)
{
    if (operand->kind == PTX_OPERAND_VARIABLE)
        return ws_starts_with(search->context->module->variables[operand->index].name, "__cudart_");
    while (operand->kind == PTX_OPERAND_REGISTER && pc-- > search->earliest) {
        const struct ptx_insn *insn = &search->context->function->insns[pc];
        if (!insn->dst_count || insn->dst->kind != PTX_OPERAND_REGISTER || insn->dst->index != operand->index)
            continue;
        uint64_t bit = UINT64_C(1) << (pc - search->earliest);
        if (search->seen & bit)
            break;
        search->seen |= bit;
        for (uint32_t i = 0; i < insn->src_count; i++) {
            if (points_to_math_table(search, &insn->src[i], pc))
                return true;
        }
        break;
    }
    return false;
}

/* `sin` looks its coefficients up by quadrant. That is part of a computation, and no use of the argument. */
static bool track_lookup(struct ws_warp *warp, struct ws_place place, ws_lanes lanes)
{
    const struct ptx_insn *insn = ws_insn_at(place);
    ws_lanes unsure = lanes & ws_tainted_lanes(warp->frame, &insn->address);
    struct ancestry search = {place.context, place.pc - WS_MIN(place.pc, FARTHEST_TABLE_ADDRESS), 0};
    if (!unsure || !points_to_math_table(&search, &insn->address, place.pc))
        return false;
    define_results(warp->frame, insn, lanes & ~unsure);
    spoil_results(warp->frame, insn, &insn->address, unsure);
    return true;
}

/* What st.async stores is only moved, and cp.async ignores the address of a source that it does not read.
 * libcu++ gives `try_wait` an unset time limit, which is only a hint. */
static void use_issued_operands(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes)
{
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    bool stores = insn->opcode == PTX_OP_ST_ASYNC || insn->opcode == PTX_OP_RED_ASYNC;
    bool may_read_nothing = insn->opcode <= PTX_OP_CP_ASYNC_IGNORING && insn->src[2].kind != PTX_OPERAND_NONE;
    bool is_copy = ptx_has(insn, PTX_MOD_ASYNC) || ptx_has(insn, PTX_MOD_REPLACE);
    uint32_t end = ptx_has(insn, PTX_MOD_TRY_WAIT) ? 1 : insn->src_count;
    for (uint32_t i = stores ? insn->vector : may_read_nothing; i < end; i++)
        use(warp, op, &insn->src[i], lanes, is_copy ? WS_USE_ADDRESS : WS_USE_SYNCHRONISATION);
}

void ws_track_operation(struct ws_warp *warp, const struct ws_op *op)
{
    const struct ptx_insn *insn = ws_insn_at(ws_place_of(warp, op));
    bool begins = ws_role_of(warp->frame->code, op) != WS_OP_FOLLOWS;
    ws_lanes lanes = begins ? passing_lanes(warp, &insn->guard) : 0;
    ws_end_choices(warp, op, insn->opcode == PTX_OP_RET ? lanes : 0);
    if (!begins)
        return;
    enum role role = role_of(insn);
    if (role == COMPUTES) {
        track_computation(warp, ws_place_of(warp, op), lanes);
        return;
    }
    steer(warp, op, &insn->guard, warp->exec.lanes);
    if (role == LOADS && track_lookup(warp, ws_place_of(warp, op), lanes))
        return;
    for (uint32_t i = PTX_IMAGE_HANDLE; ptx_is_image_access(insn) && i < insn->src_count; i++)
        use(warp, op, &insn->src[i], lanes, WS_USE_ADDRESS);
    bool is_hint = role == WRITES && insn->type == PTX_NONE;
    use(warp, op, &insn->address, is_hint ? 0 : lanes, WS_USE_ADDRESS);
    if (ptx_is_image_access(insn))
        define_results(warp->frame, insn, lanes);
    if (insn->opcode == PTX_OP_BRX)
        steer(warp, op, &insn->src[0], lanes);
    if (role == MEETS && ptx_has(insn, PTX_MOD_SYNC))
        use(warp, op, &insn->src[insn->src_count - 1], lanes, WS_USE_SYNCHRONISATION);
    for (uint32_t i = 0; role == WAITS && i < insn->src_count; i++)
        use(warp, op, &insn->src[i], lanes, WS_USE_SYNCHRONISATION);
    if (role == ISSUES)
        use_issued_operands(warp, op, lanes);
    if (role == LOADS || role == WAITS || role == ISSUES)
        define_results(warp->frame, insn, lanes);
    if (role == STEERS || role == WAITS)
        forget_dead_registers(warp, op->pc);
}
