// One variant of a kernel: gets it from the cache or the compiler, and loads it.
#pragma once

#include "backend/build/built_program.h"
#include "backend/code/code.h"
#include "backend/code/trial_votes.h"
#include "support/clock.h"

// What the launches of first-tier code have had in common. tiers.c owns it.
struct profile {
    _Atomic uint64_t nanoseconds; // since the last request for a variant
    _Atomic bool closed;          // a request is under way, or there will be no more
    atomic_flag busy;             // guards the rest
    uint32_t requests;
    uint32_t reluctance;        // each step doubles the run time that a request takes
    uint32_t launches;          // that `recent` covers
    struct weft_variant recent; // holds for each launch since the last request
    struct weft_variant always; // and this, for all that were seen
};

// Second-tier code against the same variant at another width. trials.c owns it.
struct trial {
    _Atomic uint64_t nanoseconds; // that the launches have taken
    _Atomic uint64_t due;         // when that starts the next race; 0 if none may start
    struct loaded *_Atomic rival;
    _Atomic bool is_racing, rival_leads;
    atomic_flag baton; // held for a timed piece; guards the tally
    struct tally tally;
};

struct loaded {
    struct code code;
    struct code_kernel *kernel;
    struct loaded *_Atomic next;
    void *library;
    int debug_descriptor; // of a file in memory that a debugger may want, or -1
    size_t size;          // of the shared object
    struct weft_variant variant;
    struct profile profile;
    uint32_t rival_width; // WEFT_RIVAL_WIDTH_SYMBOL
    struct trial trial;
};

static inline struct loaded *loaded_of(const struct code *code)
{
    return CONTAINER_OF(code, struct loaded, code);
}

// About what it takes to compile, in nanoseconds, going by the size of the code.
static inline uint64_t loaded_compile_cost(const struct loaded *loaded)
{
    return 10 * CLOCK_MILLISECOND + loaded->size * 2 * CLOCK_MICROSECOND;
}

enum loaded_effort {
    LOADED_IF_CACHED,
    LOADED_COMPILE,
    LOADED_COMPILE_IN_BACKGROUND, // still waits, but the compiler gives way to other work
};

// On failure, returns NULL and sets `error` to a message to free(), or to NULL.
struct loaded *loaded_create(struct code_kernel *kernel, const struct weft_variant *variant,
                             enum loaded_effort effort, char **error);

// Whether there is a cache, and it lacks this variant.
bool loaded_is_worth_preparing(const struct code_kernel *kernel,
                               const struct weft_variant *variant);

// Sees that the cache has this variant, and loads nothing.
void loaded_prepare(const struct code_kernel *kernel, const struct weft_variant *variant);

// Appends it to a list. If the list has gained the same variant meanwhile, frees it and returns
// that.
struct loaded *loaded_publish(struct loaded *_Atomic *list, struct loaded *loaded);

struct digest loaded_key(const struct code_kernel *kernel, const struct weft_variant *variant);

void loaded_free_all(struct loaded *list);
