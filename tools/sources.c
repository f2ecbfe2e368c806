#include "tools/sources.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"

enum { LONGEST_QUOTE = 200 };

/* The PTX chooses the path, and a device or a pipe could block for ever. */
static bool is_regular_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static const char *beside(struct ws_arena *arena, const char *neighbour, const char *path)
{
    return ws_arena_printf(arena, "%.*s%s", (int)(basename(neighbour) - neighbour), neighbour, path);
}

const char *ws_path_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return ws_starts_with(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

bool ws_path_ends_with(const char *path, const char *end)
{
    size_t rest = strlen(path) - strlen(end);
    return ws_ends_with(path, end) && (rest == 0 || *end == '/' || path[rest - 1] == '/');
}

const char *ws_source_path(struct ws_source_files *sources, const char *path, const char *ptx_file)
{
    if (!path)
        return NULL;
    if (path[0] != '/' && ptx_file && is_regular_file(beside(&sources->arena, ptx_file, path)))
        path = beside(&sources->arena, ptx_file, path);
    char here[PATH_MAX], real[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return path;
    const char *full = realpath(path, real) ? real : path;
    const char *relative = ws_path_under(here, full);
    if (relative)
        return ws_arena_strdup(&sources->arena, relative);
    /* nvcc names its headers as "bin/../targets/...", which reads better resolved. */
    return path[0] == '/' && strstr(path, "/../") ? ws_arena_strdup(&sources->arena, full) : path;
}

void ws_source_supply(struct ws_source_files *sources, const char *path, const char *text)
{
    *ws_map_at_name(&sources->contents, ws_arena_strdup(&sources->arena, path)) = (uintptr_t)text;
}

const char *ws_source_text(struct ws_source_files *sources, const char *path)
{
    const uint64_t *known = ws_map_find_name(&sources->contents, path);
    if (known)
        return (const char *)(uintptr_t)*known;
    struct ws_text text = {0};
    struct ws_error unreadable;
    if (is_regular_file(path))
        ws_read_text_file(path, &text, &unreadable);
    const char *content = ws_arena_strdup(&sources->arena, ws_text_chars(&text));
    ws_text_free(&text);
    ws_source_supply(sources, path, content);
    return content;
}

const char *ws_source_line(struct ws_source_files *sources, const char *path, uint32_t line)
{
    const char *start = path && line ? ws_source_text(sources, path) : NULL;
    for (; start && line > 1; line--) {
        start = strchr(start, '\n');
        start = start ? start + 1 : NULL;
    }
    if (!start)
        return NULL;
    start += strspn(start, " \t");
    size_t length = strcspn(start, "\n");
    while (length && isspace((uint8_t)start[length - 1]))
        length--;
    if (length > LONGEST_QUOTE)
        return ws_arena_printf(&sources->arena, "%.*s...", LONGEST_QUOTE, start);
    return length ? ws_arena_strndup(&sources->arena, start, length) : NULL;
}

struct ws_source_frame ws_site_user_frame(const struct ws_site *site)
{
    return site->user_frame < site->frame_count ? site->frames[site->user_frame]
                                                : (struct ws_source_frame){0};
}

void ws_sources_free(struct ws_source_files *sources)
{
    ws_map_free(&sources->contents);
    ws_arena_free(&sources->arena);
}
