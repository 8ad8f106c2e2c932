// The first tier: the code that a launch gets at once.
#include "backend/code/precompile.h"
#include "backend/code/tiers.h"
#include "backend/code/variants.h"
#include "support/lock.h"

#include <assert.h>

// After this many, a kernel gets no more variants but general ones.
#define MOST_TAILORED 4
// Image functions are several times slower without their formats, so those are kept for longer.
#define MOST_WITH_FORMATS 16
#define TINY_ITEMS 1024

static const struct code *add_variant(struct built_kernel *kernel,
                                      const struct weft_variant *variant, char **error)
{
    struct code_object *made = code_object_create(kernel, variant, CODE_OBJECT_COMPILE, error);
    if (!made)
        return NULL;
    tiers_adopt(made);
    return &code_object_publish(&kernel->first_tier, made)->code;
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
    return add_variant(kernel, &variant, error);
}

// A launch so small runs on a variant whose lanes do not suit it, rather than wait for a compile.
static bool is_tiny(const struct weft_launch *launch)
{
    uint64_t items = launch->global_size[0] * launch->global_size[1] * launch->global_size[2];
    return items && items <= TINY_ITEMS;
}

const struct code *code_select(struct built_kernel *kernel, const struct weft_launch *launch,
                               char **error)
{
    uint32_t shape = variants_shape(&kernel->info, launch);
    const struct code_object *usable = NULL;
    unsigned count = 0;
    for (const struct code_object *object = kernel->first_tier; object;
         object = object->next, count++) {
        if (!variants_hold(&object->variant, shape, launch) ||
            !(variants_suit(&object->variant, launch) || is_tiny(launch)))
            continue;
        if (object->variant.assumptions == shape)
            return &object->code;
        usable = usable ? usable : object;
    }
    if (usable && count >= MOST_TAILORED)
        return &usable->code;
    return select_slowly(kernel, launch, count, error);
}
