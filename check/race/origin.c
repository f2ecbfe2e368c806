#include "check/race/origin.h"

void ws_origins_free(struct ws_origins *origins)
{
    WS_VEC_FREE(&origins->all);
    ws_map_free(&origins->by_hash);
    ws_arena_free(&origins->arena);
}

static void classify_weak(struct ws_origin *origin)
{
    bool reads = origin->form->kind == WS_READ;
    origin->plane = reads ? WS_WEAK_READS : WS_WEAK_WRITES;
    origin->traits = reads ? WS_WEAK_READ : WS_WEAK_WRITE;
    origin->rivals = origin->distant_rivals = reads ? WS_ANY_WRITE : WS_ANY_READ | WS_ANY_WRITE;
}

static void classify_strong(struct ws_origin *origin, bool is_bare)
{
    static const ws_traits of_kind[] = {
        [WS_READ] = WS_STRONG_LOAD, [WS_WRITE] = WS_STRONG_STORE, [WS_ATOMIC] = WS_STRONG_ATOMIC};
    const struct ws_access_form *form = origin->form;
    bool reads = form->kind == WS_READ;
    ws_traits conflicting = reads ? WS_ANY_WRITE : WS_ANY_READ | WS_ANY_WRITE;
    ws_traits compatible = (WS_STRONG_LOAD | WS_STRONG_STORE | WS_STRONG_ATOMIC) * form->element_size;
    if (form->kind == WS_ATOMIC)
        compatible |= WS_STRONG_ATOMICS;

    origin->plane = reads ? WS_STRONG_READS : WS_STRONG_WRITES;
    origin->traits = of_kind[form->kind] * form->element_size;
    origin->rivals = conflicting & ~compatible;
    if (is_bare) {
        origin->traits |= reads ? WS_BARE_READ : WS_BARE_WRITE;
        origin->rivals |= reads ? WS_BARE_WRITE : WS_BARE_READ;
    }
    origin->distant_rivals = origin->rivals | WS_NARROW_WRITE | (reads ? 0 : WS_NARROW_READ);
    if (form->scope == WS_SCOPE_BLOCK) {
        origin->traits |= reads ? WS_NARROW_READ : WS_NARROW_WRITE;
        origin->distant_rivals |= conflicting;
    }
    origin->observes =
        reads || (form->kind == WS_ATOMIC && !form->is_reduction && (form->acquires || !form->result_unused));
}

static struct ws_origin *add_origin(struct ws_origins *origins, const struct ws_access *access, bool is_bare)
{
    if (!origins->all.count)
        WS_VEC_PUSH(&origins->all, NULL);
    if (origins->all.count >> WS_ORIGIN_BITS)
        ws_out_of_memory();

    const struct ws_access_form *form = access->form;
    struct ws_origin *origin = WS_ARENA_NEW(&origins->arena, struct ws_origin, 1);
    *origin = (struct ws_origin){
        .form = form,
        .place = access->place,
        .id = origins->all.count,
        .size = form->size,
        .size_log2 = __builtin_ctz(form->size),
    };
    for (unsigned byte = 0; byte < 32; byte += form->size)
        origin->used_bytes |= form->used_bytes << byte;
    if (form->scope == WS_SCOPE_NONE)
        classify_weak(origin);
    else
        classify_strong(origin, is_bare);
    WS_VEC_PUSH(&origins->all, origin);
    return origin;
}

const struct ws_origin *ws_origins_intern(struct ws_origins *origins, const struct ws_access *access)
{
    uint64_t hash = ws_hash_mix(ws_hash_mix(0, (uintptr_t)access->form), (uintptr_t)access->place.context);
    uint64_t *id = ws_map_at(&origins->by_hash, hash);
    while (*id && !ws_origin_made(origins->all.items[*id], access))
        id = ws_map_at(&origins->by_hash, ++hash);
    if (*id)
        return origins->all.items[*id];

    const struct ws_access_form *form = access->form;
    bool is_bare =
        form->is_volatile && (form->kind == WS_WRITE || (form->kind == WS_READ && !form->only_steers));
    struct ws_origin *origin = add_origin(origins, access, is_bare);
    if (origin->traits & WS_BARE_WRITE)
        origin->fenced = add_origin(origins, access, false);
    *id = origin->id;
    return origin;
}
