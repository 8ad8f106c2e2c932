// What the runtime costs when kernels do next to nothing.
#include "bench/measure/job.h"

CASE(empty_launch, .source = "empty", .kind = "overhead")
{
    job_launch(job, NULL, RANGE(1), ANY, &(struct argument){0});
}

static void describe_chain(struct job *job)
{
    enum { ITEMS = 64, LAUNCHES = 1000 };
    int *counts = job_zeros(job, sizeof(int[ITEMS]));
    LAUNCH(RANGE(ITEMS), ANY, ARRAY(counts));
    job_repeat(job, LAUNCHES);
    int *expected = job_expect_exactly(job, counts);
    for (int i = 0; i < ITEMS; i++)
        expected[i] = LAUNCHES;
}

CASE(launch_chain, .source = "increment", .kind = "overhead")
{
    describe_chain(job);
}

CASE(command_buffer_replay, .source = "increment", .extension = "cl_khr_command_buffer",
     .kind = "overhead", .is_replayed = true)
{
    describe_chain(job);
}

CASE(buffer_64_mib, .source = "touch", .kind = "overhead")
{
    LAUNCH(RANGE((64 << 20) / 4096), ANY, FRESH(64 << 20));
}

CASE(buffer_4_kib, .source = "touch", .kind = "overhead")
{
    LAUNCH(RANGE(1), ANY, FRESH(4096));
}
