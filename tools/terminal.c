#include "tools/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 80 };

static const char erase_line[] = "\r\033[K";
static const char *const style_codes[] = {
    [WS_STRONG] = "1", [WS_RED] = "1;31", [WS_YELLOW] = "1;33", [WS_BLUE] = "1;34", [WS_GREEN] = "1;32",
};

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* The length of the UTF-8 character here, or 0 if it is malformed. */
static size_t read_character(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = (uint8_t)text[0];
    if (*code < 0x80)
        return 1;
    size_t length = __builtin_clz(~(*code << 24));
    if (length < 2 || length > 4)
        return 0;
    *code &= 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    return *code >= smallest[length] && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff) ? length : 0;
}

/* Controls, and the marks that reorder what is displayed. */
static bool steers_terminal(uint32_t code)
{
    return (code < ' ' && code != '\n') || (code >= 0x7f && code <= 0x9f) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void ws_append_harmless(struct ws_text *out, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = read_character(text, &code);
        if (length && !steers_terminal(code))
            ws_text_append(out, text, length);
        else
            ws_text_append(out, *text == '\t' ? " " : "?", 1);
        text += WS_MAX(length, 1);
    }
}

static void append_formatted(struct ws_text *out, const char *format, va_list args) WS_PRINTF(2, 0);
static void append_formatted(struct ws_text *out, const char *format, va_list args)
{
    struct ws_text raw = {0};
    ws_text_vprintf(&raw, format, args);
    ws_append_harmless(out, ws_text_chars(&raw));
    ws_text_free(&raw);
}

struct ws_terminal ws_terminal_open(FILE *stream)
{
    const char *model = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool is_interactive = isatty(fileno(stream)) && !(model && strcmp(model, "dumb") == 0);
    return (struct ws_terminal){.stream = stream,
                                .is_interactive = is_interactive,
                                .has_colour = is_interactive && !(no_colour && *no_colour)};
}

void ws_terminal_close(struct ws_terminal *terminal)
{
    ws_terminal_flush(terminal);
    ws_text_free(&terminal->pending);
}

void ws_say(struct ws_terminal *terminal, enum ws_style style, const char *format, ...)
{
    bool is_styled = terminal->has_colour && style != WS_PLAIN;
    if (is_styled)
        ws_text_printf(&terminal->pending, "\033[%sm", style_codes[style]);
    va_list args;
    va_start(args, format);
    append_formatted(&terminal->pending, format, args);
    va_end(args);
    if (is_styled)
        ws_text_printf(&terminal->pending, "\033[0m");
}

void ws_say_error(struct ws_terminal *terminal, const struct ws_error *error)
{
    struct ws_text text = {0};
    ws_error_print(error, &text);
    int headline = (int)strcspn(text.chars, "\n");
    ws_say(terminal, WS_STRONG, "%.*s", headline, text.chars);
    ws_say(terminal, WS_PLAIN, "%s", text.chars + headline);
    ws_text_free(&text);
}

void ws_terminal_flush(struct ws_terminal *terminal)
{
    if (terminal->shows_status)
        fputs(erase_line, terminal->stream);
    terminal->shows_status = false;
    fwrite(ws_text_chars(&terminal->pending), 1, terminal->pending.length, terminal->stream);
    fflush(terminal->stream);
    terminal->pending.length = 0;
}

void ws_terminal_status(struct ws_terminal *terminal, const char *format, ...)
{
    if (!terminal->is_interactive)
        return;
    struct ws_text line = {0};
    va_list args;
    va_start(args, format);
    append_formatted(&line, format, args);
    va_end(args);

    /* A line that wrapped could not be erased. */
    struct winsize window = {0};
    ioctl(fileno(terminal->stream), TIOCGWINSZ, &window);
    size_t columns = window.ws_col ? window.ws_col : DEFAULT_COLUMNS;
    size_t length = WS_MIN(line.length, columns - 1);
    while (length && is_continuation(line.chars[length]))
        length--;
    fprintf(terminal->stream, "%s%.*s", erase_line, (int)length, ws_text_chars(&line));
    fflush(terminal->stream);
    terminal->shows_status = true;
    ws_text_free(&line);
}
