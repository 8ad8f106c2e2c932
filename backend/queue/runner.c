#include "backend/queue/runner.h"

#include "backend/queue/host_faults.h"
#include "backend/queue/print.h"
#include "backend/queue/workers.h"
#include "backend/system/context_switch.h"
#include "backend/system/host_stack.h"
#include "backend/system/sanitizers.h"
#include "backend/system/trap.h"
#include "memory/pages.h"
#include "support/clock.h"
#include "support/lock.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/thread.h"

#include <inttypes.h>
#include <locale.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_SIZE ((size_t)64 << 20)
#define SIGNAL_STACK_SIZE ((size_t)256 << 10)
#define LEAST_ARENA_SIZE ((size_t)256 << 10)
#define LARGEST_SPARE_ARENA ((size_t)64 << 20) // more than this is not kept for a smaller need
// The idle lanes of masked accesses reach past both ends of the arena.
#define ARENA_MARGIN ((size_t)WEFT_ARENA_ALIGNMENT)
#define STOP_GRACE (2 * CLOCK_MILLISECOND) // most threads reach the end of their chunk by then
#define LONGEST_WATCH_PERIOD (100 * CLOCK_MILLISECOND)

// What a job may need on a thread of the host's. The stack is no more than many library calls take,
// since a coroutine's may lie within the thread's own, where nothing tells its size.
#define MOST_HOST_STACK ((size_t)16 << 10)
#define MOST_HOST_ARENA ((size_t)2 << 20)
#define HOST_STACK_ROOM (MOST_HOST_STACK + ((size_t)80 << 10)) // with printf's and a signal's
#define SIGNALS_STAY (100 * CLOCK_MICROSECOND) // a look at them costs as much as a small launch

struct runner {
    struct weft_worker worker;
    struct pages stack;        // not mapped in one that is for borrowing
    struct pages signal_stack; // nor if the thread had its own
    struct pages arena;
    uint64_t owner; // of what is in the arena and on the stack
    size_t arena_used;
    struct list in_all;
    struct sanitizers_state sanitizers;
    const struct runner_job *job; // while it is in a kernel

    // Written by its own thread. Others read them to decide whom to interrupt.
    _Atomic pthread_t thread;
    const struct command *_Atomic command;
    _Atomic uint64_t deadline;

    // Shared with its own signal handler.
    void *volatile way_out;
    volatile bool in_libc;
    struct host_faults host_faults;
    struct runner_error error;
};

static THREAD_LOCAL struct runner *own; // the one that this thread's kernel runs through

static THREAD_LOCAL struct {
    struct runner *kept; // until the thread ends
    bool is_known;       // to the destructor of `runners.key`
    bool has_borrowed;
    bool may_borrow;
    uint32_t shelf; // where it last left a runner
    uint64_t looked_at_signals;
    struct runner_error error; // of a runner that it has given back
} self;

// Runners that no thread has borrowed. There is a place for each helper that there can be.
static struct {
    _Alignas(64) struct runner *_Atomic runner;
} shelves[WORKERS_HELPERS_FOR_EACH * MACHINE_MAX_WORKERS];

static struct {
    struct lock lock; // guards `all`
    struct list all;
    pthread_key_t key;
    uint64_t timeout;
    atomic_bool watched;
} runners = {.all = LIST_INITIALIZER(runners.all)};

static void start_child(void)
{
    for (struct list *link = runners.all.next; link != &runners.all; link = link->next) {
        struct runner *runner = CONTAINER_OF(link, struct runner, in_all);
        if (runner != own)
            runner->command = NULL;
    }
    runners.watched = false;
}

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&runners.lock);
    pthread_atfork(NULL, NULL, start_child);
}

// Ways out of a kernel

static bool is_below_stack(const struct runner *runner, const char *address)
{
    return address >= (const char *)runner->stack.reserved && address < runner->stack.address;
}

static bool is_reserved_by(const struct pages *pages, const void *address)
{
    return (uintptr_t)address - (uintptr_t)pages->reserved < pages->reserved_size;
}

static bool is_hosts_fault(const struct runner *runner, const siginfo_t *info)
{
    const struct runner_job *job = runner->job;
    return !is_reserved_by(&runner->stack, info->si_addr) &&
           !is_reserved_by(&runner->arena, info->si_addr) &&
           host_faults_is_given(job->command, job->kernel, job->launch, info);
}

static bool on_fault(siginfo_t *info, void *signal_context)
{
    struct runner *runner = own;
    if (!runner || !runner->way_out)
        return false;
    if (is_hosts_fault(runner, info) &&
        host_faults_repair(&runner->host_faults, info, signal_context))
        return true;
    runner->error.end =
        is_below_stack(runner, info->si_addr) ? RUNNER_STACK_OVERFLOW : RUNNER_FAULT;
    runner->error.signal = info->si_signo;
    runner->error.has_address = info->si_code != SI_KERNEL;
    runner->error.address = (uintptr_t)info->si_addr;
    runner->error.access = context_faulting_access(signal_context);
    context_escape_after_signal(signal_context, runner->way_out);
    return true;
}

static enum runner_end reason_to_stop(const struct runner *runner)
{
    const struct command *command = atomic_load_explicit(&runner->command, memory_order_relaxed);
    if (atomic_load(&command->failure)) // must not pass the store in runner_run()
        return RUNNER_STOPPED;
    if (runners.timeout && clock_now() > runner->deadline)
        return RUNNER_TIMEOUT;
    return RUNNER_RETURNED;
}

SANITIZERS_UNSEEN static bool is_interruptible(void)
{
    const struct runner *runner = own;
    return runner && runner->way_out && !runner->in_libc && runner->error.end == RUNNER_RETURNED;
}

static void on_interrupt(void *signal_context)
{
    struct runner *runner = own;
    runner->error.end = reason_to_stop(runner);
    if (runner->error.end != RUNNER_RETURNED)
        context_escape_after_signal(signal_context, runner->way_out);
}

// A kernel calls these, which can be interrupted as they begin and end.
SANITIZERS_UNSEEN const struct runner_job *runner_current_job(void)
{
    return own->job;
}

SANITIZERS_UNSEEN const struct weft_worker *runner_current_worker(void)
{
    return &own->worker;
}

SANITIZERS_UNSEEN void runner_enter_driver(void)
{
    own->in_libc = true;
    atomic_signal_fence(memory_order_seq_cst);
}

SANITIZERS_UNSEEN void runner_leave_driver(void)
{
    struct runner *runner = own;
    // A loop around printf spends nearly all of its time where interrupts are dropped.
    runner->error.end = reason_to_stop(runner);
    if (runner->error.end != RUNNER_RETURNED)
        context_escape(runner->way_out);
    atomic_signal_fence(memory_order_seq_cst);
    runner->in_libc = false;
}

SANITIZERS_UNSEEN void runner_fail(const struct runner_violation *violation)
{
    struct runner *runner = own;
    runner->error.end = RUNNER_VIOLATION;
    atomic_signal_fence(memory_order_seq_cst);
    runner->error.violation = *violation;
    context_escape(runner->way_out);
}

SANITIZERS_UNSEEN void runner_fail_for_input(struct failure *root)
{
    struct runner *runner = own;
    runner->error.end = RUNNER_FAILED_INPUT;
    runner->error.root = root;
    context_escape(runner->way_out);
}

SANITIZERS_UNSEEN static int32_t on_print(struct weft_worker *worker, const char *format,
                                          const void *values, uint64_t size)
{
    (void)worker;
    runner_enter_driver();
    int32_t result = print_values(format, values, size);
    runner_leave_driver();
    return result;
}

SANITIZERS_UNSEEN static void on_assertion(struct weft_worker *worker, const char *text,
                                           const char *file, uint32_t line, uint64_t x, uint64_t y,
                                           uint64_t z)
{
    (void)worker;
    runner_enter_driver();
    // A wild pointer must fault here, before anything is allocated.
    char what[512];
    snprintf(what, sizeof what, "%.200s: %.280s", file, text);
    const char *name = own->job->kernel->name;
    own->error.root =
        failure_create(FAILURE_FAULT, name, (struct failure_site){line, -1, 0, true, {x, y, z}},
                       "kernel %s failed: an assertion is false for work-item (%" PRIu64
                       ", %" PRIu64 ", %" PRIu64 ")\n  line %u of %s",
                       name, x, y, z, line, what);
    own->error.end = RUNNER_ASSERTION;
    context_escape(own->way_out);
}

// Interrupting other threads

// Counts the runners that are in `command` or, for NULL, past their deadline.
static unsigned find_runners(const struct command *command, bool interrupt)
{
    unsigned count = 0;
    uint64_t now = clock_now();
    lock_acquire(&runners.lock);
    for (struct list *link = runners.all.next; link != &runners.all; link = link->next) {
        struct runner *runner = CONTAINER_OF(link, struct runner, in_all);
        const struct command *current = runner->command;
        if (!current || (command ? current != command : now <= runner->deadline))
            continue;
        count++;
        if (interrupt)
            trap_interrupt(runner->thread);
    }
    lock_release(&runners.lock);
    return count;
}

void runner_stop_others(const struct command *command)
{
    uint64_t grace_end = clock_now() + STOP_GRACE;
    while (clock_now() < grace_end && find_runners(command, false))
        sched_yield();
    while (find_runners(command, true))
        clock_sleep(CLOCK_MILLISECOND);
}

static void *watch(void *unused)
{
    uint64_t period = runners.timeout / 4 + CLOCK_MILLISECOND;
    for (;;) {
        clock_sleep(period < LONGEST_WATCH_PERIOD ? period : LONGEST_WATCH_PERIOD);
        find_runners(NULL, true);
    }
    return unused;
}

static void start_watch(void)
{
    if (!runners.watched && !atomic_exchange(&runners.watched, true))
        runners.watched = thread_start("weft-watchdog", watch, NULL);
}

// A runner's life

static void destroy(struct runner *runner)
{
    lock_acquire(&runners.lock);
    list_remove(&runner->in_all);
    lock_release(&runners.lock);
    stack_t current;
    if (runner->signal_stack.address && sigaltstack(NULL, &current) == 0 &&
        current.ss_sp == runner->signal_stack.address)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    sanitizers_forget(&runner->sanitizers);
    pages_unmap(&runner->signal_stack);
    pages_unmap(&runner->stack);
    pages_unmap(&runner->arena);
    free(runner);
}

static uint32_t shelf_count(void)
{
    return WORKERS_HELPERS_FOR_EACH * machine_worker_count();
}

static struct runner *take_from_shelf(void)
{
    for (uint32_t i = 0, count = shelf_count(); i < count; i++) {
        struct runner *_Atomic *place = &shelves[self.shelf].runner;
        struct runner *runner = *place ? atomic_exchange(place, NULL) : NULL;
        if (runner)
            return runner;
        self.shelf = (self.shelf + 1) % count;
    }
    return NULL;
}

static void put_on_shelf(struct runner *runner)
{
    for (uint32_t i = 0, count = shelf_count(); i < count; i++) {
        struct runner *none = NULL;
        if (atomic_compare_exchange_strong(&shelves[self.shelf].runner, &none, runner))
            return;
        self.shelf = (self.shelf + 1) % count;
    }
    destroy(runner);
}

// Each borrower takes a runner with it, so none is left once they have all ended.
static void end_thread(void *unused)
{
    (void)unused;
    struct runner *spare = self.has_borrowed ? take_from_shelf() : NULL;
    if (spare)
        destroy(spare);
    if (self.kept)
        destroy(self.kept);
    self.kept = NULL;
    self.is_known = self.has_borrowed = false;
    // find_runners() may be about to interrupt this thread, in a runner that it has given back.
    lock_acquire(&runners.lock);
    lock_release(&runners.lock);
}

static uint64_t read_timeout(void)
{
    const char *text = settings_text("WEFT_TIMEOUT");
    locale_t plain = text ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain)
        return 0;
    char *end;
    double seconds = strtod_l(text, &end, plain);
    freelocale(plain);
    if (!*end && seconds >= 0 && seconds <= 1e9)
        return (uint64_t)(seconds * (double)CLOCK_SECOND);
    log_failure("ignoring WEFT_TIMEOUT=%s: expected a number of seconds", text);
    return 0;
}

static void set_timeout(void)
{
    runners.timeout = read_timeout();
}

uint64_t runner_timeout(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_timeout);
    return runners.timeout;
}

static void prepare_process(void)
{
    static const struct trap_hooks hooks = {on_fault, is_interruptible, on_interrupt};
    pthread_key_create(&runners.key, end_thread);
    runner_timeout();
    trap_install(&hooks);
}

static bool provide_signal_stack(struct runner *runner)
{
    if (!trap_enabled() || trap_has_signal_stack())
        return true;
    if (!pages_map(&runner->signal_stack, SIGNAL_STACK_SIZE, PAGES_SPARSE))
        return false;
    stack_t stack = {.ss_sp = runner->signal_stack.address, .ss_size = SIGNAL_STACK_SIZE};
    return sigaltstack(&stack, NULL) == 0;
}

static bool prepare_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    return self.is_known = pthread_setspecific(runners.key, &self) == 0;
}

static struct runner *create(bool with_stacks)
{
    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return NULL;
    runner->worker = (struct weft_worker){.print = on_print, .fail_assertion = on_assertion};
    list_init(&runner->in_all);
    if (with_stacks &&
        (!pages_map(&runner->stack, STACK_SIZE, PAGES_SPARSE) || !provide_signal_stack(runner))) {
        destroy(runner);
        return NULL;
    }
    lock_acquire(&runners.lock);
    list_append(&runners.all, &runner->in_all);
    lock_release(&runners.lock);
    return runner;
}

// A masked access is very slow when its idle lanes reach a page that is absent, or that the system
// has marked as unused. Idle lanes cure neither, and the mark can come back at any time.
static void touch_arena(char *arena, size_t size)
{
    for (size_t offset = 0; offset < size && offset < LEAST_ARENA_SIZE; offset += ARENA_MARGIN)
        arena[offset] = 0;
    arena[size - 1] = 0;
}

static bool provide_arena(struct runner *runner, uint64_t size)
{
    if (size > SIZE_MAX / 2)
        return false;
    size += 2 * ARENA_MARGIN;
    if (size > runner->arena.size || runner->arena.size - size > LARGEST_SPARE_ARENA) {
        pages_unmap(&runner->arena);
        runner->arena_used = 0;
        if (!pages_map(&runner->arena, size < LEAST_ARENA_SIZE ? LEAST_ARENA_SIZE : size,
                       size >= PAGES_HUGE_SIZE ? PAGES_HUGE : PAGES_SMALL))
            return false;
        runner->worker.arena = runner->arena.address + ARENA_MARGIN;
    }
    runner->arena_used = size > runner->arena_used ? size : runner->arena_used;
    touch_arena(runner->arena.address, size);
    return true;
}

// Local and private memory start with what earlier kernels left there.
static void clear_for(struct runner *runner, uint64_t owner)
{
    if (runner->owner != owner && runner->arena_used) {
        if (runner->arena_used <= LEAST_ARENA_SIZE || !pages_drop(&runner->arena))
            memset(runner->arena.address, 0, runner->arena_used);
        if (runner->stack.address)
            pages_drop(&runner->stack);
        runner->arena_used = 0;
    }
    runner->owner = owner;
}

// Running a job

bool runner_suits_host(uint64_t stack_bytes, uint64_t arena_size)
{
    return stack_bytes <= MOST_HOST_STACK && arena_size <= MOST_HOST_ARENA;
}

bool runner_may_run_here(uint64_t now)
{
    if (host_stack_room() < HOST_STACK_ROOM)
        return self.may_borrow = false;
    if (!self.may_borrow || now > self.looked_at_signals + SIGNALS_STAY) {
        self.may_borrow = !trap_enabled() || trap_works_here();
        self.looked_at_signals = now;
    }
    return self.may_borrow;
}

static void enter_code(struct runner *runner, const struct weft_group_box *box)
{
    const struct runner_job *job = runner->job;
    struct pages stack = runner->stack;
    char *top = stack.address ? stack.address + stack.size : NULL;
    if (!top)
        stack = (struct pages){.address = (char *)__builtin_frame_address(0) - HOST_STACK_ROOM,
                               .size = HOST_STACK_ROOM};
    runner->worker.stack_start = (uintptr_t)stack.address;
    runner->worker.stack_end = runner->worker.stack_start + stack.size;
    uint64_t float_mode = context_enter_float_mode(job->flushes_denormals);
    sanitizers_enter(&runner->sanitizers, &stack);
    bool escaped = context_call(job->launch, &runner->worker, box, job->run, top, &runner->way_out);
    sanitizers_leave(&runner->sanitizers, &stack, escaped);
    context_leave_float_mode(float_mode);
}

static const struct runner_error no_memory = {.end = RUNNER_NO_MEMORY};

static const struct runner_error *run_through(struct runner *runner, const struct runner_job *job,
                                              const struct weft_group_box *box)
{
    clear_for(runner, job->owner);
    if (!provide_arena(runner, job->arena_size))
        return &no_memory;
    if (runners.timeout) {
        start_watch();
        runner->deadline = job->command->times[COMMAND_TIME_STARTED] + runners.timeout;
    }
    own = runner;
    atomic_store_explicit(&runner->thread, pthread_self(), memory_order_relaxed);
    // Either this thread sees the command's failure, or the failing thread sees this store.
    atomic_store(&runner->command, job->command);
    runner->job = job;
    runner->in_libc = false;
    runner->host_faults = (struct host_faults){0};
    runner->error.end = reason_to_stop(runner);
    if (runner->error.end == RUNNER_RETURNED)
        enter_code(runner, box);
    atomic_store_explicit(&runner->command, NULL, memory_order_release);
    own = NULL;
    if (runner->error.end == RUNNER_RETURNED)
        return NULL;
    self.error = runner->error;
    return &self.error;
}

const struct runner_error *runner_run(const struct runner_job *job,
                                      const struct weft_group_box *box)
{
    if (!self.is_known && !prepare_thread())
        return &no_memory;
    if (!self.may_borrow || !job->suits_host) {
        self.kept = self.kept ?: create(true);
        return self.kept ? run_through(self.kept, job, box) : &no_memory;
    }
    struct runner *runner = take_from_shelf() ?: create(false);
    if (!runner)
        return &no_memory;
    self.has_borrowed = true;
    const struct runner_error *error = run_through(runner, job, box);
    put_on_shelf(runner);
    return error;
}
