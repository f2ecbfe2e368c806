/* Numbers of PTX's types, held as their bits. */
#ifndef WS_TOOLS_COMPARE_NUMBER_H
#define WS_TOOLS_COMPARE_NUMBER_H

#include "base/arena.h"
#include "frontend/instruction.h"
#include "tools/element.h"

/* f16, bf16, f32 or f64. */
bool ws_is_real(enum ptx_type type);

const char *ws_number_text(enum ptx_type type, uint64_t bits, struct ws_arena *arena);

#define WS_NO_DISTANCE UINT64_MAX

/* Between floats in ULPs, or WS_NO_DISTANCE if one is NaN. Between others it is 0. */
uint64_t ws_distance(enum ptx_type type, uint64_t a, uint64_t b);

/* Whether two results of an approximate instruction for this first operand can both be within the error that
 * the PTX ISA allows. */
bool ws_are_within_bound(const struct ptx_insn *insn, uint64_t operand, uint64_t a, uint64_t b);

#endif
