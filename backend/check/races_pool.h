// Memory for one thread's part in a launch, which is given back all at once. Later launches reuse
// it, since fresh pages cost more than all the checks on them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// All zero is an empty pool.
struct races_pool {
    char *next, *end;
    struct races_slab *first, *current;
    bool is_refused; // so it asks no more, which would take a system call for each access
};

#define RACES_POOL_LARGEST ((size_t)128 << 10)

// For a hook. Zeroed and aligned to 16 bytes, or NULL when there is no memory.
void *races_pool_take(struct races_pool *pool, size_t size);

// Keeps the memory, for the pool to hand out again.
void races_pool_rewind(struct races_pool *pool);
void races_pool_release(struct races_pool *pool);
