/* Runs probes on a simulated device. */
#ifndef WS_TESTS_ISA_RUNNER_H
#define WS_TESTS_ISA_RUNNER_H

#include "sim/device.h"
#include "tests/harness.h"
#include "tests/isa/probe.h"

/* The next width that this host can run, or WS_WIDTH_BEST (zero) after the last. */
enum ws_width next_width(enum ws_width width);

/* The cases of one launch: at most PROBE_BLOCK, or a multiple of it. */
struct cases {
    size_t count;
    struct probe_input *inputs;
    struct probe_result *results;
};

/* Zeroed, in the test's arena. */
struct cases new_cases(struct test *t, size_t count);

struct probe {
    const char *statement;     /* Borrowed. */
    struct ptx_module *module; /* NULL if it did not load, which has failed the test. */
};

struct probe load_probe(struct test *t, const char *statement);
void free_probe(struct probe probe);

/* Updates the results. Fails the test and returns false if the kernel does not run to its end. */
bool run_probe(struct test *t, struct probe probe, enum ws_width width, struct cases cases);

/* What a statement with one destination wrote over zeros. `p` counts as 1 and `q` as 2. */
uint64_t written_bits(const struct probe_result *result);

#endif
