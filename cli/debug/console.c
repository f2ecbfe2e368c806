/* Performing lines of commands. */
#include "cli/debug/commands/table.h"

enum { DEEPEST_NESTING = 64, USUAL_LIST_SIZE = 10 };

struct ws_console *ws_console_open(struct ws_client *client, FILE *stream)
{
    struct ws_console *console = WS_NEW(struct ws_console);
    *console =
        (struct ws_console){.client = client, .out = ws_terminal_open(stream), .list_size = USUAL_LIST_SIZE};
    return console;
}

void ws_console_close(struct ws_console *console)
{
    ws_terminal_close(&console->out);
    ws_arena_free(&console->arena);
    ws_arena_free(&console->scratch);
    ws_text_free(&console->repeat);
    WS_VEC_FREE(&console->displays);
    WS_VEC_FREE(&console->unfinished);
    WS_VEC_FREE(&console->point_scripts);
    WS_VEC_FREE(&console->definitions);
    free(console);
}

bool ws_console_has_quit(const struct ws_console *console)
{
    return console->has_quit || console->client->inferior.fatal_signal;
}

const char *ws_console_prompt(const struct ws_console *console)
{
    return console->open_bodies ? ">" : "(warpsim) ";
}

bool ws_console_abandon_body(struct ws_console *console)
{
    bool had_one = console->open_bodies;
    console->open_bodies = 0;
    console->unfinished.count = 0;
    return had_one;
}

/* Without spaces at its ends, and with `!` spelt out. */
static const char *tidied(struct ws_arena *arena, const char *typed)
{
    const char *line = ws_trim(ws_arena_strdup(arena, typed));
    return *line == '!' ? ws_arena_printf(arena, "shell %s", line + 1) : line;
}

static void prepare_repeat(struct ws_console *console, const char *line)
{
    const char *operands = line, *path = "", *rest = line;
    const struct ws_console_command *command = ws_find_command(console, &operands, &path);
    unsigned traits = ws_find_definition(console, ws_take_word(console, &rest)) ? WS_REPEATS
                      : command                                                 ? command->traits
                                                                                : 0;
    console->repeat.length = 0;
    if ((traits & WS_GOES_ON) && strcmp(operands, "-") != 0 && !strstr(operands, "$pc"))
        line = path;
    if (traits & (WS_REPEATS | WS_GOES_ON))
        ws_text_printf(&console->repeat, "%s", line);
}

static bool dispatch(struct ws_console *console, const char *line)
{
    const char *operands = line, *path = "";
    const struct ws_definition *own = ws_find_definition(console, ws_take_word(console, &operands));
    if (own)
        return ws_perform_definition(console, own->script, operands);
    operands = line;
    const struct ws_console_command *command = ws_find_command(console, &operands, &path);
    if (!command)
        return false;
    if (!command->perform || (command->subcommands && !*operands && (command->traits & WS_TAKES_EXPRESSION)))
        return ws_do_help(console, path);
    if (*operands && !*command->operands && command->summary && !command->subcommands)
        return ws_complain(console, "`%s` takes no argument.", path);
    return command->perform(console, operands);
}

bool ws_perform_nested(struct ws_console *console, const char *line, struct ws_script body)
{
    if (console->depth == DEEPEST_NESTING)
        return ws_complain(console, "Commands are nested too deeply.");
    struct ws_arena outer = console->scratch;
    console->scratch = (struct ws_arena){0};
    console->body = body;
    console->depth++;
    bool has_succeeded = dispatch(console, line) && ws_perform_point_scripts(console);
    console->depth--;
    ws_arena_free(&console->scratch);
    console->scratch = outer;
    ws_terminal_flush(&console->out);
    return has_succeeded;
}

static bool perform_and_report(struct ws_console *console, const char *line, struct ws_script body)
{
    if (!console->depth)
        console->client->inferior.wants_interrupt = false;
    bool has_succeeded = ws_perform_nested(console, line, body);
    if (!has_succeeded)
        ws_show_error(console, &console->error);
    ws_terminal_flush(&console->out);
    return has_succeeded;
}

/* The command is performed with the line that ends its body. */
static bool add_to_body(struct ws_console *console, const char *line)
{
    WS_VEC_PUSH(&console->unfinished, ws_arena_strdup(&console->arena, line));
    console->open_bodies += ws_nesting_of(console, line);
    if (console->open_bodies)
        return true;
    ws_words lines = console->unfinished;
    console->unfinished = (ws_words){0};
    bool has_succeeded =
        perform_and_report(console, lines.items[0], (struct ws_script){lines.items + 1, lines.count - 2});
    WS_VEC_FREE(&lines);
    return has_succeeded;
}

static bool perform(struct ws_console *console, const char *line, const char *shown)
{
    if (console->echoes)
        WS_TELL(console, "%s%s\n", ws_console_prompt(console), shown);
    ws_terminal_flush(&console->out);
    if (console->open_bodies || ws_nesting_of(console, line) > 0)
        return add_to_body(console, line);
    return perform_and_report(console, line, (struct ws_script){0});
}

static bool take_line(struct ws_console *console, const char *typed, bool may_repeat)
{
    struct ws_arena arena = {0};
    const char *shown = tidied(&arena, typed), *line = shown;
    if (!*line && may_repeat)
        line = ws_arena_strdup(&arena, ws_text_chars(&console->repeat));
    else if (*line && *line != '#' && !console->depth && !console->open_bodies)
        prepare_repeat(console, line);
    bool has_succeeded = !*line || *line == '#' || perform(console, line, shown);
    ws_arena_free(&arena);
    if (!console->depth)
        ws_arena_free(&console->scratch);
    return has_succeeded;
}

bool ws_console_perform(struct ws_console *console, const char *line)
{
    return take_line(console, line, false);
}

bool ws_console_enter(struct ws_console *console, const char *line)
{
    return take_line(console, line, console->repeat.length);
}

bool ws_do_quit(struct ws_console *console, const char *operands)
{
    (void)operands;
    console->has_quit = true;
    return true;
}
