#include "sim/place.h"

#include <ctype.h>

#include "base/demangle.h"
#include "base/library.h"

enum { MAX_FRAMES = 64 };

/* A position with the function that holds it. */
struct frame {
    const struct ptx_position *position; /* NULL without line information. */
    const char *function;
    bool is_approximate; /* It is, or encloses, a position that was borrowed from other code. */
};

/* Lists the inlined and the real calls, innermost first. */
static uint32_t unwind(struct ws_place place, struct frame frames[MAX_FRAMES])
{
    uint32_t count = 0;
    for (; place.context; place = (struct ws_place){place.context->caller, place.context->call_pc}) {
        uint32_t index = ws_insn_at(place)->position;
        bool is_approximate = false;
        do {
            const struct ptx_position *position =
                index == PTX_NO_INDEX ? NULL : &place.context->module->positions[index];
            bool is_inlined = position && position->function;
            is_approximate |= position && position->is_approximate;
            count -= count == MAX_FRAMES; /* The outermost frame matters more than a middle one. */
            frames[count++] = (struct frame){
                position, is_inlined ? position->function : place.context->function->name, is_approximate};
            index = position ? position->inlined_at : PTX_NO_INDEX;
        } while (index != PTX_NO_INDEX);
    }
    return count;
}

/* The innermost frame in the user's code, or else the innermost with a line. */
static uint32_t user_frame(const struct frame *frames, uint32_t count)
{
    uint32_t with_line = count;
    for (uint32_t i = 0; i < count; i++) {
        if (frames[i].position && ws_library_of_file(frames[i].position->file) == WS_NO_LIBRARY)
            return i;
        if (frames[i].position && with_line == count)
            with_line = i;
    }
    return with_line < count ? with_line : 0;
}

static const struct ptx_position *user_position(struct ws_place place)
{
    struct frame frames[MAX_FRAMES] = {0};
    return frames[user_frame(frames, unwind(place, frames))].position;
}

static const struct ptx_source *source_of(struct ws_place place)
{
    return &place.context->module->sources[place.context->function->source];
}

/* The instruction on one line, with single spaces. */
static const char *instruction_text(struct ws_place place, struct ws_arena *arena)
{
    const struct ptx_insn *insn = ws_insn_at(place);
    const char *from = source_of(place)->text + insn->offset;
    char *text = ws_arena_alloc(arena, insn->length + 1), *end = text;
    for (uint32_t i = 0; i < insn->length; i++) {
        if (!isspace((uint8_t)from[i]))
            *end++ = from[i];
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    }
    return text;
}

struct ws_site ws_place_site(struct ws_place place, struct ws_arena *arena)
{
    struct frame frames[MAX_FRAMES] = {0};
    uint32_t count = unwind(place, frames), user = user_frame(frames, count);
    struct ws_source_frame *shown = WS_ARENA_NEW(arena, struct ws_source_frame, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct ptx_position *position = frames[i].position;
        if (position)
            shown[i] = (struct ws_source_frame){NULL, ws_arena_strdup(arena, position->file), position->line,
                                                position->column};
        shown[i].function = ws_demangle(arena, frames[i].function);
    }
    return (struct ws_site){
        .frames = shown,
        .frame_count = count,
        .user_frame = user,
        .is_approximate = frames[user].is_approximate,
        .ptx_file = ws_arena_strdup(arena, source_of(place)->name),
        .ptx_line = ws_insn_at(place)->ptx_line,
        .ptx_text = instruction_text(place, arena),
    };
}

struct ws_site ws_actor_site(const struct ws_actor *actor, const char *what, struct ws_arena *arena)
{
    struct ws_site site = ws_place_site(actor->place, arena);
    site.what = what;
    site.launch = actor->launch;
    site.block = actor->block;
    site.thread = actor->thread;
    return site;
}

uint64_t ws_place_key(struct ws_place place)
{
    const struct ptx_position *position = user_position(place);
    if (position)
        return ws_hash_text(position->line, position->file);
    return ws_hash_text(ws_insn_at(place)->ptx_line, place.context->function->name);
}

const char *ws_place_name(struct ws_place place, struct ws_arena *arena)
{
    const struct ptx_position *position = user_position(place);
    if (!position)
        return ws_arena_printf(arena, "PTX line %u", ws_insn_at(place)->ptx_line);
    const char *slash = strrchr(position->file, '/');
    return ws_arena_printf(arena, "%s:%u", slash ? slash + 1 : position->file, position->line);
}

bool ws_is_under_cub_or_thrust(struct ws_place place)
{
    struct frame frames[MAX_FRAMES];
    uint32_t count = unwind(place, frames);
    for (const struct frame *frame = frames; frame < frames + count; frame++) {
        if (ws_library_of_function(frame->function) == WS_CUB_OR_THRUST ||
            (frame->position && ws_library_of_file(frame->position->file) == WS_CUB_OR_THRUST))
            return true;
    }
    return false;
}
