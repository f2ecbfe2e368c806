#include "tools/capsule/wire.h"

#include <assert.h>

void ws_wire_bytes(struct ws_capsule_wire *wire, const uint8_t **bytes, uint64_t size)
{
    if (wire->out) {
        ws_text_append(wire->out, (const char *)*bytes, size);
        return;
    }
    wire->is_garbled |= size > (uint64_t)(wire->end - wire->next);
    *bytes = wire->is_garbled ? NULL : wire->next;
    wire->next += wire->is_garbled ? 0 : size;
}

uint64_t ws_wire_number(struct ws_capsule_wire *wire, uint64_t value, unsigned width)
{
    uint8_t written[sizeof value];
    for (unsigned i = 0; i < width; i++)
        written[i] = value >> 8 * i;
    const uint8_t *bytes = written;
    ws_wire_bytes(wire, &bytes, width);
    value = 0;
    for (unsigned i = 0; bytes && i < width; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

int ws_wire_choice(struct ws_capsule_wire *wire, int value, const int *choices, size_t count)
{
    size_t index = 0;
    while (index < count && choices[index] != value)
        index++;
    assert(index < count || !wire->out);
    index = ws_wire_number(wire, index, 1);
    wire->is_garbled |= index >= count;
    return choices[index < count ? index : 0];
}

void ws_wire_blob(struct ws_capsule_wire *wire, const uint8_t **bytes, uint64_t *size)
{
    WS_WIRE_NUMBER(wire, *size, 8);
    if (*size)
        ws_wire_bytes(wire, bytes, *size);
}

void ws_wire_string_or_null(struct ws_capsule_wire *wire, const char **string)
{
    uint64_t size = ws_wire_number(wire, *string ? strlen(*string) + 1 : 0, 4);
    if (size)
        ws_wire_bytes(wire, (const uint8_t **)string, size);
    wire->is_garbled |= *string && (*string)[size - 1] != '\0';
}

void ws_wire_string(struct ws_capsule_wire *wire, const char **string)
{
    ws_wire_string_or_null(wire, string);
    wire->is_garbled |= !*string;
}

void ws_wire_dim3(struct ws_capsule_wire *wire, struct ws_dim3 *size)
{
    WS_WIRE_NUMBER(wire, size->x, 4);
    WS_WIRE_NUMBER(wire, size->y, 4);
    WS_WIRE_NUMBER(wire, size->z, 4);
}

void ws_wire_float(struct ws_capsule_wire *wire, float *number)
{
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    bits = ws_wire_number(wire, bits, sizeof bits);
    if (!wire->out)
        memcpy(number, &bits, sizeof bits);
}
