#include "cli/options.h"

#include "cli/fuzz/options.h"
#include "cli/option_table.h"
#include "cli/spelling.h"

struct parser {
    struct ws_options *options;
    const char *command;
    const char *const *next;
    struct ws_error *error;
};

enum ws_target ws_target_of(const char *word)
{
    static const char *const for_nvcc[] = {".cu", ".cpp", ".cc", ".cxx", ".c", ".o", ".a"};
    for (size_t i = 0; i < ARRAY_LEN(for_nvcc); i++) {
        if (ws_ends_with(word, for_nvcc[i]))
            return WS_TARGET_CUDA;
    }
    if (ws_ends_with(word, ".capsule"))
        return WS_TARGET_CAPSULE;
    return ws_ends_with(word, ".ptx") ? WS_TARGET_PTX : WS_TARGET_PROGRAM;
}

static enum ws_status suggest(struct ws_error *error, const struct ws_guess *guess)
{
    if (guess->best)
        return ws_error_help(error, "did you mean `%s`?", guess->best);
    return ws_error_help(error, "see `warpsim --help`");
}

/* "--name=VALUE" and "-IVALUE" carry their value. */
static const struct ws_option *find_option(const char *word, const char **value)
{
    for (const struct ws_option *option = ws_option_table; option->name; option++) {
        if (!ws_starts_with(word, option->name))
            continue;
        const char *rest = word + strlen(option->name);
        bool is_short = option->name[1] != '-';
        if (!*rest || *rest == '=' || is_short) {
            *value = *rest ? rest + !is_short : NULL;
            return option;
        }
    }
    return NULL;
}

bool ws_takes_target(enum ws_command command)
{
    return command == WS_COMMAND_RUN || command == WS_COMMAND_FUZZ || command == WS_COMMAND_DEBUG ||
           command == WS_COMMAND_CAPTURE || command == WS_COMMAND_COMPARE || command == WS_COMMAND_PROFILE;
}

static bool is_named(const struct ws_option *option, const char *name)
{
    return strcmp(option->name, name) == 0;
}

/* A profile of some blocks would mislead, and so would a capsule or a comparison that follows skipped work.
 */
static bool may_leave_out_work(const struct ws_option *option, enum ws_command command)
{
    if (command == WS_COMMAND_PROFILE)
        return !is_named(option, "--blocks");
    if (command == WS_COMMAND_CAPTURE || command == WS_COMMAND_COMPARE)
        return is_named(option, "--stop-after");
    return command == WS_COMMAND_RUN || command == WS_COMMAND_FUZZ;
}

bool ws_option_applies(const struct ws_option *option, enum ws_command command)
{
    /* The scopes that belong to one command. The others have 0 here, which takes no target. */
    static const enum ws_command owners[WS_SCOPE_COUNT] = {
        [WS_FOR_TRACE] = WS_COMMAND_RUN,       [WS_FOR_FUZZ] = WS_COMMAND_FUZZ,
        [WS_FOR_CAPTURE] = WS_COMMAND_CAPTURE, [WS_FOR_COMPARE] = WS_COMMAND_COMPARE,
        [WS_FOR_DEBUG] = WS_COMMAND_DEBUG,     [WS_FOR_PROFILE] = WS_COMMAND_PROFILE,
    };
    if (ws_takes_target(owners[option->scope]))
        return command == owners[option->scope];
    if (option->scope == WS_FOR_LARGE_WORK)
        return may_leave_out_work(option, command);
    if (ws_takes_target(command) || command == WS_COMMAND_HELP || is_named(option, "--help"))
        return true;
    if (command == WS_COMMAND_MERGE)
        return is_named(option, "--report") || is_named(option, "--fail-on");
    return command == WS_COMMAND_PARSE && is_named(option, "--device");
}

bool ws_option_is_offered(const struct ws_option *option, enum ws_command command)
{
    return ws_option_applies(option, command) &&
           !(command == WS_COMMAND_FUZZ && is_named(option, "--schedule"));
}

const struct ws_command_row *ws_command_named(const char *name)
{
    for (const struct ws_command_row *row = ws_command_table; row->name; row++) {
        if (strcmp(row->name, name) == 0)
            return row;
    }
    return NULL;
}

static enum ws_status unknown_option(struct parser *parser, const char *word)
{
    struct ws_guess guess = {.typed = ws_arena_strndup(&parser->options->arena, word, strcspn(word, "="))};
    ws_fail(parser->error, WS_BAD_INPUT, "unknown option `%s`", guess.typed);
    for (const struct ws_option *option = ws_option_table; option->name; option++) {
        if (option->name[1] == '-' && ws_option_is_offered(option, parser->options->command))
            ws_guess_offer(&guess, option->name);
    }
    if (!guess.best && parser->options->target == WS_TARGET_CUDA)
        return ws_error_help(parser->error,
                             "give it to nvcc with `--nvcc-flag %s`, or to the program after `--`", word);
    return suggest(parser->error, &guess);
}

static enum ws_status parse_option(struct parser *parser, const char *word)
{
    const char *value = NULL, *const *first = parser->next - 1;
    const struct ws_option *option = find_option(strcmp(word, "-h") == 0 ? "--help" : word, &value);
    if (!option)
        return unknown_option(parser, word);
    if (value && !option->value_name)
        return ws_fail(parser->error, WS_BAD_INPUT, "`%s` takes no value", option->name);
    if (!value && option->value_name && *parser->next)
        value = *parser->next++;
    if (option->value_name && !(value && *value))
        return ws_fail(parser->error, WS_BAD_INPUT, "`%s` needs a value: %s", option->name,
                       option->value_name);

    if (!ws_option_applies(option, parser->options->command))
        return ws_fail(parser->error, WS_BAD_INPUT, "`warpsim %s` does not take `%s`", parser->command,
                       option->name);
    if (!parser->options->first_given[option->scope])
        parser->options->first_given[option->scope] = option->name;
    ws_keep_for_replay(parser->options, option, first, parser->next);
    return option->apply(&(struct ws_option_use){parser->options, option, value, parser->error, NULL});
}

static void take_program_arguments(struct parser *parser)
{
    for (; *parser->next; parser->next++)
        WS_VEC_PUSH(&parser->options->arguments, *parser->next);
}

static enum ws_status parse_operand(struct parser *parser, const char *word)
{
    struct ws_options *options = parser->options;
    if (ws_takes_target(options->command) && options->target && options->target != ws_target_of(word)) {
        ws_fail(parser->error, WS_BAD_INPUT, "`%s` is no option, and no source like `%s`", word,
                options->files.items[0]);
        return ws_error_help(parser->error, options->target == WS_TARGET_CUDA
                                                ? "the program's own arguments follow `--`"
                                                : "a kernel's arguments are given with `--arg`");
    }
    WS_VEC_PUSH(&options->files, word);
    if (ws_takes_target(options->command))
        options->target = ws_target_of(word);
    if (options->target == WS_TARGET_PROGRAM)
        take_program_arguments(parser);
    return WS_OK;
}

/* After `--` come the target, if there was none yet, and the program's arguments. */
static void parse_after_options(struct parser *parser)
{
    struct ws_options *options = parser->options;
    if (options->command == WS_COMMAND_PARSE || !options->target) {
        while (*parser->next && (!options->target || options->target == ws_target_of(*parser->next)))
            parse_operand(parser, *parser->next++);
        parser->next += *parser->next && strcmp(*parser->next, "--") == 0;
    }
    take_program_arguments(parser);
}

static enum ws_status parse_command(struct parser *parser, const char *word)
{
    const struct ws_command_row *row = ws_command_named(word);
    if (row) {
        parser->options->command = row->command;
        return WS_OK;
    }
    struct ws_guess guess = {.typed = word};
    for (row = ws_command_table; row->name; row++)
        ws_guess_offer(&guess, row->name);
    ws_fail(parser->error, WS_BAD_INPUT, "unknown command `%s`", word);
    if (!guess.best)
        return ws_error_help(parser->error, "the command comes first, as in `warpsim run %s`", word);
    return suggest(parser->error, &guess);
}

enum ws_status ws_options_refuse_for_program(const struct ws_options *options, struct ws_error *error)
{
    const char *launch = options->first_given[WS_FOR_LAUNCH];
    if (!launch)
        return ws_refuse_idle_seed(options, error);
    ws_fail(error, WS_BAD_INPUT, "`%s` does not apply to a program, which makes its own launches", launch);
    return ws_error_help(error, "it applies to a bare kernel: a `.ptx` file, or a `.cu` file with no `main`");
}

enum ws_status ws_options_refuse_for_kernel(const struct ws_options *options, struct ws_error *error)
{
    const char *program_option = options->first_given[WS_FOR_PROGRAM];
    if (options->arguments.count) {
        ws_fail(error, WS_BAD_INPUT, "a bare kernel has no program to take `%s`",
                options->arguments.items[0]);
        return ws_error_help(error, "give options before `--`, and the kernel's arguments with `--arg`");
    }
    if (!program_option && options->settings.kernels.count < 2)
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "%s`%s` applies only to a program", program_option ? "" : "a second ",
            program_option ? program_option : "--kernel");
    return ws_error_help(error, "a bare kernel is launched once");
}

static enum ws_status check_target(const struct ws_options *options, struct ws_error *error)
{
    const char *cuda_option = options->first_given[WS_FOR_CUDA];
    if (cuda_option && options->target != WS_TARGET_CUDA)
        return ws_fail(error, WS_BAD_INPUT, "`%s` applies only to a `.cu` target", cuda_option);
    return options->target == WS_TARGET_PROGRAM ? ws_options_refuse_for_program(options, error) : WS_OK;
}

static bool has_work(const struct ws_options *options)
{
    return options->command != WS_COMMAND_HELP && options->command != WS_COMMAND_VERSION;
}

static enum ws_status parse_words(struct parser *parser)
{
    enum ws_status status = WS_OK;
    while (status == WS_OK && has_work(parser->options) && *parser->next) {
        const char *const *first = parser->next++, *word = *first;
        bool is_option = word[0] == '-' && strcmp(word, "--") != 0;
        if (strcmp(word, "--") == 0)
            parse_after_options(parser);
        else
            status = is_option ? parse_option(parser, word) : parse_operand(parser, word);
        if (!is_option)
            ws_keep_for_replay(parser->options, NULL, first, parser->next);
    }
    return status;
}

static enum ws_status check_operands(const struct ws_options *options, const char *command,
                                     struct ws_error *error)
{
    const ws_words *operands = options->files.count ? &options->files : &options->arguments;
    if (options->command == WS_COMMAND_DAP && operands->count)
        return ws_fail(error, WS_BAD_INPUT,
                       "`warpsim dap` takes its target from the editor's `launch` request");
    if (options->command == WS_COMMAND_DOCTOR && operands->count)
        return ws_fail(error, WS_BAD_INPUT, "`warpsim doctor` does not take `%s`", operands->items[0]);
    bool needs_files = ws_takes_target(options->command) || options->command == WS_COMMAND_MERGE ||
                       options->command == WS_COMMAND_PARSE;
    if (!needs_files || options->files.count)
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "`warpsim %s` needs something to %s", command, command);
    return ws_error_help(error, "name %s, or see `warpsim --help`",
                         options->command == WS_COMMAND_MERGE ? "the JSON report of each shard"
                                                              : "an executable or a `.ptx` file");
}

enum ws_status ws_options_parse(struct ws_options *options, const char *const *words, struct ws_error *error)
{
    *options = (struct ws_options){
        .settings.checks = WS_ALL_KINDS,
        .settings.gpu = *ws_default_gpu(),
        .fail_on = WS_SEVERITY_ERROR,
        .kernel = {.grid = {1, 1, 1}, .block = {1, 1, 1}},
        .fuzz = {.shard = 1, .shard_count = 1},
    };
    if (!words[0]) {
        ws_fail(error, WS_BAD_INPUT, "no command was given");
        return ws_error_help(error, "try `warpsim run ./app`, or see `warpsim --help`");
    }
    struct parser parser = {options, words[0], words + 1, error};
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "--version") == 0)
        return parse_option(&parser, words[0]);
    if (strcmp(words[0], "help") == 0)
        return WS_OK;
    if (parse_command(&parser, words[0]) != WS_OK || parse_words(&parser) != WS_OK)
        return error->status;
    if (check_operands(options, words[0], error) != WS_OK)
        return error->status;
    if (options->settings.converged_lines.count) /* Whatever `--checks` says. */
        options->settings.checks |= WS_KIND_BIT(WS_KIND_NOT_CONVERGED);
    if (!ws_takes_target(options->command))
        return WS_OK;
    return ws_settle_schedule(options, error) == WS_OK ? check_target(options, error) : error->status;
}

void ws_options_free(struct ws_options *options)
{
    struct ws_kernel_options *kernel = &options->kernel;
    ws_words *lists[] = {&options->reports,  &options->files,       &options->arguments, &options->nvcc_flags,
                         &kernel->instances, &kernel->symbols,      &kernel->arguments,  &kernel->prints,
                         &kernel->saves,     &options->suppressions};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        WS_VEC_FREE(lists[i]);
    WS_VEC_FREE(&options->fuzz.replay_words);
    WS_VEC_FREE(&options->debug.commands);
    WS_VEC_FREE(&options->settings.kernels);
    WS_VEC_FREE(&options->settings.trace_filters);
    WS_VEC_FREE(&options->settings.launches);
    WS_VEC_FREE(&options->settings.converged_lines);
    ws_arena_free(&options->arena);
}
