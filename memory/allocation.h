// Memory for buffers, images and shared pointers.
//
// allocation  the bytes behind one buffer, shared with its sub-buffers, images and views
// slab        one mapping, cut into allocations of one size class, between unmapped gaps
// owner       a number that stands for one context, and never for another
// failure     one root cause, which ranges of allocations and events refer to
#pragma once

#include "memory/span.h"
#include "support/counted.h"

#include <stdbool.h>

#define ALLOCATION_ALIGNMENT 128

struct failure;
struct range_tree;
struct set_bytes;
struct slab;

// Kept apart from the bytes that it describes, where no stray write of a kernel lands.
struct allocation {
    struct counted counted;
    char *address;
    size_t size;

    atomic_bool has_failures;  // a hint, read without a lock
    struct range_tree *ranges; // guarded by the lock in ranges.c
    struct failure *whole;     // the same; stands in when there is no memory for `ranges`
    uint64_t whole_stamp;      // the same

    struct set_bytes *set_bytes; // NULL unless WEFT_CHECK follows them; set before it is shared
    atomic_bool is_blank;        // see allocation_place()

    struct slab *slab;            // NULL when the bytes are the application's
    struct allocation *next_free; // guarded by the lock in pool.c
    uint64_t owner; // whose data its slot may hold, or 0; the same lock guards it while it is free
};

enum allocation_mode {
    ALLOCATION_POOLED,     // rounded up to a size class, and returned to the system when idle
    ALLOCATION_PERSISTENT, // of exact size, and kept for reuse until a trim
};

uint64_t allocation_new_owner(void);

// Both return NULL when there is no memory. Release through `counted`. No allocation starts where
// a created one ends, so a pointer to that end is not mistaken for another's start. Its bytes
// are zeros, or what the same owner left there.
struct allocation *allocation_create(size_t size, enum allocation_mode mode, uint64_t owner);
struct allocation *allocation_wrap(void *address, size_t size);

// A page lies on the NUMA node of the thread that first touched it. A large allocation can be
// marked *blank* if nothing but commands will reach it. The first of those then places it: pages
// that were touched for other `nodes` go back to the system. A `nodes` of 0 leaves them where they
// are.
void allocation_mark_blank(struct allocation *allocation);
void allocation_place(struct allocation *allocation, uint32_t nodes);

static inline bool allocation_is_blank(const struct allocation *allocation)
{
    return allocation && atomic_load_explicit(&allocation->is_blank, memory_order_acquire);
}

static inline bool allocation_contains(const struct allocation *allocation, const struct span *span)
{
    size_t rows = span_row_count(span);
    return !rows ||
           (span->address >= allocation->address &&
            span_row(span, rows - 1) + span->size[0] <= allocation->address + allocation->size);
}
