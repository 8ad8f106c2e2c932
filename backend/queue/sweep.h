// A *sweep* says how a command moves through memory, so that the scheduler can chain it.
//
// The command's work is cut into *slices*, such as the rows of a picture. From each slice to the
// next, the bytes of an access move on by its slope. An access with no slope stands still.
#pragma once

#include "support/counted.h"

struct sweep_access {
    int64_t first, end; // the addresses that slice 0 may touch, which may reach outside the rest
    int64_t slope;
    int64_t lowest, limit; // those that any slice may touch
    bool writes;
};

// Constant, but for `plan`. The replays of a recorded command share it.
struct sweep {
    struct counted counted;
    uint64_t serial; // that no other has
    uint64_t slices;
    uint64_t moving_bytes; // those that only a small part of the slices touch
    void *_Atomic plan;    // of the last chain that it led, to free(); a user takes it meanwhile
    uint32_t count;
    struct sweep_access accesses[];
};

// Returns NULL when there is no memory. Release through `counted`.
struct sweep *sweep_create(uint64_t slices, uint32_t access_limit);

// `lowest` and `limit` are those of the whole object, and are narrowed here.
void sweep_add(struct sweep *sweep, struct sweep_access access);

static inline bool sweep_overlap(const struct sweep_access *left, const struct sweep_access *right)
{
    return left->lowest < right->limit && right->lowest < left->limit;
}

// The bytes of the access that move, less those of the first `count` accesses of a sweep.
uint64_t sweep_new_bytes(const struct sweep_access *access, const struct sweep *sweep,
                         uint32_t count);

// Whether no slice touches a byte that another writes.
bool sweep_has_independent_slices(const struct sweep *sweep);

// Whether a command is worth a sweep: by the time that a thread would take, it may move half of
// what the caches hold. The second asks that of its bytes.
bool sweep_suits_cost(uint64_t nanoseconds);
bool sweep_suits_bytes(uint64_t bytes);
