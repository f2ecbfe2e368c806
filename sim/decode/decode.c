/* Decodes a function into a flat array of operations. */
#include "sim/matrix/decode.h"
#include "sim/decode/decoder.h"
#include "sim/run/handlers.h"
#include "sim/state.h"
#include "sim/texture/operation.h"

/* These may take the warp elsewhere or make it wait, so lanes that their guard leaves out must part from
 * the others, as at a branch. */
static const bool moves_warp[PTX_OPCODE_COUNT] = {
    [PTX_OP_BRX] = true,
    [PTX_OP_CALL] = true,
    [PTX_OP_RET] = true,
    [PTX_OP_EXIT] = true,
    [PTX_OP_BAR_WARP] = true,
    [PTX_OP_BAR_SYNC] = true,
    [PTX_OP_BAR_COUNT] = true,
    [PTX_OP_BAR_VOTE] = true,
    [PTX_OP_BARRIER_SYNC] = true,
    [PTX_OP_BARRIER_COUNT] = true,
    [PTX_OP_BARRIER_VOTE] = true,
    [PTX_OP_SHFL] = true,
    [PTX_OP_VOTE] = true,
    [PTX_OP_BALLOT] = true,
    [PTX_OP_MATCH] = true,
    [PTX_OP_REDUX_INTEGER] = true,
    [PTX_OP_REDUX_BITS] = true,
    [PTX_OP_ELECT] = true,
    [PTX_OP_SHFL_LEGACY] = true,
    [PTX_OP_VOTE_LEGACY] = true,
    [PTX_OP_BALLOT_LEGACY] = true,
    [PTX_OP_CLUSTER_WAIT] = true,
    [PTX_OP_TENSORMAP_PUBLISH] = true,
    [PTX_OP_SETMAXNREG] = true,
};

static const struct ptx_insn *current_insn(const struct ws_decoder *decoder)
{
    return &decoder->function->insns[decoder->pc];
}

static struct ws_call_slot call_slot(struct ws_decoder *decoder, const struct ptx_operand *operand,
                                     bool is_result)
{
    if (operand->kind == PTX_OPERAND_VARIABLE &&
        ws_lives_in_frame(&decoder->module->variables[operand->index])) {
        const struct ptx_variable *variable = &decoder->module->variables[operand->index];
        return (struct ws_call_slot){true, variable->offset, variable->size, *operand};
    }
    struct ptx_operand typed = *operand;
    typed.type =
        operand->kind == PTX_OPERAND_REGISTER ? decoder->function->registers[operand->index].type : PTX_B64;
    ws_operand at =
        is_result ? ws_decode_destination(decoder, &typed, true) : ws_decode_source(decoder, &typed);
    return (struct ws_call_slot){false, at, ptx_type_bits(typed.type) / 8, typed};
}

static const struct ws_call_slot *call_slots(struct ws_decoder *decoder, const struct ptx_operand *operands,
                                             uint32_t count, bool are_results)
{
    struct ws_call_slot *slots = WS_ARENA_NEW(&decoder->kernel->arena, struct ws_call_slot, count);
    for (uint32_t i = 0; i < count; i++)
        slots[i] = call_slot(decoder, &operands[i], are_results);
    return slots;
}

static void decode_call(struct ws_decoder *decoder, struct ws_op *op)
{
    const struct ptx_insn *insn = current_insn(decoder);
    struct ptx_operand target = insn->address;
    struct ws_call_op call = {
        .callee = target.kind == PTX_OPERAND_FUNCTION ? target.index : PTX_NO_INDEX,
        .argument_count = insn->src_count,
        .result_count = insn->dst_count,
    };
    call.arguments = call_slots(decoder, insn->src, insn->src_count, false);
    call.results = call_slots(decoder, insn->dst, insn->dst_count, true);
    target.type = PTX_U64;
    op->args[0] = ws_decode_source(decoder, &target);
    op->detail = ws_arena_copy(&decoder->kernel->arena, &call, sizeof call);
}

static void decode_branch(struct ws_decoder *decoder, struct ws_op *op)
{
    const struct ptx_insn *insn = current_insn(decoder);
    struct ws_branch_op branch = {
        .target = insn->targets[0],
        .rejoin = insn->rejoin,
        .guard_flip = insn->guard.negated ? WS_ALL_LANES : 0,
        .skipped = (int64_t)insn->targets[0] - (decoder->pc + 1),
    };
    op->detail = ws_arena_copy(&decoder->kernel->arena, &branch, sizeof branch);
}

/* Returns false if the operands are more than an operation holds. */
static bool decode_operands(struct ws_decoder *decoder, struct ws_op *op)
{
    const struct ptx_insn *insn = current_insn(decoder);
    if (insn->opcode == PTX_OP_CALL) {
        decode_call(decoder, op);
    } else if (insn->opcode == PTX_OP_BRA) {
        decode_branch(decoder, op);
    } else if (ptx_is_image_access(insn)) {
        return (op->detail = ws_decode_texture(decoder));
    } else if (ws_is_async_access(insn)) {
        return (op->detail = ws_decode_async(decoder));
    } else if (insn->matrix) {
        return (op->detail = ws_decode_matrix(decoder));
    } else if (insn->address.kind != PTX_OPERAND_NONE) {
        bool is_hint = insn->type == PTX_NONE;
        return is_hint || (op->detail = ws_decode_access(decoder));
    } else {
        if (insn->dst_count + insn->src_count > WS_MAX_ARGS)
            return false;
        for (uint32_t i = 0; i < insn->src_count; i++)
            op->args[insn->dst_count + i] = ws_decode_source(decoder, &insn->src[i]);
        for (uint32_t i = 0; i < insn->dst_count; i++)
            op->args[i] = ws_decode_destination(decoder, &insn->dst[i], false);
    }
    return true;
}

static void emit_guarded(struct ws_decoder *decoder, struct ws_op op)
{
    const struct ptx_insn *insn = current_insn(decoder);
    if (insn->guard.kind == PTX_OPERAND_REGISTER) {
        op.guard = decoder->slots[insn->guard.index];
        if (insn->opcode != PTX_OP_BRA || op.run == ws_run_unusable) {
            op.unguarded = op.run;
            op.run = ws_guard_handler(insn->guard.negated, moves_warp[insn->opcode] || insn->matrix);
        }
    }
    WS_VEC_PUSH(&decoder->ops, op);
}

static void emit_register_move(struct ws_decoder *decoder, uint32_t reg, ws_operand from)
{
    bool is_wide = ws_layout_of(decoder->function->registers[reg].type) == WS_LANES64;
    ws_handler *run = is_wide ? decoder->isa->move64 : decoder->isa->move32;
    emit_guarded(decoder, (struct ws_op){.run = run, .args = {decoder->slots[reg], from}, .pc = decoder->pc});
}

/* A load of kernel parameters is a move from an input for each element. */
static bool decode_parameter_load(struct ws_decoder *decoder)
{
    const struct ptx_insn *insn = current_insn(decoder);
    struct ws_input input;
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (!ws_load_as_input(decoder, insn, i, &input))
            return false;
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER) {
            input.layout = ws_layout_of(decoder->function->registers[insn->dst[i].index].type);
            emit_register_move(decoder, insn->dst[i].index,
                               ws_input_operand(&decoder->kernel->inputs, input));
        }
    }
    return insn->dst_count > 0;
}

/* A move of a vector goes through temporaries, since it may permute the registers that it reads. */
static bool decode_vector_move(struct ws_decoder *decoder)
{
    const struct ptx_insn *insn = current_insn(decoder);
    if (insn->opcode != PTX_OP_MOV_VECTOR && insn->opcode != PTX_OP_MOV_128)
        return false;
    ws_operand held[WS_MAX_ELEMENTS] = {0};
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        struct ws_op op = {0};
        held[i] = ws_take_temporary(decoder, ws_layout_of(insn->src[i].type));
        ws_operand from = ws_decode_source(decoder, &insn->src[i]);
        ws_emit_move(decoder, decoder->isa->binders[insn->opcode](insn, &op), held[i], from, 0);
    }
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER)
            emit_register_move(decoder, insn->dst[i].index, held[i]);
    }
    return true;
}

static void decode_instruction(struct ws_decoder *decoder)
{
    const struct ptx_insn *insn = current_insn(decoder);
    memset(decoder->temporaries_taken, 0, sizeof decoder->temporaries_taken);
    decoder->fixups.count = 0;
    if (decode_parameter_load(decoder) || decode_vector_move(decoder))
        return;

    struct ws_op op = {.pc = decoder->pc};
    if (insn->opcode != PTX_OP_UNUSABLE && !ws_missing_variable(decoder->module, insn) &&
        decode_operands(decoder, &op))
        op.run = decoder->isa->binders[insn->opcode](insn, &op);
    if (op.run == ws_run_return && decoder->function->is_kernel)
        op.run = ws_run_exit;
    if (op.run) {
        ws_defer_chosen_load(decoder, &op);
        ws_take_shortcut(decoder, &op);
    } else {
        op.run = ws_run_unusable;
    }
    emit_guarded(decoder, op);
    WS_VEC_EACH (fixup, &decoder->fixups)
        emit_guarded(decoder, *fixup);
}

static bool *find_joins(const struct ptx_function *function)
{
    bool *is_join = ws_calloc(function->insn_count + 1, sizeof *is_join);
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (insn->target_count && insn->rejoin != PTX_NO_INDEX)
            is_join[insn->rejoin] = true;
        if (insn->guard.kind != PTX_OPERAND_NONE && (moves_warp[insn->opcode] || insn->matrix) &&
            ws_guard_rejoin(insn, pc) == pc + 1)
            is_join[pc + 1] = true;
        if (insn->opcode == PTX_OP_CALL && insn->address.kind == PTX_OPERAND_REGISTER)
            is_join[pc + 1] = true;
    }
    return is_join;
}

/* Moves the operations to their final place, and points the entries and the branches at them. */
static void link_operations(struct ws_decoder *decoder)
{
    struct ws_arena *arena = &decoder->kernel->arena;
    struct ws_code *code = decoder->code;
    size_t count = decoder->ops.count, at = 0;
    bool may_skip = ws_may_optimise(decoder->kernel->program->device);
    code->ops = ws_arena_copy(arena, decoder->ops.items, count * sizeof *code->ops);
    code->entries = WS_ARENA_NEW(arena, const struct ws_op *, decoder->function->insn_count);
    for (uint32_t pc = 0; pc < decoder->function->insn_count; pc++) {
        while (at + 1 < count && code->ops[at].pc < pc)
            at++;
        code->entries[pc] = &code->ops[at];
    }
    for (const struct ws_op *op = code->ops; op < code->ops + count; op++) {
        if (decoder->function->insns[op->pc].opcode == PTX_OP_BRA && op->detail) {
            struct ws_branch_op *branch = (struct ws_branch_op *)op->detail;
            branch->target_op = code->entries[branch->target];
            branch->lands_on_join =
                may_skip && branch->target_op->run == ws_run_join && branch->target_op->pc == branch->target;
        }
    }
}

static bool is_switch_point(const struct ptx_insn *insn)
{
    if (ws_is_async(insn) || (insn->matrix && insn->matrix->family == PTX_WGMMA))
        return true;
    bool accesses =
        insn->address.kind != PTX_OPERAND_NONE && insn->opcode != PTX_OP_CALL && insn->type != PTX_NONE;
    return accesses && (insn->space == PTX_GENERIC || insn->space == PTX_GLOBAL || insn->space == PTX_SHARED);
}

static void assign_roles(struct ws_decoder *decoder)
{
    uint8_t *roles = WS_ARENA_NEW(&decoder->kernel->arena, uint8_t, decoder->ops.count);
    uint32_t begun = PTX_NO_INDEX;
    for (size_t i = 0; i < decoder->ops.count; i++) {
        const struct ws_op *op = &decoder->ops.items[i];
        if (op->pc == begun || op->run == ws_run_join || op->run == ws_run_expect_converged ||
            ws_is_watch(op))
            continue;
        begun = op->pc;
        roles[i] = is_switch_point(&decoder->function->insns[begun]) ? WS_OP_SWITCH_POINT : WS_OP_BEGINS;
    }
    decoder->code->roles = roles;
}

static void note_local(struct ws_decoder *decoder, const struct ptx_operand *operand, struct ws_map *noted)
{
    if (operand->kind == PTX_OPERAND_VARIABLE &&
        ws_lives_in_frame(&decoder->module->variables[operand->index]))
        *ws_map_at(noted, operand->index) = true;
}

/* Lists the frame's variables whose address the function may compute. */
static void list_locals(struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    struct ws_map noted = {0};
    for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
         insn++) {
        decoder->code->uses_stack |= ws_uses_stack(insn);
        if (insn->space == PTX_LOCAL)
            note_local(decoder, &insn->address, &noted);
        for (uint32_t i = 0; i < insn->src_count && insn->opcode != PTX_OP_CALL; i++)
            note_local(decoder, &insn->src[i], &noted);
    }
    struct ws_frame_range *locals = WS_ARENA_NEW(&decoder->kernel->arena, struct ws_frame_range, noted.count);
    for (size_t i = 0; i < noted.capacity; i++) {
        if (!noted.entries[i].value)
            continue;
        const struct ptx_variable *variable = &decoder->module->variables[noted.entries[i].key];
        locals[decoder->code->local_count++] =
            (struct ws_frame_range){variable->offset, variable->size, variable->name};
    }
    decoder->code->locals = locals;
    ws_map_free(&noted);
}

static bool is_parameter(const struct ptx_function *function, uint32_t reg)
{
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i].kind == PTX_OPERAND_REGISTER && function->parameters[i].index == reg)
            return true;
    }
    return false;
}

static void list_unwritten(struct ws_decoder *decoder)
{
    WS_VEC(uint32_t) unwritten = {0};
    for (uint32_t reg = 0; reg < decoder->function->register_count; reg++) {
        bool is_input = decoder->slots[reg] % WS_BANK_COUNT != WS_BANK_FRAME;
        if (decoder->flows[reg].live_at_entry && !is_input && !is_parameter(decoder->function, reg))
            WS_VEC_PUSH(&unwritten, reg);
    }
    decoder->code->unwritten =
        ws_arena_copy(&decoder->kernel->arena, unwritten.items, unwritten.count * sizeof(uint32_t));
    decoder->code->unwritten_count = unwritten.count;
    WS_VEC_FREE(&unwritten);
}

static void free_decoder(struct ws_decoder *decoder)
{
    free(decoder->bases);
    free(decoder->offsets);
    free(decoder->indices);
    free(decoder->rivalled);
    free(decoder->escapes);
    free(decoder->replicas);
    free(decoder->folded);
    ws_map_free(&decoder->layouts);
    ws_map_free(&decoder->shapes);
    for (int layout = 0; layout < WS_LAYOUT_COUNT; layout++)
        WS_VEC_FREE(&decoder->temporaries[layout]);
    WS_VEC_FREE(&decoder->ops);
    WS_VEC_FREE(&decoder->announcements);
    WS_VEC_FREE(&decoder->fixups);
}

struct ws_code *ws_decode_function(struct ws_kernel *kernel, const struct ptx_function *function)
{
    const struct ws_device *device = kernel->program->device;
    struct ws_code *code = WS_ARENA_NEW(&kernel->arena, struct ws_code, 1);
    code->function = function;
    code->first_site = ws_hash_mix(function->insn_count, function - kernel->program->module->functions);
    struct ws_decoder decoder = {
        .kernel = kernel,
        .module = kernel->program->module,
        .function = function,
        .isa = device->isa,
        .code = code,
        .flows = WS_ARENA_NEW(&kernel->arena, struct ws_register_flow, function->register_count),
        .slots = WS_ARENA_NEW(&kernel->arena, ws_operand, function->register_count),
        .bases = ws_calloc(function->register_count, sizeof *decoder.bases),
        .offsets = ws_calloc(function->register_count, sizeof *decoder.offsets),
        .indices = ws_calloc(function->register_count, sizeof *decoder.indices),
        .folded = ws_calloc(function->insn_count, sizeof *decoder.folded),
    };
    ws_plan_flights(&decoder);
    ws_assign_registers(&decoder, ws_may_optimise(device));
    code->marks = WS_ARENA_NEW(&kernel->arena, bool, function->insn_count);
    code->flows = decoder.flows;
    code->slots = decoder.slots;
    list_unwritten(&decoder);
    if (!function->is_kernel) {
        code->parameters = call_slots(&decoder, function->parameters, function->parameter_count, false);
        code->results = call_slots(&decoder, function->results, function->result_count, false);
    }
    bool *is_join = find_joins(function);
    bool *must_converge = ws_find_converged_instructions(kernel, function);
    for (decoder.pc = 0; decoder.pc < function->insn_count; decoder.pc++) {
        if (is_join[decoder.pc])
            ws_emit_move(&decoder, ws_run_join, 0, 0, 0);
        if (must_converge && must_converge[decoder.pc])
            ws_emit_move(&decoder, ws_run_expect_converged, 0, 0, 0);
        ws_emit_announcements(&decoder);
        ws_emit_watch(&decoder);
        if (!decoder.folded[decoder.pc])
            decode_instruction(&decoder);
    }
    free(is_join);
    free(must_converge);
    ws_find_desertions(&decoder);
    link_operations(&decoder);
    assign_roles(&decoder);
    list_locals(&decoder);
    free_decoder(&decoder);
    return code;
}
