// Shadow memory: a few numbers, the *stamps*, for each cell of memory that a launch has touched.
//
// A *chunk* stands for a page. Its *cells* are as large as all the accesses to it so far allow.
// Each of its *planes* has room for one stamp for every cell, in *blocks* of 16. Neighbouring
// work-items mostly touch neighbouring cells, so most blocks are just a first stamp and a step.
#pragma once

#include "backend/check/races_pool.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    RACES_CHUNK_SHIFT = 12,
    RACES_CHUNK_BYTES = 1 << RACES_CHUNK_SHIFT,
    RACES_BLOCK_CELLS = 16,
    RACES_LARGEST_CELL = 16,
    RACES_MOST_PLANES = 8,
};

// Cell i has the stamp first + i * step.
struct races_run {
    uint64_t first;
    int64_t step;
};

struct races_block {
    union {
        uint64_t first;
        uint32_t *narrow;
        uint64_t *wide;
    };
    int32_t step;
    uint16_t mask;      // the cells that have a stamp
    uint8_t stamp_size; // of those in its array, or 0 while it needs none
};

struct races_chunk {
    atomic_bool is_locked; // guards the rest, in global memory
    uint8_t shift;         // of a cell's size
    uint8_t plane_count;
    struct races_block *planes[RACES_MOST_PLANES];
};

// The chunks of global memory, as a tree by address. All zero is an empty one.
struct races_directory {
    void *_Atomic root;
};

// Those that return NULL or false have found no memory.

struct races_chunk *races_directory_find(struct races_directory *directory, struct races_pool *pool,
                                         uintptr_t page);

bool races_chunk_add_plane(struct races_pool *pool, struct races_chunk *chunk);
// Gives it smaller cells, with the same stamps.
bool races_chunk_refine(struct races_pool *pool, struct races_chunk *chunk, unsigned shift);

static inline uint64_t races_run_at(struct races_run run, unsigned cell)
{
    return run.first + (uint64_t)run.step * cell;
}

static inline uint64_t races_block_get(const struct races_block *block, unsigned cell)
{
    return !block->stamp_size ? races_run_at((struct races_run){block->first, block->step}, cell)
           : block->stamp_size == 4 ? block->narrow[cell]
                                    : block->wide[cell];
}

// Whether the stamps of these cells, which all have one, are `step` apart.
bool races_block_has_step(const struct races_block *block, unsigned cells, int64_t step);

bool races_block_mix(struct races_pool *pool, struct races_block *block, unsigned cells,
                     struct races_run run);

static inline bool races_block_set(struct races_pool *pool, struct races_block *block,
                                   unsigned cells, struct races_run run)
{
    unsigned cell = (unsigned)__builtin_ctz(cells);
    if (block->stamp_size == sizeof *block->narrow && cells == 1U << cell &&
        races_run_at(run, cell) <= UINT32_MAX) {
        block->narrow[cell] = (uint32_t)races_run_at(run, cell);
        block->mask |= cells;
        return true;
    }
    bool is_whole = !(block->mask & ~cells) && run.step == (int32_t)run.step;
    if (block->stamp_size || !(is_whole || (block->first == run.first && block->step == run.step)))
        return races_block_mix(pool, block, cells, run);
    block->first = run.first;
    block->step = (int32_t)run.step;
    block->mask |= cells;
    return true;
}

// A lock that a kernel's thread may be stopped in. It lasts no longer than the launch.
void races_lock_slowly(atomic_bool *is_locked);

static inline void races_lock(atomic_bool *is_locked)
{
    if (atomic_exchange_explicit(is_locked, true, memory_order_acquire))
        races_lock_slowly(is_locked);
}

static inline void races_unlock(atomic_bool *is_locked)
{
    atomic_store_explicit(is_locked, false, memory_order_release);
}

#define RACES_EACH_BIT(bit, bits)                                                                  \
    for (uint64_t bit##s_left = (bits), bit;                                                       \
         bit##s_left && (bit = (uint64_t)__builtin_ctzll(bit##s_left), true);                      \
         bit##s_left &= bit##s_left - 1)
