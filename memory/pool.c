// Sizes are rounded up to classes, four to each doubling. A small class cuts a slab into many
// allocations, and a large one has a slab for each. A slab with nothing in use is idle: it waits
// for reuse with its pages in place, until a trim or until it has waited too long. A slot is
// cleared only when it passes to another owner.
#include "memory/pool.h"

#include "memory/allocation.h"
#include "memory/pages.h"
#include "memory/ranges.h"
#include "memory/set_bytes.h"
#include "support/clock.h"
#include "support/list.h"
#include "support/lock.h"
#include "support/thread.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define CLASS_COUNT 256
#define SMALL_SLAB_SIZE ((size_t)256 << 10)
#define MEDIUM_SIZE ((size_t)64 << 10) // from here on, slabs are made of huge pages
#define LARGE_SIZE ((size_t)1 << 20)   // above this, an allocation has a slab to itself
#define ALIASING_SIZE 4096             // addresses this far apart compete for cache sets
#define IDLE_FLOOR ((uint64_t)4 << 20) // not worth a thread to return
#define IDLE_PERIOD CLOCK_SECOND
#define IDLE_PERIODS 3
#define SLABS_COMPARED 8 // in search of a slot that needs no clearing
// A slab between wide gaps takes two of the process's mappings, of which Linux allows about 65,000.
// Slabs beyond this many are packed.
#define MOST_SPACED_SLABS 8192

struct slab {
    struct pages pages;
    struct list *home;    // its class's list
    struct list in_class; // while it has a free allocation
    struct list in_idle;
    struct list in_all;
    struct allocation *free;
    size_t slot_size;
    uint32_t count;
    uint32_t used;
    uint32_t idle_since; // in periods
    uint32_t nodes;      // for which its pages were placed, or 0
    bool persistent;
    bool is_spaced;
    struct allocation allocations[];
};

static struct {
    struct lock lock; // guards all of this, and every slab
    struct list classes[CLASS_COUNT];
    struct list persistent_classes[CLASS_COUNT]; // slabs of many exact sizes, by their class
    struct list idle;                            // oldest first
    struct list persistent_idle;
    struct list all;
    struct pool_usage usage;
    uint64_t expiring; // bytes in `idle`
    uint64_t idle_limit;
    uint32_t period;
    bool sweeping;
} pool;

static atomic_uint spaced_slabs;

static void forget_sweeper(void)
{
    pool.sweeping = false;
}

__attribute__((constructor)) static void initialise(void)
{
    for (int i = 0; i < CLASS_COUNT; i++) {
        list_init(&pool.classes[i]);
        list_init(&pool.persistent_classes[i]);
    }
    list_init(&pool.all);
    list_init(&pool.idle);
    list_init(&pool.persistent_idle);
    lock_guard_fork(&pool.lock);
    pthread_atfork(NULL, NULL, forget_sweeper);
}

static unsigned class_of(size_t size, size_t *class_size)
{
    size_t last = (size - 1) / ALLOCATION_ALIGNMENT;
    unsigned shift = last < 8 ? 0 : 61 - (unsigned)__builtin_clzl(last);
    *class_size = (((last >> shift) + 1) << shift) * ALLOCATION_ALIGNMENT;
    return 4 * shift + (unsigned)(last >> shift);
}

// Arrays that a kernel walks side by side should differ modulo 4 KiB and modulo 64 KiB.
static size_t next_colour(void)
{
    static atomic_uint counter;
    size_t turn = atomic_fetch_add_explicit(&counter, 1, memory_order_relaxed);
    return turn * 7 % 16 * ALIASING_SIZE + turn * 5 % 16 * 256;
}

struct slab_layout {
    size_t first; // offset of the first allocation
    size_t stride;
    size_t count;
    size_t size;
    enum pages_kind kind;
};

static struct slab_layout plan_slab(size_t slot_size, bool persistent)
{
    if (persistent || slot_size > LARGE_SIZE) {
        size_t first = slot_size >= MEDIUM_SIZE ? next_colour() : 0;
        size_t size = first + slot_size;
        return (struct slab_layout){first, slot_size, 1, size,
                                    size >= PAGES_HUGE_SIZE ? PAGES_HUGE : PAGES_SMALL};
    }
    if (slot_size >= MEDIUM_SIZE) {
        size_t first = next_colour();
        size_t stride = slot_size + (size_t)5 * ALIASING_SIZE / 4;
        // Huge pages are resident to their end, so what is left after the last slot must be small.
        size_t huge_pages = slot_size > LARGE_SIZE / 4 * 3 ? 4 : slot_size > LARGE_SIZE / 4 ? 2 : 1;
        size_t size = huge_pages * PAGES_HUGE_SIZE;
        return (struct slab_layout){first, stride, (size - first) / stride, size, PAGES_HUGE};
    }
    size_t stride = slot_size + (slot_size >= ALIASING_SIZE ? 3 * ALLOCATION_ALIGNMENT : 0);
    size_t size = slot_size < 1024 ? SMALL_SLAB_SIZE / 4 : SMALL_SLAB_SIZE;
    return (struct slab_layout){0, stride, size / stride, size, PAGES_SMALL};
}

static bool map_pages(struct slab *slab, const struct slab_layout *layout)
{
    if (spaced_slabs >= MOST_SPACED_SLABS)
        return pages_map_packed(&slab->pages, layout->size);
    slab->is_spaced = pages_map(&slab->pages, layout->size, layout->kind);
    spaced_slabs += slab->is_spaced;
    return slab->is_spaced;
}

static struct slab *map_slab(struct list *home, size_t slot_size, bool persistent)
{
    struct slab_layout layout = plan_slab(slot_size, persistent);
    assert(layout.count > 0 && layout.stride >= slot_size);
    assert(layout.first + (layout.count - 1) * layout.stride + slot_size <= layout.size);
    struct slab *slab = calloc(1, sizeof *slab + layout.count * sizeof *slab->allocations);
    if (!slab || !map_pages(slab, &layout)) {
        free(slab);
        return NULL;
    }
    slab->home = home;
    slab->count = (uint32_t)layout.count;
    slab->slot_size = slot_size;
    slab->persistent = persistent;
    list_init(&slab->in_idle);
    for (size_t i = layout.count; i-- > 0;) {
        struct allocation *allocation = &slab->allocations[i];
        allocation->address = slab->pages.address + layout.first + i * layout.stride;
        allocation->slab = slab;
        allocation->next_free = slab->free;
        slab->free = allocation;
    }
    return slab;
}

static void adopt_slab(struct slab *slab)
{
    assert(lock_held == &pool.lock);
    list_prepend(slab->home, &slab->in_class);
    list_append(&pool.all, &slab->in_all);
    pool.usage.mapped += slab->pages.size;
    if (slab->persistent)
        pool.usage.persistent += slab->pages.size;
    if (pool.usage.mapped > pool.usage.peak_mapped)
        pool.usage.peak_mapped = pool.usage.mapped;
}

static void leave_idle(struct slab *slab)
{
    assert(lock_held == &pool.lock);
    assert(!list_empty(&slab->in_idle) && pool.usage.idle >= slab->pages.size);
    assert(slab->persistent || pool.expiring >= slab->pages.size);
    list_remove(&slab->in_idle);
    pool.usage.idle -= slab->pages.size;
    if (!slab->persistent)
        pool.expiring -= slab->pages.size;
}

// Unmaps the oldest slab of `idle`, and drops the lock meanwhile.
static void unmap_oldest(struct list *idle)
{
    assert(!list_empty(idle));
    struct slab *slab = CONTAINER_OF(idle->next, struct slab, in_idle);
    assert(slab->used == 0);
    leave_idle(slab);
    list_remove(&slab->in_class);
    list_remove(&slab->in_all);
    pool.usage.mapped -= slab->pages.size;
    if (slab->persistent)
        pool.usage.persistent -= slab->pages.size;
    lock_release(&pool.lock);
    pages_unmap(&slab->pages);
    spaced_slabs -= slab->is_spaced;
    free(slab);
    lock_acquire(&pool.lock);
}

static bool oldest_has_expired(void)
{
    return !list_empty(&pool.idle) &&
           pool.period - CONTAINER_OF(pool.idle.next, struct slab, in_idle)->idle_since >=
               IDLE_PERIODS;
}

// Lives only while there is idle memory to return.
static void *sweep(void *unused)
{
    (void)unused;
    bool more = true;
    while (more) {
        clock_sleep(IDLE_PERIOD);
        lock_acquire(&pool.lock);
        pool.period++;
        while (oldest_has_expired())
            unmap_oldest(&pool.idle);
        more = pool.sweeping = pool.expiring > IDLE_FLOOR;
        lock_release(&pool.lock);
    }
    return NULL;
}

// Returns whether the caller must start the sweeper.
static bool enter_idle(struct slab *slab)
{
    assert(slab->used == 0 && list_empty(&slab->in_idle));
    pool.usage.idle += slab->pages.size;
    assert(pool.usage.idle <= pool.usage.mapped);
    list_append(slab->persistent ? &pool.persistent_idle : &pool.idle, &slab->in_idle);
    if (slab->persistent)
        return false;
    slab->idle_since = pool.period;
    pool.expiring += slab->pages.size;
    while (pool.expiring > pool.idle_limit)
        unmap_oldest(&pool.idle);
    if (pool.sweeping || pool.expiring <= IDLE_FLOOR)
        return false;
    pool.sweeping = true;
    return true;
}

static void give_back(struct counted *counted)
{
    struct allocation *allocation = CONTAINER_OF(counted, struct allocation, counted);
    struct slab *slab = allocation->slab;
    ranges_clear(allocation);
    set_bytes_release(allocation);

    lock_acquire(&pool.lock);
    assert(slab->used > 0 && pool.usage.allocations > 0 &&
           pool.usage.requested >= allocation->size);
    assert(list_empty(&slab->in_class) == !slab->free);
    pool.usage.allocations--;
    pool.usage.requested -= allocation->size;
    if (!slab->free)
        list_prepend(slab->home, &slab->in_class);
    allocation->next_free = slab->free;
    slab->free = allocation;
    bool needs_sweeper = --slab->used == 0 && enter_idle(slab);
    lock_release(&pool.lock);

    if (needs_sweeper && !thread_start("weft-sweeper", sweep, NULL)) {
        lock_acquire(&pool.lock);
        pool.sweeping = false;
        lock_release(&pool.lock);
    }
}

static struct allocation *take_from(struct slab *slab, size_t size)
{
    struct allocation *allocation = slab->free;
    assert(lock_held == &pool.lock);
    assert(allocation && !counted_is_alive(&allocation->counted) && !ranges_any(allocation));
    assert(size <= slab->slot_size && (uintptr_t)allocation->address % ALLOCATION_ALIGNMENT == 0);
    slab->free = allocation->next_free;
    slab->used++;
    if (!slab->free)
        list_remove(&slab->in_class);
    if (!list_empty(&slab->in_idle))
        leave_idle(slab);
    pool.usage.allocations++;
    pool.usage.requested += size;
    allocation->size = size;
    atomic_store_explicit(&allocation->is_blank, false, memory_order_relaxed);
    counted_init(&allocation->counted, give_back);
    return allocation;
}

static bool needs_clearing(const struct allocation *allocation, uint64_t owner)
{
    return allocation->owner && allocation->owner != owner;
}

// Contexts that work side by side should each get their own slabs back.
static struct slab *choose_slab(struct list *home, size_t slot_size, uint64_t owner)
{
    struct slab *first = NULL;
    unsigned compared = 0;
    for (struct list *link = home->next; link != home && compared < SLABS_COMPARED;
         link = link->next) {
        struct slab *slab = CONTAINER_OF(link, struct slab, in_class);
        if (slab->slot_size != slot_size)
            continue;
        if (!needs_clearing(slab->free, owner))
            return slab;
        if (compared++ == 0)
            first = slab;
    }
    return first;
}

static struct allocation *take_free(struct list *home, size_t slot_size, size_t size,
                                    uint64_t owner)
{
    lock_acquire(&pool.lock);
    struct slab *slab = choose_slab(home, slot_size, owner);
    struct allocation *allocation = slab ? take_from(slab, size) : NULL;
    lock_release(&pool.lock);
    return allocation;
}

static struct allocation *take_new(struct list *home, size_t slot_size, size_t size,
                                   bool persistent)
{
    struct slab *slab = map_slab(home, slot_size, persistent);
    if (!slab) {
        pool_trim(0);
        slab = map_slab(home, slot_size, persistent);
    }
    if (!slab)
        return NULL;
    lock_acquire(&pool.lock);
    adopt_slab(slab);
    struct allocation *allocation = take_from(slab, size);
    lock_release(&pool.lock);
    return allocation;
}

// Clears the whole slot, since its new owner may get it again for a larger size.
static void clear_slot(const struct allocation *allocation)
{
    const struct slab *slab = allocation->slab;
    if (slab->slot_size <= LARGE_SIZE || !pages_drop(&slab->pages))
        memset(allocation->address, 0, slab->slot_size);
}

uint64_t allocation_new_owner(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

struct allocation *allocation_create(size_t size, enum allocation_mode mode, uint64_t owner)
{
    assert(owner);
    if (size == 0 || size > SIZE_MAX / 4)
        return NULL;
    // Only the slots of small classes touch, and there a spare byte keeps allocations apart.
    size_t padded = size + (size < ALIASING_SIZE && mode == ALLOCATION_POOLED);
    size_t slot_size;
    unsigned class = class_of(padded, &slot_size);
    assert(class < CLASS_COUNT && slot_size >= padded);
    bool persistent = mode == ALLOCATION_PERSISTENT;
    if (persistent)
        slot_size = pages_round_up(size, ALLOCATION_ALIGNMENT);
    struct list *home = persistent ? &pool.persistent_classes[class] : &pool.classes[class];
    struct allocation *allocation = take_free(home, slot_size, size, owner);
    if (!allocation)
        allocation = take_new(home, slot_size, size, persistent);
    if (!allocation)
        return NULL;
    if (needs_clearing(allocation, owner))
        clear_slot(allocation);
    allocation->owner = owner;
    return allocation;
}

void allocation_mark_blank(struct allocation *allocation)
{
    if (allocation->slab && allocation->slab->slot_size > LARGE_SIZE)
        allocation->is_blank = true;
}

// The lock keeps a second command from writing before the pages have gone.
void allocation_place(struct allocation *allocation, uint32_t nodes)
{
    struct slab *slab = allocation->slab;
    lock_acquire(&pool.lock);
    if (allocation->is_blank && nodes && slab->nodes != nodes) {
        assert(slab->count == 1);
        pages_drop(&slab->pages);
        slab->nodes = nodes;
    }
    allocation->is_blank = false;
    lock_release(&pool.lock);
}

static void unwrap(struct counted *counted)
{
    struct allocation *allocation = CONTAINER_OF(counted, struct allocation, counted);
    ranges_clear(allocation);
    free(allocation);
}

struct allocation *allocation_wrap(void *address, size_t size)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    *allocation = (struct allocation){.address = address, .size = size};
    counted_init(&allocation->counted, unwrap);
    return allocation;
}

static struct slab *slab_around(uintptr_t address)
{
    for (struct list *link = pool.all.next; link != &pool.all; link = link->next) {
        struct slab *slab = CONTAINER_OF(link, struct slab, in_all);
        if (address - (uintptr_t)slab->pages.reserved < slab->pages.reserved_size)
            return slab;
    }
    return NULL;
}

// The first allocation in use from `*index` on, retained, or NULL. One whose last reference has
// gone is on its way back to the slab.
static struct allocation *retain_next(uintptr_t address, uint32_t *index)
{
    struct allocation *found = NULL;
    lock_acquire(&pool.lock);
    struct slab *slab = slab_around(address);
    while (slab && !found && *index < slab->count) {
        struct allocation *allocation = &slab->allocations[(*index)++];
        found = counted_try_retain(&allocation->counted) ? allocation : NULL;
    }
    lock_release(&pool.lock);
    return found;
}

void pool_fail_mapping(uintptr_t address, struct failure *failure)
{
    uint32_t index = 0;
    for (struct allocation *allocation; (allocation = retain_next(address, &index));) {
        struct span all = span_linear(allocation->address, allocation->size);
        ranges_fail(allocation, &all, failure);
        counted_release(&allocation->counted);
    }
}

bool pool_has_gap_at(uintptr_t address)
{
    lock_acquire(&pool.lock);
    const struct slab *slab = slab_around(address);
    bool is_gap = slab && address - (uintptr_t)slab->pages.address >= slab->pages.size;
    lock_release(&pool.lock);
    return is_gap;
}

struct pool_usage pool_usage(void)
{
    lock_acquire(&pool.lock);
    struct pool_usage usage = pool.usage;
    lock_release(&pool.lock);
    return usage;
}

void pool_trim(uint64_t keep)
{
    lock_acquire(&pool.lock);
    while (pool.usage.idle > keep)
        unmap_oldest(list_empty(&pool.idle) ? &pool.persistent_idle : &pool.idle);
    lock_release(&pool.lock);
}

void pool_set_idle_limit(uint64_t bytes)
{
    lock_acquire(&pool.lock);
    pool.idle_limit = bytes;
    lock_release(&pool.lock);
}
