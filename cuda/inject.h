/* The command's side of getting into an unmodified program. */
#ifndef WS_CUDA_INJECT_H
#define WS_CUDA_INJECT_H

#include "base/error.h"

/* Sets the variables that put warpsim into whatever this process executes, and into its descendants.
 * Call it in the child, just before exec. `library_folder` holds warpsim's shared libraries. */
enum ws_status ws_inject_environment(const char *library_folder, struct ws_error *error);

/* Refuses a CUDA executable that warpsim cannot get into. Scripts and programs without CUDA pass. */
enum ws_status ws_inject_check_program(const char *path, struct ws_error *error);

/* The error for a file whose static runtime has lost its symbols. Returns its status. */
enum ws_status ws_inject_stripped_error(const char *path, struct ws_error *error);

#endif
