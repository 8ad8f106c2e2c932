// Judges an access against the stamps of the cells that it touches, and chooses which to keep.
#pragma once

#include "backend/check/races_state.h"

// An access to some cells of one block.
struct races_visit {
    struct racer *racer;
    const struct weft_race_site *site;
    enum weft_race_space space;
    struct races_chunk *chunk; // locked
    uintptr_t address;         // of the block's first cell
    uintptr_t values;          // what a plain write stores, as if from that cell on; or 0
    struct races_run stamps;
};

// Also makes a write that has values.
void races_cells_visit(const struct races_visit *visit, unsigned cells);
