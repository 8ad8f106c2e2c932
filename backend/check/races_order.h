// What orders two accesses of one group: its barriers, those of its sub-groups, and the waits for
// its asynchronous copies.
#pragma once

#include "backend/check/races_state.h"

// The thread has come to another group, or past some barriers.
void races_order_advance(struct racer *racer, uint64_t group, uint64_t phase);
// Outside any hook, or between runner_enter_driver() and runner_leave_driver().
void races_order_end_group(struct racer *racer);

void races_order_sub_group_barrier(struct racer *racer, unsigned spaces, uint64_t item);
// `stamp` has the work-item and the site.
void races_order_start_copy(struct racer *racer, uint64_t stamp, uint64_t event, uint64_t number);
void races_order_wait(struct racer *racer, const uint64_t *events, uint64_t count);

bool races_order_is_copy_done(const struct racer *racer, uint64_t number);

// Whether those order an earlier access before one that this thread makes now.
static inline bool races_order_holds(const struct racer *racer, enum weft_race_space space,
                                     uint64_t earlier, uint64_t now)
{
    const struct races *races = racer->races;
    enum races_distance distance = races_distance(races, earlier, now);
    uint64_t time = races_time_of(races, earlier);
    if (distance == RACES_OTHER_GROUP)
        return false;
    if (races->traits & WEFT_RACE_COPIES) { // a copy is no work-item's own
        bool copies = races_site_of(races, now)->traits & WEFT_RACE_COPIES;
        if (races_site_of(races, earlier)->traits & WEFT_RACE_COPIES)
            return (copies && time == racer->copy) || races_order_is_copy_done(racer, time);
        if (copies && races->local_bits)
            distance = RACES_SAME_GROUP;
    }
    return distance == RACES_SAME_ITEM || time < racer->barrier_times[space] ||
           (distance == RACES_SAME_SUB_GROUP &&
            time < racer->sub_group_times[races_local_id_of(races, now) >> races->sub_group_bits]
                                         [space]);
}
