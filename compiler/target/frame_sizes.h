// An option of the code generator that LLVM's C API lacks.
#pragma once

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

// The section has an entry for each function whose frame has a fixed size: the function's address
// in 8 bytes, and then the size as a ULEB128.
#define FRAME_SIZES_SECTION ".stack_sizes"

// Makes `machine` add that section to its output.
void frame_sizes_enable(LLVMTargetMachineRef machine);

#ifdef __cplusplus
}
#endif
