/* Decodes the address and the memory order of loads, stores and atomics. */
#include "sim/decode/decoder.h"
#include "sim/decode/seeds.h"
#include "sim/isa/shortcut/shape.h"
#include "sim/state.h"

static bool any_register_in(const struct ws_decoder *decoder, const struct ptx_insn *insn,
                            bool (*holds)(const struct ws_decoder *decoder, uint32_t reg))
{
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER && holds(decoder, insn->dst[i].index))
            return true;
    }
    return false;
}

static bool is_read(const struct ws_decoder *decoder, uint32_t reg)
{
    return decoder->flows[reg].reads > 0;
}

static bool escapes(const struct ws_decoder *decoder, uint32_t reg)
{
    return decoder->escapes[reg];
}

static enum ws_access_kind kind_of(const struct ptx_insn *insn)
{
    if (ws_is_load(insn))
        return WS_READ;
    return insn->opcode == PTX_OP_ST || insn->opcode == PTX_OP_ST_SCOPED ? WS_WRITE : WS_ATOMIC;
}

static struct ws_access_form form_of(struct ws_decoder *decoder, const struct ptx_insn *insn,
                                     uint32_t elements)
{
    struct ws_access_form form = {
        .kind = kind_of(insn),
        .acquires = ptx_has(insn, PTX_MOD_ACQUIRE) || ptx_has(insn, PTX_MOD_ACQ_REL),
        .releases = ptx_has(insn, PTX_MOD_RELEASE) || ptx_has(insn, PTX_MOD_ACQ_REL),
        .is_volatile = ptx_has(insn, PTX_MOD_VOLATILE),
        .result_unused = !any_register_in(decoder, insn, is_read),
        .element_size = ws_element_size(insn),
        .size = ws_element_size(insn) * elements,
    };
    form.is_reduction = form.kind == WS_ATOMIC && insn->dst_count == 0;
    form.used_bytes = ws_bit_mask(form.size);
    if (form.kind == WS_READ && (insn->used_bytes & form.used_bytes))
        form.used_bytes &= insn->used_bytes;
    if (form.kind == WS_ATOMIC || form.is_volatile || form.acquires || form.releases ||
        ptx_has(insn, PTX_MOD_RELAXED) || ws_seeds_swap(decoder->module, decoder->function, decoder->pc))
        form.scope = ws_scope_of(insn);
    if (form.kind == WS_READ && form.scope == WS_SCOPE_NONE)
        form.replica_bits = ws_replica_bits(decoder, insn);
    if (form.is_volatile && form.kind == WS_READ) {
        if (!decoder->escapes)
            decoder->escapes = ws_find_escaping_values(decoder->module, decoder->function);
        form.only_steers = !any_register_in(decoder, insn, escapes);
    }
    return form;
}

/* A function's parameters are in its frame, so their addresses are local ones. */
static enum ptx_space space_of(const struct ws_decoder *decoder, const struct ptx_insn *insn)
{
    if (insn->address.kind == PTX_OPERAND_VARIABLE) {
        const struct ptx_variable *variable = &decoder->module->variables[insn->address.index];
        return ws_lives_in_frame(variable) ? PTX_LOCAL : variable->space;
    }
    bool is_kernel_parameter = ptx_has(insn, PTX_MOD_PARAM_ENTRY) ||
                               (decoder->function->is_kernel && !ptx_has(insn, PTX_MOD_PARAM_FUNC));
    return insn->space == PTX_PARAM && !is_kernel_parameter ? PTX_LOCAL : insn->space;
}

static bool is_fixed_in_frame(const struct ws_decoder *decoder, const struct ptx_operand *address,
                              uint32_t size)
{
    if (address->kind != PTX_OPERAND_VARIABLE)
        return false;
    const struct ptx_variable *variable = &decoder->module->variables[address->index];
    return ws_lives_in_frame(variable) && address->value < variable->size &&
           size <= variable->size - address->value &&
           (variable->offset + address->value) % (variable->space == PTX_LOCAL ? size : WS_MIN(size, 4)) == 0;
}

void ws_decode_address(struct ws_decoder *decoder, const struct ptx_insn *insn, struct ws_memory_op *access)
{
    struct ptx_operand base = insn->address;
    access->space = space_of(decoder, insn);
    access->form.is_unrivalled = ws_is_unrivalled(decoder, access);
    access->offset = base.value + (base.kind == PTX_OPERAND_REGISTER ? decoder->offsets[base.index] : 0);
    access->in_frame = is_fixed_in_frame(decoder, &base, access->form.size);
    if (access->in_frame) {
        access->offset += decoder->module->variables[base.index].offset;
        return;
    }
    bool is_short = access->space == PTX_SHARED || access->space == PTX_LOCAL;
    base.value = 0;
    base.type = is_short ? PTX_U32 : PTX_U64;
    access->is_indexed = base.kind == PTX_OPERAND_REGISTER && decoder->indices[base.index].is_used;
    if (access->is_indexed) {
        access->index = decoder->slots[base.index];
        access->is_index_signed = decoder->indices[base.index].is_signed;
    }
    access->address =
        access->is_indexed ? ws_take_temporary(decoder, WS_LANES64) : ws_decode_source(decoder, &base);
    if (is_short)
        return;
    access->offset += ws_window_of(access->space);
    access->base = base.kind == PTX_OPERAND_REGISTER ? decoder->bases[base.index] : 0;
    if (!access->base)
        access->base = ws_decode_source(decoder, &(struct ptx_operand){.type = PTX_U64});
}

const struct ws_memory_op *ws_decode_access(struct ws_decoder *decoder)
{
    const struct ptx_insn *insn = &decoder->function->insns[decoder->pc];
    struct ws_memory_op *access = WS_ARENA_NEW(&decoder->kernel->arena, struct ws_memory_op, 1);
    uint32_t elements = insn->vector * (insn->type == PTX_B128 ? 2 : 1);
    if (elements * ws_element_size(insn) > 32)
        return NULL;
    access->elements = elements;
    access->form = form_of(decoder, insn, elements);
    access->polls = !access->form.result_unused && (access->form.scope != WS_SCOPE_NONE ||
                                                    ptx_has(insn, PTX_MOD_CG) || ptx_has(insn, PTX_MOD_CV));
    ws_decode_address(decoder, insn, access);
    for (uint32_t i = 0; i < WS_MIN(insn->src_count, WS_MAX_ELEMENTS); i++)
        access->src[i] = ws_decode_source(decoder, &insn->src[i]);
    for (uint32_t i = 0; i < insn->dst_count; i++)
        access->dst[i] = ws_decode_destination(decoder, &insn->dst[i], true);
    return access;
}

/* The accesses that add different offsets to one address share its shape. */
static ws_operand shape_of(struct ws_decoder *decoder, const struct ws_memory_op *access)
{
    enum ws_bank bank = access->address % WS_BANK_COUNT;
    if (access->space != PTX_SHARED || access->form.kind == WS_ATOMIC ||
        access->form.size != sizeof(uint32_t) || (bank != WS_BANK_WARP && bank != WS_BANK_CONSTANT))
        return 0;
    uint64_t *shape = ws_map_at(&decoder->shapes, access->address);
    if (!*shape) {
        struct ws_inputs *inputs = &decoder->kernel->inputs;
        *shape = ws_inputs_reserve_bytes(inputs, bank, sizeof(struct ws_shape));
        struct ws_op derivation = {.run = decoder->isa->find_shape,
                                   .args = {*shape, access->address},
                                   .mode = access->offset,
                                   .detail = decoder->kernel};
        WS_VEC_PUSH(&inputs->derivations[bank], derivation);
    }
    return *shape;
}

void ws_take_shortcut(struct ws_decoder *decoder, struct ws_op *op)
{
    const struct ptx_insn *insn = &decoder->function->insns[decoder->pc];
    bool is_common = insn->opcode == PTX_OP_LD || insn->opcode == PTX_OP_ST ||
                     insn->opcode == PTX_OP_ATOM_INTEGER || insn->opcode == PTX_OP_RED_INTEGER;
    if (!is_common || !ws_may_optimise(decoder->kernel->program->device))
        return;
    struct ws_memory_op *access = (struct ws_memory_op *)op->detail;
    access->shape = shape_of(decoder, access);
    access->in_full = op->run;
    ws_handler *shortcut = decoder->isa->bind_shortcut(insn, op);
    if (shortcut)
        op->run = shortcut;
}
