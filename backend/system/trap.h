// The signal handlers. What is not a kernel's goes on, unchanged, to the host's handler.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

// All run in the handler, on the thread that got the signal.
struct trap_hooks {
    // Returns whether the fault was a kernel's.
    bool (*fault)(siginfo_t *info, void *signal_context);
    // An interrupt that comes at a bad moment is dropped, since its sender repeats it.
    bool (*is_interruptible)(void);
    void (*interrupt)(void *signal_context);
};

// Call once. Does nothing under WEFT_TRAP_FAULTS=0.
void trap_install(const struct trap_hooks *given);

bool trap_enabled(void);

// Whether a fault on the calling thread would reach the handler. It would end the process instead
// if the thread blocked its signal, or had a signal stack that is too small.
bool trap_works_here(void);

// Whether the calling thread has a signal stack with room for this CPU's state and the handler.
bool trap_has_signal_stack(void);

// From the fault hook: calls the host's handler. Returns false if there is none, or if it gave up
// by asking for the default action.
bool trap_offer_to_host(siginfo_t *info, void *signal_context);

// Makes `thread` call the interrupt hook, if the handlers are in place.
void trap_interrupt(pthread_t thread);
