// The reads and writes of a function, as the checks see them.
#pragma once

#include "compiler/kernel/check_calls.h"

// A copy of memory is two: its read, and then its write.
struct memory_access {
    LLVMValueRef instruction, address;
    LLVMValueRef bytes; // an i64
    unsigned kinds;     // enum weft_access bits
    struct bounds_site site;
    bool is_claimed; // the footprint keeps it inside its object, so it needs no check
};

// Of struct memory_access, in the order of the code.
struct list accesses_find(LLVMValueRef function);
