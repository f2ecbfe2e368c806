/* The command line as plain data. Its strings point into argv, or into its own arena. */
#ifndef WS_CLI_OPTIONS_H
#define WS_CLI_OPTIONS_H

#include "sim/schedule.h"
#include "tools/message.h"

typedef WS_VEC(const char *) ws_words;

enum ws_command {
    WS_COMMAND_HELP,
    WS_COMMAND_VERSION,
    WS_COMMAND_RUN,
    WS_COMMAND_FUZZ,
    WS_COMMAND_CAPTURE,
    WS_COMMAND_COMPARE,
    WS_COMMAND_DEBUG,
    WS_COMMAND_PROFILE,
    WS_COMMAND_DAP,
    WS_COMMAND_MERGE,
    WS_COMMAND_PARSE,
    WS_COMMAND_EXPLAIN,
    WS_COMMAND_DOCTOR
};
enum ws_target { WS_TARGET_NONE, WS_TARGET_PROGRAM, WS_TARGET_CUDA, WS_TARGET_PTX, WS_TARGET_CAPSULE };

/* Which targets an option applies to. */
enum ws_option_scope {
    WS_FOR_ANY,
    WS_FOR_PROGRAM,
    WS_FOR_CUDA,
    WS_FOR_LARGE_WORK,
    WS_FOR_TRACE,
    WS_FOR_LAUNCH, /* Describes a bare kernel's launch, so a `.cu` target is taken as one. */
    WS_FOR_FUZZ,
    WS_FOR_CAPTURE,
    WS_FOR_COMPARE,
    WS_FOR_DEBUG,
    WS_FOR_PROFILE,
    WS_SCOPE_COUNT
};

struct ws_kernel_options {
    const char *name;
    ws_words instances;
    struct ws_dim3 grid, block;
    bool has_block;
    uint32_t shared_bytes;
    bool cooperative;
    uint64_t seed; /* Also that of the schedules. */
    ws_words arguments, symbols, prints, saves;
};

#define WS_MOST_SCHEDULES UINT64_C(1000000000000)

/* Which schedules to follow. */
struct ws_fuzz_options {
    const char *token;
    enum ws_policy_id policy;
    enum { WS_MEMORY_IS_MIXED, WS_MEMORY_IS_COHERENT, WS_MEMORY_IS_WEAK } memory; /* Mixed unless given. */
    bool has_policy, has_seed, has_reconvergence;
    bool is_plain;         /* It is `run`, under the plain schedule. */
    ws_words replay_words; /* What of the command line a replay needs. */

    /* Of a campaign. Each is 0 unless given, but for the shard, which is 1 of 1. */
    uint64_t schedules, jobs;
    double seconds, tolerance;
    uint32_t shard, shard_count;
    bool is_exhaustive;
};

struct ws_capture_options {
    const char *folder;     /* NULL unless given. */
    uint64_t most_capsules; /* 0 unless given. */
    bool is_on_gpu, has_all_memory;
};

struct ws_client;

struct ws_debug_options {
    ws_words commands; /* To run first. */
    bool is_batch, is_quiet;
    /* Takes the place of the prompt, unless it is NULL. It returns when the user is done. */
    void (*front_end)(struct ws_client *client, void *context);
    void *context;
};

struct ws_compare_options {
    const char *record, *against; /* Paths, or NULL. */
    unsigned allowed;             /* A bit for each cause. */
    uint64_t gpu_seconds;         /* 0 unless given. */
};

struct ws_options {
    enum ws_command command;
    struct ws_settings settings;
    ws_words reports, suppressions;
    const char *new_suppressions; /* The file to add to, or NULL. */
    enum ws_severity fail_on;
    bool allow_no_launches, has_device;
    const char *trace_file; /* NULL for standard error. */
    bool has_trace_format;
    const char *timeline_file; /* NULL unless given. */

    enum ws_target target;
    ws_words files;     /* The sources, the PTX, the program alone, or the topics to explain. */
    ws_words arguments; /* The program's own. */
    ws_words nvcc_flags;
    struct ws_kernel_options kernel;
    struct ws_fuzz_options fuzz;
    struct ws_capture_options capture;
    struct ws_compare_options compare;
    struct ws_debug_options debug;

    const char *first_given[WS_SCOPE_COUNT]; /* The name of an option of each scope, or NULL. */
    struct ws_arena arena;
};

/* `words` follow the program's name and end with NULL. Free the options after an error too. */
enum ws_status ws_options_parse(struct ws_options *options, const char *const *words, struct ws_error *error);

bool ws_takes_target(enum ws_command command);

/* Fails if an option was given that only a bare kernel takes. */
enum ws_status ws_options_refuse_for_program(const struct ws_options *options, struct ws_error *error);

/* And the other way round. */
enum ws_status ws_options_refuse_for_kernel(const struct ws_options *options, struct ws_error *error);

void ws_options_free(struct ws_options *options);

#endif
