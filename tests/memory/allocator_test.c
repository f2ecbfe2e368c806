/* The device's address space. */
#include "memory/view.h"
#include "tests/harness.h"

enum { CAPACITY = 1 << 24 };

static struct ws_allocation *allocate(struct ws_memory *memory, enum ws_memory_kind kind, uint64_t size)
{
    return ws_memory_allocate(memory, &(struct ws_memory_request){.kind = kind, .size = size});
}

static void release(struct ws_memory *memory, struct ws_allocation *allocation)
{
    ws_memory_free(memory, allocation, (struct ws_host_call){.name = "free"});
}

static void check_life(struct test *t, struct ws_memory *memory, enum ws_memory_kind kind, uint64_t size)
{
    const char *label = ws_arena_printf(&t->arena, "kind %d, %d bytes", kind, (int)size);
    struct ws_allocation *one = allocate(memory, kind, size), *other = allocate(memory, kind, size);
    uint64_t start = one->address, last = start + WS_MAX(size, 1) - 1;
    struct ws_view view = {.memory = memory};
    CHECK_EQ(t, label, start % 256, 0);
    CHECK_EQ(t, label, other->number, one->number + 1);
    CHECK_EQ(t, label, one->bytes[last - start] | one->bytes[size + WS_STORE_PADDING - 1], 0);
    CHECK_EQ(t, label, (uintptr_t)one->bytes == start, ws_is_host_visible(one));
    CHECK(t, label, ws_memory_find(memory, start) == one && ws_view_find(&view, last) == one);
    CHECK(t, label, !ws_memory_find(memory, start - 1) && !ws_view_find(&view, last + 1));
    CHECK(t, label,
          ws_memory_nearest(memory, start - 1) == one && ws_memory_nearest(memory, last + 1) == one);
    CHECK(t, label, ws_view_find(&view, start) == one);
    release(memory, one);
    CHECK(t, label, !ws_memory_find(memory, start) && !ws_view_find(&view, start));
    CHECK_EQ_TEXT(t, label, ws_memory_nearest(memory, last)->freed_by.name, "free");
    /* The host chooses the addresses that it can use, if it would not reserve ours. */
    CHECK(t, label, allocate(memory, kind, size)->address != start || !ws_is_device_address(start));
}

static void test_every_kind_and_size(struct test *t)
{
    static const uint64_t sizes[] = {0, 1, 4096, 1 << 15, 1 << 21};
    for (enum ws_memory_kind kind = 0; kind < WS_MEMORY_REGISTERED; kind++) {
        struct ws_memory *memory = ws_memory_create(CAPACITY);
        for (size_t i = 0; i < ARRAY_LEN(sizes); i++)
            check_life(t, memory, kind, sizes[i]);
        ws_memory_destroy(memory);
    }
}

static void test_capacity(struct test *t)
{
    struct ws_memory *memory = ws_memory_create(CAPACITY);
    struct ws_allocation *all = allocate(memory, WS_MEMORY_DEVICE, CAPACITY);
    CHECK_EQ(t, "used", ws_memory_used(memory), CAPACITY);
    CHECK(t, "full", !allocate(memory, WS_MEMORY_DEVICE, 1));
    CHECK(t, "pinned memory is the host's", allocate(memory, WS_MEMORY_PINNED, 1));
    release(memory, all);
    CHECK_EQ(t, "given back", ws_memory_used(memory), 0);
    for (enum ws_memory_kind kind = 0; kind < WS_MEMORY_REGISTERED; kind++)
        CHECK(t, "absurd size", !allocate(memory, kind, UINT64_MAX - 8));
    CHECK(t, "larger than its range", !allocate(memory, WS_MEMORY_CONSTANT, WS_WINDOW_SIZE));
    ws_memory_destroy(memory);
}

static void test_registered_memory(struct test *t)
{
    static const struct {
        const char *name;
        unsigned start, size;
        bool fits;
    } cases[] = {
        {"same", 10, 10, false},         {"inside", 12, 1, false},       {"around", 0, 30, false},
        {"over the start", 9, 2, false}, {"over the end", 19, 2, false}, {"just before", 0, 10, true},
        {"just after", 20, 10, true},
    };
    static uint8_t host[30];
    struct ws_memory *memory = ws_memory_create(CAPACITY);
    struct ws_memory_request request = {.kind = WS_MEMORY_REGISTERED, .size = 10, .host_memory = host + 10};
    struct ws_allocation *first = ws_memory_allocate(memory, &request);
    CHECK_EQ_HEX(t, "keeps its address", first->address, (uintptr_t)(host + 10));
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_memory_request other = {
            .kind = request.kind, .size = cases[i].size, .host_memory = host + cases[i].start};
        CHECK_EQ(t, cases[i].name, ws_memory_allocate(memory, &other) != NULL, cases[i].fits);
    }
    release(memory, first);
    CHECK(t, "again", ws_memory_allocate(memory, &request));
    ws_memory_destroy(memory);
}

static void test_walk(struct test *t)
{
    struct ws_memory *memory = ws_memory_create(CAPACITY);
    struct ws_allocation *freed = allocate(memory, WS_MEMORY_DEVICE, 1),
                         *device = allocate(memory, WS_MEMORY_DEVICE, 1);
    struct ws_allocation *heap = allocate(memory, WS_MEMORY_HEAP, 0),
                         *constant = allocate(memory, WS_MEMORY_CONSTANT, 1);
    release(memory, freed);
    CHECK(t, "first", ws_memory_next(memory, 0) == constant);
    CHECK(t, "at the address", ws_memory_next(memory, heap->address) == heap);
    CHECK(t, "over a freed one", ws_memory_next(memory, heap->address + 1) == device);
    CHECK(t, "end", !ws_memory_next(memory, device->address + 1));
    CHECK(t, "nothing is near null", !ws_memory_nearest(memory, 0));
    ws_memory_destroy(memory);
}

/* The range for constants is the smallest, so it is the one that can be used up here. */
static void test_addresses_come_round(struct test *t)
{
    struct ws_memory *memory = ws_memory_create(CAPACITY);
    struct ws_allocation *kept[] = {allocate(memory, WS_MEMORY_CONSTANT, 0),
                                    allocate(memory, WS_MEMORY_CONSTANT, 100)};
    uint64_t last = 0;
    unsigned wraps = 0;
    for (int i = 0; i < 200 && !t->failures; i++) {
        struct ws_allocation *passing = allocate(memory, WS_MEMORY_CONSTANT, 1 << 26);
        wraps += passing->address < last;
        last = passing->address;
        CHECK(t, "clear of the live ones", last > kept[1]->address + kept[1]->size);
        CHECK(t, "found", ws_memory_find(memory, last) == passing);
        release(memory, passing);
    }
    CHECK_EQ(t, "wraps", wraps, 3);
    for (size_t i = 0; i < ARRAY_LEN(kept); i++)
        CHECK(t, "still there", ws_memory_find(memory, kept[i]->address) == kept[i]);
    ws_memory_destroy(memory);
}

static void test_old_frees_are_forgotten(struct test *t)
{
    struct ws_memory *memory = ws_memory_create(CAPACITY);
    struct ws_allocation *kept = allocate(memory, WS_MEMORY_HEAP, 1);
    uint64_t first = 0, last = 0;
    for (int i = 0; i < 1 << 17; i++) {
        struct ws_allocation *passing = allocate(memory, WS_MEMORY_HEAP, 1);
        last = passing->address;
        first = first ? first : last;
        release(memory, passing);
    }
    CHECK(t, "the live one stays", ws_memory_nearest(memory, first) == kept);
    CHECK_EQ_HEX(t, "a recent one stays", ws_memory_nearest(memory, last)->address, last);
    ws_memory_destroy(memory);
}

TEST_MAIN(TEST_CASE(test_every_kind_and_size), TEST_CASE(test_capacity), TEST_CASE(test_registered_memory),
          TEST_CASE(test_walk), TEST_CASE(test_addresses_come_round), TEST_CASE(test_old_frees_are_forgotten))
