/* `.cu` targets: which nvcc commands turn them into a program or into PTX. */
#ifndef WS_CLI_COMPILE_H
#define WS_CLI_COMPILE_H

#include "cli/options.h"
#include "tools/terminal.h"

struct ws_compiler {
    const struct ws_options *options;
    struct ws_terminal *terminal; /* For nvcc's messages. */
    struct ws_arena *arena;       /* For the paths that are returned. */
    struct ws_error *error;
};

/* Leaves `*program` NULL, with no error, if the sources have no `main`. */
enum ws_status ws_compile_program(const struct ws_compiler *compiler, const char **program);

/* Adds a PTX file for each source. */
enum ws_status ws_compile_ptx(const struct ws_compiler *compiler, ws_words *ptx_files);

#endif
