#include "cli/spelling.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Insertions, deletions and replacements. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    size_t *row = ws_calloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (*from != to[j - 1]);
            diagonal = row[j];
            row[j] = WS_MIN(replaced, WS_MIN(row[j], row[j - 1]) + 1);
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

void ws_guess_offer(struct ws_guess *guess, const char *name)
{
    size_t distance = edit_distance(guess->typed, name);
    size_t letters = strlen(guess->typed) - strspn(guess->typed, "-");
    bool is_close = distance <= (letters + 1) / 3 || (letters >= 3 && ws_starts_with(name, guess->typed));
    if (is_close && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
