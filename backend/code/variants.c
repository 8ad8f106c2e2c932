#include "backend/code/variants.h"

#include "backend/system/machine.h"
#include "compiler/abi/image.h"
#include "support/divide.h"
#include "support/settings.h"

#include <string.h>

#define SMALL_INDEX ((UINT64_C(1) << 31) - (1 << 16))
#define ALIGNMENT 64

static const struct weft_buffer_argument *buffer_of(const struct weft_argument_info *argument,
                                                    const struct weft_launch *launch)
{
    if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
        return NULL;
    return (const void *)((const char *)launch->arguments + argument->offset);
}

// The bytes that a kernel may reach through an argument.
struct extent {
    uintptr_t first;
    uint64_t size; // 0 for an argument that is null or no memory, and UINT64_MAX when unknown
};

static struct extent extent_of(const struct weft_argument_info *argument,
                               const struct weft_launch *launch)
{
    if (argument->kind == WEFT_ARGUMENT_IMAGE) {
        const struct weft_image_argument *image =
            (const void *)((const char *)launch->arguments + argument->offset);
        return (struct extent){(uintptr_t)image->address, image->size};
    }
    const struct weft_buffer_argument *buffer = buffer_of(argument, launch);
    if (!buffer || !buffer->address)
        return (struct extent){0};
    if (buffer->size == UINT64_MAX)
        return (struct extent){0, UINT64_MAX};
    return (struct extent){(uintptr_t)buffer->address - buffer->before,
                           buffer->before + buffer->size};
}

static bool overlaps_another(const struct weft_kernel_info *kernel, uint32_t index,
                             const struct weft_launch *launch)
{
    struct extent own = extent_of(&kernel->arguments[index], launch);
    for (uint32_t i = 0; own.size && i < kernel->argument_count; i++) {
        struct extent other = extent_of(&kernel->arguments[i], launch);
        if (i != index && other.first < own.first + own.size &&
            own.first < other.first + other.size)
            return true;
    }
    return false;
}

uint32_t variants_shape(const struct weft_kernel_info *kernel, const struct weft_launch *launch)
{
    bool sized = launch->global_size[0] != 0;
    bool small = sized && !launch->reaches_large_object;
    bool zero_offset = true;
    bool uniform = true; // as is a range whose size comes later, in whole groups
    for (int i = 0; i < 3; i++) {
        uint64_t size = launch->global_size[i];
        uint64_t offset = launch->global_offset[i];
        uint64_t local = launch->local_size[i];
        small &= size < SMALL_INDEX && offset < SMALL_INDEX - size;
        zero_offset &= offset == 0;
        uniform &= !sized || divide_down(size, local) * local == size;
    }
    bool disjoint = !kernel->uses_stored_pointers;
    bool at_start = true;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        uint64_t size = extent_of(argument, launch).size;
        const struct weft_buffer_argument *buffer = buffer_of(argument, launch);
        small &= size < WEFT_SMALL_BYTES;
        at_start &= !buffer || (!buffer->before && buffer->size != UINT64_MAX);
        // A pointer into no allocation may be to a variable, whose address a kernel gave away.
        disjoint &= size != UINT64_MAX || !kernel->uses_variables;
        if (disjoint && (argument->access & WEFT_ACCESS_WRITE))
            disjoint = !overlaps_another(kernel, i, launch);
    }
    return (small ? WEFT_ASSUME_SMALL : 0) | (zero_offset ? WEFT_ASSUME_ZERO_OFFSET : 0) |
           (uniform ? WEFT_ASSUME_UNIFORM_GROUPS : 0) | (disjoint ? WEFT_ASSUME_DISJOINT : 0) |
           (at_start ? WEFT_ASSUME_AT_START : 0);
}

uint32_t variants_placement(const struct weft_kernel_info *kernel, const struct weft_launch *launch)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_buffer_argument *buffer = buffer_of(&kernel->arguments[i], launch);
        if (buffer && (uintptr_t)buffer->address % ALIGNMENT)
            return 0;
    }
    return WEFT_ASSUME_ALIGNED;
}

static uint64_t bits_at(const struct weft_launch *launch, uint32_t offset, uint32_t size)
{
    const char *value = (const char *)launch->arguments + offset;
    if (size == sizeof(uint32_t)) { // nearly all are, and a fixed size needs no call
        uint32_t word;
        memcpy(&word, value, sizeof word);
        return word;
    }
    uint64_t bits = 0;
    memcpy(&bits, value, size);
    return bits;
}

static bool value_holds(const struct weft_known_value *known, const struct weft_launch *launch)
{
    return bits_at(launch, known->offset, known->size) == known->bits;
}

static bool size_holds(const uint32_t known[3], const uint64_t actual[3])
{
    return !known[0] || (known[0] == actual[0] && known[1] == actual[1] && known[2] == actual[2]);
}

bool variants_hold(const struct weft_variant *variant, uint32_t assumptions,
                   const struct weft_launch *launch)
{
    if ((variant->assumptions & ~assumptions) ||
        !size_holds(variant->local_size, launch->local_size) ||
        !size_holds(variant->global_size, launch->global_size))
        return false;
    for (uint32_t i = 0; i < variant->known_count; i++)
        if (!value_holds(&variant->known[i], launch))
            return false;
    return true;
}

// A row of one-item groups is usually the application's own division of work among the cores, and
// lanes can only take what one thread gets.
static uint32_t extent_hint(const struct weft_launch *launch, int dimension)
{
    const uint64_t *size = launch->global_size;
    bool is_shared_out = launch->local_size[0] == 1 && size[1] == 1 && size[2] == 1;
    return weft_extent_hint(is_shared_out ? divide_down(size[dimension], machine_worker_count())
                                          : size[dimension]);
}

bool variants_suit(const struct weft_variant *variant, const struct weft_launch *launch)
{
    return !variant->extent_hint[0] ||
           (variant->extent_hint[0] == extent_hint(launch, 0) &&
            variant->extent_hint[1] == weft_extent_hint(launch->global_size[1]) &&
            variant->extent_hint[2] == weft_extent_hint(launch->global_size[2]));
}

void variants_general(const struct built_kernel *kernel, uint32_t assumptions,
                      struct weft_variant *variant)
{
    *variant = (struct weft_variant){.assumptions = assumptions,
                                     .bounds = kernel->program->bounds,
                                     .width = kernel->program->width,
                                     .plan = kernel->program->plan,
                                     .skipped = kernel->program->skipped,
                                     .checks = settings_check(),
                                     .verify = kernel->program->verify};
}

static void add_known(struct weft_variant *variant, const struct weft_launch *launch,
                      uint32_t offset, uint32_t size)
{
    if (variant->known_count < WEFT_MAX_KNOWN_VALUES)
        variant->known[variant->known_count++] =
            (struct weft_known_value){offset, size, bits_at(launch, offset, size)};
}

static void set_size(uint32_t known[3], const uint64_t actual[3])
{
    for (int i = 0; i < 3; i++)
        known[i] = (uint32_t)actual[i];
}

void variants_add_formats(const struct weft_kernel_info *info, const struct weft_launch *launch,
                          struct weft_variant *variant)
{
    for (uint32_t i = 0; i < info->argument_count; i++) {
        uint32_t offset = info->arguments[i].offset;
        if (info->arguments[i].kind == WEFT_ARGUMENT_SAMPLER) {
            add_known(variant, launch, offset, sizeof(uint32_t));
        } else if (info->arguments[i].kind == WEFT_ARGUMENT_IMAGE) {
            add_known(variant, launch, offset + offsetof(struct weft_image_argument, format),
                      sizeof(uint32_t));
        }
    }
}

void variants_first_tier(const struct built_kernel *kernel, const struct weft_launch *launch,
                         struct weft_variant *variant)
{
    const struct weft_kernel_info *info = &kernel->info;
    variants_general(kernel, variants_shape(info, launch), variant);
    if (info->uses_groups && (variant->assumptions & WEFT_ASSUME_UNIFORM_GROUPS))
        set_size(variant->local_size, launch->local_size);
    // Groups of one column share vectors if there are enough of them.
    if (variant->local_size[0] <= 1)
        for (int i = 0; launch->global_size[0] && i < 3; i++)
            variant->extent_hint[i] = extent_hint(launch, i);
    variants_add_formats(info, launch, variant);
}

void variants_second_tier(const struct built_kernel *kernel, const struct weft_launch *launch,
                          struct weft_variant *variant)
{
    const struct weft_kernel_info *info = &kernel->info;
    variants_first_tier(kernel, launch, variant);
    variant->assumptions |= variants_placement(info, launch);
    variant->cache_kibibytes =
        launch->keeps_output_cached ? 0 : (uint32_t)(machine_cache_size() >> 10);
    if (variant->assumptions & WEFT_ASSUME_SMALL)
        set_size(variant->global_size, launch->global_size);
    for (uint32_t i = 0; i < info->argument_count; i++)
        if (info->arguments[i].is_integer)
            add_known(variant, launch, info->arguments[i].offset, info->arguments[i].size);
}

void variants_narrow(struct weft_variant *variant, uint32_t assumptions,
                     const struct weft_launch *launch)
{
    variant->assumptions &= assumptions;
    if (!(assumptions & WEFT_ASSUME_UNIFORM_GROUPS) ||
        !size_holds(variant->local_size, launch->local_size))
        memset(variant->local_size, 0, sizeof variant->local_size);
    if (!size_holds(variant->global_size, launch->global_size))
        memset(variant->global_size, 0, sizeof variant->global_size);
    if (!variants_suit(variant, launch))
        memset(variant->extent_hint, 0, sizeof variant->extent_hint);
    if (launch->keeps_output_cached)
        variant->cache_kibibytes = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < variant->known_count; i++)
        if (value_holds(&variant->known[i], launch))
            variant->known[kept++] = variant->known[i];
    while (variant->known_count > kept)
        variant->known[--variant->known_count] = (struct weft_known_value){0};
}

bool variants_is_valid(const struct weft_variant *variant, const struct weft_kernel_info *kernel)
{
    if (variant->known_count > WEFT_MAX_KNOWN_VALUES || variant->doubt > WEFT_MAX_DOUBT ||
        variant->tracks || variant->plan >= WEFT_PLAN_COUNT)
        return false;
    for (uint32_t i = 0; i < variant->known_count; i++)
        if (variant->known[i].size > sizeof(uint64_t) ||
            (uint64_t)variant->known[i].offset + variant->known[i].size >
                kernel->argument_block_size)
            return false;
    return true;
}
