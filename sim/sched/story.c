#include "sim/sched/story.h"

#include <inttypes.h>

#include "sim/run/report.h"
#include "sim/sched/scheduler.h"

enum { MOST_SCENES = 12 };

static bool is_worth_telling(const struct ws_scene *scene)
{
    return scene->jumps_queue || scene->is_cut_short || scene->resumes ||
           (scene->is_meanwhile && scene->write_count);
}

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
    if (is_worth_telling(&story->open))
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

static const char *memory_text(struct ws_arena *arena, const struct ws_deed *deed)
{
    return deed->variable ? ws_arena_printf(arena, "`%s`", deed->variable) : "global memory";
}

static const char *deed_text(struct ws_arena *arena, const struct ws_deed *deed)
{
    const char *verb = deed->changed_memory ? "writes" : "reads";
    if (deed->kind == WS_ATOMIC && ptx_has(ws_insn_at(deed->place), PTX_MOD_CAS))
        verb =
            deed->changed_memory ? "succeeds with a compare-and-swap of" : "fails with a compare-and-swap of";
    else if (deed->kind == WS_ATOMIC && deed->changed_memory)
        verb = "updates";
    return ws_arena_printf(arena, "%s %s (%s)", verb, memory_text(arena, deed),
                           ws_place_name(deed->place, arena));
}

/* "writes `head` (a.cu:18) and `in_use` (a.cu:26)" */
static const char *writes_text(struct ws_arena *arena, const struct ws_scene *scene)
{
    const char *parts[WS_SCENE_DEEDS], *text = "writes";
    unsigned count = 0;
    for (const struct ws_deed *deed = scene->writes; deed < scene->writes + scene->write_count; deed++) {
        parts[count] =
            ws_arena_printf(arena, "%s (%s)", memory_text(arena, deed), ws_place_name(deed->place, arena));
        unsigned same = 0;
        while (strcmp(parts[same], parts[count]) != 0)
            same++;
        count += same == count;
    }
    for (unsigned i = 0; i < count; i++)
        text = ws_arena_printf(arena, "%s%s%s", text,
                               i == 0          ? " "
                               : i + 1 < count ? ", "
                                               : " and ",
                               parts[i]);
    return text;
}

static const char *run_text(struct ws_arena *arena, const struct ws_scene *scene, const char *who)
{
    bool has_deeds = scene->first.place.context;
    if (!has_deeds)
        return ws_arena_printf(arena, "%s %s", who, scene->is_cut_short ? "is held" : "runs next");
    const char *first = deed_text(arena, &scene->first), *last = deed_text(arena, &scene->last);
    if (scene->resumes && scene->is_cut_short && strcmp(first, last) != 0)
        return ws_arena_printf(arena, "%s goes on, %s, %s, and is held again", who, first, last);
    if (scene->resumes)
        return ws_arena_printf(arena, "%s goes on and %s", who, first);
    if (scene->is_cut_short)
        return ws_arena_printf(arena, "%s %s, and is held there", who, last);
    const char *deeds = scene->write_count ? writes_text(arena, scene) : last;
    return ws_arena_printf(arena, scene->is_meanwhile ? "meanwhile %s %s" : "%s runs out of turn and %s", who,
                           deeds);
}

static const char *task_text(struct ws_arena *arena, const struct ws_scene *scene)
{
    const char *task = scene->call ? scene->call : ws_arena_printf(arena, "launch %" PRIu64, scene->launch);
    uint64_t blocks = WS_MAX(scene->value / 2, 1);
    if (scene->kind == WS_CHOICE_DELAY)
        return ws_arena_printf(arena, "%s starts only after the other streams' work", task);
    if (scene->kind == WS_CHOICE_BLOCK_ORDER)
        return ws_arena_printf(arena, "%s starts its blocks %s", task,
                               scene->value == WS_BLOCKS_REVERSED ? "from the last" : "out of order");
    if (scene->kind == WS_CHOICE_RESIDENCY)
        return ws_arena_printf(arena, "%s has %" PRIu64 " block%s resident at a time", task, blocks,
                               ws_plural(blocks));
    return ws_arena_printf(arena, "%s has blocks that share an SM", task);
}

static const char *scene_text(struct ws_arena *arena, const struct ws_scene *scene)
{
    static const struct {
        const char *before, *after;
    } asides[WS_CHOICE_KINDS] = {
        [WS_CHOICE_SIDE] = {"the side with ", " runs first"},
        [WS_CHOICE_RELEASE] = {"", " did not wait for the rest to rejoin"},
        [WS_CHOICE_DRIFT] = {"", " went ahead of the rest"},
    };
    if (!scene->serial)
        return task_text(arena, scene);
    const char *who = ws_arena_printf(arena, "warp %u of block %" PRIu64, scene->warp, scene->block);
    if (scene->kind == WS_CHOICE_SWITCH)
        return run_text(arena, scene, who);
    if (scene->kind == WS_CHOICE_LOAD)
        return ws_arena_printf(arena, "in %s, %s", who, ws_miss_text(&scene->miss, arena));
    return ws_arena_printf(arena, "in %s, %s%s%s (%s)", who, asides[scene->kind].before,
                           scene->value ? ws_lanes_text(arena, scene->value) : "", asides[scene->kind].after,
                           ws_place_name(scene->first.place, arena));
}

size_t ws_story_tell(const struct ws_story *story, struct ws_arena *arena, const char ***lines)
{
    size_t count = 0;
    *lines = WS_ARENA_NEW(arena, const char *, story->scenes.count + 2);
    WS_VEC_EACH (scene, &story->scenes)
        (*lines)[count++] = scene_text(arena, scene);
    if (story->untold)
        (*lines)[count++] = ws_arena_printf(arena, "and so on, %" PRIu64 " more time%s", story->untold,
                                            ws_plural(story->untold));
    /* A finding may come in the middle of a step. */
    struct ws_story now = {.open = story->open, .deed = story->deed};
    ws_story_step(&now, false);
    if (is_worth_telling(&now.open))
        (*lines)[count++] = scene_text(arena, &now.open);
    return count;
}

void ws_story_free(struct ws_story *story)
{
    WS_VEC_FREE(&story->scenes);
    WS_VEC_FREE(&story->held);
}
