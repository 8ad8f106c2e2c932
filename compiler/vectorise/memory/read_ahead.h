// A kernel that sweeps through large buffers waits on memory, since the CPU's prefetchers start
// afresh on every page. The access at the front of each sweep asks for the lines that tiles a
// little further along the row will use.
#pragma once

#include "compiler/vectorise/emitter.h"
#include "compiler/vectorise/memory/load_store.h"

// The accesses that are first to reach the memory of each sweep.
struct list read_ahead_fronts(const struct emitter *emitter);

// For a linear access whose first lane is at `first`, or one whose stride a test has just
// confirmed.
void transfer_read_ahead(const struct transfer *transfer, LLVMValueRef first, int64_t stride);
