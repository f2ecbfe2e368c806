/* Released fields never change. New ones go at a section's end if a reader may ignore them, and otherwise
 * into a new required section. */
#include "tools/capsule/sections.h"

#include "sim/undefined/origin.h"

enum { MOST_FRAMES = 255 };

static void carry_launch(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    struct ws_capsule_launch *launch = &capsule->launch;
    ws_wire_string(wire, &launch->kernel);
    WS_WIRE_NUMBER(wire, launch->number, 8);
    ws_wire_dim3(wire, &launch->grid);
    ws_wire_dim3(wire, &launch->block);
    ws_wire_dim3(wire, &launch->cluster);
    WS_WIRE_NUMBER(wire, launch->dynamic_shared_bytes, 4);
    WS_WIRE_NUMBER(wire, launch->cooperative, 1);
    WS_WIRE_NUMBER(wire, launch->allows_large_clusters, 1);
    ws_wire_blob(wire, &launch->parameters, &launch->parameter_bytes);
    WS_WIRE_NUMBER(wire, launch->launched_at, 4);
}

static void carry_device(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    struct ws_capsule_device *device = &capsule->device;
    ws_wire_string(wire, &device->name);
    ws_wire_string_or_null(wire, &device->gpu);
    WS_WIRE_NUMBER(wire, device->heap_bytes, 8);
    WS_WIRE_NUMBER(wire, device->stack_bytes, 8);
    WS_WIRE_NUMBER(wire, device->code_address, 8);
    WS_WIRE_NUMBER(wire, device->heap_cursor, 8);
    WS_WIRE_NUMBER(wire, device->free_cursor, 8);
}

static void carry_file(struct ws_capsule_wire *wire, struct ptx_source *file)
{
    ws_wire_string(wire, &file->name);
    WS_WIRE_NUMBER(wire, file->size, 8);
    ws_wire_bytes(wire, (const uint8_t **)&file->text, file->size);
    wire->is_garbled |= ws_wire_number(wire, '\0', 1) != '\0';
}

static void carry_ptx(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->ptx, carry_file)
}

static void carry_image(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    ws_wire_blob(wire, &capsule->image, &capsule->image_size);
}

static void carry_gap(struct ws_capsule_wire *wire, struct ws_capsule_gap *gap)
{
    WS_WIRE_NUMBER(wire, gap->offset, 8);
    WS_WIRE_NUMBER(wire, gap->size, 8);
    WS_WIRE_NUMBER(wire, gap->bits, 1);
    WS_WIRE_NUMBER(wire, gap->is_computed, 1);
    WS_WIRE_NUMBER(wire, gap->origin, 4);
}

static void carry_memory(struct ws_capsule_wire *wire, struct ws_capsule_memory *memory)
{
    static const int kinds[] = {WS_MEMORY_DEVICE,  WS_MEMORY_CONSTANT, WS_MEMORY_HEAP,
                                WS_MEMORY_MANAGED, WS_MEMORY_PINNED,   WS_MEMORY_REGISTERED};
    static const int presences[] = {WS_CAPSULE_HELD, WS_CAPSULE_FREED, WS_CAPSULE_LEFT_OUT};
    WS_WIRE_NUMBER(wire, memory->address, 8);
    WS_WIRE_NUMBER(wire, memory->size, 8);
    WS_WIRE_CHOICE(wire, memory->kind, kinds);
    WS_WIRE_CHOICE(wire, memory->presence, presences);
    WS_WIRE_NUMBER(wire, memory->is_variable, 1);
    ws_wire_string_or_null(wire, &memory->name);
    ws_wire_string_or_null(wire, &memory->element);
    WS_WIRE_NUMBER(wire, memory->allocated_at, 4);
    WS_WIRE_NUMBER(wire, memory->freed_at, 4);
    if (memory->presence != WS_CAPSULE_HELD)
        return;
    ws_wire_bytes(wire, &memory->bytes, memory->size);
    WS_WIRE_LIST(wire, &memory->gaps, carry_gap)
}

static void carry_memories(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->memory, carry_memory)
}

static void carry_variable(struct ws_capsule_wire *wire, struct ws_capsule_variable *variable)
{
    ws_wire_string(wire, &variable->symbol);
    WS_WIRE_NUMBER(wire, variable->address, 8);
}

static void carry_variables(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->variables, carry_variable)
}

static void carry_function(struct ws_capsule_wire *wire, struct ws_capsule_function *function)
{
    WS_WIRE_NUMBER(wire, function->index, 4);
    WS_WIRE_NUMBER(wire, function->address, 8);
}

static void carry_functions(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->functions, carry_function)
}

static void carry_origin(struct ws_capsule_wire *wire, struct ws_capsule_origin *origin)
{
    static const int kinds[] = {WS_FROM_MEMORY, WS_FROM_REGISTER, WS_FROM_ABSENT_LANE};
    static const int spaces[] = {PTX_GLOBAL, PTX_SHARED, PTX_LOCAL};
    WS_WIRE_CHOICE(wire, origin->kind, kinds);
    WS_WIRE_CHOICE(wire, origin->space, spaces);
    ws_wire_string(wire, &origin->kernel);
    ws_wire_string_or_null(wire, &origin->name);
    WS_WIRE_NUMBER(wire, origin->met_at, 4);
    WS_WIRE_NUMBER(wire, origin->allocated_at, 4);
    WS_WIRE_NUMBER(wire, origin->lane, 1);
    WS_WIRE_NUMBER(wire, origin->detail, 8);
    ws_wire_dim3(wire, &origin->grid_size);
    ws_wire_dim3(wire, &origin->block_size);
    WS_WIRE_NUMBER(wire, origin->block, 8);
    WS_WIRE_NUMBER(wire, origin->warp, 4);
    WS_WIRE_NUMBER(wire, origin->lanes, 4);
    WS_EACH_LANE_IN (lane, origin->lanes)
        WS_WIRE_NUMBER(wire, origin->details[lane], 8);
}

static void carry_origins(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->origins, carry_origin)
}

static void carry_readback(struct ws_capsule_wire *wire, struct ws_capsule_readback *readback)
{
    WS_WIRE_NUMBER(wire, readback->address, 8);
    WS_WIRE_NUMBER(wire, readback->size, 8);
    WS_WIRE_NUMBER(wire, readback->copied_at, 4);
}

static void carry_readbacks(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->readbacks, carry_readback)
}

static void carry_frames(struct ws_capsule_wire *wire, struct ws_site *site)
{
    uint32_t count = ws_wire_number(wire, WS_MIN(site->frame_count, MOST_FRAMES), 1);
    WS_WIRE_FIELD(wire, site->frame_count, count);
    if (!wire->out)
        site->frames = WS_ARENA_NEW(wire->arena, struct ws_source_frame, count);
    for (uint32_t i = 0; i < count; i++) {
        struct ws_source_frame *frame = (struct ws_source_frame *)&site->frames[i];
        ws_wire_string_or_null(wire, &frame->function);
        ws_wire_string_or_null(wire, &frame->file);
        WS_WIRE_NUMBER(wire, frame->line, 4);
        WS_WIRE_NUMBER(wire, frame->column, 4);
    }
}

static void carry_site(struct ws_capsule_wire *wire, struct ws_site *site)
{
    ws_wire_string_or_null(wire, &site->host_call.name);
    carry_frames(wire, site);
    WS_WIRE_NUMBER(wire, site->user_frame, 1);
    if (site->host_call.name)
        return;
    WS_WIRE_NUMBER(wire, site->is_approximate, 1);
    ws_wire_string(wire, &site->ptx_file);
    WS_WIRE_NUMBER(wire, site->ptx_line, 4);
    ws_wire_string(wire, &site->ptx_text);
    WS_WIRE_NUMBER(wire, site->launch, 8);
    ws_wire_dim3(wire, &site->block);
    ws_wire_dim3(wire, &site->thread);
}

static void carry_sites(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->sites, carry_site)
}

static void carry_texts(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->texts, carry_file)
}

static void carry_omissions(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->omissions, ws_wire_string)
}

const struct ws_capsule_section ws_capsule_sections[] = {
    {"LNCH", true, carry_launch},      {"DEVC", true, carry_device},
    {"CODE", true, carry_ptx},         {"MEMO", true, carry_memories},
    {"VARS", true, carry_variables},   {"FUNC", true, carry_functions},
    {"ORIG", true, carry_origins},     {"SITE", true, carry_sites},
    {"TOBJ", true, ws_carry_textures}, {"IMAG", false, carry_image},
    {"BACK", false, carry_readbacks},  {"TEXT", false, carry_texts},
    {"OMIT", false, carry_omissions},  {0},
};
