/* Shell completion. The shells only pass the words on, so they never fall behind the option table. */
#include "cli/about/about.h"
#include "tools/explanations.h"

struct completion {
    struct ws_text *out;
    const struct ws_command_row *command;
    const char *typed;
    int kept; /* So much of it stays as it is: the earlier items of a list. */
};

static void offer(const struct completion *completion, const char *word, const char *summary)
{
    if (ws_starts_with(word, completion->typed + completion->kept))
        ws_text_printf(completion->out, "%.*s%s%s%s\n", completion->kept, completion->typed, word,
                       summary ? "\t" : "", summary ? summary : "");
}

static void begin(const struct completion *completion, const char *sort)
{
    ws_text_printf(completion->out, "%s\n", sort);
}

static void offer_commands(const struct completion *completion)
{
    begin(completion, "words");
    for (const struct ws_command_row *row = ws_command_table; row->name; row++) {
        offer(completion, row->name, row->summary);
    }
}

static void offer_options(const struct completion *completion)
{
    begin(completion, "words");
    for (const struct ws_option *option = ws_option_table; option->name; option++) {
        if (ws_option_is_offered(option, completion->command->command))
            offer(completion, option->name, option->summary);
    }
}

static void offer_topics(const struct completion *completion)
{
    struct ws_arena arena = {0};
    struct ws_explanation topic;
    begin(completion, "words");
    for (size_t position = 0; ws_next_explanation(&arena, &position, &topic);)
        offer(completion, topic.name, topic.summary);
    ws_arena_free(&arena);
}

/* An option knows its own names, which may depend on the command. It tells them as it refuses another. */
static void offer_choices(const struct completion *completion, const struct ws_option *option)
{
    struct ws_options scratch = {.command = completion->command->command};
    struct ws_error refusal;
    ws_words choices = {0};
    option->apply(&(struct ws_option_use){&scratch, option, "?", &refusal, &choices});
    WS_VEC_EACH (choice, &choices)
        offer(completion, *choice, NULL);
    WS_VEC_FREE(&choices);
    ws_options_free(&scratch);
}

static void offer_values(struct completion completion, const struct ws_option *option)
{
    bool is_device = strcmp(option->name, "--device") == 0;
    if (strcmp(option->value_name, "FOLDER") == 0) {
        begin(&completion, "folders");
    } else if (ws_starts_with(option->value_name, "FILE") || (is_device && strpbrk(completion.typed, "./"))) {
        begin(&completion, "files");
    } else {
        const char *comma = ws_ends_with(option->value_name, ",...") ? strrchr(completion.typed, ',') : NULL;
        completion.kept = comma ? (int)(comma + 1 - completion.typed) : 0;
        begin(&completion, "words");
        for (const struct ws_gpu_file *file = ws_gpu_files; is_device && file->name; file++)
            offer(&completion, file->name, NULL);
        offer_choices(&completion, option);
    }
}

/* NULL unless the first `length` characters name an option of the command that takes a value. */
static const struct ws_option *option_with_value(const struct completion *completion, const char *word,
                                                 size_t length)
{
    for (const struct ws_option *option = ws_option_table; option->name; option++) {
        if (strlen(option->name) == length && strncmp(option->name, word, length) == 0)
            return option->value_name && ws_option_applies(option, completion->command->command) ? option
                                                                                                 : NULL;
    }
    return NULL;
}

static void complete_dashed(struct completion completion)
{
    size_t length = strcspn(completion.typed, "=");
    const struct ws_option *option = option_with_value(&completion, completion.typed, length);
    if (option && completion.typed[length]) {
        completion.typed += length + 1;
        offer_values(completion, option);
    } else {
        offer_options(&completion);
    }
}

/* `words` lie between the command and `last`, the unfinished one. */
static void complete_in_command(struct completion completion, const char *const *words,
                                const char *const *last)
{
    bool takes_target = ws_takes_target(completion.command->command);
    bool takes_options = true, has_operand = false;
    for (; words < last; words++) {
        if (!takes_options || **words != '-') {
            has_operand = true;
            takes_options &= !takes_target || ws_target_of(*words) != WS_TARGET_PROGRAM;
            continue;
        }
        takes_options = strcmp(*words, "--") != 0;
        const struct ws_option *option = option_with_value(&completion, *words, strlen(*words));
        if (option && ++words == last) {
            offer_values(completion, option);
            return;
        }
    }
    if (takes_options && *completion.typed == '-')
        complete_dashed(completion);
    else if (completion.command->command == WS_COMMAND_EXPLAIN)
        offer_topics(&completion);
    else if (!*completion.command->operands)
        begin(&completion, "words");
    else
        begin(&completion, takes_target && !has_operand ? "targets" : "files");
}

void ws_write_completions(struct ws_text *out, const char *const *words)
{
    const char *const *last = words;
    while (*last && last[1])
        last++;
    struct completion completion = {.out = out, .typed = *last ? *last : ""};
    if (last == words) {
        offer_commands(&completion);
        offer(&completion, "--help", "list the commands");
        offer(&completion, "--version", "print the version");
    } else if (last == words + 1 && strcmp(words[0], "help") == 0) {
        offer_commands(&completion);
    } else if ((completion.command = ws_command_named(words[0]))) {
        complete_in_command(completion, words + 1, last);
    } else {
        begin(&completion, "words");
    }
}
