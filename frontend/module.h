/* A checked and linked PTX module. It never changes after loading, and owns all that it points to. */
#ifndef WS_FRONTEND_MODULE_H
#define WS_FRONTEND_MODULE_H

#include "base/arena.h"
#include "base/map.h"
#include "frontend/instruction.h"

/* One file of PTX text. */
struct ptx_source {
    const char *name; /* For messages. */
    const char *text;
    size_t size;
};

/* A place in the CUDA source, from `.loc`, and under -G from the inlined calls in DWARF. */
struct ptx_position {
    const char *file;
    uint32_t line, column;
    const char *function; /* Mangled name of the inlined function that holds it, or NULL if not inlined. */
    uint32_t inlined_at;  /* Index of the position of that function's call, or PTX_NO_INDEX. */
    bool is_approximate;  /* The code has no line of its own. This is the position of the code before it. */
};

/* A part of an initialiser that is known only once the module has addresses:
 * `size` bytes of (the target's address >> shift), written at `offset`. */
struct ptx_relocation {
    uint64_t offset;
    uint8_t size, shift;
    bool generic;              /* The target is wrapped in generic(). */
    struct ptx_operand target; /* A variable with its addend, or a function. */
};

struct ptx_variable {
    const char *name;
    enum ptx_space space;
    enum ptx_type type; /* Of an element. */
    uint64_t size;      /* In bytes; 0 for an unsized extern array. */
    uint32_t alignment;
    bool is_array;
    bool is_extern; /* No source defines it. In shared space: the launch's dynamic memory. */
    bool is_managed;
    uint32_t function; /* Index of the function that declares it, or PTX_NO_INDEX. */

    /* A kernel's parameter: its offset in the launch's parameters. Any other .param or .local variable:
     * its offset in the function's frame. */
    bool is_kernel_parameter;
    uint32_t offset;

    const uint8_t *initial; /* The first `initial_size` bytes; the rest are zero. */
    uint64_t initial_size;
    const struct ptx_relocation *relocations;
    uint32_t relocation_count;
};

/* Only registers that some instruction or parameter names are listed. A vector register is one for each
 * element, and a b128 register is two b64. */
struct ptx_register {
    const char *name;
    enum ptx_type type;
};

/* Instructions that always run one after another. */
struct ptx_basic_block {
    uint32_t first, end;
    const uint32_t *successors; /* Indices of basic blocks. */
    uint32_t successor_count;
};

enum { PTX_LOCAL_GAP = 64 }; /* Unused bytes of the frame before and after each .local variable. */

struct ptx_function {
    const char *name;
    uint32_t source; /* Index into the module's sources. */
    bool is_kernel;
    bool is_defined; /* False for an extern that no source defines, such as vprintf. */

    /* Each is a .param variable or a register. */
    const struct ptx_operand *parameters, *results;
    uint32_t parameter_count, result_count;
    uint32_t parameter_bytes; /* Of a kernel. */
    uint32_t frame_bytes;     /* Variables of sibling scopes may share bytes. */

    /* From .maxntid, .reqntid, .maxnreg and .reqnctapercluster; zero if not given. */
    struct ws_dim3 max_threads, required_threads, cluster;
    uint32_t max_registers;
    uint32_t max_cluster_blocks;             /* From .maxclusterrank; zero if not given. */
    bool needs_cluster, blocks_are_clusters; /* .explicitcluster and .blocksareclusters */

    const struct ptx_register *registers;
    uint32_t register_count;

    /* Control never runs off the end: a `ret` is added where the text would. */
    const struct ptx_insn *insns;
    uint32_t insn_count;
    const struct ptx_basic_block *blocks; /* In the order of the text. */
    uint32_t block_count;
};

struct ptx_module {
    const struct ptx_source *sources;
    uint32_t source_count;
    const char *target;    /* "sm_90a" */
    uint32_t architecture; /* 90 */
    bool is_for_debugging; /* Some source was built with -G. */
    uint32_t address_bits;
    const void *image; /* The fatbin or cubin that it came from, or NULL. */
    size_t image_size;

    const struct ptx_function *functions;
    uint32_t function_count;
    const struct ptx_variable *variables; /* Of every scope. */
    uint32_t variable_count;
    const struct ptx_position *positions;
    uint32_t position_count;

    struct ws_map functions_by_name, variables_by_name; /* Module scope; the values are indices. */
    struct ws_arena arena;
};

/* Parses, checks and links the sources, which it copies. An instruction that is invalid or unsupported
 * does not fail the load: it carries a problem. Returns NULL on any other error. */
struct ptx_module *ptx_module_load(const struct ptx_source *sources, size_t count, struct ws_error *error);
void ptx_module_free(struct ptx_module *module);

/* Fails with the module's first invalid instruction. For PTX that ptxas has not already accepted. */
enum ws_status ptx_module_validate(const struct ptx_module *module, struct ws_error *error);

/* Fills `error` with the problem of an instruction, located in the PTX. Returns its status. */
enum ws_status ptx_problem_error(const struct ptx_module *module, const struct ptx_function *function,
                                 const struct ptx_insn *insn, struct ws_error *error);

/* By mangled name. NULL if absent. */
const struct ptx_function *ptx_find_function(const struct ptx_module *module, const char *name);
const struct ptx_function *ptx_find_kernel(const struct ptx_module *module,
                                           const char *name); /* With a body. */
const struct ptx_variable *ptx_find_variable(const struct ptx_module *module, const char *name);

#endif
