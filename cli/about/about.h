/* What warpsim says about itself: help, the man page, completion and `doctor`. */
#ifndef WS_CLI_ABOUT_ABOUT_H
#define WS_CLI_ABOUT_ABOUT_H

#include "cli/option_table.h"
#include "tools/terminal.h"

/* Performs a command line that parsed as WS_COMMAND_HELP. `words` follow the program's name, and end with
 * NULL. Returns the exit status. */
int ws_help(const char *const *words, struct ws_terminal *terminal);

/* Prints what is present. The exit status is a failure if something is missing that every run needs. */
int ws_doctor(void);

/* With no command, the overview. */
void ws_write_help(struct ws_text *out, const struct ws_command_row *command);
void ws_write_man_page(struct ws_text *out);

/* The last word is the unfinished one. The first line says what the shell should offer: `words`, `files`,
 * `folders` or `targets`, which are files and commands. The words follow, a line each, with a tab before any
 * summary. The scripts that read this are in packaging/. */
void ws_write_completions(struct ws_text *out, const char *const *words);

#endif
