// The buffers, arrays and variables that the roots of a kernel's pointers stand for.
#pragma once

#include "compiler/kernel/check_calls.h"

struct objects {
    const struct kernel *kernel;
    struct map by_root;
    const struct bounds_object *null, *unchecked;
};

// It is valid until LLVM's passes next run.
struct objects *objects_start(const struct kernel *kernel);

// NULL when only the running kernel can tell: for a parameter of a function that stays a call, and
// for a pointer from memory or from an integer that may lead into any object.
const struct bounds_object *objects_of(struct objects *objects, LLVMValueRef root);

// How far the object's start is from its root. Program-scope variables share one root.
int64_t objects_start_of(LLVMValueRef root);

// Whether a parameter of the item function is a global, constant or local argument.
bool objects_is_argument(const struct kernel *kernel, unsigned parameter);

// Whether an address is a constant offset into an object of a fixed size. If so, `is_inside` tells
// whether that many bytes there are inside it.
bool objects_is_fixed_access(struct objects *objects, LLVMValueRef address, uint64_t bytes,
                             bool *is_inside);
