/* The syntax tree: what the text says, before any name, type or modifier is checked.
 * Lists are linked through `next`, and all but the statements live in the arena given to the parser. */
#ifndef WS_FRONTEND_SYNTAX_H
#define WS_FRONTEND_SYNTAX_H

#include "base/arena.h"
#include "frontend/section.h"

/* Of blocks and of expressions. It bounds the recursion of every walk over the tree. */
enum { PTX_MAX_NESTING = 256 };

enum ptx_node_kind {
    PTX_NODE_SIGNED,      /* `bits` */
    PTX_NODE_UNSIGNED,    /* `bits` */
    PTX_NODE_F32,         /* `bits` */
    PTX_NODE_F64,         /* `bits` */
    PTX_NODE_NAME,        /* With any suffixes: `%tid.x`. In .branchtargets, `L<3>` has a child. */
    PTX_NODE_WORD,        /* `.align`, with its arguments as children */
    PTX_NODE_STRING,      /* With its quotes */
    PTX_NODE_UNARY,       /* `operation` a */
    PTX_NODE_BINARY,      /* a `operation` b */
    PTX_NODE_CONDITIONAL, /* a ? b : c */
    PTX_NODE_CAST,        /* (a) b */
    PTX_NODE_ELEMENT,     /* a[b] */
    PTX_NODE_APPLICATION, /* a(b) */
    PTX_NODE_FIELD,       /* a = b, in the initialiser of a texture */
    PTX_NODE_PARENTHESES, /* (a, b, ...) */
    PTX_NODE_BRACES,      /* {a, b, ...} */
    PTX_NODE_BRACKETS,    /* [a, b, ...] */
};

/* An operator of one character is that character. */
enum ptx_operation {
    PTX_SHIFT_LEFT = 256,
    PTX_SHIFT_RIGHT,
    PTX_AT_MOST,
    PTX_AT_LEAST,
    PTX_EQUAL,
    PTX_UNEQUAL,
    PTX_BOTH,
    PTX_EITHER,
};

struct ptx_node {
    enum ptx_node_kind kind;
    int operation;
    struct ptx_span span;
    uint64_t bits;
    struct ptx_node *children, *next;
};

/* One name of `.reg .b32 a, b<4>;`. Those of one statement share their specifiers. */
struct ptx_declaration {
    struct ptx_node *specifiers; /* Words */
    struct ptx_span name;
    struct ptx_node *range;      /* The N of `<N>`, or NULL. */
    struct ptx_node *dimensions; /* Brackets */
    struct ptx_node *initializer;
    struct ptx_declaration *next;
};

/* The head of a function, or a .callprototype. */
struct ptx_signature {
    struct ptx_node *specifiers; /* The words before `.func` or `.entry`. */
    bool is_kernel;
    struct ptx_span name;
    struct ptx_declaration *results, *parameters;
    struct ptx_node *tuning; /* Words such as `.maxntid`. */
};

struct ptx_source_point {
    uint32_t file, line, column;
};

struct ptx_loc {
    struct ptx_source_point point, inlined_at;
    struct ptx_span function_label; /* Empty if not inlined. */
    uint32_t function_offset;
    const struct ptx_inlined_call *call; /* The innermost that DWARF puts it in, or NULL: see inlining.h. */
};

struct ptx_written_insn {
    struct ptx_node *guard;   /* A name, its negation, or NULL. */
    struct ptx_span spelling; /* `ld.global.u32`, perhaps with spaces before its dots. */
    struct ptx_node *operands;
};

enum ptx_statement_kind {
    PTX_STATEMENT_VERSION,        /* `arguments` */
    PTX_STATEMENT_TARGET,         /* `arguments` */
    PTX_STATEMENT_ADDRESS_SIZE,   /* `arguments` */
    PTX_STATEMENT_ALIAS,          /* `arguments` */
    PTX_STATEMENT_PRAGMA,         /* `arguments` */
    PTX_STATEMENT_DECLARATION,    /* `declarations` */
    PTX_STATEMENT_FUNCTION,       /* `signature`, and `body` unless it only declares */
    PTX_STATEMENT_BLOCK,          /* `body` */
    PTX_STATEMENT_LOC,            /* `loc` */
    PTX_STATEMENT_INSTRUCTION,    /* `insn` */
    PTX_STATEMENT_LABEL,          /* From here on, each defines the label that is its span. */
    PTX_STATEMENT_BRANCH_TARGETS, /* `arguments` */
    PTX_STATEMENT_CALL_TARGETS,   /* `arguments` */
    PTX_STATEMENT_PROTOTYPE,      /* `signature` */
};

struct ptx_statement {
    enum ptx_statement_kind kind;
    struct ptx_span span;
    struct ptx_statement *next;
    union {
        struct ptx_node *arguments;
        struct ptx_declaration *declarations;
        struct ptx_loc *loc;
        struct ptx_written_insn insn;
        struct {
            struct ptx_signature *signature;
            struct ptx_statement *body; /* Of a function: one block. Of a block: its statements. */
        };
    };
};

/* Debug directives count for the whole file wherever they stand, so they are kept apart. */
struct ptx_syntax {
    struct ptx_statement *statements;
    struct ws_map files;                            /* From a .file index to its string node. */
    struct ptx_section sections[PTX_SECTION_COUNT]; /* Without `.target debug`, only .debug_str. */
    struct ws_arena statement_arena; /* Side by side, statements are walked without waiting for memory. */
};

/* Fills a zeroed `syntax`, which must be freed even after a fault. */
bool ptx_parse(struct ptx_span text, struct ws_arena *arena, struct ptx_syntax *syntax,
               struct ptx_fault *fault);
void ptx_syntax_free(struct ptx_syntax *syntax);

static inline uint32_t ptx_node_count(const struct ptx_node *list)
{
    uint32_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

#endif
