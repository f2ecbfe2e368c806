/* Where the rest of the simulator meets sim/omit.h. A device that leaves nothing out has no omitter, and
 * these are then not called. */
#ifndef WS_SIM_OMIT_OMITTER_H
#define WS_SIM_OMIT_OMITTER_H

#include "sim/run/grid.h"

void ws_omitter_destroy(struct ws_omitter *omitter);

/* Each returns whether the task is skipped. The routine's touches are known. */
bool ws_omit_launch(struct ws_omitter *omitter, struct ws_task *launch);
bool ws_omit_routine(struct ws_omitter *omitter, const struct ws_task *routine);
void ws_omitter_see_transfer(struct ws_omitter *omitter, const struct ws_task *task);
/* The routine is about to report a fault at a pointer that it has read from `list`. */
void ws_omitter_see_bad_pointer(struct ws_omitter *omitter, const struct ws_task *routine,
                                const struct ws_allocation *list);

/* As a grid begins. It may get a sample. */
void ws_omit_blocks(struct ws_omitter *omitter, struct ws_grid *grid);
/* Before the grid ends, unless that is the end of a trial. */
void ws_omitter_conclude(struct ws_omitter *omitter, const struct ws_grid *grid);
/* After it has ended, or a routine has been given up: lets a finding that was withheld be found afresh. */
void ws_forget_withheld(struct ws_omitter *omitter);

/* Whether the finding that told of the device's fault was withheld. */
bool ws_fault_is_withheld(const struct ws_omitter *omitter);

#endif
