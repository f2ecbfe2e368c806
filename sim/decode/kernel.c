/* What a kernel can reach, and the layout of its shared memory. */
#include "sim/decode/kernel.h"

#include "base/demangle.h"
#include "frontend/row.h"
#include "sim/state.h"

/* A `wgmma` descriptor reaches 256 KiB, so all shared variables and the gaps between them stay below. */
enum { SHARED_REACH = 256 << 10, WIDEST_GAP = 16 << 10, ASSUMED_REGISTERS = 32 };

struct survey {
    struct ws_kernel *kernel;
    const struct ptx_module *module;
    bool *has_function, *has_variable;
    bool calls_indirectly, uses_reserved_shared;
};

static void reach_function(struct survey *survey, uint32_t index)
{
    const struct ptx_function *function = &survey->module->functions[index];
    bool is_callable = !function->is_kernel || function == survey->kernel->function;
    if (function->is_defined && is_callable && !survey->has_function[index]) {
        survey->has_function[index] = true;
        WS_VEC_PUSH(&survey->kernel->functions, index);
    }
}

static void survey_operand(struct survey *survey, const struct ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_FUNCTION)
        reach_function(survey, operand->index);
    else if (operand->kind == PTX_OPERAND_VARIABLE)
        survey->has_variable[operand->index] = true;
    else if (operand->kind == PTX_OPERAND_SPECIAL)
        survey->uses_reserved_shared |= operand->index >= PTX_SR_RESERVED_SMEM_OFFSET_BEGIN &&
                                        operand->index <= PTX_SR_RESERVED_SMEM_OFFSET_1;
}

static void reach_if_function(struct survey *survey, const struct ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_FUNCTION)
        reach_function(survey, operand->index);
}

/* An indirect call may go to any function whose address is taken anywhere. */
static void reach_address_taken(struct survey *survey)
{
    const struct ptx_module *module = survey->module;
    for (uint32_t v = 0; v < module->variable_count; v++) {
        for (uint32_t r = 0; r < module->variables[v].relocation_count; r++)
            reach_if_function(survey, &module->variables[v].relocations[r].target);
    }
    for (uint32_t f = 0; f < module->function_count; f++) {
        for (uint32_t pc = 0; pc < module->functions[f].insn_count; pc++) {
            const struct ptx_insn *insn = &module->functions[f].insns[pc];
            for (uint32_t i = 0; i < insn->src_count; i++)
                reach_if_function(survey, &insn->src[i]);
        }
    }
}

static void survey_function(struct survey *survey, const struct ptx_function *function)
{
    for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
         insn++) {
        survey->kernel->is_asynchronous |=
            ws_is_async(insn) || strcmp(ptx_row_texts[insn->opcode].mnemonic, "wgmma") == 0;
        survey->kernel->maps_addresses |= insn->opcode == PTX_OP_MAPA || ptx_has(insn, PTX_MOD_MULTICAST);
        survey_operand(survey, &insn->address);
        for (uint32_t i = 0; i < insn->src_count; i++)
            survey_operand(survey, &insn->src[i]);
        if (insn->opcode == PTX_OP_CALL && insn->address.kind == PTX_OPERAND_REGISTER &&
            !survey->calls_indirectly) {
            survey->calls_indirectly = true;
            reach_address_taken(survey);
        }
    }
}

static uint32_t saturated(uint64_t value)
{
    return WS_MIN(value, INT32_MAX);
}

static void add_up_needs(const struct survey *survey)
{
    struct ws_kernel_needs *needs = &survey->kernel->needs;
    for (uint32_t i = 0; i < survey->module->variable_count; i++) {
        const struct ptx_variable *variable = &survey->module->variables[i];
        uint32_t *total = variable->space == PTX_SHARED  ? &needs->static_shared_bytes
                          : variable->space == PTX_LOCAL ? &needs->local_bytes
                          : variable->space == PTX_CONST ? &needs->constant_bytes
                                                         : NULL;
        if (total && survey->has_variable[i] && !variable->is_extern)
            *total = saturated(ws_align_up(*total, variable->alignment) + saturated(variable->size));
    }
    const struct ptx_function *function = survey->kernel->function;
    uint64_t bound =
        ws_dim3_volume(function->required_threads.x ? function->required_threads : function->max_threads);
    uint32_t limit = survey->kernel->program->device->options.gpu->threads_per_block;
    needs->max_threads = bound ? WS_MIN(bound, limit) : limit;
    needs->registers = ASSUMED_REGISTERS;
}

static bool uses_shared(const struct survey *survey, uint32_t index, bool is_extern)
{
    const struct ptx_variable *variable = &survey->module->variables[index];
    return survey->has_variable[index] && variable->space == PTX_SHARED && variable->is_extern == is_extern;
}

/* The widest gap that lets the variables, and any amount of dynamic memory, fit the reach. */
static uint32_t shared_gap(const struct survey *survey)
{
    uint64_t taken = survey->kernel->needs.static_shared_bytes, count = 0;
    for (uint32_t i = 0; i < survey->module->variable_count; i++) {
        if (uses_shared(survey, i, true))
            taken = WS_MAX(taken, survey->kernel->program->device->options.gpu->shared_per_block_opt_in);
        count += uses_shared(survey, i, true) || uses_shared(survey, i, false);
    }
    taken += WS_RESERVED_SHARED_END + count * WS_SHARED_GRAIN;
    return taken < SHARED_REACH ? WS_MIN((SHARED_REACH - taken) / (count + 1), WIDEST_GAP) : 0;
}

static void lay_out_shared(const struct survey *survey)
{
    struct ws_kernel *kernel = survey->kernel;
    if (survey->uses_reserved_shared)
        WS_VEC_PUSH(&kernel->shared,
                    (struct ws_shared_variable){"(reserved)", WS_RESERVED_SHARED_BEGIN,
                                                WS_RESERVED_SHARED_END - WS_RESERVED_SHARED_BEGIN, false});
    uint64_t gap = shared_gap(survey), end = WS_RESERVED_SHARED_END;
    for (uint32_t i = 0; i < survey->module->variable_count; i++) {
        const struct ptx_variable *variable = &survey->module->variables[i];
        if (!uses_shared(survey, i, false))
            continue;
        uint32_t address = ws_align_up(end + gap, WS_MAX(variable->alignment, WS_SHARED_GRAIN));
        const char *name = ws_demangle_variable(&kernel->arena, variable->name);
        WS_VEC_PUSH(&kernel->shared, (struct ws_shared_variable){name, address, variable->size, false});
        *ws_map_at(&kernel->shared_addresses, i) = address;
        end = address + WS_MAX(variable->size, 1);
    }
    /* Programs count on dynamic memory being aligned as it is on a GPU, whatever they declare. */
    uint32_t dynamic_address = ws_align_up(end + gap, WS_RESERVED_SHARED_END);
    for (uint32_t i = 0; i < survey->module->variable_count; i++) {
        if (!uses_shared(survey, i, true))
            continue;
        const char *name = ws_demangle_variable(&kernel->arena, survey->module->variables[i].name);
        if (!kernel->shared.count || !WS_VEC_LAST(&kernel->shared)->is_dynamic)
            WS_VEC_PUSH(&kernel->shared, (struct ws_shared_variable){name, dynamic_address, 0, true});
        *ws_map_at(&kernel->shared_addresses, i) = dynamic_address;
    }
}

static void survey_kernel(struct ws_kernel *kernel)
{
    const struct ptx_module *module = kernel->program->module;
    struct survey survey = {
        .kernel = kernel,
        .module = module,
        .has_function = ws_calloc(module->function_count, sizeof(bool)),
        .has_variable = ws_calloc(module->variable_count, sizeof(bool)),
    };
    reach_function(&survey, kernel->function - module->functions);
    for (size_t i = 0; i < kernel->functions.count; i++)
        survey_function(&survey, &module->functions[kernel->functions.items[i]]);
    add_up_needs(&survey);
    lay_out_shared(&survey);
    free(survey.has_function);
    free(survey.has_variable);
}

struct ws_kernel *ws_kernel_of(struct ws_program *program, const struct ptx_function *function)
{
    struct ws_kernel **slot = &program->kernels[function - program->module->functions];
    if (*slot)
        return *slot;
    struct ws_kernel *kernel = *slot = WS_NEW(struct ws_kernel);
    kernel->program = program;
    kernel->function = function;
    kernel->name = ws_demangle(&kernel->arena, function->name);
    kernel->root_context = (struct ws_call_chain){.module = program->module, .function = function};
    survey_kernel(kernel);
    return kernel;
}

void ws_kernel_decode(struct ws_kernel *kernel)
{
    const struct ptx_module *module = kernel->program->module;
    if (kernel->codes)
        return;
    kernel->codes = WS_ARENA_NEW(&kernel->arena, struct ws_code *, module->function_count);
    WS_VEC_EACH (index, &kernel->functions)
        kernel->codes[*index] = ws_decode_function(kernel, &module->functions[*index]);
}

const struct ws_call_chain *ws_kernel_context(struct ws_kernel *kernel, struct ws_place call,
                                              const struct ptx_function *callee)
{
    uint64_t *known = ws_map_at(&kernel->contexts, ws_call_key(call, callee));
    for (const struct ws_call_chain *outer = call.context; outer && !*known; outer = outer->caller) {
        if (outer->function == callee)
            *known = (uintptr_t)outer;
    }
    if (!*known) {
        struct ws_call_chain context = {kernel->program->module, callee, call.context, call.pc};
        *known = (uintptr_t)ws_arena_copy(&kernel->arena, &context, sizeof context);
    }
    return (const struct ws_call_chain *)(uintptr_t)*known;
}

void ws_kernel_destroy(struct ws_kernel *kernel)
{
    ws_inputs_free(&kernel->inputs);
    WS_VEC_FREE(&kernel->functions);
    WS_VEC_FREE(&kernel->shared);
    WS_VEC_FREE(&kernel->converged_lines);
    ws_map_free(&kernel->shared_addresses);
    ws_map_free(&kernel->contexts);
    ws_arena_free(&kernel->arena);
    free(kernel);
}
