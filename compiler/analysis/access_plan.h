// How a tile makes one load or store. The cost model and the vectoriser both read this.
#pragma once

#include "compiler/analysis/small_tables.h"
#include "compiler/analysis/transposed_accesses.h"

enum access_method {
    METHOD_WITH_LEADER, // another member of its group makes the access
    METHOD_SCALAR,      // the lanes share both the address and the value
    METHOD_REGULAR,     // whole vectors at a known stride
    METHOD_TESTED,      // the same at a likely stride, and scattered where a test finds another
    METHOD_TRANSPOSED,  // each lane moves all the tile's rows at once
    METHOD_ROW_BUFFER,  // each lane moves several iterations' worth at once
    METHOD_PERMUTED,    // a few vectors are loaded and permuted, or else gathered
    METHOD_SCATTERED,   // a gather, a scatter, or one access for each lane
};

struct access_plan {
    enum access_method method;
    const struct access_group *group;
    const struct shape *address;
    bool is_whole;        // its short vectors are kept whole
    struct access access; // of the whole group, at the known or likely stride
    struct transposed_access transposed;
    struct small_table table; // also where METHOD_TESTED falls back on one
};

// `groups` is from access_groups_find().
struct access_plan access_plan_of(const struct shapes *shapes, const struct map *groups,
                                  LLVMValueRef access);
