/* The tree of DWARF entries in a source's .debug_info, for versions 2 to 4; nvcc writes version 2. This knows
 * the encoding and nothing of what tags mean. An address is a PTX label or variable, and not a number.
 *
 * Nothing here fails: a unit that is damaged or uses an unknown form is left out whole. */
#ifndef WS_FRONTEND_DWARF_H
#define WS_FRONTEND_DWARF_H

#include "frontend/dwarf_cursor.h"

enum ptx_dwarf_tag {
    PTX_TAG_ARRAY_TYPE = 0x01,
    PTX_TAG_CLASS_TYPE = 0x02,
    PTX_TAG_ENUMERATION_TYPE = 0x04,
    PTX_TAG_FORMAL_PARAMETER = 0x05,
    PTX_TAG_LEXICAL_BLOCK = 0x0b,
    PTX_TAG_MEMBER = 0x0d,
    PTX_TAG_POINTER_TYPE = 0x0f,
    PTX_TAG_REFERENCE_TYPE = 0x10,
    PTX_TAG_STRUCTURE_TYPE = 0x13,
    PTX_TAG_SUBROUTINE_TYPE = 0x15,
    PTX_TAG_TYPEDEF = 0x16,
    PTX_TAG_UNION_TYPE = 0x17,
    PTX_TAG_INHERITANCE = 0x1c,
    PTX_TAG_INLINED_SUBROUTINE = 0x1d,
    PTX_TAG_BASE_TYPE = 0x24,
    PTX_TAG_CONST_TYPE = 0x26,
    PTX_TAG_ENUMERATOR = 0x28,
    PTX_TAG_SUBPROGRAM = 0x2e,
    PTX_TAG_VARIABLE = 0x34,
    PTX_TAG_VOLATILE_TYPE = 0x35,
    PTX_TAG_RVALUE_REFERENCE_TYPE = 0x42,
};

enum ptx_dwarf_attribute {
    PTX_AT_LOCATION = 0x02,
    PTX_AT_NAME = 0x03,
    PTX_AT_BYTE_SIZE = 0x0b,
    PTX_AT_BIT_OFFSET = 0x0c,
    PTX_AT_BIT_SIZE = 0x0d,
    PTX_AT_LOW_PC = 0x11,
    PTX_AT_HIGH_PC = 0x12,
    PTX_AT_CONST_VALUE = 0x1c,
    PTX_AT_UPPER_BOUND = 0x2f,
    PTX_AT_ABSTRACT_ORIGIN = 0x31,
    PTX_AT_COUNT = 0x37,
    PTX_AT_DATA_MEMBER_LOCATION = 0x38,
    PTX_AT_DECL_LINE = 0x3b,
    PTX_AT_ENCODING = 0x3e,
    PTX_AT_SPECIFICATION = 0x47,
    PTX_AT_TYPE = 0x49,
    PTX_AT_CALL_COLUMN = 0x57,
    PTX_AT_CALL_FILE = 0x58,
    PTX_AT_CALL_LINE = 0x59,
    PTX_AT_LINKAGE_NAME = 0x6e,
    PTX_AT_MIPS_LINKAGE_NAME = 0x2007,
};

/* Those that nvcc writes in locations. */
enum ptx_dwarf_operation { PTX_DW_OP_ADDR = 0x03, PTX_DW_OP_PLUS_UCONST = 0x23, PTX_DW_OP_REGX = 0x90 };

enum ptx_dwarf_class {
    PTX_DWARF_ABSENT,
    PTX_DWARF_NUMBER,    /* `number`, plus `symbol` if it is an offset into another section */
    PTX_DWARF_ADDRESS,   /* `symbol` plus `number` */
    PTX_DWARF_REFERENCE, /* `number` is the offset of an entry in .debug_info */
    PTX_DWARF_STRING,    /* `text`, which lies in a section */
    PTX_DWARF_BLOCK,     /* `size` bytes from the offset `number` in .debug_info */
};

/* Members that the class does not use are zero. */
struct ptx_dwarf_value {
    enum ptx_dwarf_class class;
    uint64_t number, size;
    struct ptx_span symbol;
    const char *text;
};

enum { PTX_DWARF_NO_PARENT = -1 };

struct ptx_dwarf_entry {
    uint64_t offset; /* In .debug_info. */
    uint64_t tag;
    int64_t parent; /* The index of an earlier entry, or PTX_DWARF_NO_PARENT. */
    uint32_t unit, abbreviation;
};

struct ptx_dwarf_unit {
    uint64_t offset, end, version, address_size;
    uint64_t abbreviations; /* The offset of its table in .debug_abbrev. */
};

struct ptx_dwarf_field {
    uint64_t attribute, form;
};

struct ptx_dwarf_abbreviation {
    uint64_t tag;
    bool has_children;
    size_t first_field, end_field;
};

struct ptx_dwarf {
    const struct ptx_section *sections;     /* Borrowed, by ptx_section_kind. */
    WS_VEC(struct ptx_dwarf_entry) entries; /* In the order of the section, so parents come first. */

    WS_VEC(struct ptx_dwarf_unit) units;
    WS_VEC(struct ptx_dwarf_abbreviation) abbreviations;
    WS_VEC(struct ptx_dwarf_field) fields;
    struct ws_map tables;  /* The offsets of the tables of abbreviations that have been read. */
    struct ws_map by_code; /* From the hash of a table's offset and a code to an index of `abbreviations`. */
};

struct ptx_dwarf ptx_dwarf_read(const struct ptx_section *sections);
void ptx_dwarf_free(struct ptx_dwarf *dwarf);

struct ptx_dwarf_value ptx_dwarf_get(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                                     enum ptx_dwarf_attribute attribute);

/* The entry that a value refers to, or NULL. */
const struct ptx_dwarf_entry *ptx_dwarf_entry_of(const struct ptx_dwarf *dwarf, struct ptx_dwarf_value value);

/* Like ptx_dwarf_get, but also looks in the entry's abstract origin and its declaration. */
struct ptx_dwarf_value ptx_dwarf_inherit(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                                         enum ptx_dwarf_attribute attribute);

/* An inherited attribute that is a number, or else 0. */
uint64_t ptx_dwarf_number(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                          enum ptx_dwarf_attribute attribute);

/* Over the bytes of a value whose class is PTX_DWARF_BLOCK. */
static inline struct ptx_cursor ptx_dwarf_block(const struct ptx_dwarf *dwarf, struct ptx_dwarf_value value)
{
    return (struct ptx_cursor){&dwarf->sections[PTX_DEBUG_INFO], value.number, value.number + value.size,
                               false};
}

/* The first child if `previous` is NULL. NULL after the last. */
const struct ptx_dwarf_entry *ptx_dwarf_next_child(const struct ptx_dwarf *dwarf,
                                                   const struct ptx_dwarf_entry *parent,
                                                   const struct ptx_dwarf_entry *previous);

#endif
