// An ordinary store first reads its cache line. That is wasted on an output that no cache can hold,
// so the launch streams it straight to memory.
//
// A store streams if it fills whole lines of a buffer that the kernel never reads, if the launch
// writes more that way than the last-level caches hold, and if no work-item orders memory for
// another. The group function ends with a fence, since streaming stores are weakly ordered.
#pragma once

#include "compiler/analysis/access_plan.h"
#include "compiler/vectorise/memory/load_store.h"

bool streaming_suits(const struct transfer *transfer, const struct access_plan *plan);

// Streams where `first` turns out to be aligned, and stores as usual elsewhere.
void transfer_streaming(struct transfer *transfer, LLVMValueRef first, int64_t stride);
