// The variables and arguments that unset values come from, and their table for the driver.
#pragma once

#include "compiler/kernel/kernel.h"

// An origin is known by its number, which is never one of these.
#define ORIGIN_NONE 0U        // of a value that is always set
#define ORIGIN_ANY UINT32_MAX // of one that may come from several, as the running kernel finds

struct unset_origins {
    const struct kernel *kernel;
    struct list all;
    struct map by_key;
};

// `root` is a source, a local variable or a parameter of the item function or of a copy of it.
unsigned unset_origin_of(struct unset_origins *origins, LLVMValueRef root);

// Of a value that comes from either.
static inline unsigned unset_origin_join(unsigned left, unsigned right)
{
    if (left == ORIGIN_NONE || right == ORIGIN_NONE)
        return left | right;
    return left == right ? left : ORIGIN_ANY;
}

// As memory keeps it. A later origin is taken for an unknown one.
static inline uint8_t unset_origin_byte(unsigned origin)
{
    return origin <= UINT8_MAX ? (uint8_t)origin : 0;
}

// A struct weft_unset_origins.
LLVMValueRef unset_origins_build_table(const struct unset_origins *origins);
