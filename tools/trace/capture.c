#include "tools/trace/capture.h"

#include "frontend/row.h"
#include "sim/program.h"
#include "tools/debug/value/numbers.h"

/* The list ends with NULL. */
static bool is_one_of(const struct ptx_insn *insn, const char *const *list)
{
    const char *mnemonic = ptx_row_texts[insn->opcode].mnemonic;
    size_t length = strcspn(mnemonic, ".");
    for (; *list; list++) {
        if (strlen(*list) == length && strncmp(*list, mnemonic, length) == 0)
            return true;
    }
    return false;
}

static const char *kind_by_mnemonic(const struct ptx_insn *insn)
{
    static const struct {
        const char *kind, *mnemonics[10];
    } kinds[] = {
        {"read", {"ld", "ldu"}},
        {"write", {"st"}},
        {"atomic", {"atom", "red"}},
        {"branch", {"bra", "brx", "call", "ret", "exit"}},
        {"sync", {"bar", "barrier", "mbarrier", "membar", "fence", "shfl", "vote", "match", "redux"}},
    };
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (is_one_of(insn, kinds[i].mnemonics))
            return kinds[i].kind;
    }
    return insn->address.kind == PTX_OPERAND_NONE ? "" : "access";
}

/* Passing parameters is not what a user means by an access. */
const char *ws_instruction_kind(const struct ptx_insn *insn)
{
    return insn->space == PTX_PARAM && insn->address.kind == PTX_OPERAND_VARIABLE ? ""
                                                                                  : kind_by_mnemonic(insn);
}

bool ws_is_access(const struct ptx_insn *insn)
{
    const char *kind = ws_instruction_kind(insn);
    return insn->address.kind != PTX_OPERAND_NONE && *kind && strcmp(kind, "branch") != 0;
}

/* ---- Operands ---- */

static struct ws_viewpoint viewpoint(const struct ws_traced_issue *issue, unsigned lane)
{
    return (struct ws_viewpoint){issue->warp.id, lane, issue->warp.depth};
}

/* A variable gives its address in its own space, without the operand's addend. */
static struct ws_lane_values read_operand(const struct ws_traced_issue *issue,
                                          const struct ptx_operand *operand)
{
    struct ws_viewpoint from = viewpoint(issue, ws_first_lane(issue->warp.active));
    struct ws_lane_values values = {0};
    uint64_t bits = operand->kind == PTX_OPERAND_IMMEDIATE ? operand->value : 0, size;
    if (operand->kind == PTX_OPERAND_VARIABLE) {
        const struct ptx_variable *variable = &issue->catalog->module->variables[operand->index];
        if (ws_inspect_variable(issue->device, from, variable, &bits, &size) && variable->space != PTX_GLOBAL)
            bits %= WS_WINDOW_SIZE;
    }
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        values.of[lane] = bits;
    if (operand->kind == PTX_OPERAND_REGISTER)
        ws_inspect_register(issue->device, from, operand->index, &values);
    if (operand->kind == PTX_OPERAND_SPECIAL)
        ws_inspect_special(issue->device, from.warp, operand->index, &values);
    return values;
}

ws_lanes ws_guarded_lanes(const struct ws_traced_issue *issue)
{
    const struct ptx_operand *guard = &ws_insn_at(issue->warp.place)->guard;
    if (guard->kind == PTX_OPERAND_NONE)
        return issue->warp.active;
    struct ws_lane_values values = read_operand(issue, guard);
    ws_lanes lanes = 0;
    WS_EACH_LANE_IN (lane, issue->warp.active)
        lanes |= (ws_lanes)((values.of[lane] != 0) != guard->negated) << lane;
    return lanes;
}

/* An operand that is only moved has no telling type, so that of its register's other uses counts. */
static const struct ptx_ctype *type_of(const struct ws_traced_issue *issue, const struct ptx_operand *operand)
{
    const struct ws_catalog *catalog = issue->catalog;
    enum ptx_type type = operand->type;
    if (operand->kind == PTX_OPERAND_REGISTER && ptx_type_info(type)->class != PTX_FLOAT) {
        size_t function = issue->warp.place.context->function - catalog->module->functions;
        enum ptx_type used = catalog->guesses.registers[function][operand->index];
        if (ptx_type_info(used)->class == PTX_FLOAT && ptx_type_bits(used) == ptx_type_bits(type))
            type = used;
    }
    const struct ptx_ctype *guess = ws_type_for_ptx(catalog->types, type);
    return ptx_ctype_is_scalar(guess) ? guess : ws_builtin_type("u32");
}

static struct ws_traced_operand capture_operand(const struct ws_traced_issue *issue,
                                                const struct ptx_operand *operand)
{
    struct ws_traced_operand traced = {.type = type_of(issue, operand),
                                       .values = read_operand(issue, operand)};
    if (operand->kind == PTX_OPERAND_REGISTER)
        traced.name = issue->warp.place.context->function->registers[operand->index].name;
    WS_EACH_LANE_IN (lane, issue->warp.active) {
        uint64_t *bits = &traced.values.of[lane];
        *bits = ws_extend(*bits, traced.type->size * 8, traced.type);
        traced.is_address |= traced.type->kind == PTX_CTYPE_INTEGER &&
                             (ws_is_device_address(*bits) || ws_space_of(*bits) != PTX_GLOBAL);
    }
    return traced;
}

/* ---- Accesses ---- */

static const struct ws_static *variable_of(const struct ws_traced_issue *issue,
                                           const struct ws_region_view *region)
{
    /* Each block of a cluster has its variables at the same places. */
    uint64_t own = region->space == PTX_SHARED ? WS_SHARED_WINDOW + ws_peer_address(0, region->address)
                                               : region->address;
    WS_VEC_EACH (each, &issue->catalog->statics) {
        uint64_t address, size;
        if (region->name && strcmp(each->name, region->name) == 0 &&
            ws_inspect_variable(issue->device, viewpoint(issue, 0), each->variable, &address, &size) &&
            address == own)
            return each;
    }
    return NULL;
}

/* An allocation goes by the kernel's parameter that points into it, closest below the address. */
static void name_by_parameter(const struct ws_traced_issue *issue, const struct ws_region_view *region,
                              struct ws_traced_lane *place)
{
    const struct ws_launch *launch = &issue->warp.task->launch;
    const struct ws_parameter *parameters = ws_catalog_parameters(issue->catalog, launch->kernel);
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++) {
        const struct ptx_variable *variable = &issue->catalog->module->variables[parameters[i].home.index];
        uint64_t pointer;
        if (parameters[i].type->kind != PTX_CTYPE_POINTER)
            continue;
        memcpy(&pointer, (const uint8_t *)launch->parameters + variable->offset, sizeof pointer);
        if (pointer < region->address || pointer > place->address ||
            (place->variable && place->offset <= place->address - pointer))
            continue;
        place->variable =
            parameters[i].name ? parameters[i].name : ws_arena_printf(issue->arena, "param%u", i);
        place->offset = place->address - pointer;
        place->type = ws_array_of(issue->catalog->types, parameters[i].type->target, 0);
    }
}

static struct ws_traced_lane describe_place(const struct ws_traced_issue *issue, unsigned lane,
                                            uint64_t address)
{
    static const char *const spaces[] = {[PTX_GLOBAL] = "global",
                                         [PTX_CONST] = "constant",
                                         [PTX_SHARED] = "shared",
                                         [PTX_LOCAL] = "local",
                                         [PTX_PARAM] = "parameter"};
    struct ws_traced_lane place = {.address = address, .space = spaces[ws_space_of(address)]};
    struct ws_region_view region;
    if (!ws_inspect_region(issue->device, viewpoint(issue, lane), address, &region))
        return place;
    const struct ws_static *known = variable_of(issue, &region);
    if (known)
        return (struct ws_traced_lane){address, place.space, known->name, address - region.address,
                                       known->type};
    name_by_parameter(issue, &region, &place);
    return place;
}

static void describe_places(const struct ws_traced_issue *issue, const struct ptx_operand *address,
                            enum ptx_space space, ws_lanes lanes, struct ws_traced_lane *places)
{
    struct ws_lane_values bases = read_operand(issue, address);
    if (space == PTX_GENERIC && address->kind == PTX_OPERAND_VARIABLE)
        space = issue->catalog->module->variables[address->index].space;
    uint64_t addend = address->kind == PTX_OPERAND_IMMEDIATE ? 0 : address->value;
    WS_EACH_LANE_IN (lane, lanes)
        places[lane] = describe_place(issue, lane, ws_inspect_generic(space, bases.of[lane] + addend));
}

/* A copy's `address` is in shared memory, and its first source is the other end. */
static const struct copy {
    const char *direction;
    enum ptx_space other_space;
} copies[PTX_OPCODE_COUNT] = {
    [PTX_OP_CP_ASYNC] = {"from", PTX_GLOBAL},          [PTX_OP_CP_ASYNC_HINTED] = {"from", PTX_GLOBAL},
    [PTX_OP_CP_ASYNC_IGNORING] = {"from", PTX_GLOBAL}, [PTX_OP_BULK_LOAD] = {"from", PTX_GLOBAL},
    [PTX_OP_BULK_MULTICAST] = {"from", PTX_GLOBAL},    [PTX_OP_BULK_STORE] = {"to", PTX_GLOBAL},
    [PTX_OP_BULK_REDUCE] = {"to", PTX_GLOBAL},         [PTX_OP_BULK_SEND] = {"to", PTX_SHARED},
    [PTX_OP_BULK_REDUCE_SEND] = {"to", PTX_SHARED},
};

void ws_capture_access(const struct ws_traced_issue *issue, struct ws_trace_record *record)
{
    /* What stands for their address is the handle of a texture or a surface. */
    static const char *const images[] = {"tex",   "tld4", "txq",     "suld", "sust",
                                         "sured", "suq",  "istypep", NULL};
    const struct ptx_insn *insn = ws_insn_at(issue->warp.place);
    if (is_one_of(insn, images))
        return;
    struct ws_traced_access *access = WS_ARENA_NEW(issue->arena, struct ws_traced_access, 1);
    const char *kind = ws_instruction_kind(insn);
    bool stores = strcmp(kind, "write") == 0 || strcmp(kind, "atomic") == 0;
    bool is_plain = stores || strcmp(kind, "read") == 0;
    access->kind = is_plain ? kind : "access";
    access->size = is_plain ? ptx_type_bits(insn->type) / 8 * insn->vector : 0;
    const struct copy *copy = &copies[insn->opcode];
    describe_places(issue, &insn->address, copy->direction ? PTX_SHARED : insn->space, record->lanes,
                    access->lanes);
    access->direction = copy->direction;
    if (copy->direction)
        describe_places(issue, insn->src, copy->other_space, record->lanes, access->other_end);
    record->access = access;
    record->stored = WS_ARENA_NEW(issue->arena, struct ws_traced_operand, insn->src_count);
    int count = insn->src_count - ptx_has(insn, PTX_MOD_L2_CACHE_HINT); /* A cache policy comes last. */
    for (int i = 0; stores && i < count; i++) {
        if (insn->src[i].kind != PTX_OPERAND_NONE)
            record->stored[record->stored_count++] = capture_operand(issue, &insn->src[i]);
    }
}

/* ---- Results ---- */

static bool still_waits(const struct ws_traced_issue *issue)
{
    struct ws_path_view *paths;
    size_t count = ws_inspect_paths(issue->device, issue->warp.id, issue->arena, &paths);
    for (size_t i = 0; i < count; i++) {
        if (paths[i].own_lanes & issue->warp.active)
            return paths[i].activity == WS_ACTIVITY_GATHERING || paths[i].activity == WS_ACTIVITY_AT_BARRIER;
    }
    return true;
}

void ws_capture_results(const struct ws_traced_issue *issue, struct ws_trace_record *record)
{
    const struct ptx_insn *insn = ws_insn_at(issue->warp.place);
    const char *kind = ws_instruction_kind(insn);
    if (!insn->dst_count || !record->lanes || strcmp(kind, "branch") == 0 ||
        (strcmp(kind, "sync") == 0 && still_waits(issue)))
        return;
    record->results = WS_ARENA_NEW(issue->arena, struct ws_traced_operand, insn->dst_count);
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER)
            record->results[record->result_count++] = capture_operand(issue, &insn->dst[i]);
    }
}
