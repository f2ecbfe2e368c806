/* Walks an expression's tree. Both sides of `&&`, `||` and `?:` are computed, which is harmless, since only
 * the outermost operators can assign, and a bad read only marks its lane. */
#include <inttypes.h>

#include "sim/program.h"
#include "tools/debug/value/operators.h"

static bool refuse_name(const struct ws_sight *sight, const char *name)
{
    bool is_register = *name == '%' || *name == '$';
    ws_sight_error(sight, "there is no %s `%s` here", is_register ? "register" : "variable", name);
    if (!sight->calls)
        ws_error_help(sight->error,
                      sight->has_warp ? "the focused thread has exited" : "no warp is in focus");
    else if (ws_find_type(sight->catalog, sight->types, name))
        ws_error_help(sight->error, "it is a type; to cast to it, write `(%s)(VALUE)`", name);
    else if (!is_register && !sight->scope)
        ws_error_help(sight->error, "local variables have names only in code that was built with `-G`");
    return false;
}

static bool evaluate_name(const struct ws_sight *sight, const char *name, struct ws_value *value)
{
    enum ws_lookup result = ws_look_up(sight, name, value);
    return result == WS_NAME_ABSENT ? refuse_name(sight, name) : result == WS_NAME_FOUND;
}

static const struct ptx_ctype *resolve_type(struct ws_sight *sight, const struct ws_type_syntax *syntax)
{
    const struct ptx_ctype *base = ws_find_type(sight->catalog, sight->types, syntax->base);
    struct ws_value variable;
    if (base && (syntax->is_certain || ws_look_up(sight, syntax->base, &variable) == WS_NAME_ABSENT))
        return ws_derive_type(sight->types, base, syntax);
    sight->at = syntax->at;
    if (base) { /* The parser took `(half) - 1` for a cast. */
        ws_sight_error(sight, "`%s` is both a variable and a type here", syntax->base);
        ws_error_help(sight->error, "write the variable with no parentheses, or the type with `const`");
        return NULL;
    }
    ws_sight_error(sight, "there is no type `%s`", syntax->base);
    if (!sight->scope)
        ws_error_help(sight->error,
                      "the program's own types are known only in code that was built with `-G`");
    return NULL;
}

/* For `sizeof` and `whatis`, where a name may be a type's. Only the value's type counts. */
static bool evaluate_for_type(struct ws_sight *sight, const struct ws_syntax_node *node,
                              struct ws_value *value)
{
    const struct ptx_ctype *type = NULL;
    if (node->kind == WS_NODE_NAME && ws_look_up(sight, node->text, value) == WS_NAME_ABSENT)
        type = ws_find_type(sight->catalog, sight->types, node->text);
    if (node->kind == WS_NODE_TYPE && !(type = resolve_type(sight, node->type)))
        return false;
    if (type)
        *value = (struct ws_value){.sight = sight, .type = type};
    return type || ws_evaluate_node(sight, node, value);
}

static bool take_member(struct ws_value *value, const char *name)
{
    const struct ws_sight *sight = value->sight;
    if (value->type->target && !ws_apply_unary(value, "*"))
        return false;
    struct ptx_member member;
    if (ws_find_member(value->type, name, &member)) {
        *value = ws_unreferenced(ws_member_of(value, &member));
        return true;
    }
    ws_sight_error(sight, "`%s` has no member `%s`", ws_type_name(value->type, sight->arena), name);
    if (!sight->scope && !ptx_ctype_is_record(value->type))
        ws_error_help(sight->error, "structs are known only in code that was built with `-G`");
    return false;
}

/* An element of an array in the history comes from the history. */
static bool take_element(struct ws_value *value, struct ws_value index)
{
    const struct ws_held_bytes *snapshot = value->type->kind == PTX_CTYPE_ARRAY ? value->snapshot : NULL;
    if (!value->type->target && !index.type->target) {
        ws_sight_error(value->sight, "a value of type `%s` cannot be indexed",
                       ws_type_name(value->type, value->sight->arena));
        if (value->is_guess)
            ws_error_help(
                value->sight->error,
                "without `-G` an array has one dimension; cast it, as in `((float (*)[32])a)[1][2]`");
        return false;
    }
    if (!ws_apply_binary(value, index, WS_OPERATOR_ADD, "[]") || !ws_apply_unary(value, "*"))
        return false;
    value->snapshot = snapshot;
    value->is_frozen = snapshot;
    return true;
}

/* A name such as `$mine` that is not a register is made by assigning to it. */
static bool is_own_variable(const struct ws_sight *sight, const struct ws_syntax_node *node)
{
    struct ws_value value;
    return node->kind == WS_NODE_NAME && node->text[0] == '$' && node->text[1] > '9' &&
           (ws_map_find_name(&sight->values->variables, node->text) ||
            ws_look_up(sight, node->text, &value) == WS_NAME_ABSENT);
}

static bool evaluate_assignment(struct ws_sight *sight, const struct ws_syntax_node *node,
                                struct ws_value *value)
{
    bool is_own = is_own_variable(sight, node->a), is_compound = node->operation != WS_NO_OPERATOR;
    struct ws_value source;
    if (((!is_own || is_compound) && !ws_evaluate_node(sight, node->a, value)) ||
        !ws_evaluate_node(sight, node->b, &source))
        return false;
    sight->at = node->at;
    if (is_compound) {
        struct ws_value operand = source;
        source = *value;
        if (!ws_apply_binary(&source, operand, node->operation, node->text))
            return false;
    }
    if (!is_own)
        return ws_assign(value, source);
    *value = source;
    ws_load(value);
    if (!ws_check_lanes(value, value->lanes & ~value->undefined))
        return false;
    ws_set_variable(node->a->text, value);
    return true;
}

/* `value` is the first operand. */
static bool apply(struct ws_sight *sight, const struct ws_syntax_node *node, struct ws_value *value)
{
    struct ws_value second, third;
    if ((node->b && !ws_evaluate_node(sight, node->b, &second)) ||
        (node->c && !ws_evaluate_node(sight, node->c, &third)))
        return false;
    sight->at = node->at;
    if (node->c && node->b)
        return ws_apply_conditional(value, second, third);
    if (node->b)
        return node->kind == WS_NODE_ELEMENT ? take_element(value, second)
                                             : ws_apply_binary(value, second, node->operation, node->text);
    if (node->kind != WS_NODE_CAST)
        return node->kind == WS_NODE_MEMBER ? take_member(value, node->text)
                                            : ws_apply_unary(value, node->text);
    const struct ptx_ctype *type = resolve_type(sight, node->type);
    return type && ws_apply_cast(value, type, node->type->space);
}

bool ws_evaluate_node(struct ws_sight *sight, const struct ws_syntax_node *node, struct ws_value *value)
{
    sight->at = node->at;
    switch (node->kind) {
    case WS_NODE_NUMBER: {
        const struct ptx_ctype *type = ws_builtin_type(node->text);
        *value = ws_number(sight, type, type->size == 1 ? (uint64_t)(int8_t)node->bits : node->bits);
        return true;
    }
    case WS_NODE_NAME:
        return evaluate_name(sight, node->text, value);
    case WS_NODE_SIZEOF:
        if (!evaluate_for_type(sight, node->a, value))
            return false;
        *value = ws_number(sight, ws_builtin_type("unsigned long"), value->type->size);
        return true;
    case WS_NODE_ASSIGNMENT:
        return evaluate_assignment(sight, node, value);
    default:
        return ws_evaluate_node(sight, node->a, value) && apply(sight, node, value);
    }
}

/* ---- Whole expressions ---- */

bool ws_check_lanes(const struct ws_value *value, ws_lanes lanes)
{
    const struct ws_sight *sight = value->sight;
    if (lanes & ~value->lanes)
        return WS_REFUSE(sight, "lane %u has no such value", ws_first_lane(lanes & ~value->lanes));
    if (!(lanes & value->failed))
        return !(lanes & value->undefined) || WS_REFUSE(sight, "the value is undefined");
    if (value->failure != WS_UNREADABLE)
        return WS_REFUSE(sight, value->failure == WS_DIVIDED_BY_ZERO
                                    ? "division by zero"
                                    : "the compiler did not keep this value");
    ws_sight_error(sight, "there is no memory to read at 0x%" PRIx64, value->bad_address);
    if (value->bad_address && value->bad_address < WS_WINDOW_SIZE)
        ws_error_help(sight->error,
                      "for an address in shared memory, cast it as in `*(@shared int *)ADDRESS`");
    else if (!sight->has_warp && ws_space_of(value->bad_address) == PTX_SHARED)
        ws_error_help(sight->error,
                      "the focused block has ended; choose another, or go back with `reverse-step`");
    return false;
}

/* A struct or an array is read as it is printed, so only its start is tried. */
static void try_start(struct ws_value *value)
{
    uint8_t byte, undefined;
    WS_EACH_LANE_IN (lane, value->is_loaded || !value->type->size ? 0 : ws_good_lanes(value)) {
        if (!ws_read_value(value, lane, 1, &byte, &undefined))
            ws_mark_failed(value, ws_lane_bit(lane), WS_UNREADABLE, value->addresses[lane]);
    }
}

static bool evaluate(struct ws_sight *sight, const struct ws_expression *expression, struct ws_value *value)
{
    sight->text = expression->text;
    if (!ws_evaluate_node(sight, expression->root, value))
        return false;
    ws_load(value);
    try_start(value);
    sight->at = 0;
    return value->lanes & ~value->failed || ws_check_lanes(value, value->lanes ? value->lanes : sight->lanes);
}

const struct ws_value *ws_evaluate(const struct ws_value_scope *scope, const struct ws_expression *expression,
                                   struct ws_arena *arena, struct ws_error *error)
{
    struct ws_value *value = WS_ARENA_NEW(arena, struct ws_value, 1);
    return evaluate(ws_sight_open(scope, arena, error), expression, value) ? value : NULL;
}

enum ws_status ws_evaluate_condition(const struct ws_value_scope *scope,
                                     const struct ws_expression *expression, ws_lanes *holds,
                                     struct ws_error *error)
{
    struct ws_arena arena = {0};
    struct ws_sight *sight = ws_sight_open(scope, &arena, error);
    struct ws_value value;
    bool is_known = evaluate(sight, expression, &value) && ws_make_operand(&value, "a condition");
    *holds = is_known ? ws_true_lanes(&value) & (scope->lanes ? scope->lanes : sight->lanes) : 0;
    ws_arena_free(&arena);
    return is_known ? WS_OK : error->status;
}

enum ws_status ws_describe_type(const struct ws_value_scope *scope, const char *text, bool expands,
                                struct ws_text *out, struct ws_error *error)
{
    struct ws_arena arena = {0};
    struct ws_sight *sight = ws_sight_open(scope, &arena, error);
    const struct ws_expression *expression = ws_parse_type_or_expression(&arena, sight->text = text, error);
    struct ws_value value;
    bool is_known = expression && evaluate_for_type(sight, expression->root, &value);
    if (is_known) {
        /* As in gdb, `whatis` of a typedef's name takes off one layer. */
        const struct ptx_ctype *type =
            !value.lanes && value.type->alias_of ? value.type->alias_of : value.type;
        ws_text_printf(out, "%s%s", expands ? ws_type_definition(type, &arena) : ws_type_name(type, &arena),
                       value.is_guess ? " (from the accesses to it; `-G` gives the declared type)" : "");
    }
    ws_arena_free(&arena);
    return is_known ? WS_OK : error->status;
}

const char *ws_value_type_name(const struct ws_value *value, struct ws_arena *arena)
{
    return ws_type_name(value->type, arena);
}
