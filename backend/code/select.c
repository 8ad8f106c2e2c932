// The first tier: the code that a launch gets at once.
#include "backend/code/precompile.h"
#include "backend/code/tiers.h"
#include "backend/code/variants.h"
#include "support/lock.h"

#include <assert.h>
#include <string.h>

// After this many, a kernel gets no more variants but general ones.
#define MOST_TAILORED 4
// Image functions are several times slower without their formats, so those are kept for longer.
#define MOST_WITH_FORMATS 16
#define TINY_ITEMS 1024

static struct code_object *find_or_add(struct built_kernel *kernel,
                                       const struct weft_variant *variant,
                                       const struct weft_launch *launch, char **error)
{
    struct code_object *object = code_object_find(kernel->first_tier, variant);
    if (object)
        return object;
    assert(!lock_held); // it may wait for the compiler
    object = code_object_create(kernel, variant, launch, CODE_OBJECT_COMPILE, error);
    if (!object)
        return NULL;
    tiers_adopt(object);
    return code_object_publish(&kernel->first_tier, object);
}

// Raises the variant's doubt until the launch fits. No limit on variants applies to that.
static const struct code *first_that_fits(struct built_kernel *kernel, struct weft_variant *variant,
                                          const struct weft_launch *launch, char **error)
{
    *error = NULL;
    for (; variant->doubt <= WEFT_MAX_DOUBT; variant->doubt++) {
        struct code_object *object = find_or_add(kernel, variant, launch, error);
        enum fit_answer answer = object ? code_object_fit(object, launch) : FIT_NO_MEMORY;
        if (answer != FIT_NO)
            return answer == FIT_YES ? &object->code : NULL;
    }
    *error = strdup("the launch fits none of its footprints, which is a fault of Weft's");
    return NULL;
}

__attribute__((cold, noinline)) static const struct code *
select_slowly(struct built_kernel *kernel, const struct weft_launch *launch, unsigned count,
              char **error)
{
    assert(!lock_held); // it may wait for the compiler
    precompile_launched(kernel);
    if (tiers_mode() == TIERS_SECOND) {
        const struct code *forced = tiers_force(kernel, launch, error);
        if (forced || *error)
            return forced;
    }
    struct weft_variant variant;
    variants_first_tier(kernel, launch, &variant);
    if (count >= MOST_TAILORED) {
        variants_general(kernel, variant.assumptions & WEFT_ASSUME_SMALL, &variant);
        if (count < MOST_WITH_FORMATS)
            variants_add_formats(&kernel->info, launch, &variant);
    }
    assert(variants_hold(&variant, variants_shape(&kernel->info, launch), launch));
    return first_that_fits(kernel, &variant, launch, error);
}

// A launch so small runs on a variant whose lanes do not suit it, rather than wait for a compile.
static bool is_tiny(const struct weft_launch *launch)
{
    uint64_t items = launch->global_size[0] * launch->global_size[1] * launch->global_size[2];
    return items && items <= TINY_ITEMS;
}

static bool can_run(struct code_object *object, uint32_t shape, const struct weft_launch *launch)
{
    return variants_hold(&object->variant, shape, launch) &&
           (variants_suit(&object->variant, launch) || is_tiny(launch)) &&
           code_object_fit(object, launch) == FIT_YES;
}

const struct code *code_select(struct built_kernel *kernel, const struct weft_launch *launch,
                               char **error)
{
    uint32_t shape = variants_shape(&kernel->info, launch);
    unsigned count = 0;
    for (struct code_object *object = kernel->first_tier; object; object = object->next) {
        if (object->variant.assumptions == shape && can_run(object, shape, launch))
            return &object->code;
        count += !object->variant.doubt;
    }
    if (count >= MOST_TAILORED)
        for (struct code_object *object = kernel->first_tier; object; object = object->next)
            if (object->variant.assumptions != shape && can_run(object, shape, launch))
                return &object->code;
    return select_slowly(kernel, launch, count, error);
}

const struct code *code_refit(const struct code *selected, const struct weft_launch *launch,
                              char **error)
{
    struct code_object *object = code_object_of(selected);
    if (code_object_fit(object, launch) == FIT_YES)
        return selected;
    struct weft_variant variant = object->variant;
    return first_that_fits(object->kernel, &variant, launch, error);
}

// It relies on nothing of the launch but the formats of its images, so one compile serves nearly
// all.
const struct code *code_tracking(const struct code *selected, const struct weft_launch *launch,
                                 char **error)
{
    struct built_kernel *kernel = code_object_of(selected)->kernel;
    struct weft_variant variant;
    variants_general(kernel, 0, &variant);
    variants_add_formats(&kernel->info, launch, &variant);
    variant.width = 1;
    variant.doubt = WEFT_MAX_DOUBT;
    variant.tracks = true;
    struct code_object *object = code_object_find(kernel->tracking, &variant);
    if (object)
        return &object->code;
    object = code_object_create(kernel, &variant, NULL, CODE_OBJECT_COMPILE, error);
    return object ? &code_object_publish(&kernel->tracking, object)->code : NULL;
}
