/* What nvcc built, kept between runs.
 *
 * An entry is a folder named by a hash of the command, and holds the output with a list of every file that
 * went into it and that file's hash. There is one entry for a command, so edits replace it. */
#ifndef WS_CLI_CACHE_H
#define WS_CLI_CACHE_H

#include "cli/options.h"

struct ws_cache_entry {
    const char *folder;
    const char *list_path, *log_path;
    int lock; /* Held while the entry is open, so that parallel runs build it once. */
};

enum ws_status ws_cache_open(struct ws_cache_entry *entry, uint64_t key, struct ws_arena *arena,
                             struct ws_error *error);

/* Whether it has a list, and every file on it is unchanged. If not, the list is removed. */
bool ws_cache_is_fresh(const struct ws_cache_entry *entry);

/* Adds a file to a list, as it is now. A file that is missing counts as changed once it appears. */
void ws_cache_list_file(struct ws_text *list, const char *path);
/* The list is NULL after a build that failed. Its log is still written, which shows whether the disk is full.
 */
enum ws_status ws_cache_commit(const struct ws_cache_entry *entry, const struct ws_text *list,
                               const struct ws_text *log, struct ws_error *error);

void ws_cache_close(struct ws_cache_entry *entry);

#endif
