#include "support/thread.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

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
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_t thread;
    bool started = thread_create_blocked(&thread, &attributes, begin, start);
    pthread_attr_destroy(&attributes);
    if (!started) {
        free(start);
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

// A thread inherits its creator's mask. A signal that comes meanwhile waits, and is not lost.
bool thread_create_blocked(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*function)(void *), void *argument)
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    bool created = pthread_create(thread, attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return created;
}

pid_t thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}
