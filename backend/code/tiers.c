#include "backend/code/tiers.h"

#include "backend/build/background.h"
#include "backend/build/cache.h"
#include "backend/code/launch_copy.h"
#include "backend/code/trials.h"
#include "backend/code/variants.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/settings.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_VARIANTS 12 // for each kernel
// For each first-tier variant. The first requests follow the latest launches, in case the
// application has phases. The later ones keep only what has never changed.
#define MOST_REQUESTS 4
#define RECENT_REQUESTS 2

// A cache entry, under the key of first-tier code, lists the newest variants that were asked for.
#define HINTS_SUFFIX ".hints"
#define MOST_HINTS 4
// Each hint doubles the run time after which a later process asks for another variant, so that a
// second run of the same work starts no compiler. A hint whose code is missing counts for more,
// since its process ended before the compiler did.
#define UNFINISHED_BACKOFF 3
#define MOST_INHERITED_BACKOFF 4

static enum tiers_mode mode;

static void read_setting(void)
{
    mode = (enum tiers_mode)settings_integer("WEFT_TIER", TIERS_FIRST, TIERS_SECOND, TIERS_BOTH);
}

enum tiers_mode tiers_mode(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return mode;
}

static uint32_t assumptions_of(const struct built_kernel *kernel, const struct weft_launch *launch)
{
    return variants_shape(&kernel->info, launch) | variants_placement(&kernel->info, launch);
}

static bool is_full(const struct built_kernel *kernel)
{
    unsigned count = 0;
    for (const struct code_object *object = kernel->second_tier; object; object = object->next)
        count++;
    return count >= MOST_VARIANTS;
}

static struct code_object *add_variant(struct built_kernel *kernel,
                                       const struct weft_variant *variant,
                                       const struct weft_launch *launch,
                                       enum code_object_effort effort, char **error)
{
    assert(variants_is_valid(variant, &kernel->info));
    struct code_object *object = code_object_create(kernel, variant, launch, effort, error);
    if (!object)
        return NULL;
    if (tiers_mode() == TIERS_BOTH)
        trials_adopt(object, effort == CODE_OBJECT_IF_CACHED);
    object = code_object_publish(&kernel->second_tier, object);
    log_note("specialised kernel %s on %u values%s%s", kernel->info.name, variant->known_count,
             variant->global_size[0] ? ", its global size" : "",
             variant->assumptions & WEFT_ASSUME_DISJOINT ? ", disjoint buffers" : "");
    return object;
}

static size_t read_hints(const struct code_object *first, struct weft_variant hints[MOST_HINTS])
{
    struct wire_writer entry = {0};
    size_t count = 0;
    if (cache_read(code_object_key(first->kernel, &first->variant), HINTS_SUFFIX, &entry)) {
        struct wire_reader reader = {.rest = wire_written(&entry)};
        while (count < MOST_HINTS && reader.rest.size >= sizeof *hints) {
            wire_get_raw(&reader, &hints[count], sizeof *hints);
            count += variants_is_valid(&hints[count], &first->kernel->info);
        }
    }
    free(entry.data);
    return count;
}

static void write_hint(const struct code_object *first, const struct weft_variant *variant)
{
    struct weft_variant hints[MOST_HINTS + 1] = {*variant};
    size_t found = read_hints(first, hints + 1);
    size_t count = 1;
    for (size_t i = 1; i <= found && count < MOST_HINTS; i++)
        if (memcmp(&hints[i], variant, sizeof *variant) != 0)
            hints[count++] = hints[i];
    cache_write(code_object_key(first->kernel, &first->variant), HINTS_SUFFIX,
                (struct bytes){(const char *)hints, count * sizeof *hints});
}

// Raises the variant's doubt until the launch fits. `first` gets a hint of each variant, unless it
// is NULL.
static struct code_object *first_that_fits(struct built_kernel *kernel,
                                           struct weft_variant *variant,
                                           const struct weft_launch *launch,
                                           const struct code_object *first, char **error)
{
    *error = NULL;
    for (; variant->doubt <= WEFT_MAX_DOUBT; variant->doubt++) {
        struct code_object *object = code_object_find(kernel->second_tier, variant);
        if (!object && is_full(kernel))
            break;
        if (first)
            write_hint(first, variant);
        if (!object)
            object =
                add_variant(kernel, variant, launch,
                            first ? CODE_OBJECT_COMPILE_IN_BACKGROUND : CODE_OBJECT_COMPILE, error);
        enum fit_answer answer = object ? code_object_fit(object, launch) : FIT_NO_MEMORY;
        if (answer != FIT_NO)
            return answer == FIT_YES ? object : NULL;
    }
    return NULL;
}

// ---- Choosing

static unsigned knowledge(const struct weft_variant *variant)
{
    return (unsigned)__builtin_popcount(variant->assumptions) + variant->known_count +
           (variant->local_size[0] != 0) + (variant->global_size[0] != 0);
}

// Code that was made for a launch that strays would slow down one that does not.
static bool is_better(const struct code_object *object, const struct code_object *best)
{
    if (object->variant.doubt > best->variant.doubt &&
        object->fit.claim_count < best->fit.claim_count)
        return false;
    unsigned own = knowledge(&object->variant), other = knowledge(&best->variant);
    if (own != other)
        return own > other;
    return object->variant.doubt != best->variant.doubt
               ? object->variant.doubt < best->variant.doubt
               : object->variant.cache_kibibytes > best->variant.cache_kibibytes;
}

// Code that streams its output past the caches would undo a chain. Code that was made for a chain
// serves other launches only while they cannot have their own.
static bool suits_output(const struct code_object *object, const struct code_object *first,
                         const struct weft_launch *launch)
{
    return launch->keeps_output_cached ? !object->variant.cache_kibibytes
                                       : object->variant.cache_kibibytes || first->profile.closed;
}

const struct code *code_fastest(const struct code *selected, const struct weft_launch *launch)
{
    const struct code_object *best = code_object_of(selected);
    assert(variants_hold(&best->variant, assumptions_of(best->kernel, launch), launch));
    struct code_object *object = best->kernel->second_tier;
    if (!object)
        return selected;
    uint32_t assumptions = assumptions_of(best->kernel, launch);
    for (; object; object = object->next)
        if (variants_hold(&object->variant, assumptions, launch) &&
            variants_suit(&object->variant, launch) &&
            suits_output(object, code_object_of(selected), launch) && is_better(object, best) &&
            code_object_fit(object, launch) == FIT_YES)
            best = object;
    return &trials_leader(best, launch)->code;
}

const struct code *tiers_force(struct built_kernel *kernel, const struct weft_launch *launch,
                               char **error)
{
    struct weft_variant variant;
    variants_second_tier(kernel, launch, &variant);
    struct code_object *object = first_that_fits(kernel, &variant, launch, NULL, error);
    return object ? &object->code : NULL;
}

// ---- What earlier processes made

void tiers_adopt(struct code_object *first)
{
    if (tiers_mode() != TIERS_BOTH || first->kernel->program->debug)
        return;
    struct weft_variant hints[MOST_HINTS];
    size_t count = read_hints(first, hints);
    uint32_t backoff = 0;
    for (size_t i = 0; i < count && !is_full(first->kernel); i++) {
        char *error;
        bool found = add_variant(first->kernel, &hints[i], NULL, CODE_OBJECT_IF_CACHED, &error);
        backoff += found ? 1 : UNFINISHED_BACKOFF;
        free(error);
    }
    first->profile.backoff = MIN(backoff, MOST_INHERITED_BACKOFF);
    first->profile.closed = false;
}

// ---- Profiling

struct request {
    struct background_job job;
    struct code_object *first;
    struct weft_variant variant;
    struct weft_launch *launch; // a copy of the one that asked
};

static void fulfil(struct background_job *job)
{
    struct request *request = CONTAINER_OF(job, struct request, job);
    struct built_kernel *kernel = request->first->kernel;
    char *error = NULL;
    if (kernel->program->references > 1 &&
        first_that_fits(kernel, &request->variant, request->launch, request->first, &error)) {
        request->first->profile.nanoseconds = 0;
        request->first->profile.closed = false;
    } else if (error) {
        log_note("cannot specialise kernel %s: %s", kernel->info.name, error);
    }
    free(error);
    built_program_release(kernel->program);
    free(request->launch);
    free(request);
}

// Leaves the profile closed unless a variant comes of it.
static void request_variant(struct code_object *first, const struct weft_launch *launch)
{
    struct profile *profile = &first->profile;
    assert(!profile->closed && profile->launches > 0);
    profile->closed = true;
    profile->launches = 0;
    profile->backoff++;
    const struct weft_variant *variant =
        profile->requests < RECENT_REQUESTS ? &profile->recent : &profile->always;
    if (profile->requests++ >= MOST_REQUESTS || is_full(first->kernel) ||
        knowledge(variant) <= knowledge(&first->variant))
        return;
    struct request *request = malloc(sizeof *request);
    struct weft_launch *copy = launch_copy_create(&first->kernel->info, launch, 0);
    if (request && copy) {
        *request = (struct request){{.run = fulfil}, first, *variant, copy};
        request->variant.doubt = first->variant.doubt;
        code_retain(&first->code);
        if (background_submit(&request->job))
            return;
        code_release(&first->code);
    }
    free(copy);
    free(request);
}

static void observe(struct code_object *first, const struct weft_launch *launch)
{
    struct profile *profile = &first->profile;
    uint32_t assumptions = assumptions_of(first->kernel, launch);
    if (profile->launches++)
        variants_narrow(&profile->recent, assumptions, launch);
    else
        variants_second_tier(first->kernel, launch, &profile->recent);
    if (profile->requests)
        variants_narrow(&profile->always, assumptions, launch);
    else
        profile->always = profile->recent;
    assert(variants_hold(&profile->recent, assumptions, launch));
    assert(variants_hold(&profile->always, assumptions, launch));
}

void code_account(const struct code *code, const struct weft_launch *launch, uint64_t nanoseconds)
{
    struct code_object *first = code_object_of(code);
    struct profile *profile = &first->profile;
    if (atomic_load_explicit(&profile->closed, memory_order_relaxed)) {
        trials_account(first, launch, nanoseconds);
        return;
    }
    // A launch that races with another may go uncounted.
    uint64_t total =
        atomic_load_explicit(&profile->nanoseconds, memory_order_relaxed) + nanoseconds;
    atomic_store_explicit(&profile->nanoseconds, total, memory_order_relaxed);
    uint64_t cost = code_object_compile_cost(first);
    if (total < cost / 4 || atomic_flag_test_and_set_explicit(&profile->busy, memory_order_acquire))
        return;
    if (!profile->closed) {
        observe(first, launch);
        // One launch says nothing of what changes, so it must be much longer to justify a compile.
        if (total >= (profile->launches > 1 ? cost : 8 * cost) << profile->backoff)
            request_variant(first, launch);
    }
    atomic_flag_clear_explicit(&profile->busy, memory_order_release);
}
