/* The section of texture and surface objects. Their enums are numbered as CUDA's, so they are written as
 * they are. */
#include "tools/capsule/sections.h"

enum { MOST_LEVELS = 32, LONGEST_ROW = 1 << 30, LONGEST_SIDE = 1 << 17 };

static void require(struct ws_capsule_wire *wire, bool holds)
{
    wire->is_garbled |= !holds && !wire->out;
}

static void carry_format(struct ws_capsule_wire *wire, struct ws_texel_format *format)
{
    WS_WIRE_NUMBER(wire, format->kind, 1);
    WS_WIRE_NUMBER(wire, format->bits, 1);
    WS_WIRE_NUMBER(wire, format->channels, 1);
    WS_WIRE_NUMBER(wire, format->is_normalized, 1);
    require(wire, format->kind <= WS_CHANNEL_FLOAT &&
                      (format->bits == 8 || format->bits == 16 || format->bits == 32) &&
                      (format->channels == 1 || format->channels == 2 || format->channels == 4));
}

static void carry_image(struct ws_capsule_wire *wire, struct ws_texture_object *object)
{
    WS_WIRE_NUMBER(wire, object->image.address, 8);
    carry_format(wire, &object->image.format);
    WS_WIRE_NUMBER(wire, object->image.width, 4);
    WS_WIRE_NUMBER(wire, object->image.height, 4);
    WS_WIRE_NUMBER(wire, object->image.depth, 4);
    WS_WIRE_NUMBER(wire, object->image.flags, 4);
    WS_WIRE_NUMBER(wire, object->image.levels, 4);
    WS_WIRE_NUMBER(wire, object->image.pitch, 8);
    require(wire, object->image.width <= (object->image.height ? LONGEST_SIDE : LONGEST_ROW) &&
                      object->image.height <= LONGEST_SIDE && object->image.depth <= LONGEST_SIDE &&
                      object->image.levels <= MOST_LEVELS && object->image.pitch <= LONGEST_ROW);
}

static void carry_view(struct ws_capsule_wire *wire, struct ws_image_view *view)
{
    WS_WIRE_NUMBER(wire, view->is_given, 1);
    if (!view->is_given)
        return;
    carry_format(wire, &view->format);
    WS_WIRE_NUMBER(wire, view->first_level, 4);
    WS_WIRE_NUMBER(wire, view->last_level, 4);
    WS_WIRE_NUMBER(wire, view->first_layer, 4);
    WS_WIRE_NUMBER(wire, view->last_layer, 4);
    require(wire, view->first_level <= view->last_level && view->last_level < MOST_LEVELS &&
                      view->first_layer <= view->last_layer);
}

static void carry_sampler(struct ws_capsule_wire *wire, struct ws_sampler *sampler)
{
    bool *switches[] = {
        &sampler->is_linear,  &sampler->is_linear_between_levels,   &sampler->reads_normalized,
        &sampler->is_srgb,    &sampler->has_normalized_coordinates, &sampler->is_exactly_trilinear,
        &sampler->is_seamless};
    for (size_t i = 0; i < ARRAY_LEN(sampler->address_modes); i++) {
        WS_WIRE_NUMBER(wire, sampler->address_modes[i], 1);
        require(wire, sampler->address_modes[i] <= WS_ADDRESS_BORDER);
    }
    for (size_t i = 0; i < ARRAY_LEN(switches); i++)
        WS_WIRE_NUMBER(wire, *switches[i], 1);
    WS_WIRE_NUMBER(wire, sampler->max_anisotropy, 4);
    ws_wire_float(wire, &sampler->level_bias);
    ws_wire_float(wire, &sampler->least_level);
    ws_wire_float(wire, &sampler->greatest_level);
    for (size_t i = 0; i < ARRAY_LEN(sampler->border); i++)
        ws_wire_float(wire, &sampler->border[i]);
}

static void carry_texture(struct ws_capsule_wire *wire, struct ws_capsule_texture *texture)
{
    static const int kinds[] = {WS_OBJECT_TEXTURE, WS_OBJECT_SURFACE};
    struct ws_texture_object *object = &texture->object;
    WS_WIRE_NUMBER(wire, texture->handle, 8);
    WS_WIRE_CHOICE(wire, object->kind, kinds);
    WS_WIRE_NUMBER(wire, object->resource, 1);
    WS_WIRE_NUMBER(wire, object->level, 4);
    carry_image(wire, object);
    carry_view(wire, &object->view);
    carry_sampler(wire, &object->sampler);
    require(wire, texture->handle && texture->handle <= WS_CAPSULE_MOST_HANDLES &&
                      object->resource <= WS_RESOURCE_PITCHED &&
                      object->level < WS_MAX(object->image.levels, 1));
}

void ws_carry_textures(struct ws_capsule_wire *wire, struct ws_capsule *capsule)
{
    WS_WIRE_LIST(wire, &capsule->textures, carry_texture)
}
