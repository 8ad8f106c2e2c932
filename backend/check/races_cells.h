// Judges an access against the stamps of the cells that it touches, and chooses which to keep.
#pragma once

#include "backend/check/races_state.h"
#include "backend/system/sanitizers.h"

#include <string.h>

// An access to some cells of one block.
struct races_visit {
    struct racer *racer;
    const struct weft_race_site *site;
    enum weft_race_space space;
    struct races_chunk *chunk; // locked
    unsigned index;            // of the block
    uintptr_t address;         // of its first cell
    uintptr_t values;          // what a plain write stores, as if from that cell on; or 0
    struct races_run stamps;
    bool may_signal; // it is one work-item's write, in a kernel that may wait
};

// Whether the block's cells may take a stamp in this plane, though they could do without.
static inline bool races_cells_can_afford(const struct races_visit *visit, unsigned plane)
{
    enum { QUARTERS_FOR_EACH_BYTE = 15 }; // of global memory
    if (!plane || visit->space == WEFT_RACE_LOCAL)
        return true;
    unsigned bytes = sizeof(struct races_block) / RACES_BLOCK_CELLS +
                     visit->chunk->planes[0][visit->index].stamp_size;
    return 4 * (plane + 1) * bytes <= (unsigned)QUARTERS_FOR_EACH_BYTE << visit->chunk->shift;
}

// Reports the races, and keeps what later accesses need to know.
void races_cells_judge(const struct races_visit *visit, unsigned cells);
void races_cells_write(const struct races_visit *visit, unsigned cells);
// Whether another thread may be waiting for the cell to change.
bool races_cells_is_polled(const struct races_visit *visit, unsigned cell);

// Nearly all accesses find only their own work-items' reads, or nothing. This does all that judging
// would then do, or else returns false.
__attribute__((always_inline)) static inline bool races_cells_claim(const struct races_visit *visit,
                                                                    unsigned cells, unsigned first)
{
    const struct races *races = visit->racer->races;
    const struct races_chunk *chunk = visit->chunk;
    uint64_t now = races_run_at(visit->stamps, first);
    unsigned free = RACES_MOST_PLANES;
    for (unsigned plane = chunk->plane_count; plane-- > 0;) {
        const struct races_block *block = &chunk->planes[plane][visit->index];
        if (!(block->mask & cells)) {
            free = plane;
            continue;
        }
        if (cells != 1U << first && ((block->mask & cells) != cells || block->stamp_size ||
                                     block->step != visit->stamps.step))
            return false;
        uint64_t earlier = races_block_get(block, first);
        if (races_item_of(races, earlier ^ now) || races->traits & WEFT_RACE_COPIES)
            return false;
        if (!((earlier ^ now) & races->site_mask))
            return earlier == now && visit->site->action != WEFT_RACE_WRITE;
        if (races_site_of(races, earlier)->action & visit->site->action & WEFT_RACE_WRITE)
            return false;
    }
    return free < RACES_MOST_PLANES && races_cells_can_afford(visit, free) &&
           races_block_set(&visit->racer->pools[visit->space], &chunk->planes[free][visit->index],
                           cells, visit->stamps);
}

// Also makes a write that has values, which the kernel then repeats. A signal is left to the kernel
// alone: `*lock = 0` would open the lock again under its next holder. `first` is the first of the
// cells.
__attribute__((always_inline)) static inline void races_cells_visit(const struct races_visit *visit,
                                                                    unsigned cells, unsigned first)
{
    bool is_signal = visit->may_signal && races_cells_is_polled(visit, first);
    if (!races_cells_claim(visit, cells, first))
        races_cells_judge(visit, cells);
    if (!visit->values || is_signal)
        return;
    size_t word = sizeof(uint32_t), before = first * word;
    SANITIZERS_LOOK_AWAY();
    if (cells == 1U << first && 1U << visit->chunk->shift == word)
        memmove((void *)(visit->address + before), (void *)(visit->values + before), word);
    else
        races_cells_write(visit, cells);
    SANITIZERS_LOOK_BACK();
}
