/* Tells a forced schedule as a short story: who was held where, who ran meanwhile, and what came of it. */
#ifndef WS_SIM_SCHED_STORY_H
#define WS_SIM_SCHED_STORY_H

#include "sim/run/warp.h"
#include "sim/schedule.h"

/* An access. */
struct ws_deed {
    struct ws_place place; /* With no context if there was none. */
    enum ws_access_kind kind;
    const char *variable; /* NULL for memory with no name. */
    bool changed_memory;
};

enum { WS_SCENE_DEEDS = 6 };

/* A run of steps by one warp, or with any kind but WS_CHOICE_SWITCH, one choice. */
struct ws_scene {
    enum ws_choice_kind kind;
    uint64_t value; /* Of the choice, or the lanes that it is about. */
    uint64_t launch, block, serial;
    uint32_t warp;
    const char *call;    /* Of a task. */
    struct ws_miss miss; /* Of WS_CHOICE_LOAD, which here stands for any choice about memory. */

    bool jumps_queue, is_cut_short, resumes, is_meanwhile;
    struct ws_deed first, last;
    struct ws_deed writes[WS_SCENE_DEEDS];
    unsigned write_count;
};

static inline bool ws_is_worth_telling(const struct ws_scene *scene)
{
    return scene->jumps_queue || scene->is_cut_short || scene->resumes ||
           (scene->is_meanwhile && scene->write_count);
}

struct ws_story {
    WS_VEC(struct ws_scene) scenes;
    struct ws_scene open;
    struct ws_deed deed;   /* Of the step that is being taken. */
    WS_VEC(uint64_t) held; /* The serial numbers of the warps that were cut short, and have not run since. */
    uint64_t untold;       /* Scenes for which there was no room. */
};

/* `warp` takes the next step. `current` took the last and could go on, or is NULL. */
void ws_story_turn(struct ws_story *story, const struct ws_warp *warp, const struct ws_warp *current,
                   bool is_forced);
void ws_story_access(struct ws_story *story, const struct ws_warp *warp, const struct ws_access *access);
void ws_story_step(struct ws_story *story, bool changed_memory);

/* A choice within a warp, and a choice about a whole task. */
void ws_story_aside(struct ws_story *story, enum ws_choice_kind kind, const struct ws_warp *warp,
                    struct ws_place place, ws_lanes lanes);
void ws_story_of_task(struct ws_story *story, enum ws_choice_kind kind, const struct ws_task *task,
                      uint64_t value);
void ws_story_miss(struct ws_story *story, const struct ws_warp *warp, const struct ws_miss *miss);

size_t ws_story_tell(const struct ws_story *story, struct ws_arena *arena, const char ***lines);
void ws_story_free(struct ws_story *story);

#endif
