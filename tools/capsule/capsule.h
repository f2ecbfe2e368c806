/* A capsule: one launch, with all the state that it starts from, as plain data. It needs no device.
 * docs/formats.md specifies its file. A zeroed struct is an empty capsule. */
#ifndef WS_TOOLS_CAPSULE_CAPSULE_H
#define WS_TOOLS_CAPSULE_CAPSULE_H

#include "frontend/module.h"
#include "memory/memory.h"
#include "sim/texture/objects.h"

#define WS_CAPSULE_SUFFIX ".capsule"

/* Counts a capsule's `sites` from 1. 0 is none. */
typedef uint32_t ws_capsule_site;

/* Neighbouring bytes whose undefined bits are the same, and came about in the same way. */
struct ws_capsule_gap {
    uint64_t offset, size;
    uint8_t bits;
    bool is_computed; /* From undefined bits, which were not merely moved about. */
    uint32_t origin;  /* Counts `origins` from 1. 0 if the bytes were never written. */
};

/* Where an earlier launch met an undefined value that it then left in memory. */
struct ws_capsule_origin {
    int kind; /* enum ws_origin_kind */
    enum ptx_space space;
    const char *kernel;
    const char *name; /* Of the variable or the register, or NULL. */
    ws_capsule_site met_at, allocated_at;

    /* The first thread to do so, at `met_at`. A detail is the offset of a byte, or the lane that was absent.
     */
    uint8_t lane;
    uint64_t detail;

    /* The latest warp. */
    struct ws_dim3 grid_size, block_size;
    uint64_t block;
    uint32_t warp;
    ws_lanes lanes;
    uint64_t details[WS_WARP_SIZE];
};

enum ws_capsule_presence {
    WS_CAPSULE_HELD,
    WS_CAPSULE_FREED,    /* Listed to explain a later use. */
    WS_CAPSULE_LEFT_OUT, /* Live, but nothing that the launch is given points to it. */
};

/* An allocation or a variable. */
struct ws_capsule_memory {
    uint64_t address, size;
    enum ws_memory_kind kind;
    enum ws_capsule_presence presence;
    const uint8_t *bytes;               /* NULL unless it is held. */
    WS_VEC(struct ws_capsule_gap) gaps; /* By offset. All other bytes are defined. */
    const char *name;                   /* As reports call it, or NULL. */
    const char *element;                /* "f32", or NULL if that is not known. */
    bool is_variable;                   /* Of any module. */
    ws_capsule_site allocated_at, freed_at;
};

/* A .global or .const variable of the capsule's own PTX. */
struct ws_capsule_variable {
    const char *symbol; /* Linked files may each have one of a name. Those come in the module's order. */
    uint64_t address;   /* Of one of the capsule's memories. */
};

/* A function whose address is a real GPU's. */
struct ws_capsule_function {
    uint32_t index; /* In the module. */
    uint64_t address;
};

enum { WS_CAPSULE_MOST_HANDLES = 1 << 21 };

struct ws_capsule_texture {
    uint64_t handle;
    struct ws_texture_object object; /* A texture or a surface. */
};

struct ws_capsule_launch {
    const char *kernel; /* Mangled. */
    uint64_t number;    /* In its process, from 0. */
    struct ws_dim3 grid, block;
    struct ws_dim3 cluster; /* All 0 unless the launch gives one. */
    uint32_t dynamic_shared_bytes;
    bool cooperative, allows_large_clusters;
    const uint8_t *parameters;
    uint64_t parameter_bytes;
    ws_capsule_site launched_at;
};

struct ws_capsule_device {
    const char *name; /* What `--device` takes. */
    const char *gpu;  /* The real GPU that it was taken on, or NULL for the simulator. */
    uint64_t heap_bytes, stack_bytes;
    uint64_t code_address;             /* Of the module's first function, in the simulator. */
    uint64_t heap_cursor, free_cursor; /* Where the simulator looks for the next heap and device address. */
};

/* Bytes that the program went on to copy to the host, where undefined results are reported. */
struct ws_capsule_readback {
    uint64_t address, size;
    ws_capsule_site copied_at;
};

struct ws_capsule {
    struct ws_capsule_launch launch;
    struct ws_capsule_device device;

    WS_VEC(struct ptx_source) ptx; /* What ptx_module_load takes. */
    const uint8_t *image;          /* The fatbin or cubin that the program shipped, or NULL. */
    uint64_t image_size;

    WS_VEC(struct ws_capsule_memory) memory; /* By address. None overlap. */
    WS_VEC(struct ws_capsule_variable) variables;
    WS_VEC(struct ws_capsule_function) functions;
    WS_VEC(struct ws_capsule_texture) textures;
    WS_VEC(struct ws_capsule_origin) origins;
    WS_VEC(struct ws_capsule_readback) readbacks;

    /* Calls by the host, which have a `host_call.name`, and threads of earlier launches. */
    WS_VEC(struct ws_site) sites;
    WS_VEC(struct ptx_source) texts; /* Source files, under the names that the PTX and the sites use. */
    WS_VEC(const char *) omissions;  /* What could not be carried. */

    struct ws_arena arena; /* Owns what is pointed to. */
};

/* Leaves the capsule empty and usable. */
void ws_capsule_free(struct ws_capsule *capsule);

/* The memory, held or not, that the address lies in. NULL if there is none. */
struct ws_capsule_memory *ws_capsule_memory_at(const struct ws_capsule *capsule, uint64_t address);

/* Copies the module's PTX and its image. */
void ws_capsule_add_module(struct ws_capsule *capsule, const struct ptx_module *module);

/* The words follow "the capsule lacks". Each omission is kept once. */
void ws_capsule_omit(struct ws_capsule *capsule, const char *format, ...) WS_PRINTF(2, 3);

/* Parses the PTX, and finds the kernel in it. The caller frees the module, which borrows the capsule's
 * image. Returns NULL on an error. */
struct ptx_module *ws_capsule_module(const struct ws_capsule *capsule, const struct ptx_function **kernel,
                                     struct ws_error *error);

#endif
