// An executable is stored as shards of bitcode, each with a bounded number of kernels, so that the
// cost of taking one kernel out does not grow with the program.
#pragma once

#include "support/wire.h"

#include <llvm-c/Core.h>

#define SHARDS_KERNELS_EACH 128

// Makes everything in a linked module optional, so that shards_extract() reads only what it needs.
void shards_prepare(LLVMModuleRef module);

// A new module with these kernels of a prepared module, and what they reach. NULL when the bitcode
// is damaged or lacks one of them.
LLVMModuleRef shards_extract(LLVMContextRef context, struct bytes bitcode,
                             const char *const *kernels, size_t count);

// Appends each shard with wire_put_bytes(). Kernel i is in shard i / SHARDS_KERNELS_EACH.
bool shards_cut(struct bytes bitcode, const char *const *kernels, size_t count,
                struct wire_writer *shards);

static inline struct bytes shards_bytes(LLVMMemoryBufferRef buffer)
{
    return (struct bytes){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}
