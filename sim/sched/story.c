#include "sim/sched/story.h"

#include "sim/sched/scheduler.h"

enum { MOST_SCENES = 12 };

static void keep(struct ws_story *story, const struct ws_scene *scene)
{
    if (story->scenes.count < MOST_SCENES)
        WS_VEC_PUSH(&story->scenes, *scene);
    else
        story->untold++;
}

static struct ws_scene scene_of(enum ws_choice_kind kind, const struct ws_warp *warp)
{
    return (struct ws_scene){
        .kind = kind,
        .launch = warp->task->launch_number,
        .block = warp->block->info.index,
        .serial = warp->standing.serial,
        .warp = warp->index,
    };
}

static bool take_from_held(struct ws_story *story, uint64_t serial)
{
    for (size_t i = 0; i < story->held.count; i++) {
        if (story->held.items[i] == serial) {
            WS_VEC_REMOVE(&story->held, i);
            return true;
        }
    }
    return false;
}

void ws_story_turn(struct ws_story *story, const struct ws_warp *warp, const struct ws_warp *current,
                   bool is_forced)
{
    if (warp->standing.serial == story->open.serial)
        return;
    story->open.is_cut_short = current && is_forced;
    if (story->open.is_cut_short)
        WS_VEC_PUSH(&story->held, story->open.serial);
    if (ws_is_worth_telling(&story->open))
        keep(story, &story->open);
    story->open = scene_of(WS_CHOICE_SWITCH, warp);
    story->open.resumes = take_from_held(story, warp->standing.serial);
    story->open.is_meanwhile = story->held.count > 0;
    story->open.jumps_queue = is_forced;
}

void ws_story_access(struct ws_story *story, const struct ws_warp *warp, const struct ws_access *access)
{
    const char *name = access->allocation ? access->allocation->name
                                          : warp->block->info.shared_variables[access->shared_variable].name;
    story->deed = (struct ws_deed){access->place, access->form->kind, name, false};
}

void ws_story_step(struct ws_story *story, bool changed_memory)
{
    struct ws_scene *scene = &story->open;
    struct ws_deed deed = story->deed;
    story->deed = (struct ws_deed){0};
    if (!deed.place.context)
        return;
    deed.changed_memory = changed_memory || deed.kind == WS_WRITE;
    if (!scene->first.place.context)
        scene->first = deed;
    scene->last = deed;
    for (unsigned i = 0; i < scene->write_count; i++)
        deed.changed_memory &= scene->writes[i].place.pc != deed.place.pc;
    if (deed.changed_memory && scene->write_count < WS_SCENE_DEEDS)
        scene->writes[scene->write_count++] = deed;
}

void ws_story_aside(struct ws_story *story, enum ws_choice_kind kind, const struct ws_warp *warp,
                    struct ws_place place, ws_lanes lanes)
{
    struct ws_scene scene = scene_of(kind, warp);
    scene.first.place = place;
    scene.value = lanes;
    keep(story, &scene);
}

void ws_story_miss(struct ws_story *story, const struct ws_warp *warp, const struct ws_miss *miss)
{
    struct ws_scene scene = scene_of(WS_CHOICE_LOAD, warp);
    scene.value = warp->standing.steps;
    scene.miss = *miss;
    /* An access may miss a store in each sector that it touches. */
    const struct ws_scene *last = story->scenes.count ? WS_VEC_LAST(&story->scenes) : NULL;
    if (!last || last->kind != scene.kind || last->serial != scene.serial || last->value != scene.value)
        keep(story, &scene);
}

void ws_story_of_task(struct ws_story *story, enum ws_choice_kind kind, const struct ws_task *task,
                      uint64_t value)
{
    const char *call = task->kind == WS_TASK_LAUNCH ? NULL : task->call.name ? task->call.name : "a copy";
    keep(story,
         &(struct ws_scene){.kind = kind, .value = value, .launch = task->launch_number, .call = call});
}

void ws_story_free(struct ws_story *story)
{
    WS_VEC_FREE(&story->scenes);
    WS_VEC_FREE(&story->held);
}
