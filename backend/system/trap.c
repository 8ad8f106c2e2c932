#include "backend/system/trap.h"

#include "backend/system/sanitizers.h"
#include "support/settings.h"

#include <errno.h>
#include <ucontext.h>

#define SIGNAL_COUNT 4
// One of the four, so that stopping a kernel takes no further signal from the host.
#define INTERRUPT_SIGNAL SIGBUS

static const int signals[SIGNAL_COUNT] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
static struct sigaction previous[SIGNAL_COUNT];
static const struct trap_hooks *hooks;
static sanitizers_handler *installed; // for INTERRUPT_SIGNAL
static bool enabled;

static void read_setting(void)
{
    enabled = settings_integer("WEFT_TRAP_FAULTS", 0, 1, 1);
}

bool trap_enabled(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return enabled;
}

static bool was_sent(const siginfo_t *info)
{
    return info->si_code <= 0;
}

// A fault happens again when the handler returns, so the core dump shows its real place.
static void take_default_action(int number, const siginfo_t *info)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    sigaction(number, &action, NULL);
    if (was_sent(info) || number == SIGTRAP)
        raise(number);
}

static void call_previous(struct sigaction *action, siginfo_t *info, void *context)
{
    int number = info->si_signo;
    struct sigaction chosen = *action;
    if (chosen.sa_flags & SA_RESETHAND)
        *action = (struct sigaction){.sa_handler = SIG_DFL};
    pthread_sigmask(SIG_BLOCK, &chosen.sa_mask, NULL);
    if ((chosen.sa_flags & SA_NODEFER) && !sigismember(&chosen.sa_mask, number)) {
        sigset_t own;
        sigemptyset(&own);
        sigaddset(&own, number);
        pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    }
    if (chosen.sa_flags & SA_SIGINFO)
        chosen.sa_sigaction(number, info, context);
    else
        chosen.sa_handler(number);
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction *action = previous;
    while (signals[action - previous] != number)
        action++;
    if (action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN)
        call_previous(action, info, context);
    else if (action->sa_handler == SIG_DFL || !was_sent(info))
        take_default_action(number, info);
}

SANITIZERS_UNSEEN static bool is_interrupt(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == (void *)&hooks;
}

SANITIZERS_UNSEEN static bool is_dropped(const siginfo_t *info)
{
    return is_interrupt(info) && !hooks->is_interruptible();
}

static void handle(int number, siginfo_t *info, void *context)
{
    if (is_dropped(info))
        return;
    if (is_interrupt(info))
        hooks->interrupt(context);
    else if (was_sent(info) || !hooks->fault(info, context))
        pass_on(number, info, context);
}

void trap_install(const struct trap_hooks *given)
{
    if (!trap_enabled())
        return;
    hooks = given;
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, INTERRUPT_SIGNAL);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        // Another thread may fault at once, so the old handler is known before ours is in place.
        sigaction(signals[i], NULL, &previous[i]);
        sigaction(signals[i], &action, NULL);
    }
    installed = sanitizers_filter_signal(INTERRUPT_SIGNAL, handle, is_dropped);
}

bool trap_blocked_here(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        if (sigismember(&blocked, signals[i]))
            return true;
    }
    return false;
}

void trap_interrupt(pthread_t thread)
{
    struct sigaction current;
    if (installed && sigaction(INTERRUPT_SIGNAL, NULL, &current) == 0 &&
        current.sa_sigaction == installed)
        pthread_sigqueue(thread, INTERRUPT_SIGNAL, (union sigval){.sival_ptr = (void *)&hooks});
}
