/* The launches of a page, by kernel and shape. */
#ifndef WS_TOOLS_HTML_LAUNCHES_H
#define WS_TOOLS_HTML_LAUNCHES_H

#include "tools/html/excerpts.h"
#include "tools/results.h"

/* The groups that did the most work, each with the profile of its longest launch, if there is one. */
json_t *ws_launch_groups_json(const struct ws_results *results, struct ws_excerpts *excerpts);

#endif
