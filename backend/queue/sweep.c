#include "backend/queue/sweep.h"

#include "backend/system/machine.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_BYTES_PER_NANOSECOND 64
#define LEAST_STEPS 8 // in which an access must cross its bytes, to count as moving

static void destroy(struct counted *counted)
{
    struct sweep *sweep = CONTAINER_OF(counted, struct sweep, counted);
    free(sweep->plan);
    free(sweep);
}

struct sweep *sweep_create(uint64_t slices, uint32_t access_limit)
{
    static _Atomic uint64_t last_serial;
    struct sweep *sweep = malloc(sizeof *sweep + access_limit * sizeof *sweep->accesses);
    if (!sweep)
        return NULL;
    *sweep = (struct sweep){.serial = ++last_serial, .slices = slices};
    counted_init(&sweep->counted, destroy);
    return sweep;
}

static bool moves(const struct sweep_access *access)
{
    return access->end - access->first <= (access->limit - access->lowest) / LEAST_STEPS;
}

// Accesses that overlap are mostly to the same array, so the largest overlap stands for all.
uint64_t sweep_new_bytes(const struct sweep_access *access, const struct sweep *sweep,
                         uint32_t count)
{
    int64_t known = 0;
    for (const struct sweep_access *other = sweep->accesses; other < sweep->accesses + count;
         other++)
        if (moves(other))
            known =
                MAX(known, MIN(access->limit, other->limit) - MAX(access->lowest, other->lowest));
    return moves(access) ? (uint64_t)(access->limit - access->lowest - known) : 0;
}

void sweep_add(struct sweep *sweep, struct sweep_access access)
{
    assert(access.slope >= 0);
    access.lowest = MAX(access.lowest, access.first);
    access.limit = MIN(access.limit, access.end + access.slope * (int64_t)(sweep->slices - 1));
    if (access.first >= access.end || access.lowest >= access.limit)
        return;
    sweep->moving_bytes += sweep_new_bytes(&access, sweep, sweep->count);
    sweep->accesses[sweep->count++] = access;
}

bool sweep_has_independent_slices(const struct sweep *sweep)
{
    const struct sweep_access *end = sweep->accesses + sweep->count;
    for (const struct sweep_access *write = sweep->accesses; write < end; write++)
        for (const struct sweep_access *other = sweep->accesses; write->writes && other < end;
             other++)
            if (sweep_overlap(write, other) &&
                (other->slope != write->slope ||
                 MAX(write->end, other->end) - MIN(write->first, other->first) > write->slope))
                return false;
    return true;
}

bool sweep_suits_cost(uint64_t nanoseconds)
{
    return sweep_suits_bytes(MIN(nanoseconds, UINT64_C(1) << 50) * MOST_BYTES_PER_NANOSECOND);
}

bool sweep_suits_bytes(uint64_t bytes)
{
    return machine_cache_is_below(2 * bytes);
}
