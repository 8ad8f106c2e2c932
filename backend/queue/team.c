#include "backend/queue/team.h"

#include "backend/queue/stream_state.h"
#include "support/clock.h"

#include <assert.h>
#include <sched.h>
#include <stdlib.h>

#define SHORTEST_CHUNK (2 * CLOCK_MICROSECOND) // below this, taking a chunk costs too much
#define FIRST_CHUNK (40 * CLOCK_MICROSECOND)
#define LONG_CHUNK (200 * CLOCK_MICROSECOND) // above this, threads end far apart
#define REINFORCE_AFTER (50 * CLOCK_MICROSECOND)
#define CHUNKS_IN_A_DEQUE 4

static struct team *_Atomic spare;

static uint64_t pack(uint64_t first, uint64_t end)
{
    return first | end << 32;
}

static struct team *allocate(uint32_t deque_count)
{
    struct team *team = atomic_exchange(&spare, NULL);
    if (team && team->capacity >= deque_count)
        return team;
    free(team);
    team = aligned_alloc(_Alignof(struct team), sizeof *team + deque_count * sizeof *team->deques);
    if (team)
        team->capacity = deque_count;
    return team;
}

bool team_needs_gang(const struct command *command)
{
    return command->units_may_wait && command->units > 1 && command->stream->workers.count > 1;
}

struct team *team_create(struct command *command, uint64_t first_unit, uint32_t deque_count)
{
    assert(first_unit < command->units && deque_count > 0);
    bool is_gang = team_needs_gang(command);
    if (is_gang)
        deque_count = 1;
    struct team *team = allocate(deque_count);
    if (!team)
        return NULL;
    uint64_t units = command->units - first_unit;
    team->command = command;
    team->first_unit = first_unit;
    team->block_units = (units >> 31) + 1;
    team->block_count = (uint32_t)((units - 1) / team->block_units + 1);
    team->block_cost = command->cost * 16 / team->block_count + 1;
    team->deque_count = deque_count;
    team->members = 0;
    team->spent = 0;
    team->is_gang = is_gang;
    list_init(&team->in_gangs);
    atomic_init(&team->reinforced, is_gang);
    uint64_t count = team->block_count;
    for (uint32_t i = 0; i < deque_count; i++)
        atomic_init(&team->deques[i].blocks,
                    pack(count * i / deque_count, count * (i + 1) / deque_count));
    return team;
}

bool team_is_done(const struct team *team)
{
    for (uint32_t i = 0; i < team->deque_count; i++) {
        uint64_t blocks = atomic_load_explicit(&team->deques[i].blocks, memory_order_relaxed);
        if ((uint32_t)blocks != blocks >> 32)
            return false;
    }
    return true;
}

void team_destroy(struct team *team)
{
    assert(team->members == 0 && list_empty(&team->in_gangs));
    free(atomic_exchange(&spare, team));
}

// How many blocks one thread takes at a time.
struct pace {
    uint64_t least;
    uint64_t most;
    uint64_t ceiling; // on `most`, so that one thread does not get all of a costly stretch
};

static uint64_t blocks_in(const struct team *team, uint64_t nanoseconds)
{
    return nanoseconds * 16 / team->block_cost + 1;
}

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static void adapt(struct pace *pace, uint64_t blocks, uint64_t nanoseconds)
{
    if (nanoseconds > LONG_CHUNK) {
        pace->most = blocks * LONG_CHUNK / nanoseconds + 1;
        pace->least = smaller(pace->least, pace->most / 16 + 1);
    } else if (nanoseconds < LONG_CHUNK / 2 && blocks >= pace->most) {
        pace->most = smaller(pace->most * 2, pace->ceiling);
    }
}

struct chunk {
    uint64_t first;
    uint64_t count;
};

static bool take(struct team_deque *deque, const struct pace *pace, bool from_front,
                 struct chunk *chunk)
{
    uint64_t seen = atomic_load_explicit(&deque->blocks, memory_order_relaxed);
    uint64_t rest;
    do {
        uint64_t first = (uint32_t)seen;
        uint64_t end = seen >> 32;
        if (first == end)
            return false;
        uint64_t count = smaller(pace->most, (end - first + 1) / 2);
        if (count < pace->least)
            count = smaller(pace->least, end - first);
        *chunk = (struct chunk){from_front ? first : end - count, count};
        rest = from_front ? pack(first + count, end) : pack(first, end - count);
    } while (!atomic_compare_exchange_weak_explicit(&deque->blocks, &seen, rest,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

static void run_chunk(const struct team *team, struct chunk chunk)
{
    struct command *command = team->command;
    uint64_t first = team->first_unit + chunk.first * team->block_units;
    uint64_t count = smaller(chunk.count * team->block_units, command->units - first);
    assert(count > 0 && first < command->units);
    command->type->run(command, first, first + count);
}

// The deques in order of distance from `home`: home, home + 1, home - 1, home + 2 and so on.
static struct team_deque *nearby_deque(struct team *team, uint32_t home, uint32_t turn)
{
    uint32_t distance = (turn + 1) / 2;
    uint32_t index = turn % 2 ? home + distance : home + team->deque_count - distance;
    return &team->deques[index % team->deque_count];
}

static bool has_failed(const struct team *team)
{
    return atomic_load_explicit(&team->command->failure, memory_order_relaxed);
}

// Chunks are short, since the next thread's may not get far before this one ends. The first is one
// block, for kernels in which the first groups to arrive meet at a barrier.
static uint64_t work_in_gang(struct team *team)
{
    uint64_t share = team->block_count / team->command->stream->workers.count;
    uint64_t most = smaller(blocks_in(team, SHORTEST_CHUNK), share / CHUNKS_IN_A_DEQUE + 1);
    uint64_t began = clock_now();
    uint64_t now = began;
    struct chunk chunk;
    for (uint64_t count = 1;
         !has_failed(team) && take(team->deques, &(struct pace){count, count, count}, true, &chunk);
         count = most) {
        run_chunk(team, chunk);
        uint64_t before = now;
        now = clock_now();
        if (now - before < LONG_CHUNK)
            continue;
        // It may have spun for a member that shares its CPU. If it took the next chunk now, the two
        // would go on like that, at a time slice for each chunk.
        most = (most + 1) / 2;
        sched_yield();
        now = clock_now();
    }
    return now - began;
}

uint64_t team_work(struct team *team, uint32_t home, void (*reinforce)(void))
{
    if (team->is_gang)
        return work_in_gang(team);
    uint64_t ceiling = team->block_count / team->deque_count / CHUNKS_IN_A_DEQUE + 1;
    struct pace pace = {blocks_in(team, SHORTEST_CHUNK),
                        smaller(blocks_in(team, FIRST_CHUNK), ceiling), ceiling};
    uint64_t began = clock_now();
    uint64_t now = began;
    for (uint32_t turn = 0; turn < team->deque_count; turn++) {
        struct team_deque *deque = nearby_deque(team, home % team->deque_count, turn);
        struct chunk chunk;
        while (!has_failed(team) && take(deque, &pace, turn == 0, &chunk)) {
            run_chunk(team, chunk);
            uint64_t before = now;
            now = clock_now();
            adapt(&pace, chunk.count, now - before);
            if (now - began > REINFORCE_AFTER &&
                !atomic_load_explicit(&team->reinforced, memory_order_relaxed) &&
                !atomic_exchange(&team->reinforced, true))
                reinforce();
        }
    }
    return now - began;
}
