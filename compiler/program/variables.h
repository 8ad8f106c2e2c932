// Moves program-scope variables out of the module, so that kernel objects hold no writable data and
// all the kernels of a program see each variable at one address.
//
// Needs a linked module. Leaves `local` variables, and constants that hold no pointer and whose
// address stays inside the kernel. The rest become offsets from __weft_variables().
#pragma once

#include "compiler/program/notes.h"
#include "support/wire.h"

#include <llvm-c/Core.h>
#include <stdio.h>

struct variables {
    size_t count;                   // how many were moved
    uint64_t size;                  // of their block
    uint64_t global_bytes;          // of those in the global address space
    struct wire_writer image;       // the block's first bytes; the rest are zero
    struct wire_writer relocations; // pairs of numbers: a pointer's offset, and its target's
    struct wire_writer shown; // for each that the host may name: name, offset, size and access
    size_t shown_count;
};

#define VARIABLES_HOST_NOTE "weft.host"
enum { VARIABLES_HOST_NAME, VARIABLES_HOST_ACCESS };

// Lets the host do what the enum weft_access bits say with a variable, under this name.
static inline void variables_show_to_host(LLVMValueRef global, const char *name, unsigned access)
{
    notes_add_text(global, VARIABLES_HOST_NOTE, name);
    notes_add_number(global, VARIABLES_HOST_NOTE, access);
}

// On failure, says why in `log`. Either way, `variables` is for variables_free().
bool variables_move(LLVMModuleRef module, struct variables *variables, FILE *log);

void variables_free(struct variables *variables);
