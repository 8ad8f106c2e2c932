#include "backend/check/races_access.h"

#include "backend/check/races_cells.h"
#include "backend/queue/runner.h"

#include <string.h>
#include <sys/param.h>

struct access {
    struct races_visit visit; // its chunk is the one that is locked, or NULL
    uintptr_t start, size;    // the bytes that it stands for, or none
    const struct weft_race_event *event;
    const struct weft_race_lanes *items;
    uint64_t stamp; // less the work-item
    char *room;     // for the values of a block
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
    struct races_pool *pool = &racer->pools[space];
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

// The page where local memory ends has private memory too.
static void change_chunk(struct access *access, uintptr_t address)
{
    struct races_visit *visit = &access->visit;
    struct racer *racer = visit->racer;
    leave_chunk(visit);
    access->start = address & -(uintptr_t)RACES_CHUNK_BYTES;
    access->size = 0;
    if (!access->start || !find_space(access, address, &visit->space))
        return;
    visit->chunk = find_chunk(racer, visit->space, address / RACES_CHUNK_BYTES);
    if (!visit->chunk) {
        races_lack_memory(racer->races);
    } else if (visit->space == WEFT_RACE_LOCAL) {
        access->size =
            MIN(RACES_CHUNK_BYTES, racer->arena + racer->races->local_bytes - access->start);
    } else {
        access->size = RACES_CHUNK_BYTES;
        races_lock(&visit->chunk->is_locked);
    }
}

static bool fit_cells(const struct races_visit *visit, uint64_t multiple)
{
    struct races_chunk *chunk = visit->chunk;
    struct races_pool *pool = &visit->racer->pools[visit->space];
    unsigned shift = (unsigned)__builtin_ctzll(multiple | RACES_LARGEST_CELL);
    if (!chunk->plane_count)
        chunk->shift = (uint8_t)shift;
    if (chunk->plane_count ? races_chunk_refine(pool, chunk, shift)
                           : races_chunk_add_plane(pool, chunk))
        return true;
    races_lack_memory(visit->racer->races);
    return false;
}

// Makes the visit's block that of the address, with cells that these bytes fill. Returns the
// address's cell, or -1 if the bytes are not to be checked.
__attribute__((always_inline)) static inline int enter_block(struct access *access,
                                                             uintptr_t address, uint64_t bytes)
{
    struct races_visit *visit = &access->visit;
    if (address - access->start >= access->size)
        change_chunk(access, address);
    const struct races_chunk *chunk = visit->chunk;
    if (!chunk || ((!chunk->plane_count || (address | bytes) & ((1U << chunk->shift) - 1)) &&
                   !fit_cells(visit, address | bytes)))
        return -1;
    unsigned cell = address % RACES_CHUNK_BYTES >> chunk->shift;
    visit->index = cell / RACES_BLOCK_CELLS;
    visit->address = address & -((uintptr_t)RACES_BLOCK_CELLS << chunk->shift);
    return (int)(cell % RACES_BLOCK_CELLS);
}

// ---- Values

// Returns some bytes of a lane's value, in `room` unless they lie together already.
static inline const char *gather_value(const struct weft_race_event *event, uint64_t lane,
                                       uint64_t first, uint64_t count, char *room)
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

static void watch_many_cells(struct access *access, uint64_t lane)
{
    const struct weft_race_event *event = access->event;
    struct races_visit *visit = &access->visit;
    uintptr_t start = races_lane(&event->addresses, lane), end = start + event->bytes;
    int cell;
    for (uintptr_t at = start; at < end && (cell = enter_block(access, at, end - at)) >= 0;) {
        unsigned shift = visit->chunk->shift;
        unsigned count = MIN(end - at, (unsigned)(RACES_BLOCK_CELLS - cell) << shift);
        if (event->values)
            visit->values = (uintptr_t)gather_value(event, lane, at - start, count, access->room) -
                            (at - visit->address);
        races_cells_visit(visit, ((1U << (count >> shift)) - 1) << cell, (unsigned)cell);
        at += count;
    }
}

static void watch_lanes(struct access *access, uint64_t lanes)
{
    const struct weft_race_event *event = access->event;
    struct races_visit *visit = &access->visit;
    uint64_t bytes = event->bytes;
    RACES_EACH_BIT (lane, lanes) {
        uintptr_t address = races_lane(&event->addresses, lane);
        int cell = enter_block(access, address, bytes);
        visit->stamps = (struct races_run){access->stamp + races_lane(access->items, lane), 0};
        if (cell < 0)
            continue;
        if (bytes != 1U << visit->chunk->shift) {
            watch_many_cells(access, lane);
            continue;
        }
        if (event->values)
            visit->values = (uintptr_t)gather_value(event, lane, 0, bytes, access->room) -
                            (address - visit->address);
        races_cells_visit(visit, 1U << cell, (unsigned)cell);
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
        int cell = enter_block(access, event->addresses.first + lane * size, size);
        if (cell < 0 || size != 1U << visit->chunk->shift)
            break;
        unsigned taken = (uint16_t)(lanes >> lane << cell) >> cell;
        visit->stamps = (struct races_run){access->stamp + races_lane(access->items, lane - cell),
                                           (int64_t)access->items->step};
        if (event->values)
            visit->values = gather_row(event, lane, taken, access->room) - cell * size;
        races_cells_visit(visit, taken << cell, (unsigned)cell);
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
    char room[RACES_BLOCK_CELLS * RACES_LARGEST_CELL];
    static_assert(sizeof room >= WEFT_RACE_MOST_VALUE_BYTES, "a short value fits");
    struct access access = {{.racer = racer, .site = site},
                            .event = event,
                            .items = items,
                            .stamp = time << races->time_shift | event->site << races->item_bits,
                            .room = room};
    uint64_t lanes = event->lanes;
    access.visit.may_signal =
        event->values && races->code->needs->may_wait && !(lanes & (lanes - 1));
    bool is_even = !event->addresses.each;
    if (is_even && event->addresses.step == event->bytes && !items->each)
        lanes = watch_row(&access, lanes);
    else if (is_even && !event->addresses.step && site->action != WEFT_RACE_WRITE)
        lanes = (lanes & -lanes) | UINT64_C(1) << (63 - __builtin_clzll(lanes)); // two are kept
    if (lanes && event->bytes)
        watch_lanes(&access, lanes);
    leave_chunk(&access.visit);
}
