// A host that is linked with the Boehm collector, which stops each of its threads with a signal and
// scans from wherever that finds it to the base of its stack.
#define GC_THREADS
#include "tests/api/rig.h"

#include <gc.h>

enum { MANY = 1 << 14, COLLECTIONS = 200, CELLS = 1000, ROUNDS = 5 };

static const char source[] =
    "kernel void increment(global int *out, global int *in, long steps) {\n"
    "    uint v = in[0];\n"
    "    for (int i = 0; i < steps; i++) v = v * v + i;\n"
    "    out[get_global_id(0)] += 1 + (v == 12345);\n"
    "}";

struct cell {
    struct cell *next;
    int value;
};

static atomic_int collections;

static void *collect(void *unused)
{
    for (; collections < COLLECTIONS; collections++) {
        for (int i = 0; i < CELLS; i++)
            GC_NEW(struct cell)->value = -1; // takes the place of any that was wrongly freed
        GC_gcollect();
    }
    return unused;
}

CHILD_TEST(collect_during_waits)
{
    GC_INIT();
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem in = rig_buffer(rig, 3), out = clCreateBuffer(rig->context, 0, MANY * 4, NULL, NULL);
    rig_fill(rig->queue, out, 0, 0, MANY * sizeof(int));
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = 2000, .items = MANY), CL_COMPLETE);
    struct cell *list = NULL; // only this thread's stack and registers lead to it
    for (int i = 0; i < CELLS; i++) {
        struct cell *cell = GC_NEW(struct cell);
        *cell = (struct cell){list, i};
        list = cell;
    }
    pthread_t collector;
    CHECK_EQUAL(pthread_create(&collector, NULL, collect, NULL), 0);
    int launches = 1;
    for (; collections < COLLECTIONS; launches++)
        CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = 2000, .items = MANY), CL_COMPLETE);
    pthread_join(collector, NULL);
    CHECK_EQUAL(rig_peek(rig, out, MANY - 1), launches);
    int intact = 0;
    for (; list && list->value == CELLS - 1 - intact; list = list->next)
        intact++;
    CHECK_EQUAL(intact, CELLS);
    RELEASE(in, out);
    rig_close(rig);
}

TEST(one_thread_collects_while_another_waits_for_kernels)
{
    harness_check_child("collect_during_waits", NULL);
}

// In this mode the collector finds the pages that have changed by protecting them.
CHILD_TEST(write_to_the_protected_heap)
{
    GC_INIT();
    GC_enable_incremental();
    struct rig *rig = rig_open_with(source, NULL);
    int *volatile values = GC_MALLOC(MANY * sizeof(int));
    cl_mem in = rig_buffer(rig, 3);
    cl_mem out = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, MANY * 4, values, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        GC_gcollect();
        CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = 2000, .items = MANY), CL_COMPLETE);
    }
    CHECK(GC_is_incremental_mode());
    CHECK_EQUAL(values[0] + values[MANY - 1], 2 * ROUNDS);
    RELEASE(in, out);
    rig_close(rig);
}

TEST(kernels_write_to_the_heap_of_an_incremental_collector)
{
    harness_check_child("write_to_the_protected_heap",
                        (const char *[]){"GC_USE_GETWRITEWATCH=0", NULL});
}
