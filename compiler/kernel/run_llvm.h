// The lists of LLVM's own passes that ours rely on.
#pragma once

#include "compiler/kernel/kernel.h"

#define RUN_LLVM_HOIST "loop-mssa(licm<allowspeculation>)"
#define RUN_LLVM_COMBINE "instcombine<no-verify-fixpoint>"
// The scalariser crashes on a constant index past a vector's end, as code that never runs may have.
#define RUN_LLVM_SCALARISE "instsimplify,scalarizer"

// Runs a pipeline in LLVM's textual form on one function, or on the module when that is NULL.
void run_llvm(struct kernel *kernel, LLVMValueRef function, const char *passes);

// Leaves the form that the analyses need: no switch, reducible and simplified loops, and values
// that leave a loop only through phis.
void run_llvm_canonicalise(struct kernel *kernel, LLVMValueRef function);

// Light clean-up after one of our passes, ending in the canonical form.
void run_llvm_tidy(struct kernel *kernel, LLVMValueRef function);
// The same for the item function, but LLVM must not see a private array that has lost its fill.
void run_llvm_tidy_unless_arrays(struct kernel *kernel);
