/* The limits of the history and of the buffers. The rules are tested through litmus tests. */
#include "memory/caches.h"
#include "tests/harness.h"

static const struct ws_agent writer = {.sm = 0}, stranger = {.block = 1, .sm = 1};

static struct ws_patch word_at(uint64_t sector)
{
    return (struct ws_patch){sector * WS_SECTOR_BYTES, 0xf};
}

static unsigned count_writes(struct ws_caches *caches, struct ws_patch patch)
{
    unsigned count = 0;
    for (const struct ws_write *write = NULL; (write = ws_history_find(&caches->history, patch, write));)
        count++;
    return count;
}

static void test_the_oldest_writes_are_forgotten(struct test *t)
{
    struct ws_caches *caches = ws_caches_create(2);
    enum { WRITES = 3 * WS_HISTORY_WRITES, KEPT = WS_HISTORY_WRITES - 1 };
    for (uint64_t sector = 0; sector < WRITES; sector++)
        ws_caches_write(caches, &writer, word_at(sector), NULL);
    unsigned wrong = 0;
    for (uint64_t sector = 0; sector < WRITES; sector++)
        wrong += count_writes(caches, word_at(sector)) != (sector >= WRITES - KEPT);
    CHECK_EQ(t, "sectors with the wrong history", wrong, 0);
    ws_caches_flush(caches);
    CHECK_EQ(t, "after a flush", count_writes(caches, word_at(WRITES - 1)), 0);
    ws_caches_destroy(caches);
}

static void test_a_busy_sector_keeps_its_latest(struct test *t)
{
    struct ws_caches *caches = ws_caches_create(2);
    const struct ws_write *last = NULL;
    ws_caches_write(caches, &writer, word_at(1), NULL);
    for (unsigned i = 0; i < 100; i++)
        last = ws_caches_write(caches, &writer, word_at(2), NULL);
    CHECK_EQ(t, "the busy one", count_writes(caches, word_at(2)), WS_WRITES_PER_SECTOR);
    CHECK(t, "the newest", ws_history_find(&caches->history, word_at(2), NULL) == last);
    CHECK_EQ(t, "another", count_writes(caches, word_at(1)), 1);
    CHECK_EQ(t, "other bytes", count_writes(caches, (struct ws_patch){word_at(2).sector, 0xf0}), 0);
    ws_caches_destroy(caches);
}

static void test_a_write_goes_before_the_oldest(struct test *t)
{
    struct ws_caches *caches = ws_caches_create(2);
    struct ws_write *oldest = ws_caches_write(caches, &writer, word_at(0), NULL);
    for (uint64_t sector = 1; sector < WS_HISTORY_WRITES - 1; sector++)
        ws_caches_write(caches, &writer, word_at(sector), NULL);
    CHECK_EQ(t, "before", count_writes(caches, word_at(0)), 1);
    CHECK(t, "its own slot", ws_caches_write(caches, &stranger, word_at(0), oldest) != oldest);
    CHECK_EQ(t, "both are forgotten", count_writes(caches, word_at(0)), 0);
    ws_caches_destroy(caches);
}

static void test_a_full_buffer_drains(struct test *t)
{
    struct ws_caches *caches = ws_caches_create(2);
    const struct ws_write *first = ws_caches_write(caches, &writer, word_at(0), NULL), *last = first;
    for (uint64_t sector = 1; sector < WS_BUFFERED_WRITES; sector++)
        last = ws_caches_write(caches, &writer, word_at(sector), NULL);
    CHECK(t, "while there is room", ws_write_is_withheld(first, &stranger));
    ws_caches_write(caches, &writer, word_at(WS_BUFFERED_WRITES), NULL);
    CHECK(t, "the oldest", !ws_write_is_withheld(first, &stranger));
    CHECK(t, "a recent one", ws_write_is_withheld(last, &stranger));
    ws_caches_destroy(caches);
}

TEST_MAIN(TEST_CASE(test_the_oldest_writes_are_forgotten), TEST_CASE(test_a_busy_sector_keeps_its_latest),
          TEST_CASE(test_a_write_goes_before_the_oldest), TEST_CASE(test_a_full_buffer_drains))
