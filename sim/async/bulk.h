/* What issuing and landing a bulk or tensor copy share. */
#ifndef WS_SIM_ASYNC_BULK_H
#define WS_SIM_ASYNC_BULK_H

#include "sim/async/operation.h"
#include "sim/async/rows.h"

/* Whether the tile is the destination. */
static inline bool ws_loads_tile(const struct ptx_insn *insn)
{
    return ptx_has(insn, PTX_MOD_GLOBAL) && !ptx_has(insn, PTX_MOD_BULK_GROUP);
}

/* As measured: a tensor store writes whole 16-byte pieces, even past the end of the tensor's row. */
static inline uint32_t ws_moved_bytes(const struct ptx_insn *insn, struct ws_row row,
                                      const struct ws_region *region)
{
    if (ws_loads_tile(insn))
        return row.size;
    return WS_MIN(ws_align_up(row.size, WS_BULK_GRAIN), region->address + region->size - row.address);
}

/* A copy whose ends are in bounds. */
struct ws_bulk_transfer {
    struct ws_block *block; /* The issuer's. */
    const struct ws_async_op *op;
    struct ws_issuer issuer;
    const struct ws_bulk_copy *copy;
    ws_rows rows;
    uint32_t mbarrier; /* As in events. */
    bool is_repeat;    /* Another lane's store stands for its writes. */
};

/* Tells the observers of its reads, and then of its writes. */
void ws_announce_transfer(const struct ws_bulk_transfer *transfer, bool lands);

#endif
