/* Whether a program printed the same in two runs.
 *
 * Output is lines of fields. A field is one mark of punctuation, or a word between marks and spaces. *Noise*
 * is the fields that change although the schedule does not, such as timings. */
#ifndef WS_TOOLS_FUZZ_OUTPUT_H
#define WS_TOOLS_FUZZ_OUTPUT_H

#include "base/map.h"
#include "base/text.h"

/* How a run departs from the plain one, the mildest first. */
enum ws_change {
    WS_UNCHANGED,
    WS_CHANGED_ORDER,    /* A buffer has the same elements in other places. */
    WS_CHANGED_ROUNDING, /* Floats differ as much as rounding explains, and more than the tolerance. */
    WS_CHANGED_VALUE,
    WS_CHANGED_TO_ENDLESS,
    WS_CHANGE_COUNT
};

/* A zeroed struct has none. */
struct ws_noise {
    struct ws_map fields; /* By a hash of the line's number and the field's. */
    bool has_tail;        /* The number of lines changed, so all from `tail` on is noise. */
    size_t tail;
};

/* Adds what differs between two runs of one schedule. */
void ws_noise_learn(struct ws_noise *noise, const struct ws_text *one, const struct ws_text *other);
struct ws_noise ws_noise_copy(const struct ws_noise *noise);
void ws_noise_free(struct ws_noise *noise);

/* Without its newline. `chars` is NULL beyond the last line. */
struct ws_line {
    const char *chars;
    size_t length;
};

/* The first line with the gravest change. It points into the texts. */
struct ws_output_change {
    enum ws_change change;
    size_t number; /* From 1. */
    struct ws_line expected, got;
};

struct ws_output_change ws_output_compare(const struct ws_text *expected, const struct ws_text *got,
                                          const struct ws_noise *noise, double tolerance);

/* Of all but the noise. */
uint64_t ws_output_hash(uint64_t hash, const struct ws_text *text, const struct ws_noise *noise);

void ws_sort_lines(struct ws_text *text);

/* The gap between two floats, relative to the larger of them or else to 1: the least tolerance that allows
 * it. Infinite if either is not finite. */
double ws_float_gap(double one, double other);

#endif
