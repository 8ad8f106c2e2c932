// What is true of a launch, in the terms of compiler/abi/variant.h.
#pragma once

#include "backend/build/built_program.h"

// SMALL, ZERO_OFFSET, UNIFORM_GROUPS, DISJOINT and AT_START, where they hold.
uint32_t variants_shape(const struct weft_kernel_info *kernel, const struct weft_launch *launch);

// ALIGNED, where it holds.
uint32_t variants_placement(const struct weft_kernel_info *kernel,
                            const struct weft_launch *launch);

// Whether code for `variant` is right for a launch of which `assumptions` are true.
bool variants_hold(const struct weft_variant *variant, uint32_t assumptions,
                   const struct weft_launch *launch);

// Whether the variant's lanes were chosen for a range of this launch's proportions, or for any.
bool variants_suit(const struct weft_variant *variant, const struct weft_launch *launch);

// Assumes this much and no more.
void variants_general(const struct built_kernel *kernel, uint32_t assumptions,
                      struct weft_variant *variant);

// Adds the formats of the launch's images, and its samplers.
void variants_add_formats(const struct weft_kernel_info *info, const struct weft_launch *launch,
                          struct weft_variant *variant);

// The shape, the local size if it matters, image formats and samplers.
void variants_first_tier(const struct built_kernel *kernel, const struct weft_launch *launch,
                         struct weft_variant *variant);

// Also the placement, the global size and the integer arguments.
void variants_second_tier(const struct built_kernel *kernel, const struct weft_launch *launch,
                          struct weft_variant *variant);

// Drops from `variant` whatever is not true of this launch.
void variants_narrow(struct weft_variant *variant, uint32_t assumptions,
                     const struct weft_launch *launch);

// Whether a variant from the disk stays within the kernel's arguments.
bool variants_is_valid(const struct weft_variant *variant, const struct weft_kernel_info *kernel);
