/* From a row of the instruction table to the code that runs it.
 *
 * Everything in sim/isa/ is compiled once for each vector width, with WS_WIDTH set to the width's name. */
#ifndef WS_SIM_ISA_BIND_H
#define WS_SIM_ISA_BIND_H

#include "frontend/instruction.h"
#include "sim/op.h"

#define WS_PASTE(name, width) name##_##width
#define WS_PASTE_EXPANDED(name, width) WS_PASTE(name, width)
/* Keeps the external names of the widths apart. */
#define WS_FOR_WIDTH(name) WS_PASTE_EXPANDED(name, WS_WIDTH)

/* Returns the handler for the instruction's types and modifiers, and may set `op->mode` for it. Returns
 * NULL for a combination that is not built, which is then an error if the instruction is reached. */
#define WS_BIND(semantics)                                                                             \
    ws_handler *WS_FOR_WIDTH(ws_bind_##semantics)(const struct ptx_insn *insn __attribute__((unused)), \
                                                  struct ws_op *op __attribute__((unused)))

#define INSN(id, mnemonic, modifiers, types, operands, semantics) WS_BIND(semantics);
#include "frontend/instructions.def" /* NOLINT(readability-redundant-declaration) */
#undef INSN

#endif
