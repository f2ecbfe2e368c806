#include "tools/html/excerpts.h"

enum { LONGEST_WHOLE_FILE = 64 << 10, CONTEXT_LINES = 20, LONGEST_LINE = 400, TAB_COLUMNS = 4 };

struct ws_excerpt {
    const char *path;
    struct ws_map lines;
};

void ws_excerpts_want(struct ws_excerpts *excerpts, const char *path, uint32_t line)
{
    if (!path)
        return;
    uint64_t *number = ws_map_at_name(&excerpts->by_path, path);
    if (!*number) {
        WS_VEC_PUSH(&excerpts->files, (struct ws_excerpt){.path = path});
        *number = excerpts->files.count;
    }
    for (uint64_t near = line - WS_MIN(line, CONTEXT_LINES); near <= (uint64_t)line + CONTEXT_LINES; near++)
        ws_map_at(&excerpts->files.items[*number - 1].lines, near);
}

void ws_excerpts_want_site(struct ws_excerpts *excerpts, const struct ws_site *site)
{
    struct ws_source_frame frame = ws_site_user_frame(site);
    if (frame.file)
        ws_excerpts_want(excerpts, frame.file, frame.line);
    else if (site->ptx_file && ws_ends_with(site->ptx_file, ".ptx"))
        ws_excerpts_want(excerpts, site->ptx_file, site->ptx_line);
}

static json_t *line_json(uint32_t number, const char *start, size_t length)
{
    struct ws_text text = {0};
    length -= length && start[length - 1] == '\r';
    for (size_t i = 0; i < WS_MIN(length, LONGEST_LINE); i++) {
        if (start[i] == '\t')
            ws_text_printf(&text, "%*s", (int)(TAB_COLUMNS - text.length % TAB_COLUMNS), "");
        else
            ws_text_append(&text, &start[i], 1);
    }
    ws_text_printf(&text, "%s", length > LONGEST_LINE ? "..." : "");
    json_t *line = json_pack("[Io]", (json_int_t)number, ws_json_text(ws_text_chars(&text)));
    ws_text_free(&text);
    return line;
}

static json_t *lines_json(const struct ws_excerpt *file, const char *text)
{
    bool is_whole = strlen(text) <= LONGEST_WHOLE_FILE;
    json_t *lines = json_array();
    for (uint32_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        if (is_whole || ws_map_find(&file->lines, number))
            json_array_append_new(lines, line_json(number, text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

json_t *ws_excerpts_take(struct ws_excerpts *excerpts, struct ws_source_files *sources)
{
    json_t *files = json_array();
    WS_VEC_EACH (file, &excerpts->files) {
        const char *text = ws_source_text(sources, file->path);
        if (*text)
            json_array_append_new(files, json_pack("{so so}", "path", ws_json_text(file->path), "lines",
                                                   lines_json(file, text)));
        ws_map_free(&file->lines);
    }
    WS_VEC_FREE(&excerpts->files);
    ws_map_free(&excerpts->by_path);
    return files;
}
