#include "backend/queue/host_faults.h"

#include "backend/system/trap.h"
#include "memory/pool.h"
#include "support/clock.h"

#include <string.h>

// A handler that repairs nothing gets the same fault again at once. A few such are no proof, since
// another thread may be protecting the page anew.
#define AT_ONCE (100 * CLOCK_MICROSECOND)
#define MOST_REPEATS 64

static bool is_in_a_use(const struct command *command, const void *address)
{
    struct span byte = span_linear(address, 1);
    for (uint32_t i = 0; i < command->use_count; i++)
        if (command->uses[i].span.size[0] && span_overlaps(&command->uses[i].span, &byte))
            return true;
    return false;
}

static bool has_pointer_of_unknown_extent(const struct weft_kernel_info *kernel,
                                          const struct weft_launch *launch)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
            continue;
        struct weft_buffer_argument pointer;
        memcpy(&pointer, (const char *)launch->arguments + argument->offset, sizeof pointer);
        if (pointer.address && pointer.size == UINT64_MAX)
            return true;
    }
    return kernel->uses_stored_pointers;
}

bool host_faults_is_given(const struct command *command, const struct weft_kernel_info *kernel,
                          const struct weft_launch *launch, const siginfo_t *info)
{
    if ((info->si_signo != SIGSEGV && info->si_signo != SIGBUS) || info->si_code == SI_KERNEL)
        return false;
    if (is_in_a_use(command, info->si_addr))
        return true;
    bool is_protected = info->si_signo == SIGSEGV && info->si_code != SEGV_MAPERR;
    return is_protected && has_pointer_of_unknown_extent(kernel, launch) &&
           !pool_has_gap_at((uintptr_t)info->si_addr);
}

bool host_faults_repair(struct host_faults *faults, siginfo_t *info, void *signal_context)
{
    bool is_repeat = info->si_addr == faults->address && clock_now() - faults->returned < AT_ONCE;
    faults->address = info->si_addr;
    faults->repeats = is_repeat ? faults->repeats + 1 : 0;
    if (faults->repeats == MOST_REPEATS || !trap_offer_to_host(info, signal_context))
        return false;
    faults->returned = clock_now();
    return true;
}
