#include "backend/check/races_access.h"

#include "backend/check/races_cells.h"
#include "backend/queue/runner.h"

#include <string.h>
#include <sys/param.h>

struct access {
    struct races_visit visit; // its chunk is the one that is locked, or NULL
    uintptr_t page;           // of that
    const struct weft_race_event *event;
    const struct weft_race_lanes *items;
    uint64_t stamp; // less the work-item
};

// ---- Chunks

// Returns false for private memory, which a generic pointer may lead into.
static bool find_space(const struct access *access, uintptr_t address, enum weft_race_space *space)
{
    const struct racer *racer = access->visit.racer;
    unsigned spaces = access->visit.site->spaces;
    uintptr_t in_arena = address - racer->arena;
    *space = in_arena < racer->races->local_bytes ? WEFT_RACE_LOCAL : WEFT_RACE_GLOBAL;
    if (spaces != WEFT_RACE_BOTH_SPACES || *space == WEFT_RACE_LOCAL)
        return spaces >> *space & 1;
    const struct weft_worker *worker = runner_current_worker();
    return in_arena >= runner_current_job()->arena_size &&
           (address < worker->stack_start || address >= worker->stack_end);
}

static struct races_chunk *find_chunk(struct racer *racer, enum weft_race_space space,
                                      uintptr_t page)
{
    struct races_pool *pool = &racer->shadows[space].pool;
    if (space == WEFT_RACE_LOCAL) {
        struct races_chunk **chunk = &racer->local_chunks[page - racer->arena / RACES_CHUNK_BYTES];
        return *chunk = *chunk ?: races_pool_take(pool, sizeof **chunk);
    }
    unsigned place = page % RACES_RECENT_COUNT;
    if (racer->recent[place].page != page || !racer->recent[place].chunk) {
        racer->recent[place].page = page;
        racer->recent[place].chunk = races_directory_find(&racer->races->directory, pool, page);
    }
    return racer->recent[place].chunk;
}

static void leave_chunk(struct races_visit *visit)
{
    if (visit->chunk && visit->space == WEFT_RACE_GLOBAL)
        races_unlock(&visit->chunk->is_locked);
    visit->chunk = NULL;
}

static void change_chunk(struct access *access, uintptr_t address)
{
    struct races_visit *visit = &access->visit;
    leave_chunk(visit);
    access->page = address / RACES_CHUNK_BYTES;
    if (!access->page || !find_space(access, address, &visit->space))
        return;
    visit->chunk = find_chunk(visit->racer, visit->space, access->page);
    if (!visit->chunk)
        races_lack_memory(visit->racer->races);
    else if (visit->space == WEFT_RACE_GLOBAL)
        races_lock(&visit->chunk->is_locked);
}

// Makes the visit's chunk that of the address, with cells that these bytes fill. Returns false if
// they are not to be checked. The page where local memory ends has private memory too.
static bool enter_chunk(struct access *access, uintptr_t address, uint64_t bytes)
{
    struct races_visit *visit = &access->visit;
    if (!visit->chunk || address / RACES_CHUNK_BYTES != access->page ||
        (visit->space == WEFT_RACE_LOCAL &&
         address - visit->racer->arena >= visit->racer->races->local_bytes))
        change_chunk(access, address);
    struct races_chunk *chunk = visit->chunk;
    if (!chunk)
        return false;
    unsigned shift = (unsigned)__builtin_ctzll(address | bytes | RACES_LARGEST_CELL);
    if (!chunk->plane_count)
        chunk->shift = (uint8_t)shift;
    if (shift >= chunk->shift ||
        races_chunk_refine(&visit->racer->shadows[visit->space], chunk, shift))
        return true;
    races_lack_memory(visit->racer->races);
    return false;
}

// ---- Values

// Returns some bytes of a lane's value, in `room` unless they lie together already.
static const char *gather_value(const struct weft_race_event *event, uint64_t lane, uint64_t first,
                                uint64_t count, char *room)
{
    uint64_t size = event->element_size;
    const char *element = event->values + lane * size;
    if (size == event->bytes)
        return element + first;
    if (!event->pitch)
        return memset(room, *element, count);
    for (uint64_t done = 0; done < event->bytes; done += size, element += event->pitch)
        if (size == sizeof(uint32_t))
            memcpy(room + done, element, sizeof(uint32_t));
        else
            memcpy(room + done, element, size);
    return room + first;
}

// ---- Lanes

static void watch_lane(struct access *access, uint64_t lane)
{
    const struct weft_race_event *event = access->event;
    struct races_visit *visit = &access->visit;
    uintptr_t start = races_lane(&event->addresses, lane), end = start + event->bytes;
    visit->stamps = (struct races_run){access->stamp + races_lane(access->items, lane), 0};
    for (uintptr_t at = start; at < end && enter_chunk(access, at, end - at);) {
        unsigned shift = visit->chunk->shift, block_bytes = RACES_BLOCK_CELLS << shift;
        unsigned before = at & (block_bytes - 1), count = MIN(end - at, block_bytes - before);
        char room[RACES_BLOCK_CELLS * RACES_LARGEST_CELL];
        static_assert(sizeof room >= WEFT_RACE_MOST_VALUE_BYTES, "a short value fits");
        visit->address = at - before;
        if (event->values)
            visit->values = (uintptr_t)gather_value(event, lane, at - start, count, room) - before;
        races_cells_visit(visit, ((1U << (count >> shift)) - 1) << (before >> shift));
        at += count;
    }
}

// The values of up to a block of lanes, as if from lane `first` on.
static uintptr_t gather_row(const struct weft_race_event *event, uint64_t first, unsigned lanes,
                            char *room)
{
    if (event->element_size == event->bytes)
        return (uintptr_t)event->values + first * event->bytes;
    RACES_EACH_BIT (lane, lanes)
        gather_value(event, first + lane, 0, event->bytes, room + lane * event->bytes);
    return (uintptr_t)room;
}

// Lanes that take one cell after another visit each block together. Returns those that cannot.
static uint64_t watch_row(struct access *access, uint64_t lanes)
{
    const struct weft_race_event *event = access->event;
    struct races_visit *visit = &access->visit;
    while (lanes) {
        uint64_t lane = (uint64_t)__builtin_ctzll(lanes), size = event->bytes;
        uintptr_t address = event->addresses.first + lane * size;
        if (!enter_chunk(access, address, size) || size != 1U << visit->chunk->shift)
            break;
        unsigned cell = (address >> visit->chunk->shift) % RACES_BLOCK_CELLS;
        unsigned taken = (uint16_t)(lanes >> lane << cell) >> cell;
        char room[RACES_BLOCK_CELLS * RACES_LARGEST_CELL];
        visit->address = address - cell * size;
        visit->stamps = (struct races_run){access->stamp + races_lane(access->items, lane - cell),
                                           (int64_t)access->items->step};
        if (event->values)
            visit->values = gather_row(event, lane, taken, room) - cell * size;
        races_cells_visit(visit, taken << cell);
        lanes &= ~((uint64_t)taken << lane);
    }
    return lanes;
}

void races_access_watch(struct racer *racer, const struct weft_race_event *event,
                        const struct weft_race_lanes *items)
{
    const struct races *races = racer->races;
    const struct weft_race_site *site = &races->sites[event->site];
    uint64_t time = site->traits & WEFT_RACE_COPIES ? racer->copy : racer->clock;
    struct access access = {{.racer = racer, .site = site},
                            0,
                            event,
                            items,
                            time << races->time_shift | event->site << races->item_bits};
    uint64_t lanes = event->lanes;
    bool is_even = !event->addresses.each;
    if (is_even && event->addresses.step == event->bytes && !items->each)
        lanes = watch_row(&access, lanes);
    else if (is_even && !event->addresses.step && site->action != WEFT_RACE_WRITE)
        lanes = (lanes & -lanes) | UINT64_C(1) << (63 - __builtin_clzll(lanes)); // two are kept
    RACES_EACH_BIT (lane, lanes)
        watch_lane(&access, lane);
    leave_chunk(&access.visit);
}
