#include "backend/check/races_shadow.h"

#include "support/lock.h"

#include <sched.h>

// The top byte of an address may hold a tag.
enum { LEVEL_BITS = 9, LEVEL_COUNT = 5, SPINS = 200 };

void races_lock_slowly(atomic_bool *is_locked)
{
    do
        for (unsigned spins = 0; atomic_load_explicit(is_locked, memory_order_relaxed); spins++)
            if (spins < SPINS)
                lock_pause();
            else
                sched_yield();
    while (atomic_exchange_explicit(is_locked, true, memory_order_acquire));
}

// ---- Chunks

static void *follow(void *_Atomic *link, struct races_pool *pool, size_t size)
{
    void *found = atomic_load_explicit(link, memory_order_acquire);
    void *made = found ? NULL : races_pool_take(pool, size);
    return made && atomic_compare_exchange_strong(link, &found, made) ? made : found;
}

struct races_chunk *races_directory_find(struct races_directory *directory, struct races_pool *pool,
                                         uintptr_t page)
{
    void *_Atomic *link = &directory->root;
    for (unsigned level = LEVEL_COUNT; level-- > 0;) {
        void *_Atomic *node = follow(link, pool, sizeof *node << LEVEL_BITS);
        if (!node)
            return NULL;
        link = &node[page >> level * LEVEL_BITS & ((1 << LEVEL_BITS) - 1)];
    }
    return follow(link, pool, sizeof(struct races_chunk));
}

static unsigned block_count(unsigned shift)
{
    return (RACES_CHUNK_BYTES / RACES_BLOCK_CELLS) >> shift;
}

static struct races_block *make_plane(struct races_pool *pool, unsigned shift)
{
    return races_pool_take(pool, block_count(shift) * sizeof(struct races_block));
}

bool races_chunk_add_plane(struct races_pool *pool, struct races_chunk *chunk)
{
    assert(chunk->plane_count < RACES_MOST_PLANES);
    struct races_block *plane = make_plane(pool, chunk->shift);
    if (plane)
        chunk->planes[chunk->plane_count++] = plane;
    return plane;
}

// Each cell becomes `parts` of them, which is at most a block.
static bool spread_plane(struct races_pool *pool, const struct races_block *from, unsigned count,
                         struct races_block *to, unsigned parts)
{
    for (unsigned i = 0; i < count; i++)
        RACES_EACH_BIT (cell, from[i].mask) {
            uint64_t first = ((uint64_t)i * RACES_BLOCK_CELLS + cell) * parts;
            if (!races_block_set(pool, &to[first / RACES_BLOCK_CELLS],
                                 ((1U << parts) - 1) << first % RACES_BLOCK_CELLS,
                                 (struct races_run){races_block_get(&from[i], cell), 0}))
                return false;
        }
    return true;
}

bool races_chunk_refine(struct races_pool *pool, struct races_chunk *chunk, unsigned shift)
{
    assert(shift < chunk->shift);
    struct races_block *planes[RACES_MOST_PLANES];
    for (unsigned i = 0; i < chunk->plane_count; i++) {
        planes[i] = make_plane(pool, shift);
        if (!planes[i] || !spread_plane(pool, chunk->planes[i], block_count(chunk->shift),
                                        planes[i], 1U << (chunk->shift - shift)))
            return false;
    }
    for (unsigned i = 0; i < chunk->plane_count; i++)
        chunk->planes[i] = planes[i];
    chunk->shift = (uint8_t)shift;
    return true;
}

// ---- Blocks

static bool follows_run(const struct races_block *block, unsigned cells, struct races_run run)
{
    RACES_EACH_BIT (cell, cells)
        if (races_block_get(block, cell) != races_run_at(run, cell))
            return false;
    return true;
}

bool races_block_has_step(const struct races_block *block, unsigned cells, int64_t step)
{
    if (!block->stamp_size)
        return block->step == step;
    unsigned cell = (unsigned)__builtin_ctz(cells);
    return follows_run(
        block, cells,
        (struct races_run){races_block_get(block, cell) - (uint64_t)step * cell, step});
}

static void fill(struct races_block *block, unsigned cells, struct races_run run)
{
    RACES_EACH_BIT (cell, cells)
        if (block->stamp_size == sizeof *block->narrow)
            block->narrow[cell] = (uint32_t)races_run_at(run, cell);
        else
            block->wide[cell] = races_run_at(run, cell);
}

// Whether one run has both the stamps that stay and the new ones. Two single cells make a new one,
// if they are neighbours or alike.
static bool join(struct races_block *block, unsigned cells, struct races_run run)
{
    unsigned staying = block->mask & ~cells;
    unsigned old = (unsigned)__builtin_ctz(staying | 1U << RACES_BLOCK_CELLS);
    unsigned new = (unsigned)__builtin_ctz(cells);
    uint64_t stamp = races_run_at(run, new);
    if (cells == 1U << new && staying == 1U << old) {
        int64_t rise = (int64_t)(stamp - races_block_get(block, old));
        run.step = new == old + 1 ? rise : old == new + 1 ? -rise : 0;
        run.first = stamp - (uint64_t)run.step * new;
    } else if (cells == 1U << new) {
        return races_block_get(block, new) == stamp;
    }
    if (run.step != (int32_t)run.step || !follows_run(block, staying, run))
        return false;
    block->first = run.first;
    block->step = (int32_t)run.step;
    return true;
}

// The stamps of a run lie between those at its ends.
static bool is_narrow(unsigned cells, struct races_run run)
{
    return (races_run_at(run, (unsigned)__builtin_ctz(cells)) |
            races_run_at(run, 31 - (unsigned)__builtin_clz(cells))) <= UINT32_MAX;
}

static bool make_array(struct races_pool *pool, struct races_block *block, size_t stamp_size)
{
    struct races_block old = *block;
    void *stamps = races_pool_take(pool, RACES_BLOCK_CELLS * stamp_size);
    if (!stamps)
        return false;
    block->wide = stamps;
    block->stamp_size = (uint8_t)stamp_size;
    RACES_EACH_BIT (cell, old.mask)
        fill(block, 1U << cell, (struct races_run){races_block_get(&old, cell), 0});
    return true;
}

bool races_block_mix(struct races_pool *pool, struct races_block *block, unsigned cells,
                     struct races_run run)
{
    if (block->stamp_size || !join(block, cells, run)) {
        bool fits = is_narrow(cells, run) &&
                    (block->stamp_size || !block->mask ||
                     is_narrow(block->mask, (struct races_run){block->first, block->step}));
        size_t size = fits ? sizeof *block->narrow : sizeof *block->wide;
        if (size > block->stamp_size && !make_array(pool, block, size))
            return false;
        fill(block, cells, run);
    }
    block->mask |= cells;
    return true;
}
