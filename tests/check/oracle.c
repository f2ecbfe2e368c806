#include "tests/check/oracle.h"

enum {
    BLOCK_THREADS = ORACLE_WARPS * WS_WARP_SIZE,
    ACTORS = ORACLE_TASKS + ORACLE_BLOCKS * BLOCK_THREADS, /* A transfer is an actor too. */
    BARRIERS = 4,
};

struct clock {
    int16_t ticks[ACTORS];
};

/* The arrays are indexed by whether the other thread is in another block. */
struct thread {
    struct clock now, fenced[2], observed[2];
};

struct task {
    const struct ws_task *running;
    uint32_t stream;
    uint64_t sequence;
    struct clock start, end;
};

struct block {
    unsigned number, task, thread_count;
    uint32_t shared_address;
    struct thread threads[BLOCK_THREADS];
    struct thread barriers[BARRIERS];
};

/* What a strong access released or saw at one element. */
struct exchange {
    struct oracle_access access;
    uint64_t address;
    struct clock released[2], seen[2];
};

struct oracle {
    struct task tasks[ORACLE_TASKS];
    unsigned task_count, block_count;
    WS_VEC(struct oracle_access) accesses;
    WS_VEC(struct exchange *) exchanges;
    struct oracle_results results;
};

enum verdict { UNRELATED, ORDERED, OBSERVED, RELAYED, RACE };

struct oracle *oracle_create(void)
{
    return WS_NEW(struct oracle);
}

const struct oracle_results *oracle_results(const struct oracle *oracle)
{
    return &oracle->results;
}

static void join(struct clock *restrict into, const struct clock *restrict from)
{
    for (unsigned i = 0; i < ACTORS; i++)
        into->ticks[i] = WS_MAX(into->ticks[i], from->ticks[i]);
}

static void join_thread(struct thread *into, const struct thread *from)
{
    join(&into->now, &from->now);
    for (unsigned far = 0; far < 2; far++) {
        join(&into->fenced[far], &from->fenced[far]);
        join(&into->observed[far], &from->observed[far]);
    }
}

static bool in_one_space(const struct oracle_access *a, const struct oracle_access *b)
{
    return a->is_shared == b->is_shared && (!a->is_shared || a->block == b->block);
}

static bool touches(const struct oracle_access *access, uint64_t address)
{
    uint64_t offset = address - access->address;
    return offset < access->size && (!access->form || access->form->used_bytes >> offset & 1);
}

static bool is_strong(const struct oracle_access *access)
{
    return access->form && access->form->scope != WS_SCOPE_NONE;
}

static bool is_wide(const struct oracle_access *access)
{
    return access->form->scope == WS_SCOPE_DEVICE;
}

static bool scopes_meet(const struct oracle_access *a, const struct oracle_access *b)
{
    return is_strong(a) && is_strong(b) && (a->block == b->block || (is_wide(a) && is_wide(b)));
}

static bool are_morally_strong(const struct oracle_access *a, const struct oracle_access *b)
{
    return scopes_meet(a, b) && (a->form->element_size == b->form->element_size ||
                                 a->form->kind == WS_ATOMIC || b->form->kind == WS_ATOMIC);
}

static bool observes(const struct oracle_access *access)
{
    const struct ws_access_form *form = access->form;
    if (!is_strong(access) || form->kind == WS_WRITE || form->is_reduction)
        return false;
    return form->kind == WS_READ || form->acquires || !form->result_unused;
}

static bool is_before(const struct oracle_access *access, const struct clock *now)
{
    return now->ticks[access->actor] >= (int)access->tick;
}

/* Follows observation order from a strong write, through atomics. */
static enum verdict judge_observed(const struct oracle *oracle, const struct oracle_access *write,
                                   const struct oracle_access *later, const struct clock *now,
                                   uint64_t address)
{
    WS_VEC(const struct oracle_access *) chain = {0};
    WS_VEC_PUSH(&chain, write);
    enum verdict verdict = RACE;
    for (const struct oracle_access *read = write + 1; read < oracle->accesses.items + oracle->accesses.count;
         read++) {
        if (!in_one_space(read, write) || !touches(read, address) || !observes(read) ||
            read->form->element_size != write->form->element_size)
            continue;
        bool is_linked = false;
        WS_VEC_EACH (link, &chain)
            is_linked |= scopes_meet(*link, read);
        if (is_linked && is_before(read, now))
            verdict = OBSERVED;
        if (is_linked && read->writes) {
            WS_VEC_PUSH(&chain, read);
            verdict = verdict == RACE && are_morally_strong(read, later) ? RELAYED : verdict;
        }
    }
    WS_VEC_FREE(&chain);
    return verdict;
}

static enum verdict judge(const struct oracle *oracle, const struct oracle_access *earlier,
                          const struct oracle_access *later, const struct clock *now, uint64_t address)
{
    if (!touches(earlier, address) || !touches(later, address) || are_morally_strong(earlier, later))
        return UNRELATED;
    if (is_before(earlier, now))
        return ORDERED;
    return earlier->writes && is_strong(earlier) ? judge_observed(oracle, earlier, later, now, address)
                                                 : RACE;
}

/* Returns whether it races. `results` may be NULL. */
static bool compare(const struct oracle *oracle, const struct oracle_access *later, const struct clock *now,
                    struct oracle_results *results)
{
    bool races = false;
    WS_VEC_EACH (earlier, &oracle->accesses) {
        if (!in_one_space(earlier, later) || !(earlier->writes || later->writes))
            continue;
        uint64_t end = WS_MIN(earlier->address + earlier->size, later->address + later->size);
        bool is_far = earlier->task == later->task && earlier->block != later->block;
        for (uint64_t address = WS_MAX(earlier->address, later->address); address < end; address++) {
            enum verdict verdict = judge(oracle, earlier, later, now, address);
            races |= verdict >= RELAYED;
            if (!results)
                continue;
            if (verdict >= RELAYED)
                WS_VEC_PUSH(&results->races,
                            (struct oracle_race){*earlier, *later, address, verdict == RELAYED});
            results->acquired += is_far && verdict == ORDERED;
            results->observed += is_far && verdict == OBSERVED;
        }
    }
    return races;
}

static void perform(struct oracle *oracle, const struct oracle_access *access, const struct clock *now)
{
    compare(oracle, access, now, &oracle->results);
    WS_VEC_PUSH(&oracle->accesses, *access);
}

static struct clock start_of(const struct oracle *oracle, const struct ws_task *task)
{
    struct clock start = {0};
    for (const struct task *other = oracle->tasks; other < oracle->tasks + oracle->task_count; other++) {
        if (ws_clock_covers(&task->after, other->stream, other->sequence))
            join(&start, &other->end);
    }
    return start;
}

/* Lists the rows of a copy or a fill, as accesses by the next task. */
static unsigned rows_of(const struct oracle *oracle, const struct ws_task *task, struct oracle_access *rows)
{
    bool is_copy = task->kind == WS_TASK_COPY;
    const struct ws_span *spans[] = {is_copy ? &task->copy.from : NULL,
                                     is_copy ? &task->copy.to : &task->fill.to};
    unsigned count = 0;
    for (unsigned writes = 0; writes < 2; writes++) {
        const struct ws_span *span = spans[writes];
        for (unsigned row = 0;
             span && span->allocation && row < (is_copy ? task->copy.height : task->fill.height); row++) {
            rows[count++] = (struct oracle_access){
                .task = oracle->task_count,
                .writes = writes,
                .address = span->address + row * span->pitch,
                .size = is_copy ? task->copy.width : task->fill.width,
                .actor = oracle->task_count,
                .tick = 1,
            };
        }
    }
    return count;
}

enum { MOST_ROWS = 8 };

bool oracle_transfer_would_race(struct oracle *oracle, const struct ws_task *task)
{
    struct oracle_access rows[MOST_ROWS];
    struct clock start = start_of(oracle, task);
    bool races = false;
    for (unsigned i = rows_of(oracle, task, rows); i--;)
        races |= compare(oracle, &rows[i], &start, NULL);
    return races;
}

static void on_task_begin(void *self, const struct ws_task *running)
{
    struct oracle *oracle = self;
    struct task *task = &oracle->tasks[oracle->task_count];
    *task = (struct task){running, running->stream, running->sequence, .start = start_of(oracle, running)};
    task->start.ticks[oracle->task_count] = 1;
    task->end = task->start;

    struct oracle_access rows[MOST_ROWS];
    unsigned count = running->kind == WS_TASK_LAUNCH ? 0 : rows_of(oracle, running, rows);
    for (unsigned i = 0; i < count; i++)
        perform(oracle, &rows[i], &task->start);
    oracle->task_count++;
}

static void *on_block_begin(void *self, const struct ws_block_info *info)
{
    struct oracle *oracle = self;
    struct block *block = WS_NEW(struct block);
    block->number = oracle->block_count++;
    block->thread_count = ws_dim3_volume(info->task->launch.block);
    block->shared_address = info->shared_variables[0].address;
    while (oracle->tasks[block->task].running != info->task)
        block->task++;
    for (unsigned i = 0; i < block->thread_count; i++)
        block->threads[i].now = oracle->tasks[block->task].start;
    return block;
}

static void on_block_end(void *self, void *state)
{
    struct oracle *oracle = self;
    struct block *block = state;
    for (unsigned i = 0; i < block->thread_count; i++)
        join(&oracle->tasks[block->task].end, &block->threads[i].now);
    free(block);
}

static struct oracle_access lane_access(const struct block *block, const struct ws_access *access,
                                        unsigned lane)
{
    unsigned thread = access->warp * WS_WARP_SIZE + lane,
             actor = ORACLE_TASKS + block->number * BLOCK_THREADS + thread;
    return (struct oracle_access){
        .form = access->form,
        .task = block->task,
        .block = block->number,
        .thread = thread,
        .writes = access->form->kind != WS_READ,
        .is_shared = !access->allocation,
        .address = (access->allocation ? access->allocation->address : block->shared_address) + access->base +
                   access->offsets[lane],
        .size = access->form->size,
        .actor = actor,
        .tick = block->threads[thread].now.ticks[actor] + 1,
    };
}

bool oracle_would_race(struct oracle *oracle, void *state, const struct ws_access *access)
{
    const struct block *block = state;
    WS_EACH_LANE_IN (lane, access->lanes) {
        struct oracle_access own = lane_access(block, access, lane);
        if (compare(oracle, &own, &block->threads[own.thread].now, NULL))
            return true;
    }
    return false;
}

static bool at_one_element(const struct exchange *a, const struct exchange *b)
{
    return a->address == b->address && in_one_space(&a->access, &b->access);
}

/* A read sees what the last strong store released, and all the atomics since. */
static void see_releases(const struct oracle *oracle, struct exchange *read)
{
    for (size_t i = oracle->exchanges.count; i--;) {
        const struct exchange *write = oracle->exchanges.items[i];
        if (!at_one_element(write, read) || !write->access.writes)
            continue;
        if (write->access.block == read->access.block)
            join(&read->seen[false], &write->released[false]);
        if (is_wide(&write->access) && is_wide(&read->access) && !read->access.is_shared)
            join(&read->seen[true], &write->released[true]);
        if (write->access.form->kind == WS_WRITE)
            return;
    }
}

/* An acquire operation takes what it sees, and what the thread's earlier reads of the location saw. */
static void read_element(const struct oracle *oracle, struct thread *thread, struct exchange *read)
{
    see_releases(oracle, read);
    bool acquires = read->access.form->acquires;
    for (unsigned far = 0; far <= is_wide(&read->access); far++) {
        join(acquires ? &thread->now : &thread->observed[far], &read->seen[far]);
        WS_VEC_EACH (own, &oracle->exchanges) {
            if (acquires && (*own)->access.actor == read->access.actor && at_one_element(*own, read))
                join(&thread->now, &(*own)->seen[far]);
        }
    }
}

/* A strong write carries the thread's last fence, and its earlier release operations on the location. */
static void write_element(const struct oracle *oracle, const struct thread *thread, struct exchange *write)
{
    for (unsigned far = 0; far <= is_wide(&write->access); far++) {
        write->released[far] = write->access.form->releases ? thread->now : thread->fenced[far];
        WS_VEC_EACH (own, &oracle->exchanges) {
            if ((*own)->access.actor == write->access.actor && at_one_element(*own, write) &&
                (*own)->access.form->releases)
                join(&write->released[far], &(*own)->released[far]);
        }
    }
}

static void synchronise(struct oracle *oracle, struct thread *thread, const struct oracle_access *access)
{
    for (unsigned element = 0; element < access->size; element += access->form->element_size) {
        struct exchange *exchange = WS_NEW(struct exchange);
        exchange->access = *access;
        exchange->address = access->address + element;
        if (observes(access))
            read_element(oracle, thread, exchange);
        if (access->writes)
            write_element(oracle, thread, exchange);
        WS_VEC_PUSH(&oracle->exchanges, exchange);
    }
}

static void on_access(void *self, void *state, const struct ws_access *access)
{
    struct block *block = state;
    WS_EACH_LANE_IN (lane, access->lanes) {
        struct oracle_access own = lane_access(block, access, lane);
        struct thread *thread = &block->threads[own.thread];
        thread->now.ticks[own.actor]++;
        if (is_strong(&own))
            synchronise(self, thread, &own);
        perform(self, &own, &thread->now);
    }
}

static void on_fence(void *self, void *state, const struct ws_fence *fence)
{
    (void)self;
    struct block *block = state;
    unsigned farthest = fence->scope == WS_SCOPE_DEVICE;
    WS_EACH_LANE_IN (lane, fence->lanes) {
        struct thread *thread = &block->threads[fence->warp * WS_WARP_SIZE + lane];
        for (unsigned far = 0; fence->acquires && far <= farthest; far++)
            join(&thread->now, &thread->observed[far]);
        for (unsigned far = 0; fence->releases && far <= farthest; far++)
            join(&thread->fenced[far], &thread->now);
    }
}

static void bring(struct block *block, struct thread *meeting, unsigned warp, ws_lanes lanes)
{
    WS_EACH_LANE_IN (lane, lanes)
        join_thread(meeting, &block->threads[warp * WS_WARP_SIZE + lane]);
}

static void take(struct block *block, const struct thread *meeting, unsigned warp, ws_lanes lanes)
{
    WS_EACH_LANE_IN (lane, lanes)
        block->threads[warp * WS_WARP_SIZE + lane] = *meeting;
}

static void on_warp_sync(void *self, void *block, uint32_t warp, ws_lanes lanes)
{
    (void)self;
    struct thread meeting = {0};
    bring(block, &meeting, warp, lanes);
    take(block, &meeting, warp, lanes);
}

static void on_barrier_arrive(void *self, void *state, uint32_t barrier, uint32_t warp, ws_lanes lanes)
{
    (void)self;
    struct block *block = state;
    bring(block, &block->barriers[barrier], warp, lanes);
}

static void on_barrier_open(void *self, void *state, const struct ws_barrier_opening *opening)
{
    (void)self;
    struct block *block = state;
    struct thread *meeting = &block->barriers[opening->barrier];
    for (unsigned warp = 0; warp * WS_WARP_SIZE < block->thread_count; warp++)
        bring(block, meeting, warp, opening->waiting[warp]);
    for (unsigned warp = 0; warp * WS_WARP_SIZE < block->thread_count; warp++)
        take(block, meeting, warp, opening->waiting[warp]);
    *meeting = (struct thread){0};
}

static void on_detach(void *self)
{
    struct oracle *oracle = self;
    WS_VEC_EACH (exchange, &oracle->exchanges)
        free(*exchange);
    WS_VEC_FREE(&oracle->exchanges);
    WS_VEC_FREE(&oracle->accesses);
    WS_VEC_FREE(&oracle->results.races);
    free(oracle);
}

const struct ws_observer oracle_observer = {
    .on_task_begin = on_task_begin,
    .on_block_begin = on_block_begin,
    .on_block_end = on_block_end,
    .on_access = on_access,
    .on_fence = on_fence,
    .on_warp_sync = on_warp_sync,
    .on_barrier_arrive = on_barrier_arrive,
    .on_barrier_open = on_barrier_open,
    .on_detach = on_detach,
};
