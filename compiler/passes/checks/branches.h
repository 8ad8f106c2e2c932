// Accesses that the kernel survives: a read outside its object gives zeros, and in `drop` mode a
// write there does nothing. Each is an ordinary branch, so the vectoriser makes it a mask, or tests
// it once for a tile.
#pragma once

#include "compiler/passes/checks/accesses.h"

struct tested_access {
    const struct memory_access *access;
    const struct bounds_object *object; // NULL when it is chosen at run time
    // These are built before it. The offset is in bytes, from the object's start.
    LLVMValueRef is_inside, description, size, offset;
    bool may_straddle; // some of its bytes may be inside while others are not
};

// Takes one function's struct tested_access, in the order of the code.
void branches_build(const struct kernel *kernel, const struct list *tests);
