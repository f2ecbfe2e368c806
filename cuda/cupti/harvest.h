/* Reads a launch's state back from the GPU. */
#ifndef WS_CUDA_CUPTI_HARVEST_H
#define WS_CUDA_CUPTI_HARVEST_H

#include "cuda/cupti/observer.h"

struct ws_harvest {
    struct ws_observer_state *state;
    const struct ptx_module *module;
    void *loaded_module; /* The driver's handle. */
    void *stream;        /* The launch's, which is idle. */
    uint64_t next_spare; /* For memory that has no address on the GPU. */
    struct ws_capsule capsule;
};

/* Fills in all but the launch, which must be there already. */
void ws_harvest_take(struct ws_harvest *harvest, const void *context);

/* Into the capsule's arena. NULL if the driver refuses. */
uint8_t *ws_harvest_read(struct ws_harvest *harvest, uint64_t address, uint64_t size);

/* The number of the call's site, which is added if it is new. 0 for no call. */
ws_capsule_site ws_harvest_add_call(struct ws_harvest *harvest, struct ws_host_call call);

/* Takes room from a range of addresses, with a gap before it. */
uint64_t ws_harvest_spare_address(uint64_t *next, uint64_t size);

/* The variable's address in a module that the driver has loaded, or 0. */
uint64_t ws_harvest_find_variable(const struct ws_harvest *harvest, void *module,
                                  const struct ptx_variable *variable);

/* Parts of the harvest. They add memory in any order. */
void ws_harvest_add_variables(struct ws_harvest *harvest);
void ws_harvest_add_functions(struct ws_harvest *harvest);
void ws_harvest_add_textures(struct ws_harvest *harvest, const void *context);

#endif
