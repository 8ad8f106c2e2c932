// Where a pointer comes from, and where it goes.
#pragma once

#include "compiler/ir/ir.h"

// The pointers that this one is an offset of, a cast of, or a choice between. A *root* has none.
struct list pointers_sources(LLVMValueRef pointer);

// All the roots that a pointer may be derived from.
struct list pointers_roots(LLVMValueRef pointer);

// All that is derived from one root, and what uses that.
struct pointer_uses {
    struct list pointers; // the root first
    struct list accesses; // loads, stores and atomic operations through them
    struct list others;   // comparisons, copies of memory, and whatever captures one
    bool is_captured;     // one is stored, passed on or becomes an integer, so there may be more
    bool is_mixed;        // one may also be derived from another root
};
struct pointer_uses pointers_uses(LLVMValueRef root);

// Starts the names of the functions that make reads outside an object. They keep no pointer.
#define POINTERS_STRAY_READ "weft.stray"
