/* Where files lie in the user's repository. */
#ifndef WS_TOOLS_REPOSITORY_H
#define WS_TOOLS_REPOSITORY_H

#include "base/arena.h"

/* The path from the first of these that the file lies under: the root of the current folder's Git repository,
 * that of its own, and the current folder. Failing all three, an absolute path. */
const char *ws_repository_path(struct ws_arena *arena, const char *path);

#endif
