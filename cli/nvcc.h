/* Running nvcc, unless the cache holds what it would make. */
#ifndef WS_CLI_NVCC_H
#define WS_CLI_NVCC_H

#include "cli/options.h"
#include "tools/terminal.h"

struct ws_build {
    const char *output_name;
    ws_words sources;
    ws_words flags;          /* Those that the preprocessor needs too. */
    const char *mode;        /* Such as "-ptx"; NULL to link. */
    const char *source_text; /* If not NULL, this is compiled in place of the sources. */

    /* Results. The log is what nvcc said, now or when the output was built. */
    const char *output; /* NULL if nvcc failed. */
    struct ws_text log;
};

/* A source that does not compile is no error here: the build has a log and no output. */
enum ws_status ws_nvcc_build(struct ws_build *build, struct ws_terminal *terminal, struct ws_arena *arena,
                             struct ws_error *error);

void ws_build_free(struct ws_build *build);

#endif
