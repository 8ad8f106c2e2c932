// The state of the vectoriser while it builds one function or tile.
//
// A varying value is one vector for each component of its type. Any other value is kept as its
// first lane's scalar. Both are stored once for each part along the axes on which they are
// irregular, and are derived for the other parts.
#pragma once

#include "compiler/analysis/shapes.h"

struct mask {
    LLVMValueRef *parts; // NULL when every lane is on
    bool has_first_lane; // in every part
    bool may_be_empty;   // in all parts at once
};

struct emitter {
    const struct shapes *shapes;
    unsigned lanes, parts;
    struct map values; // to an array, by part and then by component
    struct map wholes; // to an array by part, where a value was kept whole
    struct map groups;
    struct list prefetched;
    LLVMValueRef prefetch_distance; // of the access under way
    struct list sweep_fronts;

    struct mask mask;
    LLVMValueRef sink;       // memory for lanes that are off to access
    LLVMValueRef watch_room; // memory for what the race checker is told
    LLVMValueRef *results;   // variables for the components that a callee returns
    struct list *callees;    // struct vector_callee: those that are called, and have no body yet
    FILE *report;
};
