/* Arithmetic with a carry. Every form is one addition, x + y + carry.
 *
 * An H100 subtracts by adding the complement, so after a subtraction its flag means "nothing borrowed",
 * where the ISA speaks of a borrow. Only a chain that mixes additions and subtractions can tell. */
#include "sim/isa/lanewise.h"

enum { WRITES_CARRY = 1, READS_CARRY = 2, SUBTRACTS = 4, SIGNED = 8, HIGH = 16 };

WS_INLINE unsigned first_source(const struct ws_op *op)
{
    return op->mode & WRITES_CARRY ? 2 : 1;
}

/* `values` is how many sources come before the flag. */
WS_INLINE ws_lanes carry_in(const struct ws_exec *exec, const struct ws_op *op, unsigned values)
{
    if (op->mode & READS_CARRY)
        return WS_PREDICATE(first_source(op) + values);
    return op->mode & SUBTRACTS ? WS_ALL_LANES : 0;
}

/* `twice` is an unsigned type that holds a whole product. */
#define DEFINE_CHAIN(bits, word, twice)                                                                   \
    static void add_with_carry##bits(struct ws_exec *exec, const struct ws_op *op, const word *x,         \
                                     const word *y, ws_lanes carry)                                       \
    {                                                                                                     \
        word sums[WS_WARP_SIZE];                                                                          \
        WS_EACH_LANE (lane)                                                                               \
            sums[lane] = x[lane] + y[lane] - ws_lane_mask##bits(carry, lane);                             \
        if (op->mode & WRITES_CARRY) {                                                                    \
            ws_lanes wrapped = WS_LANES_WHERE(bits, sums[lane] < x[lane]);                                \
            ws_lanes full_turn = WS_LANES_WHERE(bits, sums[lane] == x[lane]) & carry;                     \
            ws_write_predicate(&WS_PREDICATE(1), wrapped | full_turn, exec->writable);                    \
        }                                                                                                 \
        ws_write##bits(WS_ARG(word, 0), sums, exec->writable);                                            \
    }                                                                                                     \
                                                                                                          \
    WS_HANDLER(add##bits)                                                                                 \
    {                                                                                                     \
        const word *a = WS_ARG(word, first_source(op)), *b = WS_ARG(word, first_source(op) + 1);          \
        word addends[WS_WARP_SIZE], complement = op->mode & SUBTRACTS ? ~(word)0 : 0;                     \
        WS_EACH_LANE (lane)                                                                               \
            addends[lane] = b[lane] ^ complement;                                                         \
        add_with_carry##bits(exec, op, a, addends, carry_in(exec, op, 2));                                \
        return ws_go_on(exec, op + 1);                                                                    \
    }                                                                                                     \
                                                                                                          \
    WS_HANDLER(multiply##bits)                                                                            \
    {                                                                                                     \
        const word *a = WS_ARG(word, first_source(op)), *b = WS_ARG(word, first_source(op) + 1);          \
        word parts[WS_WARP_SIZE];                                                                         \
        if (!(op->mode & HIGH)) {                                                                         \
            WS_EACH_LANE (lane)                                                                           \
                parts[lane] = a[lane] * b[lane];                                                          \
        } else if (op->mode & SIGNED) {                                                                   \
            WS_EACH_LANE (lane)                                                                           \
                parts[lane] = (twice)(int##bits##_t)a[lane] * (int##bits##_t)b[lane] >> (bits);           \
        } else {                                                                                          \
            WS_EACH_LANE (lane)                                                                           \
                parts[lane] = (twice)a[lane] * b[lane] >> (bits);                                         \
        }                                                                                                 \
        add_with_carry##bits(exec, op, parts, WS_ARG(word, first_source(op) + 2), carry_in(exec, op, 3)); \
        return ws_go_on(exec, op + 1);                                                                    \
    }

DEFINE_CHAIN(32, uint32_t, uint64_t)
DEFINE_CHAIN(64, uint64_t, unsigned __int128)

static uint32_t use_of_carry(const struct ptx_insn *insn)
{
    bool reads = insn->src[insn->src_count - 1].type == PTX_PRED;
    return (ptx_has(insn, PTX_MOD_CC) ? WRITES_CARRY : 0) | (reads ? READS_CARRY : 0);
}

WS_BIND(carry_add)
{
    op->mode = use_of_carry(insn);
    return ws_is_wide(insn->type) ? add64 : add32;
}

WS_BIND(carry_subtract)
{
    op->mode = use_of_carry(insn) | SUBTRACTS;
    return ws_is_wide(insn->type) ? add64 : add32;
}

WS_BIND(carry_multiply)
{
    op->mode = use_of_carry(insn) | (ptx_type_is_signed(insn->type) ? SIGNED : 0) |
               (ptx_has(insn, PTX_MOD_HI) ? HIGH : 0);
    return ws_is_wide(insn->type) ? multiply64 : multiply32;
}
