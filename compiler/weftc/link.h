// Makes generated code loadable.
#pragma once

#include <llvm-c/Core.h>
#include <stdio.h>

// From a relocatable object to a shared one that needs only the C and maths libraries. Returns NULL
// when there is an error.
LLVMMemoryBufferRef link_shared_object(LLVMMemoryBufferRef object, FILE *log);
