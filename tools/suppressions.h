/* Known findings, in the file format that docs/formats.md describes. Users keep these files, so what
 * version 1 matches never changes. A zeroed struct is an empty set. */
#ifndef WS_TOOLS_SUPPRESSIONS_H
#define WS_TOOLS_SUPPRESSIONS_H

#include "base/error.h"
#include "tools/sources.h"

enum { WS_MAX_SUPPRESSION_SITES = 4 };

/* A member that is NULL matches anything. */
struct ws_suppression {
    enum ws_kind kind;
    const char *cause, *kernel;
    struct ws_suppression_site {
        const char *function, *source, *call;
    } sites[WS_MAX_SUPPRESSION_SITES];
    uint32_t site_count;

    const char *file;
    uint32_t line;
    bool is_used;
};

struct ws_suppressions {
    WS_VEC(struct ws_suppression) all;
    struct ws_arena arena;
};

/* Adds the entries of a file's text. */
enum ws_status ws_suppressions_parse(struct ws_suppressions *set, const char *file,
                                     const struct ws_text *text, struct ws_error *error);

/* Whether any entry covers the finding. Marks each that does as used. */
bool ws_suppressions_cover(struct ws_suppressions *set, struct ws_source_files *sources,
                           const struct ws_finding *finding);

/* The narrowest entry that covers the finding and survives edits to other lines. It lives as long as
 * `sources`. */
struct ws_suppression ws_suppression_for(struct ws_source_files *sources, const struct ws_finding *finding);

/* Equal for entries that match the same findings. It is stored by users too, as SARIF's fingerprint. */
uint64_t ws_suppression_hash(const struct ws_suppression *entry);

/* These append to a file's text. The first makes it ready for entries. */
void ws_suppression_file_begin(struct ws_text *text);
void ws_suppression_write(const struct ws_suppression *entry, const char *comment, struct ws_text *text);

void ws_suppressions_free(struct ws_suppressions *set);

#endif
