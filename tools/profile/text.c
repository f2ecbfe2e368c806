#include <inttypes.h>

#include "tools/launch_groups.h"
#include "tools/profile/reports.h"

enum { MOST_KERNELS = 10, MOST_LINES = 24, QUOTE_WIDTH = 60 };

/* A line with less of a launch's time is shown only if it makes much of the traffic. */
static const double least_share = 0.01;

struct printer {
    struct ws_terminal *terminal;
    struct ws_source_files *sources;
    struct ws_arena arena;
};

static const char *with_commas(struct printer *printer, uint64_t number)
{
    return number < 1000 ? ws_arena_printf(&printer->arena, "%" PRIu64, number)
                         : ws_arena_printf(&printer->arena, "%s,%03u", with_commas(printer, number / 1000),
                                           (unsigned)(number % 1000));
}

static const char *size_text(struct printer *printer, uint64_t bytes)
{
    if (bytes < 1000)
        return ws_arena_printf(&printer->arena, "%" PRIu64 " bytes", bytes);
    return bytes < 1000000 ? ws_arena_printf(&printer->arena, "%.1f kB", (double)bytes / 1e3)
                           : ws_arena_printf(&printer->arena, "%.1f MB", (double)bytes / 1e6);
}

/* Each is empty if there is nothing to divide by. */
static const char *percentage(struct printer *printer, double part, double whole)
{
    return whole > 0 ? ws_arena_printf(&printer->arena, "%.0f%%", 100 * part / whole) : "";
}

static const char *average(struct printer *printer, uint64_t sum, uint64_t count)
{
    return count ? ws_arena_printf(&printer->arena, "%.1f", (double)sum / (double)count) : "";
}

static void say_time(struct printer *printer, const struct ws_launch_group *group)
{
    const struct ws_profile *profile = group->slowest->profile;
    ws_say(printer->terminal, WS_STRONG, "  %s cycles", with_commas(printer, profile->cycles));
    ws_say(printer->terminal, WS_PLAIN, " (%.1f us), bound by %s",
           ws_microseconds(profile, (double)profile->cycles), ws_bound_terms[profile->bound].phrase);
    if (profile->bound < WS_RESOURCE_COUNT)
        ws_say(printer->terminal, WS_PLAIN, " (%.0f%% busy)", 100 * profile->utilisation[profile->bound]);
    else if (profile->bound == WS_BOUND_LATENCY)
        ws_say(printer->terminal, WS_PLAIN, ": warps mostly wait for %s",
               ws_stall_terms[ws_worst_stall(&profile->totals)].phrase);
    ws_say(printer->terminal, WS_PLAIN, "\n");
    if (group->launches > 1)
        ws_say(printer->terminal, WS_PLAIN,
               "  the slowest of %" PRIu64 " such launches, which take %s cycles together\n", group->launches,
               with_commas(printer, group->cycles));
}

static void say_occupancy(struct printer *printer, const struct ws_profile *profile)
{
    ws_say(printer->terminal, WS_PLAIN,
           "  occupancy %.0f%% (%.0f%% achieved), limited by %s: %u block%s an SM, %.2f waves\n",
           100 * profile->occupancy, 100 * profile->achieved_occupancy,
           ws_limiter_terms[profile->limiter].phrase, profile->blocks_per_sm,
           ws_plural(profile->blocks_per_sm), profile->waves);
    ws_say(printer->terminal, WS_PLAIN, "  %u registers a thread (%s), %s bytes of shared memory a block\n",
           profile->registers, ws_register_origin_terms[profile->register_origin].phrase,
           with_commas(printer, profile->shared_bytes));
}

static void say_traffic(struct printer *printer, const struct ws_counters *totals)
{
    ws_say(printer->terminal, WS_PLAIN, "  sectors: %s loaded, %s stored",
           with_commas(printer, totals->load_sectors), with_commas(printer, totals->store_sectors));
    if (totals->atomic_sectors)
        ws_say(printer->terminal, WS_PLAIN, ", %s by atomics", with_commas(printer, totals->atomic_sectors));
    ws_say(printer->terminal, WS_PLAIN, "; DRAM: %s read, %s written\n",
           size_text(printer, totals->dram_read_bytes), size_text(printer, totals->dram_write_bytes));
}

#define ROW "  %6s %5s %13s %6s  %-14s %8s %5s %5s %10s  "

static void say_line(struct printer *printer, const struct ws_profile_line *line, double launch_cycles)
{
    const struct ws_counters *counts = &line->counters;
    enum ws_stall stall = ws_worst_stall(counts);
    const char *quote =
        line->file ? ws_source_line(printer->sources, line->file, line->line) : line->ptx_text;
    ws_say(printer->terminal, WS_PLAIN, ROW, ws_arena_printf(&printer->arena, "%u", line->line),
           percentage(printer, ws_warp_cycles(counts), launch_cycles),
           with_commas(printer, counts->warp_instructions),
           average(printer, counts->thread_instructions, counts->warp_instructions),
           counts->stalls[stall] >= 1 ? ws_stall_terms[stall].name : "",
           average(printer, counts->load_sectors + counts->store_sectors + counts->atomic_sectors,
                   counts->load_requests + counts->store_requests + counts->atomic_requests),
           percentage(printer, (double)counts->l1_hits, (double)counts->load_sectors),
           percentage(printer, (double)counts->l2_hits, (double)counts->l2_reads),
           counts->shared_requests ? with_commas(printer, counts->bank_conflicts) : "");
    ws_say(printer->terminal, WS_PLAIN, "%.*s%s\n", QUOTE_WIDTH, quote ? quote : "",
           quote && strlen(quote) > QUOTE_WIDTH ? "..." : "");
}

static bool is_worth_showing(const struct ws_profile *profile, const struct ws_profile_line *line)
{
    double cycles = ws_warp_cycles(&line->counters);
    const struct ws_counters *counts = &line->counters;
    uint32_t hotter = 0;
    for (uint32_t i = 0; i < profile->line_count && hotter < MOST_LINES; i++)
        hotter += ws_warp_cycles(&profile->lines[i].counters) > cycles;
    /* The wait for a load is counted where its value is used, which leaves the load's own line cool. */
    double traffic = (double)(counts->load_sectors + counts->store_sectors + counts->shared_wavefronts);
    double all_traffic = (double)(profile->totals.load_sectors + profile->totals.store_sectors +
                                  profile->totals.shared_wavefronts);
    return traffic > all_traffic / MOST_LINES ||
           (hotter < MOST_LINES && cycles >= least_share * ws_warp_cycles(&profile->totals));
}

static void say_lines(struct printer *printer, const struct ws_profile *profile)
{
    const char *heading = NULL;
    ws_say(printer->terminal, WS_BLUE, ROW "source\n", "line", "time", "instructions", "lanes", "main stall",
           "sectors", "L1", "L2", "conflicts");
    for (const struct ws_profile_line *line = profile->lines; line < profile->lines + profile->line_count;
         line++) {
        const char *file = line->file ? line->file : "the PTX";
        if (!is_worth_showing(profile, line))
            continue;
        if (!heading || strcmp(heading, file) != 0)
            ws_say(printer->terminal, WS_PLAIN, "  in %s:\n", heading = file);
        say_line(printer, line, ws_warp_cycles(&profile->totals));
    }
}

static void say_advice(struct printer *printer, const struct ws_profile *profile)
{
    for (const struct ws_profile_line *line = profile->lines; line < profile->lines + profile->line_count;
         line++) {
        if (!line->advice || !is_worth_showing(profile, line))
            continue;
        ws_say(printer->terminal, WS_GREEN, "  help: ");
        ws_say(printer->terminal, WS_PLAIN, "%s%s%u: %s\n", line->file ? line->file : "PTX line ",
               line->file ? ":" : "", line->line, line->advice);
    }
    if (!profile->advice)
        return;
    ws_say(printer->terminal, WS_GREEN, "  help: ");
    ws_say(printer->terminal, WS_PLAIN, "%s\n", profile->advice);
}

static void say_group(struct printer *printer, const struct ws_launch_group *group)
{
    const struct ws_launch_note *launch = group->slowest;
    ws_say(printer->terminal, WS_STRONG, "profile: `%s`", launch->kernel);
    ws_say(printer->terminal, WS_PLAIN, ", launch %" PRIu64 ", grid (%u,%u,%u), block (%u,%u,%u)\n",
           launch->number, launch->grid.x, launch->grid.y, launch->grid.z, launch->block.x, launch->block.y,
           launch->block.z);
    say_time(printer, group);
    say_occupancy(printer, launch->profile);
    say_traffic(printer, &launch->profile->totals);
    say_lines(printer, launch->profile);
    say_advice(printer, launch->profile);
    ws_say(printer->terminal, WS_PLAIN, "\n");
}

static void say_rest(struct printer *printer, const ws_launch_groups *all)
{
    uint64_t cycles = 0;
    for (size_t i = MOST_KERNELS; i < all->count; i++)
        cycles += all->items[i].cycles;
    if (cycles)
        ws_say(
            printer->terminal, WS_PLAIN,
            "warpsim: note: other launches take %s cycles; `--kernel` chooses among them, and `--report` has all\n",
            with_commas(printer, cycles));
}

void ws_say_profiles(struct ws_terminal *terminal, struct ws_results *results)
{
    if (!results->settings.is_profiled)
        return;
    struct printer printer = {.terminal = terminal, .sources = &results->sources};
    ws_launch_groups all = ws_group_launches(results);
    for (size_t i = 0; i < WS_MIN(all.count, MOST_KERNELS); i++) {
        if (all.items[i].slowest->profile)
            say_group(&printer, &all.items[i]);
    }
    say_rest(&printer, &all);
    WS_VEC_FREE(&all);
    ws_arena_free(&printer.arena);
}
