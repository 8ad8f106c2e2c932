// From a program's IR to the IR of one code object.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "compiler/abi/variant.h"
#include "support/digest.h"

#include <llvm-c/Core.h>
#include <stdio.h>

struct pipeline_job {
    // The linked spir64 module, with line tables, and with its variables already moved to their
    // block. It is changed in place. Only the kernel and what it reaches need to be there.
    LLVMModuleRef module;
    const struct weft_kernel_info *kernel;
    const struct weft_variant *variant;
    // The launch that asks for the code, or NULL. It only suggests which accesses need no check.
    const struct weft_launch *launch;
    bool optimise;          // false with -cl-opt-disable or -g
    bool debug;             // keep debug information
    bool flushes_denormals; // the CPU will take them for zero
    const char *stop_after; // the name of a pass, or NULL
    FILE *report;           // where to say how each region runs, or NULL
    // If set, gets the simplified kernel's fingerprint, and ends the pipeline by returning true.
    bool (*has_code)(void *context, struct digest fingerprint);
    void (*passed)(void *context, const char *pass); // called after each, unless it is NULL
    void *context;
};

// In the order in which they run, and NULL past the last.
const char *pipeline_pass_name(unsigned index);

// Leaves the module ready for code generation, exporting the functions of abi/launch.h. On failure,
// returns false and sets `error` to a message to free().
bool pipeline_run(const struct pipeline_job *job, char **error);
