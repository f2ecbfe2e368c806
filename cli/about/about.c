#include "cli/about/about.h"

static bool is_word(const char *word, const char *wanted)
{
    return word && strcmp(word, wanted) == 0;
}

static bool asks_for_help(const char *word)
{
    return is_word(word, "--help") || is_word(word, "-h") || is_word(word, "help");
}

static int refuse(struct ws_terminal *terminal, const char *command, const char *word)
{
    struct ws_error error;
    ws_fail(&error, WS_BAD_INPUT, "`warpsim %s` does not take `%s`", command, word);
    ws_error_help(&error, "`warpsim --help` lists the commands");
    ws_say_error(terminal, &error);
    return WS_EXIT_CANNOT_RUN;
}

/* `words` start with `help` or `--help`. */
static int help(struct ws_text *out, const char *const *words, struct ws_terminal *terminal)
{
    const char *topic = words[1];
    if (!topic || asks_for_help(topic))
        ws_write_help(out, NULL);
    else if (is_word(topic, "--man"))
        ws_write_man_page(out);
    else if (is_word(topic, "--complete"))
        ws_write_completions(out, words + 2);
    else if (ws_command_named(topic))
        ws_write_help(out, ws_command_named(topic));
    else
        return refuse(terminal, words[0], topic);
    return EXIT_SUCCESS;
}

int ws_help(const char *const *words, struct ws_terminal *terminal)
{
    struct ws_text out = {0};
    int status = EXIT_SUCCESS;
    if (asks_for_help(words[0]))
        status = help(&out, words, terminal);
    else
        ws_write_help(&out, ws_command_named(words[0]));
    fputs(ws_text_chars(&out), stdout);
    ws_text_free(&out);
    return status;
}
