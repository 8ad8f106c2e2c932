// Each call costs the logarithm of the allocation's ranges, once for each row or range that it
// visits. A range that it removes was paid for by the call that added it.
#include "memory/ranges.h"

#include "memory/range_tree.h"
#include "support/lock.h"

#include <assert.h>

#define ANY_STAMP UINT64_MAX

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

// Bytes that are both in one range and in one row of a span.
struct overlap {
    struct failed_range *range; // NULL when there are none
    const char *first;
    const char *end;
};

// The first one from `address` on, with a range whose stamp is at most `stamp`. The rows and the
// ranges take turns to leap ahead, so many of the one cost little where the other has few.
static struct overlap next_overlap(struct range_tree *tree, const struct span *span,
                                   const char *address, uint64_t stamp)
{
    for (const char *row; (row = span_next_row(span, address));) {
        const char *first = row > address ? row : address;
        const char *end = row + span->size[0];
        struct failed_range *range = range_tree_next(tree, first, stamp);
        if (!range)
            break;
        if (range->first < end)
            return (struct overlap){range, range->first > first ? range->first : first,
                                    range->end < end ? range->end : end};
        address = range->first;
    }
    return (struct overlap){0};
}

// Only a hole in the middle of a range needs memory. Without it, the range stays as it was.
static bool cut_out(struct range_tree **tree, struct overlap hole)
{
    struct failed_range *range = hole.range;
    struct failed_range above = {hole.end, range->end, range->failure, range->stamp};
    if (range->first < hole.first) {
        range->end = hole.first;
        if (above.first < above.end && !range_tree_add(tree, above)) {
            range->end = above.end;
            return false;
        }
    } else if (above.first < above.end) {
        range->first = above.first;
    } else {
        range_tree_remove(tree, range);
    }
    return true;
}

// Removes what failed up to `stamp`. Returns whether there was memory to remove all of it.
static bool erase(struct range_tree **tree, const struct span *span, uint64_t stamp)
{
    bool is_complete = true;
    for (struct overlap hole = {.end = span->address};
         (hole = next_overlap(*tree, span, hole.end, stamp)).range;)
        is_complete &= cut_out(tree, hole);
    return is_complete;
}

static bool record(struct range_tree **tree, const struct span *span, struct failure *failure,
                   uint64_t stamp)
{
    bool has_memory = erase(tree, span, ANY_STAMP);
    for (size_t i = 0; has_memory && i < span_row_count(span); i++) {
        const char *row = span_row(span, i);
        has_memory =
            range_tree_add(tree, (struct failed_range){row, row + span->size[0], failure, stamp});
    }
    return has_memory;
}

static void fail_whole(struct allocation *allocation, struct failure *failure, uint64_t stamp)
{
    range_tree_clear(&allocation->ranges);
    if (!allocation->whole)
        allocation->whole = failure_retain(failure);
    allocation->whole_stamp = stamp;
}

static void forget_whole(struct allocation *allocation)
{
    failure_release(allocation->whole);
    allocation->whole = NULL;
}

// Turns a failure of the whole allocation back into a range, now that there may be memory. Returns
// whether the ranges then tell all.
static bool recover_precision(struct allocation *allocation)
{
    assert(lock_held == &lock && !(allocation->whole && allocation->ranges));
    struct failed_range all = {allocation->address, allocation->address + allocation->size,
                               allocation->whole, allocation->whole_stamp};
    if (all.failure && range_tree_add(&allocation->ranges, all))
        forget_whole(allocation);
    return !allocation->whole;
}

void ranges_fail(struct allocation *allocation, const struct span *span, struct failure *failure)
{
    assert(allocation_contains(allocation, span));
    struct span rows = span_join_rows(span);
    lock_acquire(&lock);
    uint64_t stamp = atomic_fetch_add(&last_stamp, 1) + 1;
    if (span_row_count(&rows) &&
        !(recover_precision(allocation) && record(&allocation->ranges, &rows, failure, stamp)))
        fail_whole(allocation, failure, stamp);
    atomic_store(&allocation->has_failures, allocation->ranges || allocation->whole);
    lock_release(&lock);
}

void ranges_heal(struct allocation *allocation, const struct span *span, uint64_t stamp)
{
    assert(allocation_contains(allocation, span));
    struct span rows = span_join_rows(span);
    lock_acquire(&lock);
    if (recover_precision(allocation))
        erase(&allocation->ranges, &rows, stamp);
    else if (rows.size[0] == allocation->size && allocation->whole_stamp <= stamp)
        forget_whole(allocation);
    atomic_store(&allocation->has_failures, allocation->ranges || allocation->whole);
    lock_release(&lock);
}

struct failure *ranges_find(struct allocation *allocation, const struct span *span)
{
    assert(allocation_contains(allocation, span));
    struct span rows = span_join_rows(span);
    if (!span_row_count(&rows))
        return NULL;
    lock_acquire(&lock);
    const struct failed_range *range =
        next_overlap(allocation->ranges, &rows, rows.address, ANY_STAMP).range;
    struct failure *failure = failure_retain(range ? range->failure : allocation->whole);
    lock_release(&lock);
    return failure;
}

struct span ranges_next_run(struct allocation *allocation, const char *first, const char *end)
{
    struct span run = span_linear(first, (size_t)(end - first));
    assert(first <= end && allocation_contains(allocation, &run));
    if (first == end)
        return run;
    lock_acquire(&lock);
    if (!allocation->whole) {
        struct overlap found = next_overlap(allocation->ranges, &run, first, ANY_STAMP);
        run = found.range ? span_linear(found.first, (size_t)(found.end - found.first))
                          : span_linear(end, 0);
    }
    lock_release(&lock);
    return run;
}

void ranges_clear(struct allocation *allocation)
{
    assert(!counted_is_alive(&allocation->counted));
    assert(ranges_any(allocation) == (allocation->ranges || allocation->whole));
    if (!ranges_any(allocation))
        return;
    range_tree_clear(&allocation->ranges);
    forget_whole(allocation);
    atomic_store(&allocation->has_failures, false);
}
