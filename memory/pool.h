// The process's pools as a whole. allocation.h takes memory from them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct failure;

struct pool_usage {
    uint64_t allocations;
    uint64_t requested;  // bytes that those allocations asked for
    uint64_t mapped;     // bytes held from the system, in use or not
    uint64_t idle;       // the part of `mapped` that a trim would return
    uint64_t persistent; // the part of `mapped` that belongs to the persistent mode
    uint64_t peak_mapped;
};

struct pool_usage pool_usage(void);

// Returns idle memory to the system, oldest first, until at most `keep` bytes of it are left.
void pool_trim(uint64_t keep);

// Fails every allocation of the slab, if any, that has `address` in a gap beside it.
void pool_fail_mapping(uintptr_t address, struct failure *failure);

// Whether `address` is in a gap beside a slab.
bool pool_has_gap_at(uintptr_t address);

// Bounds the memory that idle slabs may hold. Until it is set, they hold none.
void pool_set_idle_limit(uint64_t bytes);
