#include "support/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

// Callbacks and native kernels run here, whatever default the host has chosen.
#define STACK_SIZE (8 << 20)

struct start {
    void *(*function)(void *);
    void *argument;
};

static sigset_t blocked_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGPROF, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    return blocked;
}

// In a host with a sanitizer, a thread starts with its creator's mask whatever its attributes say.
static void *begin(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    sigset_t blocked = blocked_signals();
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    return start.function(start.argument);
}

bool thread_start(const char *name, void *(*function)(void *), void *argument)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct start){function, argument};
    sigset_t blocked = blocked_signals();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    bool started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                   pthread_create(&thread, &attributes, begin, start) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) {
        free(start);
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}
