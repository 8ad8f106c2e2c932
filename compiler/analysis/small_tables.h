// Loads whose lanes all fall within a few vectors of memory. A permutation of those costs a
// fraction of a gather.
#pragma once

#include "compiler/analysis/access_groups.h"

struct small_table {
    unsigned vectors; // 0 when the load is no such one

    // A table's address is start + (row + entry) * entry_size, where the row is a 32-bit number.
    // Only the entry differs between lanes, and it is sure to fit. It is NULL where the lanes are
    // only likely to be close.
    struct affine start, row;
    LLVMValueRef entry;
    int64_t entry_size, first_entry;
};

struct small_table small_table_of(const struct shapes *shapes, const struct access_group *group);
