/* The sections of a capsule's file. */
#ifndef WS_TOOLS_CAPSULE_SECTIONS_H
#define WS_TOOLS_CAPSULE_SECTIONS_H

#include "tools/capsule/capsule.h"
#include "tools/capsule/wire.h"

enum { WS_CAPSULE_TAG_SIZE = 4 };

struct ws_capsule_section {
    const char *tag;
    bool is_required; /* A release that does not know it must refuse the capsule. */
    void (*carry)(struct ws_capsule_wire *wire, struct ws_capsule *capsule);
};

/* In the order of writing. The last has no tag. */
extern const struct ws_capsule_section ws_capsule_sections[];

void ws_carry_textures(struct ws_capsule_wire *wire, struct ws_capsule *capsule);

/* What is wrong with a capsule whose sections have all been read, or NULL. */
const char *ws_capsule_flaw(const struct ws_capsule *capsule);

#endif
