// Which object each pointer of the item function leads into, and how far.
#pragma once

#include "compiler/kernel/check_calls.h"

struct origins {
    const struct kernel *kernel;
    struct map by_pointer, objects; // to struct origin, and from a root to its object
    struct list pointers;
    struct list candidates; // the roots that a pointer from memory may lead into
    bool has_candidates;
    const struct bounds_object *null, *unchecked;
};

struct origin {
    const struct bounds_object *object; // unless it is chosen at run time
    bool is_chosen;
    bool is_looked_up; // it may come from memory or from an integer
    unsigned shift;    // its offset is a multiple of 1 << shift
    // Set by origins_build(). The last two are set only where the object is chosen.
    LLVMValueRef index, number, size;
};

struct origins *origins_find(const struct kernel *kernel, const struct list *addresses);

// For one of those addresses.
const struct origin *origins_of(const struct origins *origins, LLVMValueRef pointer);
// Also builds its values, beside the pointer's definition. This moves the builder.
const struct origin *origins_build(struct origins *origins, LLVMValueRef pointer);

// Whether these bytes lie within any object whose address the kernel may have stored.
LLVMValueRef origins_build_is_inside_any(struct origins *origins, LLVMValueRef pointer,
                                         LLVMValueRef bytes);
