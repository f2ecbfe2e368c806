#include "tools/html/launches.h"

#include <math.h>

#include "tools/launch_groups.h"

enum { MOST_GROUPS = 200 };

/* A script has only doubles anyway. */
static void put_number(json_t *object, const char *name, double value)
{
    ws_json_put(object, name, json_real(isfinite(value) ? value : 0));
}

/* ---- Profiles ---- */

static json_t *counters_json(const struct ws_counters *counters)
{
    json_t *object = json_object(), *stalls = json_object();
#define COUNTER(name) put_number(object, #name, (double)counters->name);
    WS_COUNTERS(COUNTER)
#undef COUNTER
    for (unsigned i = 0; i < WS_STALL_COUNT; i++) {
        if (counters->stalls[i] > 0)
            put_number(stalls, ws_stall_terms[i].name, counters->stalls[i]);
    }
    ws_json_put(object, "stalls", stalls);
    put_number(object, "warp_cycles", ws_warp_cycles(counters));
    return object;
}

static json_t *line_json(const struct ws_profile_line *line)
{
    return json_pack("{so sI so so so}", "file", ws_json_text(line->file), "line", (json_int_t)line->line,
                     "ptx", ws_json_text(line->ptx_text), "advice", ws_json_text(line->advice), "counters",
                     counters_json(&line->counters));
}

static json_t *term_json(struct ws_term term)
{
    return json_pack("{ss ss}", "name", term.name, "phrase", term.phrase);
}

static json_t *terms_json(const struct ws_term *terms, size_t count, const double *shares)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *term = term_json(terms[i]);
        put_number(term, "amount", shares[i]);
        json_array_append_new(list, term);
    }
    return list;
}

static json_t *profile_json(const struct ws_launch_note *launch, struct ws_excerpts *excerpts)
{
    const struct ws_profile *profile = launch->profile;
    json_t *lines = json_array();
    for (const struct ws_profile_line *line = profile->lines; line < profile->lines + profile->line_count;
         line++) {
        ws_excerpts_want(excerpts, line->file, line->line);
        json_array_append_new(lines, line_json(line));
    }
    json_t *object =
        json_pack("{so so so so so so so so}", "bound", term_json(ws_bound_terms[profile->bound]), "limiter",
                  term_json(ws_limiter_terms[profile->limiter]), "register_origin",
                  term_json(ws_register_origin_terms[profile->register_origin]), "resources",
                  terms_json(ws_bound_terms, WS_RESOURCE_COUNT, profile->utilisation), "stalls",
                  terms_json(ws_stall_terms, WS_STALL_COUNT, profile->totals.stalls), "totals",
                  counters_json(&profile->totals), "advice", ws_json_text(profile->advice), "lines", lines);
    put_number(object, "launch", (double)launch->number);
    put_number(object, "cycles", (double)profile->cycles);
    put_number(object, "clock_khz", profile->clock_khz);
    put_number(object, "registers", profile->registers);
    put_number(object, "shared_bytes", profile->shared_bytes);
    put_number(object, "blocks_per_sm", profile->blocks_per_sm);
    put_number(object, "occupancy", profile->occupancy);
    put_number(object, "achieved_occupancy", profile->achieved_occupancy);
    put_number(object, "waves", profile->waves);
    return object;
}

/* ---- Groups ---- */

static json_t *group_json(const struct ws_launch_group *group, struct ws_excerpts *excerpts)
{
    const struct ws_launch_note *launch = group->slowest;
    json_t *object = json_pack("{so so so so?}", "kernel", ws_json_text(launch->kernel), "grid",
                               ws_json_dim3(launch->grid), "block", ws_json_dim3(launch->block), "profile",
                               launch->profile ? profile_json(launch, excerpts) : NULL);
    put_number(object, "launches", (double)group->launches);
    put_number(object, "unchecked", (double)group->unchecked);
    put_number(object, "cycles", (double)group->cycles);
    put_number(object, "warp_instructions", (double)group->warp_instructions);
    put_number(object, "thread_instructions", (double)group->thread_instructions);
    return object;
}

json_t *ws_launch_groups_json(const struct ws_results *results, struct ws_excerpts *excerpts)
{
    ws_launch_groups all = ws_group_launches(results);
    json_t *shown = json_array();
    double cycles = 0;
    WS_VEC_EACH (group, &all) {
        cycles += (double)group->cycles;
        if (json_array_size(shown) < MOST_GROUPS)
            json_array_append_new(shown, group_json(group, excerpts));
    }
    json_t *object = json_pack("{so sI}", "shown", shown, "count", (json_int_t)all.count);
    put_number(object, "cycles", cycles);
    WS_VEC_FREE(&all);
    return object;
}
