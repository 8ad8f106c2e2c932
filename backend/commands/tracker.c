#include "backend/commands/tracker.h"

#include "backend/system/sanitizers.h"
#include "memory/ranges.h"

#include <stdlib.h>
#include <sys/param.h>

#define WORD_BITS 64

struct region {
    struct allocation *allocation;
    const char *address;
    uint64_t size;
    // Relaxed order is enough: a work-item that may rely on another's write is ordered after it.
    _Atomic uint64_t *failed;
};

struct tracker {
    uint32_t count;
    struct region regions[];
};

// The bytes first <= i < end of a region.
struct part {
    uint64_t first, end;
};

SANITIZERS_UNSEEN static struct part part_of(const struct region *region, const void *address,
                                             uint64_t bytes)
{
    uintptr_t start = (uintptr_t)region->address, first = (uintptr_t)address;
    uintptr_t end = MIN(first + MIN(bytes, UINTPTR_MAX - first), start + region->size);
    first = MAX(first, start);
    return first < end ? (struct part){first - start, end - start} : (struct part){0};
}

// Takes from the front of `part` its bits that are in one word, and returns those as a mask.
SANITIZERS_UNSEEN static uint64_t take_bits(struct part *part)
{
    uint64_t shift = part->first % WORD_BITS;
    uint64_t count = MIN(part->end - part->first, WORD_BITS - shift);
    part->first += count;
    return UINT64_MAX >> (WORD_BITS - count) << shift;
}

// The first byte of `part` that is failed, or that is not, or else its end.
SANITIZERS_UNSEEN static uint64_t find_first(const struct region *region, struct part part,
                                             bool is_failed)
{
    while (part.first < part.end) {
        uint64_t index = part.first / WORD_BITS;
        uint64_t word = atomic_load_explicit(&region->failed[index], memory_order_relaxed);
        uint64_t found = (is_failed ? word : ~word) & take_bits(&part);
        if (found)
            return index * WORD_BITS + (uint64_t)__builtin_ctzll(found);
    }
    return part.end;
}

// Takes from the front of `rest` all up to the end of its first run of such bytes.
static struct span take_run(const struct region *region, struct part *rest, bool is_failed)
{
    uint64_t first = find_first(region, *rest, is_failed);
    rest->first = find_first(region, (struct part){first, rest->end}, !is_failed);
    return span_linear(region->address + first, rest->first - first);
}

struct tracker *tracker_create(uint32_t region_limit)
{
    return calloc(1, sizeof(struct tracker) + region_limit * sizeof(struct region));
}

bool tracker_add(struct tracker *tracker, struct allocation *allocation, const char *first,
                 const char *end)
{
    struct span run = ranges_next_run(allocation, first, end);
    if (!run.size[0])
        return true;
    struct region *region = &tracker->regions[tracker->count];
    uint64_t size = (uint64_t)(end - run.address);
    *region = (struct region){allocation, run.address, size,
                              calloc(size / WORD_BITS + 1, sizeof *region->failed)};
    if (!region->failed)
        return false;
    tracker->count++;
    for (; run.size[0]; run = ranges_next_run(allocation, run.address + run.size[0], end)) {
        struct part part = part_of(region, run.address, run.size[0]);
        while (part.first < part.end) {
            _Atomic uint64_t *word = &region->failed[part.first / WORD_BITS];
            uint64_t bits = atomic_load_explicit(word, memory_order_relaxed) | take_bits(&part);
            atomic_store_explicit(word, bits, memory_order_relaxed);
        }
    }
    return true;
}

void tracker_destroy(struct tracker *tracker)
{
    for (uint32_t i = 0; tracker && i < tracker->count; i++)
        free((void *)tracker->regions[i].failed);
    free(tracker);
}

SANITIZERS_UNSEEN bool tracker_has_failed(const struct tracker *tracker, const void *address,
                                          uint64_t bytes)
{
    for (uint32_t i = 0; i < tracker->count; i++) {
        struct part part = part_of(&tracker->regions[i], address, bytes);
        if (find_first(&tracker->regions[i], part, true) < part.end)
            return true;
    }
    return false;
}

SANITIZERS_UNSEEN void tracker_note_write(const struct tracker *tracker, const void *address,
                                          uint64_t bytes)
{
    for (uint32_t i = 0; i < tracker->count; i++) {
        const struct region *region = &tracker->regions[i];
        for (struct part part = part_of(region, address, bytes); part.first < part.end;) {
            _Atomic uint64_t *word = &region->failed[part.first / WORD_BITS];
            uint64_t bits = take_bits(&part);
            if (atomic_load_explicit(word, memory_order_relaxed) & bits)
                atomic_fetch_and_explicit(word, ~bits, memory_order_relaxed);
        }
    }
}

struct failure *tracker_find(const struct tracker *tracker, const void *address, uint64_t bytes)
{
    struct failure *root = NULL;
    for (uint32_t i = 0; i < tracker->count; i++) {
        const struct region *region = &tracker->regions[i];
        for (struct part rest = part_of(region, address, bytes); !root && rest.first < rest.end;) {
            struct span run = take_run(region, &rest, true);
            root = run.size[0] ? ranges_find(region->allocation, &run) : NULL;
        }
    }
    return root;
}

// A run may include bytes that were healthy all along, which healing leaves as they are.
void tracker_heal(const struct tracker *tracker, uint64_t stamp)
{
    for (uint32_t i = 0; i < tracker->count; i++) {
        const struct region *region = &tracker->regions[i];
        for (struct part rest = {0, region->size}; rest.first < rest.end;) {
            struct span run = take_run(region, &rest, false);
            if (run.size[0])
                ranges_heal(region->allocation, &run, stamp);
        }
    }
}
