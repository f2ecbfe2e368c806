/* The fast checker and the oracle see the same random programs, and must agree after every event on which
 * bytes have raced. WARPSIM_RACE_SEEDS sets how many programs there are. */
#include <inttypes.h>
#include <stdio.h>

#include "check/race/checker.h"
#include "check/race/lifetime.h"
#include "check/race/release.h"
#include "check/race/report.h"
#include "tests/check/generator.h"
#include "tests/harness.h"

enum { DEFAULT_SEEDS = 1500, EVENTS_PER_SWEEP = 37 };

struct comparison {
    struct test *t;
    uint64_t seed, events;
    struct players players;
    WS_VEC(struct ws_race) reported; /* During this event. */
    size_t races_seen;               /* Of the oracle's. */
    struct ws_map racy_bytes;
    bool has_failed;
};

static struct comparison *current;

/* The linker sends the checker's calls here: the events have no PTX to report, and no values. */
void __wrap_ws_report_race(struct ws_race_checker *checker, const struct ws_race *race);
void __wrap_ws_access_value(const struct ws_access *access, unsigned lane, uint8_t *value);

void __wrap_ws_report_race(struct ws_race_checker *checker, const struct ws_race *race)
{
    (void)checker;
    WS_VEC_PUSH(&current->reported, *race);
}

void __wrap_ws_access_value(const struct ws_access *access, unsigned lane, uint8_t *value)
{
    memset(value, (int)lane % 2, access->form->size);
}

static uint64_t byte_key(bool is_shared, unsigned block, uint64_t address)
{
    return is_shared ? (uint64_t)block << 16 | address : address;
}

static uint64_t oracle_byte(const struct oracle_race *race)
{
    return byte_key(race->later.is_shared, race->later.block, race->address);
}

static bool is_party(const struct players *players, const struct ws_party *party,
                     const struct oracle_access *access)
{
    if (party->task + players->earlier_tasks != access->task || party->writes != access->writes)
        return false;
    return !party->accessor || (party->accessor->form == access->form &&
                                party->by.block + players->earlier_blocks == access->block &&
                                party->by.warp * WS_WARP_SIZE + party->lane == access->thread);
}

/* A report names only the first byte that two elements share, or that a transfer shares with another. */
static bool tells_of(const struct comparison *comparison, const struct ws_race *report,
                     const struct oracle_race *race)
{
    return is_party(&comparison->players, &report->earlier, &race->earlier) &&
           is_party(&comparison->players, &report->later, &race->later) &&
           !report->allocation == race->later.is_shared;
}

static void disagree(struct comparison *comparison, const char *what, uint64_t address)
{
    if (!comparison->has_failed)
        test_fail(comparison->t, __FILE__, __LINE__, "seed %" PRIu64 ", event %" PRIu64 ": %s at %#" PRIx64,
                  comparison->seed, comparison->events, what, address);
    comparison->has_failed = true;
}

/* Once a byte has raced, the checker keeps less of its history, so only its first report must be exact. */
static void check_is_true(struct comparison *comparison, const struct ws_race *report)
{
    const struct oracle_results *results = oracle_results(comparison->players.oracle);
    for (size_t i = comparison->races_seen; i < results->races.count; i++) {
        const struct oracle_race *race = &results->races.items[i];
        if (race->address == report->address && tells_of(comparison, report, race)) {
            ws_map_at(&comparison->racy_bytes, oracle_byte(race));
            return;
        }
    }
    unsigned block = report->later.by.block + comparison->players.earlier_blocks;
    if (!ws_map_find(&comparison->racy_bytes, byte_key(!report->allocation, block, report->address)))
        disagree(comparison, "false alarm", report->address);
}

/* A transfer has several rows, and a report may name any. */
static bool may_touch(const struct oracle_access *access, uint64_t address)
{
    return !access->form || address - access->address < access->size;
}

static bool is_reported(const struct comparison *comparison, const struct oracle_race *race)
{
    WS_VEC_EACH (report, &comparison->reported) {
        if (tells_of(comparison, report, race) && may_touch(&race->earlier, report->address) &&
            may_touch(&race->later, report->address))
            return true;
    }
    return false;
}

static void check_none_missed(struct comparison *comparison)
{
    const struct oracle_results *results = oracle_results(comparison->players.oracle);
    for (size_t i = comparison->races_seen; i < results->races.count; i++) {
        const struct oracle_race *race = &results->races.items[i];
        if (!ws_map_find(&comparison->racy_bytes, oracle_byte(race)) && is_reported(comparison, race))
            ws_map_at(&comparison->racy_bytes, oracle_byte(race));
    }
    for (size_t i = comparison->races_seen; i < results->races.count; i++) {
        const struct oracle_race *race = &results->races.items[i];
        if (!race->is_relayed && !ws_map_find(&comparison->racy_bytes, oracle_byte(race)))
            disagree(comparison, "missed race", race->address);
    }
    comparison->races_seen = results->races.count;
}

/* These programs are too small to make the checker sweep by itself. */
static void sweep(struct ws_race_checker *checker)
{
    ws_lifetimes_mark(checker);
    ws_releases_mark(checker);
    ws_knowledge_sweep(&checker->knowledge);
}

static void after_event(void *listener)
{
    struct comparison *comparison = listener;
    WS_VEC_EACH (report, &comparison->reported)
        check_is_true(comparison, report);
    check_none_missed(comparison);
    comparison->reported.count = 0;
    if (++comparison->events % EVENTS_PER_SWEEP == 0)
        sweep(comparison->players.checker);
}

struct totals {
    uint64_t events, racy, acquiring, observing;
};

static void compare_on(struct test *t, uint64_t seed, struct totals *totals)
{
    struct comparison comparison = {.t = t, .seed = seed};
    comparison.players =
        (struct players){ws_race_checker_create(NULL), oracle_create(), after_event, &comparison, 0, 0};
    current = &comparison;
    play_random_program(&comparison.players, seed);
    current = NULL;

    const struct oracle_results *results = oracle_results(comparison.players.oracle);
    totals->events += comparison.events;
    totals->racy += results->races.count > 0;
    totals->acquiring += results->acquired > 0;
    totals->observing += results->observed > 0;
    ws_race_observer.on_detach(comparison.players.checker);
    oracle_observer.on_detach(comparison.players.oracle);
    WS_VEC_FREE(&comparison.reported);
    ws_map_free(&comparison.racy_bytes);
}

static void test_agrees_with_oracle(struct test *t)
{
    const char *wanted = getenv("WARPSIM_RACE_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : DEFAULT_SEEDS;
    struct totals totals = {0};
    for (uint64_t seed = 0; seed < seeds; seed++)
        compare_on(t, seed, &totals);
    printf("%" PRIu64 " programs, %" PRIu64 " events; %" PRIu64 " race, %" PRIu64
           " order blocks by acquiring, %" PRIu64 " by observing\n",
           seeds, totals.events, totals.racy, totals.acquiring, totals.observing);

    CHECK(t, "many programs race", totals.racy > seeds / 4);
    CHECK(t, "many do not", totals.racy < seeds - seeds / 4);
    CHECK(t, "many order blocks by acquiring", totals.acquiring > seeds / 10);
    CHECK(t, "some order blocks by observing", totals.observing > seeds / 20);
}

TEST_MAIN(TEST_CASE(test_agrees_with_oracle))
