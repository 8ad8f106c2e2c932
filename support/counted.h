// A reference count that knows how to destroy the object around it.
#pragma once

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct counted {
    _Atomic uint64_t references;
    void (*destroy)(struct counted *counted); // runs on any thread, outside every lock
};

static inline void counted_init(struct counted *counted, void (*destroy)(struct counted *))
{
    atomic_init(&counted->references, 1);
    counted->destroy = destroy;
}

static inline bool counted_is_alive(const struct counted *counted)
{
    return atomic_load_explicit(&counted->references, memory_order_relaxed) != 0;
}

// For an object whose memory is still there, though its last reference may have gone.
static inline bool counted_try_retain(struct counted *counted)
{
    uint64_t references = atomic_load_explicit(&counted->references, memory_order_relaxed);
    while (references &&
           !atomic_compare_exchange_weak(&counted->references, &references, references + 1))
        continue;
    return references != 0;
}

// Both accept NULL.
static inline void counted_retain(struct counted *counted)
{
    assert(!counted || counted_is_alive(counted));
    if (counted)
        atomic_fetch_add_explicit(&counted->references, 1, memory_order_relaxed);
}

static inline void counted_release(struct counted *counted)
{
    assert(!counted || counted_is_alive(counted));
    if (counted && atomic_fetch_sub_explicit(&counted->references, 1, memory_order_acq_rel) == 1)
        counted->destroy(counted);
}
