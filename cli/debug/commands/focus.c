/* Choosing a launch, a block, a warp, a lane or a thread. */
#include "cli/debug/commands/table.h"

/* The focus as a command builds it up. */
struct choice {
    struct ws_console *console;
    const char *rest;
    struct ws_focus focus;
    struct ws_debugged_launch launch;
};

static bool skip(struct choice *choice, char mark)
{
    bool is_there = *choice->rest == mark;
    choice->rest = ws_skip_spaces(choice->rest + is_there);
    return is_there;
}

/* "(1,0,0)" or "1,0". A number alone counts through all three dimensions. */
static bool take_index(struct choice *choice, const char *what, struct ws_dim3 size, uint64_t *index)
{
    uint64_t at[3] = {0};
    size_t count = 0;
    bool is_bracketed = skip(choice, '('), is_good;
    do
        is_good = ws_take_decimal(&choice->rest, &at[count++]);
    while (is_good && count < ARRAY_LEN(at) && skip(choice, ','));
    if (!is_good || (is_bracketed && !skip(choice, ')')))
        return ws_complain(choice->console, "Invalid %s.  Try \"help %s\".", what, what);
    *index = at[0] + size.x * (at[1] + size.y * at[2]);
    if (count == 1 ? at[0] < ws_dim3_volume(size) : at[0] < size.x && at[1] < size.y && at[2] < size.z)
        return true;
    if (size.y == 1 && size.z == 1)
        return ws_complain(choice->console, "There is no such %s: the last is %u.", what, size.x - 1);
    return ws_complain(choice->console, "There is no such %s: the last is %s.", what,
                       ws_say_point(choice->console, (struct ws_dim3){size.x - 1, size.y - 1, size.z - 1}));
}

static bool choose_launch(struct choice *choice)
{
    uint64_t number = 0;
    if (!ws_take_decimal(&choice->rest, &number))
        return ws_complain(choice->console, "Invalid launch.  Try \"info launches\".");
    const struct ws_reply *reply = ws_ask(choice->console, (struct ws_request){.kind = WS_ASK_WARPS});
    for (size_t i = 0; reply && i < reply->launches.count; i++) {
        if (reply->launches.items[i].number != number)
            continue;
        choice->launch = reply->launches.items[i];
        choice->focus = (struct ws_focus){.warp.launch = number};
        for (size_t warp = reply->warps.count; warp--;) {
            if (reply->warps.items[warp].id.launch == number && reply->warps.items[warp].live)
                choice->focus.warp = reply->warps.items[warp].id;
        }
        return true;
    }
    return ws_complain(choice->console, "Launch %" PRIu64 " is not running.", number);
}

static bool choose_block(struct choice *choice)
{
    return take_index(choice, "block", choice->launch.grid, &choice->focus.warp.block);
}

static bool choose_device(struct choice *choice)
{
    return take_index(choice, "device", (struct ws_dim3){1, 1, 1}, &(uint64_t){0});
}

static bool choose_sm(struct choice *choice)
{
    uint64_t sm = 0;
    if (!ws_take_decimal(&choice->rest, &sm))
        return ws_complain(choice->console, "Invalid SM.  Try \"info blocks\".");
    const struct ws_reply *reply = ws_ask(choice->console, (struct ws_request){.kind = WS_ASK_WARPS});
    for (size_t i = 0; reply && i < reply->warps.count; i++) {
        const struct ws_warp_note *warp = &reply->warps.items[i];
        if (warp->live && warp->sm == sm && warp->id.launch == choice->launch.number) {
            choice->focus = (struct ws_focus){.warp = warp->id};
            return true;
        }
    }
    return ws_complain(choice->console, "SM %" PRIu64 " holds no block of this launch.", sm);
}

static bool choose_warp(struct choice *choice)
{
    uint64_t warp = 0, warps = (ws_dim3_volume(choice->launch.block) + WS_WARP_SIZE - 1) / WS_WARP_SIZE;
    bool is_good = take_index(choice, "warp", (struct ws_dim3){warps, 1, 1}, &warp);
    choice->focus = (struct ws_focus){.warp = {choice->focus.warp.launch, choice->focus.warp.block, warp}};
    return is_good;
}

static bool choose_lane(struct choice *choice)
{
    uint64_t lane = 0,
             rest = ws_dim3_volume(choice->launch.block) - (uint64_t)choice->focus.warp.warp * WS_WARP_SIZE;
    bool is_good = take_index(choice, "lane", (struct ws_dim3){WS_MIN(rest, WS_WARP_SIZE), 1, 1}, &lane);
    choice->focus.lane = lane;
    choice->focus.is_pinned = true;
    return is_good;
}

static bool choose_thread(struct choice *choice)
{
    uint64_t thread = 0;
    bool is_good = take_index(choice, "thread", choice->launch.block, &thread);
    choice->focus.warp.warp = thread / WS_WARP_SIZE;
    choice->focus.lane = thread % WS_WARP_SIZE;
    choice->focus.is_pinned = true;
    return is_good;
}

static const struct coordinate {
    const char *name;
    bool (*choose)(struct choice *choice);
} coordinates[] = {
    {"launch", choose_launch}, {"kernel", choose_launch}, {"block", choose_block},
    {"warp", choose_warp},     {"lane", choose_lane},     {"thread", choose_thread},
    {"grid", choose_launch},   {"device", choose_device}, {"sm", choose_sm},
};

/* A name with no number only asks where the focus is. */
static bool take_coordinate(struct choice *choice, bool *has_chosen)
{
    const char *start = choice->rest, *word = ws_take_word(choice->console, &choice->rest);
    for (size_t i = 0; *word && i < ARRAY_LEN(coordinates); i++) {
        if (strcmp(word, coordinates[i].name) != 0)
            continue;
        bool only_asks = !*choice->rest || (*choice->rest >= 'a' && *choice->rest <= 'z');
        *has_chosen |= !only_asks;
        return only_asks || coordinates[i].choose(choice);
    }
    return ws_complain(choice->console, "Expected launch, block, warp, lane or thread at \"%s\".", start);
}

bool ws_do_cuda(struct ws_console *console, const char *operands)
{
    struct ws_client *client = console->client;
    struct choice choice = {console, operands, client->here.focus, client->here.launch};
    bool has_chosen = false;
    if (!ws_require_device(console))
        return false;
    while (*choice.rest) {
        if (!take_coordinate(&choice, &has_chosen))
            return false;
    }
    struct ws_request request = {.kind = WS_ASK_STANDPOINT,
                                 .focus = choice.focus,
                                 .finds_frame = true,
                                 .finds_lane = !choice.focus.is_pinned};
    if (has_chosen && ws_client_refocus(client, request, &console->error) != WS_OK)
        return false;
    ws_show_focus(console, true);
    if (has_chosen)
        ws_show_position(console, "", false);
    return true;
}

#define FOCUS_COMMAND(name, coordinate)                                             \
    bool name(struct ws_console *console, const char *operands)                     \
    {                                                                               \
        return ws_do_cuda(console, WS_PHRASE(console, coordinate " %s", operands)); \
    }

FOCUS_COMMAND(ws_do_launch, "launch")
FOCUS_COMMAND(ws_do_block, "block")
FOCUS_COMMAND(ws_do_warp, "warp")
FOCUS_COMMAND(ws_do_lane, "lane")

static bool apply_to_warp(struct ws_console *console, struct ws_warp_id warp, const char *line)
{
    struct ws_request request = {
        .kind = WS_ASK_STANDPOINT, .focus.warp = warp, .finds_frame = true, .finds_lane = true};
    if (ws_client_refocus(console->client, request, &console->error) != WS_OK)
        return false;
    WS_TELL(console, "Warp %u of block %s:\n", warp.warp,
            ws_say_block(console, &console->client->here.launch, warp.block));
    return ws_perform_nested(console, line, (struct ws_script){0});
}

/* To gdb's `thread apply`, a thread is a warp. */
static bool apply_to_all(struct ws_console *console, const char *line)
{
    struct ws_client *client = console->client;
    struct ws_request back = {.kind = WS_ASK_STANDPOINT, .focus = client->here.focus};
    const struct ws_reply *reply = ws_ask(console, (struct ws_request){.kind = WS_ASK_WARPS});
    if (!reply)
        return false;
    size_t count = reply->warps.count; /* The reply goes if the command moves the program. */
    const struct ws_warp_note *warps =
        ws_arena_copy(&console->scratch, reply->warps.items, count * sizeof *warps);
    bool has_succeeded = true;
    for (size_t i = 0; i < count && has_succeeded && !client->inferior.wants_interrupt; i++)
        has_succeeded = !warps[i].live || apply_to_warp(console, warps[i].id, line);
    struct ws_error has_ended_meanwhile;
    ws_client_refocus(client, back, &has_ended_meanwhile);
    return has_succeeded;
}

bool ws_do_thread(struct ws_console *console, const char *operands)
{
    if (!ws_take_flag(&operands, "apply"))
        return ws_do_cuda(console, WS_PHRASE(console, "thread %s", operands));
    if (!ws_take_flag(&operands, "all") || !*operands)
        return ws_complain(console, "Expected `thread apply all COMMAND`.");
    return apply_to_all(console, operands);
}
