/* Ctrl-C inside the program's process.
 *
 * The terminal signals the program as well as the command, and by default that would end it before it could
 * say where its warps are. So during a long launch, and only then, we stand in for the default action. A
 * signal that the program handles or ignores is left alone. Signal actions belong to the process, and so
 * does this state. */
#ifndef WS_TOOLS_INTERRUPT_H
#define WS_TOOLS_INTERRUPT_H

/* Both cost nothing when repeated. A signal that was caught takes effect on release. */
void ws_interrupt_catch(void);
void ws_interrupt_release(void);

/* The signal that was caught, or 0. */
int ws_interrupt_caught(void);

/* Ends the process as the signal would by default. */
_Noreturn void ws_interrupt_die(int number);

#endif
