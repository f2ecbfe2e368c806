#include "sim/omit/stale.h"

bool ws_is_stale(const struct ws_staleness *stale, const struct ws_allocation *allocation)
{
    const uint64_t *flag = allocation ? ws_map_find(&stale->allocations, allocation->number) : NULL;
    return flag && *flag;
}

static void spoil(struct ws_staleness *stale, const struct ws_allocation *allocation)
{
    *ws_map_at(&stale->allocations, allocation->number) = true;
    stale->has_reached_host |= ws_is_host_visible(allocation);
}

/* What the launch's own blocks made of undefined values stays undefined: no missing write was to replace
 * that. */
static void define_gaps(const struct ws_staleness *stale, struct ws_shadow *shadow,
                        const struct ws_task *task)
{
    if (!shadow->has_states || task->kind != WS_TASK_LAUNCH)
        ws_shadow_define(shadow, 0, shadow->size);
    for (uint64_t at = 0; ws_shadow_has_gaps(shadow) && at < shadow->size; at++) {
        uint32_t tag = ws_shadow_get(shadow, at) >> WS_SHADOW_TAG_SHIFT;
        if (!tag || stale->origins->list.items[(tag >> 1) - 1].launch != task->launch_number)
            ws_shadow_define_piece(shadow, at, 1);
    }
}

static void spoil_output(struct ws_staleness *stale, const struct ws_allocation *allocation,
                         const struct ws_task *task, bool misses_writes)
{
    if (!allocation || !allocation->bytes || allocation->kind == WS_MEMORY_CONSTANT)
        return;
    spoil(stale, allocation);
    if (misses_writes && allocation->shadow)
        define_gaps(stale, allocation->shadow, task);
}

/* A pointer may lie a little outside its array, as one to the end does. */
static const struct ws_allocation *allocation_of(const struct ws_staleness *stale,
                                                 const struct ws_launch *launch, struct ws_root root)
{
    uint64_t address;
    if (root.variable)
        return ws_program_variable(launch->program, root.variable);
    if (root.offset + sizeof address > launch->kernel->parameter_bytes)
        return NULL;
    memcpy(&address, (const uint8_t *)launch->parameters + root.offset, sizeof address);
    return ws_memory_nearest(stale->memory, address);
}

ws_roots ws_stale_roots(const struct ws_staleness *stale, const struct ws_launch *launch,
                        const struct ws_influence *influence)
{
    ws_roots roots = stale->allocations.count ? WS_ANY_ROOT : 0;
    for (uint32_t bit = WS_FIRST_NAMED_ROOT; roots && bit < influence->root_end; bit++)
        roots |= (ws_roots)ws_is_stale(stale, allocation_of(stale, launch, influence->roots[bit])) << bit;
    return roots;
}

void ws_spoil_outputs(struct ws_staleness *stale, const struct ws_task *task,
                      const struct ws_influence *influence, bool misses_writes)
{
    for (uint32_t bit = WS_FIRST_NAMED_ROOT; bit < influence->root_end; bit++) {
        if (influence->writes >> bit & 1)
            spoil_output(stale, allocation_of(stale, &task->launch, influence->roots[bit]), task,
                         misses_writes);
    }
    if (influence->writes & WS_ANY_ROOT)
        ws_spoil_everything(stale, task, misses_writes);
}

void ws_spoil_everything(struct ws_staleness *stale, const struct ws_task *task, bool misses_writes)
{
    const struct ws_allocation *allocation;
    for (uint64_t from = 0; (allocation = ws_memory_next(stale->memory, from));
         from = allocation->address + 1)
        spoil_output(stale, allocation, task, misses_writes);
}

/* A routine says exactly what it writes, and that becomes defined whether or not it is skipped. */
void ws_follow_routine(struct ws_staleness *stale, const struct ws_routine *routine, bool is_skipped)
{
    const struct ws_touched *end = routine->touches + routine->touch_count;
    bool spoils = is_skipped, writes = false;
    for (const struct ws_touched *touch = routine->touches; touch < end; touch++)
        spoils |= !touch->writes && ws_is_stale(stale, touch->span.allocation);
    for (const struct ws_touched *touch = routine->touches; spoils && touch < end; touch++) {
        writes |= touch->writes;
        if (touch->writes)
            spoil(stale, touch->span.allocation);
    }
    stale->has_reached_host |= spoils && !writes;
}

static void refresh(struct ws_staleness *stale, const struct ws_allocation *allocation, uint64_t written)
{
    if (ws_is_stale(stale, allocation) && written == allocation->size)
        *ws_map_at(&stale->allocations, allocation->number) = false;
}

void ws_follow_transfer(struct ws_staleness *stale, const struct ws_task *task)
{
    if (task->kind == WS_TASK_FILL)
        refresh(stale, task->fill.to.allocation, task->fill.width * task->fill.height);
    if (task->kind != WS_TASK_COPY)
        return;
    const struct ws_allocation *from = task->copy.from.allocation, *to = task->copy.to.allocation;
    /* The host may be sending back what it was given, or something made from that. */
    bool is_from_host = !from || ws_is_host_visible(from);
    if (is_from_host ? !stale->has_reached_host : !ws_is_stale(stale, from))
        refresh(stale, to, task->copy.width * task->copy.height);
    else if (to)
        spoil(stale, to);
    else
        stale->has_reached_host = true;
}
