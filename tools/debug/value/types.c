#include "tools/debug/value/types.h"

#define INTEGER(text, bytes, sign)                                                \
    {                                                                             \
        .kind = PTX_CTYPE_INTEGER, .name = text, .size = bytes, .is_signed = sign \
    }
#define FLOAT(text, bytes, ptx)                                             \
    {                                                                       \
        .kind = PTX_CTYPE_FLOAT, .name = text, .size = bytes, .format = ptx \
    }

/* A row has the other names of its type, each between spaces. */
static const struct builtin {
    struct ptx_ctype type;
    const char *aliases;
} builtins[] = {
    {INTEGER("int", 4, true), " int32_t s32 "},
    {INTEGER("unsigned int", 4, false), " uint32_t uint u32 b32 "},
    {INTEGER("long", 8, true), " int64_t ptrdiff_t intptr_t s64 "},
    {INTEGER("unsigned long", 8, false), " uint64_t size_t uintptr_t ulong u64 b64 "},
    {INTEGER("long long", 8, true), " longlong "},
    {INTEGER("unsigned long long", 8, false), " ulonglong "},
    {INTEGER("short", 2, true), " int16_t s16 "},
    {INTEGER("unsigned short", 2, false), " uint16_t ushort u16 b16 "},
    {INTEGER("char", 1, true), ""},
    {INTEGER("signed char", 1, true), " int8_t s8 "},
    {INTEGER("unsigned char", 1, false), " uint8_t uchar u8 b8 "},
    {FLOAT("float", 4, PTX_F32), " f32 "},
    {FLOAT("double", 8, PTX_F64), " f64 "},
    {FLOAT("__half", 2, PTX_F16), " half f16 "},
    {FLOAT("__nv_bfloat16", 2, PTX_BF16), " nv_bfloat16 bf16 "},
    {{.kind = PTX_CTYPE_BOOL, .name = "bool", .size = 1}, ""},
    {{.kind = PTX_CTYPE_VOID, .name = "void"}, ""},
};

static bool is_among(const char *name, const char *aliases)
{
    for (const char *found = aliases; *name && (found = strstr(found, name)); found++) {
        if (found > aliases && found[-1] == ' ' && found[strlen(name)] == ' ')
            return !strchr(name, ' ');
    }
    return false;
}

const struct ptx_ctype *ws_builtin_type(const char *name)
{
    for (const struct builtin *each = builtins; each < builtins + ARRAY_LEN(builtins); each++) {
        if (*each->type.name == *name && strcmp(each->type.name, name) == 0)
            return &each->type;
    }
    for (const struct builtin *each = builtins; each < builtins + ARRAY_LEN(builtins); each++) {
        if (is_among(name, each->aliases))
            return &each->type;
    }
    return NULL;
}

/* ---- Types that are made ---- */

void ws_type_store_free(struct ws_type_store *store)
{
    ws_map_free(&store->by_hash);
    ws_arena_free(&store->arena);
}

/* Returns the store's copy. `origin` and `detail` say what it was made from. */
static struct ptx_ctype *intern(struct ws_type_store *store, struct ptx_ctype type, uint64_t origin,
                                uint64_t detail)
{
    uint64_t *known = ws_map_at(&store->by_hash, ws_hash_mix(ws_hash_mix(type.kind, origin), detail));
    if (!*known) {
        type.name = ws_arena_strdup(&store->arena, type.name);
        *known = (uintptr_t)ws_arena_copy(&store->arena, &type, sizeof type);
    }
    return (struct ptx_ctype *)*known;
}

const struct ptx_ctype *ws_pointer_to(struct ws_type_store *store, const struct ptx_ctype *target)
{
    return intern(store, ptx_pointer_ctype(target), (uintptr_t)target, 0);
}

const struct ptx_ctype *ws_array_of(struct ws_type_store *store, const struct ptx_ctype *element,
                                    uint64_t count)
{
    return intern(store, ptx_array_ctype(element, count), (uintptr_t)element, count);
}

const struct ptx_ctype *ws_opaque_type(struct ws_type_store *store, const char *name)
{
    return intern(store, (struct ptx_ctype){.kind = PTX_CTYPE_OPAQUE, .name = name}, ws_hash_text(0, name),
                  0);
}

const struct ptx_ctype *ws_vector_type(struct ws_type_store *store, const char *name)
{
    static const char *const axes[] = {"x", "y", "z", "w"};
    char stem[32] = "uint";
    size_t length = strlen(name), count = length ? name[length - 1] - '0' : 0;
    if (count < 1 || count > ARRAY_LEN(axes) || length > sizeof stem)
        return NULL;
    if (strcmp(name, "dim3") != 0)
        *(char *)mempcpy(stem, name, length - 1) = '\0';
    const struct ptx_ctype *element = ws_builtin_type(strcmp(stem, "char") == 0 ? "signed char" : stem);
    if (!element || element->kind < PTX_CTYPE_INTEGER || strlen(stem) < 3 ||
        (strlen(stem) == 3 && strcmp(stem, "int") != 0))
        return NULL;
    struct ptx_ctype shape = {.kind = PTX_CTYPE_STRUCT, .name = name, .size = count * element->size};
    struct ptx_ctype *type = intern(store, shape, ws_hash_text(0, name), 0);
    if (!type->members) {
        struct ptx_member *items = WS_ARENA_NEW(&store->arena, struct ptx_member, count);
        for (size_t i = 0; i < count; i++)
            items[i] = (struct ptx_member){.name = axes[i], .type = element, .offset = i * element->size};
        type->members =
            ws_arena_copy(&store->arena, &(struct ptx_members){items, count}, sizeof(struct ptx_members));
    }
    return type;
}

/* nvcc moves an `int` as u32, so a wide integer is taken to have a sign. */
const struct ptx_ctype *ws_type_for_ptx(struct ws_type_store *store, enum ptx_type type)
{
    const struct ptx_type_info *info = ptx_type_info(type);
    if (type == PTX_PRED)
        return ws_builtin_type("bool");
    if (type == PTX_F16X2 || type == PTX_BF16X2)
        return ws_vector_type(store, type == PTX_F16X2 ? "__half2" : "__nv_bfloat162");
    if (type == PTX_TF32)
        return ws_builtin_type("float");
    if (info->bits >= 32 && (info->class != PTX_FLOAT || !ws_builtin_type(info->name)))
        return ws_builtin_type(info->bits == 32 ? "int" : "long");
    const struct ptx_ctype *named = ws_builtin_type(info->name);
    return named ? named : ws_builtin_type(info->bits == 16 ? "u16" : "u8");
}

const struct ptx_ctype *ws_derive_type(struct ws_type_store *store, const struct ptx_ctype *base,
                                       const struct ws_type_syntax *syntax)
{
    const struct ptx_ctype *type = base;
    if (syntax->is_const || syntax->is_volatile) {
        struct ptx_ctype qualified = *base;
        qualified.is_const |= syntax->is_const;
        qualified.is_volatile |= syntax->is_volatile;
        type = intern(store, qualified, ~(uintptr_t)base, syntax->is_const + 2 * syntax->is_volatile);
    }
    for (uint32_t i = 0; i < syntax->derivation_count; i++) {
        const struct ws_derivation *step = &syntax->derivations[i];
        struct ptx_ctype pointer = ptx_pointer_ctype(type);
        pointer.kind = step->kind;
        type = step->kind == PTX_CTYPE_ARRAY ? ws_array_of(store, type, step->count)
                                             : intern(store, pointer, (uintptr_t)type, 0);
    }
    return type;
}

/* ---- Arithmetic ---- */

static bool is_long_long(const struct ptx_ctype *type)
{
    return type->kind == PTX_CTYPE_INTEGER && type->size == 8 && ws_ends_with(type->name, "long long");
}

/* C++ [conv.prom]: an enum becomes an `int` only if that holds all its values. */
static bool is_enum_of_ints(const struct ptx_ctype *type)
{
    for (size_t i = 0; type->kind == PTX_CTYPE_ENUM && i < type->members->count; i++) {
        if ((uint32_t)type->members->items[i].offset > INT32_MAX)
            return false;
    }
    return type->kind == PTX_CTYPE_ENUM;
}

const struct ptx_ctype *ws_promoted_type(const struct ptx_ctype *type)
{
    if (type->kind == PTX_CTYPE_FLOAT)
        return ws_builtin_type(type->size == 8 ? "double" : "float");
    if (is_long_long(type))
        return ws_builtin_type(type->is_signed ? "long long" : "unsigned long long");
    if (type->size > 4)
        return ws_builtin_type(type->is_signed ? "long" : "unsigned long");
    bool fits_int = type->size < 4 || type->is_signed || is_enum_of_ints(type);
    return ws_builtin_type(fits_int ? "int" : "unsigned int");
}

const struct ptx_ctype *ws_common_type(const struct ptx_ctype *a, const struct ptx_ctype *b)
{
    a = ws_promoted_type(a);
    b = ws_promoted_type(b);
    if ((a->kind == PTX_CTYPE_FLOAT) != (b->kind == PTX_CTYPE_FLOAT))
        return a->kind == PTX_CTYPE_FLOAT ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    if (is_long_long(a) || is_long_long(b))
        return ws_builtin_type(a->is_signed && b->is_signed ? "long long" : "unsigned long long");
    return a->is_signed ? b : a;
}
