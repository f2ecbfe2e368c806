/* What the console's commands share: its state, and the phrases that they have in common. */
#ifndef WS_CLI_DEBUG_COMMANDS_STATE_H
#define WS_CLI_DEBUG_COMMANDS_STATE_H

#include <inttypes.h>

#include "cli/debug/console.h"

struct ws_display {
    uint32_t number;
    const char *text; /* With its /FMT. */
};

/* Where `list` goes on, and the file that a bare line number means. */
struct ws_listing {
    struct ws_code_note code; /* Empty until something has been shown. */
    uint32_t first, next;     /* Of the lines that were last listed. 0 to list around the code. */
};

struct ws_script {
    const char *const *lines;
    size_t count;
};

struct ws_definition {
    const char *name;
    struct ws_script script;
};

struct ws_console {
    struct ws_client *client;
    struct ws_terminal out;
    struct ws_arena arena;   /* Lasts as long as the console. */
    struct ws_arena scratch; /* Lasts for one line of the user's. */
    struct ws_error error;

    struct ws_text repeat; /* What an empty line stands for. */
    bool has_quit, echoes, is_reversed;
    uint64_t list_size;
    uint32_t launch_point; /* The breakpoint of `break_on_launch`, or 0. */

    uint32_t depth;      /* Of the commands that are being performed, one within another. */
    ws_words unfinished; /* A command, and as much of its body as has been given. */
    int open_bodies;
    struct ws_script body;                  /* Of the command that is beginning. */
    WS_VEC(struct ws_script) point_scripts; /* Number N is at N - 1. */
    WS_VEC(struct ws_definition) definitions;
    bool has_moved;   /* The scripts of the halt's points are yet to be performed. */
    bool is_at_point; /* They are being performed. */

    struct ws_listing listing;
    WS_VEC(struct ws_display) displays;
    uint32_t displays_made;
    size_t finding; /* The number of the last that stopped the program, or 0. */

    /* What the user was last told, so that only changes need saying. */
    struct ws_shown {
        bool has_focus;
        struct ws_focus focus;
        size_t process;
        ws_lanes lanes;
        uint64_t frame; /* A hash. */
    } shown;
};

/* Returns whether it succeeded. If not, the console has the error. `operands` has no spaces at its ends. */
typedef bool ws_action(struct ws_console *console, const char *operands);

/* Sets the error, and returns false. */
bool ws_complain(struct ws_console *console, const char *format, ...) WS_PRINTF(2, 3);
void ws_show_error(struct ws_console *console, const struct ws_error *error);

#define WS_TELL(console, ...) ws_say(&(console)->out, WS_PLAIN, __VA_ARGS__)
#define WS_PHRASE(console, ...) ws_arena_printf(&(console)->scratch, __VA_ARGS__)

/* ws_client_ask, with the console's error. */
const struct ws_reply *ws_ask(struct ws_console *console, struct ws_request request);
/* Complains unless there is a device to look at. */
bool ws_require_device(struct ws_console *console);
/* NULL if the focused thread has none. */
const struct ws_code_note *ws_selected_frame(const struct ws_console *console);

/* Operands that may begin with a /FORMAT. NULL on an error. */
const struct ws_reply *ws_evaluate_operands(struct ws_console *console, const char *operands,
                                            struct ws_request request);
/* The text of the focused lane's value, cast to the type. NULL on an error. */
const char *ws_evaluate_as(struct ws_console *console, const char *type, const char *expression);
/* NULL on an error. */
struct ws_point_record *ws_break_at_any_kernel(struct ws_console *console);

/* Scripts. Each that performs returns whether all went well, and stops at the first error. */

/* 1 for a command that has a body, -1 for `end`, and else 0. */
int ws_nesting_of(struct ws_console *console, const char *line);
/* One line, and then the scripts of any points that it has stopped at. */
bool ws_perform_nested(struct ws_console *console, const char *line, struct ws_script body);
bool ws_perform_point_scripts(struct ws_console *console);
bool ws_perform_definition(struct ws_console *console, struct ws_script script, const char *operands);
struct ws_definition *ws_find_definition(const struct ws_console *console, const char *name);
struct ws_script ws_script_of_point(const struct ws_console *console, uint32_t number);
bool ws_halt_is_silent(const struct ws_console *console);

/* Reading operands. Each moves `*text` past what it took, and past the spaces after that. */

const char *ws_skip_spaces(const char *text);
/* Letters, digits, `-` and `_`. It may be empty. */
const char *ws_take_word(struct ws_console *console, const char **text);
/* Takes that word, if it comes next. */
bool ws_take_flag(const char **text, const char *flag);
bool ws_take_decimal(const char **text, uint64_t *number);
/* The whole of the operands: a number, or nothing for 1. */
bool ws_read_count(struct ws_console *console, const char *operands, uint64_t *count);
/* Takes "if CONDITION" off the end, and returns the condition or NULL. */
const char *ws_take_condition(struct ws_console *console, const char **text);
/* An empty location is the line of the selected frame. */
bool ws_read_location(struct ws_console *console, const char *text, struct ws_linespec *where);
/* The code of a location. NULL, having complained, if there is none. */
const struct ws_reply *ws_find_code(struct ws_console *console, const struct ws_linespec *where);
/* The code that the listing is at, or else the first kernel. NULL if there is none. */
const struct ws_code_note *ws_default_code(struct ws_console *console);

/* Phrases, in the scratch arena. */

/* "flip.cu:7", or the line of PTX if there is no other. */
const char *ws_say_place(struct ws_console *console, const struct ws_code_note *code);
/* The program's, each after a space. */
const char *ws_say_arguments(struct ws_console *console);
/* Without its parameters. */
const char *ws_say_function(struct ws_console *console, const char *demangled);
/* "(3,0,0)" */
const char *ws_say_point(struct ws_console *console, struct ws_dim3 point);
const char *ws_say_block(struct ws_console *console, const struct ws_debugged_launch *launch, uint64_t block);
const char *ws_say_thread(struct ws_console *console, const struct ws_debugged_launch *launch, uint32_t warp,
                          uint32_t lane);
/* "thread (3,0,0) of block (0,0,0) at flip.cu:7", or the host's call. */
const char *ws_say_actor(struct ws_console *console, const struct ws_access_note *access);
/* "lanes 0-15, 20" and "warp 3" */
const char *ws_say_lanes(struct ws_console *console, ws_lanes lanes);
const char *ws_say_warps(struct ws_console *console, uint32_t warps);
/* "0-15, 20", for a column that is headed "Lanes" or "Warps". */
const char *ws_say_numbers(struct ws_console *console, uint32_t set);
/* "line 7" in the file of the selected frame, and else as ws_say_place. */
const char *ws_say_nearby(struct ws_console *console, const struct ws_code_note *code);
/* "ready", "waiting at barrier 0 for warps 2-3". `warp` tells whom a barrier waits for. */
const char *ws_say_activity(struct ws_console *console, const struct ws_path_note *path,
                            const struct ws_warp_note *warp);

/* Rows whose cells are parted by tabs. It lines the columns up, and frees the text. */
void ws_show_table(struct ws_console *console, struct ws_text *rows);

/* Showing where the focus is. */

void ws_show_source_line(struct ws_console *console, const struct ws_code_note *code);
void ws_show_instruction(struct ws_console *console, const struct ws_code_note *code, bool is_current);
/* "flip () at flip.cu:7" */
void ws_show_frame(struct ws_console *console, const struct ws_code_note *frame);
/* Says where the focus has gone, if it has moved or `always`. */
void ws_show_focus(struct ws_console *console, bool always);
/* The selected frame's line, and what has changed of its frame and lanes. A heading forces the frame. */
void ws_show_position(struct ws_console *console, const char *heading, bool with_instruction);
void ws_show_halt(struct ws_console *console, struct ws_move move);
/* For `x/Ni $pc`: returns N, or 0 if the operands are anything else. */
uint64_t ws_instructions_asked(const char *operands);
bool ws_show_next_instructions(struct ws_console *console, uint64_t count);
void ws_show_displays(struct ws_console *console);
void ws_list_from(struct ws_console *console, const struct ws_code_note *code);

/* "Temporary breakpoint", "Read watchpoint" */
const char *ws_point_title(const struct ws_point_record *record);

#endif
