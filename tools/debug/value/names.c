/* What a name means, from the inside out: a local, a member of `this`, a parameter, a variable in shared,
 * global or constant memory, a register, an enumerator. */
#include "base/library.h"
#include "tools/debug/value/numbers.h"
#include "tools/debug/value/value.h"

static const struct ptx_function *function_at(const struct ws_sight *sight, uint32_t depth)
{
    return sight->calls[depth].context->function;
}

/* ---- Values in their homes ---- */

static bool locate(const struct ws_sight *sight, uint32_t depth, const struct ptx_variable *variable,
                   uint64_t *address, uint64_t *size)
{
    struct ws_viewpoint from = {sight->from.warp, sight->from.lane, depth};
    if (variable->space != PTX_GLOBAL && variable->space != PTX_CONST)
        return ws_inspect_variable(sight->values->device, from, variable, address, size);
    const struct ws_allocation *allocation = ws_program_variable(sight->program, variable);
    *address = allocation ? allocation->address : 0;
    *size = variable->size;
    return allocation;
}

/* An array with no bound gets that of this launch. */
static struct ws_value value_in_home(const struct ws_sight *sight, uint32_t depth,
                                     const struct ptx_ctype *type, struct ptx_home home)
{
    uint64_t address, size;
    if (home.kind == PTX_HOME_VARIABLE &&
        locate(sight, depth, &sight->catalog->module->variables[home.index], &address, &size)) {
        if (type->kind == PTX_CTYPE_ARRAY && type->count == 0 && type->target->size)
            type = ws_array_of(sight->types, type->target, size / type->target->size);
        return ws_unreferenced(ws_value_at(sight, type, address + home.value));
    }
    if (home.kind == PTX_HOME_REGISTER && ptx_ctype_is_scalar(type))
        return ws_unreferenced(ws_register_value(sight, home.index, type));
    struct ws_value value = ws_number(sight, type, ws_extend(home.value, WS_MIN(type->size, 8) * 8, type));
    if (home.kind != PTX_HOME_CONSTANT || !ptx_ctype_is_scalar(type))
        ws_mark_failed(&value, WS_ALL_LANES, WS_OPTIMIZED_OUT, 0);
    return ws_unreferenced(value);
}

/* DWARF places a kernel's parameter with the launch, but under -G the code loads it once, at the start. */
static struct ptx_home working_copy(struct ws_place place, struct ptx_home home)
{
    const struct ptx_function *function = place.context->function;
    if (home.kind != PTX_HOME_VARIABLE || !place.context->module->variables[home.index].is_kernel_parameter)
        return home;
    for (uint32_t pc = 0; pc < WS_MIN(place.pc, function->blocks->end); pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (insn->opcode == PTX_OP_LD && insn->address.kind == PTX_OPERAND_VARIABLE &&
            insn->address.index == home.index && insn->dst->kind == PTX_OPERAND_REGISTER)
            return (struct ptx_home){.kind = PTX_HOME_REGISTER, .index = insn->dst->index};
    }
    return home;
}

static struct ws_value local_value(const struct ws_sight *sight, const struct ptx_local *local)
{
    struct ws_place place = sight->calls[sight->from.depth];
    struct ptx_home home = ws_catalog_home(sight->catalog, place.context->function, local, place.pc);
    if (ptx_ctype_is_scalar(local->type))
        home = working_copy(place, home);
    struct ws_value value = value_in_home(sight, sight->from.depth, local->type, home);
    if (home.is_unset) {
        value.failed = 0;
        value.undefined = WS_ALL_LANES;
    }
    value.wanders = local->stay_count > 1 && value.storage != WS_IN_MEMORY;
    return value;
}

/* ---- Locals and parameters ---- */

/* NULL after the function's own scope, be it inlined or not. */
static const struct ptx_scope *outer_scope(const struct ptx_scope *scope)
{
    return scope->outer && scope->outer->inlining == scope->inlining ? scope->outer : NULL;
}

static const struct ptx_local *find_local(const struct ws_sight *sight, const char *name)
{
    for (const struct ptx_scope *scope = sight->scope; scope; scope = outer_scope(scope)) {
        for (const struct ptx_local *local = scope->locals; local; local = local->next) {
            if (strcmp(local->name, name) == 0)
                return local;
        }
    }
    return NULL;
}

/* A lambda's captures are members too. */
static bool look_up_local(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    const struct ptx_local *local = find_local(sight, name), *self = local ? NULL : find_local(sight, "this");
    struct ptx_member member;
    if (local) {
        *value = local_value(sight, local);
        return true;
    }
    if (!self || !self->type->target || !ws_find_member(self->type->target, name, &member))
        return false;
    *value = local_value(sight, self);
    ws_load(value);
    *value = ws_pointee(value);
    *value = ws_unreferenced(ws_member_of(value, &member));
    return true;
}

static const char *numbered_name(const struct ws_sight *sight, uint32_t index)
{
    return ws_arena_printf(sight->arena, "param%u", index);
}

static bool look_up_parameter(const struct ws_sight *sight, uint32_t depth, const char *name,
                              struct ws_value *value)
{
    const struct ptx_function *function = depth ? function_at(sight, depth) : sight->kernel;
    const struct ws_parameter *parameters = ws_catalog_parameters(sight->catalog, function);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const struct ws_parameter *each = &parameters[i];
        bool is_variable = each->home.kind == PTX_HOME_VARIABLE;
        if ((each->name && !sight->scope && strcmp(each->name, name) == 0) ||
            (is_variable && strcmp(sight->catalog->module->variables[each->home.index].name, name) == 0) ||
            (ws_starts_with(name, "param") && strcmp(numbered_name(sight, i), name) == 0)) {
            *value = value_in_home(sight, depth, each->type, each->home);
            return true;
        }
    }
    return false;
}

/* The lanes that a guard did not keep from an instruction. */
static ws_lanes lanes_past_guard(const struct ws_sight *sight, const struct ptx_operand *guard)
{
    if (guard->kind != PTX_OPERAND_REGISTER)
        return WS_ALL_LANES;
    struct ws_value truth = ws_register_value(sight, guard->index, ws_builtin_type("bool"));
    ws_lanes lanes = 0;
    WS_EACH_LANE_IN (lane, truth.lanes)
        lanes |= (ws_lanes)(truth.bits[lane] != guard->negated) << lane;
    return lanes;
}

const struct ws_value *ws_returned_value(const struct ws_value_scope *scope,
                                         const struct ptx_function *callee, struct ws_arena *arena)
{
    struct ws_sight *sight = ws_sight_open(scope, arena, WS_ARENA_NEW(arena, struct ws_error, 1));
    const struct ptx_insn *call = ws_insn_at(sight->calls[sight->from.depth]) - 1;
    if (!call->dst_count || !callee->result_count)
        return NULL;
    sight->lanes &= lanes_past_guard(sight, &call->guard);
    struct ptx_home home = {.kind = call->dst->kind == PTX_OPERAND_REGISTER ? PTX_HOME_REGISTER
                                                                            : PTX_HOME_VARIABLE,
                            .index = call->dst->index};
    struct ws_value value =
        value_in_home(sight, sight->from.depth, ws_catalog_result(sight->catalog, callee), home);
    return ws_arena_copy(arena, &value, sizeof value);
}

/* ---- Shared, global and constant variables ---- */

static struct ws_value static_value(const struct ws_sight *sight, const struct ws_static *variable)
{
    struct ptx_home home = {.kind = PTX_HOME_VARIABLE,
                            .index = variable->variable - sight->catalog->module->variables};
    struct ws_value value = value_in_home(sight, sight->from.depth, variable->type, home);
    value.is_guess = variable->is_guess;
    return value;
}

/* Higher for a variable that is nearer to the focus, and 0 for one that has no memory in this launch. */
static unsigned nearness(const struct ws_sight *sight, const struct ws_static *each)
{
    enum { ELSEWHERE = 1, AT_FILE_SCOPE, IN_A_CALLER };
    const struct ptx_variable *variable = each->variable;
    uint64_t address, size;
    if (!locate(sight, sight->from.depth, variable, &address, &size))
        return 0;
    if (!ws_starts_with(variable->name, "_ZZ") && variable->function == PTX_NO_INDEX)
        return AT_FILE_SCOPE;
    for (uint32_t depth = sight->calls ? sight->from.depth + 1 : 0; depth--;) {
        const struct ptx_function *function = function_at(sight, depth);
        const char *encoding = function->name + (ws_starts_with(function->name, "_Z") ? 2 : 0);
        if (variable->function == function - sight->catalog->module->functions ||
            strstr(variable->name, encoding))
            return IN_A_CALLER + depth;
    }
    return ELSEWHERE;
}

static enum ws_lookup look_up_static(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    const struct ws_static *best = NULL, *rival = NULL;
    unsigned most = 0;
    WS_VEC_EACH (each, &sight->catalog->statics) {
        bool is_named = ws_is_end_of_name(each->qualified, name) || strcmp(each->variable->name, name) == 0;
        unsigned rank = is_named ? nearness(sight, each) * 2 : 0;
        rank += rank && strcmp(each->qualified, name) == 0;
        rival = rank > most ? NULL : rank && rank == most ? each : rival;
        best = rank > most ? each : best;
        most = WS_MAX(most, rank);
    }
    if (best && rival) {
        ws_sight_error(sight, "more than one variable is called `%s`", name);
        ws_error_help(sight->error, "name it as the PTX does: `%s` or `%s`", best->variable->name,
                      rival->variable->name);
        return WS_NAME_REFUSED;
    }
    if (best)
        *value = static_value(sight, best);
    return best ? WS_NAME_FOUND : WS_NAME_ABSENT;
}

/* ---- Any name ---- */

/* That of an unscoped enum may be written after the enum's name too. */
static bool names_enumerator(const struct ws_sight *sight, const char *name, const struct ptx_ctype *type,
                             const char *enumerator)
{
    return ws_is_end_of_name(enumerator, name) ||
           (type->name && ws_ends_with(name, enumerator) &&
            ws_is_end_of_name(name, ws_arena_printf(sight->arena, "%s::%s", type->name, enumerator)));
}

static bool look_up_constant(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0) {
        *value = ws_number(sight, ws_builtin_type("bool"), *name == 't');
        return true;
    }
    if (strcmp(name, "nullptr") == 0 || strcmp(name, "NULL") == 0) {
        *value = ws_number(sight, ws_pointer_to(sight->types, ws_builtin_type("void")), 0);
        return true;
    }
    for (size_t t = 0; sight->catalog && t < sight->catalog->debug.named_types.count; t++) {
        const struct ptx_ctype *type = sight->catalog->debug.named_types.items[t];
        for (size_t i = 0; type->kind == PTX_CTYPE_ENUM && i < type->members->count; i++) {
            const struct ptx_member *each = &type->members->items[i];
            if (ptx_ctype_is_scalar(type) && names_enumerator(sight, name, type, each->name)) {
                *value = ws_number(sight, type, ws_extend(each->offset, type->size * 8, type));
                return true;
            }
        }
    }
    return false;
}

enum ws_lookup ws_look_up(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    enum ws_lookup result = *name == '$' ? ws_look_up_history(sight, name, value) : WS_NAME_ABSENT;
    if (*name == '$' && result == WS_NAME_ABSENT)
        result = ws_look_up_register(sight, ws_arena_printf(sight->arena, "%%%s", name + 1), value);
    if (result != WS_NAME_ABSENT)
        return result;
    if (sight->calls &&
        (look_up_local(sight, name, value) || look_up_parameter(sight, sight->from.depth, name, value)))
        return WS_NAME_FOUND;
    if (sight->kernel && look_up_parameter(sight, 0, name, value))
        return WS_NAME_FOUND;
    result = sight->catalog ? look_up_static(sight, name, value) : WS_NAME_ABSENT;
    if (result == WS_NAME_ABSENT)
        result = ws_look_up_register(sight, name, value);
    return result == WS_NAME_ABSENT && look_up_constant(sight, name, value) ? WS_NAME_FOUND : result;
}

/* ---- Lists ---- */

void ws_add_to_list(ws_value_list *list, const char *name, const struct ws_value *value)
{
    WS_VEC_PUSH(
        list, (struct ws_named_value){name, ws_arena_copy(value->sight->arena, value, sizeof *value), name});
}

static void list_locals(const struct ws_sight *sight, bool wants_parameters, ws_value_list *list)
{
    for (const struct ptx_scope *scope = sight->calls ? sight->scope : NULL; scope;
         scope = outer_scope(scope)) {
        for (const struct ptx_local *local = scope->locals; local; local = local->next) {
            if (local->is_parameter != wants_parameters)
                continue;
            struct ws_value value = local_value(sight, local);
            ws_add_to_list(list, local->name, &value);
            if (find_local(sight, local->name) != local)
                WS_VEC_LAST(list)->expression = NULL;
        }
    }
}

static void list_parameters(const struct ws_sight *sight, ws_value_list *list)
{
    const struct ptx_function *function = function_at(sight, sight->from.depth);
    const struct ws_parameter *parameters = ws_catalog_parameters(sight->catalog, function);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        struct ws_value value =
            value_in_home(sight, sight->from.depth, parameters[i].type, parameters[i].home);
        ws_add_to_list(list, parameters[i].name ? parameters[i].name : numbered_name(sight, i), &value);
    }
}

/* Strings, tables of virtual functions and the libraries' own constants would bury the user's variables. */
static bool is_of_interest(const struct ws_static *each)
{
    const char *name = each->variable->name;
    return each->variable->space == PTX_SHARED ||
           !(*name == '$' || ws_starts_with(each->name, "__") || ws_starts_with(name, "_ZT") ||
             ws_starts_with(each->qualified, "cuda::") || ws_starts_with(each->qualified, "thrust::") ||
             ws_library_of_function(name) != WS_NO_LIBRARY);
}

/* Each goes by the shortest name that means it. */
static void list_statics(const struct ws_sight *sight, bool wants_shared, ws_value_list *list)
{
    WS_VEC_EACH (each, &sight->catalog->statics) {
        if ((each->variable->space == PTX_SHARED) != wants_shared || !is_of_interest(each) ||
            !nearness(sight, each))
            continue;
        struct ws_value value = static_value(sight, each), named;
        const char *names[] = {each->name, each->qualified, each->variable->name};
        size_t i = 0;
        while (i + 1 < ARRAY_LEN(names) && (ws_look_up(sight, names[i], &named) != WS_NAME_FOUND ||
                                            named.addresses[0] != value.addresses[0]))
            i++;
        ws_add_to_list(list, names[i], &value);
    }
}

size_t ws_list_values(const struct ws_value_scope *scope, enum ws_name_sort sort, struct ws_arena *arena,
                      struct ws_named_value **list)
{
    const struct ws_sight *sight = ws_sight_open(scope, arena, WS_ARENA_NEW(arena, struct ws_error, 1));
    ws_value_list found = {0};
    if (sort == WS_NAMES_ARGUMENTS && sight->calls && !sight->scope)
        list_parameters(sight, &found);
    else if (sort == WS_NAMES_ARGUMENTS || sort == WS_NAMES_LOCALS)
        list_locals(sight, sort == WS_NAMES_ARGUMENTS, &found);
    else if (sort == WS_NAMES_BUILTINS)
        ws_list_builtins(sight, &found);
    else if (sort == WS_NAMES_REGISTERS)
        ws_list_registers(sight, &found);
    else if (sight->catalog)
        list_statics(sight, sort == WS_NAMES_SHARED, &found);
    *list = ws_arena_copy(arena, found.items, found.count * sizeof *found.items);
    free(found.items);
    return found.count;
}
