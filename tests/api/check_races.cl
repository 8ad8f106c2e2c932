// The kernels of check_races.c. Each runs as 4 groups of 64, on buffers of 4096 zeros. Within one,
// and the functions just before it, the lines that have the same letter after `races:` must be
// reported together, and no others.
#define KERNEL(name) kernel void name(global int *a, global int *b, local int *given)
#define LID ((int)get_local_id(0))
#define GID ((int)get_global_id(0))
#define GROUP ((int)get_group_id(0))
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE

// ---- Barriers

KERNEL(missing_barrier)
{
    local int tile[64];
    tile[LID] = GID;         // races: a
    a[GID] = tile[63 - LID]; // races: a
}

KERNEL(has_barrier)
{
    local int tile[64];
    tile[LID] = GID;
    barrier(LOCAL);
    a[GID] = tile[63 - LID];
    barrier(LOCAL);
    tile[LID] = 0;
    b[GID] = tile[LID];
}

KERNEL(overwrites_too_soon)
{
    given[LID] = GID;
    barrier(LOCAL);
    for (int i = 0; i < 3; i++) {
        int next = given[(LID + 1) % 64]; // races: a
        given[LID] = next + 1;            // races: a
        barrier(LOCAL);
    }
    a[GID] = given[LID];
}

KERNEL(races_round_the_loop)
{
    int sum = 0;
    for (int i = 0; i < 2 + b[0]; i++) {
        given[LID] = GID + i; // races: a
        barrier(LOCAL);
        sum += given[LID ^ 32]; // races: a
    }
    a[GID] = sum;
}

KERNEL(sums_in_a_tree)
{
    given[LID] = GID;
    for (int step = 32; step; step /= 2) {
        barrier(LOCAL);
        if (LID < step)
            given[LID] += given[LID + step];
    }
    if (!LID)
        a[GROUP] = given[0];
}

KERNEL(names_only_global_memory)
{
    given[LID] = GID; // races: a
    a[GID] = 1;
    barrier(GLOBAL);
    b[GID] = given[63 - LID]; // races: a
    b[GID] += a[GID ^ 1];
}

KERNEL(names_only_local_memory)
{
    given[LID] = GID;
    a[GID] = 1; // races: a
    barrier(LOCAL);
    b[GID] = given[63 - LID];
    b[GID] += a[GID ^ 1]; // races: a
}

KERNEL(barrier_in_another_group)
{
    a[GID] = 1; // races: a
    barrier(LOCAL | GLOBAL);
    b[GID] = a[GID ^ 64]; // races: a
}

KERNEL(only_at_a_groups_edge)
{
    a[GID + 1] = 1; // races: a
    barrier(GLOBAL);
    b[GID] = a[GID]; // races: a
}

// ---- Which accesses are remembered

KERNEL(first_reader_writes)
{
    b[GID] = a[0]; // races: a
    if (GID == 0)
        a[0] = 1; // races: a
}

KERNEL(last_reader_writes)
{
    b[GID] = a[0]; // races: a
    if (GID == 255)
        a[0] = 1; // races: a
}

KERNEL(another_group_has_read)
{
    b[GID] = a[0]; // races: a
    barrier(GLOBAL);
    if (GID == 255)
        a[0] = 1; // races: a
}

KERNEL(only_its_group_has_read)
{
    b[GID] = a[GROUP];
    barrier(GLOBAL);
    if (LID == 63)
        a[GROUP] = 1;
}

KERNEL(only_the_writer_reads)
{
    local int tile[64];
    tile[LID] = GID;
    barrier(LOCAL);
    int first = 0;
    if (!LID)
        first = tile[0];
    tile[LID] = first + 1;
    barrier(LOCAL);
    a[GID] = tile[63 - LID];
}

KERNEL(two_lines_read)
{
    b[GID] = a[GID + 1];  // races: a
    b[GID] += a[GID + 2]; // races: b
    a[GID] = GID;         // races: a b
}

KERNEL(scatters)
{
    a[GID * 37 % 256] = GID;
    b[GID * 37 % 255] = GID; // races: a
}

KERNEL(reads_at_the_end_of_a_buffer)
{
    if (GID == 255)
        a[4095] = 1; // races: a
    if (GID < 16)
        b[GID] = a[4090 + GID]; // races: a
}

// ---- Proofs that work-items keep apart

KERNEL(keeps_to_its_row)
{
    for (int k = 0; k < 5; k++)
        a[GID * 5 + k] = GID;
    if (LID < 60)
        b[GROUP * 60 + LID] = GID;
}

KERNEL(steps_past_its_row)
{
    for (int k = 0; k <= 5; k++)
        a[GID * 5 + k] = GID; // races: a
    if (LID <= 60)
        b[GROUP * 60 + LID] = GID; // races: b
}

KERNEL(strides_over_the_grid)
{
    for (size_t i = get_global_id(0); i < 1000; i += get_global_size(0))
        a[i] = GID;
}

KERNEL(strides_over_a_group)
{
    for (size_t i = get_global_id(0); i < 1000; i += get_local_size(0))
        a[i] = GID; // races: a
}

KERNEL(has_one_guard_of_two)
{
    if (LID < 60)
        a[GROUP * 60 + LID] = 1;  // races: a
    b[GID] = a[GROUP * 60 + LID]; // races: a
}

KERNEL(takes_fields)
{
    a[2 * GID] = GID;
    a[2 * GID + 1] = GID;
    b[2 * GID] = GID;     // races: a
    b[2 * GID + 2] = GID; // races: a
}

KERNEL(leaves_out_its_group)
{
    given[LID] = GID;
    a[LID] = GID;   // races: a
    b[GROUP] = GID; // races: b
}

// ---- Values

KERNEL(writes_the_same_value)
{
    a[0] = 7;
    a[1 + LID] = LID;
    given[0] = GROUP;
    ((global int4 *)b)[LID % 3] = (int4)(1, 2, 3, LID % 3);
}

KERNEL(one_writes_another_value)
{
    a[0] = GID == 200 ? 8 : 7;                           // races: a
    ((global int4 *)b)[0] = (int4)(1, 2, 3, GID == 100); // races: b
}

KERNEL(reads_the_same_value)
{
    a[0] = 7; // races: a
    if (GID == 0)
        b[0] = a[b[1]]; // races: a
}

KERNEL(ends_with_the_same_value)
{
    for (int i = GID == 0 ? 0 : 1; i < 2 + b[0]; i++)
        ((volatile global int *)a)[0] = i; // races: a
}

// ---- Bytes

KERNEL(neighbouring_bytes)
{
    ((global char *)a)[GID] += GID;
    ((local short *)given)[LID] = GID;
    vstore3((uchar3)(GID), GID, (global uchar *)b);
}

KERNEL(byte_in_a_word)
{
    a[GID] = GID; // races: a
    if (GID == 9)
        ((global char *)a)[4 * 200 + 3] = 1; // races: a
}

KERNEL(byte_in_its_own_word)
{
    ((global int4 *)a)[GID] = GID;
    ((global char *)a)[16 * GID + 15] += 1;
}

KERNEL(overlapping_vectors)
{
    vstore4((int4)(GID), 0, a + 3 * GID); // races: a
}

KERNEL(reads_other_components)
{
    global int4 *points = (global int4 *)a;
    int3 next = points[GID + 1].xyz;
    points[GID].w = next.x + next.z + points[GID + 2].y;
}

KERNEL(reads_the_same_component)
{
    global int4 *points = (global int4 *)a;
    int2 next = points[GID + 1].xw; // races: a
    points[GID].w = next.x + next.y; // races: a
}

// ---- Pointers

global int total;

KERNEL(program_scope_variable)
{
    total += 1; // races: a
}

KERNEL(generic_pointers)
{
    int own[2] = {0, 0};
    int *chosen = b[0] ? (int *)a : (int *)own;
    chosen[LID & 1] = GID;
    chosen = b[0] ? (int *)own : (int *)given;
    chosen[LID & 1] = GID; // races: a
    a[GID] = own[0];
}

#define TWICE(text) text text
#define MANY(text) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(text))))))))

// Too large to be inlined eight times.
void update(global int *word, int value)
{
    MANY(TWICE(TWICE(value = value * value + (value >> 3) + 1;)))
    *word = value; // races: a
}

KERNEL(races_with_a_function)
{
    TWICE(TWICE(TWICE(update(a + GID, GID);)))
    b[GID] = a[GID ^ 33]; // races: a
}

KERNEL(calls_a_function)
{
    TWICE(TWICE(update(a + GID, GID); barrier(GLOBAL); update(a + (GID ^ 1), 1); barrier(GLOBAL);))
}

// ---- Atomics

KERNEL(only_atomics)
{
    if (!LID)
        given[0] = 0;
    barrier(LOCAL);
    atomic_inc(given);
    atomic_add(a, GID);
    a[1 + GID] = 1;
    barrier(LOCAL);
    b[GID] = given[0];
}

KERNEL(atomic_against_plain)
{
    atomic_inc(a); // races: a
    if (GID == 77)
        b[0] = a[0]; // races: a
    if (!LID)
        given[0] = 0;  // races: b
    atomic_inc(given); // races: b
}

// Clang gives atomic loads and stores the wrong orders in SPIR-V.
#define FLAG(pointer) ((global atomic_int *)(pointer))
#ifdef __SPIRV__
#define atomic_store_explicit atomic_exchange_explicit
#define atomic_load_explicit(flag, ...) atomic_fetch_or_explicit(flag, 0, __VA_ARGS__)
#endif
#define STORE(flag, order, scope)                                                                  \
    atomic_store_explicit(FLAG(flag), 1, memory_order_##order, memory_scope_##scope)
#define IS_SET(flag, order, scope)                                                                 \
    atomic_load_explicit(FLAG(flag), memory_order_##order, memory_scope_##scope)
#define FENCE(flags, order) atomic_work_item_fence(flags, memory_order_##order, memory_scope_device)
// The last work-item receives once the first has sent, whatever the orders are.
#define SENDER if (GID == 0)
#define RECEIVER if (GID == 255)

KERNEL(releases_and_acquires)
{
    SENDER {
        a[0] = 1;
        STORE(b, release, device);
        a[1] = 1; // races: a
    }
    RECEIVER {
        while (!IS_SET(b, acquire, device))
            ;
        a[2] = a[0];
        a[3] = a[1]; // races: a
    }
}

KERNEL(does_not_release)
{
    SENDER {
        a[0] = 1; // races: a
        STORE(b, relaxed, device);
    }
    RECEIVER {
        while (!IS_SET(b, acquire, device))
            ;
        a[2] = a[0]; // races: a
    }
}

KERNEL(does_not_acquire)
{
    SENDER {
        a[0] = 1; // races: a
        STORE(b, release, device);
    }
    RECEIVER {
        while (!IS_SET(b, relaxed, device))
            ;
        a[2] = a[0]; // races: a
    }
}

KERNEL(acquires_another_variable)
{
    SENDER {
        a[0] = 1; // races: a
        STORE(b, release, device);
    }
    RECEIVER {
        while (!IS_SET(b, relaxed, device))
            ;
        a[2] = IS_SET(b + 1, acquire, device);
        a[3] = a[0]; // races: a
    }
}

KERNEL(uses_fences)
{
    SENDER {
        a[0] = 1;
        FENCE(GLOBAL, release);
        a[1] = 1; // races: a
        FENCE(LOCAL, release);
        STORE(b, relaxed, device);
    }
    RECEIVER {
        while (!IS_SET(b, relaxed, device))
            ;
        FENCE(GLOBAL, acquire);
        a[2] = a[0];
        a[3] = a[1]; // races: a
    }
}

KERNEL(passes_along_groups)
{
    a[GID] = GID;
    if (!LID)
        while (GROUP && !IS_SET(b + GROUP - 1, acquire, device))
            ;
    barrier(GLOBAL);
    if (!LID)
        STORE(b + GROUP, release, device);
    a[256 + GID] = a[LID ^ 1];
}

KERNEL(holds_a_lock)
{
    while (atomic_xchg(b, 1))
        ;
    a[0] += 1;
    atomic_xchg(b, 0);
}

KERNEL(holds_one_of_two_locks)
{
    while (atomic_xchg(b + GID % 2, 1))
        ;
    a[GID % 2] += 1;
    a[2] += 1; // races: a
    atomic_xchg(b + GID % 2, 0);
}

KERNEL(last_group_finishes)
{
    a[GID] = GID;
    mem_fence(GLOBAL);
    barrier(LOCAL);
    if (!LID)
        given[0] = atomic_inc(b) == 3;
    barrier(LOCAL);
    if (given[0])
        a[256 + LID] = a[LID] + a[64 + LID] + a[128 + LID] + a[192 + LID];
    if (given[0] && !LID)
        b[0] = 0;
}

KERNEL(last_group_has_no_fence)
{
    a[GID] = GID; // races: a
    barrier(LOCAL);
    if (!LID)
        given[0] = atomic_inc(b) == 3;
    barrier(LOCAL);
    if (given[0])
        a[256 + LID] = a[LID] + a[64 + LID]; // races: a
}

// ---- Sub-groups

KERNEL(within_a_sub_group)
{
    given[LID] = GID;
    sub_group_barrier(LOCAL);
    int other = given[LID ^ 1];
    sub_group_barrier(LOCAL);
    given[LID] = other;
    a[GID] = other;
}

KERNEL(across_sub_groups)
{
    given[LID] = GID; // races: a
    sub_group_barrier(LOCAL);
    a[GID] = given[LID ^ 32]; // races: a
}

KERNEL(sub_group_names_local_memory)
{
    a[GID] = GID; // races: a
    sub_group_barrier(LOCAL);
    b[GID] = a[GID ^ 1]; // races: a
}

// ---- Asynchronous copies

KERNEL(waits_for_a_copy)
{
    event_t event = async_work_group_copy(given, a, 64, 0);
    wait_group_events(1, &event);
    b[GID] = given[63 - LID];
}

KERNEL(reads_before_the_wait)
{
    event_t event = async_work_group_copy(given, a, 64, 0); // races: a
    barrier(LOCAL | GLOBAL);
    b[GID] = given[LID]; // races: a
    wait_group_events(1, &event);
}

KERNEL(copies_with_no_barrier)
{
    given[LID] = GID;                                                    // races: a
    event_t event = async_work_group_copy(a + 64 * GROUP, given, 64, 0); // races: a
    wait_group_events(1, &event);
}

KERNEL(never_waits)
{
    async_work_group_copy(given, a, 64, 0); // races: a
}

// ---- Not in the module. Clang makes invalid SPIR-V of most of these.
#ifndef __SPIRV__

struct record {
    int words[40];
};

KERNEL(copies_structs)
{
    global struct record *records = (global struct record *)a;
    if (GID < 8)
        records[GID] = records[GID + 8];
    if (GID < 2)
        records[20] = records[21];
    if (GID == 100)
        records[30] = records[31]; // races: a
    if (GID == 101)
        records[31].words[39] = 1; // races: a
}

// SPIR-V's atomics take their scope from their pointer.
KERNEL(releases_to_its_group)
{
    SENDER {
        a[0] = 1; // races: a
        STORE(b, release, work_group);
    }
    if (GID == 63) {
        while (!IS_SET(b, acquire, work_group))
            ;
        a[1] = a[0];
    }
    RECEIVER {
        while (!IS_SET(b, acquire, device))
            ;
        a[2] = a[0]; // races: a
    }
}

KERNEL(uses_collectives)
{
    a[GID] = work_group_reduce_add(GID) + work_group_scan_inclusive_add(LID);
    a[GID] += work_group_broadcast(GID, 3);
}

KERNEL(waits_for_copies)
{
    local int tile[100];
    event_t event = async_work_group_copy(tile, a, 50, 0);
    event = async_work_group_strided_copy(tile + 50, a, 50, 2, event);
    wait_group_events(1, &event);
    given[LID] = tile[99 - LID];
    barrier(LOCAL);
    event = async_work_group_copy(b + 64 * GROUP, given, 64, 0);
    wait_group_events(1, &event);
    given[63 - LID] = b[GID ^ 1];
}

KERNEL(waits_for_one_of_two)
{
    local int tile[64];
    event_t first = async_work_group_copy(given, a, 64, 0);
    event_t second = async_work_group_copy(tile, a, 64, 0); // races: a
    wait_group_events(1, &first);
    b[GID] = given[LID];
    b[GID] += tile[LID]; // races: a
    wait_group_events(1, &second);
    b[GID] += tile[LID];
}

#endif
