/* Reading words, numbers and locations. */
#include <ctype.h>
#include <errno.h>

#include "cli/debug/commands/state.h"

const char *ws_skip_spaces(const char *text)
{
    while (isspace((uint8_t)*text))
        text++;
    return text;
}

const char *ws_take_word(struct ws_console *console, const char **text)
{
    const char *start = *text, *end = start;
    while (isalnum((uint8_t)*end) || *end == '_' || (*end == '-' && end > start && isalpha((uint8_t)end[1])))
        end++;
    *text = ws_skip_spaces(end);
    return ws_arena_strndup(&console->scratch, start, end - start);
}

bool ws_take_flag(const char **text, const char *flag)
{
    bool is_there = ws_starts_with(*text, flag) && strcspn(*text, " \t") == strlen(flag);
    if (is_there)
        *text = ws_skip_spaces(*text + strlen(flag));
    return is_there;
}

bool ws_take_decimal(const char **text, uint64_t *number)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(*text, &end, 10);
    if (!isdigit((uint8_t) * *text) || errno)
        return false;
    *number = value;
    *text = ws_skip_spaces(end);
    return true;
}

bool ws_read_count(struct ws_console *console, const char *operands, uint64_t *count)
{
    const char *rest = operands;
    *count = 1;
    return !*operands || (ws_take_decimal(&rest, count) && !*rest) ||
           ws_complain(console, "Invalid number \"%s\".", operands);
}

const char *ws_take_condition(struct ws_console *console, const char **text)
{
    for (const char *at = *text; (at = strstr(at, "if")); at++) {
        if ((at > *text && !isspace((uint8_t)at[-1])) || (at[2] && at[2] != '(' && !isspace((uint8_t)at[2])))
            continue;
        *text = ws_trim(ws_arena_strndup(&console->scratch, *text, at - *text));
        return ws_skip_spaces(at + strlen("if"));
    }
    return NULL;
}

static bool is_line_number(const char *text, uint32_t *line)
{
    uint64_t number = 0;
    text = ws_skip_spaces(text);
    bool is_number = ws_take_decimal(&text, &number) && !*text;
    *line = WS_MIN(number, INT32_MAX);
    return is_number;
}

const struct ws_code_note *ws_default_code(struct ws_console *console)
{
    if (console->listing.code.function)
        return &console->listing.code;
    const struct ws_reply *kernels =
        ws_ask(console, (struct ws_request){.kind = WS_ASK_SPOTS, .where.kind = WS_AT_ANY_KERNEL});
    WS_VEC_EACH (kernel, &kernels->code) {
        if (!kernel->is_library)
            return kernel;
    }
    return kernels->code.count ? kernels->code.items : NULL;
}

/* Without line information, a number is a line of PTX. */
static struct ws_linespec line_beside(const struct ws_code_note *code, uint32_t line)
{
    if (code && !code->file)
        return (struct ws_linespec){WS_AT_PTX_LINE, code->ptx_file, NULL, line};
    return (struct ws_linespec){WS_AT_LINE, code ? code->file : NULL, NULL, line};
}

static bool read_offset(struct ws_console *console, const char *text, uint32_t lines,
                        struct ws_linespec *where)
{
    const struct ws_code_note *code = ws_selected_frame(console);
    if (!code)
        return ws_complain(console, "No default location.");
    int64_t line = (code->file ? code->line : code->ptx_line) + (*text == '-' ? -(int64_t)lines : lines);
    *where = line_beside(code, WS_MAX(line, 1));
    return true;
}

static const char *unquoted(struct ws_console *console, const char *text, size_t length)
{
    while (length && isspace((uint8_t)text[length - 1]))
        length--;
    bool is_quoted = length > 1 && (*text == '\'' || *text == '"') && text[length - 1] == *text;
    return ws_arena_strndup(&console->scratch, text + is_quoted, length - (is_quoted ? 2 : 0));
}

static struct ws_linespec read_instruction(struct ws_console *console, const char *text)
{
    struct ws_linespec where = {.kind = WS_AT_PTX_LINE};
    if (is_line_number(text, &where.line))
        return where;
    const char *plus = strrchr(text, '+');
    bool has_offset = plus && is_line_number(plus + 1, &where.line);
    return (struct ws_linespec){WS_AT_INSTRUCTION, NULL,
                                unquoted(console, text, has_offset ? (size_t)(plus - text) : strlen(text)),
                                has_offset ? where.line : 0};
}

/* The colon of FILE:LINE or FILE:FUNCTION, which `::` is not. */
static const char *find_colon(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon && colon != text && colon[1] != ':' ? colon : NULL;
}

bool ws_read_location(struct ws_console *console, const char *text, struct ws_linespec *where)
{
    const struct ws_code_note *frame = ws_selected_frame(console);
    const char *colon = find_colon(text), *name = colon ? ws_skip_spaces(colon + 1) : text;
    const char *file = colon ? unquoted(console, text, colon - text) : NULL;
    uint32_t line = 0;
    if (!*text && !frame)
        return ws_complain(console, "No default location.");
    if (!*text)
        *where = line_beside(frame, frame->file ? frame->line : frame->ptx_line);
    else if (*text == '*')
        *where = read_instruction(console, ws_skip_spaces(text + 1));
    else if ((*text == '+' || *text == '-') && is_line_number(text + 1, &line))
        return read_offset(console, text, line, where);
    else if (!*name || (isdigit((uint8_t)*name) && !is_line_number(name, &line)))
        return ws_complain(console, "Malformed location \"%s\".  Try \"help break\".", text);
    else if (!isdigit((uint8_t)*name))
        *where = (struct ws_linespec){WS_AT_FUNCTION, NULL, unquoted(console, name, strlen(name)), 0};
    else if (!file)
        *where = line_beside(ws_default_code(console), line);
    else
        *where =
            (struct ws_linespec){ws_ends_with(file, ".ptx") ? WS_AT_PTX_LINE : WS_AT_LINE, file, NULL, line};
    return true;
}

const struct ws_reply *ws_find_code(struct ws_console *console, const struct ws_linespec *where)
{
    const struct ws_reply *reply =
        ws_ask(console, (struct ws_request){.kind = WS_ASK_SPOTS, .where = *where});
    if (reply->code.count)
        return reply;
    if (where->kind == WS_AT_FUNCTION)
        ws_complain(console, "Function \"%s\" not defined in the device code.", where->function);
    else if (where->kind == WS_AT_INSTRUCTION)
        ws_complain(console, "No instruction %u in a function \"%s\".", where->line, where->function);
    else if (where->file)
        ws_complain(console, "No device code at line %u of \"%s\".", where->line, basename(where->file));
    else
        ws_complain(console, "No device code at line %u.", where->line);
    return NULL;
}
