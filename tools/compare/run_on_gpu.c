/* An experiment on a GPU: from the subject to a job, and from the answer to an outcome. */
#include "tools/compare/effects.h"
#include "tools/compare/parameters.h"

enum { MOST_REGISTERS = 255, REGISTER_GRAIN = 8, REGISTER_FILES = 4 };

/* The driver's numbers for faults. Those that are not here agree with none of the simulator's. */
static const struct {
    uint32_t code;
    enum ws_fault fault;
} faults[] = {
    {700, WS_FAULT_ADDRESS},     {710, WS_FAULT_ASSERT},     {714, WS_FAULT_STACK},
    {715, WS_FAULT_INSTRUCTION}, {716, WS_FAULT_MISALIGNED}, {717, WS_FAULT_ADDRESS},
    {718, WS_FAULT_BAD_TARGET},  {719, WS_FAULT_TRAP},
};

/* The shipped code fitted its launch, and what is compiled anew must too. */
static uint32_t register_limit(const struct ws_subject *subject)
{
    const struct ws_capsule_launch *launch = &subject->capsule->launch;
    const struct ws_gpu *gpu = subject->device.gpu;
    uint64_t blocks =
        launch->cooperative ? (ws_dim3_volume(launch->grid) + gpu->sm_count - 1) / gpu->sm_count : 1;
    uint64_t threads = ws_align_up(blocks * ws_align_up(ws_dim3_volume(launch->block), WS_WARP_SIZE),
                                   (uint64_t)REGISTER_FILES * WS_WARP_SIZE);
    uint32_t limit = gpu->registers_per_sm / threads / REGISTER_GRAIN * REGISTER_GRAIN;
    return limit < MOST_REGISTERS ? limit : 0;
}

static void add_anchors(const struct ws_subject *subject, struct ws_gpu_job *job, struct ws_arena *arena)
{
    WS_VEC_EACH (buffer, &subject->buffers) {
        for (uint32_t i = 0; buffer->variable && !buffer->is_hidden && i < buffer->variable->relocation_count;
             i++) {
            const struct ptx_relocation *part = &buffer->variable->relocations[i];
            if (ws_is_anchor(part))
                WS_VEC_PUSH(&job->anchors,
                            (struct ws_job_anchor){buffer->variable->name, part->offset,
                                                   ws_subject_function_address(subject, part->target.index)});
        }
    }
    for (uint32_t i = 0; subject->needs_portable_code && i < subject->code.module->function_count; i++) {
        if (subject->code.is_pointed_at[i])
            WS_VEC_PUSH(&job->anchors, (struct ws_job_anchor){ws_function_anchor(i, arena), 0,
                                                              ws_subject_function_address(subject, i)});
    }
}

static void add_code(const struct ws_subject *subject, const struct ws_experiment *experiment,
                     struct ws_gpu_job *job, struct ws_arena *arena)
{
    unsigned rewrites = experiment->rewrites | (subject->needs_portable_code ? WS_REWRITE_PORTABLE : 0);
    const struct ptx_source *sources = ws_rewrite(&subject->code, rewrites, experiment->plan, arena);
    for (uint32_t i = 0; i < subject->code.module->source_count; i++)
        WS_VEC_PUSH(&job->ptx, sources[i].text);
    if (experiment->runs_shipped_code && !subject->needs_portable_code)
        job->image = (struct ws_bytes){subject->capsule->image, subject->capsule->image_size};
    job->optimisation = WS_FULL_OPTIMISATION - experiment->levels_down;
    job->max_registers = register_limit(subject);
    add_anchors(subject, job, arena);
}

/* An object may outlive its memory, and then cannot be made again. */
static void add_textures(const struct ws_capsule *capsule, struct ws_gpu_job *job)
{
    WS_VEC_EACH (texture, &capsule->textures) {
        const struct ws_capsule_memory *memory = ws_capsule_memory_at(capsule, texture->object.image.address);
        if (memory && memory->presence == WS_CAPSULE_HELD)
            WS_VEC_PUSH(&job->textures, (struct ws_job_texture){texture->handle, texture->object});
    }
}

static void add_state(const struct ws_subject *subject, const struct ws_experiment *experiment,
                      struct ws_gpu_job *job, struct ws_arena *arena)
{
    const struct ptx_function *kernel = subject->code.kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        WS_VEC_PUSH(&job->parameter_offsets,
                    subject->code.module->variables[kernel->parameters[i].index].offset);
    WS_VEC_EACH (buffer, &subject->buffers) {
        const struct ws_capsule_memory *memory = buffer->memory;
        WS_VEC_PUSH(&job->regions, (struct ws_job_region){
                                       memory->address,
                                       {memory->bytes, memory->size},
                                       buffer->variable && !buffer->is_hidden ? buffer->variable->name : "",
                                       !ws_is_device_address(memory->address)});
    }
    add_textures(subject->capsule, job);
    if (experiment->plan)
        WS_VEC_PUSH(&job->regions,
                    (struct ws_job_region){WS_LOG_ADDRESS, ws_empty_log(experiment->plan, arena), "", false});
}

static struct ws_question pose(const struct ws_subject *subject, const struct ws_experiment *experiment,
                               struct ws_arena *arena)
{
    const struct ws_capsule *capsule = subject->capsule;
    const struct ws_capsule_launch *launch = &capsule->launch;
    struct ws_question question = {
        .job = {.kernel = launch->kernel,
                .grid = launch->grid,
                .block = launch->block,
                .cluster = launch->cluster,
                .dynamic_shared_bytes = launch->dynamic_shared_bytes,
                .cooperative = launch->cooperative,
                .parameters = {launch->parameters, launch->parameter_bytes},
                .heap_bytes = capsule->device.heap_bytes,
                .stack_bytes = capsule->device.stack_bytes,
                .seconds = subject->gpu_seconds},
        .used_parameters = {ws_used_parameters(subject->code.module, subject->code.kernel, launch->parameters,
                                               arena),
                            launch->parameter_bytes},
        .repeat = experiment->repeat,
    };
    add_code(subject, experiment, &question.job, arena);
    add_state(subject, experiment, &question.job, arena);
    return question;
}

static bool apply_changes(const struct ws_gpu_job *job, const struct ws_gpu_answer *answer,
                          struct ws_effects *outcome)
{
    uint8_t **changed = WS_ARENA_NEW(&outcome->arena, uint8_t *, job->regions.count);
    outcome->contents = WS_ARENA_NEW(&outcome->arena, struct ws_content, job->regions.count);
    WS_VEC_EACH (region, &job->regions)
        outcome->contents[outcome->content_count++].bytes = region->content.data;
    WS_VEC_EACH (change, &answer->changes) {
        struct ws_bytes before = change->region < job->regions.count
                                     ? job->regions.items[change->region].content
                                     : (struct ws_bytes){0};
        if (change->offset >= before.size || change->content.size > before.size - change->offset)
            return false;
        if (!changed[change->region])
            outcome->contents[change->region].bytes = changed[change->region] =
                ws_arena_copy(&outcome->arena, before.data, before.size);
        memcpy(changed[change->region] + change->offset, change->content.data, change->content.size);
    }
    return true;
}

static bool is_host_chosen(const struct ws_relocation *relocation)
{
    return relocation->extent && !ws_is_device_address(relocation->from);
}

/* Such memory lay elsewhere when the answer was recorded. */
static void follow_host_addresses(const struct ws_gpu_job *job, ws_relocations *relocations)
{
    size_t next = 0;
    WS_VEC_EACH (region, &job->regions) {
        while (next < relocations->count && !is_host_chosen(&relocations->items[next]))
            next++;
        if (region->is_host_chosen && region->content.size && next < relocations->count)
            relocations->items[next++].from = region->address;
    }
}

static void read_answer(const struct ws_gpu_job *job, const struct ws_gpu_answer *answer,
                        struct ws_effects *outcome)
{
    static const enum ws_end ends[WS_GPU_END_COUNT] = {[WS_GPU_FINISHED] = WS_END_FINISHED,
                                                       [WS_GPU_FAULTED] = WS_END_FAULTED,
                                                       [WS_GPU_TIMED_OUT] = WS_END_HUNG,
                                                       [WS_GPU_REFUSED] = WS_END_REFUSED};
    outcome->end = ends[answer->end];
    outcome->reason = ws_arena_strdup(&outcome->arena, answer->reason);
    outcome->printed = ws_arena_strdup(&outcome->arena, (const char *)answer->printed.data);
    outcome->ran_shipped_code = answer->ran_image;
    for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
        if (faults[i].code == answer->code)
            outcome->fault = faults[i].fault;
    }
    if (outcome->end == WS_END_FINISHED && !apply_changes(job, answer, outcome))
        outcome->end = WS_END_UNRECORDED;
}

struct ws_effects ws_run_on_gpu(struct ws_subject *subject, const struct ws_experiment *experiment,
                                const struct ws_effects *simulated)
{
    struct ws_effects outcome = {.end = WS_END_UNRECORDED};
    struct ws_question question = pose(subject, experiment, &outcome.arena);
    struct ws_text bytes = {0};
    struct ws_gpu_answer answer = {0};
    question.spoils_driver =
        simulated->has_new_heap_blocks ||
        (subject->needs_portable_code && ptx_find_function(subject->code.module, "malloc"));
    if (ws_oracle_ask(subject->oracle, &question, &bytes) && ws_answer_decode(&answer, &bytes))
        read_answer(&question.job, &answer, &outcome);
    follow_host_addresses(&question.job, &answer.relocations);
    ws_align_pointers(subject, &answer.relocations, simulated, &outcome);
    ws_answer_free(&answer);
    ws_text_free(&bytes);
    ws_job_free(&question.job);
    return outcome;
}
