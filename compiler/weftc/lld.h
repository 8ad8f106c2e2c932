// lld, which has no C API.
#pragma once

#include <llvm-c/Types.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Runs a link whose arguments say `-o -`. Returns the output, or NULL when there is an error.
LLVMMemoryBufferRef lld_link(const char *const *arguments, size_t count, FILE *log);

#ifdef __cplusplus
}
#endif
