/* The instructions that access memory, numbered, with what the checker needs to know of each. */
#ifndef WS_CHECK_RACE_ACCESSOR_H
#define WS_CHECK_RACE_ACCESSOR_H

#include "sim/events.h"

/* A set of sorts of access. It sums up many accesses, so that one test shows that none can race with a
 * new one. */
typedef uint32_t ws_traits;

enum {
    WS_SIZE_CLASSES = 6, /* Elements of 1 to 32 bytes. */

    WS_WEAK_READ = 1 << 0,
    WS_WEAK_WRITE = 1 << 1,
    WS_NARROW_READ = 1 << 2, /* Strong, with block or cluster scope. */
    WS_NARROW_WRITE = 1 << 3,
    WS_BARE_READ = 1 << 4,  /* Volatile, and its value is data. */
    WS_BARE_WRITE = 1 << 5, /* Volatile, with no fence before it. */
    /* Strong accesses have a bit for each element size, starting at these. */
    WS_STRONG_LOAD = 1 << 6,
    WS_STRONG_STORE = WS_STRONG_LOAD << WS_SIZE_CLASSES,
    WS_STRONG_ATOMIC = WS_STRONG_STORE << WS_SIZE_CLASSES,
    /* Data that another proxy sees only after a fence. */
    WS_THREAD_WRITE = WS_STRONG_ATOMIC << WS_SIZE_CLASSES,

    WS_BARE = WS_BARE_READ | WS_BARE_WRITE,
    WS_STRONG_LOADS = WS_STRONG_STORE - WS_STRONG_LOAD,
    WS_STRONG_STORES = WS_STRONG_LOADS << WS_SIZE_CLASSES,
    WS_STRONG_ATOMICS = WS_STRONG_STORES << WS_SIZE_CLASSES,
    WS_ANY_READ = WS_WEAK_READ | WS_STRONG_LOADS,
    WS_ANY_WRITE = WS_WEAK_WRITE | WS_STRONG_STORES | WS_STRONG_ATOMICS,
};

/* Accesses that seldom conflict with each other are kept together, apart from the rest. */
enum ws_plane { WS_WEAK_READS, WS_WEAK_WRITES, WS_STRONG_READS, WS_STRONG_WRITES, WS_PLANE_COUNT };

enum { WS_ACCESSOR_BITS = 26 };

struct ws_accessor {
    const struct ws_access_form *form;
    struct ws_place place;
    uint32_t id; /* From 1. */
    enum ws_plane plane;
    ws_traits traits;
    ws_traits rivals;         /* What it may race with, wherever that runs. */
    ws_traits distant_rivals; /* Those, and what it may race with in another block. */
    uint32_t used_bytes;      /* The form's, repeated to fill 32 bytes. */
    uint8_t size, size_log2;
    /* A strong read that the program can act on. ptxas turns a relaxed atomic whose result is unused into
     * a reduction, so that is none. */
    bool observes;
    bool frees;
    bool is_ordinary; /* Each lane touches its own element, as the instruction runs. */
    /* Of a bare write: the same instruction when it follows a fence. */
    const struct ws_accessor *fenced;
};

enum { WS_RECENT_ACCESSORS = 1024 };

/* A zeroed struct has none. */
struct ws_accessors {
    const struct ws_accessor *recent[WS_RECENT_ACCESSORS];
    WS_VEC(const struct ws_accessor *) all; /* By id. */
    struct ws_map by_hash;
    struct ws_arena arena;
};

void ws_accessors_free(struct ws_accessors *accessors);

const struct ws_accessor *ws_accessors_intern(struct ws_accessors *accessors, const struct ws_access *access);

/* A call of `free`, which counts as a weak write. */
const struct ws_accessor *ws_accessors_intern_free(struct ws_accessors *accessors, struct ws_place place);

static inline bool ws_accessor_made(const struct ws_accessor *accessor, const struct ws_access *access)
{
    return accessor->form == access->form && accessor->place.context == access->place.context &&
           accessor->place.pc == access->place.pc;
}

WS_INLINE const struct ws_accessor *ws_accessor_of(struct ws_accessors *accessors,
                                                   const struct ws_access *access)
{
    const struct ws_accessor **recent = &accessors->recent[access->place.pc % WS_RECENT_ACCESSORS];
    if (WS_UNLIKELY(!*recent || !ws_accessor_made(*recent, access)))
        *recent = ws_accessors_intern(accessors, access);
    return *recent;
}

static inline bool ws_is_strong(const struct ws_accessor *accessor)
{
    return accessor->plane >= WS_STRONG_READS;
}

/* `distance` is the narrowest scope that holds both threads. */
static inline bool ws_scopes_meet(const struct ws_accessor *a, const struct ws_accessor *b,
                                  enum ws_scope distance)
{
    return a->form->scope >= distance && b->form->scope >= distance;
}

/* PTX ISA, "Observation Order", for a strong read and a strong write that overlap. */
static inline bool ws_can_observe(const struct ws_accessor *reader, const struct ws_accessor *writer,
                                  enum ws_scope distance)
{
    return reader->form->element_size == writer->form->element_size &&
           ws_scopes_meet(reader, writer, distance);
}

/* PTX ISA, "Morally strong operations", for two accesses that overlap. An atomic counts whatever its size:
 * "Limitations on Mixed-size Data-races" keeps it atomic, and libcu++ builds 1- and 2-byte atomics from
 * 4-byte ones, beside loads and stores of the true size. */
static inline bool ws_are_morally_strong(const struct ws_accessor *a, const struct ws_accessor *b,
                                         enum ws_scope distance)
{
    if (!ws_is_strong(a) || !ws_is_strong(b) || !ws_scopes_meet(a, b, distance))
        return false;
    return a->form->element_size == b->form->element_size || a->form->kind == WS_ATOMIC ||
           b->form->kind == WS_ATOMIC;
}

#endif
