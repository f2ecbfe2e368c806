#include "frontend/parse.h"

#include <elf.h>

#include "base/encoding.h"

struct ptx_node *ptx_new_node(struct ptx_parser *parser, enum ptx_node_kind kind, struct ptx_span span,
                              struct ptx_node *children)
{
    struct ptx_node *node = PTX_NEW(parser, struct ptx_node);
    *node = (struct ptx_node){.kind = kind, .span = span, .children = children};
    return node;
}

struct ptx_node *ptx_new_operation(struct ptx_parser *parser, int operation, struct ptx_span span,
                                   struct ptx_node *first, struct ptx_node *second)
{
    struct ptx_node *node =
        ptx_new_node(parser, second ? PTX_NODE_BINARY : PTX_NODE_UNARY, span, ptx_pair(first, second));
    node->operation = operation;
    return node;
}

struct ptx_statement *ptx_new_statement(struct ptx_parser *parser, enum ptx_statement_kind kind,
                                        struct ptx_span span, struct ptx_node *arguments)
{
    struct ptx_statement *statement = WS_ARENA_NEW(&parser->syntax->statement_arena, struct ptx_statement, 1);
    parser->tree_bytes += sizeof *statement;
    parser->statement_count++;
    statement->kind = kind;
    statement->span = span;
    statement->arguments = arguments;
    return statement;
}

bool ptx_read_integer(struct ptx_parser *parser, struct ptx_span token, uint32_t prefix_length, unsigned base,
                      struct ptx_literal *literal)
{
    bool has_suffix = token.text[token.length - 1] == 'U';
    uint64_t value = 0;
    for (uint32_t i = prefix_length; i < token.length - has_suffix; i++) {
        char digit = token.text[i];
        unsigned worth = digit <= '9' ? digit - '0' : (digit | ('a' - 'A')) - 'a' + 10;
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, worth, &value))
            return PTX_INVALID(parser->fault, token, "`%.*s` does not fit in 64 bits", PTX_SHOW(token));
    }
    literal->kind = has_suffix || value > INT64_MAX ? PTX_NODE_UNSIGNED : PTX_NODE_SIGNED;
    literal->bits = value;
    return true;
}

struct ptx_literal ptx_read_decimal_float(const char *text)
{
    double value = ws_strtod(text, NULL);
    struct ptx_literal literal = {.kind = PTX_NODE_F64};
    memcpy(&literal.bits, &value, sizeof value);
    return literal;
}

void ptx_note_target(struct ptx_parser *parser, const struct ptx_node *names)
{
    for (; names; names = names->next)
        parser->has_debug_target |= ptx_span_is(names->span, "debug");
}

void ptx_open_section(struct ptx_parser *parser, struct ptx_span name)
{
    enum ptx_section_kind kind = ptx_section_named(name);
    bool is_kept = kind == PTX_DEBUG_STR || (kind != PTX_SECTION_COUNT && parser->has_debug_target);
    parser->section = is_kept ? &parser->syntax->sections[kind] : NULL;
}

void ptx_add_debug_label(struct ptx_parser *parser, struct ptx_span name)
{
    if (parser->section)
        ptx_section_add_label(parser->section, name);
}

void ptx_add_debug_datum(struct ptx_parser *parser, struct ptx_span symbol, uint64_t value)
{
    if (parser->section)
        ptx_section_add_datum(parser->section, parser->datum_size, symbol, value);
}

static bool fail_with_help(struct ptx_parser *parser, const char *at, const char *message, const char *help)
{
    ptx_fault_set(parser->fault, WS_BAD_INPUT, (struct ptx_span){at, 0}, "%s", message);
    parser->fault->help = help;
    return false;
}

void ptx_refuse_size(struct ptx_parser *parser, struct ptx_span token)
{
    ptx_fault_set(parser->fault, WS_LIMIT, token,
                  "by here, the PTX is past the limit of about 4 million instructions or 20 million values");
    parser->fault->help = "build fewer kernels into each file";
}

static const char how_to_get_ptx[] = "make PTX from CUDA source with `nvcc -ptx -lineinfo FILE.cu`";

static void report_cut_short(struct ptx_parser *parser)
{
    const char *end = parser->text.text + parser->text.length;
    while (end > parser->text.text && (uint8_t)end[-1] <= ' ')
        end--;
    fail_with_help(parser, end, "the PTX is cut short: it ends inside a statement or a function",
                   "copy or generate the file again, and check that every `{` has its `}`");
}

/* A cut usually falls inside a token, and leaves a stump that makes no sense. */
static bool is_stump(const struct ptx_parser *parser, struct ptx_span token)
{
    return token.text + token.length == parser->text.text + parser->text.length && !ptx_span_is(token, "}") &&
           !ptx_span_is(token, ";");
}

void ptx_syntax_error(struct ptx_parser *parser, struct ptx_span token, const char *expected)
{
    bool lacks_version = strcmp(expected, "`.version`") == 0;
    if (lacks_version && token.length == 0)
        fail_with_help(parser, NULL, "the file is empty: it holds no PTX", how_to_get_ptx);
    else if (lacks_version)
        fail_with_help(parser, token.text, "this is not PTX, which starts with a `.version` directive",
                       how_to_get_ptx);
    else if (token.length == 0 || is_stump(parser, token))
        report_cut_short(parser);
    else if ((uint8_t)token.text[0] < ' ' || (uint8_t)token.text[0] > '~')
        ptx_fault_set(parser->fault, WS_INVALID_PTX, token, "unexpected byte 0x%02x: PTX is ASCII text",
                      (uint8_t)token.text[0]);
    else if (expected[0])
        ptx_fault_set(parser->fault, WS_INVALID_PTX, token, "expected %s, but found `%.*s`", expected,
                      PTX_SHOW(token));
    else
        ptx_fault_set(parser->fault, WS_INVALID_PTX, token, "unexpected `%.*s`", PTX_SHOW(token));
}

static bool check_is_text(struct ptx_parser *parser)
{
    if (ws_bytes_start_with(parser->text.text, parser->text.length, ELFMAG))
        return fail_with_help(parser, NULL, "this is not PTX, but an executable, a library or a cubin",
                              how_to_get_ptx);
    if (ws_has_utf16_mark(parser->text.text, parser->text.length))
        return fail_with_help(parser, NULL, "this is UTF-16 text, and PTX is ASCII",
                              "convert it with `iconv -f UTF-16 -t UTF-8`");
    if (memchr(parser->text.text, '\0', parser->text.length))
        return fail_with_help(parser, NULL, "this is not PTX, but binary data", how_to_get_ptx);
    return true;
}

/* An editor may have put a line end after them. */
static struct ptx_span without_final_nuls(struct ptx_span text)
{
    for (size_t end = text.length; end && strchr("\r\n", text.text[end - 1]); end--) {
        if (text.text[end - 1] == '\0')
            text.length = end - 1;
    }
    return text;
}

bool ptx_parse(struct ptx_span text, struct ws_arena *arena, struct ptx_syntax *syntax,
               struct ptx_fault *fault)
{
    /* What a program hands to the driver has not been decoded, as a file has. */
    text = ptx_span_after(text, ws_utf8_mark_length(text.text, text.length));
    text = without_final_nuls(text);
    struct ptx_parser parser = {
        .text = text, .cursor = text.text, .arena = arena, .syntax = syntax, .fault = fault};
    return check_is_text(&parser) && ptx_run_parser(&parser);
}

void ptx_syntax_free(struct ptx_syntax *syntax)
{
    ws_map_free(&syntax->files);
    ws_arena_free(&syntax->statement_arena);
    for (size_t i = 0; i < PTX_SECTION_COUNT; i++)
        ptx_section_free(&syntax->sections[i]);
}
