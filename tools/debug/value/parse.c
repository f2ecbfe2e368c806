/* The grammar of expressions. Each function returns NULL once there is an error.
 *
 *   assignment  = conditional [("=" | "+=" | ...) assignment]       only outside all brackets
 *   conditional = binary ["?" conditional ":" conditional]
 *   binary      = unary (operator unary)*                           by precedence
 *   unary       = ("-" | "+" | "!" | "~" | "*" | "&" | "sizeof" | "(" type ")") unary | postfix
 *   postfix     = primary ("[" conditional "]" | "." name | "->" name)*
 *   primary     = number | character | name | "%" register | "(" conditional ")" */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "tools/debug/value/syntax.h"
#include "tools/debug/value/types.h"

struct parser {
    struct ws_scanner scanner;
    struct ws_error *error;
    unsigned depth;
};

static const struct {
    const char *spelling;
    unsigned precedence;
} operators[] = {
#define OPERATOR(id, spelling, precedence) {spelling, precedence},
    WS_BINARY_OPERATORS(OPERATOR)
#undef OPERATOR
};

void ws_expression_error(struct ws_error *error, const char *text, size_t at, const char *format,
                         va_list args)
{
    *error = (struct ws_error){.status = WS_BAD_INPUT};
    vsnprintf(error->message, sizeof error->message, format, args);
    ws_error_locate(error, "", text, strlen(text), at);
    error->line = error->column = 0;
}

static uint32_t position(const struct parser *parser)
{
    return parser->scanner.next - parser->scanner.text;
}

WS_PRINTF(2, 3) static const struct ws_syntax_node *refuse(struct parser *parser, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ws_expression_error(parser->error, parser->scanner.text, position(parser), format, args);
    va_end(args);
    return NULL;
}

static const struct ws_syntax_node *expected(struct parser *parser, const char *what)
{
    const char *next = parser->scanner.next;
    if (!*next)
        return refuse(parser, "expected %s, but the expression ends", what);
    if (*next == '=')
        return refuse(parser, "an assignment is not allowed here; `==` compares");
    if (ws_starts_with(next, "++") || ws_starts_with(next, "--"))
        return refuse(parser, "`%.2s` is not supported; assign with `%c= 1`", next, *next);
    int length = 1;
    while (length < 40 && ws_is_word_letter(*next) && ws_is_word_letter(next[length]))
        length++;
    return refuse(parser, "expected %s, but found `%.*s`", what, length, next);
}

static const struct ws_syntax_node *too_deep(struct parser *parser)
{
    return refuse(parser, "the expression is nested more than %d deep", WS_DEEPEST_EXPRESSION);
}

static const struct ws_syntax_node *build(struct parser *parser, struct ws_syntax_node node)
{
    const struct ws_syntax_node *children[] = {node.a, node.b, node.c};
    for (size_t i = 0; i < ARRAY_LEN(children) && children[i]; i++)
        node.depth = WS_MAX(node.depth, children[i]->depth + 1);
    if (parser->error->status != WS_OK)
        return NULL;
    return node.depth > WS_DEEPEST_EXPRESSION ? too_deep(parser)
                                              : ws_arena_copy(parser->scanner.arena, &node, sizeof node);
}

static const struct ws_syntax_node *conditional(struct parser *parser);
static const struct ws_syntax_node *unary(struct parser *parser);

static const struct ws_syntax_node *nested(struct parser *parser,
                                           const struct ws_syntax_node *(*rule)(struct parser *))
{
    if (parser->depth == WS_DEEPEST_EXPRESSION)
        return too_deep(parser);
    parser->depth++;
    const struct ws_syntax_node *node = rule(parser);
    parser->depth--;
    return node;
}

static const struct ws_syntax_node *closed_by(struct parser *parser, const char *symbol)
{
    const struct ws_syntax_node *node = nested(parser, conditional);
    if (!node || ws_scan_symbol(&parser->scanner, symbol))
        return node;
    return expected(parser, ws_arena_printf(parser->scanner.arena, "`%s`", symbol));
}

/* With its suffix, as in `%tid.x`. */
static const char *scan_register(struct ws_scanner *scanner)
{
    const char *start = scanner->next, *end = start + 1;
    while (ws_is_word_letter(*end) || (*end == '.' && ws_is_word_letter(end[1])))
        end++;
    ws_scanner_advance(scanner, end - start);
    return ws_arena_strndup(scanner->arena, start, end - start);
}

static const struct ws_syntax_node *primary(struct parser *parser)
{
    struct ws_scanner *scanner = &parser->scanner;
    const char *next = scanner->next;
    struct ws_syntax_node node = {.kind = WS_NODE_NUMBER, .at = position(parser)};
    if (ws_scan_symbol(scanner, "("))
        return closed_by(parser, ")");
    if (isdigit((uint8_t)next[*next == '.']) || *next == '\'') {
        const char *problem = ws_scan_literal(scanner, &node);
        return problem ? refuse(parser, "%s", problem) : build(parser, node);
    }
    node.kind = WS_NODE_NAME;
    node.text = *next == '%' && ws_is_word_letter(next[1]) ? scan_register(scanner) : ws_scan_name(scanner);
    return node.text ? build(parser, node) : expected(parser, "a value");
}

static const struct ws_syntax_node *postfix(struct parser *parser)
{
    struct ws_scanner *scanner = &parser->scanner;
    const struct ws_syntax_node *operand = primary(parser);
    while (operand) {
        struct ws_syntax_node node = {.kind = WS_NODE_ELEMENT, .at = position(parser), .a = operand};
        if (ws_scan_symbol(scanner, "[")) {
            node.b = closed_by(parser, "]");
        } else if (ws_scan_symbol(scanner, ".") || ws_scan_symbol(scanner, "->")) {
            node = (struct ws_syntax_node){.kind = WS_NODE_MEMBER, .at = position(parser), .a = operand};
            if (!(node.text = ws_scan_name(scanner)))
                return expected(parser, "the name of a member");
        } else {
            return *scanner->next == '(' ? refuse(parser, "functions cannot be called") : operand;
        }
        operand = build(parser, node);
    }
    return NULL;
}

/* Whether a type in parentheses, which could also be an expression, is a cast before this text. */
static bool is_cast_before(const struct ws_type_syntax *type, const char *next)
{
    bool is_builtin = ws_builtin_type(type->base);
    if (!*next || ws_starts_with(next, "!=") || ws_starts_with(next, "&&"))
        return false;
    return ws_is_word_letter(*next) || isdigit((uint8_t)next[*next == '.']) ||
           strchr(is_builtin && !type->derivation_count ? "(~!'-+*&%" : "(~!'", *next);
}

/* Takes "(type)" if it is one. */
static const struct ws_type_syntax *type_in_parentheses(struct parser *parser, bool is_cast)
{
    struct ws_scanner ahead = parser->scanner;
    struct ws_type_syntax type;
    if (!ws_scan_symbol(&ahead, "(") || !ws_scan_type(&ahead, &type) || !ws_scan_symbol(&ahead, ")") ||
        !(type.is_certain || (is_cast && is_cast_before(&type, ahead.next))))
        return NULL;
    parser->scanner = ahead;
    return ws_arena_copy(ahead.arena, &type, sizeof type);
}

static bool is_at_increment(const struct parser *parser)
{
    return ws_starts_with(parser->scanner.next, "++") || ws_starts_with(parser->scanner.next, "--");
}

static const struct ws_syntax_node *unary(struct parser *parser)
{
    struct ws_scanner *scanner = &parser->scanner;
    struct ws_syntax_node node = {.kind = WS_NODE_UNARY, .at = position(parser)};
    if (*scanner->next && strchr("-+!~*&", *scanner->next) && !is_at_increment(parser)) {
        node.text = ws_arena_strndup(scanner->arena, scanner->next, 1);
        ws_scanner_advance(scanner, 1);
    } else if (ws_scan_keyword(scanner, "sizeof")) {
        const struct ws_type_syntax *type = type_in_parentheses(parser, false);
        node.kind = WS_NODE_SIZEOF;
        if (type)
            node.a = build(parser, (struct ws_syntax_node){.kind = WS_NODE_TYPE, .type = type});
        else if (*scanner->next == '(') /* C11 6.5.3: no cast follows, so `sizeof(size_t) - 1` subtracts. */
            return (node.a = postfix(parser)) ? build(parser, node) : NULL;
    } else if ((node.type = type_in_parentheses(parser, true))) {
        node.kind = WS_NODE_CAST;
    } else {
        return postfix(parser);
    }
    node.a = node.a ? node.a : nested(parser, unary);
    return build(parser, node);
}

static enum ws_operator next_operator(const struct parser *parser)
{
    enum ws_operator found = 0;
    while (found < WS_NO_OPERATOR && !ws_starts_with(parser->scanner.next, operators[found].spelling))
        found++;
    return is_at_increment(parser) ? WS_NO_OPERATOR : found;
}

/* Whether the next operator is the first part of one such as `+=`. */
static bool is_compound(const struct parser *parser, enum ws_operator operation)
{
    return operation >= WS_OPERATOR_OR && operation <= WS_OPERATOR_REMAINDER &&
           parser->scanner.next[strlen(operators[operation].spelling)] == '=';
}

static const struct ws_syntax_node *binary(struct parser *parser, unsigned least_precedence)
{
    const struct ws_syntax_node *left = unary(parser);
    while (left) {
        enum ws_operator operation = next_operator(parser);
        if (operation == WS_NO_OPERATOR || operators[operation].precedence < least_precedence ||
            is_compound(parser, operation))
            break;
        struct ws_syntax_node node = {
            .kind = WS_NODE_BINARY, .at = position(parser), .operation = operation, .a = left};
        ws_scan_symbol(&parser->scanner, node.text = operators[operation].spelling);
        node.b = binary(parser, operators[operation].precedence + 1);
        left = build(parser, node);
    }
    return left;
}

static const struct ws_syntax_node *conditional(struct parser *parser)
{
    struct ws_syntax_node node = {.kind = WS_NODE_CONDITIONAL, .text = "?:", .a = binary(parser, 0)};
    node.at = position(parser);
    if (!node.a || !ws_scan_symbol(&parser->scanner, "?"))
        return node.a;
    node.b = closed_by(parser, ":");
    node.c = node.b ? nested(parser, conditional) : NULL;
    return build(parser, node);
}

static const struct ws_syntax_node *assignment(struct parser *parser)
{
    struct ws_syntax_node node = {.kind = WS_NODE_ASSIGNMENT, .text = "=", .a = conditional(parser)};
    node.at = position(parser);
    node.operation = next_operator(parser);
    if (node.a && is_compound(parser, node.operation))
        ws_scan_symbol(&parser->scanner, node.text = operators[node.operation].spelling);
    if (!node.a || !ws_scan_symbol(&parser->scanner, "="))
        return node.a;
    node.b = nested(parser, assignment);
    return build(parser, node);
}

static const struct ws_syntax_node *type_or_conditional(struct parser *parser)
{
    struct ws_scanner ahead = parser->scanner;
    struct ws_type_syntax type;
    if (!ws_scan_type(&ahead, &type) || *ahead.next || !type.is_certain)
        return conditional(parser);
    parser->scanner = ahead;
    return build(parser, (struct ws_syntax_node){.kind = WS_NODE_TYPE,
                                                 .type = ws_arena_copy(ahead.arena, &type, sizeof type)});
}

static const struct ws_expression *parse(struct ws_arena *arena, const char *text,
                                         const struct ws_syntax_node *(*rule)(struct parser *),
                                         struct ws_error *error)
{
    struct ws_expression *expression = WS_ARENA_NEW(arena, struct ws_expression, 1);
    expression->text = ws_arena_strdup(arena, text);
    struct parser parser = {.scanner = ws_scanner_start(expression->text, arena), .error = error};
    error->status = WS_OK;
    expression->root = rule(&parser);
    if (expression->root && *parser.scanner.next)
        expression->root = expected(&parser, "an operator");
    return expression->root ? expression : NULL;
}

const struct ws_expression *ws_expression_parse(struct ws_arena *arena, const char *text,
                                                enum ws_expression_use use, struct ws_error *error)
{
    return parse(arena, text, use == WS_EXPRESSION_MAY_ASSIGN ? assignment : conditional, error);
}

const struct ws_expression *ws_parse_type_or_expression(struct ws_arena *arena, const char *text,
                                                        struct ws_error *error)
{
    return parse(arena, text, type_or_conditional, error);
}
