/* Every option and command, once. The parser, `--help`, the man page and completion read these tables. */
#ifndef WS_CLI_OPTION_TABLE_H
#define WS_CLI_OPTION_TABLE_H

#include "cli/options.h"

/* One option on the command line. */
struct ws_option_use {
    struct ws_options *options;
    const struct ws_option *option;
    const char *value;
    struct ws_error *error;
    ws_words *choices; /* Unless it is NULL, `ws_option_choose` adds the names that it passes over. */
};

struct ws_option {
    const char *name;
    const char *value_name; /* NULL if it takes no value. */
    enum ws_option_scope scope;
    enum ws_status (*apply)(const struct ws_option_use *use);
    const char *summary;
};

struct ws_command_row {
    const char *name;
    enum ws_command command;
    const char *operands, *summary;
};

/* Each ends with a row that has no name. */
extern const struct ws_option ws_option_table[];
extern const struct ws_command_row ws_command_table[];

/* For an option's `apply`. The second sets `*index` to the position of the word among the names. */
enum ws_status ws_option_refuse(const struct ws_option_use *use, const char *wanted);
enum ws_status ws_option_choose(const struct ws_option_use *use, const char *word, const char *const *names,
                                size_t count, uint32_t *index);

/* NULL if there is none. */
const struct ws_command_row *ws_command_named(const char *name);

bool ws_option_applies(const struct ws_option *option, enum ws_command command);
/* Whether help and completion show it. One may apply only so that its refusal can say more. */
bool ws_option_is_offered(const struct ws_option *option, enum ws_command command);

/* What an operand is, by its name. */
enum ws_target ws_target_of(const char *word);

#endif
