#include "frontend/flow.h"
#include "frontend/graph.h"

static bool transfers_control(const struct ptx_insn *insn)
{
    return insn->target_count || insn->opcode == PTX_OP_RET || insn->opcode == PTX_OP_EXIT ||
           insn->opcode == PTX_OP_TRAP;
}

bool ptx_falls_through(const struct ptx_insn *insn)
{
    return !transfers_control(insn) || insn->guard.kind != PTX_OPERAND_NONE;
}

bool ptx_always_fails(const struct ptx_flow *flow, const struct ptx_insn *insn)
{
    bool asserts = insn->opcode == PTX_OP_CALL && insn->address.kind == PTX_OPERAND_FUNCTION &&
                   insn->address.index == flow->assert_function;
    return insn->guard.kind == PTX_OPERAND_NONE && (asserts || insn->opcode == PTX_OP_TRAP);
}

/* For each instruction, the index of the block that it starts, or PTX_NO_INDEX. */
static uint32_t *number_leaders(struct ptx_flow *flow, struct ws_arena *scratch)
{
    uint32_t *block_at = ptx_new_indices(scratch, flow->insn_count + 1);
    block_at[0] = 0;
    for (uint32_t i = 0; i < flow->insn_count; i++) {
        const struct ptx_insn *insn = &flow->insns[i];
        if (transfers_control(insn) || ptx_always_fails(flow, insn))
            block_at[i + 1] = 0;
        for (uint32_t target = 0; target < insn->target_count; target++)
            block_at[insn->targets[target]] = 0;
    }
    for (uint32_t i = 0; i < flow->insn_count; i++) {
        if (block_at[i] != PTX_NO_INDEX)
            block_at[i] = flow->block_count++;
    }
    return block_at;
}

/* `listed_by` holds, for each block, the last block that took it as a successor. */
static void list_successors(struct ptx_flow *flow, uint32_t index, const uint32_t *block_at,
                            uint32_t *listed_by, struct ws_arena *arena)
{
    struct ptx_basic_block *block = &flow->blocks[index];
    const struct ptx_insn *last = &flow->insns[block->end - 1];
    uint32_t ways = last->target_count + ptx_falls_through(last);
    uint32_t *successors = WS_ARENA_NEW(arena, uint32_t, ways);
    for (uint32_t way = 0; way < ways; way++) {
        uint32_t next = block_at[way < last->target_count ? last->targets[way] : block->end];
        if (listed_by[next] != index)
            successors[block->successor_count++] = next;
        listed_by[next] = index;
    }
    block->successors = successors;
}

void ptx_find_blocks(struct ptx_flow *flow, struct ws_arena *arena)
{
    struct ws_arena scratch = {0};
    const uint32_t *block_at = number_leaders(flow, &scratch);
    flow->blocks = WS_ARENA_NEW(arena, struct ptx_basic_block, flow->block_count);
    for (uint32_t i = 0, current = 0; i < flow->insn_count; i++) {
        if (block_at[i] != PTX_NO_INDEX) {
            current = block_at[i];
            flow->blocks[current].first = i;
        }
        flow->blocks[current].end = i + 1;
    }
    uint32_t *listed_by = ptx_new_indices(&scratch, flow->block_count);
    for (uint32_t i = 0; i < flow->block_count; i++)
        list_successors(flow, i, block_at, listed_by, arena);
    ws_arena_free(&scratch);
}
