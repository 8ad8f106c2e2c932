// How the slices of several commands can run by turns, with the same result as one after another.
//
// A *position* is a slice of the first command, and stands for the slice at the same fraction of
// each other's. The positions are cut into segments. In a segment, each *link* runs a trapezoid:
// from `ahead` slices after its start to `behind` slices before its end. That touches nothing that
// depends on another segment. What is left between two trapezoids is a *seam*, which runs once both
// have.
//
//     link 2   |   ====   |  seam  |   ====   |
//     link 1   |  ======  |  ....  |  ======  |
//     link 0   | ======== |        | ======== |
#pragma once

#include "backend/queue/sweep.h"

#define CHAIN_MOST_LINKS 32

struct chain_link {
    uint64_t slices;
    uint64_t ahead, behind;
    bool is_reused; // a later link touches what it writes
};

struct chain_plan {
    uint32_t count;     // of the links. Below 2, there is no chain
    const char *reason; // why there are no more, if more were offered
    uint64_t band;      // the positions that go through all the links at a time
    uint64_t segment;   // in positions. The last segment is longer
    uint64_t segment_count;
    struct chain_link links[CHAIN_MOST_LINKS];
};

// For as many of the first sweeps as gain by it. Returns true if the same ones had been planned.
bool chain_plan_make(struct chain_plan *plan, struct sweep *const *sweeps, uint32_t count,
                     uint32_t worker_count);

// The ends of a link's trapezoid, at a position where one starts or has got to.
uint64_t chain_plan_start(const struct chain_plan *plan, uint32_t link, uint64_t position);
uint64_t chain_plan_front(const struct chain_plan *plan, uint32_t link, uint64_t position);
