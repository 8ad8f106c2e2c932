// A cell keeps up to two stamps for each site. Any later access that races with a third would race
// with one of those, since they are the two that lie farthest apart. Where planes would take too
// much memory, sites of one kind share the two.
#include "backend/check/races_cells.h"

#include "backend/check/races_order.h"
#include "backend/check/races_report.h"
#include "backend/check/races_sync.h"

#include <string.h>

enum { NO_PLANE = -1, NOT_NEEDED = -2 };

// What the planes hold for cells that are all alike, going by the first of them.
struct history {
    unsigned cells, first;

    unsigned present, excusable, ordered; // a bit for each plane; the second for plain writes
    bool has_same_value;
    uint64_t now;
    uint64_t stamps[RACES_MOST_PLANES];
};

static struct races_block *block_in(const struct races_visit *visit, uint64_t plane)
{
    return &visit->chunk->planes[plane][visit->index];
}

// ---- Races

static bool is_synchronised(const struct races_visit *visit, uint64_t earlier, uint64_t now)
{
    struct racer *racer = visit->racer;
    return racer->races->has_lost_releases ||
           (racer->knowledge && races_sync_holds(racer, visit->space, earlier, now));
}

// A stamp that was acquired before a write is dropped, since the search for it would grow longer.
static void judge_conflict(const struct races_visit *visit, struct history *history, unsigned plane)
{
    const struct races *races = visit->racer->races;
    uint64_t earlier = history->stamps[plane];
    if ((history->has_same_value && history->excusable >> plane & 1) ||
        races_report_is_made(races, earlier, history->now))
        return;
    if (!races->synchronises || !is_synchronised(visit, earlier, history->now)) {
        races_report(visit->racer, visit->space,
                     visit->address + (history->first << visit->chunk->shift), earlier,
                     history->now);
    } else if (visit->site->action == WEFT_RACE_WRITE) {
        block_in(visit, plane)->mask &= ~history->cells;
        history->present &= ~(1U << plane);
    }
}

static void judge(const struct races_visit *visit, struct history *history)
{
    const struct racer *racer = visit->racer;
    RACES_EACH_BIT (plane, history->present) {
        uint64_t earlier = history->stamps[plane];
        if (races_order_holds(racer, visit->space, earlier, history->now))
            history->ordered |= 1U << plane;
        else if (weft_race_conflicts(races_site_of(racer->races, earlier)->action,
                                     visit->site->action))
            judge_conflict(visit, history, plane);
    }
}

// ---- What to keep

// Whether an access of one kind conflicts with all that one of the other does.
static bool is_as_strong(unsigned one, unsigned other)
{
    return !(other & ~one & WEFT_RACE_WRITE) && !(one & ~other & WEFT_RACE_ATOMIC);
}

// A plane whose stamp the new one can stand for, among those of its site or of its kind.
static int find_replaceable(const struct races_visit *visit, const struct history *history,
                            bool by_kind)
{
    const struct races *races = visit->racer->races;
    int twins[2], count = 0;
    RACES_EACH_BIT (plane, history->present) {
        const struct weft_race_site *site = races_site_of(races, history->stamps[plane]);
        if (site != visit->site && !(by_kind && is_as_strong(visit->site->action, site->action)))
            continue;
        if (history->ordered >> plane & 1)
            return (int)plane;
        if (site->action == visit->site->action && count < 2)
            twins[count++] = (int)plane;
    }
    if (count < 2)
        return NO_PLANE;
    uint64_t kept = history->stamps[twins[0]];
    return races_distance(races, kept, history->now) >
                   races_distance(races, kept, history->stamps[twins[1]])
               ? twins[1]
               : NOT_NEEDED;
}

static int choose_plane(const struct races_visit *visit, const struct history *history)
{
    unsigned free = (unsigned)__builtin_ctz(~history->present);
    int plane = find_replaceable(visit, history, false);
    if (plane == NO_PLANE && (free == RACES_MOST_PLANES || !races_cells_can_afford(visit, free)))
        plane = find_replaceable(visit, history, true);
    return plane != NO_PLANE ? plane : free < RACES_MOST_PLANES ? (int)free : RACES_MOST_PLANES - 1;
}

static void put(const struct races_visit *visit, const struct history *history, unsigned plane,
                uint64_t stamp)
{
    struct races_pool *pool = &visit->racer->pools[visit->space];
    int64_t step = visit->stamps.step;
    if ((plane == visit->chunk->plane_count && !races_chunk_add_plane(pool, visit->chunk)) ||
        !races_block_set(pool, block_in(visit, plane), history->cells,
                         (struct races_run){stamp - (uint64_t)step * history->first, step}))
        races_lack_memory(visit->racer->races);
}

// A write that takes the place of its work-item's read, or of its write of another value, must
// race with whatever that would have.
static bool loses_excuse(const struct races_visit *visit, const struct history *history,
                         unsigned plane)
{
    const struct races *races = visit->racer->races;
    return history->present >> plane & 1 &&
           !((history->stamps[plane] ^ history->now) & ~(races->site_mask | races->no_excuse)) &&
           !(history->has_same_value && history->excusable >> plane & 1);
}

static void keep(const struct races_visit *visit, const struct history *history)
{
    uint64_t no_excuse = visit->racer->races->no_excuse;
    bool writes = visit->site->action == WEFT_RACE_WRITE;
    int chosen = choose_plane(visit, history);
    if (writes && !history->has_same_value) // memory will no longer hold their values
        RACES_EACH_BIT (plane, history->excusable & history->present)
            if ((int)plane != chosen)
                put(visit, history, plane, history->stamps[plane] | no_excuse);
    if (chosen >= 0)
        put(visit, history, (unsigned)chosen,
            history->now |
                (writes && loses_excuse(visit, history, (unsigned)chosen) ? no_excuse : 0));
}

// ---- Cells that are alike

// Whether each of the cells' stamps is to the new one as the first cell's is.
static bool is_alike(const struct races_visit *visit, const struct races_block *block,
                     const struct history *history, uint64_t earlier)
{
    const struct races *races = visit->racer->races;
    if (!races_block_has_step(block, history->cells, visit->stamps.step))
        return false;
    uint64_t span =
        (uint64_t)visit->stamps.step * (31 - __builtin_clz(history->cells) - history->first);
    uint64_t changes = earlier ^ (earlier + span);
    if (!races_item_of(races, earlier ^ history->now) && !(races->traits & WEFT_RACE_COPIES))
        return true;
    if (!(races->traits & WEFT_RACE_GROUPS))
        return !(changes >> races->item_bits);
    changes |= history->now ^ (history->now + span);
    if (visit->racer->knowledge)
        return !changes;
    return !(changes >> (races->traits & WEFT_RACE_SUB_GROUP_BARRIERS ? races->sub_group_bits
                                                                      : races->local_bits));
}

static bool is_same_cell(const void *one, const void *other, unsigned shift)
{
    SANITIZERS_LOOK_AWAY();
    int difference = shift == 2   ? memcmp(one, other, 4)
                     : shift == 3 ? memcmp(one, other, 8)
                                  : memcmp(one, other, (size_t)1 << shift);
    SANITIZERS_LOOK_BACK();
    return !difference;
}

static unsigned find_same_values(const struct races_visit *visit, unsigned cells)
{
    unsigned same = 0, shift = visit->chunk->shift;
    RACES_EACH_BIT (cell, cells)
        same |= (unsigned)is_same_cell((void *)(visit->address + (cell << shift)),
                                       (void *)(visit->values + (cell << shift)), shift)
                << cell;
    return same;
}

// Returns the cells that are alike, if that is all of them, or else some that may be.
static unsigned read_history(const struct races_visit *visit, struct history *history)
{
    const struct races *races = visit->racer->races;
    unsigned cells = history->cells, first = history->first;
    for (unsigned plane = 0; plane < visit->chunk->plane_count; plane++) {
        const struct races_block *block = block_in(visit, plane);
        unsigned overlap = block->mask & cells;
        if (!overlap)
            continue;
        if (overlap != cells)
            return overlap;
        uint64_t earlier = history->stamps[plane] = races_block_get(block, first);
        if (cells != 1U << first && !is_alike(visit, block, history, earlier))
            return 0;
        history->present |= 1U << plane;
        if (!(earlier & races->no_excuse) &&
            races_site_of(races, earlier)->action == WEFT_RACE_WRITE)
            history->excusable |= 1U << plane;
    }
    unsigned same = history->excusable && visit->values ? find_same_values(visit, cells) : 0;
    history->has_same_value = same;
    return same ?: cells;
}

void races_cells_judge(const struct races_visit *visit, unsigned cells)
{
    struct history history;
    history.cells = cells;
    history.first = (unsigned)__builtin_ctz(cells);

    history.present = history.excusable = history.ordered = 0;
    history.now = races_run_at(visit->stamps, history.first);
    unsigned alike = read_history(visit, &history);
    if (!alike) {
        RACES_EACH_BIT (cell, cells)
            races_cells_judge(visit, 1U << cell);
    } else if (alike != cells) {
        races_cells_judge(visit, alike);
        races_cells_judge(visit, cells & ~alike);
    } else if (!history.present) {
        put(visit, &history, 0, history.now);
    } else {
        judge(visit, &history);
        keep(visit, &history);
    }
}

bool races_cells_is_polled(const struct races_visit *visit, unsigned cell)
{
    for (unsigned plane = 0; plane < visit->chunk->plane_count; plane++) {
        const struct races_block *block = block_in(visit, plane);
        if (block->mask >> cell & 1 &&
            races_site_of(visit->racer->races, races_block_get(block, cell))->action !=
                WEFT_RACE_WRITE)
            return true;
    }
    return false;
}

void races_cells_write(const struct races_visit *visit, unsigned cells)
{
    while (cells) {
        unsigned first = (unsigned)__builtin_ctz(cells), shift = visit->chunk->shift;
        unsigned count = (unsigned)__builtin_ctz(~(cells >> first));
        memmove((void *)(visit->address + (first << shift)),
                (void *)(visit->values + (first << shift)), count << shift);
        cells &= cells + (1U << first);
    }
}
