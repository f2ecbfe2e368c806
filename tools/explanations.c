#include "tools/explanations.h"

#include <string.h>

static const char all_text[] = {
#include "explanations.inc"
    0};

static const char heading_mark[] = "\n== ";

/* The lines that start with one of the marks, without the mark and the space after it. */
static const char *lines_marked(struct ws_arena *arena, const char *body, const char *marks,
                                const char *indent)
{
    const char *lines = "";
    char *rest = ws_arena_strdup(arena, body);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (*line && strchr(marks, *line))
            lines = ws_arena_printf(arena, "%s%s%s\n", lines, line[1] ? indent : "", line[1] ? line + 2 : "");
    }
    return lines;
}

static struct ws_explanation parse(struct ws_arena *arena, char *section)
{
    struct ws_explanation explanation = {.name = strsep(&section, ":")};
    explanation.summary = strsep(&section, "\n") + strlen(" ");
    explanation.wrong = lines_marked(arena, section, "|-", "");
    explanation.repaired = lines_marked(arena, section, "|+", "");
    explanation.command = lines_marked(arena, section, "$", "");
    explanation.text = ws_arena_printf(
        arena, "%s: %s\n\n%s\nWrong:\n\n%s\nRepaired:\n\n%s\nTo try one, save it as example.cu:\n\n    %s",
        explanation.name, explanation.summary, lines_marked(arena, section, ">", ""),
        lines_marked(arena, section, "|-", "    "), lines_marked(arena, section, "|+", "    "),
        explanation.command);
    return explanation;
}

bool ws_next_explanation(struct ws_arena *arena, size_t *position, struct ws_explanation *explanation)
{
    const char *heading = strstr(all_text + *position, heading_mark);
    if (!heading)
        return false;
    const char *start = heading + strlen(heading_mark), *next = strstr(start, heading_mark);
    size_t length = next ? (size_t)(next - start) : strlen(start);
    *explanation = parse(arena, ws_arena_strndup(arena, start, length));
    *position = start + length - all_text;
    return true;
}

struct ws_explanation ws_explanation_of(struct ws_arena *arena, const char *name)
{
    struct ws_explanation explanation;
    for (size_t position = 0; ws_next_explanation(arena, &position, &explanation);) {
        if (strcmp(explanation.name, name) == 0)
            return explanation;
    }
    return (struct ws_explanation){0};
}

bool ws_is_explained(const char *name)
{
    struct ws_arena arena = {0};
    bool is_explained = ws_explanation_of(&arena, name).name != NULL;
    ws_arena_free(&arena);
    return is_explained;
}
