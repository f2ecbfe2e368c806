/* What an entry matches. suppression_file.c reads and writes them. */
#include "tools/suppressions.h"

#include "tools/names.h"

/* Reformatting a line, or commenting on it, does not change it. */
static const char *essence(struct ws_arena *arena, const char *source)
{
    const char *comment = strstr(source, "//");
    return ws_without_spaces(arena, comment ? ws_arena_strndup(arena, source, comment - source) : source);
}

static bool name_fits(const char *pattern, const char *name)
{
    return !pattern || ws_name_matches(name ? name : "", pattern);
}

static bool source_fits(const char *wanted, const char *source)
{
    if (!wanted || !source)
        return !wanted;
    struct ws_arena arena = {0};
    bool fits = strcmp(essence(&arena, wanted), essence(&arena, source)) == 0;
    ws_arena_free(&arena);
    return fits;
}

static bool site_fits(const struct ws_suppression_site *wanted, struct ws_source_files *sources,
                      const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    return name_fits(wanted->function, frame.function) && name_fits(wanted->call, site->host_call.name) &&
           source_fits(wanted->source, ws_source_line(sources, frame.file, frame.line));
}

struct pairing {
    const struct ws_suppression *entry;
    const struct ws_finding *finding;
    struct ws_source_files *sources;
    uint32_t partners[WS_MAX_SUPPRESSION_SITES];
};

static bool is_taken(const struct pairing *pairing, uint32_t paired, uint32_t site)
{
    for (uint32_t i = 0; i < paired; i++) {
        if (pairing->partners[i] == site)
            return true;
    }
    return false;
}

/* Each of the entry's sites needs one of the finding's to itself. The order is free, because which access of
 * a race comes first depends on the schedule. */
static bool pair_the_rest(struct pairing *pairing, uint32_t paired)
{
    if (paired == pairing->entry->site_count)
        return true;
    for (uint32_t site = 0; site < pairing->finding->site_count; site++) {
        pairing->partners[paired] = site;
        if (!is_taken(pairing, paired, site) &&
            site_fits(&pairing->entry->sites[paired], pairing->sources, &pairing->finding->sites[site]) &&
            pair_the_rest(pairing, paired + 1))
            return true;
    }
    return false;
}

static bool covers(const struct ws_suppression *entry, struct ws_source_files *sources,
                   const struct ws_finding *finding)
{
    return entry->kind == finding->kind && name_fits(entry->cause, finding->cause) &&
           name_fits(entry->kernel, finding->kernel) &&
           pair_the_rest(&(struct pairing){.entry = entry, .finding = finding, .sources = sources}, 0);
}

bool ws_suppressions_cover(struct ws_suppressions *set, struct ws_source_files *sources,
                           const struct ws_finding *finding)
{
    bool is_covered = false;
    WS_VEC_EACH (entry, &set->all) {
        if (covers(entry, sources, finding))
            is_covered = entry->is_used = true;
    }
    return is_covered;
}

/* Without parameters and template arguments, which edits change. */
static const char *lasting_name(struct ws_arena *arena, const char *demangled)
{
    const char *name = demangled ? ws_name_parts(arena, demangled).qualified : NULL;
    return name && !*name ? demangled : name;
}

struct ws_suppression ws_suppression_for(struct ws_source_files *sources, const struct ws_finding *finding)
{
    /* The other sites only give context, such as where the memory was allocated. */
    uint32_t telling_sites = finding->kind == WS_KIND_RACE ? 2 : 1;
    struct ws_suppression entry = {
        .kind = finding->kind,
        .cause = finding->cause,
        .kernel = finding->site_count ? NULL : lasting_name(&sources->arena, finding->kernel),
        .site_count = WS_MIN(finding->site_count, telling_sites),
    };
    for (uint32_t i = 0; i < entry.site_count; i++) {
        struct ws_source_frame frame = ws_site_user_frame(&finding->sites[i]);
        entry.sites[i] = (struct ws_suppression_site){
            .function = frame.function ? lasting_name(&sources->arena, frame.function) : "*",
            .source = ws_source_line(sources, frame.file, frame.line),
            .call = finding->sites[i].host_call.name,
        };
    }
    return entry;
}

static uint64_t hash_optional(uint64_t hash, const char *text)
{
    return ws_hash_text(hash, text ? text : "");
}

uint64_t ws_suppression_hash(const struct ws_suppression *entry)
{
    struct ws_arena arena = {0};
    uint64_t hash = hash_optional(hash_optional(ws_hash_text(0, ws_kind_names[entry->kind]), entry->cause),
                                  entry->kernel);
    for (const struct ws_suppression_site *site = entry->sites; site < entry->sites + entry->site_count;
         site++) {
        uint64_t place = hash_optional(hash_optional(0, site->function), site->call);
        hash += hash_optional(place, site->source ? essence(&arena, site->source) : NULL); /* In any order. */
    }
    ws_arena_free(&arena);
    return hash;
}

void ws_suppressions_free(struct ws_suppressions *set)
{
    WS_VEC_FREE(&set->all);
    ws_arena_free(&set->arena);
}
