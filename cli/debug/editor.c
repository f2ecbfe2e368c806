#include "cli/debug/editor.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <unistd.h>
#include <wchar.h>

#include "base/file.h"

enum { HISTORY_LINES = 1000, MOST_OFFERS = 200, COLUMNS = 80 };

struct ws_editor {
    struct ws_console *console;
    struct ws_inferior *inferior;
    EditLine *line;
    History *history;
    const char *history_path; /* May be NULL. */
    struct ws_arena arena;
};

static struct ws_editor *editor_of(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *prompt(EditLine *line)
{
    return ws_console_prompt(editor_of(line)->console);
}

/* Signals arrive through a descriptor, so libedit's own read would not notice them. */
static int read_character(EditLine *line, wchar_t *character)
{
    mbstate_t state = {0};
    for (char byte;;) {
        fflush(stdout);
        if (!ws_inferior_await_input(editor_of(line)->inferior, STDIN_FILENO)) {
            errno = EINTR;
            return -1;
        }
        if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) != 1)
            return 0;
        size_t length = mbrtowc(character, &byte, 1, &state);
        if (length <= 1)
            return 1;
        if (length == (size_t)-1)
            state = (mbstate_t){0};
    }
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void show_offers(const ws_words *lines, const char *typed)
{
    const char *space = strrchr(typed, ' ');
    size_t skipped = space ? space + 1 - typed : 0, column = COLUMNS;
    struct ws_terminal out = ws_terminal_open(stdout);
    for (size_t i = 0; i < WS_MIN(lines->count, MOST_OFFERS); i++) {
        size_t width = strlen(lines->items[i] + skipped) + strlen("  ");
        bool fits = column + width < COLUMNS;
        ws_say(&out, WS_PLAIN, "%s%s", fits ? "  " : "\n", lines->items[i] + skipped);
        column = fits ? column + width : width;
    }
    ws_say(&out, WS_PLAIN, lines->count > MOST_OFFERS ? " ...\n" : "\n");
    ws_terminal_close(&out);
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    struct ws_arena arena = {0};
    const LineInfo *info = el_line(line);
    const char *typed = ws_arena_strndup(&arena, info->buffer, info->cursor - info->buffer);
    ws_words lines = ws_console_complete(editor_of(line)->console, typed, &arena);
    size_t known = strlen(typed),
           common = lines.count ? common_length(lines.items[0], *WS_VEC_LAST(&lines)) : 0;
    unsigned char result = lines.count ? CC_REDISPLAY : CC_ERROR;
    if (common > known)
        el_insertstr(line, ws_arena_strndup(&arena, lines.items[0] + known, common - known));
    else if (lines.count > 1)
        show_offers(&lines, typed);
    if (lines.count == 1 && !strchr(typed, ' '))
        el_insertstr(line, " ");
    WS_VEC_FREE(&lines);
    ws_arena_free(&arena);
    return result;
}

static const char *find_history(struct ws_arena *arena)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!(state && *state == '/') && !(home && *home == '/'))
        return NULL;
    char *path = state && *state == '/' ? ws_arena_printf(arena, "%s/warpsim/history", state)
                                        : ws_arena_printf(arena, "%s/.local/state/warpsim/history", home);
    ws_make_folders(path);
    return path;
}

static void set_up(struct ws_editor *editor)
{
    EditLine *line = editor->line;
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    editor->history_path = find_history(&editor->arena);
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, prompt);
    el_set(line, EL_HIST, history, editor->history);
    el_set(line, EL_SIGNAL, 1);
    el_wset(line, EL_GETCFN, read_character);
    el_set(line, EL_ADDFN, "complete", "Complete a command, a location or an expression", complete);
    el_set(line, EL_BIND, "^I", "complete", NULL);
    el_set(line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_source(line, NULL);
}

struct ws_editor *ws_editor_open(struct ws_console *console, struct ws_inferior *inferior)
{
    setlocale(LC_CTYPE, "");
    struct ws_editor *editor = WS_NEW(struct ws_editor);
    *editor = (struct ws_editor){.console = console,
                                 .inferior = inferior,
                                 .line = el_init("warpsim", stdin, stdout, stderr),
                                 .history = history_init()};
    if (!editor->line || !editor->history) {
        ws_editor_close(editor);
        return NULL;
    }
    set_up(editor);
    return editor;
}

void ws_editor_close(struct ws_editor *editor)
{
    HistEvent event;
    if (editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
    if (editor->line)
        el_end(editor->line);
    if (editor->history)
        history_end(editor->history);
    ws_arena_free(&editor->arena);
    free(editor);
}

const char *ws_editor_read(struct ws_editor *editor)
{
    const char *line;
    int count;
    el_resize(editor->line);
    editor->inferior->wants_interrupt = false;
    while (!(line = el_gets(editor->line, &count)) && editor->inferior->wants_interrupt &&
           !editor->inferior->fatal_signal) {
        editor->inferior->wants_interrupt = false;
        el_reset(editor->line);
        ws_console_abandon_body(editor->console);
        puts("Quit");
    }
    HistEvent event;
    if (!line)
        puts("quit");
    else if (line[strspn(line, " \t\n")])
        history(editor->history, &event, H_ENTER, line);
    return line;
}
