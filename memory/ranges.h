// Which bytes of an allocation have failed, and of what. Every span lies within its allocation.
#pragma once

#include "memory/allocation.h"
#include "memory/failure.h"
#include "memory/span.h"

static inline bool ranges_any(const struct allocation *allocation)
{
    return allocation && atomic_load_explicit(&allocation->has_failures, memory_order_acquire);
}

// The failure of the first failed byte of `span`, retained, or NULL.
struct failure *ranges_find(struct allocation *allocation, const struct span *span);

// The first failed bytes from `first` up to `end`, or an empty span. The next run may touch it.
struct span ranges_next_run(struct allocation *allocation, const char *first, const char *end);

// Without memory to record the span, it fails the whole allocation.
void ranges_fail(struct allocation *allocation, const struct span *span, struct failure *failure);

// Rises with each ranges_fail().
uint64_t ranges_stamp(void);

// Heals the bytes of `span` that had already failed when `stamp` was taken. Without memory to
// split a range, some of them stay failed.
void ranges_heal(struct allocation *allocation, const struct span *span, uint64_t stamp);

// For an allocation that nothing refers to any more.
void ranges_clear(struct allocation *allocation);
