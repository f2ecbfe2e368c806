/* Unless a rule here knows better, one undefined bit spoils the whole result. */
#include "sim/undefined/rules.h"

#include "frontend/video.h"

static const struct ws_undefined defined;

/* The bits that are known to be 1, and known to be 0. */
static uint64_t ones(struct ws_source source)
{
    return source.value & ~source.undefined.bits;
}

static uint64_t zeros(struct ws_source source)
{
    return ~source.value & ~source.undefined.bits;
}

static uint64_t least(struct ws_source source)
{
    return ones(source);
}

static uint64_t most(struct ws_source source)
{
    return ~zeros(source);
}

/* A word that is only partly undefined is likely to be fields with padding between them. */
static bool is_partial(const struct ws_computation *c)
{
    return c->all.bits != ws_bit_mask(ptx_type_bits(c->insn->src[0].type));
}

static struct ws_undefined moved(const struct ws_computation *c, uint64_t bits)
{
    return ws_undefined_bits(bits, c->all.tag);
}

static struct ws_undefined computed(const struct ws_computation *c, uint64_t bits)
{
    return ws_undefined_bits(bits, c->all.tag | WS_TAG_COMPUTED);
}

static struct ws_undefined spoil(const struct ws_computation *c)
{
    return ws_computed(c->all);
}

static struct ws_undefined copy(const struct ws_computation *c)
{
    return c->in[c->result].undefined;
}

/* Masking and merging are how bit-fields and padding move, so these two compute nothing. */
static struct ws_undefined mask_bits(const struct ws_computation *c)
{
    return moved(c, c->all.bits & ~zeros(c->in[0]) & ~zeros(c->in[1]));
}

static struct ws_undefined merge_bits(const struct ws_computation *c)
{
    return moved(c, c->all.bits & ~ones(c->in[0]) & ~ones(c->in[1]));
}

static struct ws_undefined bitwise(const struct ws_computation *c)
{
    return computed(c, c->all.bits);
}

/* Compilers also merge and update fields with `xor` and `add`. Padding that meets only zeros is just moved.
 */
static struct ws_undefined combine_fields(const struct ws_computation *c, uint64_t bits)
{
    bool overlaps = (c->in[0].undefined.bits & most(c->in[1])) | (c->in[1].undefined.bits & most(c->in[0]));
    return is_partial(c) && !overlaps ? moved(c, bits) : computed(c, bits);
}

static struct ws_undefined flip_bits(const struct ws_computation *c)
{
    return combine_fields(c, c->all.bits);
}

/* A carry is undefined where the least and the greatest result differ. */
static struct ws_undefined sum(const struct ws_computation *c, uint64_t low, uint64_t high, uint32_t terms)
{
    struct ws_undefined result = combine_fields(c, c->all.bits | (low ^ high));
    result.terms = terms;
    return terms ? result : defined;
}

static struct ws_undefined add(const struct ws_computation *c)
{
    struct ws_source a = c->in[0], b = c->in[1];
    return sum(c, least(a) + least(b), most(a) + most(b), a.undefined.terms + b.undefined.terms);
}

static struct ws_undefined subtract(const struct ws_computation *c)
{
    struct ws_source a = c->in[0], b = c->in[1];
    return sum(c, least(a) - most(b), most(a) - least(b), a.undefined.terms - b.undefined.terms);
}

/* Carries go only upwards. */
static struct ws_undefined carry(const struct ws_computation *c)
{
    return computed(c, c->all.bits | -c->all.bits);
}

/* Compilers move a byte into place by multiplying it by 256. */
static bool multiplies_as_shift(const struct ws_computation *c)
{
    uint64_t factor = c->in[1].value;
    return c->insn->src[1].kind == PTX_OPERAND_IMMEDIATE && __builtin_popcountll(factor) == 1 &&
           !ptx_type_is_signed(c->insn->type) && is_partial(c) && c->insn->src_count == 2;
}

static struct ws_undefined multiply(const struct ws_computation *c)
{
    if (!most(c->in[0]) || !most(c->in[1]))
        return c->insn->src_count > 2 ? c->in[2].undefined : defined;
    if (ptx_has(c->insn, PTX_MOD_HI))
        return spoil(c);
    return multiplies_as_shift(c) ? moved(c, c->all.bits * c->in[1].value) : carry(c);
}

/* The unused end of a vector is usually given weights of zero. */
static struct ws_undefined dot_product(const struct ws_computation *c)
{
    for (uint64_t byte = 0xff; byte <= UINT32_MAX; byte <<= 8) {
        if ((c->in[0].undefined.bits | c->in[1].undefined.bits) & byte && most(c->in[0]) & byte &&
            most(c->in[1]) & byte)
            return spoil(c);
    }
    return ws_computed(c->in[2].undefined);
}

/* What lies below the highest bit that is set does not matter, as when a word is searched for a string's end.
 */
static struct ws_undefined find_top_bit(const struct ws_computation *c)
{
    return !ptx_type_is_signed(c->insn->type) && ones(c->in[0]) > c->all.bits ? defined : spoil(c);
}

/* A loop of compare-and-swap updates one field of a word, and then compares the word with an earlier copy. */
static bool compares_copies(const struct ws_computation *c)
{
    struct ws_undefined a = c->in[0].undefined, b = c->in[1].undefined;
    return a.bits && b.bits &&
           (a.terms == b.terms || (a.tag == b.tag && !(a.tag & WS_TAG_COMPUTED) && is_partial(c)));
}

/* An integer comparison is defined if it comes out the same for every value that the sources could have. */
static struct ws_undefined compare(const struct ws_computation *c)
{
    const struct ptx_insn *insn = c->insn;
    struct ws_source a = c->in[0], b = c->in[1];
    uint64_t sign = ptx_type_is_signed(insn->type) ? UINT64_C(1) << (ptx_type_bits(insn->type) - 1) : 0;
    a.value ^= sign;
    b.value ^= sign;
    bool is_settled;
    if (ptx_has(insn, PTX_MOD_EQ) || ptx_has(insn, PTX_MOD_NE))
        is_settled = (ones(a) & zeros(b)) | (zeros(a) & ones(b)) || compares_copies(c);
    else if (ptx_has(insn, PTX_MOD_LT) || ptx_has(insn, PTX_MOD_GE) || ptx_has(insn, PTX_MOD_LO) ||
             ptx_has(insn, PTX_MOD_HS))
        is_settled = most(a) < least(b) || least(a) >= most(b);
    else
        is_settled = least(a) > most(b) || most(a) <= least(b);
    return is_settled ? defined : spoil(c);
}

static struct ws_undefined choose(const struct ws_computation *c)
{
    struct ws_source a = c->in[0], b = c->in[1], choice = c->in[2];
    if (!choice.undefined.bits)
        return choice.value ? a.undefined : b.undefined;
    return ws_undefined_bits(a.undefined.bits | b.undefined.bits | (a.value ^ b.value),
                             choice.undefined.tag | WS_TAG_COMPUTED);
}

static bool is_pair(enum ptx_type type)
{
    return type == PTX_F16X2 || type == PTX_BF16X2 || type == PTX_U16X2 || type == PTX_S16X2 ||
           type == PTX_E4M3X2 || type == PTX_E5M2X2;
}

enum halves { LOW = 1, HIGH = 2 };

static unsigned halves_of(enum ptx_type pair, uint64_t bits)
{
    unsigned half = ptx_type_bits(pair) / 2;
    return (bits & ws_bit_mask(half) ? LOW : 0) | (bits >> half ? HIGH : 0);
}

static uint64_t bits_of(enum ptx_type pair, unsigned halves)
{
    unsigned half = ptx_type_bits(pair) / 2;
    return (halves & LOW ? ws_bit_mask(half) : 0) | (halves & HIGH ? ws_bit_mask(half) << half : 0);
}

struct ws_undefined ws_computed_as(enum ptx_type type, struct ws_undefined from)
{
    struct ws_undefined result = ws_computed(from);
    if (is_pair(type))
        result.bits = bits_of(type, halves_of(type, from.bits));
    return result;
}

/* The last pair of an array of odd length has an undefined half. PTX ISA, "cvt": of two sources the first
 * makes the high half. "setp": the first result is of the low halves. */
static struct ws_undefined by_halves(const struct ws_computation *c)
{
    const struct ptx_insn *insn = c->insn;
    unsigned halves = 0;
    for (uint32_t i = 0; i < insn->src_count; i++) {
        enum ptx_type type = insn->src[i].type;
        if (is_pair(type))
            halves |= halves_of(type, c->in[i].undefined.bits);
        else if (c->in[i].undefined.bits)
            halves |= type == PTX_PRED ? LOW | HIGH : HIGH >> i;
    }
    enum ptx_type type = insn->dst[c->result].type;
    return computed(c, type == PTX_PRED ? halves >> c->result & 1 : bits_of(type, halves));
}

/* Without `.add`, each element of the result comes from the two that it selects, or else from `c`. */
static struct ws_undefined packed_video(const struct ws_computation *c)
{
    if (ptx_has(c->insn, PTX_MOD_ADD))
        return spoil(c);
    union ptx_video_selectors selectors = {.bits = c->insn->src[PTX_VIDEO_SELECTORS].value};
    unsigned elements = ptx_video_elements(c->insn->opcode), bits = 32 / elements;
    uint64_t both = c->in[1].undefined.bits << 32 | c->in[0].undefined.bits, spoiled = 0;
    for (unsigned i = 0; i < elements; i++) {
        uint64_t first = both >> (selectors.a >> 4 * i & 0xf) * bits;
        uint64_t second = both >> (selectors.b >> 4 * i & 0xf) * bits;
        uint64_t from = selectors.d >> i & 1 ? first | second : c->in[2].undefined.bits >> i * bits;
        spoiled |= from & ws_bit_mask(bits) ? ws_bit_mask(bits) << i * bits : 0;
    }
    return ws_undefined_bits(spoiled, c->all.tag | WS_TAG_COMPUTED);
}

struct ws_undefined ws_apply_rule(const struct ws_computation *c)
{
    static struct ws_undefined (*const rules[PTX_OPCODE_COUNT])(const struct ws_computation *) = {
        [PTX_OP_MOV] = copy,
        [PTX_OP_MOV_VECTOR] = copy,
        [PTX_OP_MOV_128] = copy,
        [PTX_OP_CVTA] = copy,
        [PTX_OP_AND] = mask_bits,
        [PTX_OP_OR] = merge_bits,
        [PTX_OP_XOR] = flip_bits,
        [PTX_OP_NOT] = bitwise,
        [PTX_OP_LOP3] = bitwise,
        [PTX_OP_ADD] = add,
        [PTX_OP_SUB] = subtract,
        [PTX_OP_NEG] = carry,
        [PTX_OP_MUL] = multiply,
        [PTX_OP_MUL_WIDE] = multiply,
        [PTX_OP_MAD] = multiply,
        [PTX_OP_MAD_WIDE] = multiply,
        [PTX_OP_DP4A] = dot_product,
        [PTX_OP_CLZ] = find_top_bit,
        [PTX_OP_BFIND] = find_top_bit,
        [PTX_OP_VADD2... PTX_OP_VSET4] = packed_video,
        [PTX_OP_SETP_BITS] = compare,
        [PTX_OP_SETP_SIGNED] = compare,
        [PTX_OP_SETP_UNSIGNED] = compare,
        [PTX_OP_SELP] = choose,
    };
    if (is_pair(c->insn->type) || is_pair(c->insn->second_type))
        return by_halves(c);
    return rules[c->insn->opcode] ? rules[c->insn->opcode](c) : spoil(c);
}
