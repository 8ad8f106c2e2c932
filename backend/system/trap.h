// The signal handlers. What is not a kernel's goes on, unchanged, to the host's handler.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

// All run in the handler, on the thread that got the signal.
struct trap_hooks {
    // Returns whether the fault was a kernel's.
    bool (*fault)(const siginfo_t *info, void *signal_context);
    // An interrupt that comes at a bad moment is dropped, since its sender repeats it.
    bool (*is_interruptible)(void);
    void (*interrupt)(void *signal_context);
};

// Call once. Does nothing under WEFT_TRAP_FAULTS=0.
void trap_install(const struct trap_hooks *given);

bool trap_enabled(void);

// Whether the calling thread blocks a signal that a fault raises, which would end the process.
bool trap_blocked_here(void);

// Makes `thread` call the interrupt hook, if the handlers are in place.
void trap_interrupt(pthread_t thread);
