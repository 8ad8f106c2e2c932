// Gives a large launch its sweep, from its code's footprint. A slice is all the groups that have
// the same id in one dimension, or a few such ids.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/sweep.h"

struct slicing {
    uint32_t dimension;
    uint64_t groups; // in a slice, along that
};

// Why no launch of this code can be chained, or NULL.
const char *slicing_obstacle(const struct code *code);

// A kernel that ignores its groups may as well have them one row high, which makes for less skew.
void slicing_thin_groups(const struct weft_kernel_info *kernel, struct weft_launch *launch);

// Returns NULL if it cannot be chained, and then sets `reason` unless its data is small. `cost` is
// the time that one thread would take.
struct sweep *slicing_sweep(const struct code *code, const struct weft_launch *launch,
                            uint64_t cost, struct slicing *slicing, const char **reason);

// If the kernel is one grid-stride loop over much data, gives the launch a work-item for each
// index. That does the same only if its sweep then has independent slices of one group each.
bool slicing_widen(const struct code *code, struct weft_launch *launch);
bool slicing_is_independent(const struct code *code, const struct weft_launch *launch);

struct weft_group_box slicing_box(const struct slicing *slicing, const struct weft_launch *launch,
                                  uint64_t first, uint64_t end);

// For code that tests its footprints: a copy of the launch to free(), which lets it touch only what
// the sweep says of this box. NULL when there is no memory.
struct weft_launch *slicing_with_footprints(const struct code *code,
                                            const struct weft_launch *launch, unsigned dimension,
                                            const struct weft_group_box *box);
