#include "compiler/ir/poison.h"

#include <llvm/IR/Instruction.h>

bool poison_has_flags(LLVMValueRef instruction)
{
    return llvm::unwrap<llvm::Instruction>(instruction)->hasPoisonGeneratingAnnotations();
}

void poison_drop_flags(LLVMValueRef instruction)
{
    llvm::unwrap<llvm::Instruction>(instruction)->dropPoisonGeneratingAnnotations();
}
