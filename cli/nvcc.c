#include "cli/nvcc.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/cache.h"

struct nvcc {
    const char *path;
    struct ws_build *build;
    struct ws_arena *arena;
    struct ws_cache_entry entry;
};

static const char *find_nvcc(struct ws_arena *arena, struct ws_error *error)
{
    const char *path = ws_find_program(arena, "nvcc");
    if (!path) {
        ws_fail(error, WS_BAD_INPUT, "a `.cu` target needs nvcc, which is not on the PATH");
        ws_error_help(error, "add the CUDA toolkit's `bin` folder to PATH; it needs no GPU and no driver");
    }
    return path;
}

static uint64_t hash_program(uint64_t hash, const char *path)
{
    struct stat info;
    if (!path || stat(path, &info) != 0)
        return hash;
    hash = ws_hash_mix(ws_hash_text(hash, path), info.st_size);
    return ws_hash_mix(ws_hash_mix(hash, info.st_mtim.tv_sec), info.st_mtim.tv_nsec);
}

static uint64_t hash_words(uint64_t hash, const ws_words *words)
{
    WS_VEC_EACH (word, words)
        hash = ws_hash_text(hash, *word);
    return ws_hash_mix(hash, words->count);
}

static uint64_t hash_optional(uint64_t hash, const char *text)
{
    return ws_hash_text(hash, text ? text : "");
}

/* Everything but the content of files that decides what nvcc makes. */
static uint64_t hash_command(const struct nvcc *nvcc)
{
    static const char *const variables[] = {"NVCC_APPEND_FLAGS",  "NVCC_PREPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                                            "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};
    const struct ws_build *build = nvcc->build;
    char here[PATH_MAX];
    uint64_t hash = hash_program(hash_program(0, nvcc->path), ws_find_program(nvcc->arena, "gcc"));
    hash = hash_words(hash_words(hash, &build->sources), &build->flags);
    hash = hash_optional(hash_optional(hash, build->mode), build->source_text);
    for (size_t i = 0; i < ARRAY_LEN(variables); i++)
        hash = hash_optional(hash, getenv(variables[i]));
    return hash_optional(hash, getcwd(here, sizeof here));
}

/* Through a pipe, so that a full disk does not hide what nvcc says of it. Returns whether it succeeded. */
static bool spawn_into_log(const char *const *words, struct ws_text *log)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int failure = posix_spawn(&child, words[0], &files, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);

    char chunk[1 << 12];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0;)
        ws_text_append(log, chunk, size);
    close(ends[0]);
    if (failure)
        ws_text_printf(log, "cannot run `%s`: %s\n", words[0], strerror(failure));
    else
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0;
}

/* Its messages replace the build's log. Returns whether it succeeded. */
static bool run_nvcc(const struct nvcc *nvcc, const char *mode, const char *const *sources, size_t count,
                     const char *output)
{
    ws_words words = {0};
    WS_VEC_PUSH(&words, nvcc->path);
    if (mode)
        WS_VEC_PUSH(&words, mode);
    for (size_t i = 0; i < count; i++)
        WS_VEC_PUSH(&words, sources[i]);
    WS_VEC_EACH (flag, &nvcc->build->flags)
        WS_VEC_PUSH(&words, *flag);
    WS_VEC_PUSH(&words, "-o");
    WS_VEC_PUSH(&words, output);
    WS_VEC_PUSH(&words, NULL);
    ws_text_free(&nvcc->build->log);
    bool has_succeeded = spawn_into_log(words.items, &nvcc->build->log);
    WS_VEC_FREE(&words);
    return has_succeeded;
}

/* The rule is "TARGET : FILE FILE ...", with a backslash before a space in a name and at a line's end. */
static void list_prerequisites(struct ws_text *list, const char *rule)
{
    const char *next = strchr(rule, ':');
    struct ws_text name = {0};
    while (next && *next++) {
        bool is_escaped = *next == '\\' && next[1] && strchr(" #\n", next[1]);
        next += is_escaped;
        if (*next && *next != '\n' && (is_escaped || !isspace((uint8_t)*next))) {
            ws_text_append(&name, next, 1);
        } else if (name.length) {
            ws_cache_list_file(list, name.chars);
            name.length = 0;
        }
    }
    ws_text_free(&name);
}

static bool list_source(const struct nvcc *nvcc, const char *source, struct ws_text *list)
{
    ws_cache_list_file(list, source);
    if (ws_ends_with(source, ".o") || ws_ends_with(source, ".a"))
        return true;
    const char *rule_path = ws_arena_printf(nvcc->arena, "%s/.rule", nvcc->entry.folder);
    struct ws_text rule = {0};
    struct ws_error unreadable;
    bool listed =
        run_nvcc(nvcc, "-M", &source, 1, rule_path) && ws_read_file(rule_path, &rule, &unreadable) == WS_OK;
    list_prerequisites(list, ws_text_chars(&rule));
    ws_text_free(&rule);
    return listed;
}

/* Archives that `-l` may find in a `-L` folder, and flags that name files. */
static void list_linked_files(const struct nvcc *nvcc, struct ws_text *list)
{
    const ws_words *flags = &nvcc->build->flags;
    WS_VEC_EACH (flag, flags) {
        if (**flag != '-')
            ws_cache_list_file(list, *flag);
        WS_VEC_EACH (folder, flags) {
            if (ws_starts_with(*flag, "-l") && ws_starts_with(*folder, "-L"))
                ws_cache_list_file(list, ws_arena_printf(nvcc->arena, "%s/lib%s.a", *folder + 2, *flag + 2));
        }
    }
}

/* The inputs are listed first, so that an edit during the build makes the entry stale. */
static enum ws_status rebuild(const struct nvcc *nvcc, const char *output, struct ws_error *error)
{
    struct ws_build *build = nvcc->build;
    const char *const *sources = build->sources.items;
    size_t count = build->sources.count;
    const char *generated = ws_arena_printf(nvcc->arena, "%s/instantiate.cu", nvcc->entry.folder);
    if (build->source_text) {
        if (ws_write_file(generated, build->source_text, strlen(build->source_text), error) != WS_OK)
            return error->status;
        sources = &generated;
        count = 1;
    }
    struct ws_text list = {0};
    bool built = true;
    for (size_t i = 0; built && i < count; i++)
        built = list_source(nvcc, sources[i], &list);
    list_linked_files(nvcc, &list);
    unlink(output); /* An earlier run may still be executing it. */
    built = built && run_nvcc(nvcc, build->mode, sources, count, output) && access(output, R_OK) == 0;
    build->output = built ? output : NULL;
    enum ws_status status = ws_cache_commit(&nvcc->entry, built ? &list : NULL, &build->log, error);
    ws_text_free(&list);
    return status;
}

enum ws_status ws_nvcc_build(struct ws_build *build, struct ws_terminal *terminal, struct ws_arena *arena,
                             struct ws_error *error)
{
    struct nvcc nvcc = {.path = find_nvcc(arena, error), .build = build, .arena = arena};
    if (!nvcc.path || ws_cache_open(&nvcc.entry, hash_command(&nvcc), arena, error) != WS_OK)
        return error->status;
    build->output = ws_arena_printf(arena, "%s/%s", nvcc.entry.folder, build->output_name);

    enum ws_status status = WS_OK;
    if (!ws_cache_is_fresh(&nvcc.entry) || access(build->output, R_OK) != 0) {
        ws_terminal_status(terminal, "compiling %s", build->sources.items[0]);
        status = rebuild(&nvcc, build->output, error);
        ws_terminal_flush(terminal);
    } else {
        struct ws_error no_log;
        ws_read_file(nvcc.entry.log_path, &build->log, &no_log);
    }
    ws_cache_close(&nvcc.entry);
    return status;
}

void ws_build_free(struct ws_build *build)
{
    WS_VEC_FREE(&build->sources);
    WS_VEC_FREE(&build->flags);
    ws_text_free(&build->log);
}
