#include "backend/check/races_pool.h"

#include "backend/queue/runner.h"
#include "support/lock.h"

#include <stdlib.h>
#include <string.h>

#define SLAB_BYTES ((size_t)256 << 10)
#define MOST_SPARE_SLABS 1024

struct races_slab {
    struct races_slab *next;
    _Alignas(64) char bytes[SLAB_BYTES];
};

static struct {
    struct lock lock;
    struct races_slab *first;
    unsigned count;
} spare;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&spare.lock);
}

static struct races_slab *take_slab(void)
{
    lock_acquire(&spare.lock);
    struct races_slab *slab = spare.first;
    if (slab) {
        spare.first = slab->next;
        spare.count--;
    }
    lock_release(&spare.lock);
    slab = slab ?: aligned_alloc(_Alignof(struct races_slab), sizeof *slab);
    if (slab)
        slab->next = NULL;
    return slab;
}

static bool move_on(struct races_pool *pool)
{
    struct races_slab **link = pool->current ? &pool->current->next : &pool->first;
    if (!*link && !pool->is_refused) {
        runner_enter_driver();
        *link = take_slab();
        pool->is_refused = !*link;
        runner_leave_driver();
    }
    if (!*link)
        return false;
    pool->current = *link;
    pool->next = pool->current->bytes;
    pool->end = pool->next + SLAB_BYTES;
    return true;
}

void *races_pool_take(struct races_pool *pool, size_t size)
{
    assert(size && size <= RACES_POOL_LARGEST);
    size = (size + 15) & ~(size_t)15;
    if ((size_t)(pool->end - pool->next) < size && !move_on(pool))
        return NULL;
    char *bytes = pool->next;
    pool->next += size;
    return memset(bytes, 0, size);
}

void races_pool_rewind(struct races_pool *pool)
{
    *pool = (struct races_pool){.first = pool->first, .is_refused = pool->is_refused};
}

void races_pool_release(struct races_pool *pool)
{
    while (pool->first) {
        struct races_slab *slab = pool->first;
        pool->first = slab->next;
        lock_acquire(&spare.lock);
        bool is_kept = spare.count < MOST_SPARE_SLABS;
        if (is_kept) {
            slab->next = spare.first;
            spare.first = slab;
            spare.count++;
        }
        lock_release(&spare.lock);
        if (!is_kept)
            free(slab);
    }
    *pool = (struct races_pool){0};
}
