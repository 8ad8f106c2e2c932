#include "memory/ranges.h"

#include "support/lock.h"

#include <assert.h>
#include <stdlib.h>

struct failed_range {
    const char *first;
    const char *end;
    struct failure *failure; // retained
    uint64_t stamp;
};

// Sorted, and without overlap.
struct failed_ranges {
    size_t count;
    struct failed_range items[];
};

static struct lock lock;
static _Atomic uint64_t last_stamp;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

uint64_t ranges_stamp(void)
{
    return atomic_load_explicit(&last_stamp, memory_order_acquire);
}

static void free_ranges(struct failed_ranges *ranges)
{
    for (size_t i = 0; ranges && i < ranges->count; i++)
        failure_release(ranges->items[i].failure);
    free(ranges);
}

static void append(struct failed_ranges *ranges, struct failed_range range)
{
    if (!range.failure || range.first >= range.end)
        return;
    struct failed_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    assert(!last || last->end <= range.first);
    if (last && last->end == range.first && last->failure == range.failure &&
        last->stamp == range.stamp) {
        last->end = range.end;
        return;
    }
    failure_retain(range.failure);
    ranges->items[ranges->count++] = range;
}

// One pass over the old ranges, in rising order of address.
struct rewrite {
    const struct failed_ranges *old;
    size_t index;
    const char *position;
    struct failed_ranges *fresh;
};

// Moves on to `end`, and keeps the parts of ranges on the way whose stamp is above `newer_than`.
static void carry_over(struct rewrite *rewrite, const char *end, uint64_t newer_than)
{
    for (; rewrite->old && rewrite->index < rewrite->old->count; rewrite->index++) {
        struct failed_range part = rewrite->old->items[rewrite->index];
        bool continues = part.end > end;
        if (part.first < rewrite->position)
            part.first = rewrite->position;
        if (continues)
            part.end = end;
        if (part.stamp > newer_than)
            append(rewrite->fresh, part);
        if (continues)
            break;
    }
    rewrite->position = end;
}

// Gives the span to `failure`, or with NULL heals what failed up to `stamp`.
static bool paint(struct allocation *allocation, const struct span *span, struct failure *failure,
                  uint64_t stamp)
{
    assert(lock_held == &lock && allocation_contains(allocation, span));
    struct failed_ranges *old = allocation->ranges;
    size_t rows = span_row_count(span);
    size_t limit = (old ? old->count : 0) + 2 * rows;
    struct failed_ranges *fresh = malloc(sizeof *fresh + limit * sizeof *fresh->items);
    if (!fresh)
        return false;
    fresh->count = 0;
    struct rewrite rewrite = {old, 0, allocation->address, fresh};
    for (size_t i = 0; i < rows; i++) {
        const char *first = span_row(span, i);
        const char *end = first + span->size[0];
        carry_over(&rewrite, first, 0);
        carry_over(&rewrite, end, failure ? UINT64_MAX : stamp);
        append(fresh, (struct failed_range){first, end, failure, stamp});
    }
    carry_over(&rewrite, allocation->address + allocation->size, 0);
    assert(fresh->count <= limit);
    free_ranges(old);
    if (fresh->count == 0) {
        free(fresh);
        fresh = NULL;
    }
    allocation->ranges = fresh;
    return true;
}

// Turns a failure of the whole allocation back into a range, now that there may be memory.
static void recover_precision(struct allocation *allocation)
{
    struct span all = span_linear(allocation->address, allocation->size);
    if (allocation->whole && paint(allocation, &all, allocation->whole, 1)) {
        failure_release(allocation->whole);
        allocation->whole = NULL;
    }
}

void ranges_fail(struct allocation *allocation, const struct span *span, struct failure *failure)
{
    lock_acquire(&lock);
    recover_precision(allocation);
    uint64_t stamp = atomic_fetch_add(&last_stamp, 1) + 1;
    if (!paint(allocation, span, failure, stamp) && !allocation->whole)
        allocation->whole = failure_retain(failure);
    atomic_store(&allocation->has_failures, allocation->ranges || allocation->whole);
    lock_release(&lock);
}

void ranges_heal(struct allocation *allocation, const struct span *span, uint64_t stamp)
{
    lock_acquire(&lock);
    recover_precision(allocation);
    paint(allocation, span, NULL, stamp);
    atomic_store(&allocation->has_failures, allocation->ranges || allocation->whole);
    lock_release(&lock);
}

static struct failure *search(const struct failed_ranges *ranges, const struct span *span)
{
    size_t index = 0;
    for (size_t i = 0; ranges && span->size[0] && i < span_row_count(span); i++) {
        const char *first = span_row(span, i);
        while (index < ranges->count && ranges->items[index].end <= first)
            index++;
        if (index == ranges->count)
            break;
        if (ranges->items[index].first < first + span->size[0])
            return ranges->items[index].failure;
    }
    return NULL;
}

struct failure *ranges_find(struct allocation *allocation, const struct span *span)
{
    assert(allocation_contains(allocation, span));
    lock_acquire(&lock);
    struct failure *failure =
        failure_retain(allocation->whole ? allocation->whole : search(allocation->ranges, span));
    lock_release(&lock);
    return failure;
}

void ranges_clear(struct allocation *allocation)
{
    assert(!counted_is_alive(&allocation->counted));
    assert(ranges_any(allocation) == (allocation->ranges || allocation->whole));
    if (!ranges_any(allocation))
        return;
    free_ranges(allocation->ranges);
    failure_release(allocation->whole);
    allocation->ranges = NULL;
    allocation->whole = NULL;
    atomic_store(&allocation->has_failures, false);
}
