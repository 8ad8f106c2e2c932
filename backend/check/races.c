#include "backend/check/races.h"

#include "backend/check/launch_checks.h"
#include "backend/check/races_access.h"
#include "backend/check/races_order.h"
#include "backend/check/races_sync.h"
#include "backend/system/sanitizers.h"
#include "memory/pages.h"
#include "support/log.h"
#include "support/thread.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LEAST_TIME_BITS = 8,
    SYNCHRONISING_TRAITS = WEFT_RACE_RELEASES | WEFT_RACE_ACQUIRES,
};

// A launch's address may be that of an earlier one, and its serial number is not.
static _Atomic uint64_t last_serial;
static THREAD_LOCAL struct {
    uint64_t serial;
    struct racer *racer;
} latest;

// ---- Threads

static struct racer *make_racer(struct races *races)
{
    size_t chunks = races->local_bytes / RACES_CHUNK_BYTES + 1;
    size_t sub_groups = (size_t)1 << (races->local_bits - races->sub_group_bits);
    struct racer *racer = calloc(1, sizeof *racer + chunks * sizeof *racer->local_chunks +
                                        sub_groups * sizeof *racer->sub_group_times);
    if (!racer)
        return NULL;
    racer->races = races;
    racer->local_chunks = (struct races_chunk **)(racer + 1);
    racer->sub_group_times = (void *)(racer->local_chunks + chunks);
    racer->group = UINT64_MAX;
    racer->thread = &latest;
    racer->next = races->racers;
    while (!atomic_compare_exchange_weak(&races->racers, &racer->next, racer))
        ;
    return racer;
}

__attribute__((cold, noinline)) static struct racer *join_launch(struct races *races)
{
    struct racer *racer = races->racers;
    while (racer && racer->thread != &latest)
        racer = racer->next;
    if (!racer && !races->lacks_memory) {
        runner_enter_driver();
        racer = make_racer(races);
        runner_leave_driver();
    }
    if (!racer) { // and so this thread's releases go unheard
        races_lack_memory(races);
        races->has_lost_releases = true;
    }
    latest.serial = races->serial;
    return latest.racer = racer;
}

// ---- The hook

static void watch_order(struct racer *racer, const struct weft_race_event *event,
                        const struct weft_race_lanes *items)
{
    const struct races *races = racer->races;
    const struct weft_race_site *site = &races->sites[event->site];
    uint64_t first = (uint64_t)__builtin_ctzll(event->lanes), item = races_lane(items, first);
    uintptr_t address = races_lane(&event->addresses, first);
    switch (site->action) {
    case WEFT_RACE_CALL:
        racer->caller = item;
        break;
    case WEFT_RACE_SUB_GROUP_BARRIER: // a vector is a sub-group
        races_order_sub_group_barrier(racer, site->spaces, item);
        break;
    case WEFT_RACE_START_COPY:
        races_order_start_copy(racer, event->site << races->item_bits | item, address,
                               event->bytes);
        break;
    case WEFT_RACE_WAIT:
        races_order_wait(racer, (const uint64_t *)address, address ? event->bytes : 0);
        break;
    default:
        RACES_EACH_BIT (lane, races->synchronises ? event->lanes : 0)
            races_sync_watch(racer, site, races_lane(items, lane),
                             races_lane(&event->addresses, lane));
    }
}

SANITIZERS_UNSEEN static void watch(const struct weft_race_event *event)
{
    struct races *races = launch_checks_here()->races;
    struct racer *racer = !races                           ? NULL
                          : latest.serial == races->serial ? latest.racer
                                                           : join_launch(races);
    if (!racer)
        return;
    const struct weft_race_lanes *items = &event->items;
    struct weft_race_lanes caller = {racer->caller, 0, NULL};
    uint64_t item = races_lane(items, (uint64_t)__builtin_ctzll(event->lanes));
    if (item == WEFT_RACE_CALLER)
        items = &caller;
    else if (races->traits & WEFT_RACE_GROUPS &&
             (item >> races->local_bits != racer->group || event->phase != racer->phase))
        races_order_advance(racer, item >> races->local_bits, event->phase);
    unsigned action = races->sites[event->site].action;
    if (action >= WEFT_RACE_RELEASE) {
        watch_order(racer, event, items);
    } else if (racer->clock < races->last_time) {
        if (racer->knowledge && !(action & WEFT_RACE_ATOMIC))
            races_sync_note_access(racer);
        races_access_watch(racer, event, items);
    }
}

const struct weft_races_hooks races_hooks = {watch};

// ---- Launches

// As many as the numbers below `count` need.
static unsigned bits_for(uint64_t count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

static uint64_t product(const uint64_t sizes[3])
{
    return sizes[0] * sizes[1] * sizes[2];
}

// Returns whether they fit in 64 bits.
static bool lay_out_stamps(struct races *races)
{
    const struct weft_race_sites *table = races->code->race_sites;
    bool has_groups = races->traits & WEFT_RACE_GROUPS;
    races->local_bits = has_groups ? bits_for(product(races->launch->local_size)) : 0;
    races->sub_group_bits = races->traits & WEFT_RACE_SUB_GROUP_BARRIERS
                                ? MIN(bits_for(table->sub_group_size), races->local_bits)
                                : races->local_bits;
    races->item_bits =
        races->local_bits +
        bits_for(product(has_groups ? races->launch->group_count : races->launch->global_size));
    races->time_shift = races->item_bits + bits_for(table->count) + 1;
    if (races->time_shift > 64 - LEAST_TIME_BITS)
        return false;
    races->item_mask = (UINT64_C(1) << races->item_bits) - 1;
    races->no_excuse = UINT64_C(1) << (races->time_shift - 1);
    races->site_mask = races->no_excuse - 1 - races->item_mask;
    races->last_time = UINT64_MAX >> races->time_shift;
    return true;
}

static void warn(const struct code *code, const char *why)
{
    log_failure("kernel %s may have data races that go unnoticed: %s", code->info->name, why);
}

struct races *races_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch)
{
    (void)command;
    if (!code->race_sites || !code->race_locals || !code->race_globals)
        return NULL;
    struct races *races = calloc(1, sizeof *races);
    if (!races) {
        warn(code, "there is no memory to check it");
        return NULL;
    }
    races->code = code;
    races->launch = launch;
    races->sites = code->race_sites->sites;
    races->serial = ++last_serial;
    races->traits = code->race_sites->traits;
    races->synchronises = races->traits & SYNCHRONISING_TRAITS ||
                          (races->traits & WEFT_RACE_LEGACY && code->needs->may_wait);
    races->locals_offset =
        pages_round_up(launch->local_argument_bytes, code->race_locals->alignment);
    if (races->traits & WEFT_RACE_GROUPS)
        races->local_bytes = races->locals_offset + code->race_locals->size;
    if (lay_out_stamps(races))
        return races;
    warn(code, "it has too many work-items");
    free(races);
    return NULL;
}

void races_end(struct races *races, struct command *command)
{
    if (!races)
        return;
    if (races->lacks_memory)
        warn(races->code, "there is no memory to check it");
    for (struct racer *racer = races->racers, *next; racer; racer = next) {
        next = racer->next;
        if (!command->failure) // which may have stopped a group before its wait
            races_order_end_group(racer);
        for (unsigned space = 0; space < WEFT_RACE_SPACE_COUNT; space++)
            races_pool_release(&racer->pools[space]);
        free(racer);
    }
    free(races);
}
