/* Text of the user's own making: `echo`, `output` and `printf`. */
#include "cli/debug/commands/table.h"

/* Takes one character or one escape. */
static char take_character(const char **text)
{
    static const char names[] = "ntra\\\"", codes[] = "\n\t\r\a\\\"";
    char character = *(*text)++;
    if (character != '\\' || !**text)
        return character;
    const char *name = strchr(names, *(*text)++);
    return *(name ? &codes[name - names] : *text - 1);
}

bool ws_do_echo(struct ws_console *console, const char *operands)
{
    struct ws_text text = {0}; /* Whole, since a character may have several bytes. */
    while (*operands)
        ws_text_printf(&text, "%c", take_character(&operands));
    WS_TELL(console, "%s", ws_text_chars(&text));
    ws_text_free(&text);
    return true;
}

bool ws_do_output(struct ws_console *console, const char *operands)
{
    const struct ws_reply *reply =
        ws_evaluate_operands(console, operands, (struct ws_request){.kind = WS_ASK_VALUE});
    if (reply)
        WS_TELL(console, "%s", reply->values.items->text);
    return reply;
}

const char *ws_evaluate_as(struct ws_console *console, const char *type, const char *expression)
{
    if (!ws_expression_parse(&console->scratch, expression, WS_EXPRESSION_READS, &console->error))
        return NULL;
    const struct ws_reply *reply =
        ws_ask(console, (struct ws_request){.kind = WS_ASK_VALUE,
                                            .text = WS_PHRASE(console, "(%s)(%s)", type, expression),
                                            .in_one_lane = true});
    return reply ? reply->values.items->text : NULL;
}

/* Takes ", EXPRESSION". NULL if there is none. */
static const char *take_argument(struct ws_console *console, const char **text)
{
    if (**text != ',')
        return NULL;
    const char *start = ++*text;
    for (int depth = 0; **text && (depth || **text != ','); ++*text)
        depth += (strchr("([", **text) != NULL) - (strchr(")]", **text) != NULL);
    return ws_arena_strndup(&console->scratch, start, *text - start);
}

struct conversion {
    const char *head; /* The `%` with its flags, width and precision. */
    bool is_long;
    char letter;
};

static bool take_conversion(struct ws_console *console, const char **format, struct conversion *conversion)
{
    enum { LONGEST_HEAD = 8 }; /* Which bounds the width too. */
    size_t head = 1 + strspn(*format + 1, "-+ #0");
    head += strspn(*format + head, "0123456789");
    if ((*format)[head] == '.')
        head += 1 + strspn(*format + head + 1, "0123456789");
    size_t size = strspn(*format + head, "lzh");
    *conversion = (struct conversion){ws_arena_strndup(&console->scratch, *format, head),
                                      size && (*format)[head] != 'h', (*format)[head + size]};
    if (head > LONGEST_HEAD || !conversion->letter || !strchr("diuxXocpfFeEgGa", conversion->letter))
        return ws_complain(console, "Unrecognized format specifier in printf: it takes numbers.");
    *format += head + size + 1;
    return true;
}

static const char *type_for(struct conversion conversion)
{
    if (strchr("fFeEgGa", conversion.letter))
        return "double";
    if (strchr("dic", conversion.letter))
        return conversion.is_long ? "long" : "int";
    return conversion.is_long || conversion.letter == 'p' ? "unsigned long" : "unsigned";
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* It has been checked by take_conversion. */
static void convert(struct ws_console *console, struct conversion conversion, const char *value,
                    struct ws_text *out)
{
    const char *head = conversion.head;
    char letter = conversion.letter;
    if (*value == '<') /* Such as <undefined>. */
        ws_text_printf(out, "%s", value);
    else if (letter == 'p')
        ws_text_printf(out, "%#llx", strtoull(value, NULL, 10));
    else if (letter == 'c')
        ws_text_printf(out, WS_PHRASE(console, "%sc", head), (int)strtol(value, NULL, 10));
    else if (strcmp(type_for(conversion), "double") == 0)
        ws_text_printf(out, WS_PHRASE(console, "%s%c", head, letter), strtod(value, NULL));
    else
        ws_text_printf(out, WS_PHRASE(console, "%sll%c", head, letter), strtoull(value, NULL, 10));
}
#pragma GCC diagnostic pop

static bool add_value(struct ws_console *console, const char **format, const char **arguments,
                      struct ws_text *out)
{
    struct conversion conversion;
    if (!take_conversion(console, format, &conversion))
        return false;
    const char *argument = take_argument(console, arguments);
    if (!argument)
        return ws_complain(console, "Bad format string: it needs more arguments.");
    const char *value = ws_evaluate_as(console, type_for(conversion), argument);
    if (value)
        convert(console, conversion, value, out);
    return value;
}

static bool format_values(struct ws_console *console, const char *operands, struct ws_text *out)
{
    const char *format = operands + 1, *end = format;
    while (*operands == '"' && *end && *end != '"')
        take_character(&end);
    if (*operands != '"' || *end != '"')
        return ws_complain(console, "Bad format string: it must be in double quotes.");
    const char *arguments = ws_skip_spaces(end + 1);
    while (format < end) {
        bool is_value = *format == '%' && format[1] != '%';
        format += *format == '%' && !is_value;
        if (!is_value)
            ws_text_printf(out, "%c", take_character(&format));
        else if (!add_value(console, &format, &arguments, out))
            return false;
    }
    return !*arguments || ws_complain(console, "Wrong number of arguments for specified format-string.");
}

bool ws_do_printf(struct ws_console *console, const char *operands)
{
    struct ws_text out = {0};
    bool is_good = *operands ? format_values(console, operands, &out)
                             : ws_complain(console, "Argument required (a format and its values).");
    if (is_good)
        WS_TELL(console, "%s", ws_text_chars(&out));
    ws_text_free(&out);
    return is_good;
}
