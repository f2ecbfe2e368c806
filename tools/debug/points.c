/* Setting points, and tying them to the code and the memory. */
#include "tools/debug/frames.h"
#include "tools/debug/state.h"

static bool is_watchpoint(const struct ws_point *point)
{
    return point->kind != WS_BREAKPOINT && point->kind != WS_CATCHPOINT;
}

static void find_spots(struct ws_debug_agent *agent, struct ws_tied_point *tied)
{
    ws_spots spots = {0};
    ws_map_free(&tied->levels);
    if (tied->point.kind == WS_BREAKPOINT && tied->point.is_enabled)
        ws_find_spots(&agent->code, &tied->point.where, &spots);
    WS_VEC_EACH (spot, &spots) {
        uint64_t *level = ws_map_at(&tied->levels, (uintptr_t)&spot->function->insns[spot->pc]);
        bool is_of_source =
            tied->point.where.kind != WS_AT_PTX_LINE && tied->point.where.kind != WS_AT_INSTRUCTION;
        if (!*level)
            *level = 1 + (is_of_source ? spot->level : WS_MOST_LEVELS);
    }
    WS_VEC_FREE(&spots);
}

void ws_points_find_spots(struct ws_debug_agent *agent)
{
    WS_VEC_EACH (tied, &agent->points.all)
        find_spots(agent, tied);
}

bool ws_points_mark(const struct ws_points *points, const struct ptx_insn *insn)
{
    WS_VEC_EACH (tied, &points->all) {
        if (ws_map_find(&tied->levels, (uintptr_t)insn))
            return true;
    }
    return false;
}

void ws_points_apply(struct ws_debug_agent *agent)
{
    WS_VEC(struct ws_watch) watches = {0};
    if (!agent->points.have_changed)
        return;
    WS_VEC_EACH (tied, &agent->points.all) {
        if (tied->shape && tied->point.is_enabled)
            WS_VEC_PUSH(&watches, tied->watch);
    }
    ws_debugger_watch(agent->debugger, watches.items, watches.count);
    ws_debugger_mark_again(agent->debugger);
    agent->points.have_changed = false;
    WS_VEC_FREE(&watches);
}

/* A register is its function's, and shared memory its kernel's. */
static const struct ptx_function *owning_function(const struct ws_debug_agent *agent,
                                                  const struct ws_location *location, struct ws_arena *arena)
{
    struct ws_viewpoint owner = location->owner;
    struct ws_place *calls = NULL;
    size_t count = ws_inspect_calls(agent->device, owner.warp, owner.lane, arena, &calls);
    uint32_t depth = location->is_register ? owner.depth : 0;
    return depth < count ? calls[depth].context->function : NULL;
}

static enum ws_status tie_watchpoint(struct ws_debug_agent *agent, struct ws_tied_point *tied,
                                     struct ws_focus focus, struct ws_error *error)
{
    struct ws_arena arena = {0};
    struct ws_value_scope scope = ws_scope_at(agent, focus);
    const struct ws_point *point = &tied->point;
    const struct ws_expression *expression =
        ws_expression_parse(&arena, point->expression, WS_EXPRESSION_READS, error);
    const struct ws_value *value = expression ? ws_evaluate(&scope, expression, &arena, error) : NULL;
    tied->watch = (struct ws_watch){.number = point->number,
                                    .on_read = point->kind != WS_WATCHPOINT,
                                    .on_write = point->kind != WS_READ_WATCHPOINT,
                                    .in_every_block = point->in_every_block};
    if (value && ws_value_location(value, &tied->watch.location, error) == WS_OK) {
        tied->shape = ws_value_shape(value);
        tied->watch.function = owning_function(agent, &tied->watch.location, &arena);
    }
    ws_arena_free(&arena);
    agent->points.have_changed = true;
    return tied->shape ? WS_OK : error->status;
}

static bool is_loose(const struct ws_tied_point *tied)
{
    return is_watchpoint(&tied->point) && tied->point.is_enabled && !tied->shape;
}

bool ws_points_are_loose(const struct ws_points *points, uint64_t launch)
{
    WS_VEC_EACH (tied, &points->all) {
        if (is_loose(tied))
            return points->tried_launch != launch + 1;
    }
    return false;
}

void ws_points_tie(struct ws_debug_agent *agent, struct ws_focus focus)
{
    struct ws_error means_nothing_here;
    agent->points.tried_launch = focus.warp.launch + 1;
    ws_focus_on_level(agent->device, &focus, 0);
    WS_VEC_EACH (tied, &agent->points.all) {
        if (!is_loose(tied))
            continue;
        tied->point.in_every_block = true;
        tie_watchpoint(agent, tied, focus, &means_nothing_here);
    }
}

static struct ws_tied_point *find_or_add(struct ws_points *points, uint32_t number)
{
    WS_VEC_EACH (tied, &points->all) {
        if (tied->point.number == number)
            return tied;
    }
    WS_VEC_PUSH(&points->all, (struct ws_tied_point){0});
    return WS_VEC_LAST(&points->all);
}

static enum ws_status tie_in_focus(struct ws_exchange *exchange, struct ws_tied_point *tied)
{
    struct ws_debug_agent *agent = exchange->agent;
    const struct ws_location *location = &tied->watch.location;
    struct ws_region_view region;
    if (tie_watchpoint(agent, tied, exchange->request->focus, &exchange->error) != WS_OK) {
        tied->point.is_enabled = false;
        return exchange->error.status;
    }
    bool is_memory = !location->is_register &&
                     ws_inspect_region(agent->device, location->owner, location->address, &region);
    exchange->reply.block = location->owner.warp.block;
    exchange->reply.space = is_memory ? region.space : PTX_LOCAL;
    return WS_OK;
}

enum ws_status ws_answer_set_point(struct ws_exchange *exchange)
{
    struct ws_points *points = &exchange->agent->points;
    struct ws_point point = ws_point_copy(exchange->request->point, &points->arena);
    const struct ws_expression *condition = NULL;
    if (point.condition && !(condition = ws_expression_parse(&points->arena, point.condition,
                                                             WS_EXPRESSION_READS, &exchange->error)))
        return exchange->error.status;
    struct ws_tied_point *tied = find_or_add(points, point.number);
    tied->point = point;
    tied->condition = condition;
    points->have_changed = true;
    find_spots(exchange->agent, tied);
    return is_watchpoint(&point) && exchange->request->has_focus ? tie_in_focus(exchange, tied) : WS_OK;
}
