// SPIR-V, as the rest of weftc sees it.
#pragma once

#include "compiler/program/options.h"
#include "support/wire.h"

#include <llvm-c/Core.h>
#include <stdio.h>

// Whether these bytes start with SPIR-V's magic number, in either byte order.
bool spirv_is_tagged(struct bytes bytes);

// Appends the answer to a WEFT_REQUEST_SPIRV. The log says why a module is not valid.
void spirv_describe(struct bytes bytes, struct wire_writer *answer, FILE *log);

// Makes the unoptimised spir64 module that the front end would make of the same program. Returns
// NULL, and says why in the log, when the module is invalid or uses what the device lacks.
LLVMModuleRef spirv_read(LLVMContextRef context, struct bytes bytes, const struct options *options,
                         FILE *log);
