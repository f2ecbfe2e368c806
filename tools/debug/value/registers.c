/* Registers, special registers, and the built-in variables that are made of those. */
#include "tools/debug/value/value.h"

static const struct {
    const char *name;
    enum ptx_type type;
} specials[PTX_SPECIAL_COUNT] = {
#define SPECIAL(id, name, type) {name, PTX_##type},
#include "frontend/specials.def"
#undef SPECIAL
};

static const struct vector {
    const char *name, *type;
    enum ptx_special first;
} vectors[] = {
    {"threadIdx", "uint3", PTX_SR_TID_X},
    {"blockIdx", "uint3", PTX_SR_CTAID_X},
    {"blockDim", "dim3", PTX_SR_NTID_X},
    {"gridDim", "dim3", PTX_SR_NCTAID_X},
};

enum { AXES = 3 };

struct ws_value ws_register_value(const struct ws_sight *sight, uint32_t reg, const struct ptx_ctype *type)
{
    struct ws_lane_values numbers = {0};
    ws_inspect_register(sight->values->device, sight->from, reg, &numbers);
    struct ws_value value = ws_lane_numbers(sight, type, &numbers);
    value.storage = WS_IN_REGISTER;
    value.reg = reg;
    return value;
}

/* A pair of floats shows as its bits. */
static struct ws_value plain_register(const struct ws_sight *sight, const struct ptx_function *function,
                                      uint32_t reg)
{
    enum ptx_type guess =
        sight->catalog->guesses.registers[function - sight->catalog->module->functions][reg];
    const struct ptx_ctype *type = ws_type_for_ptx(sight->types, guess);
    return ws_register_value(sight, reg, ptx_ctype_is_scalar(type) ? type : ws_builtin_type("u32"));
}

static bool read_special(const struct ws_sight *sight, enum ptx_special special, struct ws_value *value)
{
    struct ws_lane_values numbers;
    if (!ws_inspect_special(sight->values->device, sight->from.warp, special, &numbers))
        return false;
    enum ptx_type type = specials[special].type;
    numbers.present = sight->launched;
    *value = ws_lane_numbers(sight, ws_builtin_type(type == PTX_PRED ? "bool" : ptx_type_info(type)->name),
                             &numbers);
    bool is_per_lane = special <= PTX_SR_TID_Z || special == PTX_SR_LANEID ||
                       (special >= PTX_SR_LANEMASK_EQ && special <= PTX_SR_LANEMASK_GT);
    if (!is_per_lane)
        *value = ws_number(sight, value->type, numbers.of[0]);
    return true;
}

static bool read_vector(const struct ws_sight *sight, enum ptx_special first, const char *type,
                        struct ws_value *value)
{
    uint32_t(*words)[AXES] = ws_arena_alloc(sight->arena, WS_WARP_SIZE * sizeof *words);
    for (unsigned axis = 0; axis < AXES; axis++) {
        if (!read_special(sight, first + axis, value))
            return false;
        for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
            words[lane][axis] = value->bits[lane];
    }
    static const uint8_t all_defined[WS_WARP_SIZE * sizeof *words];
    struct ws_held_bytes snapshot = {
        .size = sizeof *words, .stride = sizeof *words, .bytes = (uint8_t *)words, .undefined = all_defined};
    value->type = ws_vector_type(sight->types, type);
    value->is_loaded = false;
    value->snapshot = ws_arena_copy(sight->arena, &snapshot, sizeof snapshot);
    return true;
}

static enum ws_lookup look_up_special(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    size_t length = strlen(name);
    for (enum ptx_special special = 0; special < PTX_SPECIAL_COUNT; special++) {
        const char *known = specials[special].name;
        if (strncmp(known, name, length) != 0 || (known[length] && known[length] != '.'))
            continue;
        if (known[length] ? read_vector(sight, special, "uint3", value) : read_special(sight, special, value))
            return WS_NAME_FOUND;
        ws_sight_error(sight, "`%s` has a value only when an instruction reads it", name);
        return WS_NAME_REFUSED;
    }
    return WS_NAME_ABSENT;
}

/* Inner blocks may declare one name many times. The register that was named last before here is meant. */
static uint32_t find_register(struct ws_place place, const char *name)
{
    const struct ptx_function *function = place.context->function;
    uint32_t found = PTX_NO_INDEX, count = 0;
    for (uint32_t reg = function->register_count; reg--;) {
        if (strcmp(function->registers[reg].name, name) == 0) {
            found = reg;
            count++;
        }
    }
    for (uint32_t pc = 0; count > 1 && pc < place.pc; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        for (const struct ptx_operand *each = insn->dst; each != insn->dst + insn->dst_count; each++) {
            if (each->kind == PTX_OPERAND_REGISTER &&
                strcmp(function->registers[each->index].name, name) == 0)
                found = each->index;
        }
    }
    return found;
}

enum ws_lookup ws_look_up_register(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    if (strcmp(name, "warpSize") == 0) {
        *value = ws_number(sight, ws_builtin_type("int"), WS_WARP_SIZE);
        return WS_NAME_FOUND;
    }
    for (const struct vector *vector = vectors; vector < vectors + ARRAY_LEN(vectors); vector++) {
        if (strcmp(name, vector->name) == 0 && read_vector(sight, vector->first, vector->type, value))
            return WS_NAME_FOUND;
    }
    uint32_t reg = sight->calls ? find_register(sight->calls[sight->from.depth], name) : PTX_NO_INDEX;
    if (reg == PTX_NO_INDEX)
        return sight->has_warp ? look_up_special(sight, name, value) : WS_NAME_ABSENT;
    *value = plain_register(sight, sight->calls[sight->from.depth].context->function, reg);
    return WS_NAME_FOUND;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(((const struct ws_named_value *)a)->name, ((const struct ws_named_value *)b)->name);
}

void ws_list_registers(const struct ws_sight *sight, ws_value_list *list)
{
    const struct ptx_function *function =
        sight->calls ? sight->calls[sight->from.depth].context->function : NULL;
    for (uint32_t reg = 0; function && reg < function->register_count; reg++) {
        struct ws_value value = plain_register(sight, function, reg);
        ws_add_to_list(list, function->registers[reg].name, &value);
    }
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_names);
}

void ws_list_builtins(const struct ws_sight *sight, ws_value_list *list)
{
    static const char *const others[] = {"warpSize", "%laneid", "%warpid", "%smid"};
    for (size_t i = 0; i < ARRAY_LEN(vectors) + ARRAY_LEN(others); i++) {
        const char *name = i < ARRAY_LEN(vectors) ? vectors[i].name : others[i - ARRAY_LEN(vectors)];
        struct ws_value value;
        if (ws_look_up_register(sight, name, &value) == WS_NAME_FOUND)
            ws_add_to_list(list, name, &value);
    }
}
