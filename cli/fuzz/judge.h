/* How an outcome departs from the round's baseline. */
#ifndef WS_CLI_FUZZ_JUDGE_H
#define WS_CLI_FUZZ_JUDGE_H

#include "cli/fuzz/buffers.h"
#include "cli/fuzz/state.h"

struct ws_verdict {
    enum ws_change change;
    bool has_other_status;
    enum ws_stream_id stream;
    struct ws_output_change output; /* It points into both outcomes. */
    struct ws_buffer_change buffer; /* Of a trial. */
};

/* `noise` has one for each stream. A run that faulted has its finding, and is not compared. */
struct ws_verdict ws_judge(const struct ws_fuzzer *fuzzer, const struct ws_outcome *outcome,
                           const struct ws_noise *noise);

/* Adds what differs between two runs of one schedule. */
void ws_learn_noise(struct ws_noise *noise, const struct ws_outcome *one, const struct ws_outcome *other);

/* Equal for outcomes that a user could not tell apart. */
uint64_t ws_outcome_hash(const struct ws_fuzz_round *round, const struct ws_outcome *outcome);

#endif
