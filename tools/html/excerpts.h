/* The source text that a page carries: short files whole, and of long ones, the lines around those it names.
 */
#ifndef WS_TOOLS_HTML_EXCERPTS_H
#define WS_TOOLS_HTML_EXCERPTS_H

#include "tools/json.h"
#include "tools/sources.h"

/* A zeroed struct wants nothing. */
struct ws_excerpts {
    WS_VEC(struct ws_excerpt) files;
    struct ws_map by_path;
};

/* The path is borrowed, and may be NULL. */
void ws_excerpts_want(struct ws_excerpts *excerpts, const char *path, uint32_t line);
/* Its line in the user's code, or else in the PTX. */
void ws_excerpts_want_site(struct ws_excerpts *excerpts, const struct ws_site *site);

/* Each file that can be read, with its `path` and its `lines` as pairs of a number and a text. Frees the
 * excerpts. */
json_t *ws_excerpts_take(struct ws_excerpts *excerpts, struct ws_source_files *sources);

#endif
