#include "compiler/target/frame_sizes.h"

#include <llvm/Target/TargetMachine.h>

void frame_sizes_enable(LLVMTargetMachineRef machine)
{
    reinterpret_cast<llvm::TargetMachine *>(machine)->Options.EmitStackSizeSection = true;
}
