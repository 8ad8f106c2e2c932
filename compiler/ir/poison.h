// The one thing that the passes need of an instruction and LLVM's C API lacks: it can add fast-math
// flags, but cannot take any away.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// A *poison flag* is a claim, such as "does not wrap", "in bounds" or "is no NaN", that makes an
// instruction's result poison where it is false. Some are attributes or metadata.
bool poison_has_flags(LLVMValueRef instruction);
void poison_drop_flags(LLVMValueRef instruction);

#ifdef __cplusplus
}
#endif
