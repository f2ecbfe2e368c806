#include "cli/fuzz/judge.h"

#include "tools/omissions.h"

static bool has_result(const struct ws_outcome *outcome)
{
    return !outcome->was_abandoned && !outcome->error &&
           !(outcome->evidence.state.flags & (WS_STATE_FAULTED | WS_STATE_NEEDS_HOST));
}

/* What the host printed before a trial's launch is no part of the trial. */
static enum ws_stream_id first_stream(const struct ws_fuzz_round *round)
{
    return round->is_trial ? WS_DEVICE_OUTPUT : WS_STANDARD_OUTPUT;
}

struct ws_verdict ws_judge(const struct ws_fuzzer *fuzzer, const struct ws_outcome *outcome,
                           const struct ws_noise *noise)
{
    const struct ws_fuzz_round *round = &fuzzer->round;
    const struct ws_outcome *plain = &round->baseline.outcome;
    double tolerance = fuzzer->options->fuzz.tolerance;
    struct ws_verdict verdict = {0};
    if (outcome->evidence.state.flags & WS_STATE_OVERRAN)
        return (struct ws_verdict){.change = WS_CHANGED_TO_ENDLESS};
    if (!(fuzzer->options->settings.checks & WS_KIND_BIT(WS_KIND_SCHEDULE_DEPENDENT)) || !has_result(plain) ||
        !has_result(outcome))
        return verdict;
    /* A race that missing results brought about would change the output too. */
    if (ws_times_omitted(fuzzer->results, WS_OMITTED_FINDING))
        return verdict;
    for (enum ws_stream_id stream = first_stream(round); stream < WS_STREAM_COUNT; stream++) {
        struct ws_output_change output =
            ws_output_compare(&plain->streams[stream], &outcome->streams[stream], &noise[stream], tolerance);
        if (output.change > verdict.change)
            verdict = (struct ws_verdict){.change = output.change, .stream = stream, .output = output};
    }
    if (round->is_trial)
        verdict.buffer = ws_compare_buffers(&plain->evidence.buffers, &outcome->evidence.buffers, tolerance);
    verdict.has_other_status = outcome->status != plain->status;
    verdict.change =
        verdict.has_other_status ? WS_CHANGED_VALUE : WS_MAX(verdict.change, verdict.buffer.change);
    return verdict;
}

void ws_learn_noise(struct ws_noise *noise, const struct ws_outcome *one, const struct ws_outcome *other)
{
    for (size_t i = 0; i < WS_STREAM_COUNT; i++)
        ws_noise_learn(&noise[i], &one->streams[i], &other->streams[i]);
}

uint64_t ws_outcome_hash(const struct ws_fuzz_round *round, const struct ws_outcome *outcome)
{
    uint64_t hash = ws_hash_mix(ws_hash_mix(0, round->number), outcome->status);
    for (enum ws_stream_id stream = first_stream(round); stream < WS_STREAM_COUNT; stream++)
        hash = ws_output_hash(ws_hash_mix(hash, stream), &outcome->streams[stream],
                              &round->baseline.noise[stream]);
    /* Sums, since these come in any order. */
    WS_VEC_EACH (record, &outcome->findings)
        hash += ws_hash_mix(1, (*record)->finding.key);
    WS_VEC_EACH (record, &outcome->evidence.buffers)
        hash += ws_hash_mix(ws_hash_mix(2, record->digest.buffer), record->digest.hash);
    return hash;
}
