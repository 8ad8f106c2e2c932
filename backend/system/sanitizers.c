#include "backend/system/sanitizers.h"

#if defined(__SANITIZE_THREAD__)

// glibc's own, which TSan does not stand in for.
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static struct sigaction behind;
static bool (*drops)(const siginfo_t *info);

SANITIZERS_UNSEEN static void filter(int number, siginfo_t *info, void *context)
{
    if (!drops(info))
        behind.sa_sigaction(number, info, context);
}

sanitizers_handler *sanitizers_filter_signal(int number, sanitizers_handler *handler,
                                             bool (*is_dropped)(const siginfo_t *info))
{
    (void)handler;
    drops = is_dropped;
    __sigaction(number, NULL, &behind);
    struct sigaction action = behind;
    action.sa_sigaction = filter;
    __sigaction(number, &action, NULL);
    return filter;
}

#else

sanitizers_handler *sanitizers_filter_signal(int number, sanitizers_handler *handler,
                                             bool (*is_dropped)(const siginfo_t *info))
{
    (void)number, (void)is_dropped;
    return handler;
}

#endif
