#include "cuda/core/host_fault.h"

#include <signal.h>
#include <ucontext.h>

#include "cuda/core/allocations.h"
#include "cuda/core/refusal.h"

enum { PAGE_FAULT_WRITE = 2 };

static void report(struct ws_context *context, uint64_t address, const mcontext_t *machine)
{
    const struct ws_allocation *allocation = ws_memory_nearest(ws_device_memory(context->device), address);
    if (!allocation)
        return;
    const char *access = machine->gregs[REG_ERR] & PAGE_FAULT_WRITE ? "write" : "read";
    /* A site is a return address, which lies just after the instruction that it names. */
    struct ws_call call = {.context = context, .site = {"host code", machine->gregs[REG_RIP] + 1}};
    struct ws_findings *log = ws_session_findings(context->session);
    struct ws_finding finding = {
        .key = ws_hash_mix(ws_hash_text(0, "host access"), allocation->number),
        .kind = allocation->bytes ? WS_KIND_OUT_OF_BOUNDS : WS_KIND_USE_AFTER_FREE,
        .severity = WS_SEVERITY_ERROR,
        .message = ws_arena_printf(&log->arena, "the host crashed on a %s at %s", access,
                                   ws_describe_address(&call, address).chars),
        .launch = WS_NO_LAUNCH,
        .count = 1,
    };
    if (!ws_is_host_visible(allocation))
        finding.help = "only kernels can use this memory: copy it with `cudaMemcpy`, or allocate it with "
                       "`cudaMallocManaged`";
    ws_add_call_sites(&call, access, &finding, &log->arena);
    ws_findings_add(log, &finding);
}

/* Allocating here is safe enough: the fault comes from an access through the program's own pointer, which
 * malloc does not make. On return the access runs again, and meets the default action. */
static void on_fault(int number, siginfo_t *info, void *state)
{
    struct ws_context *context = ws_context();
    signal(number, SIG_DFL);
    if (info->si_code <= 0) {
        raise(number); /* It was sent, so it would not come again. */
    } else if (ws_is_device_address((uintptr_t)info->si_addr) && pthread_mutex_trylock(&context->lock) == 0) {
        report(context, (uintptr_t)info->si_addr, &((ucontext_t *)state)->uc_mcontext);
        pthread_mutex_unlock(&context->lock);
    }
}

void ws_explain_host_faults(void)
{
    struct sigaction old;
    if (sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
}
