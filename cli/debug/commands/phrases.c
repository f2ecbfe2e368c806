/* The console's common wording, its errors and its tables. */
#include "cli/debug/commands/state.h"
#include "tools/debug/value/lanes.h"
#include "tools/names.h"

enum { MOST_COLUMNS = 10, COLUMN_GAP = 2 };

bool ws_complain(struct ws_console *console, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ws_fail(&console->error, WS_BAD_INPUT, "%s", ws_arena_vprintf(&console->scratch, format, args));
    va_end(args);
    return false;
}

void ws_show_error(struct ws_console *console, const struct ws_error *error)
{
    if (*error->file)
        WS_TELL(console, "%s:%u: ", error->file, error->line);
    WS_TELL(console, "%s\n", error->message);
    if (*error->excerpt)
        WS_TELL(console, "  %s\n  %*s^\n", error->excerpt, (int)error->caret, "");
    if (*error->help)
        WS_TELL(console, "  help: %s\n", error->help);
}

const struct ws_reply *ws_ask(struct ws_console *console, struct ws_request request)
{
    return ws_client_ask(console->client, request, &console->error);
}

bool ws_require_device(struct ws_console *console)
{
    return ws_client_require_device(console->client, &console->error) == WS_OK;
}

const struct ws_code_note *ws_selected_frame(const struct ws_console *console)
{
    const struct ws_standpoint *here = &console->client->here;
    return here->frames.count ? &here->frames.items[here->focus.frame] : NULL;
}

const char *ws_say_place(struct ws_console *console, const struct ws_code_note *code)
{
    const char *path = code->file ? ws_client_path(console->client, code) : code->ptx_file;
    if (!code->function)
        return "-";
    if (!code->file && !ws_ends_with(path, ".ptx"))
        return WS_PHRASE(console, "PTX line %u", code->ptx_line);
    return WS_PHRASE(console, "%s:%u", basename(path), code->file ? code->line : code->ptx_line);
}

const char *ws_say_function(struct ws_console *console, const char *demangled)
{
    const char *name = *demangled ? ws_name_parts(&console->scratch, demangled).qualified_instance : "??";
    const char *scope_end = strstr(name, "::"); /* nvcc puts static functions in a namespace of its own. */
    return ws_starts_with(name, "_INTERNAL_") && scope_end ? scope_end + strlen("::") : name;
}

const char *ws_say_point(struct ws_console *console, struct ws_dim3 point)
{
    return WS_PHRASE(console, "(%u,%u,%u)", point.x, point.y, point.z);
}

const char *ws_say_block(struct ws_console *console, const struct ws_debugged_launch *launch, uint64_t block)
{
    return ws_say_point(console, ws_dim3_at(launch->grid, block));
}

const char *ws_say_thread(struct ws_console *console, const struct ws_debugged_launch *launch, uint32_t warp,
                          uint32_t lane)
{
    return ws_say_point(console, ws_dim3_at(launch->block, warp * WS_WARP_SIZE + lane));
}

const char *ws_say_actor(struct ws_console *console, const struct ws_access_note *access)
{
    if (!access->code.function)
        return access->call ? WS_PHRASE(console, "the host, in `%s`", access->call) : "the host";
    const char *actor =
        WS_PHRASE(console, "thread %s of block %s at %s", ws_say_point(console, access->thread),
                  ws_say_point(console, access->block), ws_say_place(console, &access->code));
    if (access->launch == console->client->here.launch.number || !access->kernel)
        return actor;
    return WS_PHRASE(console, "%s, in launch %" PRIu64 " of `%s`", actor, access->launch,
                     ws_say_function(console, access->kernel));
}

const char *ws_say_lanes(struct ws_console *console, ws_lanes lanes)
{
    return lanes ? ws_lane_set_text(&console->scratch, lanes) : "no lane";
}

const char *ws_say_warps(struct ws_console *console, uint32_t warps)
{
    return warps ? WS_PHRASE(console, "warp%s", ws_say_lanes(console, warps) + strlen("lane")) : "no warp";
}

const char *ws_say_numbers(struct ws_console *console, uint32_t set)
{
    return set ? strchr(ws_say_lanes(console, set), ' ') + 1 : "-";
}

const char *ws_say_nearby(struct ws_console *console, const struct ws_code_note *code)
{
    const char *file = console->listing.code.file;
    bool is_same_file = file && code->file && strcmp(file, code->file) == 0;
    return is_same_file ? WS_PHRASE(console, "line %u", code->line) : ws_say_place(console, code);
}

const char *ws_say_activity(struct ws_console *console, const struct ws_path_note *path,
                            const struct ws_warp_note *warp)
{
    switch (path->activity) {
    case WS_ACTIVITY_READY:
        return "ready";
    case WS_ACTIVITY_POLLING:
        return WS_PHRASE(console, "waiting for %s", path->awaited ? path->awaited : "memory to change");
    case WS_ACTIVITY_GATHERING:
        return path->barrier == PTX_NO_INDEX
                   ? "waiting for other lanes"
                   : WS_PHRASE(console, "waiting at barrier %u for other lanes", path->barrier);
    case WS_ACTIVITY_AT_BARRIER:
        return WS_PHRASE(console, "waiting at barrier %u for %s", path->barrier,
                         warp->awaited_warps ? ws_say_warps(console, warp->awaited_warps)
                                             : "more threads than are left");
    case WS_ACTIVITY_REJOINING:
        return WS_PHRASE(console, "waiting for %s", ws_say_lanes(console, path->lanes & ~path->own_lanes));
    case WS_ACTIVITY_EXITED:
        return "exited";
    default:
        return "waiting";
    }
}

/* The last cell of a row widens no column. */
void ws_show_table(struct ws_console *console, struct ws_text *rows)
{
    size_t widths[MOST_COLUMNS] = {0};
    for (int pass = 0; pass < 2; pass++) {
        size_t column = 0, length;
        for (const char *cell = ws_text_chars(rows); *cell; cell += length + (cell[length] != '\0')) {
            length = strcspn(cell, "\t\n");
            bool is_last = cell[length] != '\t';
            if (!is_last)
                widths[column] = WS_MAX(widths[column], length + COLUMN_GAP);
            if (pass)
                WS_TELL(console, "%-*.*s%s", is_last ? 0 : (int)widths[column], (int)length, cell,
                        is_last ? "\n" : "");
            column = is_last ? 0 : WS_MIN(column + 1, MOST_COLUMNS - 1);
        }
    }
    ws_text_free(rows);
}
