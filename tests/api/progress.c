// Groups that wait for earlier groups, or for one on each compute unit. A failure here is a hang,
// which WEFT_TIMEOUT turns into an error.
#include "tests/api/rig.h"

#include <unistd.h>

enum { MOST_GROUPS = 512, WORDS = MOST_GROUPS + 1, QUEUES = 3, ROUNDS = 3 };

// Each leaves the number of groups in the last word.
static const char source[] =
    "#define KERNEL(name) kernel void name(volatile global int *state, int last)\n"
    "#define GROUP (get_group_id(1) * get_num_groups(0) + get_group_id(0))\n"
    "#define GROUPS (get_num_groups(0) * get_num_groups(1))\n"
    "KERNEL(chain) {\n"
    "    local int before;\n"
    "    if (get_local_id(0) == 0) {\n"
    "        int seen = 0;\n"
    "        while (GROUP && !(seen = atomic_or(&state[GROUP - 1], 0))) {}\n"
    "        before = seen;\n"
    "    }\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_local_id(0) == get_local_size(0) - 1) atomic_xchg(&state[GROUP], before + 1);\n"
    "    if (GROUP == GROUPS - 1) state[last] = before + 1;\n"
    "}\n"
    // A state is 0 while unknown, -1 for the group alone, or the count up to the group.
    "KERNEL(look_back) {\n"
    "    if (get_local_id(0)) return;\n"
    "    int sum = 1;\n"
    "    state[GROUP] = -1;\n"
    "    for (int i = GROUP - 1; i >= 0;) {\n"
    "        int seen = state[i];\n"
    "        sum += abs(seen);\n"
    "        i = seen > 0 ? -1 : i + seen;\n"
    "    }\n"
    "    state[GROUP] = sum;\n"
    "    if (GROUP == GROUPS - 1) state[last] = sum;\n"
    "}\n"
    "KERNEL(meet) {\n"
    "    for (int round = 1; round <= 2; round++) {\n"
    "        if (get_local_id(0) == 0) {\n"
    "            atomic_inc(state);\n"
    "            while (atomic_add(state, 0) < round * GROUPS) {}\n"
    "        }\n"
    "        barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    }\n"
    "    if (get_local_id(0) == 0) atomic_inc(&state[last]);\n"
    "}\n"
    // Each work-item waits for one group's flag, and writes nothing meanwhile.
    "KERNEL(watch_flags) {\n"
    "    if (get_local_id(0) == 0) state[GROUP] = 1;\n"
    "    if (get_local_id(0) < GROUPS) while (!state[get_local_id(0)]) {}\n"
    "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    int seen = 1;\n"
    "    for (int i = 0; i < min(GROUPS, get_local_size(0)); i++) seen &= state[i];\n"
    "    if (get_local_id(0) == 0) atomic_add(&state[last], seen);\n"
    "}\n"
    "kernel void meet_behind_fence(global int *state, int last) {\n"
    "    if (get_local_id(0)) return;\n"
    "    atomic_inc(state);\n"
    "    while (*state < GROUPS) mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
    "    atomic_inc(&state[last]);\n"
    "}\n";

struct stage {
    cl_program program;
    size_t group_size;
    cl_command_queue queues[QUEUES];
    cl_mem states[QUEUES];
};

static void run_on_queues(const struct stage *stage, const char *name, size_t columns, size_t rows,
                          int queue_count)
{
    cl_kernel kernel = clCreateKernel(stage->program, name, NULL);
    int last = WORDS - 1;
    SET_ARGUMENT(kernel, 1, last);
    usleep(1000); // for the workers to fall asleep
    for (int i = 0; i < queue_count; i++) {
        rig_fill(stage->queues[i], stage->states[i], 0, 0, WORDS * sizeof(int));
        SET_ARGUMENT(kernel, 0, stage->states[i]);
        CHECK_CL(clEnqueueNDRangeKernel(stage->queues[i], kernel, 2, NULL,
                                        (size_t[]){columns * stage->group_size, rows},
                                        (size_t[]){stage->group_size, 1}, 0, NULL, NULL));
    }
    for (int i = queue_count - 1; i >= 0; i--) {
        int count = 0;
        CHECK_CL(clEnqueueReadBuffer(stage->queues[i], stage->states[i], CL_TRUE,
                                     last * sizeof count, sizeof count, &count, 0, NULL, NULL));
        if (!CHECK_EQUAL(count, columns * rows))
            harness_abandon("%s went wrong on %d queues", name, queue_count);
    }
    CHECK_CL(clReleaseKernel(kernel));
}

static void check_progress(cl_device_id device, const char *options)
{
    cl_uint units = 0;
    CHECK_CL(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    struct stage stage = {
        .program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL)};
    CHECK_CL(clBuildProgram(stage.program, 0, NULL, options, NULL, NULL));
    for (int i = 0; i < QUEUES; i++) {
        stage.queues[i] = clCreateCommandQueue(context, device, 0, NULL);
        stage.states[i] = clCreateBuffer(context, 0, WORDS * sizeof(int), NULL, NULL);
    }
    for (int round = 0; round < ROUNDS; round++) {
        stage.group_size = round ? 8 : 1;
        int queue_count = round == ROUNDS - 1 ? QUEUES : 1;
        run_on_queues(&stage, "meet", units, 1, queue_count);
        run_on_queues(&stage, "meet", 1, units, queue_count);
        run_on_queues(&stage, "watch_flags", units, 1, queue_count);
        run_on_queues(&stage, "meet_behind_fence", units, 1, queue_count);
        for (size_t groups = 2; groups <= MOST_GROUPS; groups *= 16) {
            run_on_queues(&stage, "chain", groups, 1, queue_count);
            run_on_queues(&stage, "look_back", groups / 2, 2, queue_count);
        }
    }
    for (int i = 0; i < QUEUES; i++)
        CHECK_CL(clReleaseCommandQueue(stage.queues[i]) | clReleaseMemObject(stage.states[i]));
    CHECK_CL(clReleaseProgram(stage.program) | clReleaseContext(context));
}

CHILD_TEST(wait_on_the_device)
{
    check_progress(harness_device(), getenv("OPTIONS"));
}

CHILD_TEST(wait_on_sub_devices)
{
    cl_device_id parts[2];
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 2, 0, 0};
    CHECK_CL(clCreateSubDevices(harness_device(), counts, 2, parts, NULL));
    for (int i = 0; i < 2; i++) {
        check_progress(parts[i], NULL);
        CHECK_CL(clReleaseDevice(parts[i]));
    }
}

static void check_with(const char *test, const char *setting)
{
    harness_check_child(test, (const char *[]){"WEFT_TIMEOUT=30", setting, NULL});
}

TEST(groups_may_wait_for_each_other_on_any_number_of_threads)
{
    check_with("wait_on_the_device", NULL);
    check_with("wait_on_the_device", "WEFT_THREADS=1");
    check_with("wait_on_the_device", "WEFT_THREADS=5");
}

TEST(groups_may_wait_for_each_other_in_code_that_is_not_optimised)
{
    check_with("wait_on_the_device", "OPTIONS=-cl-opt-disable");
}

TEST(groups_may_wait_for_each_other_on_sub_devices)
{
    check_with("wait_on_sub_devices", "WEFT_THREADS=4");
}
