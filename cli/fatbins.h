/* Finding the fatbins in a file that nvcc built: a program, a library, or a fatbin alone. */
#ifndef WS_CLI_FATBINS_H
#define WS_CLI_FATBINS_H

#include "base/text.h"

struct ws_found_fatbin {
    size_t offset, size; /* One that is cut short gets the rest of the file. */
};

/* Moves on to the next one, and returns false if there is none. Start with a zeroed struct. */
bool ws_next_fatbin(const struct ws_text *bytes, struct ws_found_fatbin *found);

/* Whether the file is of a sort that holds fatbins, and so no text. */
bool ws_is_built_file(const struct ws_text *bytes);

#endif
