// Which CPUs the driver counts and uses. This program stands in for a machine with very many, and
// for a host that has an hwloc of its own, when a child tells it to.
#include "tests/api/rig.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { MOCK_CPUS = 4096 };

static int mock_first_cpu, mock_cpu_count;

INTERPOSED int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *set)
{
    if (!mock_cpu_count)
        return NEXT(sched_getaffinity)(thread, size, set);
    if (size < CPU_ALLOC_SIZE(MOCK_CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, set);
    for (int i = 0; i < mock_cpu_count; i++)
        CPU_SET_S(mock_first_cpu + i, size, set);
    return 0;
}

static bool has_old_hwloc;

// The driver's hwloc is loaded privately, so RTLD_NEXT does not find it.
static void *real_hwloc(const char *name)
{
    void *library = dlopen("libhwloc.so.15", RTLD_LAZY | RTLD_NOLOAD);
    void *function = dlsym(library, name);
    dlclose(library);
    return function;
}

INTERPOSED unsigned hwloc_get_api_version(void)
{
    return has_old_hwloc ? 0x10b00 : ((unsigned (*)(void))real_hwloc(__func__))();
}

INTERPOSED int hwloc_topology_init(void **topology)
{
    return CHECK(!has_old_hwloc) ? ((int (*)(void **))real_hwloc(__func__))(topology) : -1;
}

static cl_uint compute_units(void)
{
    cl_uint units = 0;
    CHECK_CL(
        clGetDeviceInfo(harness_device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

static cpu_set_t own_cpus(void)
{
    cpu_set_t cpus;
    CHECK_EQUAL(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return cpus;
}

static cpu_set_t last_cpu_alone(void)
{
    cpu_set_t cpus = own_cpus();
    for (int cpu = 0; CPU_COUNT(&cpus) > 1; cpu++)
        CPU_CLR(cpu, &cpus);
    return cpus;
}

// Gives every thread the mask `bind`, if there is one. Returns the CPUs that the workers may use.
static cpu_set_t visit_threads(const cpu_set_t *bind)
{
    cpu_set_t used = {0}, cpus;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));) {
        pid_t thread = (pid_t)strtol(task->d_name, NULL, 10);
        char path[64], name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread);
        FILE *file = fopen(path, "r");
        if (!file)
            continue;
        if (bind)
            sched_setaffinity(thread, sizeof *bind, bind);
        if (fgets(name, sizeof name, file) && !strcmp(name, "weft-worker\n") &&
            !sched_getaffinity(thread, sizeof cpus, &cpus))
            CPU_OR(&used, &used, &cpus);
        fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return used;
}

// The groups wait for each other, so each worker has run one by the end.
static cpu_set_t cpus_of_all_workers(cl_context context)
{
    const char *source = "kernel void meet(volatile global int *count) {\n"
                         "    atomic_inc(count);\n"
                         "    while (*count < get_num_groups(0)) {}\n"
                         "}";
    cl_command_queue queue = clCreateCommandQueue(context, harness_device(), 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "meet", NULL);
    cl_mem count = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL);
    SET_ARGUMENT(kernel, 0, count);
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){compute_units()},
                                    &(size_t){1}, 0, NULL, NULL));
    CHECK_CL(clFinish(queue) | clReleaseCommandQueue(queue) | clReleaseMemObject(count));
    CHECK_CL(clReleaseKernel(kernel) | clReleaseProgram(program));
    return visit_threads(NULL);
}

static const char *const three_workers[] = {"WEFT_THREADS=3", NULL};

CHILD_TEST(bind_the_process_late)
{
    cl_context context = harness_context();
    cpu_set_t one = last_cpu_alone();
    visit_threads(&one);
    cpu_set_t used = cpus_of_all_workers(context);
    CHECK(CPU_EQUAL(&used, &one));
}

TEST(workers_keep_to_the_cpus_that_the_process_has_when_they_start)
{
    harness_check_child("bind_the_process_late", three_workers);
}

CHILD_TEST(bind_one_thread_late)
{
    cl_context context = harness_context();
    cpu_set_t all = own_cpus(), one = last_cpu_alone();
    CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    cpu_set_t used = cpus_of_all_workers(context);
    CHECK(CPU_EQUAL(&used, &all));
}

static void *wait_at(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

// As OpenMP binds its threads.
CHILD_TEST(bind_the_first_thread_early)
{
    cpu_set_t all = own_cpus(), one = last_cpu_alone();
    pthread_barrier_t end;
    pthread_barrier_init(&end, NULL, 2);
    pthread_t other;
    pthread_create(&other, NULL, wait_at, &end);
    CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    cpu_set_t used = cpus_of_all_workers(harness_context());
    CHECK(CPU_EQUAL(&used, &all));
    pthread_barrier_wait(&end);
    pthread_join(other, NULL);
}

TEST(binding_one_thread_takes_no_cpu_from_the_workers)
{
    harness_check_child("bind_one_thread_late", three_workers);
    harness_check_child("bind_the_first_thread_early", three_workers);
}

CHILD_TEST(print_the_units)
{
    mock_first_cpu = (int)strtol(getenv("FIRST_CPU"), NULL, 10);
    mock_cpu_count = (int)strtol(getenv("CPU_COUNT"), NULL, 10);
    printf("%u", compute_units());
}

static long units_with(const char *const *settings)
{
    struct harness_outcome outcome = harness_spawn("print_the_units", settings);
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    long units = strtol(outcome.output, NULL, 10);
    free(outcome.output);
    return units;
}

#define UNITS(...) units_with((const char *[]){"WEFT_THREADS", __VA_ARGS__, NULL})

TEST(a_mask_may_reach_past_1024_cpus)
{
    CHECK_EQUAL(UNITS("FIRST_CPU=3000", "CPU_COUNT=1"), 1);
    // A cgroup's quota may lower both.
    CHECK_EQUAL(UNITS("FIRST_CPU=0", "CPU_COUNT=4096"), UNITS("FIRST_CPU=0", "CPU_COUNT=1024"));
}

TEST(a_description_of_this_very_machine_keeps_to_the_mask)
{
    CHECK_EQUAL(UNITS("FIRST_CPU=5", "CPU_COUNT=1", "HWLOC_SYNTHETIC=pu:8"), 8);
    CHECK_EQUAL(UNITS("FIRST_CPU=5", "CPU_COUNT=1", "HWLOC_SYNTHETIC=pu:8", "HWLOC_THISSYSTEM=1"),
                1);
}

CHILD_TEST(have_hwloc_1)
{
    has_old_hwloc = true;
    cl_device_affinity_domain domains = 1;
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_PARTITION_AFFINITY_DOMAIN, sizeof domains,
                             &domains, NULL));
    CHECK_EQUAL(domains, 0);
    cpu_set_t all = own_cpus(), used = cpus_of_all_workers(harness_context());
    CHECK(CPU_EQUAL(&used, &all));
}

TEST(a_hosts_hwloc_of_another_major_version_is_left_alone)
{
    struct harness_outcome outcome =
        harness_spawn("have_hwloc_1", (const char *[]){"WEFT_THREADS=3", "WEFT_LOG=1", NULL});
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    CHECK_CONTAINS(outcome.output, "the process has hwloc 1.11");
    free(outcome.output);
}
