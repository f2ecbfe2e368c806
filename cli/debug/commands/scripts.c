/* The commands that have a body, which ends with `end`, and files of commands. */
#include "base/encoding.h"
#include "cli/debug/commands/table.h"

enum { MOST_ARGUMENTS = 10 };

static struct ws_script part_of(struct ws_script script, size_t first, size_t end)
{
    return (struct ws_script){script.lines + WS_MIN(first, end), end - WS_MIN(first, end)};
}

int ws_nesting_of(struct ws_console *console, const char *line)
{
    const char *path = NULL;
    if (strcmp(line, "end") == 0)
        return -1;
    const struct ws_console_command *command = ws_find_command(console, &line, &path);
    return command && (command->traits & WS_HAS_BODY);
}

/* The first such line that is in no inner body, or else the count. */
static size_t find_line(struct ws_console *console, struct ws_script script, size_t from, const char *wanted)
{
    for (int depth = 0; from < script.count && (depth || strcmp(script.lines[from], wanted) != 0); from++)
        depth += ws_nesting_of(console, script.lines[from]);
    return from;
}

static bool is_cut_short(const struct ws_console *console)
{
    return ws_console_has_quit(console) || console->client->inferior.wants_interrupt ||
           (console->is_at_point && console->has_moved);
}

static bool perform_script(struct ws_console *console, struct ws_script script)
{
    for (size_t at = 0; at < script.count && !is_cut_short(console); at++) {
        const char *line = script.lines[at];
        size_t end = ws_nesting_of(console, line) > 0 ? find_line(console, script, at + 1, "end") : at;
        if (!ws_perform_nested(console, line, part_of(script, at + 1, end)))
            return false;
        at = end;
    }
    return true;
}

static struct ws_script kept_body(struct ws_console *console)
{
    const char **lines = WS_ARENA_NEW(&console->arena, const char *, console->body.count);
    for (size_t i = 0; i < console->body.count; i++)
        lines[i] = ws_arena_strdup(&console->arena, console->body.lines[i]);
    return (struct ws_script){lines, console->body.count};
}

static bool test(struct ws_console *console, const char *condition, bool *holds)
{
    if (!*condition)
        return ws_complain(console, "Argument required (a condition).");
    const char *truth = ws_evaluate_as(console, "bool", condition);
    *holds = truth && strcmp(truth, "true") == 0;
    return truth;
}

bool ws_do_if(struct ws_console *console, const char *operands)
{
    struct ws_script body = console->body;
    size_t middle = find_line(console, body, 0, "else");
    bool holds = false;
    return test(console, operands, &holds) &&
           perform_script(console, holds ? part_of(body, 0, middle) : part_of(body, middle + 1, body.count));
}

bool ws_do_while(struct ws_console *console, const char *operands)
{
    struct ws_script body = console->body;
    for (bool holds = true; holds && !is_cut_short(console);) {
        if (!test(console, operands, &holds) || (holds && !perform_script(console, body)))
            return false;
    }
    return true;
}

/* ---- What a point does when it is hit ---- */

bool ws_do_commands(struct ws_console *console, const char *operands)
{
    uint64_t number = console->client->points.count;
    if (*operands && !ws_read_count(console, operands, &number))
        return false;
    if (!ws_client_point(console->client, number))
        return ws_complain(console, "No breakpoint number %" PRIu64 ".", number);
    while (console->point_scripts.count < number)
        WS_VEC_PUSH(&console->point_scripts, (struct ws_script){0});
    console->point_scripts.items[number - 1] = kept_body(console);
    return true;
}

struct ws_script ws_script_of_point(const struct ws_console *console, uint32_t number)
{
    return number <= console->point_scripts.count ? console->point_scripts.items[number - 1]
                                                  : (struct ws_script){0};
}

static bool is_silent(struct ws_script script)
{
    return script.count && strcmp(script.lines[0], "silent") == 0;
}

bool ws_halt_is_silent(const struct ws_console *console)
{
    size_t silent = 0;
    WS_VEC_EACH (number, &console->client->halt.points)
        silent += is_silent(ws_script_of_point(console, *number));
    return silent && silent == console->client->halt.points.count;
}

/* As in gdb, a command that moves the program is a script's last. So this is a loop, and never nests. */
bool ws_perform_point_scripts(struct ws_console *console)
{
    const struct ws_reply *halt = &console->client->halt;
    bool has_succeeded = true;
    if (console->is_at_point)
        return true;
    console->is_at_point = true;
    while (console->has_moved && has_succeeded) {
        console->has_moved = false;
        for (size_t i = 0; !console->has_moved && has_succeeded && i < halt->points.count; i++) {
            struct ws_script script = ws_script_of_point(console, halt->points.items[i]);
            has_succeeded = perform_script(console, part_of(script, is_silent(script), script.count));
        }
    }
    console->is_at_point = console->has_moved = false;
    return has_succeeded;
}

/* ---- The user's own commands ---- */

struct ws_definition *ws_find_definition(const struct ws_console *console, const char *name)
{
    WS_VEC_EACH (definition, &console->definitions) {
        if (strcmp(definition->name, name) == 0)
            return definition;
    }
    return NULL;
}

bool ws_do_define(struct ws_console *console, const char *operands)
{
    const char *rest = operands, *name = ws_take_word(console, &rest), *path = "";
    if (!*name || *rest)
        return ws_complain(console, "Argument required (one word, the name of the command).");
    if (ws_find_command(console, &operands, &path) && strcmp(path, name) == 0)
        return ws_complain(console, "\"%s\" is a built-in command.", name);
    if (!ws_find_definition(console, name))
        WS_VEC_PUSH(&console->definitions,
                    (struct ws_definition){.name = ws_arena_strdup(&console->arena, name)});
    ws_find_definition(console, name)->script = kept_body(console);
    return true;
}

/* Puts in `$argc`, and `$arg0` to `$arg9`. NULL, having complained, if one is missing. */
static const char *with_arguments(struct ws_console *console, const char *line, const char *const *arguments,
                                  size_t count)
{
    const char *done = "";
    for (const char *mark; (mark = strstr(line, "$arg"));) {
        char which = mark[strlen("$arg")];
        bool is_digit = which >= '0' && which <= '9';
        if (is_digit && (size_t)(which - '0') >= count) {
            ws_complain(console, "Missing argument %c in user function.", which);
            return NULL;
        }
        const char *text = is_digit       ? arguments[which - '0']
                           : which == 'c' ? WS_PHRASE(console, "%zu", count)
                                          : "$arg";
        done = WS_PHRASE(console, "%s%.*s%s", done, (int)(mark - line), line, text);
        line = mark + strlen("$arg") + (is_digit || which == 'c');
    }
    return WS_PHRASE(console, "%s%s", done, line);
}

bool ws_perform_definition(struct ws_console *console, struct ws_script script, const char *operands)
{
    const char *arguments[MOST_ARGUMENTS],
        **lines = WS_ARENA_NEW(&console->scratch, const char *, script.count);
    size_t count = 0;
    for (size_t length; *operands; operands = ws_skip_spaces(operands + length)) {
        if (count == MOST_ARGUMENTS)
            return ws_complain(console, "A command of your own takes at most %d arguments.", MOST_ARGUMENTS);
        length = strcspn(operands, " \t");
        arguments[count++] = ws_arena_strndup(&console->scratch, operands, length);
    }
    for (size_t i = 0; i < script.count; i++) {
        if (!(lines[i] = with_arguments(console, script.lines[i], arguments, count)))
            return false;
    }
    return perform_script(console, (struct ws_script){lines, script.count});
}

/* Unlike gdb it goes on after a command that fails, as `--ex` does. Ctrl-C ends it. */
bool ws_do_source(struct ws_console *console, const char *operands)
{
    struct ws_text text = {0};
    if (!*operands)
        return ws_complain(console, "source command requires file name of file to source.");
    bool is_read = ws_read_text_file(operands, &text, &console->error) == WS_OK;
    for (char *rest = text.chars, *line; is_read && !is_cut_short(console) && (line = strsep(&rest, "\n"));)
        ws_console_perform(console, line);
    ws_text_free(&text);
    if (!ws_console_abandon_body(console))
        return is_read;
    return ws_complain(console, "\"%s\" lacks an `end`.", operands);
}
