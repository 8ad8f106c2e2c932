#include "backend/queue/team.h"

#include "support/clock.h"

#include <assert.h>
#include <stdlib.h>

#define SHORTEST_PIECE (2 * CLOCK_MICROSECOND) // below this, taking a piece costs too much
#define FIRST_PIECE (40 * CLOCK_MICROSECOND)
#define LONG_PIECE (200 * CLOCK_MICROSECOND) // above this, threads end far apart
#define REINFORCE_AFTER (50 * CLOCK_MICROSECOND)
#define PIECES_IN_A_SHARE 4

static struct crew *_Atomic spare;

static uint64_t pack(uint64_t first, uint64_t end)
{
    return first | end << 32;
}

static struct crew *allocate(uint32_t share_count)
{
    struct crew *crew = atomic_exchange(&spare, NULL);
    if (crew && crew->capacity >= share_count)
        return crew;
    free(crew);
    crew = aligned_alloc(_Alignof(struct crew), sizeof *crew + share_count * sizeof *crew->shares);
    if (crew)
        crew->capacity = share_count;
    return crew;
}

struct crew *crew_create(struct command *command, uint64_t first_unit, uint32_t share_count)
{
    assert(first_unit < command->units && share_count > 0);
    struct crew *crew = allocate(share_count);
    if (!crew)
        return NULL;
    uint64_t units = command->units - first_unit;
    crew->command = command;
    crew->first_unit = first_unit;
    crew->block_units = (units >> 31) + 1;
    crew->block_count = (uint32_t)((units - 1) / crew->block_units + 1);
    crew->block_cost = command->cost * 16 / crew->block_count + 1;
    crew->share_count = share_count;
    crew->members = 0;
    crew->spent = 0;
    atomic_init(&crew->reinforced, false);
    uint64_t count = crew->block_count;
    for (uint32_t i = 0; i < share_count; i++)
        atomic_init(&crew->shares[i].blocks,
                    pack(count * i / share_count, count * (i + 1) / share_count));
    return crew;
}

bool crew_is_done(const struct crew *crew)
{
    for (uint32_t i = 0; i < crew->share_count; i++) {
        uint64_t blocks = atomic_load_explicit(&crew->shares[i].blocks, memory_order_relaxed);
        if ((uint32_t)blocks != blocks >> 32)
            return false;
    }
    return true;
}

void crew_destroy(struct crew *crew)
{
    assert(crew->members == 0);
    free(atomic_exchange(&spare, crew));
}

// How many blocks one thread takes at a time.
struct pace {
    uint64_t least;
    uint64_t most;
    uint64_t ceiling; // keeps a sudden costly stretch from landing on one thread
};

static uint64_t blocks_in(const struct crew *crew, uint64_t nanoseconds)
{
    return nanoseconds * 16 / crew->block_cost + 1;
}

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static void adapt(struct pace *pace, uint64_t blocks, uint64_t nanoseconds)
{
    if (nanoseconds > LONG_PIECE) {
        pace->most = blocks * LONG_PIECE / nanoseconds + 1;
        pace->least = smaller(pace->least, pace->most / 16 + 1);
    } else if (nanoseconds < LONG_PIECE / 2 && blocks >= pace->most) {
        pace->most = smaller(pace->most * 2, pace->ceiling);
    }
}

struct piece {
    uint64_t first;
    uint64_t count;
};

static bool take(struct crew_share *share, const struct pace *pace, bool from_front,
                 struct piece *piece)
{
    uint64_t seen = atomic_load_explicit(&share->blocks, memory_order_relaxed);
    uint64_t rest;
    do {
        uint64_t first = (uint32_t)seen;
        uint64_t end = seen >> 32;
        if (first == end)
            return false;
        uint64_t count = smaller(pace->most, (end - first + 1) / 2);
        if (count < pace->least)
            count = smaller(pace->least, end - first);
        *piece = (struct piece){from_front ? first : end - count, count};
        rest = from_front ? pack(first + count, end) : pack(first, end - count);
    } while (!atomic_compare_exchange_weak_explicit(&share->blocks, &seen, rest,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

static void run_piece(const struct crew *crew, struct piece piece)
{
    struct command *command = crew->command;
    uint64_t first = crew->first_unit + piece.first * crew->block_units;
    uint64_t count = smaller(piece.count * crew->block_units, command->units - first);
    assert(count > 0 && first < command->units);
    command->type->run(command, first, first + count);
}

// The shares in order of distance from `home`: home, home + 1, home - 1, home + 2 and so on.
static struct crew_share *nearby_share(struct crew *crew, uint32_t home, uint32_t turn)
{
    uint32_t distance = (turn + 1) / 2;
    uint32_t index = turn % 2 ? home + distance : home + crew->share_count - distance;
    return &crew->shares[index % crew->share_count];
}

uint64_t crew_work(struct crew *crew, uint32_t home, void (*reinforce)(void))
{
    uint64_t ceiling = crew->block_count / crew->share_count / PIECES_IN_A_SHARE + 1;
    struct pace pace = {blocks_in(crew, SHORTEST_PIECE),
                        smaller(blocks_in(crew, FIRST_PIECE), ceiling), ceiling};
    uint64_t began = clock_now();
    uint64_t now = began;
    for (uint32_t turn = 0; turn < crew->share_count; turn++) {
        struct crew_share *share = nearby_share(crew, home % crew->share_count, turn);
        struct piece piece;
        while (!atomic_load_explicit(&crew->command->failure, memory_order_relaxed) &&
               take(share, &pace, turn == 0, &piece)) {
            run_piece(crew, piece);
            uint64_t before = now;
            now = clock_now();
            adapt(&pace, piece.count, now - before);
            if (now - began > REINFORCE_AFTER &&
                !atomic_load_explicit(&crew->reinforced, memory_order_relaxed) &&
                !atomic_exchange(&crew->reinforced, true))
                reinforce();
        }
    }
    return now - began;
}
