/* A bare kernel's arguments and variables on the device, and getting them back. */
#ifndef WS_CLI_BARE_BUFFERS_H
#define WS_CLI_BARE_BUFFERS_H

#include "cli/bare/value.h"
#include "cli/options.h"
#include "sim/device.h"

struct ws_buffer {
    const char *label; /* What `--print` takes: "1", "0.2" for a field of a struct, or a variable's name. */
    const char *title; /* "argument 1" */
    struct ws_number_array array;
    struct ws_allocation *allocation;
    uint64_t offset; /* Of the array in it. */
};

struct ws_buffers {
    struct ws_device *device;
    struct ws_program *program;
    struct ws_value_parser parser; /* Its arena and its error serve everything here. */
    WS_VEC(struct ws_buffer) all;
};

const char *ws_buffer_title(struct ws_arena *arena, const char *label);

/* Queues the copies that fill the buffers, and returns the launch's parameters, or NULL on an error. */
const void *ws_bind_arguments(struct ws_buffers *buffers, const struct ptx_function *kernel,
                              const ws_words *arguments);
/* From "NAME=VALUE". */
enum ws_status ws_bind_symbol(struct ws_buffers *buffers, const char *assignment);

/* A variable that was not filled counts too, with the type that the PTX gives it. A label may end in
 * another type, as in "1:f32" or "1:f32[16]". */
enum ws_status ws_find_buffer(struct ws_buffers *buffers, const char *label, struct ws_buffer *buffer);

#endif
