// Follows a pointer through unoptimised IR, where it passes through private variables and calls.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

struct flow {
    unsigned access; // enum weft_access bits
    bool escapes;    // it goes where it cannot be followed, so `access` may lack something
    bool exposed;    // its bits may be read in pieces, from which a stored pointer could be made
};

// `root` is a kernel's argument or a global variable.
struct flow flow_follow(LLVMValueRef root);

// The enum weft_access bits of what a built-in may do through its operand `index`, a pointer.
unsigned flow_builtin_access(LLVMValueRef function, unsigned index);
