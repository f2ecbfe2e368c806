/* Type names, as in a cast, and as a demangler writes them.
 *
 *   type       = specifier+ declarator
 *   declarator = ("*" qualifier* | "&")* ["(" declarator ")"] ("[" [number] "]")* */
#include <ctype.h>
#include <string.h>

#include "tools/debug/value/syntax.h"

enum word { SIGNED, UNSIGNED, SHORT, LONG, INT, CHAR, WORD_COUNT };

static const char *const integer_words[WORD_COUNT] = {"signed", "unsigned", "short", "long", "int", "char"};

static bool scan_any(struct ws_scanner *scanner, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ws_scan_keyword(scanner, words[i]))
            return true;
    }
    return false;
}

/* Both cuda-gdb's spelling and CUDA's. */
static bool scan_space(struct ws_scanner *scanner, enum ptx_space *space)
{
    static const struct {
        const char *word;
        enum ptx_space space;
    } spaces[] = {
        {"@shared", PTX_SHARED},  {"__shared__", PTX_SHARED},  {"@local", PTX_LOCAL},
        {"@constant", PTX_CONST}, {"__constant__", PTX_CONST}, {"@parameter", PTX_PARAM},
        {"@global", PTX_GLOBAL},  {"__device__", PTX_GLOBAL},  {"@generic", PTX_GENERIC},
    };
    for (size_t i = 0; i < ARRAY_LEN(spaces); i++) {
        if (ws_scan_keyword(scanner, spaces[i].word)) {
            *space = spaces[i].space;
            return true;
        }
    }
    return false;
}

static bool scan_qualifier(struct ws_scanner *scanner, struct ws_type_syntax *type)
{
    static const char *const ignored[] = {"struct", "class", "union", "enum", "restrict", "__restrict__"};
    if (ws_scan_keyword(scanner, "const"))
        return type->is_const = true;
    if (ws_scan_keyword(scanner, "volatile"))
        return type->is_volatile = true;
    return scan_space(scanner, &type->space) || scan_any(scanner, ignored, ARRAY_LEN(ignored));
}

/* NULL if the words make no type. */
static const char *integer_name(struct ws_arena *arena, const unsigned counts[WORD_COUNT])
{
    static const char *const longs[] = {"int", "long", "long long"};
    if (counts[SIGNED] + counts[UNSIGNED] > 1 || counts[INT] + counts[CHAR] > 1 || counts[LONG] > 2 ||
        counts[SHORT] + counts[CHAR] + !!counts[LONG] > 1)
        return NULL;
    const char *sign = counts[UNSIGNED] ? "unsigned " : counts[SIGNED] && counts[CHAR] ? "signed " : "";
    return ws_arena_printf(arena, "%s%s", sign,
                           counts[CHAR]    ? "char"
                           : counts[SHORT] ? "short"
                                           : longs[counts[LONG]]);
}

/* The length of the group in angle brackets that starts here, or 0. */
static size_t template_arguments(const char *text)
{
    int angles = 0, parentheses = 0;
    for (const char *at = text; *text == '<' && *at && parentheses >= 0; at++) {
        parentheses += (*at == '(') - (*at == ')');
        angles += (*at == '<') - (*at == '>');
        if (angles == 0)
            return at + 1 - text;
    }
    return 0;
}

/* "app::Pack<short, 2>::Item" */
static const char *scan_class_name(struct ws_scanner *scanner, struct ws_type_syntax *type)
{
    static const char *const keywords[] = {"void", "bool", "float", "double"};
    ws_scan_symbol(scanner, "(anonymous namespace)::");
    const char *start = scanner->next;
    if (scan_any(scanner, keywords, ARRAY_LEN(keywords))) {
        type->is_certain = true;
    } else {
        for (size_t length = 1; length && ws_scan_name(scanner);) {
            ws_scanner_advance(scanner, length = template_arguments(scanner->next));
            type->is_certain |= length > 0;
            length = length && ws_starts_with(scanner->next, "::");
        }
    }
    size_t length = scanner->next - start;
    while (length && isspace((uint8_t)start[length - 1]))
        length--;
    return length ? ws_arena_strndup(scanner->arena, start, length) : NULL;
}

static bool scan_specifiers(struct ws_scanner *scanner, struct ws_type_syntax *type)
{
    unsigned counts[WORD_COUNT] = {0}, integer_count = 0;
    for (;;) {
        enum word word = SIGNED;
        while (word < WORD_COUNT && !ws_scan_keyword(scanner, integer_words[word]))
            word++;
        if (word < WORD_COUNT) {
            counts[word]++;
            integer_count++;
        } else if (!scan_qualifier(scanner, type)) {
            if (integer_count || type->base || !(type->base = scan_class_name(scanner, type)))
                break;
            continue;
        }
        type->is_certain = true;
    }
    if (integer_count)
        type->base = type->base ? NULL : integer_name(scanner->arena, counts);
    return type->base;
}

static bool derive(struct ws_type_syntax *type, uint32_t position, enum ptx_ctype_kind kind, uint64_t count)
{
    if (type->derivation_count == WS_MOST_DERIVATIONS)
        return false;
    struct ws_derivation *place = &type->derivations[position];
    memmove(place + 1, place, (type->derivation_count++ - position) * sizeof *place);
    *place = (struct ws_derivation){kind, count};
    type->is_certain |= kind != PTX_CTYPE_ARRAY;
    return true;
}

/* What follows the parentheses applies before what is in them, and the last bound first. */
static bool scan_declarator(struct ws_scanner *scanner, struct ws_type_syntax *type)
{
    for (char sign; (sign = *scanner->next) == '*' || sign == '&';) {
        ws_scanner_advance(scanner, 1);
        if (!derive(type, type->derivation_count, sign == '*' ? PTX_CTYPE_POINTER : PTX_CTYPE_REFERENCE, 0))
            return false;
        while (scan_qualifier(scanner, &(struct ws_type_syntax){0}))
            continue;
    }
    uint32_t position = type->derivation_count;
    if (ws_scan_symbol(scanner, "(") &&
        !(*scanner->next == '*' && scan_declarator(scanner, type) && ws_scan_symbol(scanner, ")")))
        return false;
    while (ws_scan_symbol(scanner, "[")) {
        struct ws_syntax_node bound = {.text = "int"};
        if (isdigit((uint8_t)*scanner->next) && ws_scan_literal(scanner, &bound))
            return false;
        if (!ws_scan_symbol(scanner, "]") || !derive(type, position, PTX_CTYPE_ARRAY, bound.bits))
            return false;
    }
    return true;
}

bool ws_scan_type(struct ws_scanner *scanner, struct ws_type_syntax *type)
{
    *type = (struct ws_type_syntax){.at = scanner->next - scanner->text};
    return scan_specifiers(scanner, type) && scan_declarator(scanner, type);
}
