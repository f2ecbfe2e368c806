/* Whether launches left the same in their buffers in two runs. */
#ifndef WS_CLI_FUZZ_BUFFERS_H
#define WS_CLI_FUZZ_BUFFERS_H

#include "cli/bare/element.h"
#include "tools/fuzz/evidence.h"
#include "tools/fuzz/output.h"

struct ws_buffer_change {
    enum ws_change change;
    uint64_t launch;
    uint32_t process, buffer;
};

/* The gravest change of the first launch that has one. The tolerance needs the buffers' content. */
struct ws_buffer_change ws_compare_buffers(const ws_buffer_records *expected, const ws_buffer_records *got,
                                           double tolerance);

/* NULL if the launch left that buffer as it was. */
const struct ws_buffer_record *ws_find_buffer_record(const ws_buffer_records *records,
                                                     struct ws_buffer_change where);

struct ws_element_changes {
    const struct ws_element_type *type;
    uint64_t count; /* Of the elements that differ by more than the tolerance. */
    uint64_t first_offset;
    double widest_gap; /* Of floats. */
};

/* Both have their content. */
struct ws_element_changes ws_compare_elements(const struct ws_buffer_record *expected,
                                              const struct ws_buffer_record *got, double tolerance);

/* The bits at that offset, with zeros beyond the end. */
uint64_t ws_content_bits(const struct ws_text *content, uint64_t offset, uint32_t size);

#endif
