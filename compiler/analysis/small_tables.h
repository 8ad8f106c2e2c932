// Loads whose lanes all fall within a few vectors of memory. A permutation of those costs a
// fraction of a gather.
#pragma once

#include "compiler/analysis/access_groups.h"

struct small_table {
    unsigned vectors; // 0 when there is no window

    // Of a table, whose address is base + offset + (row + entry) * entry_size. Only the entry
    // differs between lanes, and it is sure to fit. It is NULL for a guess, and the row may be.
    LLVMValueRef base, row, entry;
    int64_t offset, entry_size, first_entry;
};

struct small_table small_table_of(const struct shapes *shapes, const struct access_group *group);
