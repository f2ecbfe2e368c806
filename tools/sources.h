/* The user's source files, as reports name and quote them. A zeroed struct is ready for use. */
#ifndef WS_TOOLS_SOURCES_H
#define WS_TOOLS_SOURCES_H

#include "base/finding.h"

struct ws_source_files {
    struct ws_arena arena;
    struct ws_map contents; /* By path. */
};

/* The rest of the path, or NULL if it is not under the folder. */
const char *ws_path_under(const char *folder, const char *path);
/* In whole components. */
bool ws_path_ends_with(const char *path, const char *end);

/* The path to show: relative to the current folder if it lies under it. A relative path is looked for beside
 * the PTX file that names it first. `ptx_file` may be NULL, and a NULL path stays NULL. */
const char *ws_source_path(struct ws_source_files *sources, const char *path, const char *ptx_file);

/* Takes this text, which is borrowed, for the file at a path that is shown, whatever is there. */
void ws_source_supply(struct ws_source_files *sources, const char *path, const char *text);

/* Empty if the file cannot be read. */
const char *ws_source_text(struct ws_source_files *sources, const char *path);

/* Without its indentation, and cut if it is very long. NULL if there is no such line. */
const char *ws_source_line(struct ws_source_files *sources, const char *path, uint32_t line);

/* The frame in the user's code, or one that is all NULL and 0. */
struct ws_source_frame ws_site_user_frame(const struct ws_site *site);

void ws_sources_free(struct ws_source_files *sources);

#endif
