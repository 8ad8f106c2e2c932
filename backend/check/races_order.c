#include "backend/check/races_order.h"

#include "backend/check/races_report.h"
#include "backend/check/races_sync.h"
#include "backend/queue/runner.h"

#include <string.h>

static void forget_local_memory(struct racer *racer)
{
    struct races_pool *pool = &racer->pools[WEFT_RACE_LOCAL];
    if (!pool->current)
        return;
    races_pool_rewind(pool);
    memset((void *)racer->local_chunks, 0,
           (racer->races->local_bytes / RACES_CHUNK_BYTES + 1) * sizeof *racer->local_chunks);
}

static void finish_awaited_copies(struct racer *racer)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < racer->copies_count; i++)
        if (!racer->copies[i].is_awaited)
            racer->copies[kept++] = racer->copies[i];
    racer->copies_count = kept;
}

void races_order_end_group(struct racer *racer)
{
    finish_awaited_copies(racer);
    for (unsigned i = 0; i < racer->copies_count; i++)
        races_report_unawaited(racer->races, racer->copies[i].stamp);
    racer->copies_count = 0;
}

static void begin_group(struct racer *racer, uint64_t group)
{
    const struct races *races = racer->races;
    if (racer->copies_count) {
        runner_enter_driver();
        races_order_end_group(racer);
        runner_leave_driver();
    }
    forget_local_memory(racer);
    if (racer->clock && races->traits & WEFT_RACE_SUB_GROUP_BARRIERS)
        memset(racer->sub_group_times, 0,
               sizeof *racer->sub_group_times << (races->local_bits - races->sub_group_bits));
    if (racer->knowledge)
        races_sync_begin_group(racer);
    racer->arena = (uintptr_t)runner_current_worker()->arena;
    racer->group = group;
    racer->clock = racer->last_copy = 0;
    racer->barrier_times[WEFT_RACE_LOCAL] = racer->barrier_times[WEFT_RACE_GLOBAL] = 0;
}

// Only a copy that is under way can race with a local access after the barrier. The clock stands
// still where it can, since stamps that differ in time take more memory.
static void pass_barriers(struct racer *racer, uint64_t changed_counts)
{
    finish_awaited_copies(racer);
    if (racer->knowledge)
        races_sync_barrier(racer);
    if (changed_counts >> 32)
        racer->barrier_times[WEFT_RACE_GLOBAL] = races_tick(racer);
    if ((uint32_t)changed_counts && racer->copies_count)
        racer->barrier_times[WEFT_RACE_LOCAL] = races_tick(racer);
    else if ((uint32_t)changed_counts)
        forget_local_memory(racer);
}

void races_order_advance(struct racer *racer, uint64_t group, uint64_t phase)
{
    if (group != racer->group)
        begin_group(racer, group);
    else
        pass_barriers(racer, phase ^ racer->phase);
    racer->phase = phase;
}

void races_order_sub_group_barrier(struct racer *racer, unsigned spaces, uint64_t item)
{
    const struct races *races = racer->races;
    uint64_t time = races_tick(racer);
    RACES_EACH_BIT (space, spaces)
        racer->sub_group_times[races_local_id_of(races, item) >> races->sub_group_bits][space] =
            time;
    if (racer->knowledge)
        races_sync_sub_group_barrier(racer, item);
}

// Every work-item starts every copy. Past the most that are kept, the oldest count as done.
void races_order_start_copy(struct racer *racer, uint64_t stamp, uint64_t event, uint64_t number)
{
    racer->copy = number;
    if (number <= racer->last_copy)
        return;
    racer->last_copy = number;
    if (number >= racer->races->last_time)
        racer->clock = racer->races->last_time;
    struct races_copies *end = racer->copies + racer->copies_count;
    if (racer->copies_count && end[-1].event == event && end[-1].last + 1 == number) {
        end[-1].last = number;
        return;
    }
    if (racer->copies_count == RACES_MOST_COPIES)
        memmove(racer->copies, racer->copies + 1, --racer->copies_count * sizeof *racer->copies);
    racer->copies[racer->copies_count++] =
        (struct races_copies){event, number, number, stamp, false};
}

void races_order_wait(struct racer *racer, const uint64_t *events, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        for (unsigned j = 0; j < racer->copies_count; j++)
            racer->copies[j].is_awaited |= racer->copies[j].event == events[i];
}

bool races_order_is_copy_done(const struct racer *racer, uint64_t number)
{
    for (unsigned i = 0; i < racer->copies_count; i++)
        if (number >= racer->copies[i].first && number <= racer->copies[i].last)
            return false;
    return true;
}
