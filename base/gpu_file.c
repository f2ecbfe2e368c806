/* Reads a device file: lines of `key = value`, under headings that say where the values came from. */
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/gpu.h"

enum { FORMAT_VERSION = 1, MOST_SHARED_BYTES = 232448, FEWEST_REGISTERS = 32 };
#define ATTRIBUTE_PREFIX "attribute."

enum form { TEXT, CHOICE, COUNT, LONG_COUNT, TRIPLE, FIGURE };

struct key {
    const char *name;
    size_t offset;
    enum form form;
    double least, most;
    const char *choices[2];
};

#define AT(field) offsetof(struct ws_gpu, field)
#define FIELD(name) #name, AT(name)

static const struct key keys[] = {
    {FIELD(product_name), .form = TEXT},
    {"reconvergence", AT(is_lockstep), CHOICE, .choices = {"its", "stack"}},
    {"memory", AT(is_weak), CHOICE, .choices = {"coherent", "weak"}},
    {FIELD(l1_holds_global), CHOICE, .choices = {"no", "yes"}},
    {"ptx_architecture", AT(architecture), COUNT, .least = 10, .most = 90},
    {FIELD(compute_capability), COUNT, .least = 10, .most = 999},
    {FIELD(memory_bytes), LONG_COUNT, .least = 1 << 20, .most = 1e12},
    {FIELD(clock_khz), COUNT, .least = 1000, .most = 1e8},
    {FIELD(sm_count), COUNT, .least = 1, .most = 1024},
    {FIELD(threads_per_block), COUNT, .least = WS_WARP_SIZE, .most = 1024},
    {FIELD(largest_block), TRIPLE, .least = 1, .most = 1024},
    {FIELD(largest_grid), TRIPLE, .least = 1, .most = INT32_MAX},
    {FIELD(parameter_bytes), COUNT, .least = 0, .most = 32764},
    {FIELD(shared_per_block), COUNT, .least = 0, .most = MOST_SHARED_BYTES},
    {FIELD(shared_per_block_opt_in), COUNT, .least = 0, .most = MOST_SHARED_BYTES},
    {FIELD(reserved_shared_per_block), COUNT, .least = 0, .most = 1 << 16},
    {FIELD(threads_per_sm), COUNT, .least = WS_WARP_SIZE, .most = 8192},
    {FIELD(blocks_per_sm), COUNT, .least = 1, .most = 128},
    {FIELD(registers_per_sm), COUNT, .least = 4096, .most = 1 << 20},
    {FIELD(shared_per_sm), COUNT, .least = 0, .most = 1 << 24},
#define TIMING(name) {#name, AT(timing.name), FIGURE, .least = 0.001, .most = 1e5},
    WS_TIMING_FIGURES(TIMING)
#undef TIMING
};

struct reader {
    struct ws_gpu *gpu;
    ws_gpu_finder *find;
    void *context;
    struct ws_error *error;
    bool has_version, has_base, has_values, has_key[ARRAY_LEN(keys)];
};

/* Returns what follows the number, or NULL. */
static const char *read_number(const char *text, const struct key *key, double *number)
{
    char *end;
    *number = ws_strtod(text, &end);
    bool fits = end != text && *number >= key->least && *number <= key->most;
    return fits && (key->form == FIGURE || *number == (double)(uint64_t)*number) ? end : NULL;
}

static enum ws_status read_numbers(struct reader *reader, struct key key, const char *text, void *field)
{
    unsigned count = key.form == TRIPLE ? 3 : 1;
    if (key.form == FIGURE && ws_ends_with(key.name, "_bytes")) {
        key.least = 0;
        key.most = 1 << 30;
    }
    for (unsigned i = 0; i < count; i++, text++) {
        double number;
        text = read_number(text, &key, &number);
        if (!text || *text != (i + 1 < count ? ',' : '\0'))
            return ws_fail(reader->error, WS_BAD_INPUT, "`%s` takes %s from %.15g to %.15g", key.name,
                           count > 1            ? "three whole numbers"
                           : key.form == FIGURE ? "a number"
                                                : "a whole number",
                           key.least, key.most);
        if (key.form == FIGURE)
            *(double *)field = number;
        else if (key.form == LONG_COUNT)
            *(uint64_t *)field = (uint64_t)number;
        else
            ((uint32_t *)field)[i] = (uint32_t)number;
    }
    return WS_OK;
}

static enum ws_status read_value(struct reader *reader, const struct key *key, const char *text)
{
    void *field = (char *)reader->gpu + key->offset;
    if (key->form == TEXT) {
        if (strlen(text) >= WS_GPU_NAME_SIZE)
            return ws_fail(reader->error, WS_LIMIT, "`%s` has more than %d bytes", key->name,
                           WS_GPU_NAME_SIZE - 1);
        memcpy(field, text, strlen(text) + 1);
    } else if (key->form == CHOICE) {
        *(uint32_t *)field = strcmp(text, key->choices[1]) == 0;
        if (strcmp(text, key->choices[*(uint32_t *)field]) != 0)
            return ws_fail(reader->error, WS_BAD_INPUT, "`%s` takes `%s` or `%s`", key->name, key->choices[0],
                           key->choices[1]);
    } else {
        return read_numbers(reader, *key, text, field);
    }
    return WS_OK;
}

static enum ws_status read_attribute(struct reader *reader, const char *name, const char *value)
{
    char *end;
    unsigned long number = strtoul(name + strlen(ATTRIBUTE_PREFIX), &end, 10);
    if (*end || !number || number >= WS_ATTRIBUTE_LIMIT)
        return ws_fail(reader->error, WS_BAD_INPUT,
                       "an attribute goes by its number in `cudaDeviceAttr`, as in `attribute.36`");
    reader->gpu->attributes[number].is_given = true;
    return read_numbers(reader, (struct key){name, .form = COUNT, .most = INT32_MAX}, value,
                        &reader->gpu->attributes[number].value);
}

static enum ws_status read_version(struct reader *reader, const char *name, const char *value)
{
    char *end;
    reader->has_version = true;
    if (strcmp(name, "version") != 0)
        return ws_fail(reader->error, WS_BAD_INPUT, "a device file starts with `version = %d`",
                       FORMAT_VERSION);
    if (strtoul(value, &end, 10) != FORMAT_VERSION || *end)
        return ws_fail(reader->error, WS_UNSUPPORTED, "this warpsim reads only version %d of device files",
                       FORMAT_VERSION);
    return WS_OK;
}

static enum ws_status read_setting(struct reader *reader, const char *name, const char *value)
{
    if (!reader->has_version)
        return read_version(reader, name, value);
    bool is_first = !reader->has_values;
    reader->has_values = true;
    if (strcmp(name, "like") == 0) {
        reader->has_base = true;
        return is_first ? reader->find(reader->gpu, value, reader->context, reader->error)
                        : ws_fail(reader->error, WS_BAD_INPUT, "`like` comes right after `version`");
    }
    if (ws_starts_with(name, ATTRIBUTE_PREFIX))
        return read_attribute(reader, name, value);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (strcmp(keys[i].name, name) != 0)
            continue;
        if (reader->has_key[i])
            return ws_fail(reader->error, WS_BAD_INPUT, "`%s` is given twice", name);
        reader->has_key[i] = true;
        return read_value(reader, &keys[i], value);
    }
    return ws_fail(reader->error, WS_BAD_INPUT, "a device has no `%s`", name);
}

static enum ws_status read_line(struct reader *reader, char *line)
{
    line = ws_trim(strsep(&line, "#"));
    if (!*line || strcmp(line, "[measured]") == 0 || strcmp(line, "[published]") == 0 ||
        strcmp(line, "[assumed]") == 0)
        return WS_OK;
    char *name = strsep(&line, "=");
    if (!line)
        return ws_fail(reader->error, WS_BAD_INPUT,
                       "expected `key = value`, `[measured]`, `[published]` or `[assumed]`");
    return read_setting(reader, ws_trim(name), ws_trim(line));
}

/* What the simulator counts on, beyond each value's range. NULL if all holds. */
static const char *find_contradiction(const struct ws_gpu *gpu)
{
    if (gpu->threads_per_sm < ws_align_up(gpu->threads_per_block, WS_WARP_SIZE))
        return "`threads_per_sm` is less than `threads_per_block`";
    if (gpu->registers_per_sm / FEWEST_REGISTERS <
        ws_align_up(gpu->threads_per_block, (uint64_t)4 * WS_WARP_SIZE))
        return "`registers_per_sm` does not give each of `threads_per_block` 32 registers";
    if (gpu->shared_per_block > gpu->shared_per_block_opt_in)
        return "`shared_per_block` is more than `shared_per_block_opt_in`";
    if (gpu->shared_per_block_opt_in + gpu->reserved_shared_per_block > gpu->shared_per_sm)
        return "`shared_per_sm` has no room for `shared_per_block_opt_in` and `reserved_shared_per_block`";
    if (gpu->largest_grid.y > UINT16_MAX || gpu->largest_grid.z > UINT16_MAX)
        return "`largest_grid` is more than 65535 in y or z";
    return gpu->timing.shared_banks == 16 || gpu->timing.shared_banks == 32
               ? NULL
               : "`shared_banks` is neither 16 nor 32";
}

static enum ws_status check_whole(const struct reader *reader, const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(keys) && !reader->has_base; i++) {
        if (reader->has_key[i])
            continue;
        ws_fail(reader->error, WS_BAD_INPUT, "the device `%s` lacks `%s`", path, keys[i].name);
        return ws_error_help(reader->error,
                             "`like = h100`, after `version = 1`, supplies all that is not given");
    }
    const char *contradiction = find_contradiction(reader->gpu);
    return contradiction ? ws_fail(reader->error, WS_BAD_INPUT, "in the device `%s`, %s", path, contradiction)
                         : WS_OK;
}

enum ws_status ws_gpu_parse(struct ws_gpu *gpu, const char *path, const char *text, ws_gpu_finder *find,
                            void *context, struct ws_error *error)
{
    struct reader reader = {.gpu = gpu, .find = find, .context = context, .error = error};
    struct ws_arena arena = {0};
    enum ws_status status = WS_OK;
    *gpu = (struct ws_gpu){0};
    char *copy = ws_arena_strdup(&arena, text);
    for (char *rest = copy, *line; status == WS_OK && (line = strsep(&rest, "\n"));) {
        status = read_line(&reader, line);
        if (status != WS_OK && !error->line)
            ws_error_locate(error, path, text, strlen(text), line - copy);
    }
    ws_arena_free(&arena);
    return status == WS_OK ? check_whole(&reader, path) : status;
}
