// What the race checker keeps for a launch, and for each thread that runs some of it.
//
// A *stamp* is one access. From its low bits up, it has the work-item as a weft_race_event numbers
// it, the site, one bit that says that a write's value is no excuse, and the time. That is read
// from its group's clock, which ticks at whatever may order two accesses. The stamp of an
// asynchronous copy has the copy's number there instead.
#pragma once

#include "backend/check/races_shadow.h"
#include "backend/code/code.h"

enum { RACES_REPORTED_COUNT = 256, RACES_RECENT_COUNT = 64, RACES_MOST_COPIES = 64 };

struct races {
    const struct code *code;
    const struct weft_launch *launch;
    const struct weft_race_site *sites;
    uint64_t serial;
    unsigned traits;   // enum weft_race_trait
    bool synchronises; // releases and acquires count

    unsigned item_bits, local_bits, sub_group_bits, time_shift;
    uint64_t item_mask, site_mask, no_excuse, last_time;
    uint64_t locals_offset, local_bytes; // from the arena's start: its variables, and its end

    struct races_directory directory;
    struct races_chains *_Atomic chains;
    struct racer *_Atomic racers;
    atomic_bool lacks_memory;
    atomic_bool has_lost_releases;                   // so any two accesses may be ordered
    _Atomic uint64_t reported[RACES_REPORTED_COUNT]; // pairs of sites, by a hash
};

// Asynchronous copies with the numbers first to last, which have one event and are not yet done.
struct races_copies {
    uint64_t event, first, last;
    uint64_t stamp; // of the first one's start
    bool is_awaited;
};

// A thread in a launch. It runs one group at a time.
struct racer {
    struct races *races;
    struct races_pool pools[WEFT_RACE_SPACE_COUNT];
    struct races_chunk **local_chunks; // since the last barrier; NULL for pages with none
    struct {
        uintptr_t page;
        struct races_chunk *chunk;
    } recent[RACES_RECENT_COUNT]; // of global memory

    uintptr_t arena;
    uint64_t group, phase, caller;
    uint64_t clock; // once it is at `last_time`, the rest of the group goes unchecked
    // The group's, and each sub-group's, accesses before these times are ordered before its next.
    uint64_t barrier_times[WEFT_RACE_SPACE_COUNT];
    uint64_t (*sub_group_times)[WEFT_RACE_SPACE_COUNT];
    struct races_knowledge *knowledge; // NULL until it first releases or acquires

    uint64_t copy, last_copy; // the number of the one under way, and the highest so far
    unsigned copies_count;
    struct races_copies copies[RACES_MOST_COPIES];

    const void *thread;
    struct racer *next;
};

static inline uint64_t races_item_of(const struct races *races, uint64_t stamp)
{
    return stamp & races->item_mask;
}

static inline const struct weft_race_site *races_site_of(const struct races *races, uint64_t stamp)
{
    return &races->sites[(stamp & races->site_mask) >> races->item_bits];
}

static inline uint64_t races_time_of(const struct races *races, uint64_t stamp)
{
    return stamp >> races->time_shift;
}

static inline uint64_t races_local_id_of(const struct races *races, uint64_t stamp)
{
    return stamp & ((UINT64_C(1) << races->local_bits) - 1);
}

// How far apart the work-items of two stamps are.
enum races_distance { RACES_SAME_ITEM, RACES_SAME_SUB_GROUP, RACES_SAME_GROUP, RACES_OTHER_GROUP };

static inline enum races_distance races_distance(const struct races *races, uint64_t one,
                                                 uint64_t other)
{
    uint64_t differing = races_item_of(races, one ^ other);
    return (differing != 0) + (differing >> races->sub_group_bits != 0) +
           (differing >> races->local_bits != 0);
}

static inline uint64_t races_lane(const struct weft_race_lanes *lanes, uint64_t lane)
{
    return lanes->each ? lanes->each[lane] : lanes->first + lanes->step * lane;
}

static inline uint64_t races_tick(struct racer *racer)
{
    return racer->clock += racer->clock < racer->races->last_time;
}

// For a hook. The launch goes on, and what needed the memory is not checked.
static inline void races_lack_memory(struct races *races)
{
    atomic_store_explicit(&races->lacks_memory, true, memory_order_relaxed);
}
