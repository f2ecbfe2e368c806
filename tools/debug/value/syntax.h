/* Expressions and type names as they were written. Nothing here knows what a name means, so a cast to a
 * type that is not built in is told from an expression in parentheses by what follows it. */
#ifndef WS_TOOLS_DEBUG_VALUE_SYNTAX_H
#define WS_TOOLS_DEBUG_VALUE_SYNTAX_H

#include "frontend/ctype.h"
#include "tools/debug/value/values.h"

/* It bounds the recursion of the parser and of every walk over a tree. */
enum { WS_DEEPEST_EXPRESSION = 100 };

enum { WS_MOST_DERIVATIONS = 8 };

struct ws_type_syntax {
    const char *base; /* "unsigned long", "Pack<short, 2>" */
    uint32_t at;
    bool is_certain; /* It could not be read as an expression. */
    bool is_const, is_volatile;
    enum ptx_space space;
    struct ws_derivation {
        enum ptx_ctype_kind kind; /* A pointer, a reference or an array. */
        uint64_t count;
    } derivations[WS_MOST_DERIVATIONS]; /* In the order in which they apply to the base. */
    uint32_t derivation_count;
};

/* id, spelling, precedence. Of two that begin alike, the longer comes first. */
#define WS_BINARY_OPERATORS(OPERATOR) \
    OPERATOR(EITHER, "||", 1)         \
    OPERATOR(BOTH, "&&", 2)           \
    OPERATOR(OR, "|", 3)              \
    OPERATOR(XOR, "^", 4)             \
    OPERATOR(AND, "&", 5)             \
    OPERATOR(SHIFT_LEFT, "<<", 8)     \
    OPERATOR(SHIFT_RIGHT, ">>", 8)    \
    OPERATOR(ADD, "+", 10)            \
    OPERATOR(SUBTRACT, "-", 10)       \
    OPERATOR(MULTIPLY, "*", 11)       \
    OPERATOR(DIVIDE, "/", 11)         \
    OPERATOR(REMAINDER, "%", 11)      \
    OPERATOR(REPEAT, "@", 9)          \
    OPERATOR(EQUAL, "==", 6)          \
    OPERATOR(UNEQUAL, "!=", 6)        \
    OPERATOR(AT_MOST, "<=", 7)        \
    OPERATOR(AT_LEAST, ">=", 7)       \
    OPERATOR(LESS, "<", 7)            \
    OPERATOR(GREATER, ">", 7)

enum ws_operator {
#define OPERATOR(id, spelling, precedence) WS_OPERATOR_##id,
    WS_BINARY_OPERATORS(OPERATOR)
#undef OPERATOR
        WS_NO_OPERATOR
};

enum ws_syntax_kind {
    WS_NODE_NUMBER,      /* `bits`, of the built-in type `text` */
    WS_NODE_NAME,        /* `text`, with any `%` or `$` */
    WS_NODE_TYPE,        /* `type`, after `sizeof` or `whatis` */
    WS_NODE_UNARY,       /* `text` a */
    WS_NODE_SIZEOF,      /* sizeof a */
    WS_NODE_CAST,        /* (`type`) a */
    WS_NODE_MEMBER,      /* a.`text` or a->`text` */
    WS_NODE_ELEMENT,     /* a[b] */
    WS_NODE_BINARY,      /* a `operation` b, spelled `text` */
    WS_NODE_CONDITIONAL, /* a ? b : c */
    WS_NODE_ASSIGNMENT,  /* a = b, or a `operation`= b */
};

struct ws_syntax_node {
    enum ws_syntax_kind kind;
    uint32_t at, depth;
    enum ws_operator operation;
    const char *text;
    uint64_t bits;
    const struct ws_type_syntax *type;
    const struct ws_syntax_node *a, *b, *c;
};

struct ws_expression {
    const char *text;
    const struct ws_syntax_node *root;
};

/* Spaces are skipped after each token. */
struct ws_scanner {
    const char *text, *next;
    struct ws_arena *arena;
};

struct ws_scanner ws_scanner_start(const char *text, struct ws_arena *arena);
void ws_scanner_advance(struct ws_scanner *scanner, size_t length);
bool ws_is_word_letter(char letter);
/* These take a token if it comes next. */
bool ws_scan_symbol(struct ws_scanner *scanner, const char *symbol);
bool ws_scan_keyword(struct ws_scanner *scanner, const char *word);
/* An identifier, with any `::`. NULL if there is none. */
const char *ws_scan_name(struct ws_scanner *scanner);
/* After a failure the scanner may have moved. */
bool ws_scan_type(struct ws_scanner *scanner, struct ws_type_syntax *type);
/* A number or a character, as a node. Returns why not, or NULL. */
const char *ws_scan_literal(struct ws_scanner *scanner, struct ws_syntax_node *node);

/* The operand of `whatis`. */
const struct ws_expression *ws_parse_type_or_expression(struct ws_arena *arena, const char *text,
                                                        struct ws_error *error);

/* Makes an error at a byte of an expression. */
void ws_expression_error(struct ws_error *error, const char *text, size_t at, const char *format,
                         va_list args) WS_PRINTF(4, 0);

#endif
