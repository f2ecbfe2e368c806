#include "tools/repository.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "tools/sources.h"

/* The nearest folder at or above the path that has a `.git`, or NULL. */
static const char *root_above(struct ws_arena *arena, const char *path)
{
    char *folder = ws_arena_strdup(arena, path);
    for (char *slash; access(ws_arena_printf(arena, "%s/.git", folder), F_OK) != 0; *slash = '\0') {
        if (!(slash = strrchr(folder, '/')))
            return NULL;
    }
    return folder;
}

const char *ws_repository_path(struct ws_arena *arena, const char *path)
{
    char here[PATH_MAX], real[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return path;
    if (realpath(path, real))
        path = ws_arena_strdup(arena, real);
    else if (path[0] != '/')
        path = ws_arena_printf(arena, "%s/%s", here, path);
    /* A build folder, where tests run, often lies outside the repository. */
    const char *roots[] = {root_above(arena, here), root_above(arena, path), here};
    for (size_t i = 0; i < ARRAY_LEN(roots); i++) {
        const char *rest = roots[i] ? ws_path_under(roots[i], path) : NULL;
        if (rest)
            return rest;
    }
    return path;
}
