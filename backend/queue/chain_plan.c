#include "backend/queue/chain_plan.h"

#include "backend/system/machine.h"
#include "support/inequalities.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_SEGMENTS 4 // for each worker, so that they end together
#define MOST_SEGMENTS 32
#define CACHE_SHARES 4 // a worker keeps the bytes between its links in one of these, of its share
#define CORE_CACHE_SHARES 2 // and a band in one of these
#define BAND_SHARES 64 // but one link's part of a band is no smaller than this share of that cache

// ---- Skew

static wide_int wide_ceiling(wide_int dividend, wide_int divisor)
{
    return -wide_floor(-dividend, divisor);
}

// At any position, how far the bytes of `left` may have moved beyond those of `right`.
static wide_int outruns(const struct sweep_access *left, uint64_t left_slices,
                        const struct sweep_access *right, uint64_t right_slices)
{
    wide_int lead = (wide_int)left->slope * left_slices - (wide_int)right->slope * right_slices;
    // Positions are rounded down to slices, and alike if the two have as many.
    return MAX(lead, 0) + (left_slices == right_slices ? 0 : right->slope);
}

// Keeps the bytes of `own` below all that the earlier link has yet to touch in its trapezoid, and
// above all that it leaves to the seam before that. Returns false if no skew does.
static bool keep_apart(struct chain_link *link, const struct sweep_access *own,
                       const struct chain_link *earlier, const struct sweep_access *other)
{
    if (!own->slope)
        return false;
    wide_int behind = outruns(own, link->slices, other, earlier->slices) +
                      (wide_int)other->slope * earlier->behind + own->end - own->slope -
                      other->first;
    wide_int ahead = outruns(other, earlier->slices, own, link->slices) +
                     (wide_int)other->slope * earlier->ahead + other->end - other->slope -
                     own->first;
    behind = MAX(wide_ceiling(behind, own->slope), link->behind);
    ahead = MAX(wide_ceiling(ahead, own->slope), link->ahead);
    link->behind = (uint64_t)MIN(behind, link->slices);
    link->ahead = (uint64_t)MIN(ahead, link->slices);
    return behind + ahead <= link->slices;
}

// What a link adds to those before it.
struct addition {
    uint64_t new_bytes;
    uint32_t reused; // a bit for each link whose output it touches
    bool shares;
};

static bool follow(struct chain_plan *plan, struct sweep *const *sweeps, uint32_t index,
                   struct addition *addition)
{
    const struct sweep *sweep = sweeps[index];
    plan->links[index] = (struct chain_link){.slices = sweep->slices};
    for (uint32_t i = 0; i < sweep->count; i++) {
        const struct sweep_access *own = &sweep->accesses[i];
        uint64_t bytes = sweep_new_bytes(own, sweep, i), new_bytes = bytes;
        for (uint32_t earlier = 0; earlier < index; earlier++) {
            const struct sweep *before = sweeps[earlier];
            new_bytes = MIN(new_bytes, sweep_new_bytes(own, before, before->count));
            for (uint32_t j = 0; j < before->count; j++) {
                const struct sweep_access *other = &before->accesses[j];
                if (!sweep_overlap(own, other) || !(own->writes || other->writes))
                    continue;
                addition->reused |= (uint32_t)other->writes << earlier;
                if (!keep_apart(&plan->links[index], own, &plan->links[earlier], other))
                    return false;
            }
        }
        addition->new_bytes += new_bytes;
        addition->shares |= new_bytes < bytes;
    }
    return true;
}

// ---- Sizes

static uint64_t positions_in(const struct chain_plan *plan, const struct chain_link *link,
                             uint64_t slices)
{
    return (uint64_t)wide_ceiling((wide_int)slices * plan->links[0].slices, link->slices);
}

static uint64_t seam_width(const struct chain_plan *plan, const struct chain_link *link)
{
    return positions_in(plan, link, link->ahead + link->behind);
}

// A power of two, so that a band is made of whole tiles.
static uint64_t choose_band(const struct chain_plan *plan, const struct sweep *first,
                            uint64_t bytes)
{
    wide_int cache = (wide_int)machine_core_cache_size() * first->slices;
    wide_int band =
        MAX(cache / CORE_CACHE_SHARES / bytes, cache / BAND_SHARES / first->moving_bytes);
    return UINT64_C(1) << (63 - __builtin_clzll((uint64_t)MIN(band, plan->links[0].slices) | 1));
}

static void cut_into_segments(struct chain_plan *plan, uint32_t worker_count)
{
    uint64_t positions = plan->links[0].slices, width = 1;
    for (uint32_t i = 0; i < plan->count; i++)
        width = MAX(width, seam_width(plan, &plan->links[i]));
    plan->segment = MAX(width, positions / worker_count / MOST_SEGMENTS);
    while (plan->band > plan->segment)
        plan->band /= 2;
    plan->segment = MIN(roundup(plan->segment, plan->band), positions);
    plan->segment_count = positions / plan->segment;
    assert(plan->segment >= width);
}

// Why the last link so far makes the skew too large, or NULL. `bytes` are those of all links.
static const char *judge_skew(const struct chain_plan *plan, const struct chain_link *link,
                              uint64_t bytes, uint32_t worker_count)
{
    uint64_t positions = plan->links[0].slices;
    uint64_t room =
        MAX(machine_cache_size() / worker_count / CACHE_SHARES, machine_core_cache_size());
    if ((wide_int)MAX(seam_width(plan, link), 1) * worker_count * LEAST_SEGMENTS > positions)
        return "that would leave too few parts for the workers";
    if ((wide_int)positions_in(plan, link, link->behind) * bytes > (wide_int)room * positions)
        return "the bytes between the two would not stay in the cache";
    return NULL;
}

static void make_plan(struct chain_plan *plan, struct sweep *const *sweeps, uint32_t count,
                      uint32_t worker_count)
{
    uint64_t bytes = 0, kept_bytes = 0;
    uint32_t reused = 0, kept_reused = 0;
    *plan = (struct chain_plan){.count = 1};
    for (uint32_t i = 0; i < count && !plan->reason; i++) {
        struct addition addition = {0};
        bool follows = follow(plan, sweeps, i, &addition);
        bytes += addition.new_bytes;
        reused |= addition.reused;
        plan->reason = follows ? judge_skew(plan, &plan->links[i], bytes, worker_count)
                               : "the next depends on all of an earlier one";
        if (!plan->reason && addition.shares) {
            plan->count = i + 1;
            kept_bytes = bytes;
            kept_reused = reused;
        }
    }
    if (plan->count < count && !plan->reason)
        plan->reason = "the next shares no data with it";
    if (plan->count > 1 && kept_bytes <= machine_cache_size())
        *plan = (struct chain_plan){.count = 1, .reason = "the data fits in the cache"};
    if (plan->count < 2)
        return;
    for (uint32_t i = 0; i < plan->count; i++)
        plan->links[i].is_reused = kept_reused >> i & 1;
    plan->band = choose_band(plan, sweeps[0], kept_bytes);
    cut_into_segments(plan, worker_count);
}

// ---- Plans that are kept for the replays of a command buffer

struct kept_plan {
    uint64_t key[CHAIN_MOST_LINKS + 1]; // the number of workers, and the sweeps' serials
    struct chain_plan plan;
};

bool chain_plan_make(struct chain_plan *plan, struct sweep *const *sweeps, uint32_t count,
                     uint32_t worker_count)
{
    assert(count > 0 && count <= CHAIN_MOST_LINKS);
    uint64_t key[CHAIN_MOST_LINKS + 1] = {worker_count};
    for (uint32_t i = 0; i < count; i++)
        key[i + 1] = sweeps[i]->serial;
    struct kept_plan *kept = atomic_exchange(&sweeps[0]->plan, NULL);
    bool is_known = kept && !memcmp(kept->key, key, sizeof key);
    if (is_known)
        *plan = kept->plan;
    else
        make_plan(plan, sweeps, count, worker_count);
    if (!kept && sweeps[0]->counted.references > 1)
        kept = malloc(sizeof *kept);
    if (kept && !is_known) {
        memcpy(kept->key, key, sizeof key);
        kept->plan = *plan;
    }
    free(atomic_exchange(&sweeps[0]->plan, kept));
    return is_known;
}

// ---- Positions

static uint64_t slice_at(const struct chain_plan *plan, const struct chain_link *link,
                         uint64_t position)
{
    uint64_t positions = plan->links[0].slices;
    return link->slices == positions ? position
                                     : (uint64_t)((wide_int)position * link->slices / positions);
}

uint64_t chain_plan_start(const struct chain_plan *plan, uint32_t link, uint64_t position)
{
    const struct chain_link *own = &plan->links[link];
    return position ? MIN(slice_at(plan, own, position) + own->ahead, own->slices) : 0;
}

uint64_t chain_plan_front(const struct chain_plan *plan, uint32_t link, uint64_t position)
{
    const struct chain_link *own = &plan->links[link];
    uint64_t slice = slice_at(plan, own, position);
    return slice == own->slices ? slice : slice - MIN(slice, own->behind);
}
