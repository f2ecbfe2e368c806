#include "cli/explain.h"

#include "cli/spelling.h"
#include "tools/explanations.h"

enum { NAME_COLUMNS = 19 };

static void list_topics(struct ws_arena *arena)
{
    struct ws_explanation topic;
    for (size_t position = 0; ws_next_explanation(arena, &position, &topic);)
        printf("%-*s %s\n", NAME_COLUMNS, topic.name, topic.summary);
}

static void refuse_topic(struct ws_terminal *terminal, struct ws_arena *arena, const char *name)
{
    struct ws_guess guess = {.typed = name};
    struct ws_explanation topic;
    for (size_t position = 0; ws_next_explanation(arena, &position, &topic);)
        ws_guess_offer(&guess, topic.name);
    struct ws_error error;
    ws_fail(&error, WS_BAD_INPUT, "there is no explanation of `%s`", name);
    if (guess.best)
        ws_error_help(&error, "did you mean `%s`?", guess.best);
    else
        ws_error_help(&error, "`warpsim explain` alone lists the topics");
    ws_say_error(terminal, &error);
}

int ws_explain(const struct ws_options *options, struct ws_terminal *terminal)
{
    struct ws_arena arena = {0};
    int status = EXIT_SUCCESS;
    if (!options->files.count)
        list_topics(&arena);
    WS_VEC_EACH (name, &options->files) {
        struct ws_explanation topic = ws_explanation_of(&arena, *name);
        if (topic.name) {
            printf("%s%s", name == options->files.items ? "" : "\n", topic.text);
        } else {
            refuse_topic(terminal, &arena, *name);
            status = WS_EXIT_CANNOT_RUN;
        }
    }
    ws_arena_free(&arena);
    return status;
}
