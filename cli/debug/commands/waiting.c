/* Who is where, and who waits for what. */
#include "cli/debug/commands/table.h"

enum { MOST_ROWS = 64 };

static const struct ws_reply *ask_for(struct ws_console *console, enum ws_request_kind kind)
{
    return ws_ask(console, (struct ws_request){.kind = kind});
}

static bool is_same_block(struct ws_warp_id a, struct ws_warp_id b)
{
    return a.launch == b.launch && a.block == b.block;
}

static const char *block_of(struct ws_console *console, const struct ws_reply *all, struct ws_warp_id warp)
{
    const struct ws_debugged_launch *launch = all->launches.items;
    while (launch < WS_VEC_LAST(&all->launches) && launch->number != warp.launch)
        launch++;
    const char *block = ws_say_block(console, launch, warp.block);
    return all->launches.count > 1 ? WS_PHRASE(console, "%s of launch %" PRIu64, block, warp.launch) : block;
}

static const char *marker(bool is_focused)
{
    return is_focused ? "* " : "  ";
}

bool ws_info_launches(struct ws_console *console, const char *operands)
{
    (void)operands;
    const struct ws_reply *all = ask_for(console, WS_ASK_WARPS);
    struct ws_text rows = {0};
    if (!all)
        return false;
    ws_text_printf(&rows, "  Launch\tGrid\tBlock\tKernel\n");
    WS_VEC_EACH (launch, &all->launches)
        ws_text_printf(&rows, "%s%" PRIu64 "\t%s\t%s\t%s\n",
                       marker(launch->number == console->client->here.launch.number), launch->number,
                       ws_say_point(console, launch->grid), ws_say_point(console, launch->block),
                       launch->kernel);
    ws_show_table(console, &rows);
    return true;
}

bool ws_info_blocks(struct ws_console *console, const char *operands)
{
    (void)operands;
    const struct ws_reply *all = ask_for(console, WS_ASK_WARPS);
    struct ws_text rows = {0};
    uint32_t live = 0, ready = 0;
    if (!all)
        return false;
    ws_text_printf(&rows, "  Block\tSM\tLive warps\tReady warps\n");
    WS_VEC_EACH (warp, &all->warps) {
        live |= (uint32_t)(warp->live != 0) << warp->id.warp;
        ready |= (uint32_t)(warp->activity == WS_ACTIVITY_READY) << warp->id.warp;
        if (warp != WS_VEC_LAST(&all->warps) && is_same_block(warp->id, warp[1].id))
            continue;
        ws_text_printf(&rows, "%s%s\t%u\t%s\t%s\n",
                       marker(is_same_block(warp->id, console->client->here.focus.warp)),
                       block_of(console, all, warp->id), warp->sm, ws_say_numbers(console, live),
                       ws_say_numbers(console, ready));
        live = ready = 0;
    }
    ws_show_table(console, &rows);
    return true;
}

bool ws_info_warps(struct ws_console *console, const char *operands)
{
    const struct ws_reply *all = ask_for(console, WS_ASK_WARPS);
    struct ws_warp_id focused = console->client->here.focus.warp;
    struct ws_text rows = {0};
    size_t left_out = 0;
    if (*operands && strcmp(operands, "all") != 0)
        return ws_complain(console, "Expected `all`, or nothing.");
    if (!all)
        return false;
    ws_text_printf(&rows,
                   all->warps.count ? "  Block\tWarp\tActive lanes\tAt\tState\n" : "No block is resident.\n");
    WS_VEC_EACH (warp, &all->warps) {
        const struct ws_path_note path = {
            .activity = warp->activity, .barrier = warp->barrier, .awaited = warp->awaited};
        if (!*operands && all->warps.count > MOST_ROWS && !is_same_block(warp->id, focused))
            left_out++;
        else
            ws_text_printf(&rows, "%s%s\t%u\t%s\t%s\t%s\n", marker(ws_same_warp(warp->id, focused)),
                           block_of(console, all, warp->id), warp->id.warp,
                           ws_say_numbers(console, warp->active & warp->live),
                           ws_say_nearby(console, &warp->code), ws_say_activity(console, &path, warp));
    }
    if (left_out)
        ws_text_printf(&rows, "`info warps all` shows the %zu warps of the other blocks.\n", left_out);
    ws_show_table(console, &rows);
    return true;
}

static void add_lanes(struct ws_console *console, const struct ws_warp_note *warp,
                      const struct ws_path_note *path, struct ws_text *rows)
{
    const struct ws_standpoint *here = &console->client->here;
    ws_lanes lanes = path->own_lanes;
    if (lanes)
        ws_text_printf(
            rows, "%s%u\t%s\t%s\t%s\t%s\n",
            marker(ws_same_warp(warp->id, here->focus.warp) && (lanes & ws_lane_bit(here->focus.lane))),
            warp->id.warp, ws_say_numbers(console, lanes),
            ws_say_thread(console, &here->launch, warp->id.warp, ws_first_lane(lanes)),
            ws_say_nearby(console, &path->code), ws_say_activity(console, path, warp));
}

static void add_warp(struct ws_console *console, const struct ws_warp_note *warp, struct ws_text *rows)
{
    const struct ws_reply *stack =
        ws_client_ask_at(console->client, (struct ws_focus){.warp = warp->id},
                         (struct ws_request){.kind = WS_ASK_PATHS}, &console->error);
    if (!rows->length)
        ws_text_printf(rows, "  Warp\tLanes\tFirst thread\tAt\tState\n");
    for (size_t i = stack ? stack->paths.count : 0; i--;)
        add_lanes(console, warp, &stack->paths.items[i], rows);
    add_lanes(
        console, warp,
        &(struct ws_path_note){.own_lanes = warp->launched & ~warp->live, .activity = WS_ACTIVITY_EXITED},
        rows);
}

bool ws_info_lanes(struct ws_console *console, const char *operands)
{
    (void)operands;
    struct ws_text rows = {0};
    if (!ws_require_device(console))
        return false;
    if (!console->client->here.warp.launched)
        return ws_complain(console, "The focused block has ended.");
    add_warp(console, &console->client->here.warp, &rows);
    ws_show_table(console, &rows);
    return true;
}

bool ws_info_threads(struct ws_console *console, const char *operands)
{
    (void)operands;
    const struct ws_reply *all = ask_for(console, WS_ASK_WARPS);
    struct ws_text rows = {0};
    if (!all)
        return false;
    WS_VEC_EACH (warp, &all->warps) {
        if (is_same_block(warp->id, console->client->here.focus.warp))
            add_warp(console, warp, &rows);
    }
    if (!rows.length)
        WS_TELL(console, "The focused block has ended.\n");
    ws_show_table(console, &rows);
    return true;
}

static void add_entry(struct ws_console *console, const struct ws_path_note *path, struct ws_text *rows)
{
    const struct ws_standpoint *here = &console->client->here;
    ws_text_printf(rows, "%s", marker(path->own_lanes & ws_lane_bit(here->focus.lane)));
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        ws_text_printf(rows, "%c", path->own_lanes >> lane & 1 ? '#' : path->lanes >> lane & 1 ? '|' : '.');
    ws_text_printf(rows, "\t%s\t%s\t%s\t%s\n", ws_say_numbers(console, path->lanes),
                   ws_say_nearby(console, &path->code),
                   path->rejoin.function ? ws_say_nearby(console, &path->rejoin)
                   : path->depth         ? "return"
                                         : "exit",
                   path->activity == WS_ACTIVITY_REJOINING ? "waiting to rejoin"
                                                           : ws_say_activity(console, path, &here->warp));
}

bool ws_info_stack(struct ws_console *console, const char *operands)
{
    (void)operands;
    const struct ws_reply *stack = ask_for(console, WS_ASK_PATHS);
    const struct ws_path_note *focused = &console->client->here.path;
    struct ws_text rows = {0};
    if (!stack)
        return false;
    if (!stack->paths.count)
        return ws_complain(console, "This warp has exited.");
    ws_text_printf(&rows, "  # is here, | is in a row above\tLanes\tAt\tRejoins at\tState\n");
    for (size_t i = stack->paths.count; i--;)
        add_entry(console, &stack->paths.items[i], &rows);
    ws_show_table(console, &rows);
    if (focused->split.function && focused->own_lanes != console->client->here.warp.live)
        WS_TELL(console, "The focused lane parted from others at %s.\n",
                ws_say_nearby(console, &focused->split));
    return true;
}

static void show_barrier(struct ws_console *console, const struct ws_barrier_note *barrier)
{
    WS_TELL(console, "Barrier %u at %s, for %s\n", barrier->number, ws_say_nearby(console, &barrier->code),
            barrier->threads ? WS_PHRASE(console, "%u threads", barrier->threads) : "the whole block");
    WS_TELL(console, "  waiting: %s\n", ws_say_warps(console, barrier->waiting));
    if (barrier->arrived & ~barrier->waiting)
        WS_TELL(console, "  arrived and gone on: %s\n",
                ws_say_warps(console, barrier->arrived & ~barrier->waiting));
    WS_TELL(console, "  yet to arrive: %s\n", ws_say_warps(console, barrier->missing));
}

/* Returns whether any warp has arrived. */
static bool show_cluster_barrier(struct ws_console *console, const struct ws_reply *reply)
{
    bool has_arrivals = false;
    WS_VEC_EACH (member, &reply->members)
        has_arrivals |= member->arrived != 0;
    if (!has_arrivals)
        return false;
    WS_TELL(console, "The cluster's barrier\n");
    WS_VEC_EACH (member, &reply->members)
        WS_TELL(console, "  block %s: arrived: %s; yet to arrive: %s\n",
                ws_say_block(console, &console->client->here.launch, member->block),
                ws_say_warps(console, member->arrived), ws_say_warps(console, member->missing));
    return true;
}

bool ws_info_barriers(struct ws_console *console, const char *operands)
{
    (void)operands;
    const struct ws_standpoint *here = &console->client->here;
    const struct ws_reply *reply = ask_for(console, WS_ASK_BARRIERS), *stack = ask_for(console, WS_ASK_PATHS);
    if (!reply || !stack)
        return false;
    if (!show_cluster_barrier(console, reply) && !reply->barriers.count)
        WS_TELL(console, "No warp of block %s is at a barrier.\n",
                ws_say_block(console, &here->launch, here->focus.warp.block));
    WS_VEC_EACH (barrier, &reply->barriers)
        show_barrier(console, barrier);
    WS_VEC_EACH (path, &stack->paths) {
        if (path->activity == WS_ACTIVITY_GATHERING)
            WS_TELL(console, "In warp %u, at %s: %s %s\n", here->focus.warp.warp,
                    ws_say_nearby(console, &path->code), ws_say_lanes(console, path->own_lanes),
                    ws_say_activity(console, path, &here->warp));
    }
    return true;
}
