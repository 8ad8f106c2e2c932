// One variant of a kernel: gets it from the cache or the compiler, and loads it.
#pragma once

#include "backend/build/built_program.h"
#include "backend/code/code.h"
#include "backend/code/fit.h"
#include "backend/code/trial_votes.h"
#include "support/clock.h"

// What the launches of first-tier code have had in common. tiers.c owns it.
struct profile {
    _Atomic uint64_t nanoseconds; // since the last request for a variant
    _Atomic bool closed;          // a request is under way, or there will be no more
    atomic_flag busy;             // guards the rest
    uint32_t requests;
    uint32_t backoff;           // the run time before the next request is doubled this often
    uint32_t launches;          // that `recent` covers
    struct weft_variant recent; // holds for each launch since the last request
    struct weft_variant always; // and this, for all that were seen
};

// Second-tier code against the same variant under other plans. trials.c owns it.
struct trial {
    struct code_object *incumbent; // in a rival, which uses nothing else of this
    uint32_t rivals;               // WEFT_RIVALS_SYMBOL
    struct code_object *_Atomic plans[WEFT_PLAN_COUNT];
    _Atomic uint32_t leader, challenger; // plans, and the same while no round runs
    _Atomic uint64_t nanoseconds;        // that the launches have taken
    _Atomic uint64_t due;                // the `nanoseconds` at which the search goes on, or 0

    // These belong to whoever has set `due` to 0, and then to the round that it starts.
    uint32_t untried;
    uint64_t next_compile; // the `nanoseconds` before which no rival is compiled
    bool has_news;         // that the cache lacks

    atomic_flag busy; // held for a timed chunk; guards the votes
    struct trial_votes votes;
};

struct code_object {
    struct code code;
    struct built_kernel *kernel;
    struct code_object *_Atomic next;
    struct library *library;
    size_t size; // of the shared object
    struct weft_variant variant;
    struct fit fit;
    struct profile profile;
    struct trial trial;
};

static inline struct code_object *code_object_of(const struct code *code)
{
    return CONTAINER_OF(code, struct code_object, code);
}

// A launch whose size is not known yet is tested once it is.
static inline enum fit_answer code_object_fit(struct code_object *object,
                                              const struct weft_launch *launch)
{
    return launch->global_size[0] ? fit_test(&object->fit, launch) : FIT_YES;
}

// About what it takes to compile, in nanoseconds, going by the size of the code.
static inline uint64_t code_object_compile_cost(const struct code_object *object)
{
    return 10 * CLOCK_MILLISECOND + object->size * 2 * CLOCK_MICROSECOND;
}

enum code_object_effort {
    CODE_OBJECT_IF_CACHED,
    CODE_OBJECT_COMPILE,
    CODE_OBJECT_COMPILE_IN_BACKGROUND, // still waits, but the compiler gives way to other work
};

// New code is made to fit `launch`, which may be NULL, but code from the cache need not fit it. On
// failure, returns NULL and sets `error` to a message to free(), or to NULL.
struct code_object *code_object_create(struct built_kernel *kernel,
                                       const struct weft_variant *variant,
                                       const struct weft_launch *launch,
                                       enum code_object_effort effort, char **error);

// Whether there is a cache, and it lacks this variant.
bool code_object_is_worth_preparing(const struct built_kernel *kernel,
                                    const struct weft_variant *variant);

// Sees that the cache has this variant, and loads nothing.
void code_object_prepare(const struct built_kernel *kernel, const struct weft_variant *variant);

struct code_object *code_object_find(struct code_object *list, const struct weft_variant *variant);

// Appends it to a list. If the list has gained the same variant meanwhile, frees it and returns
// that.
struct code_object *code_object_publish(struct code_object *_Atomic *list,
                                        struct code_object *object);

struct digest code_object_key(const struct built_kernel *kernel,
                              const struct weft_variant *variant);

void code_object_free_all(struct code_object *list);
