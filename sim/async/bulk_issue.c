/* Issues bulk and tensor copies and reductions, and stores to other blocks. Each lane issues its own. */
#include "sim/async/announce.h"
#include "sim/async/bulk.h"
#include "sim/async/cluster.h"
#include "sim/async/mbarrier.h"
#include "sim/async/pending.h"
#include "sim/run/report.h"
#include "sim/undefined/undefined.h"

enum { TENSOR_TILE_ALIGNMENT = 128 };

/* Every function here that returns a bool returns false once it has stopped the launch. */
struct issue {
    struct ws_warp *warp;
    const struct ws_op *op;
    const struct ws_async_op *operands;
    unsigned lane;
};

#define REFUSE(issue, kind, ...)                                                                          \
    (ws_report_fault((issue)->warp, (issue)->op, (issue)->lane, WS_FAULT_INSTRUCTION, kind, __VA_ARGS__), \
     false)

static uint64_t address_of(const struct issue *issue, const struct ws_address_operand *operand)
{
    return ws_address_in(&issue->warp->exec, operand, issue->lane);
}

static uint32_t value_of(const struct issue *issue, unsigned index)
{
    return ws_value_in(&issue->warp->exec, issue->operands, index, issue->lane);
}

static bool resolve(const struct issue *issue, struct ws_lane_access access, struct ws_region *region)
{
    return ws_resolve(issue->warp, issue->op, issue->lane, &access, region);
}

static bool read_map(const struct issue *issue, struct ws_tensor *tensor)
{
    static const struct ws_access_form form = {.kind = WS_READ,
                                               .size = WS_BULK_GRAIN,
                                               .element_size = WS_BULK_GRAIN,
                                               .used_bytes = 0xffff,
                                               .proxy = WS_PROXY_TENSOR_MAP,
                                               .is_bulk = true};
    uint64_t address = address_of(issue, &issue->operands->other);
    struct ws_region region;
    if (!resolve(issue,
                 ws_range_access(address, WS_TENSOR_MAP_BYTES, WS_TENSOR_MAP_ALIGNMENT, WS_READ, PTX_GENERIC),
                 &region))
        return false;
    if (region.space == PTX_LOCAL || region.space == PTX_SHARED)
        return REFUSE(issue, WS_KIND_OUT_OF_BOUNDS,
                      "the tensor map is in %s memory, and not in global or constant memory or a `const "
                      "__grid_constant__` parameter",
                      region.space == PTX_LOCAL ? "local" : "shared");
    struct ws_byte_run run = {address - region.address, WS_TENSOR_MAP_BYTES};
    if (region.allocation)
        ws_announce_run(issue->warp, issue->op, issue->lane, &form, &region, run);
    const char *fault = NULL;
    enum ws_status status = ws_tensor_map_decode(region.bytes + run.offset, tensor, &fault);
    if (status == WS_UNSUPPORTED)
        ws_refuse_to_simulate(issue->warp, issue->op, status, "a tensor map %s is not supported", fault);
    return status == WS_OK || (status != WS_UNSUPPORTED && REFUSE(issue, WS_KIND_OUT_OF_BOUNDS,
                                                                  "the tensor map is not valid: %s", fault));
}

/* As measured, which is a little more than the ISA lists. */
static bool can_reduce(const struct ptx_insn *insn, enum ptx_type type)
{
    bool is_word = type == PTX_U32 || type == PTX_S32, is_half = type == PTX_F16 || type == PTX_BF16;
    if (ptx_has(insn, PTX_MOD_ADD))
        return is_word || type == PTX_U64 || ptx_type_info(type)->class == PTX_FLOAT;
    if (ptx_has(insn, PTX_MOD_MIN) || ptx_has(insn, PTX_MOD_MAX))
        return is_word || is_half || type == PTX_U64 || type == PTX_S64;
    return ptx_has(insn, PTX_MOD_INC) || ptx_has(insn, PTX_MOD_DEC) ? type == PTX_U32
                                                                    : is_word || type == PTX_U64;
}

static bool describe_tensor_copy(const struct issue *issue, struct ws_bulk_copy *copy)
{
    const struct ptx_insn *insn = issue->operands->insn;
    const struct ws_tensor *tensor = &copy->tensor;
    if (!read_map(issue, &copy->tensor))
        return false;
    if (tensor->rank != ptx_tensor_rank(&insn->modifiers))
        return REFUSE(issue, WS_KIND_OUT_OF_BOUNDS, "a `.%ud` copy is given a tensor map of %u dimension%s",
                      ptx_tensor_rank(&insn->modifiers), tensor->rank, ws_plural(tensor->rank));
    if (issue->operands->reduce && !can_reduce(insn, tensor->type))
        return REFUSE(issue, WS_KIND_OUT_OF_BOUNDS, "the reduction does not take the tensor's type, `.%s`",
                      ptx_type_info(tensor->type)->name);
    for (unsigned axis = 0; axis < tensor->rank; axis++) {
        copy->corner[axis] = (int32_t)value_of(issue, axis);
        if (copy->corner[axis] < 0 && !ws_loads_tile(insn))
            return REFUSE(issue, WS_KIND_OUT_OF_BOUNDS, "a tensor store starts at the negative coordinate %d",
                          copy->corner[axis]);
    }
    uint32_t grain = WS_BULK_GRAIN * 8 / ptx_type_bits(tensor->type);
    if ((uint32_t)copy->corner[0] % grain)
        return REFUSE(
            issue, WS_KIND_MISALIGNED,
            "a tensor copy's first coordinate is %d, and not a multiple of the %u elements in 16 bytes",
            copy->corner[0], grain);
    struct ws_tile tile = ws_tensor_tile(tensor);
    copy->bytes = WS_MIN((uint64_t)tile.width * tile.count, UINT32_MAX);
    return true;
}

static bool describe_copy(const struct issue *issue, struct ws_bulk_copy *copy)
{
    *copy = (struct ws_bulk_copy){.tile = address_of(issue, &issue->operands->own)};
    if (ptx_has(issue->operands->insn, PTX_MOD_TENSOR))
        return describe_tensor_copy(issue, copy);
    copy->other = address_of(issue, &issue->operands->other);
    copy->bytes = value_of(issue, 0);
    return copy->bytes % WS_BULK_GRAIN == 0 ||
           REFUSE(issue, WS_KIND_MISALIGNED, "a bulk copy of %u bytes is not a multiple of 16 bytes",
                  copy->bytes);
}

static bool check_tile(const struct issue *issue, const struct ws_bulk_copy *copy, enum ws_access_kind kind)
{
    struct ws_tile tile = ws_tile_of(copy);
    struct ws_region region;
    uint32_t size = WS_MIN((uint64_t)tile.pitch * tile.count, UINT32_MAX);
    uint32_t alignment = copy->tensor.rank ? TENSOR_TILE_ALIGNMENT : WS_BULK_GRAIN;
    return !size || resolve(issue, ws_range_access(copy->tile, size, alignment, kind, PTX_SHARED), &region);
}

static bool check_rows(const struct issue *issue, const ws_rows *rows, enum ws_access_kind kind)
{
    enum ptx_space space = ptx_has(issue->operands->insn, PTX_MOD_GLOBAL) ? PTX_GLOBAL : PTX_SHARED;
    struct ws_region region = {0};
    WS_VEC_EACH (row, rows) {
        uint64_t offset = row->address - region.address;
        bool is_inside = offset < region.size && row->size <= region.size - offset;
        if (!is_inside &&
            !resolve(issue, ws_range_access(row->address, row->size, WS_BULK_GRAIN, kind, space), &region))
            return false;
    }
    return true;
}

/* `peer` is as in an address, and 0 leaves the instruction's own. */
static bool aim(const struct issue *issue, uint32_t peer, uint64_t destination,
                struct ws_mbarrier_target *target)
{
    uint64_t address = address_of(issue, &issue->operands->mbarrier);
    if (!ws_aim_at_mbarrier(issue->warp, issue->op, issue->lane,
                            peer ? WS_SHARED_WINDOW + ws_peer_address(peer, address) : address, target))
        return false;
    const struct ws_block *owner = ws_owner_of(issue->warp->block, destination);
    return !owner || owner == target->owner ||
           REFUSE(issue, WS_KIND_OUT_OF_BOUNDS,
                  "the destination is in the block of rank %u, but its mbarrier is in that of rank %u",
                  owner->info.rank, target->owner->info.rank);
}

static bool issue_transfer(const struct issue *issue, struct ws_bulk_transfer *transfer, uint32_t peer)
{
    const struct ws_async_op *operands = issue->operands;
    const struct ws_bulk_copy *copy = transfer->copy;
    bool loads = ws_loads_tile(operands->insn), is_tracked = operands->write->engine == WS_ENGINE_MBARRIER;
    struct ws_mbarrier_target target;
    if (!check_rows(issue, &transfer->rows, loads ? WS_READ : operands->write->kind) ||
        (is_tracked && !aim(issue, peer, loads ? copy->tile : copy->other, &target)))
        return false;
    transfer->mbarrier = is_tracked ? ws_mbarrier_name(&target) : 0;
    ws_announce_transfer(transfer, false);
    struct ws_pending *pending =
        is_tracked ? ws_mbarrier_track(issue->warp, issue->op, transfer->issuer.lanes, WS_BULK_COPY, &target)
                   : ws_issue_in_group(issue->warp, issue->op, transfer->issuer.lanes, WS_BULK_COPY);
    pending->bulk = *copy;
    return true;
}

static bool is_plain_store(const struct ws_async_op *operands)
{
    return operands->write->engine == WS_ENGINE_BULK_WRITE && !operands->reduce;
}

static uint32_t digest_of(const struct issue *issue, const struct ws_bulk_copy *copy)
{
    uint64_t digest = ws_hash_mix(ws_hash_mix(issue->op->pc, copy->tile), copy->bytes);
    digest = ws_hash_mix(digest, address_of(issue, &issue->operands->other));
    for (unsigned axis = 0; axis < copy->tensor.rank; axis++)
        digest = ws_hash_mix(digest, copy->corner[axis]);
    return digest;
}

/* CUTLASS lets a whole warp issue each store of its epilogue, so 32 lanes write the same bytes to the same
 * place. Returns whether another lane has just issued this one. */
static bool note_store(const struct issue *issue, const struct ws_bulk_copy *copy)
{
    struct ws_recent_store *recent = issue->warp->async.recent_stores;
    struct ws_recent_store own = {digest_of(issue, copy), ws_lane_bit(issue->lane)};
    size_t index = 0;
    while (index < WS_RECENT_STORES - 1 && recent[index].digest != own.digest)
        index++;
    bool is_repeat = recent[index].digest == own.digest && !(recent[index].lanes & own.lanes);
    if (is_repeat)
        own.lanes |= recent[index].lanes;
    memmove(recent + 1, recent, index * sizeof *recent);
    recent[0] = own;
    return is_repeat;
}

/* Whether a lower lane of this very instruction has issued it. Moving the bytes once is then enough. */
static bool follows_twin(const struct issue *issue)
{
    const struct ws_warp_async *own = &issue->warp->async;
    return own->recent_stores[0].lanes & issue->warp->exec.lanes & (ws_lane_bit(issue->lane) - 1);
}

static bool issue_to(const struct issue *issue, struct ws_bulk_copy copy, uint32_t peer)
{
    bool is_repeat = is_plain_store(issue->operands) && note_store(issue, &copy);
    if (is_repeat && follows_twin(issue))
        return true;
    if (peer)
        copy.tile = WS_SHARED_WINDOW + ws_peer_address(peer, copy.tile);
    if (!check_tile(issue, &copy, ws_loads_tile(issue->operands->insn) ? WS_WRITE : WS_READ))
        return false;
    struct ws_bulk_transfer transfer = {issue->warp->block,
                                        issue->operands,
                                        ws_issuer_of(issue->warp, issue->op, ws_lane_bit(issue->lane)),
                                        &copy,
                                        .rows = ws_rows_of(&copy),
                                        .is_repeat = is_repeat};
    bool is_issued = issue_transfer(issue, &transfer, peer);
    WS_VEC_FREE(&transfer.rows);
    return is_issued;
}

/* A multicast is one copy for each block in its mask. */
static bool issue_copy(const struct issue *issue)
{
    struct ws_bulk_copy copy;
    if (!describe_copy(issue, &copy))
        return false;
    if (!ptx_has(issue->operands->insn, PTX_MOD_MULTICAST))
        return issue_to(issue, copy, 0);
    WS_EACH_LANE_IN (rank, (uint16_t)value_of(issue, copy.tensor.rank ? WS_TENSOR_RANKS : 1)) {
        if (!issue_to(issue, copy, rank + 1))
            return false;
    }
    return true;
}

static void take_values(const struct issue *issue, struct ws_remote_store *store)
{
    const struct ptx_insn *insn = issue->operands->insn;
    size_t size = ptx_type_bits(insn->type) / 8;
    for (uint32_t i = 0; i < insn->vector; i++) {
        const void *lanes = ws_register(&issue->warp->exec, issue->operands->values[i]);
        uint64_t value = ws_read_lane(lanes, ws_layout_of(insn->type), issue->lane);
        struct ws_undefined undefined = ws_operand_undefined(issue->warp->frame, &insn->src[i], issue->lane);
        memcpy(store->bytes + i * size, &value, size);
        for (size_t byte = 0; byte < size; byte++)
            store->states[i * size + byte] =
                undefined.tag << WS_SHADOW_TAG_SHIFT | (uint8_t)(undefined.bits >> 8 * byte);
    }
}

static bool issue_store(const struct issue *issue)
{
    const struct ws_async_op *operands = issue->operands;
    uint64_t to = address_of(issue, &operands->own);
    uint32_t size = ws_stored_bytes(operands->insn);
    struct ws_region region;
    struct ws_mbarrier_target target;
    if (!resolve(issue, ws_range_access(to, size, size, operands->write->kind, PTX_SHARED), &region) ||
        !aim(issue, 0, to, &target))
        return false;
    struct ws_issuer issuer = ws_issuer_of(issue->warp, issue->op, ws_lane_bit(issue->lane));
    struct ws_byte_run run = {to - region.address, size};
    struct ws_async_access event = ws_bulk_access(&issuer, operands->write, &region, &run, 1);
    event.mbarrier = ws_mbarrier_name(&target);
    ws_announce_issue(issue->warp, &event);
    if (ws_defines_at_issue(issue->warp->block, operands->write, &region))
        ws_shadow_define(region.shadow, run.offset, run.size);
    struct ws_pending *pending =
        ws_mbarrier_track(issue->warp, issue->op, issuer.lanes, WS_REMOTE_STORE, &target);
    pending->store.to = to;
    take_values(issue, &pending->store);
    return true;
}

static const struct ws_op *issue_each(struct ws_exec *exec, const struct ws_op *op,
                                      bool (*perform)(const struct issue *))
{
    WS_EACH_LANE_IN (lane, exec->lanes) {
        if (!perform(&(struct issue){ws_warp_of(exec), op, op->detail, lane}))
            return ws_stop_at_fault(ws_warp_of(exec), op);
    }
    return op + 1;
}

const struct ws_op *ws_run_copy_bulk(struct ws_exec *exec, const struct ws_op *op)
{
    return issue_each(exec, op, issue_copy);
}

const struct ws_op *ws_run_store_remote(struct ws_exec *exec, const struct ws_op *op)
{
    return issue_each(exec, op, issue_store);
}
