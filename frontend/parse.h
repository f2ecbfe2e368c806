/* What the lexer and the grammar share: their state, and the builders that their actions call. */
#ifndef WS_FRONTEND_PARSE_H
#define WS_FRONTEND_PARSE_H

#include "frontend/syntax.h"

struct ptx_parser {
    struct ptx_span text;
    const char *cursor; /* Where the next token starts. */
    struct ws_arena *arena;
    uint64_t tree_bytes, statement_count; /* So far. */
    struct ptx_syntax *syntax;
    struct ptx_fault *fault;
    bool has_debug_target;
    struct ptx_section *section; /* The one being read, or NULL if it is not kept. */
    uint32_t datum_size;
};

#define PTX_LIST(type) \
    struct {           \
        type *first;   \
        type *last;    \
    }

/* A NULL item is left out. */
#define PTX_APPEND(list, item)                                              \
    do {                                                                    \
        __typeof__((list).first) appended = (item);                         \
        if (appended) {                                                     \
            *((list).last ? &(list).last->next : &(list).first) = appended; \
            (list).last = appended;                                         \
        }                                                                   \
    } while (0)

typedef PTX_LIST(struct ptx_node) ptx_node_list;
typedef PTX_LIST(struct ptx_declaration) ptx_declaration_list;
typedef PTX_LIST(struct ptx_statement) ptx_statement_list;

/* Runs the lexer and the grammar over the text. */
bool ptx_run_parser(struct ptx_parser *parser);

/* A part of the tree. The lexer stops at the next token once the tree is too large. */
#define PTX_NEW(parser, type) ((parser)->tree_bytes += sizeof(type), WS_ARENA_NEW((parser)->arena, type, 1))

/* Statements are counted too: one with no operands is small in the tree, but becomes a whole instruction. */
enum { PTX_LARGEST_TREE = 1 << 30, PTX_MOST_STATEMENTS = 6 << 20 };

static inline bool ptx_tree_is_too_large(const struct ptx_parser *parser)
{
    return parser->tree_bytes > PTX_LARGEST_TREE || parser->statement_count > PTX_MOST_STATEMENTS;
}

void ptx_refuse_size(struct ptx_parser *parser, struct ptx_span token);

struct ptx_node *ptx_new_node(struct ptx_parser *parser, enum ptx_node_kind kind, struct ptx_span span,
                              struct ptx_node *children);
struct ptx_node *ptx_new_operation(struct ptx_parser *parser, int operation, struct ptx_span span,
                                   struct ptx_node *first, struct ptx_node *second);
struct ptx_statement *ptx_new_statement(struct ptx_parser *parser, enum ptx_statement_kind kind,
                                        struct ptx_span span, struct ptx_node *arguments);

/* Returns `first`, followed by `second`. */
static inline struct ptx_node *ptx_pair(struct ptx_node *first, struct ptx_node *second)
{
    first->next = second;
    return first;
}

/* From the start of `first` to the end of `last`. */
static inline struct ptx_span ptx_span_join(struct ptx_span first, struct ptx_span last)
{
    return (struct ptx_span){first.text, last.text + last.length - first.text};
}

struct ptx_literal {
    enum ptx_node_kind kind;
    uint64_t bits;
};

/* Fails if the value needs more than 64 bits. */
bool ptx_read_integer(struct ptx_parser *parser, struct ptx_span token, uint32_t prefix_length, unsigned base,
                      struct ptx_literal *literal);
struct ptx_literal ptx_read_decimal_float(const char *text);

void ptx_note_target(struct ptx_parser *parser, const struct ptx_node *names);
void ptx_open_section(struct ptx_parser *parser, struct ptx_span name);
void ptx_add_debug_label(struct ptx_parser *parser, struct ptx_span name);
void ptx_add_debug_datum(struct ptx_parser *parser, struct ptx_span symbol, uint64_t value);

/* `expected` names what the grammar would have taken, or is empty. A token of no length is the end. */
void ptx_syntax_error(struct ptx_parser *parser, struct ptx_span token, const char *expected);

#endif
