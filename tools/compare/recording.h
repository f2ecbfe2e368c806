/* A GPU's answers, by the key of the question. A zeroed struct is an
 * empty recording. */
#ifndef WS_TOOLS_COMPARE_RECORDING_H
#define WS_TOOLS_COMPARE_RECORDING_H

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "tools/compare/wire.h"

struct ws_recorded_answer {
    uint64_t key, index; /* Into `packed`. */
};

struct ws_gpu_recording {
    const char *gpu_name;
    WS_VEC(struct ws_recorded_answer) answers;
    WS_VEC(struct ws_bytes) packed; /* Equal answers are kept once. */
    struct ws_map by_key, by_content;
    struct ws_arena arena;
};

void ws_recording_add(struct ws_gpu_recording *recording, uint64_t key, const struct ws_text *answer);
/* Replaces the text. Returns false if there is no such answer. */
bool ws_recording_find(const struct ws_gpu_recording *recording, uint64_t key, struct ws_text *answer);

/* The file appears whole or not at all. */
enum ws_status ws_recording_save(const struct ws_gpu_recording *recording, const char *path,
                                 struct ws_error *error);
/* Free the recording after an error too. */
enum ws_status ws_recording_load(struct ws_gpu_recording *recording, const char *path,
                                 struct ws_error *error);
void ws_recording_free(struct ws_gpu_recording *recording);

#endif
