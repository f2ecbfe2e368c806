#include "tools/interrupt.h"

#include <signal.h>
#include <unistd.h>

#include "base/util.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught;
static bool catching;

static void remember(int number)
{
    caught = number;
}

static void swap_handlers(sighandler_t expected, sighandler_t wanted)
{
    for (size_t i = 0; i < ARRAY_LEN(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler == expected)
            sigaction(stop_signals[i], &(struct sigaction){.sa_handler = wanted, .sa_flags = SA_RESTART},
                      NULL);
    }
}

void ws_interrupt_catch(void)
{
    if (!catching)
        swap_handlers(SIG_DFL, remember);
    catching = true;
}

void ws_interrupt_release(void)
{
    if (!catching)
        return;
    catching = false;
    swap_handlers(remember, SIG_DFL);
    if (caught)
        ws_interrupt_die(caught);
}

int ws_interrupt_caught(void)
{
    return caught;
}

void ws_interrupt_die(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* This thread blocks it. */
}
