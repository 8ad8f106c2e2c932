// The code that this process made last, by fingerprint. Applications that generate or tune kernels
// build many programs that differ only in what the optimiser removes.
#pragma once

#include "support/digest.h"

#include <llvm-c/Core.h>

// Returns a copy, or NULL.
LLVMMemoryBufferRef recent_code_find(struct digest fingerprint);
void recent_code_add(struct digest fingerprint, LLVMMemoryBufferRef code);
