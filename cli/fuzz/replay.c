#include "cli/fuzz/replay.h"

#include <errno.h>
#include <inttypes.h>

static void append_quoted(struct ws_text *out, const char *word)
{
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const char *quote = *word && !word[strspn(word, harmless)] ? "" : "'";
    ws_text_printf(out, "%s", quote);
    for (; *word; word++)
        ws_text_printf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    ws_text_printf(out, "%s", quote);
}

void ws_offer_replay(const struct ws_options *options, bool is_bare_kernel, struct ws_results *results)
{
    if (options->fuzz.is_plain)
        return;
    struct ws_text before = {0}, after = {0};
    append_quoted(&before, program_invocation_name);
    ws_text_printf(&before, " run --schedule ");
    if (is_bare_kernel && options->kernel.seed) /* It also fills the buffers. */
        ws_text_printf(&after, " --seed %" PRIu64, options->kernel.seed);
    WS_VEC_EACH (word, &options->fuzz.replay_words) {
        ws_text_printf(&after, " ");
        append_quoted(&after, *word);
    }
    results->before_token = ws_arena_strdup(&results->store.arena, before.chars);
    results->after_token = ws_arena_strdup(&results->store.arena, ws_text_chars(&after));
    ws_text_free(&before);
    ws_text_free(&after);
}
