// Describes the kernels of a linked module.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/ir/scratch.h"

#include <llvm-c/Core.h>
#include <stdio.h>

// What is known of each function so far, so that one that many kernels share is read once.
// It is kept in scratch memory.
struct reflection {
    LLVMModuleRef module;
    FILE *log;
    struct points_to *points_to; // starts as NULL
    struct map summaries;        // starts as all zero
    bool failed;                 // a kernel cannot run, and the log says why
};

// The result is for reflect_free_kernel().
struct weft_kernel_info reflect_kernel(struct reflection *reflection, LLVMValueRef kernel);

void reflect_free_kernel(struct weft_kernel_info *info);
