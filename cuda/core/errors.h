/* CUDA's error codes. The runtime and the driver number the errors that they share alike. */
#ifndef WS_CUDA_CORE_ERRORS_H
#define WS_CUDA_CORE_ERRORS_H

enum cuda_error {
#define CODE(number, name, text) cuda##name = number,
#include "cuda/core/errors.def"
#undef CODE
};

const char *ws_cuda_error_name(enum cuda_error error);
const char *ws_cuda_error_text(enum cuda_error error);

#endif
