// A footprint may be too large: two launches that write the even and the odd elements have nearly
// the same. So a race between commands needs a *witness*: a work-item that, by the footprint's
// steps, is sure to access the bytes in question.
#pragma once

#include "backend/code/code.h"

struct witness_query {
    const struct code *code;
    const struct weft_launch *launch;
    uint32_t argument;
    uint32_t access; // the enum weft_access bits of which it must have one
    bool is_plain;   // it must not be atomic
    struct weft_byte_range bytes;
};

struct witness {
    struct weft_byte_range bytes; // those of the query that it accesses
    uint64_t work_item[3];
    uint32_t line, access;
    bool is_atomic;
};

// Tends to find the lowest. It takes the steps that it spends from `budget`, and gives up when that
// or memory runs out.
bool witness_find(const struct witness_query *query, int64_t *budget, struct witness *witness);
