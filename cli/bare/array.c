#include "cli/bare/array.h"

#include "base/encoding.h"
#include "base/file.h"

enum format { UNKNOWN, NPY, RAW, TEXT };

static enum format format_of(const char *path)
{
    static const struct {
        const char *ending;
        enum format format;
    } endings[] = {{".npy", NPY},  {".bin", RAW},  {".raw", RAW}, {".dat", RAW},
                   {".txt", TEXT}, {".csv", TEXT}, {".tsv", TEXT}};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < ARRAY_LEN(endings); i++) {
        if (strcasecmp(dot, endings[i].ending) == 0)
            return endings[i].format;
    }
    return UNKNOWN;
}

bool ws_is_array_file(const char *path)
{
    return format_of(path) != UNKNOWN;
}

enum ws_status ws_array_check_file_name(const char *path, struct ws_error *error)
{
    if (ws_is_array_file(path))
        return WS_OK;
    ws_fail(error, WS_BAD_INPUT, "the name `%s` does not say what format the file has", path);
    return ws_error_help(error,
                         "end it in .npy, in .bin, .raw or .dat for raw bytes, or in .txt, .csv or .tsv");
}

static enum ws_status from_raw(struct ws_number_array *array, const struct ws_text *content, const char *path,
                               struct ws_arena *arena, struct ws_error *error)
{
    if (content->length % array->type->size)
        return ws_fail(error, WS_BAD_INPUT, "`%s` has %zu bytes, which is no whole number of %s", path,
                       content->length, array->type->name);
    array->count = content->length / array->type->size;
    array->bytes = ws_arena_copy(arena, content->chars, content->length);
    return WS_OK;
}

static enum ws_status from_text_file(struct ws_number_array *array, const struct ws_text *content,
                                     const char *path, struct ws_arena *arena, struct ws_error *error)
{
    const char *text = ws_text_chars(content);
    if (strlen(text) + 1 < content->length) { /* A program may have written its string's NUL. */
        ws_fail(error, WS_BAD_INPUT, "`%s` is not UTF-8 text", path);
        return ws_error_help(error, "save it as UTF-8, or end its name in .bin if it holds raw bytes");
    }
    return ws_array_from_text(array, text, path, arena, error);
}

enum ws_status ws_array_load(struct ws_number_array *array, const char *path, struct ws_arena *arena,
                             struct ws_error *error)
{
    static enum ws_status (*const readers[])(struct ws_number_array *, const struct ws_text *, const char *,
                                             struct ws_arena *, struct ws_error *) = {
        [NPY] = ws_array_from_npy, [RAW] = from_raw, [TEXT] = from_text_file};
    enum format format = format_of(path);
    if (format == UNKNOWN)
        return ws_array_check_file_name(path, error);
    if (!array->type && format != NPY) {
        ws_fail(error, WS_BAD_INPUT, "`%s` does not say what type its numbers have", path);
        return ws_error_help(error, "give the type first, as in `f32[]=%s`", path);
    }
    struct ws_text content = {0};
    enum ws_status status = (format == TEXT ? ws_read_text_file : ws_read_file)(path, &content, error);
    if (status == WS_OK)
        status = readers[format](array, &content, path, arena, error);
    ws_text_free(&content);
    return status;
}

enum ws_status ws_array_save(const struct ws_number_array *array, const char *path, struct ws_error *error)
{
    struct ws_text content = {0};
    if (format_of(path) == NPY)
        ws_array_to_npy(array, &content);
    else if (format_of(path) == TEXT)
        ws_array_to_text(array, 1, &content);
    else
        ws_text_append(&content, (const char *)array->bytes, ws_array_size(array));
    enum ws_status status = ws_write_file(path, content.chars, content.length, error);
    ws_text_free(&content);
    return status;
}
