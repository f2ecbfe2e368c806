/* What each kind of finding and each cause of a race means, with a small wrong program and its repair. The
 * words are in explanations.txt. */
#ifndef WS_TOOLS_EXPLANATIONS_H
#define WS_TOOLS_EXPLANATIONS_H

#include "base/arena.h"

struct ws_explanation {
    const char *name, *summary;
    const char *text;             /* All that `warpsim explain` prints. */
    const char *wrong, *repaired; /* CUDA sources. */
    const char *command;          /* Finds the bug, if the source is saved as `example.cu`. */
};

/* Gives the explanation at `*position`, which starts as 0, and moves on. Returns false at the end. */
bool ws_next_explanation(struct ws_arena *arena, size_t *position, struct ws_explanation *explanation);

/* It has no name if there is none. */
struct ws_explanation ws_explanation_of(struct ws_arena *arena, const char *name);
bool ws_is_explained(const char *name);

#endif
