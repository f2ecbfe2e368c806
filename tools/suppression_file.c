/* The text of a suppressions file:
 *
 *     file  = FIRST_LINE { entry }
 *     entry = "kind:" [ "cause:" ] [ "kernel:" ] { "function:" [ "source:" ] [ "call:" ] }
 *
 * Each key starts a line, and its value is the rest of it. Blank lines and those that start with `#` are
 * skipped. */

#include "tools/suppressions.h"

#define FORMAT_NAME "warpsim suppressions"
#define FIRST_LINE FORMAT_NAME " 1"

struct reader {
    struct ws_suppressions *set;
    struct ws_error *error;
    const char *file;
    uint32_t line;
    bool has_version;
    struct ws_suppression *entry; /* The one being read, or NULL. */
};

static enum ws_status read_version(struct reader *reader, const char *line)
{
    reader->has_version = true;
    if (strcmp(line, FIRST_LINE) == 0)
        return WS_OK;
    if (ws_starts_with(line, FORMAT_NAME " ")) {
        ws_fail(reader->error, WS_UNSUPPORTED, "this warpsim reads only version 1 of suppressions");
        return ws_error_help(reader->error, "use the warpsim that wrote the file, or a later one");
    }
    ws_fail(reader->error, WS_BAD_INPUT, "this is no file of suppressions");
    return ws_error_help(reader->error,
                         "one starts with the line `" FIRST_LINE "`, and `--write-suppressions` makes it");
}

static enum ws_status begin_entry(struct reader *reader, const char *name)
{
    const char *names = "";
    for (unsigned kind = 0; kind < WS_KIND_COUNT; kind++) {
        if (strcmp(ws_kind_names[kind], name) == 0) {
            WS_VEC_PUSH(&reader->set->all,
                        (struct ws_suppression){.kind = kind, .file = reader->file, .line = reader->line});
            reader->entry = WS_VEC_LAST(&reader->set->all);
            return WS_OK;
        }
        names = ws_arena_printf(&reader->set->arena, "%s%s%s", names, kind ? ", " : "", ws_kind_names[kind]);
    }
    ws_fail(reader->error, WS_BAD_INPUT, "there is no kind of finding `%s`", name);
    return ws_error_help(reader->error, "the kinds are: %s", names);
}

static enum ws_status begin_site(struct reader *reader, const char *function)
{
    if (reader->entry->site_count == WS_MAX_SUPPRESSION_SITES)
        return ws_fail(reader->error, WS_LIMIT, "an entry can have only %d sites", WS_MAX_SUPPRESSION_SITES);
    reader->entry->sites[reader->entry->site_count++].function = function;
    return WS_OK;
}

static enum ws_status set_member(struct reader *reader, const char *key, const char *value)
{
    struct ws_suppression *entry = reader->entry;
    struct ws_suppression_site *site = entry->site_count ? &entry->sites[entry->site_count - 1] : NULL;
    const struct {
        const char *key, **member;
    } members[] = {{"cause", &entry->cause},
                   {"kernel", &entry->kernel},
                   {"source", site ? &site->source : NULL},
                   {"call", site ? &site->call : NULL}};
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        if (strcmp(members[i].key, key) != 0)
            continue;
        if (!members[i].member || *members[i].member) {
            ws_fail(reader->error, WS_BAD_INPUT, "`%s` is out of place", key);
            return ws_error_help(reader->error, "`kind` starts each entry, and `function` each of its sites");
        }
        *members[i].member = value;
        return WS_OK;
    }
    ws_fail(reader->error, WS_BAD_INPUT, "unknown key `%s`", key);
    return ws_error_help(reader->error, "the keys are: kind, cause, kernel, function, source, call");
}

static enum ws_status read_line(struct reader *reader, char *line)
{
    if (!*line || *line == '#')
        return WS_OK;
    if (!reader->has_version)
        return read_version(reader, line);
    const char *key = ws_trim(strsep(&line, ":")), *value = line ? ws_trim(line) : "";
    if (!*value)
        return ws_fail(reader->error, WS_BAD_INPUT, "expected `KEY: VALUE`, as in `kind: race`");
    if (strcmp(key, "kind") == 0)
        return begin_entry(reader, value);
    if (!reader->entry)
        return ws_fail(reader->error, WS_BAD_INPUT, "an entry starts with `kind`, not `%s`", key);
    return strcmp(key, "function") == 0 ? begin_site(reader, value) : set_member(reader, key, value);
}

enum ws_status ws_suppressions_parse(struct ws_suppressions *set, const char *file,
                                     const struct ws_text *text, struct ws_error *error)
{
    struct reader reader = {.set = set, .error = error, .file = ws_arena_strdup(&set->arena, file)};
    if (strlen(ws_text_chars(text)) != text->length)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is no text file, so it holds no suppressions", file);
    char *copy = ws_arena_strdup(&set->arena, ws_text_chars(text)), *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        reader.line++;
        line = ws_trim(line);
        if (read_line(&reader, line) != WS_OK)
            return ws_error_locate(error, file, text->chars, text->length, line - copy);
    }
    return WS_OK;
}

static void write_member(struct ws_text *text, const char *key, const char *value)
{
    if (value)
        ws_text_printf(text, "%s %.*s\n", key, (int)strcspn(value, "\n"), value);
}

void ws_suppression_file_begin(struct ws_text *text)
{
    if (text->length && !ws_ends_with(text->chars, "\n"))
        ws_text_printf(text, "\n");
    const char *line = ws_text_chars(text);
    while (*(line += strspn(line, " \t\r\n")) == '#')
        line += strcspn(line, "\n");
    if (!*line)
        ws_text_printf(text, FIRST_LINE "\n");
}

void ws_suppression_write(const struct ws_suppression *entry, const char *comment, struct ws_text *text)
{
    ws_text_printf(text, "\n");
    write_member(text, "#", comment);
    write_member(text, "kind:", ws_kind_names[entry->kind]);
    write_member(text, "cause:", entry->cause);
    write_member(text, "kernel:", entry->kernel);
    for (uint32_t i = 0; i < entry->site_count; i++) {
        write_member(text, "function:", entry->sites[i].function);
        write_member(text, "    source:", entry->sites[i].source);
        write_member(text, "    call:", entry->sites[i].call);
    }
}
