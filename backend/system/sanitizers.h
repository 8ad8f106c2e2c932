// Tells ASan and TSan when a thread moves to a kernel's stack and back, and that an escape has
// dropped the frames there. In a build without them, all of this is empty.
#pragma once

#include "memory/pages.h"

#include <signal.h>
#include <stdbool.h>

// For a function that must not call into TSan.
#if defined(__SANITIZE_THREAD__)
#define SANITIZERS_UNSEEN __attribute__((disable_sanitizer_instrumentation))
#else
#define SANITIZERS_UNSEEN
#endif

// Around what the driver reads or writes in a kernel's stead. TSan sees none of a kernel's own
// accesses, and a race among them is the application's.
#if defined(__SANITIZE_THREAD__)
void AnnotateIgnoreWritesBegin(const char *file, int line); // NOLINT(readability-identifier-naming)
void AnnotateIgnoreWritesEnd(const char *file, int line);   // NOLINT(readability-identifier-naming)
#define SANITIZERS_LOOK_AWAY() AnnotateIgnoreWritesBegin(__FILE__, __LINE__) // from reads too
#define SANITIZERS_LOOK_BACK() AnnotateIgnoreWritesEnd(__FILE__, __LINE__)
#else
#define SANITIZERS_LOOK_AWAY() ((void)0)
#define SANITIZERS_LOOK_BACK() ((void)0)
#endif

// TSan takes every signal of a fault's kind to come from the code under way, and runs its handler
// even in the middle of TSan itself. This puts a filter, which must be unseen, in front of TSan.
// Returns what sigaction() from then on gives as the signal's handler.
typedef void sanitizers_handler(int number, siginfo_t *info, void *context);
sanitizers_handler *sanitizers_filter_signal(int number, sanitizers_handler *handler,
                                             bool (*is_dropped)(const siginfo_t *info));

// All zero before its first use.
struct sanitizers_state {
    void *caller; // ASan's fake stack, or TSan's fibre, to go back to
    void *kernel; // TSan's fibre for the kernel's stack
};

// A frame of their own would begin on one stack and end on the other.
#define SANITIZERS_INLINE __attribute__((always_inline)) static inline

#if defined(__SANITIZE_ADDRESS__)

#include <sanitizer/asan_interface.h>

// The switch stays open while the kernel runs, and ASan meanwhile knows both stacks.
SANITIZERS_INLINE void sanitizers_enter(struct sanitizers_state *state, const struct pages *stack)
{
    __sanitizer_start_switch_fiber(&state->caller, stack->address, stack->size);
}

SANITIZERS_INLINE void sanitizers_leave(struct sanitizers_state *state, const struct pages *stack,
                                        bool escaped)
{
    const void *bottom;
    size_t size;
    __sanitizer_finish_switch_fiber(state->caller, &bottom, &size);
    __sanitizer_start_switch_fiber(&state->caller, bottom, size);
    __sanitizer_finish_switch_fiber(state->caller, NULL, NULL);
    if (escaped)
        __asan_unpoison_memory_region(stack->address, stack->size);
}

SANITIZERS_INLINE void sanitizers_forget(struct sanitizers_state *state)
{
    (void)state;
}

#elif defined(__SANITIZE_THREAD__)

#include <sanitizer/tsan_interface.h>

SANITIZERS_INLINE void sanitizers_enter(struct sanitizers_state *state, const struct pages *stack)
{
    (void)stack;
    if (!state->kernel)
        state->kernel = __tsan_create_fiber(0);
    state->caller = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(state->kernel, 0);
}

SANITIZERS_INLINE void sanitizers_forget(struct sanitizers_state *state)
{
    if (state->kernel)
        __tsan_destroy_fiber(state->kernel);
    state->kernel = NULL;
}

SANITIZERS_INLINE void sanitizers_leave(struct sanitizers_state *state, const struct pages *stack,
                                        bool escaped)
{
    (void)stack;
    __tsan_switch_to_fiber(state->caller, 0);
    if (escaped)
        sanitizers_forget(state);
}

#else

SANITIZERS_INLINE void sanitizers_enter(struct sanitizers_state *state, const struct pages *stack)
{
    (void)state, (void)stack;
}

SANITIZERS_INLINE void sanitizers_leave(struct sanitizers_state *state, const struct pages *stack,
                                        bool escaped)
{
    (void)state, (void)stack, (void)escaped;
}

SANITIZERS_INLINE void sanitizers_forget(struct sanitizers_state *state)
{
    (void)state;
}

#endif
