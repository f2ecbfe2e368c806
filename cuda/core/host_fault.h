/* Explains the crash of a host thread that uses a device pointer. */
#ifndef WS_CUDA_CORE_HOST_FAULT_H
#define WS_CUDA_CORE_HOST_FAULT_H

/* Does nothing if the program, or a sanitizer, handles SIGSEGV. The process still dies of the signal. */
void ws_explain_host_faults(void);

#endif
