/* Standard input, kept so that every run reads the same.
 *
 * A file is opened again for each runner. Anything else reaches the first run through a process that copies
 * it, so a pipe that never closes holds nothing up, and later runs get as much as had come by then. */
#ifndef WS_CLI_FUZZ_INPUT_H
#define WS_CLI_FUZZ_INPUT_H

#include <sys/types.h>

#include "base/error.h"

struct ws_kept_input {
    int file;
    off_t start;
    pid_t copier; /* 0 if there is none. */
};

/* These go round the first run. The second is due after an error too. */
enum ws_status ws_input_record(struct ws_kept_input *input, struct ws_error *error);
void ws_input_stop_recording(struct ws_kept_input *input);

/* A descriptor with a position of its own, or -1 with errno set. */
int ws_input_open(const struct ws_kept_input *input);

void ws_input_close(struct ws_kept_input *input);

#endif
