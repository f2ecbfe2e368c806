#include "cli/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { HASH_DIGITS = 16 };

enum ws_status ws_cache_open(struct ws_cache_entry *entry, uint64_t key, struct ws_arena *arena,
                             struct ws_error *error)
{
    const char *root = ws_cache_folder(arena);
    entry->folder = ws_arena_printf(arena, "%s/%016" PRIx64, root, key);
    entry->list_path = ws_arena_printf(arena, "%s/.inputs", entry->folder);
    entry->log_path = ws_arena_printf(arena, "%s/.log", entry->folder);
    char *lock_path = ws_arena_printf(arena, "%s/.lock", entry->folder);
    ws_make_folders(lock_path);
    entry->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (entry->lock < 0) {
        ws_fail(error, WS_BAD_INPUT, "cannot keep builds in `%s`: %s", root, strerror(errno));
        return ws_error_help(error, "set WARPSIM_CACHE to a folder that you can write");
    }
    flock(entry->lock, LOCK_EX);
    return WS_OK;
}

/* By content: a checkout or an editor may change a file and keep its size and time. */
static uint64_t hash_file(const char *path)
{
    struct stat info;
    struct ws_text content = {0};
    struct ws_error unreadable;
    uint64_t hash = 0;
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && ws_read_file(path, &content, &unreadable) == WS_OK)
        hash = ws_hash_bytes(0, content.chars, content.length);
    ws_text_free(&content);
    return hash;
}

void ws_cache_list_file(struct ws_text *list, const char *path)
{
    ws_text_printf(list, "%0*" PRIx64 " %s\n", HASH_DIGITS, hash_file(path), path);
}

bool ws_cache_is_fresh(const struct ws_cache_entry *entry)
{
    struct ws_text list = {0};
    struct ws_error unreadable;
    bool is_fresh = ws_read_file(entry->list_path, &list, &unreadable) == WS_OK && list.length;
    char *rest = list.chars;
    for (const char *line; is_fresh && (line = strsep(&rest, "\n")) && *line;)
        is_fresh =
            strlen(line) > HASH_DIGITS && strtoull(line, NULL, 16) == hash_file(line + HASH_DIGITS + 1);
    ws_text_free(&list);
    if (!is_fresh)
        unlink(entry->list_path);
    return is_fresh;
}

enum ws_status ws_cache_commit(const struct ws_cache_entry *entry, const struct ws_text *list,
                               const struct ws_text *log, struct ws_error *error)
{
    if (ws_write_file(entry->log_path, log->chars, log->length, error) == WS_OK &&
        (!list || ws_write_file(entry->list_path, list->chars, list->length, error) == WS_OK))
        return WS_OK;
    return ws_error_help(error, "make room, or set WARPSIM_CACHE to a folder on another disk");
}

void ws_cache_close(struct ws_cache_entry *entry)
{
    close(entry->lock);
}
