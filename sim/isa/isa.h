/* The semantics of all instructions at one vector width. */
#ifndef WS_SIM_ISA_ISA_H
#define WS_SIM_ISA_ISA_H

#include "frontend/instruction.h"
#include "sim/op.h"

typedef ws_handler *ws_binder(const struct ptx_insn *insn, struct ws_op *op);

/* The `mode` of an extension is the source's size in bits, with this flag for a signed one. */
enum { WS_EXTEND_SIGNED = 0x100 };

struct ws_isa {
    ws_binder *binders[PTX_OPCODE_COUNT];
    /* A quicker handler for a load, a store or an atomic, or NULL. It falls back on `access->in_full`. */
    ws_binder *bind_shortcut;
    ws_handler *find_shape; /* Derives a ws_shape, at args[0], from the address at args[1]. */

    /* Operations that the decoder puts before and after an instruction: args are (to, from). */
    ws_handler *move32, *move64, *narrow, *extend32, *extend64, *negate;
};

extern const struct ws_isa ws_isa_portable, ws_isa_avx2, ws_isa_avx512;

#endif
