#include "frontend/dwarf_types.h"

#include "base/demangle.h"

enum { DEEPEST_TYPE = 64 };
enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, ENCODING_SIGNED_CHAR = 6 };

static const struct ptx_ctype void_type = {.kind = PTX_CTYPE_VOID, .name = "void"};
static const struct ptx_ctype unknown_type = {.kind = PTX_CTYPE_OPAQUE, .name = "<unknown type>"};

static const struct ptx_ctype *type_at(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                       unsigned depth);

static const struct ptx_ctype *type_of(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                       unsigned depth)
{
    struct ptx_dwarf_value reference = ptx_dwarf_inherit(reader->dwarf, entry, PTX_AT_TYPE);
    return type_at(reader, ptx_dwarf_entry_of(reader->dwarf, reference), depth + 1);
}

/* nvcc mangles the names of nested enumerators and of lambdas. NULL if the entry has no name. */
static const char *name_of(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    const char *name = ptx_dwarf_get(reader->dwarf, entry, PTX_AT_NAME).text;
    return name ? ws_demangle(reader->arena, name) : NULL;
}

static struct ptx_ctype named_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                   enum ptx_ctype_kind kind)
{
    const char *name = name_of(reader, entry);
    return (struct ptx_ctype){.kind = kind,
                              .name = name ? name : "<unnamed>",
                              .size = ptx_dwarf_number(reader->dwarf, entry, PTX_AT_BYTE_SIZE)};
}

static struct ptx_ctype base_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    uint64_t encoding = ptx_dwarf_number(reader->dwarf, entry, PTX_AT_ENCODING);
    struct ptx_ctype type = named_type(reader, entry, PTX_CTYPE_INTEGER);
    type.is_signed = encoding == ENCODING_SIGNED || encoding == ENCODING_SIGNED_CHAR;
    if (encoding == ENCODING_BOOLEAN)
        type.kind = PTX_CTYPE_BOOL;
    if (encoding == ENCODING_FLOAT) {
        type.format = type.size == 2 ? PTX_F16 : type.size == 4 ? PTX_F32 : PTX_F64;
        type.kind = ptx_type_bits(type.format) / 8 == type.size ? PTX_CTYPE_FLOAT : PTX_CTYPE_OPAQUE;
    }
    return type;
}

/* To the compiler, the 16-bit floats are structs around their bits. */
static struct ptx_ctype record_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    bool is_union = entry->tag == PTX_TAG_UNION_TYPE;
    struct ptx_ctype type = named_type(reader, entry, is_union ? PTX_CTYPE_UNION : PTX_CTYPE_STRUCT);
    bool is_half = strcmp(type.name, "__half") == 0;
    if (type.size == 2 && (is_half || strcmp(type.name, "__nv_bfloat16") == 0)) {
        type.kind = PTX_CTYPE_FLOAT;
        type.format = is_half ? PTX_F16 : PTX_BF16;
        return type;
    }
    WS_VEC_PUSH(&reader->unfinished,
                (struct ptx_unfinished_record){entry, WS_ARENA_NEW(reader->arena, struct ptx_members, 1)});
    type.members = WS_VEC_LAST(&reader->unfinished)->members;
    return type;
}

static const struct ptx_members *keep_members(struct ws_arena *arena, struct ptx_members *members,
                                              struct ptx_member *items, size_t count)
{
    *members = (struct ptx_members){ws_arena_copy(arena, items, count * sizeof *items), count};
    free(items);
    return members;
}

/* nvcc does not give the underlying type, so an enum is signed if one of its values is negative. */
static struct ptx_ctype enum_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    struct ptx_ctype type = named_type(reader, entry, PTX_CTYPE_ENUM);
    WS_VEC(struct ptx_member) list = {0};
    for (const struct ptx_dwarf_entry *child = NULL;
         (child = ptx_dwarf_next_child(reader->dwarf, entry, child));) {
        struct ptx_member enumerator = {.name = name_of(reader, child),
                                        .offset = ptx_dwarf_number(reader->dwarf, child, PTX_AT_CONST_VALUE)};
        type.is_signed |= (int64_t)enumerator.offset < 0;
        if (child->tag == PTX_TAG_ENUMERATOR && enumerator.name)
            WS_VEC_PUSH(&list, enumerator);
    }
    type.members = keep_members(reader->arena, WS_ARENA_NEW(reader->arena, struct ptx_members, 1), list.items,
                                list.count);
    return type;
}

/* The array whose dimensions are the subranges after `previous`. */
static const struct ptx_ctype *dimensions(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                          const struct ptx_dwarf_entry *previous, unsigned depth)
{
    const struct ptx_dwarf *dwarf = reader->dwarf;
    const struct ptx_dwarf_entry *range = ptx_dwarf_next_child(dwarf, entry, previous);
    if (!range || depth > DEEPEST_TYPE)
        return type_of(reader, entry, depth);
    struct ptx_dwarf_value last = ptx_dwarf_get(dwarf, range, PTX_AT_UPPER_BOUND);
    uint64_t count =
        last.class == PTX_DWARF_NUMBER ? last.number + 1 : ptx_dwarf_number(dwarf, range, PTX_AT_COUNT);
    struct ptx_ctype array = ptx_array_ctype(dimensions(reader, entry, range, depth + 1), count);
    return ws_arena_copy(reader->arena, &array, sizeof array);
}

static struct ptx_ctype derived_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                     const struct ptx_ctype *from)
{
    struct ptx_ctype type = *from;
    if (entry->tag == PTX_TAG_POINTER_TYPE || entry->tag == PTX_TAG_REFERENCE_TYPE ||
        entry->tag == PTX_TAG_RVALUE_REFERENCE_TYPE) {
        type = ptx_pointer_ctype(from);
        type.kind = entry->tag == PTX_TAG_POINTER_TYPE ? PTX_CTYPE_POINTER : PTX_CTYPE_REFERENCE;
    }
    const char *alias = entry->tag == PTX_TAG_TYPEDEF ? name_of(reader, entry) : NULL;
    if (alias) {
        type.name = alias;
        type.alias_of = from;
        type.is_const = type.is_volatile = false;
    }
    type.is_const |= entry->tag == PTX_TAG_CONST_TYPE;
    type.is_volatile |= entry->tag == PTX_TAG_VOLATILE_TYPE;
    return type;
}

static struct ptx_ctype build_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                   unsigned depth)
{
    switch (entry->tag) {
    case PTX_TAG_BASE_TYPE:
        return base_type(reader, entry);
    case PTX_TAG_STRUCTURE_TYPE:
    case PTX_TAG_CLASS_TYPE:
    case PTX_TAG_UNION_TYPE:
        return record_type(reader, entry);
    case PTX_TAG_ENUMERATION_TYPE:
        return enum_type(reader, entry);
    case PTX_TAG_ARRAY_TYPE:
        return *dimensions(reader, entry, NULL, depth);
    case PTX_TAG_SUBROUTINE_TYPE:
        return (struct ptx_ctype){.kind = PTX_CTYPE_OPAQUE, .name = "<function>"};
    default:
        return derived_type(reader, entry, type_of(reader, entry, depth));
    }
}

/* An entry that leads back to itself, other than through a member, finds the unknown type there. */
static const struct ptx_ctype *type_at(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry,
                                       unsigned depth)
{
    if (!entry || depth > DEEPEST_TYPE)
        return entry ? &unknown_type : &void_type;
    uint64_t *known = ws_map_at(&reader->by_offset, entry->offset);
    if (*known)
        return (const struct ptx_ctype *)*known;
    *known = (uintptr_t)&unknown_type;
    struct ptx_ctype type = build_type(reader, entry, depth);
    const struct ptx_ctype *kept = ws_arena_copy(reader->arena, &type, sizeof type);
    *ws_map_at(&reader->by_offset, entry->offset) = (uintptr_t)kept;
    return kept;
}

const struct ptx_ctype *ptx_read_type(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    return type_at(reader, entry, 0);
}

const struct ptx_ctype *ptx_read_type_of(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    return type_of(reader, entry, 0);
}

/* ---- Members ---- */

static uint64_t member_offset(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry)
{
    struct ptx_dwarf_value value = ptx_dwarf_get(dwarf, entry, PTX_AT_DATA_MEMBER_LOCATION);
    if (value.class != PTX_DWARF_BLOCK)
        return value.number;
    struct ptx_cursor cursor = ptx_dwarf_block(dwarf, value);
    return ptx_cursor_fixed(&cursor, 1) == PTX_DW_OP_PLUS_UCONST ? ptx_cursor_unsigned(&cursor) : 0;
}

/* DWARF 2 counts a bit-field's offset down from the top of the word that holds it. */
static void place_bit_field(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                            struct ptx_member *member)
{
    uint64_t size = ptx_dwarf_number(dwarf, entry, PTX_AT_BIT_SIZE);
    if (size == 0 || size > 64 || !ptx_ctype_is_integral(member->type))
        return;
    uint64_t first = (member->offset + ptx_dwarf_number(dwarf, entry, PTX_AT_BYTE_SIZE)) * 8 -
                     ptx_dwarf_number(dwarf, entry, PTX_AT_BIT_OFFSET) - size;
    member->offset = first / 8;
    member->first_bit = first % 8;
    member->bit_size = WS_MIN(size, 64 - first % 8);
}

/* nvcc writes a base class as a member whose name begins with `__b_`. */
static struct ptx_member read_member(struct ptx_type_reader *reader, const struct ptx_dwarf_entry *entry)
{
    const char *name = name_of(reader, entry);
    bool is_base = entry->tag == PTX_TAG_INHERITANCE || (name && ws_starts_with(name, "__b_"));
    struct ptx_member member = {.name = is_base ? NULL : name,
                                .type = ptx_read_type_of(reader, entry),
                                .is_base = is_base,
                                .offset = member_offset(reader->dwarf, entry)};
    place_bit_field(reader->dwarf, entry, &member);
    return member;
}

void ptx_finish_types(struct ptx_type_reader *reader)
{
    while (reader->unfinished.count) {
        struct ptx_unfinished_record unfinished = reader->unfinished.items[--reader->unfinished.count];
        const struct ptx_dwarf_entry *record = unfinished.entry;
        WS_VEC(struct ptx_member) list = {0};
        for (const struct ptx_dwarf_entry *child = NULL;
             (child = ptx_dwarf_next_child(reader->dwarf, record, child));) {
            if (child->tag == PTX_TAG_MEMBER || child->tag == PTX_TAG_INHERITANCE)
                WS_VEC_PUSH(&list, read_member(reader, child));
        }
        keep_members(reader->arena, unfinished.members, list.items, list.count);
    }
    WS_VEC_FREE(&reader->unfinished);
    ws_map_free(&reader->by_offset);
}
