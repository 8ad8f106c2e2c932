// Moves program-scope variables out of the module, so that kernel objects hold no writable data and
// all the kernels of a program see each variable at one address.
//
// Needs a linked module. Leaves `local` variables, and constants that hold no pointer and whose
// address stays inside the kernel. The rest become offsets from __weft_variables().
#pragma once

#include "support/wire.h"

#include <llvm-c/Core.h>
#include <stdio.h>

struct variables {
    size_t count;                   // how many were moved
    uint64_t size;                  // of their block
    uint64_t global_bytes;          // of those in the global address space
    struct wire_writer image;       // the block's first bytes; the rest are zero
    struct wire_writer relocations; // pairs of numbers: a pointer's offset, and its target's
};

// On failure, says why in `log`. Either way, `variables` is for variables_free().
bool variables_move(LLVMModuleRef module, struct variables *variables, FILE *log);

void variables_free(struct variables *variables);
