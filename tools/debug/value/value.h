/* The inside of a value, shared by the files of this folder. Values are small, and are passed as copies.
 * A function that returns false has set the sight's error. */
#ifndef WS_TOOLS_DEBUG_VALUE_VALUE_H
#define WS_TOOLS_DEBUG_VALUE_VALUE_H

#include "tools/debug/value/catalog.h"

struct ws_values {
    const struct ws_device *device;
    struct ws_debugger *debugger;
    struct ws_catalogs catalogs;
    const struct ws_program *last_program; /* For its variables, once its launch has ended. */

    WS_VEC(const struct ws_value *) history;
    struct ws_map variables; /* `$mine`, by name. */
    struct ws_examination {
        uint64_t next;                /* 0 before the first. */
        const struct ptx_ctype *type; /* Of a unit. */
        struct ws_print_format format;
    } examined;
    struct ws_arena arena;
};

/* A scope as it is at this moment, and the work of one request in it. */
struct ws_sight {
    struct ws_values *values;
    struct ws_type_store *types;
    struct ws_viewpoint from;
    const struct ws_program *program; /* NULL before the first launch, and so is the catalog. */
    struct ws_catalog *catalog;

    const struct ptx_function *kernel; /* NULL unless the focused launch is running. */
    bool has_warp;
    ws_lanes lanes, live, launched;
    const struct ws_place *calls;  /* By depth. NULL if the lane has exited. */
    const struct ptx_scope *scope; /* NULL without -G. */

    struct ws_arena *arena;
    const char *text; /* The expression, and the byte of it that an error is placed at. */
    uint32_t at;
    struct ws_error *error;
};

struct ws_sight *ws_sight_open(const struct ws_value_scope *scope, struct ws_arena *arena,
                               struct ws_error *error);

void ws_sight_error(const struct ws_sight *sight, const char *format, ...) WS_PRINTF(2, 3);
#define WS_REFUSE(sight, ...) (ws_sight_error(sight, __VA_ARGS__), false)

/* Bytes of a struct or an array that are not, or no longer, those of memory. */
struct ws_held_bytes {
    uint64_t addresses[WS_WARP_SIZE]; /* That each lane's bytes stand for. */
    uint64_t size, stride;            /* With a stride of 0 the lanes share their bytes. */
    const uint8_t *bytes, *undefined;
};

enum ws_storage { WS_COMPUTED, WS_IN_MEMORY, WS_IN_REGISTER };
enum ws_failure { WS_UNREADABLE, WS_DIVIDED_BY_ZERO, WS_OPTIMIZED_OUT };

struct ws_value {
    const struct ws_sight *sight;
    const struct ptx_ctype *type;
    bool varies;    /* It may differ by lane. If not, all lanes are the same, and all are present. */
    ws_lanes lanes; /* Those that it is for. */
    ws_lanes undefined, failed;
    enum ws_failure failure;
    uint64_t bad_address;

    enum ws_storage storage;
    uint64_t addresses[WS_WARP_SIZE]; /* Generic. */
    uint32_t reg;
    bool wanders;                /* Elsewhere in its function, the variable is in other registers. */
    uint8_t first_bit, bit_size; /* Of a bit-field. */
    const struct ws_held_bytes *snapshot;
    bool is_frozen; /* It comes from the history, and cannot be assigned to. */
    bool is_guess;  /* Its type comes from the accesses to it. */

    bool is_loaded; /* Only a scalar ever is. See numbers.h for the bits. */
    uint64_t bits[WS_WARP_SIZE];
};

/* The lanes that have a number. */
static inline ws_lanes ws_good_lanes(const struct ws_value *value)
{
    return value->lanes & ~value->undefined & ~value->failed;
}

/* The focused lane if the value is for it, and else its first. */
static inline unsigned ws_chief_lane(const struct ws_value *value)
{
    unsigned focus = value->sight->from.lane;
    return !value->lanes || value->lanes & ws_lane_bit(focus) ? focus : ws_first_lane(value->lanes);
}

/* ---- value.c ---- */

struct ws_value ws_number(const struct ws_sight *sight, const struct ptx_ctype *type, uint64_t bits);
struct ws_value ws_value_at(const struct ws_sight *sight, const struct ptx_ctype *type, uint64_t address);
struct ws_value ws_lane_numbers(const struct ws_sight *sight, const struct ptx_ctype *type,
                                const struct ws_lane_values *numbers);

/* Makes `result` share what is wrong with an operand, in those of its lanes that are `needed`. */
void ws_depend_on(struct ws_value *result, const struct ws_value *operand, ws_lanes needed);
void ws_mark_failed(struct ws_value *value, ws_lanes lanes, enum ws_failure failure, uint64_t address);

/* The first bytes of a value that is in memory or has a snapshot. */
bool ws_read_value(const struct ws_value *value, unsigned lane, uint64_t size, void *bytes,
                   uint8_t *undefined);
/* Reads a scalar, and leaves anything else as it is. */
void ws_load(struct ws_value *value);

/* What a loaded pointer or reference points to. */
struct ws_value ws_pointee(const struct ws_value *pointer);
/* A value that does not vary is computed in lane 0 alone, and then given to the others by this. */
void ws_spread(struct ws_value *value);
/* A variable or a member that is a reference stands for what it refers to. */
struct ws_value ws_unreferenced(struct ws_value value);
struct ws_value ws_member_of(const struct ws_value *record, const struct ptx_member *member);
struct ws_value ws_value_element(const struct ws_value *array, uint64_t index);
/* In base classes and anonymous members too. Its offset is from the start of the record. */
bool ws_find_member(const struct ptx_ctype *record, const char *name, struct ptx_member *found);

/* ---- names.c, registers.c and history.c ---- */

enum ws_lookup { WS_NAME_FOUND, WS_NAME_ABSENT, WS_NAME_REFUSED };

enum ws_lookup ws_look_up(const struct ws_sight *sight, const char *name, struct ws_value *value);
/* A register or a special register by its name in the PTX, or `threadIdx` or one of its kin. */
enum ws_lookup ws_look_up_register(const struct ws_sight *sight, const char *name, struct ws_value *value);
/* `$`, `$$2`, `$7`, `$mine` */
enum ws_lookup ws_look_up_history(const struct ws_sight *sight, const char *name, struct ws_value *value);

struct ws_value ws_register_value(const struct ws_sight *sight, uint32_t reg, const struct ptx_ctype *type);

typedef WS_VEC(struct ws_named_value) ws_value_list;
void ws_add_to_list(ws_value_list *list, const char *name, const struct ws_value *value);
void ws_list_registers(const struct ws_sight *sight, ws_value_list *list);
void ws_list_builtins(const struct ws_sight *sight, ws_value_list *list);

void ws_set_variable(const char *name, const struct ws_value *value);

/* ---- evaluate.c and assign.c ---- */

/* The result may not have been loaded. */
bool ws_evaluate_node(struct ws_sight *sight, const struct ws_syntax_node *node, struct ws_value *value);
/* Fails if any of these lanes has. */
bool ws_check_lanes(const struct ws_value *value, ws_lanes lanes);
/* Replaces `target` by its new value. */
bool ws_assign(struct ws_value *target, struct ws_value source);

/* ---- print.c ---- */

/* " <tile+16>", or nothing. */
void ws_print_symbol(const struct ws_sight *sight, unsigned lane, uint64_t address, struct ws_text *out);
/* Up to a NUL, in quotes. Returns how many bytes it took. */
uint64_t ws_print_string(const struct ws_value *start, unsigned lane, uint64_t most, struct ws_text *out);

#endif
