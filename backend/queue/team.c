#include "backend/queue/team.h"

#include "backend/queue/stream_state.h"
#include "support/clock.h"
#include "support/tally.h"

#include <assert.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHORTEST_CHUNK (2 * CLOCK_MICROSECOND) // below this, taking a chunk costs too much
#define FIRST_CHUNK (40 * CLOCK_MICROSECOND)
#define LONG_CHUNK (200 * CLOCK_MICROSECOND) // above this, threads end far apart
#define REINFORCE_AFTER (50 * CLOCK_MICROSECOND)
#define CHUNKS_IN_A_DEQUE 4

// A cluster's word counts its members, and above that the nanoseconds that they have spent.
#define MEMBER_BITS 16
#define MEMBERS ((UINT64_C(1) << MEMBER_BITS) - 1)

// A deque's word has the first of its blocks in the low half, and their end in the high half.
static uint64_t pack(uint64_t first, uint64_t end)
{
    return first | end << 32;
}

static uint32_t cluster_count(struct worker_range workers)
{
    return (workers.count + WORKERS_CLUSTER - 1) / WORKERS_CLUSTER;
}

// A thread that stands in for workers may be of none of the team's.
static uint32_t index_of(const struct team *team, uint32_t worker)
{
    return machine_range_has(team->workers, worker) ? worker - team->workers.first : 0;
}

static _Atomic uint64_t *cluster_word(struct team *team, uint32_t cluster)
{
    return &team->words[team->workers.count + cluster].value;
}

static _Atomic uint64_t *cluster_of(struct team *team, uint32_t worker)
{
    return cluster_word(team, index_of(team, worker) / WORKERS_CLUSTER);
}

// ---- A team's life

bool team_needs_gang(const struct command *command)
{
    return command->units_may_wait && command->units > 1 && command->stream->workers.count > 1;
}

static struct team *take_unused(struct team *_Atomic *list, struct worker_range workers)
{
    struct team *team = *list;
    for (; team; team = team->next)
        if (!atomic_load_explicit(&team->is_in_use, memory_order_relaxed) &&
            !atomic_exchange(TALLIED(&team->is_in_use), true))
            return team;
    size_t size = sizeof *team + (workers.count + cluster_count(workers)) * sizeof *team->words;
    team = aligned_alloc(_Alignof(struct team), size);
    if (!team)
        return NULL;
    memset(team, 0, size);
    team->workers = workers;
    team->is_in_use = true;
    team->next = *list;
    while (!atomic_compare_exchange_weak(list, &team->next, team))
        continue;
    return team;
}

struct team *team_prepare(struct team *_Atomic *list, const struct team_task *task)
{
    struct command *command = task->command;
    assert(task->first_unit < command->units && task->thread_count > 0);
    assert(task->thread_count <= command->stream->workers.count);
    struct team *team = take_unused(list, command->stream->workers);
    if (!team)
        return NULL;
    uint64_t units = command->units - task->first_unit;
    team->command = command;
    team->first_unit = task->first_unit;
    team->block_units = (units >> 31) + 1;
    team->block_count = (uint32_t)((units - 1) / team->block_units + 1);
    team->block_cost = command->cost * 16 / team->block_count + 1;
    team->spent_before = task->spent;
    team->deque_count = team_needs_gang(command) ? 1 : task->thread_count;
    atomic_store_explicit(&team->is_reinforced, false, memory_order_relaxed);
    atomic_store_explicit(&team->gang, 0, memory_order_relaxed);
    atomic_store_explicit(&team->stream, command->stream, memory_order_relaxed);
    uint64_t count = team->block_count;
    for (uint32_t i = 0; i < team->deque_count; i++)
        atomic_store_explicit(
            &team->words[i].value,
            pack(count * i / team->deque_count, count * (i + 1) / team->deque_count),
            memory_order_relaxed);
    return team;
}

// With a hold on the team, which becomes the cluster's unless that has one.
static void enter_cluster(struct team *team, uint32_t worker)
{
    if (atomic_fetch_add(TALLIED(cluster_of(team, worker)), 1) & MEMBERS)
        atomic_fetch_sub(TALLIED(&team->holders.value), 1);
}

static uint32_t most_members(const struct team *team)
{
    return MIN(team->block_count, team->workers.count);
}

void team_open(struct team *team, uint32_t founder, enum workers_effort effort)
{
    bool has_founder = founder != TEAM_NO_FOUNDER;
    uint32_t seats = team->gang ? most_members(team) : team->deque_count;
    atomic_store_explicit(&team->effort, effort, memory_order_relaxed);
    // Whoever can join must find it open, and whoever takes a vacancy must be able to join.
    atomic_store_explicit(&team->is_open, true, memory_order_release);
    atomic_store(&team->holders.value, 1 + has_founder);
    if (has_founder)
        enter_cluster(team, founder);
    atomic_store(&team->vacancies, seats - has_founder);
}

// Only the first and the last of each cluster touch the word that all share.
bool team_join(struct team *team, uint32_t worker)
{
    _Atomic uint64_t *cluster = cluster_of(team, worker);
    _Atomic uint64_t *holders = &team->holders.value;
    for (uint64_t seen = atomic_load(cluster); seen & MEMBERS;)
        if (atomic_compare_exchange_weak(TALLIED(cluster), &seen, seen + 1))
            return true;
    uint64_t count = atomic_load(holders);
    do {
        if (!count)
            return false;
    } while (!atomic_compare_exchange_weak(TALLIED(holders), &count, count + 1));
    enter_cluster(team, worker);
    return true;
}

// By a member, who so keeps it from ending.
static void close_team(struct team *team)
{
    if (atomic_load(&team->is_open) && atomic_exchange(TALLIED(&team->is_open), false))
        atomic_fetch_sub(TALLIED(&team->holders.value), 1);
}

__attribute__((unused)) static bool has_taken_every_unit(const struct team *team)
{
    for (uint32_t i = 0; i < team->deque_count; i++) {
        uint64_t blocks = atomic_load_explicit(&team->words[i].value, memory_order_relaxed);
        if ((uint32_t)blocks != blocks >> 32)
            return false;
    }
    return true;
}

struct command *team_leave(struct team *team, uint32_t worker, uint64_t *spent)
{
    _Atomic uint64_t *cluster = cluster_of(team, worker);
    uint64_t members = atomic_fetch_add(TALLIED(cluster), (*spent << MEMBER_BITS) - 1) & MEMBERS;
    assert(members > 0);
    if (members > 1 || atomic_fetch_sub(TALLIED(&team->holders.value), 1) > 1)
        return NULL;
    struct command *command = team->command;
    assert(!team->is_open && (command->failure || has_taken_every_unit(team)));
    *spent = team->spent_before;
    for (uint32_t i = 0; i < cluster_count(team->workers); i++) {
        *spent += atomic_load_explicit(cluster_word(team, i), memory_order_relaxed) >> MEMBER_BITS;
        atomic_store_explicit(cluster_word(team, i), 0, memory_order_relaxed);
    }
    atomic_store_explicit(&team->is_in_use, false, memory_order_release);
    return command;
}

void team_forget_members(struct team *team)
{
    for (uint32_t i = 0; i < cluster_count(team->workers); i++)
        *cluster_word(team, i) = 0;
    team->holders.value = 0;
    team->is_open = team->is_in_use = false;
}

// ---- Work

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

static void adapt(struct pace *pace, uint64_t blocks, uint64_t nanoseconds)
{
    if (nanoseconds > LONG_CHUNK) {
        pace->most = blocks * LONG_CHUNK / nanoseconds + 1;
        pace->least = MIN(pace->least, pace->most / 16 + 1);
    } else if (nanoseconds < LONG_CHUNK / 2 && blocks >= pace->most) {
        pace->most = MIN(pace->most * 2, pace->ceiling);
    }
}

struct chunk {
    uint64_t first;
    uint64_t count;
};

static bool take(struct team_word *deque, const struct pace *pace, bool from_front,
                 struct chunk *chunk)
{
    uint64_t seen = atomic_load_explicit(&deque->value, memory_order_relaxed);
    uint64_t rest;
    do {
        uint64_t first = (uint32_t)seen;
        uint64_t end = seen >> 32;
        if (first == end)
            return false;
        uint64_t count = MIN(pace->most, (end - first + 1) / 2);
        if (count < pace->least)
            count = MIN(pace->least, end - first);
        *chunk = (struct chunk){from_front ? first : end - count, count};
        rest = from_front ? pack(first + count, end) : pack(first, end - count);
    } while (!atomic_compare_exchange_weak_explicit(TALLIED(&deque->value), &seen, rest,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

static void run_chunk(const struct team *team, struct chunk chunk)
{
    struct command *command = team->command;
    uint64_t first = team->first_unit + chunk.first * team->block_units;
    uint64_t count = MIN(chunk.count * team->block_units, command->units - first);
    assert(count > 0 && first < command->units);
    command->type->run(command, first, first + count);
}

// The deques low <= index < high have been emptied. That window grows within the deques of the
// workers that are nearest, and then within those of each wider circle.
struct search {
    uint32_t home, low, high;
    unsigned circle;
    const struct machine_place *place; // NULL unless the deques are the workers', one for one
};

static struct team_word *next_deque(struct team *team, struct search *search)
{
    for (; search->circle <= MACHINE_CIRCLE_COUNT; search->circle++) {
        uint32_t first = 0, end = team->deque_count, start = team->workers.first;
        if (search->place && search->circle < MACHINE_CIRCLE_COUNT) {
            struct worker_range circle = search->place->circles[search->circle];
            first = MAX(circle.first, start) - start;
            end = MIN(circle.first + circle.count - start, end);
        }
        bool is_up_nearer = search->high - search->home <= search->home - search->low + 1;
        if (search->high < end && (is_up_nearer || search->low <= first))
            return &team->words[search->high++];
        if (search->low > first)
            return &team->words[--search->low];
    }
    return NULL;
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
    uint64_t most = MIN(blocks_in(team, SHORTEST_CHUNK), share / CHUNKS_IN_A_DEQUE + 1);
    uint64_t began = clock_now();
    uint64_t now = began;
    struct chunk chunk;
    for (uint64_t count = 1;
         !has_failed(team) && take(team->words, &(struct pace){count, count, count}, true, &chunk);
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

static void add_seats(struct team *team)
{
    atomic_store(&team->effort, WORKERS_RESERVED);
    atomic_fetch_add(TALLIED(&team->vacancies),
                     most_members(team) - MIN(team->deque_count, most_members(team)));
}

static uint64_t work_by_stealing(struct team *team, struct search search,
                                 void (*reinforce)(struct team *team))
{
    uint64_t ceiling = team->block_count / team->deque_count / CHUNKS_IN_A_DEQUE + 1;
    struct pace pace = {blocks_in(team, SHORTEST_CHUNK), MIN(blocks_in(team, FIRST_CHUNK), ceiling),
                        ceiling};
    uint64_t began = clock_now();
    uint64_t now = began;
    struct team_word *own = &team->words[search.home];
    for (struct team_word *deque = own; deque && team->is_open; deque = next_deque(team, &search)) {
        struct chunk chunk;
        while (!has_failed(team) && take(deque, &pace, deque == own, &chunk)) {
            run_chunk(team, chunk);
            uint64_t before = now;
            now = clock_now();
            adapt(&pace, chunk.count, now - before);
            if (now - began > REINFORCE_AFTER &&
                !atomic_load_explicit(&team->is_reinforced, memory_order_relaxed) &&
                !atomic_exchange(TALLIED(&team->is_reinforced), true)) {
                add_seats(team);
                reinforce(team);
            }
        }
    }
    return now - began;
}

uint64_t team_work(struct team *team, uint32_t worker, uint32_t seat,
                   void (*reinforce)(struct team *team))
{
    bool has_all = team->deque_count == team->workers.count;
    uint32_t home = has_all ? index_of(team, worker) : seat % team->deque_count;
    struct search search = {home, home, home + 1,
                            .place = has_all ? workers_place(team->workers.first + home) : NULL};
    uint64_t spent = team->gang ? work_in_gang(team) : work_by_stealing(team, search, reinforce);
    close_team(team);
    return spent;
}
