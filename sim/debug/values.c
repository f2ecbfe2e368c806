/* Views of registers, variables and memory. */
#include "sim/debug/lookup.h"

bool ws_inspect_register(const struct ws_device *device, struct ws_viewpoint from, uint32_t reg,
                         struct ws_lane_values *values)
{
    const struct ws_frame *frame = ws_find_frame(device, from);
    if (!frame || reg >= frame->code->function->register_count)
        return false;
    enum ptx_type type = frame->code->function->registers[reg].type;
    const struct ws_taint *taint = ws_taints_find(&frame->taints, reg);
    *values = (struct ws_lane_values){.present = frame->lanes,
                                      .undefined = taint ? taint->lanes & frame->lanes : 0};
    if (!ws_has_slot(frame->code, reg))
        return true;
    const uint8_t *lanes = frame->registers + frame->code->slots[reg];
    uint64_t mask = type == PTX_PRED ? 1 : ws_bit_mask(ptx_type_bits(type));
    WS_EACH_LANE_IN (lane, frame->lanes)
        values->of[lane] = ws_read_lane(lanes, ws_layout_of(type), lane) & mask;
    return true;
}

bool ws_inspect_special(const struct ws_device *device, struct ws_warp_id id, enum ptx_special special,
                        struct ws_lane_values *values)
{
    const struct ws_warp *warp = ws_find_warp(device, id);
    if (!warp || special >= PTX_SPECIAL_COUNT || ws_special_is_clock(special))
        return false;
    *values = (struct ws_lane_values){.present = warp->live};
    WS_EACH_LANE_IN (lane, warp->launched)
        values->of[lane] = ws_special_value(warp, special, lane);
    return true;
}

static bool find_shared(const struct ws_grid *grid, uint32_t index, uint64_t *address, uint64_t *size)
{
    const uint64_t *at = ws_map_find(&grid->kernel->shared_addresses, index);
    if (!at)
        return false;
    *address = WS_SHARED_WINDOW + *at;
    if (grid->kernel->program->module->variables[index].is_extern)
        *size = grid->task->launch.dynamic_shared_bytes;
    return true;
}

bool ws_inspect_variable(const struct ws_device *device, struct ws_viewpoint from,
                         const struct ptx_variable *variable, uint64_t *address, uint64_t *size)
{
    const struct ws_grid *grid = ws_find_grid(device, from.warp.launch);
    const struct ptx_module *module = grid ? grid->kernel->program->module : NULL;
    if (!module || variable < module->variables || variable >= module->variables + module->variable_count)
        return false;
    *size = variable->size;
    if (variable->space == PTX_SHARED)
        return find_shared(grid, variable - module->variables, address, size);
    if (variable->space == PTX_GLOBAL || variable->space == PTX_CONST) {
        const struct ws_allocation *allocation = ws_program_variable(grid->kernel->program, variable);
        *address = allocation ? allocation->address : 0;
        return allocation;
    }
    if (variable->is_kernel_parameter) {
        *address = WS_PARAM_WINDOW + variable->offset;
        return variable->function == grid->kernel->function - module->functions;
    }
    const struct ws_frame *frame = ws_find_frame(device, from);
    if (!frame || variable->function != frame->code->function - module->functions)
        return false;
    *address = WS_LOCAL_WINDOW + ws_frame_address(frame) + variable->offset;
    return true;
}

uint64_t ws_inspect_generic(enum ptx_space space, uint64_t address)
{
    if (space == PTX_GENERIC || space == PTX_GLOBAL)
        return address;
    /* A function's parameters are in its frame, and no kernel's reach that far. */
    bool is_in_frame = space == PTX_PARAM && (uint32_t)address >= WS_FRAME_START;
    return ws_window_of(is_in_frame ? PTX_LOCAL : space) + (uint32_t)address;
}

bool ws_inspect_region(const struct ws_device *device, struct ws_viewpoint from, uint64_t address,
                       struct ws_region_view *view)
{
    struct ws_region region;
    if (!ws_find_region(device, from, address, 1, &region))
        return false;
    *view = (struct ws_region_view){region.space, region.address, region.size, NULL, region.allocation};
    if (region.allocation)
        view->name = region.allocation->name;
    else if (region.space == PTX_SHARED)
        view->name = ws_find_grid(device, from.warp.launch)->shared_variables[region.variable].name;
    return true;
}

bool ws_inspect_memory(const struct ws_device *device, struct ws_viewpoint from, uint64_t address,
                       uint64_t size, void *bytes, uint8_t *undefined)
{
    struct ws_region region;
    if (!ws_find_region(device, from, address, size, &region))
        return false;
    uint64_t offset = address - region.address;
    if (region.space != PTX_LOCAL && ws_shadow_find_gap(region.shadow, offset, size) == offset + size) {
        memcpy(bytes, region.bytes + offset, size);
        if (undefined)
            memset(undefined, 0, size);
        return true;
    }
    for (uint64_t byte = 0; byte < size; byte++) {
        uint64_t index = ws_region_index(&region, offset + byte, from.lane);
        ((uint8_t *)bytes)[byte] = region.bytes[index];
        if (undefined)
            undefined[byte] = region.shadow ? (uint8_t)ws_shadow_get(region.shadow, index) : 0;
    }
    return true;
}
