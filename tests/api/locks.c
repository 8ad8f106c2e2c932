// Work-items that talk to each other between barriers: through locks, flags and fences.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 1024, WORDS = 2 * ITEMS };

// The arithmetic makes lanes and unrolled tiles worth the compiler's while.
static const char prelude[] =
    "#define GROUP memory_order_relaxed, memory_scope_work_group\n"
    "#define FENCE(order) atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_##order,"
    "                                            memory_scope_work_group)\n"
    "#define TEST(...) kernel void test(global int *words, global int *count, global int *in) {"
    "    int id = get_global_id(1) * get_global_size(0) + get_global_id(0); float x = in[id];"
    "    for (int i = 0; i < 9 + in[0]; i++) x = sqrt(x + 2);"
    "    __VA_ARGS__; in[ITEMS + id] = x; }\n";

// Every kernel should leave `count` at the number of work-items.
static void check_count(const char *body, size_t width, const size_t local[2])
{
    char *source;
    CHECK(asprintf(&source, "#define ITEMS %d\n%s%s", ITEMS, prelude, body) > 0);
    cl_kernel kernel = harness_kernel(source, "test", "-cl-std=CL3.0 -w");
    cl_mem buffers[3];
    for (cl_uint i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = harness_buffer(WORDS * sizeof(cl_int), NULL);
        SET_ARGUMENT(kernel, i, buffers[i]);
    }
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 2, NULL,
                                    (size_t[]){width, ITEMS / width}, local, 0, NULL, NULL));
    cl_int count = 0;
    harness_read(buffers[1], sizeof count, &count);
    CHECK_THAT(count == ITEMS, "%s counts %d", body, count);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    free(source);
}

static const char *const locks[] = {
    "TEST(while (atomic_cmpxchg(words, 0, 1)); ++*count; atomic_xchg(words, 0))",
    "TEST(while (atomic_xchg(&words[in[id]], 1)); ++*count; atomic_xchg(&words[in[id]], 0))",
    // The lock is one bit of a word, so this looks like a retried update.
    "TEST(int seen; do seen = atomic_add(words, 0) & ~1;"
    "     while (atomic_cmpxchg(words, seen, seen + 1) != seen);"
    "     ++*count; atomic_inc(words))",
    "TEST(int turn = atomic_inc(words); while (atomic_or(words + 1, 0) != turn);"
    "     ++*count; atomic_inc(words + 1))",
    "TEST(bool waits = true; while (waits) waits = atomic_or(words, 1);"
    "     ++*count; atomic_and(words, 0))",
    "TEST(while (!words[1 + id]) if (!atomic_xchg(words, 1)) words[1 + id] = 1;"
    "     ++*count; atomic_xchg(words, 0))",
    "TEST(while (words[1 + id] < 1) if (!atomic_xchg(words, 1)) ++words[1 + id];"
    "     ++*count; atomic_xchg(words, 0))",
    "TEST(int one = sub_group_reduce_max(1); barrier(CLK_LOCAL_MEM_FENCE);"
    "     while (atomic_xchg(words, 1)); *count += one; atomic_xchg(words, 0))",
    "TEST(struct { int flags[40]; } now = {0}, next = {0};"
    "     while (!now.flags[in[id]]) next.flags[in[id]] = !atomic_xchg(words, 1), now = next;"
    "     ++*count; atomic_xchg(words, 0))",
    "TEST(volatile local int done[64]; int own = get_local_id(0), passed = 0;"
    "     done[own] = 0; barrier(CLK_LOCAL_MEM_FENCE); while (passed < own) passed += done[passed];"
    "     done[own] = 1; atomic_inc(count))",
    "__attribute__((noinline)) void take(global int *lock) { while (atomic_xchg(lock, 1)); }"
    "TEST(take(words); ++*count; atomic_xchg(words, 0))",
};

// A work-item fills its neighbour's box if it sees that it is offered, and nobody waits.
static const char handshake[] =
    "TEST(local atomic_int offered[65], filled[65]; local int boxes[65]; int own = get_local_id(0);"
    "     atomic_init(&offered[own + 1], 0); atomic_init(&filled[own], 0);"
    "     barrier(CLK_LOCAL_MEM_FENCE);"
    "     boxes[own] = 0; FENCE(release); atomic_store_explicit(&offered[own], 1, GROUP);"
    "     int is_offered = atomic_load_explicit(&offered[own + 1], GROUP); FENCE(acquire);"
    "     if (is_offered) {"
    "         boxes[own + 1] = 1; FENCE(release); atomic_store_explicit(&filled[own + 1], 1, "
    "GROUP);"
    "     }"
    "     int is_filled = atomic_load_explicit(&filled[own], GROUP); FENCE(acquire);"
    "     atomic_add(count, is_filled ? boxes[own] : 1))";

// Groups of one column would otherwise be coarsened, and then wait for each other in lanes.
static const char between_columns[] =
    "TEST(local int column[8]; int y = get_local_id(1); column[y] = in[id] + 1;"
    "     if (!y) while (atomic_cmpxchg(words, 0, 1));"
    "     barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
    "     if (!y) for (int i = 0; i < 8; i++) *count += column[i];"
    "     barrier(CLK_GLOBAL_MEM_FENCE); if (!y) atomic_xchg(words, 0))";

// Each work-item keeps what it saw at one address, while the others change it.
static const char polled_across_barrier[] =
    "TEST(local atomic_int last; int own = get_local_id(0);"
    "     if (!own) atomic_init(&last, 0);"
    "     barrier(CLK_LOCAL_MEM_FENCE);"
    "     int before = atomic_load_explicit(&last, GROUP);"
    "     int exchanged = atomic_fetch_add_explicit(&last, 1, GROUP);"
    "     barrier(CLK_LOCAL_MEM_FENCE);"
    "     atomic_add(count, before <= exchanged))";

CHILD_TEST(all_kernels)
{
    for (size_t i = 0; i < COUNT_OF(locks); i++)
        check_count(locks[i], ITEMS, (size_t[]){64, 1});
    check_count(handshake, ITEMS, (size_t[]){64, 1});
    check_count(polled_across_barrier, ITEMS, (size_t[]){64, 1});
    check_count(between_columns, ITEMS / 8, (size_t[]){1, 8});
}

TEST(first_tier)
{
    harness_check_child("all_kernels", (const char *[]){"WEFT_TIMEOUT=20", "WEFT_TIER=1", NULL});
}

TEST(second_tier)
{
    harness_check_child("all_kernels", (const char *[]){"WEFT_TIMEOUT=20", "WEFT_TIER=2", NULL});
}

TEST(forced_width)
{
    harness_check_child("all_kernels", (const char *[]){"WEFT_TIMEOUT=20", "WEFT_WIDTH=32", NULL});
}
