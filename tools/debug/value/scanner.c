/* The tokens of an expression. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "tools/debug/value/numbers.h"
#include "tools/debug/value/syntax.h"

void ws_scanner_advance(struct ws_scanner *scanner, size_t length)
{
    scanner->next += length;
    scanner->next += strspn(scanner->next, " \t\r\n");
}

struct ws_scanner ws_scanner_start(const char *text, struct ws_arena *arena)
{
    struct ws_scanner scanner = {text, text, arena};
    ws_scanner_advance(&scanner, 0);
    return scanner;
}

bool ws_is_word_letter(char letter)
{
    return isalnum((uint8_t)letter) || letter == '_' || letter == '$' || (uint8_t)letter >= 0x80;
}

bool ws_scan_symbol(struct ws_scanner *scanner, const char *symbol)
{
    if (!ws_starts_with(scanner->next, symbol))
        return false;
    ws_scanner_advance(scanner, strlen(symbol));
    return true;
}

bool ws_scan_keyword(struct ws_scanner *scanner, const char *word)
{
    return ws_starts_with(scanner->next, word) && !ws_is_word_letter(scanner->next[strlen(word)]) &&
           ws_scan_symbol(scanner, word);
}

const char *ws_scan_name(struct ws_scanner *scanner)
{
    const char *start = scanner->next, *end = start;
    for (;;) {
        const char *word = ws_starts_with(end, "::") ? end + 2 : end;
        if (!ws_is_word_letter(*word) || isdigit((uint8_t)*word))
            break;
        for (end = word; ws_is_word_letter(*end);)
            end++;
    }
    ws_scanner_advance(scanner, end - start);
    return end == start ? NULL : ws_arena_strndup(scanner->arena, start, end - start);
}

/* ---- Literals ---- */

static const char *scan_character(struct ws_scanner *scanner, struct ws_syntax_node *node)
{
    static const char names[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *start = scanner->next + 1;
    char *end = (char *)start + (*start != '\0');
    uint64_t code = (uint8_t)*start;
    if (*start == '\\' && start[1] && strchr(names, start[1])) {
        code = (uint8_t)meanings[strchr(names, start[1]) - names];
        end++;
    } else if (*start == '\\' && isalnum((uint8_t)start[1])) {
        code = start[1] == 'x' ? strtoull(start + 2, &end, 16) : strtoull(start + 1, &end, 8);
    }
    if (*end != '\'' || code > UINT8_MAX)
        return "expected one character between the quotes";
    node->text = "char";
    node->bits = code;
    ws_scanner_advance(scanner, end + 1 - scanner->next);
    return NULL;
}

/* C11 6.4.4.1: the first type that holds it, where only a decimal without `u` passes over `unsigned`. */
static const char *integer_type(uint64_t value, bool is_decimal, bool is_unsigned, unsigned longs)
{
    if (longs == 0 && value <= INT32_MAX && !is_unsigned)
        return "int";
    if (longs == 0 && value <= UINT32_MAX && (is_unsigned || !is_decimal))
        return "unsigned int";
    if (value <= INT64_MAX && !is_unsigned)
        return longs == 2 ? "long long" : "long";
    return longs == 2 ? "unsigned long long" : "unsigned long";
}

/* Returns its end. */
static const char *read_integer(const char *start, struct ws_syntax_node *node)
{
    bool is_binary = start[0] == '0' && tolower((uint8_t)start[1]) == 'b' && isdigit((uint8_t)start[2]);
    char *end;
    node->bits = is_binary ? strtoull(start + 2, &end, 2) : strtoull(start, &end, 0);
    unsigned longs = 0, unsigneds = 0;
    for (;; end++) {
        if (tolower((uint8_t)*end) == 'l' && longs < 2)
            longs++;
        else if (tolower((uint8_t)*end) == 'u' && !unsigneds)
            unsigneds++;
        else
            break;
    }
    node->text = integer_type(node->bits, *start != '0', unsigneds, longs);
    return end;
}

static const char *read_float(const char *start, struct ws_syntax_node *node)
{
    const char *end;
    node->text = "double";
    node->bits = ws_float_read(start, &end, PTX_F64);
    if (tolower((uint8_t)*end) != 'f')
        return end;
    node->text = "float";
    node->bits = ws_float_read(start, &end, PTX_F32);
    return end + 1;
}

const char *ws_scan_literal(struct ws_scanner *scanner, struct ws_syntax_node *node)
{
    const char *start = scanner->next;
    if (*start == '\'')
        return scan_character(scanner, node);
    bool is_hex = start[0] == '0' && tolower((uint8_t)start[1]) == 'x';
    int after = tolower((uint8_t)start[strspn(start, is_hex ? "0123456789abcdefABCDEFxX" : "0123456789")]);
    bool is_float = after == '.' || after == (is_hex ? 'p' : 'e');
    errno = 0;
    const char *end = is_float ? read_float(start, node) : read_integer(start, node);
    if (end == start || ws_is_word_letter(*end) || *end == '.')
        return "this is not a number";
    if (errno == ERANGE && !is_float)
        return "this number needs more than 64 bits";
    ws_scanner_advance(scanner, end - start);
    return NULL;
}
