/* Tells whether a token was made for this program. */
#include "sim/sched/scheduler.h"

enum { FINGERPRINT_BITS = 24 };

/* Only the words of the instructions count. Paths, comments and line numbers may change, and so may names,
 * which for static functions nvcc derives from the path. */
static uint32_t fingerprint(const struct ptx_module *module)
{
    uint64_t hash = 0;
    for (const struct ptx_function *function = module->functions;
         function < module->functions + module->function_count; function++) {
        for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
             insn++) {
            const char *text = module->sources[function->source].text + insn->offset;
            size_t length = 0;
            while (length < insn->length && text[length] > ' ')
                length++;
            hash = ws_hash_bytes(hash, text, length);
        }
    }
    return hash % ws_bit_mask(FINGERPRINT_BITS) + 1;
}

void ws_check_fingerprint(struct ws_device *device, const struct ws_grid *grid)
{
    if (!device->fingerprint)
        device->fingerprint = fingerprint(grid->kernel->program->module);
    uint32_t wanted = device->scheduler ? device->scheduler->schedule.program : 0;
    if (!wanted || wanted == device->fingerprint)
        return;
    ws_fail(&device->error, WS_BAD_INPUT,
            "the schedule does not fit this program: it was made for other device code");
    ws_error_help(&device->error, "use the build that printed the token, or run `warpsim fuzz` on this one");
}

uint32_t ws_device_fingerprint(const struct ws_device *device)
{
    return device->fingerprint;
}
