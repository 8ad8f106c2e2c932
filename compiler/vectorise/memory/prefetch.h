// CPUs do not prefetch for a loop that strides from page to page, as one over the whole grid does.
//
// A prefetch from an unmapped page walks the page tables every time, so the last iterations do not
// look past the loop's end. They prefetch for the next tile instead. Inner loops and tiles with
// rows are left alone, as they reuse their data.
#pragma once

#include "compiler/vectorise/memory/load_store.h"

// For a linear access whose first lane is at `first`. Parts must come in order.
void transfer_prefetch(const struct transfer *transfer, LLVMValueRef first, int64_t stride);
