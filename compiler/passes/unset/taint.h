// Which values of a function may be unset, and where they would come from. Most never are.
#pragma once

#include "compiler/passes/unset/families.h"
#include "compiler/passes/unset/origins.h"

struct taint {
    struct unset_origins *origins;
    struct families *families;
    bool trusts_buffers; // the function runs only where all the buffers that it reads are set
    struct map by_value;
};

// Also sets the origin of each family.
struct taint *taint_find(struct unset_origins *origins, LLVMValueRef function, bool trusts_buffers);

unsigned taint_origin(const struct taint *taint, LLVMValueRef value);

// The origin of what an object holds at first, or ORIGIN_NONE. A private one is filled instead.
unsigned taint_first_origin(const struct taint *taint, LLVMValueRef root);

// Whether a root is a variable or a table of the built-in library.
bool taint_is_librarys(LLVMValueRef root);
