#include "backend/system/trap.h"

#include "backend/system/sanitizers.h"
#include "support/settings.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <ucontext.h>

#define SIGNAL_COUNT 4
// One of the four, so that stopping a kernel takes no further signal from the host.
#define INTERRUPT_SIGNAL SIGBUS
#define LEAST_SIGNAL_FRAME 4096 // for versions of Linux that do not tell
#define HANDLER_STACK_SIZE 4096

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

static struct sigaction *previous_of(int number)
{
    struct sigaction *action = previous;
    while (signals[action - previous] != number)
        action++;
    return action;
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction *action = previous_of(number);
    if (is_handler(action))
        call_previous(action, info, context);
    else if (action->sa_handler == SIG_DFL || !was_sent(info))
        take_default_action(number, info);
}

bool trap_offer_to_host(siginfo_t *info, void *signal_context)
{
    int number = info->si_signo;
    struct sigaction *action = previous_of(number), before, after;
    if (!is_handler(action))
        return false;
    sigaction(number, NULL, &before);
    call_previous(action, info, signal_context);
    sigaction(number, NULL, &after);
    if (is_handler(&after))
        return true;
    sigaction(number, &before, NULL);
    return false;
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

// 0 when the thread has none.
static size_t signal_stack_size(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE) ? stack.ss_size : 0;
}

// SIGSTKSZ dates from before AVX-512, AMX and SVE, whose registers all go on this stack.
static bool is_enough(size_t size)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    return size >= MAX(frame, LEAST_SIGNAL_FRAME) + HANDLER_STACK_SIZE;
}

bool trap_has_signal_stack(void)
{
    return is_enough(signal_stack_size());
}

bool trap_works_here(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        if (sigismember(&blocked, signals[i]))
            return false;
    }
    size_t size = signal_stack_size();
    return !size || is_enough(size);
}

void trap_interrupt(pthread_t thread)
{
    struct sigaction current;
    if (installed && sigaction(INTERRUPT_SIGNAL, NULL, &current) == 0 &&
        current.sa_sigaction == installed)
        pthread_sigqueue(thread, INTERRUPT_SIGNAL, (union sigval){.sival_ptr = (void *)&hooks});
}
