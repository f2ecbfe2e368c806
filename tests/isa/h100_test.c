/* Every form gives, at every width, the checksum that an H100 gave: see record.py. Approximate forms are
 * recorded on zeros, infinities and NaNs only. */
#include "tests/isa/recording.h"
#include "tests/isa/runner.h"

#include <string.h>

static void test_recorded_forms(struct test *t)
{
    struct recorded_form *forms;
    size_t count = read_recording(t, &forms);
    struct cases cases = new_cases(t, PROBE_CASES);
    for (const struct recorded_form *form = forms; form < forms + count; form++) {
        if (form == forms || strcmp(form->kinds, form[-1].kinds) != 0)
            CHECK(t, form->kinds, probe_inputs(form->kinds, cases.inputs));
        for (enum ws_width width = WS_WIDTH_PORTABLE; width; width = next_width(width)) {
            memset(cases.results, 0, cases.count * sizeof *cases.results);
            if (run_probe(t, form->statement, width, cases) &&
                probe_checksum(cases.results) != form->checksum)
                test_fail(t, __FILE__, __LINE__, "`%s` differs from the H100 at width %s", form->statement,
                          ws_width_names[width]);
        }
    }
}

TEST_MAIN(TEST_CASE(test_recorded_forms))
