#include "check/race/report.h"

#include <inttypes.h>

#include "check/race/cluster.h"
#include "check/race/diagnosis.h"
#include "check/race/idiom.h"
#include "check/race/miss.h"

/* Of the races with one pair of lines, the first of the highest rank is shown: the repair for threads that
 * are closer together would not be enough. */
enum rank { RANK_NONE, RANK_WARNING, RANK_IN_WARP, RANK_IN_BLOCK, RANK_BETWEEN_BLOCKS };

struct ws_party ws_stamp_party(const struct ws_roster *roster, const struct ws_stamp *stamp, unsigned lane)
{
    const struct ws_accessor *accessor = ws_stamp_accessor(roster, stamp);
    return (struct ws_party){ws_stamp_task(roster, stamp),
                             accessor->form->kind != WS_READ,
                             accessor,
                             stamp->time,
                             stamp->by,
                             lane,
                             roster->blocks.items[stamp->by.block].home};
}

struct ws_race ws_race_at(const struct ws_visit *visit, unsigned lane, uint64_t offset)
{
    const struct ws_access *access = visit->access;
    struct ws_stamp stamp = {.time = visit->footprint.time,
                             .by = ws_footprint_maker(&visit->footprint, false)};
    return (struct ws_race){
        .sort = WS_RACE_PLAIN,
        .later = ws_stamp_party(&visit->checker->roster, &stamp, lane),
        .block = visit->block,
        .owner = access->allocation ? NULL : visit->owner,
        .allocation = access->allocation,
        .variable = access->allocation ? NULL : &visit->block->variables[access->shared_variable],
        .address = visit->region->address + offset,
    };
}

static uint64_t party_key(struct ws_race_checker *checker, const struct ws_party *party)
{
    if (!party->accessor) {
        struct ws_host_call call = checker->roster.tasks.items[party->task].call;
        return ws_hash_text(ws_call_site_key(call), call.name ? call.name : "");
    }
    return ws_source_facts(&checker->sources, party->accessor).place_key;
}

static uint64_t race_key(struct ws_race_checker *checker, const struct ws_race *race)
{
    uint64_t earlier = party_key(checker, &race->earlier);
    return ws_race_key(earlier, party_key(checker, &race->later));
}

static enum rank rank_of(const struct ws_race *race)
{
    if (race->sort >= WS_RACE_SAME_VALUE)
        return RANK_WARNING;
    if (!ws_race_is_in_one_block(race))
        return RANK_BETWEEN_BLOCKS;
    return ws_race_is_in_one_warp(race) ? RANK_IN_WARP : RANK_IN_BLOCK;
}

static const char *noun(const struct ws_roster *roster, const struct ws_party *party)
{
    enum ws_task_kind kind = roster->tasks.items[party->task].kind;
    if (kind == WS_TASK_ALLOCATE || kind == WS_TASK_FREE)
        return kind == WS_TASK_FREE ? "free" : "allocation";
    static const char *const nouns[2][WS_ATOMIC + 1] = {
        {[WS_READ] = "read", [WS_WRITE] = "write", [WS_ATOMIC] = "atomic"},
        {[WS_READ] = "asynchronous read",
         [WS_WRITE] = "asynchronous write",
         [WS_ATOMIC] = "asynchronous reduction"},
    };
    if (!party->accessor)
        return nouns[0][party->writes ? WS_WRITE : WS_READ];
    const struct ws_access_form *form = party->accessor->form;
    if (party->accessor->frees)
        return "`free`";
    if (form == &ws_start_form || form == &ws_exit_form)
        return form == &ws_start_form ? "block start" : "block exit";
    if (form->is_mbarrier && party->writes)
        return ws_insn_at(party->accessor->place)->opcode == PTX_OP_MBARRIER_INIT ? "`mbarrier.init`"
                                                                                  : "`mbarrier.inval`";
    return form->is_mbarrier ? "mbarrier operation" : nouns[form->engine != WS_ENGINE_THREAD][form->kind];
}

static const char *adjective(const struct ws_access_form *form)
{
    if (form->is_volatile)
        return "volatile ";
    if (form->scope == WS_SCOPE_BLOCK || form->scope == WS_SCOPE_CLUSTER)
        return form->scope == WS_SCOPE_BLOCK ? "block-scoped " : "cluster-scoped ";
    return form->scope == WS_SCOPE_DEVICE && form->kind != WS_ATOMIC ? "atomic " : "";
}

static struct ws_site party_site(const struct ws_roster *roster, const struct ws_party *party,
                                 struct ws_arena *arena)
{
    const struct ws_task_entry *task = &roster->tasks.items[party->task];
    if (!party->accessor)
        return (struct ws_site){.what = noun(roster, party), .launch = WS_NO_LAUNCH, .host_call = task->call};

    const struct ws_access_form *form = party->accessor->form;
    struct ws_site site = ws_place_site(party->accessor->place, arena);
    site.what = party->accessor->frees ? "`free` called"
                                       : ws_arena_printf(arena, "%u-byte %s%s", form->size, adjective(form),
                                                         noun(roster, party));
    if (form->is_bulk || form == &ws_start_form || form == &ws_exit_form)
        site.what = noun(roster, party);
    site.launch = (int64_t)task->launch_number;
    site.block = ws_dim3_at(task->grid, roster->blocks.items[party->by.block].index);
    site.thread = ws_dim3_at(task->block, party->by.warp * WS_WARP_SIZE + party->lane);
    return site;
}

static const char *space_name(const struct ws_allocation *allocation)
{
    return allocation ? ws_memory_kind_name(allocation->kind) : "shared";
}

/* 0 if it has none. */
static uint64_t own_element_size(const struct ws_party *party)
{
    const struct ws_access_form *form = party->accessor ? party->accessor->form : NULL;
    if (!form || form == &ws_start_form || form == &ws_exit_form)
        return 0;
    return party->accessor->is_ordinary || form->is_mbarrier ? form->element_size : 0;
}

/* PTX gives an array no element type, so its index counts elements of the size that was accessed. */
static uint64_t element_size(const struct ws_race *race)
{
    uint64_t a = own_element_size(&race->earlier), b = own_element_size(&race->later);
    return a && b ? WS_MIN(a, b) : WS_MAX(a, b);
}

static const char *location_name(const struct ws_race *race, struct ws_arena *arena)
{
    const struct ws_allocation *allocation = race->allocation;
    const char *name = allocation ? allocation->name : race->variable->name, *space = space_name(allocation);
    uint64_t offset = race->address - (allocation ? allocation->address : race->variable->address);
    uint64_t size = allocation ? allocation->size : race->variable->size;
    if (!name)
        return ws_arena_printf(arena, "byte %" PRIu64 " of a %s allocation of %" PRIu64 " byte%s", offset,
                               space, size, ws_plural(size));
    uint64_t element = element_size(race);
    if (!element && race->earlier.accessor && race->later.accessor)
        return ws_arena_printf(arena, "byte %" PRIu64 " of %s `%s`", offset, space, name);
    element = WS_MAX(element, 1);
    if (size <= element)
        return ws_arena_printf(arena, "%s `%s`", space, name);
    return ws_arena_printf(arena, "%s `%s[%" PRIu64 "]`", space, name, offset / element);
}

/* Inside one function the two read best in the order of the code, whichever ran first. */
static bool later_leads(const struct ws_race *race)
{
    const struct ws_accessor *earlier = race->earlier.accessor, *later = race->later.accessor;
    return ws_race_is_in_one_block(race) && earlier->place.context == later->place.context &&
           later->place.pc < earlier->place.pc;
}

static void add_sites(struct ws_finding *finding, const struct ws_roster *roster, const struct ws_race *race,
                      const struct ws_party *const parties[2], struct ws_arena *arena)
{
    finding->sites = WS_ARENA_NEW(arena, struct ws_site, 3);
    for (unsigned i = 0; i < 2; i++)
        finding->sites[finding->site_count++] = party_site(roster, parties[i], arena);
    if (race->allocation && race->allocation->allocated_by.name && !race->allocation->is_variable) {
        finding->sites[finding->site_count++] = (struct ws_site){
            .what = "allocated", .launch = WS_NO_LAUNCH, .host_call = race->allocation->allocated_by};
    }
}

static void name_launch(struct ws_finding *finding, const struct ws_roster *roster,
                        const struct ws_race *race, struct ws_arena *arena)
{
    const struct ws_party *party = race->later.accessor ? &race->later : &race->earlier;
    const struct ws_task_entry *task = &roster->tasks.items[party->task];
    finding->launch = party->accessor ? (int64_t)task->launch_number : WS_NO_LAUNCH;
    finding->kernel = party->accessor ? ws_arena_strdup(arena, task->kernel_name) : NULL;
}

static void add_finding(struct ws_race_checker *checker, const struct ws_race *race, uint64_t key,
                        uint64_t count)
{
    struct ws_arena *arena = &checker->findings->arena;
    unsigned earlier = later_leads(race);
    const struct ws_party *parties[2];
    parties[earlier] = &race->earlier;
    parties[!earlier] = &race->later;

    struct ws_finding finding = {
        .key = key,
        .kind = WS_KIND_RACE,
        .severity = rank_of(race) == RANK_WARNING ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
        .message = ws_arena_printf(arena, "%s (1) and %s (2) of %s are not ordered",
                                   noun(&checker->roster, parties[0]), noun(&checker->roster, parties[1]),
                                   location_name(race, arena)),
        .count = count,
        .address = race->address,
    };
    name_launch(&finding, &checker->roster, race, arena);
    add_sites(&finding, &checker->roster, race, parties, arena);
    ws_diagnose(checker, race, earlier, &finding);
    ws_add_miss_note(checker, &finding);
    ws_findings_add(checker->findings, &finding);
}

static bool has_speculative_read(struct ws_race_checker *checker, const struct ws_race *race)
{
    const struct ws_accessor *reader = race->earlier.writes ? race->later.accessor : race->earlier.accessor;
    return reader && ws_source_facts(&checker->sources, reader).may_be_speculative;
}

void ws_report_race(struct ws_race_checker *checker, const struct ws_race *found)
{
    if (ws_is_library_idiom(checker, found))
        return;
    struct ws_race race = *found;
    if (has_speculative_read(checker, &race))
        race.sort = WS_RACE_SPECULATIVE;

    uint64_t key = race_key(checker, &race), *rank = ws_map_at(&checker->rank_by_key, key);
    struct ws_finding *finding = ws_findings_find(checker->findings, key);
    if (finding && rank_of(&race) <= *rank) {
        finding->count++;
        return;
    }
    *rank = rank_of(&race);
    add_finding(checker, &race, key, finding ? finding->count + 1 : 1);
}
