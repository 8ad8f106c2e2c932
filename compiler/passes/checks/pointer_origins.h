// Which object each pointer of a function leads into, and how far.
#pragma once

#include "compiler/kernel/check_calls.h"
#include "compiler/passes/checks/objects.h"

struct origins {
    const struct kernel *kernel;
    struct objects *objects;
    struct map by_pointer; // to struct origin
    struct list pointers;
    struct list candidates; // the roots that a pointer from memory may lead into
    bool has_candidates;
};

struct origin {
    const struct bounds_object *object; // unless it is chosen at run time
    bool is_chosen;
    bool is_looked_up; // it may come from memory or from an integer
    unsigned shift;    // its offset is a multiple of 1 << shift
    // Set by origins_build(). The last two are set only where the object is chosen.
    LLVMValueRef index, description, size;
};

struct origins *origins_find(struct objects *objects, const struct list *addresses);

// For one of those addresses.
const struct origin *origins_of(const struct origins *origins, LLVMValueRef pointer);
// Also builds its values, beside the pointer's definition. This moves the builder.
const struct origin *origins_build(struct origins *origins, LLVMValueRef pointer);

// The same as if it were chosen at run time, with an index in bytes. Leaves the builder before
// `user`.
struct origin origins_build_chosen(struct origins *origins, LLVMValueRef pointer,
                                   LLVMValueRef user);

// Whether these bytes lie within any object whose address the kernel may have stored.
LLVMValueRef origins_build_is_inside_any(struct origins *origins, LLVMValueRef pointer,
                                         LLVMValueRef bytes);
