#include "cuda/core/call_site.h"

#include <link.h>
#include <unwind.h>

#include "cuda/elf.h"

struct search {
    uintptr_t address;
    struct ws_host_location *location;
};

static int try_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    uintptr_t offset = search->address - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
            search->location->offset = offset;
            if (!realpath(ws_elf_loaded_path(object->dlpi_name), search->location->path))
                search->location->path[0] = '\0';
            return true;
        }
    }
    return false;
}

/* Not dladdr: it takes the lock that dlopen holds while a library's constructor waits for ours. */
void ws_locate(uintptr_t address, struct ws_host_location *location)
{
    location->path[0] = '\0';
    location->offset = address;
    dl_iterate_phdr(try_object, &(struct search){address, location});
}

/* The wrappers are static functions named like the calls: `_ZL10cudaMallocIfE...`. */
static bool is_wrapper_name(const char *name)
{
    return ws_starts_with(name, "_ZL") && ws_starts_with(name + 3 + strspn(name + 3, "0123456789"), "cuda");
}

static bool lies_in_wrapper(uintptr_t address)
{
    struct ws_host_location location;
    struct ws_elf elf;
    ws_locate(address, &location);
    if (!ws_elf_open(&elf, location.path))
        return false;
    struct ws_elf_symbols symbols = ws_elf_symbols(&elf);
    bool found = false;
    for (size_t i = 0; i < symbols.count && !found; i++) {
        const Elf64_Sym *symbol = &symbols.items[i];
        found = ws_elf_defines_function(symbol) && location.offset - symbol->st_value < symbol->st_size &&
                is_wrapper_name(ws_elf_symbol_name(&symbols, symbol));
    }
    ws_elf_close(&elf);
    return found;
}

static bool returns_to_wrapper(struct ws_context *context, uintptr_t return_address)
{
    const uint64_t *known = ws_map_find(&context->is_wrapper, return_address);
    return known ? *known
                 : (*ws_map_at(&context->is_wrapper, return_address) = lies_in_wrapper(return_address - 1));
}

struct walk {
    struct ws_context *context;
    uintptr_t return_address;
    bool has_left_warpsim;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = _Unwind_GetIP(frame);
    walk->has_left_warpsim |= address == walk->return_address;
    if (!walk->has_left_warpsim || !address || returns_to_wrapper(walk->context, address))
        return _URC_NO_REASON;
    walk->return_address = address;
    return _URC_END_OF_STACK;
}

uintptr_t ws_call_site(struct ws_context *context, uintptr_t return_address)
{
    struct walk walk = {context, return_address, false};
    if (returns_to_wrapper(context, return_address))
        _Unwind_Backtrace(visit_frame, &walk);
    return walk.return_address;
}
