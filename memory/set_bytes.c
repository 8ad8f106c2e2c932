#include "memory/set_bytes.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

// Cells are read and changed a *block* of eight at a time.
#define BLOCK_CELLS 8
#define BLOCK_BYTES ((uint64_t)BLOCK_CELLS * SET_BYTES_PER_CELL)
#define FULL_BLOCK (UINT64_MAX / UINT8_MAX * SET_BYTES_FULL_CELL)

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a block's first cell is its lowest");

typedef _Atomic uint64_t block; // in relaxed order, since events order the commands

struct set_bytes {
    atomic_bool is_whole; // then the cells mean nothing, so an input's are never touched
    atomic_bool is_abandoned;
    _Atomic uint64_t last_gap; // the byte that was last found unset
    block blocks[];
};

// The bits of a block's first `count` bytes.
static uint64_t bits_below(uint64_t count)
{
    if (count >= BLOCK_BYTES)
        return FULL_BLOCK;
    uint64_t bit = count / SET_BYTES_PER_CELL * 8 + count % SET_BYTES_PER_CELL;
    return ((UINT64_C(1) << bit) - 1) & FULL_BLOCK;
}

// The bits, in the block at `index`, of the bytes first <= i < end.
static uint64_t bits_between(uint64_t index, uint64_t first, uint64_t end)
{
    uint64_t start = index * BLOCK_BYTES;
    return bits_below(end - start) & ~bits_below(MAX(first, start) - start);
}

static void mark(block *blocks, uint64_t first, uint64_t end, bool is_set)
{
    for (uint64_t index = first / BLOCK_BYTES; index * BLOCK_BYTES < end; index++) {
        uint64_t bits = bits_between(index, first, end);
        if (bits == FULL_BLOCK)
            atomic_store_explicit(&blocks[index], is_set ? bits : 0, memory_order_relaxed);
        else if (is_set)
            atomic_fetch_or_explicit(&blocks[index], bits, memory_order_relaxed);
        else
            atomic_fetch_and_explicit(&blocks[index], ~bits, memory_order_relaxed);
    }
}

// The first of the bytes first <= i < end that is set, or that is not, or else `end`.
static uint64_t find(const struct set_bytes *set, uint64_t first, uint64_t end, bool is_set)
{
    for (uint64_t index = first / BLOCK_BYTES; index * BLOCK_BYTES < end; index++) {
        uint64_t cells = atomic_load_explicit(&set->blocks[index], memory_order_relaxed);
        uint64_t found = (is_set ? cells : ~cells) & FULL_BLOCK;
        if (found && (found &= bits_between(index, first, end))) {
            uint64_t bit = (uint64_t)__builtin_ctzll(found);
            return index * BLOCK_BYTES + bit / 8 * SET_BYTES_PER_CELL + bit % 8;
        }
    }
    return end;
}

// NULL unless some bytes may be unset.
static struct set_bytes *partial(const struct allocation *allocation)
{
    struct set_bytes *set = allocation ? allocation->set_bytes : NULL;
    return set && !set->is_whole && !set->is_abandoned ? set : NULL;
}

static uint64_t row_start(const struct allocation *allocation, const struct span *span, size_t row)
{
    return (uint64_t)(span_row(span, row) - allocation->address);
}

bool set_bytes_follow(struct allocation *allocation)
{
    assert(!allocation->set_bytes);
    allocation->set_bytes =
        calloc(1, sizeof(struct set_bytes) + (allocation->size / BLOCK_BYTES + 1) * sizeof(block));
    return allocation->set_bytes;
}

void set_bytes_abandon(struct allocation *allocation)
{
    if (allocation->set_bytes)
        allocation->set_bytes->is_abandoned = true;
}

void set_bytes_release(struct allocation *allocation)
{
    free(allocation->set_bytes);
    allocation->set_bytes = NULL;
}

void set_bytes_add_all(struct allocation *allocation)
{
    struct set_bytes *set = partial(allocation);
    if (set)
        set->is_whole = true;
}

void set_bytes_add(struct allocation *allocation, const struct span *span)
{
    struct set_bytes *set = partial(allocation);
    if (!set)
        return;
    assert(allocation_contains(allocation, span));
    if (span->size[0] * span_row_count(span) == allocation->size) {
        set->is_whole = true;
        return;
    }
    for (size_t row = 0; row < span_row_count(span); row++) {
        uint64_t first = row_start(allocation, span, row);
        mark(set->blocks, first, first + span->size[0], true);
    }
}

static void take_away(struct allocation *allocation, uint64_t first, uint64_t end)
{
    struct set_bytes *set = allocation->set_bytes;
    if (set->is_whole) {
        mark(set->blocks, 0, allocation->size, true);
        set->is_whole = false;
    }
    mark(set->blocks, first, end, false);
}

void set_bytes_copy(struct allocation *target, const struct span *to, struct allocation *source,
                    const struct span *from)
{
    const struct set_bytes *given = partial(source);
    set_bytes_add(target, to);
    if (!given || !target || !target->set_bytes)
        return;
    for (size_t row = 0; row < span_row_count(from); row++) {
        uint64_t first = row_start(source, from, row), end = first + from->size[0];
        uint64_t shift = row_start(target, to, row) - first;
        while ((first = find(given, first, end, false)) < end) {
            uint64_t gap_end = find(given, first + 1, end, true);
            take_away(target, first + shift, gap_end + shift);
            first = gap_end;
        }
    }
}

// The search goes on from the last gap, so a buffer that fills up in many steps is read twice.
uint8_t *set_bytes_cells(struct allocation *allocation)
{
    struct set_bytes *set = partial(allocation);
    if (!set)
        return NULL;
    uint64_t start = set->last_gap, gap = find(set, start, allocation->size, false);
    if (gap == allocation->size && (gap = find(set, 0, start, false)) == start) {
        set->is_whole = true;
        return NULL;
    }
    set->last_gap = gap;
    return (uint8_t *)set->blocks;
}

void set_bytes_mark(uint8_t *cells, int64_t offset, uint64_t bytes, bool is_set)
{
    uint64_t within = (uint64_t)offset % SET_BYTES_PER_CELL;
    uint8_t *cell = cells + (offset - (int64_t)within) / SET_BYTES_PER_CELL;
    uint64_t before = (uintptr_t)cell % BLOCK_CELLS, first = before * SET_BYTES_PER_CELL + within;
    mark((block *)(cell - before), first, first + bytes, is_set);
}
