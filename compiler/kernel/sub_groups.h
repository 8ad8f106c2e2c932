// A kernel that moves values between the work-items of a sub-group runs each sub-group as one
// vector, whatever width is forced and whether or not it is optimised.
#pragma once

#include "compiler/kernel/kernel.h"

// Sets the kernel's `sub_group_lanes` and `is_whole`, and tells LLVM what the primitives can do.
void sub_groups_prepare(struct kernel *kernel);

bool sub_groups_is_primitive(LLVMValueRef instruction);

// The operands of PRIMITIVE_COMBINE.
enum { COMBINE_VALUE, COMBINE_IDENTITY, COMBINE_OPERATION, COMBINE_EXTENT, COMBINE_CLUSTER };
