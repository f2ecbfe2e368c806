/* Sets of roots flow through the registers until nothing grows. The order of instructions is ignored, which
 * loses little, since compilers give nearly every value a register of its own. */
#include "sim/omit/influence.h"

#include "frontend/matrix.h"
#include "frontend/texture.h"
#include "sim/decode/sorts.h"

/* Pointers lead to the first three. The others mark a value that a strong read gave, perhaps a flag, and one
 * that an atomic step of a global counter gave. */
enum { IN_SHARED = 1 << 1, IN_FRAME = 1 << 2, IN_PARAMETERS = 1 << 3, IS_POLLED = 1 << 4, IS_COUNT = 1 << 5 };
static const ws_roots allocations = ~(ws_roots)(IN_SHARED | IN_FRAME | IN_PARAMETERS | IS_POLLED | IS_COUNT);

struct value {
    ws_roots points_to, depends_on;
};

struct function {
    const struct ptx_function *code;
    struct value *registers;
    ws_roots *control; /* By instruction: what decides whether it is reached. */
    ws_roots *spread;  /* By branch: what the instructions under it have been told. */
};

struct survey {
    const struct ptx_module *module;
    struct ws_influence *result;
    /* All that is kept there. Frames hold local memory, arguments and results. */
    struct value shared, frames;
    ws_roots stored, calls; /* What global stores depend on, and what decides calls. */
    bool has_grown;
    bool knows_pointers; /* So one that points nowhere may point anywhere. */
};

static void grow(struct survey *survey, ws_roots *set, ws_roots more)
{
    survey->has_grown |= (more & ~*set) != 0;
    *set |= more;
}

static void merge(struct survey *survey, struct value *into, struct value more)
{
    grow(survey, &into->points_to, more.points_to);
    grow(survey, &into->depends_on, more.depends_on);
}

static struct value either(struct value a, struct value b)
{
    return (struct value){a.points_to | b.points_to, a.depends_on | b.depends_on};
}

static ws_roots root_bit(struct ws_influence *influence, struct ws_root root)
{
    uint32_t bit = WS_FIRST_NAMED_ROOT;
    while (bit < influence->root_end &&
           (influence->roots[bit].variable != root.variable || influence->roots[bit].offset != root.offset))
        bit++;
    if (bit == WS_MOST_ROOTS)
        return WS_ANY_ROOT;
    influence->roots[bit] = root;
    influence->root_end = WS_MAX(influence->root_end, bit + 1);
    return (ws_roots)1 << bit;
}

static ws_roots place_in(enum ptx_space space)
{
    return space == PTX_SHARED ? IN_SHARED : space == PTX_LOCAL ? IN_FRAME : 0;
}

static struct value value_of(struct survey *survey, const struct function *function,
                             const struct ptx_operand *operand)
{
    if (operand->kind == PTX_OPERAND_REGISTER)
        return function->registers[operand->index];
    if (operand->kind != PTX_OPERAND_VARIABLE)
        return (struct value){0};
    const struct ptx_variable *variable = &survey->module->variables[operand->index];
    if (variable->space == PTX_PARAM)
        return (struct value){.points_to = variable->is_kernel_parameter ? IN_PARAMETERS : IN_FRAME};
    ws_roots place = place_in(variable->space);
    return (struct value){.points_to =
                              place ? place : root_bit(survey->result, (struct ws_root){variable, 0})};
}

static struct value value_of_all(struct survey *survey, const struct function *function,
                                 const struct ptx_operand *operands, uint32_t first, uint32_t end)
{
    struct value value = {0};
    for (uint32_t i = first; i < end; i++)
        value = either(value, value_of(survey, function, &operands[i]));
    return value;
}

static void set_all(struct survey *survey, struct function *function, const struct ptx_operand *operands,
                    uint32_t count, struct value value)
{
    for (const struct ptx_operand *operand = operands; operand < operands + count; operand++) {
        if (operand->kind == PTX_OPERAND_REGISTER)
            merge(survey, &function->registers[operand->index], value);
    }
}

static ws_roots or_anywhere(const struct survey *survey, ws_roots targets)
{
    return targets || !survey->knows_pointers ? targets : WS_ANY_ROOT;
}

static struct value read_from(struct survey *survey, ws_roots targets, bool may_be_pointer)
{
    ws_roots global = targets & allocations, writes = survey->result->writes;
    struct value value = {.depends_on = global};
    grow(survey, &survey->result->reads, global);
    if (global & writes || (global && writes && (global | writes) & WS_ANY_ROOT))
        value.depends_on |= survey->stored;
    if (may_be_pointer && (global || targets & IN_PARAMETERS))
        value.points_to = WS_ANY_ROOT;
    if (targets & IN_SHARED)
        value = either(value, survey->shared);
    return targets & IN_FRAME ? either(value, survey->frames) : value;
}

static void write_to(struct survey *survey, ws_roots targets, struct value value)
{
    grow(survey, &survey->result->writes, targets & allocations);
    if (targets & allocations)
        grow(survey, &survey->stored, value.depends_on);
    if (targets & IN_SHARED)
        merge(survey, &survey->shared, value);
    if (targets & IN_FRAME)
        merge(survey, &survey->frames, value);
}

static void load_parameters(struct survey *survey, struct function *function, const struct ptx_insn *insn,
                            ws_roots control)
{
    const struct ptx_variable *parameter = &survey->module->variables[insn->address.index];
    uint32_t offset = parameter->offset + insn->address.value;
    /* A packed struct may hold a pointer at any offset. */
    bool may_be_packed = parameter->alignment < sizeof(uint64_t) && parameter->size >= sizeof(uint64_t);
    for (uint32_t i = 0; i < insn->dst_count; i++, offset += WS_MIN(ptx_type_bits(insn->type), 64) / 8) {
        ws_roots root = root_bit(survey->result, (struct ws_root){NULL, offset - offset % sizeof(uint64_t)});
        set_all(survey, function, &insn->dst[i], 1,
                (struct value){may_be_packed ? WS_ANY_ROOT : root, control});
    }
}

static bool is_strong_read(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_LD_SCOPED || ptx_has(insn, PTX_MOD_VOLATILE) ||
           (insn->opcode >= PTX_OP_ATOM_CAS && insn->opcode <= PTX_OP_ATOM_HALF);
}

/* Each of these returns what steers the instruction, given what decides whether it runs. */

static ws_roots visit_access(struct survey *survey, struct function *function, const struct ptx_insn *insn,
                             ws_roots control)
{
    struct value address = value_of(survey, function, &insn->address);
    ws_roots steers = control | address.depends_on, place = place_in(insn->space);
    ws_roots targets = place ? place : or_anywhere(survey, address.points_to);
    if (targets == IN_PARAMETERS && insn->address.kind == PTX_OPERAND_VARIABLE) {
        load_parameters(survey, function, insn, control);
        return steers;
    }
    bool is_atomic = insn->opcode >= PTX_OP_ATOM_CAS && insn->opcode <= PTX_OP_RED_HALF;
    if (insn->dst_count || is_atomic) {
        struct value value = read_from(survey, targets, ptx_type_bits(insn->type) >= 64);
        value.depends_on |= steers | (is_strong_read(insn) ? IS_POLLED : 0);
        if (targets & allocations &&
            (insn->opcode == PTX_OP_ATOM_INTEGER || insn->opcode == PTX_OP_ATOM_WRAP))
            value.depends_on |= IS_COUNT;
        set_all(survey, function, insn->dst, insn->dst_count, value);
    }
    if (!insn->dst_count || is_atomic) {
        struct value value = value_of_all(survey, function, insn->src, 0, insn->src_count);
        write_to(survey, targets, either(value, (struct value){.depends_on = steers}));
    }
    return steers;
}

static ws_roots visit_async(struct survey *survey, struct function *function, const struct ptx_insn *insn,
                            ws_roots control)
{
    enum ptx_opcode opcode = insn->opcode;
    struct value operands = either(value_of(survey, function, &insn->address),
                                   value_of_all(survey, function, insn->src, 0, insn->src_count));
    ws_roots steers = control | operands.depends_on;
    bool is_tensor = opcode >= PTX_OP_TENSOR_LOAD && opcode <= PTX_OP_TENSOR_REDUCE;
    ws_roots global = is_tensor ? WS_ANY_ROOT : or_anywhere(survey, operands.points_to & allocations);
    if (opcode <= PTX_OP_BULK_MULTICAST || opcode == PTX_OP_TENSOR_LOAD || opcode == PTX_OP_TENSOR_MULTICAST)
        write_to(survey, IN_SHARED, read_from(survey, global, true));
    else if (is_tensor || opcode == PTX_OP_BULK_STORE || opcode == PTX_OP_BULK_REDUCE ||
             opcode >= PTX_OP_TENSORMAP_REPLACE)
        write_to(survey, global, survey->shared);
    write_to(survey, IN_SHARED, (struct value){.depends_on = steers});
    set_all(survey, function, insn->dst, insn->dst_count, (struct value){.depends_on = steers});
    return steers;
}

static ws_roots visit_image(struct survey *survey, struct function *function, const struct ptx_insn *insn,
                            ws_roots control)
{
    ws_roots steers = control | value_of_all(survey, function, insn->src, 0, insn->src_count).depends_on;
    struct value value = {.depends_on = steers};
    if (insn->dst_count)
        set_all(survey, function, insn->dst, insn->dst_count,
                either(value, read_from(survey, WS_ANY_ROOT, false)));
    else
        write_to(survey, WS_ANY_ROOT, value);
    return steers;
}

static bool calls(const struct survey *survey, const struct ptx_insn *insn, const char *name)
{
    return insn->address.kind == PTX_OPERAND_FUNCTION &&
           strcmp(survey->module->functions[insn->address.index].name, name) == 0;
}

static ws_roots visit_call(struct survey *survey, struct function *function, const struct ptx_insn *insn,
                           ws_roots control)
{
    ws_roots steers = control | value_of(survey, function, &insn->address).depends_on;
    struct value arguments = value_of_all(survey, function, insn->src, 0, insn->src_count);
    arguments.points_to |= calls(survey, insn, "malloc") ? WS_ANY_ROOT : 0;
    merge(survey, &survey->frames, arguments);
    grow(survey, &survey->calls, steers);
    set_all(survey, function, insn->dst, insn->dst_count, survey->frames);
    return calls(survey, insn, "free") ? steers | survey->frames.depends_on : steers;
}

/* A value that is multiplied is an index, and no pointer. */
static uint32_t first_pointer_operand(const struct ptx_insn *insn)
{
    return (insn->opcode >= PTX_OP_MUL && insn->opcode <= PTX_OP_MAD24_SAT) || insn->opcode == PTX_OP_SHL ? 2
                                                                                                          : 0;
}

/* As for a pointer that was loaded in pieces. */
static bool may_join_pieces(const struct ptx_insn *insn)
{
    return insn->type == PTX_B64 &&
           (insn->opcode == PTX_OP_MOV_PACK || insn->opcode == PTX_OP_BFI || insn->opcode == PTX_OP_OR);
}

static ws_roots visit_computation(struct survey *survey, struct function *function,
                                  const struct ptx_insn *insn, ws_roots control)
{
    const struct ptx_operand *sources = insn->src;
    uint32_t count = insn->src_count;
    struct value value = {
        .points_to = place_in(insn->space) |
                     value_of_all(survey, function, sources, first_pointer_operand(insn), count).points_to,
        .depends_on = control | value_of_all(survey, function, sources, 0, count).depends_on,
    };
    if (may_join_pieces(insn) && value.depends_on & allocations)
        value.points_to |= WS_ANY_ROOT;
    if (ptx_has(insn, PTX_MOD_MMA_ASYNC))
        value.depends_on |= survey->shared.depends_on;
    set_all(survey, function, insn->dst, insn->dst_count, value);
    /* The first operand of a shuffle or a vote is data, and the rest choose lanes. */
    if (insn->opcode >= PTX_OP_SHFL && insn->opcode <= PTX_OP_ELECT)
        return control | value_of_all(survey, function, sources, 1, count).depends_on;
    return insn->dst_count ? control : value.depends_on;
}

static bool leaves(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_RET || insn->opcode == PTX_OP_EXIT;
}

static bool falls_through(const struct survey *survey, const struct ptx_insn *insn)
{
    bool ends = insn->target_count || leaves(insn) || insn->opcode == PTX_OP_TRAP ||
                calls(survey, insn, "__assertfail");
    return !ends || insn->guard.kind != PTX_OPERAND_NONE;
}

/* Marks all that can be reached from the branch before `end`. Returns whether some path leaves the function.
 */
static bool mark_region(struct survey *survey, struct function *function, uint32_t branch, uint32_t end)
{
    const struct ptx_function *code = function->code;
    WS_VEC(uint32_t) pending = {0};
    bool *is_seen = ws_calloc(code->insn_count, sizeof *is_seen), has_exit = false;
    WS_VEC_PUSH(&pending, branch);
    while (pending.count) {
        uint32_t pc = pending.items[--pending.count];
        if (pc == end || pc >= code->insn_count || is_seen[pc])
            continue;
        const struct ptx_insn *insn = &code->insns[pc];
        is_seen[pc] = true;
        has_exit |= leaves(insn);
        grow(survey, &function->control[pc], function->spread[branch]);
        for (uint32_t i = 0; i < insn->target_count; i++)
            WS_VEC_PUSH(&pending, insn->targets[i]);
        if (falls_through(survey, insn))
            WS_VEC_PUSH(&pending, pc + 1);
    }
    WS_VEC_FREE(&pending);
    free(is_seen);
    return has_exit;
}

/* Lanes that return do not hold up a rejoin, so after a side that returns, all else depends on the branch. */
static void follow_branch(struct survey *survey, struct function *function, uint32_t pc, ws_roots condition)
{
    const struct ptx_insn *insn = &function->code->insns[pc];
    if (!(condition & ~function->spread[pc]))
        return;
    function->spread[pc] |= condition;
    if (leaves(insn) || mark_region(survey, function, pc, insn->rejoin))
        mark_region(survey, function, pc, PTX_NO_INDEX);
}

static bool orders(const struct ptx_insn *insn)
{
    return (insn->opcode >= PTX_OP_BAR_WARP && insn->opcode <= PTX_OP_FENCE_SHARED) || ws_is_async(insn);
}

static bool is_hint(const struct ptx_insn *insn)
{
    return insn->type == PTX_NONE || insn->problem;
}

/* Whether a source that is no address says what the instruction touches: a size, a descriptor or a stride. */
static bool locates(const struct ptx_insn *insn, uint32_t source)
{
    enum ptx_matrix_family family = insn->matrix ? insn->matrix->family : PTX_NO_MATRIX;
    return ws_uses_stack(insn) || (family == PTX_WGMMA && insn->src[source].type == PTX_B64) ||
           (family == PTX_WMMA_TRANSFER && source + 1 == insn->src_count);
}

static void visit(struct survey *survey, struct function *function, uint32_t pc)
{
    const struct ptx_insn *insn = &function->code->insns[pc];
    struct ws_influence *result = survey->result;
    ws_roots guard = value_of(survey, function, &insn->guard).depends_on;
    ws_roots control = guard | function->control[pc] | (function->code->is_kernel ? 0 : survey->calls);
    for (uint32_t i = 0; i < insn->src_count; i++)
        control |= locates(insn, i) ? value_of(survey, function, &insn->src[i]).depends_on : 0;
    bool is_access = insn->address.kind != PTX_OPERAND_NONE && !is_hint(insn);
    ws_roots steers = (ws_is_async_access(insn)      ? visit_async
                       : ptx_is_image_access(insn)   ? visit_image
                       : insn->opcode == PTX_OP_CALL ? visit_call
                       : is_access                   ? visit_access
                                                     : visit_computation)(survey, function, insn, control);
    if (insn->target_count || leaves(insn))
        follow_branch(survey, function, pc, insn->opcode == PTX_OP_BRX ? steers : guard);
    if (orders(insn) || (insn->target_count && guard & IS_POLLED))
        result->steers_order |= steers;
    result->steers_any |= steers;
    result->tests_a_count |= (guard & IS_COUNT) != 0;
    if (steers)
        *ws_map_at(&result->steers, insn->ptx_line) |= steers;
}

static void visit_function(struct survey *survey, struct function *function)
{
    const struct ptx_function *code = function->code;
    set_all(survey, function, code->parameters, code->parameter_count, survey->frames);
    for (uint32_t pc = 0; pc < code->insn_count; pc++)
        visit(survey, function, pc);
    merge(survey, &survey->frames, value_of_all(survey, function, code->results, 0, code->result_count));
}

static void settle(struct survey *survey, struct function *functions, size_t count)
{
    do {
        survey->has_grown = false;
        for (size_t i = 0; i < count; i++)
            visit_function(survey, &functions[i]);
    } while (survey->has_grown);
}

struct ws_influence *ws_influence_of(const struct ws_kernel *kernel)
{
    struct survey survey = {.module = ws_program_module(kernel->program),
                            .result = WS_NEW(struct ws_influence)};
    struct ws_arena arena = {0};
    size_t count = kernel->functions.count;
    struct function *functions = WS_ARENA_NEW(&arena, struct function, count);
    for (size_t i = 0; i < count; i++) {
        const struct ptx_function *code = &survey.module->functions[kernel->functions.items[i]];
        functions[i] = (struct function){
            .code = code,
            .registers = WS_ARENA_NEW(&arena, struct value, code->register_count),
            .control = WS_ARENA_NEW(&arena, ws_roots, code->insn_count),
            .spread = WS_ARENA_NEW(&arena, ws_roots, code->insn_count),
        };
    }
    settle(&survey, functions, count);
    survey.knows_pointers = true;
    settle(&survey, functions, count);
    ws_arena_free(&arena);
    return survey.result;
}

void ws_influence_free(struct ws_influence *influence)
{
    ws_map_free(&influence->steers);
    free(influence);
}
