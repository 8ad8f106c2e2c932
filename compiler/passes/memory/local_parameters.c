// Needs a simplified kernel. Leaves it canonical, with a parameter in the place of each local
// variable, so that later passes treat those as they do local arguments.
//
//     kernel void k() { local int tile[64]; ... }
//     // becomes
//     kernel void k(local int *tile) { ... }
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/memory/passes.h"

void pass_make_local_parameters(struct kernel *kernel)
{
    unsigned parameter = PARAMETER_FIRST_ARGUMENT + kernel->facts.argument_count;
    LIST_EACH (const struct local_variable *, local, kernel->locals) {
        edit_replace_global(kernel->function, local->variable,
                            LLVMGetParam(kernel->function, parameter++));
        LLVMSetLinkage(local->variable, LLVMInternalLinkage);
    }
    run_llvm_canonicalise(kernel, kernel->function);
}
