/* Finds the instructions at which the options expect a whole warp. */
#include "sim/decode/decoder.h"
#include "sim/state.h"

static bool names_file(const char *path, const char *given)
{
    while (ws_starts_with(given, "./"))
        given += 2;
    size_t length = strlen(path), given_length = strlen(given);
    return ws_ends_with(path, given) &&
           (length == given_length || given[0] == '/' || path[length - given_length - 1] == '/');
}

static bool is_ptx_line(const struct ptx_module *module, const struct ptx_function *function,
                        const struct ptx_insn *insn, const struct ws_source_line *line)
{
    return insn->ptx_line == line->line && names_file(module->sources[function->source].name, line->file);
}

/* Code that was inlined at the line belongs to it. */
static bool is_at(const struct ptx_module *module, const struct ptx_function *function,
                  const struct ptx_insn *insn, const struct ws_source_line *line)
{
    for (uint32_t index = insn->position; index != PTX_NO_INDEX;
         index = module->positions[index].inlined_at) {
        const struct ptx_position *position = &module->positions[index];
        if (position->line == line->line && names_file(position->file, line->file))
            return true;
    }
    return is_ptx_line(module, function, insn, line);
}

/* A compiler may sink arithmetic into a branch, but leaves these where the source has them. */
static bool is_anchored(const struct ptx_insn *insn)
{
    if (insn->address.kind != PTX_OPERAND_NONE)
        return insn->space != PTX_PARAM;
    return insn->dst_count == 0 || ws_synchronises(insn);
}

/* Marks one instruction of the line in each basic block, but none behind the line's own branches: the warp
 * has arrived by then. Returns whether it found any. */
static bool mark_line(const struct ptx_module *module, const struct ptx_function *function,
                      const struct ws_source_line *line, bool only_anchored, bool *marks)
{
    bool found = false;
    uint32_t skip_until = 0;
    for (const struct ptx_basic_block *block = function->blocks;
         block < function->blocks + function->block_count; block++) {
        bool is_marked = false;
        for (uint32_t pc = WS_MAX(block->first, skip_until); pc < block->end; pc++) {
            const struct ptx_insn *insn = &function->insns[pc];
            bool only_jumps = insn->target_count == 1 && insn->guard.kind == PTX_OPERAND_NONE;
            if (!is_at(module, function, insn, line) || only_jumps || (only_anchored && !is_anchored(insn)))
                continue;
            marks[pc] |= !is_marked;
            found = is_marked = true;
            if (insn->target_count)
                skip_until = insn->rejoin;
        }
    }
    return found;
}

bool *ws_find_converged_instructions(struct ws_kernel *kernel, const struct ptx_function *function)
{
    const struct ptx_module *module = kernel->program->module;
    const struct ws_device_options *options = &kernel->program->device->options;
    if (!options->converged_line_count)
        return NULL;
    bool *marks = ws_calloc(function->insn_count, sizeof *marks);
    for (size_t i = 0; i < options->converged_line_count; i++) {
        const struct ws_source_line *line = &options->converged_lines[i];
        if (mark_line(module, function, line, true, marks) || mark_line(module, function, line, false, marks))
            WS_VEC_PUSH(&kernel->converged_lines, i);
    }
    return marks;
}
