// The part of a kernel's description that its declaration gives.
#pragma once

#include "compiler/abi/kernel.h"

#include <llvm-c/Core.h>
#include <stdio.h>

// Fills in the name, attributes, required sizes and arguments. Returns false, and says why in
// `log`, when an argument is of a kind that the device lacks.
bool prototype_describe(LLVMValueRef kernel, struct weft_kernel_info *info, FILE *log);

void prototype_free(struct weft_kernel_info *info);
