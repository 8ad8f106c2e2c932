// Machines that restrict the driver: cgroups, caches that refuse it, and too few CPUs.
//
// A test cannot count on the right to make cgroups or mounts. So this program stands in for a few
// functions of the C library, which pretend when a child tells them to.
#include "tests/api/rig.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))

// A sanitizer's own stand-ins must still be called.
__attribute__((weak)) __typeof__(fopen) __interceptor_fopen;

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { MOCK_CPUS = 16 };

static const char *mock_root;
static bool cache_is_noexec;
static atomic_int renames_before_death = -1;

INTERPOSED FILE *fopen(const char *path, const char *mode)
{
    char mock[PATH_MAX];
    if (mock_root && strstr(path, "/cgroup")) {
        snprintf(mock, sizeof mock, "%s%s", mock_root, path);
        path = mock;
    }
    return (__interceptor_fopen ?: NEXT(fopen))(path, mode);
}

INTERPOSED int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set)
{
    int result = NEXT(sched_getaffinity)(process, size, set);
    if (mock_root) {
        CPU_ZERO_S(size, set);
        for (int cpu = 0; cpu < MOCK_CPUS; cpu++)
            CPU_SET_S(cpu, size, set);
    }
    return result;
}

// As on a noexec mount, where a mapping of a file cannot become executable.
__attribute__((no_sanitize("address", "thread"))) INTERPOSED int mprotect(void *addr, size_t len,
                                                                          int prot)
{
    if (cache_is_noexec && (prot & PROT_EXEC)) {
        errno = EACCES;
        return -1;
    }
    return (int)syscall(SYS_mprotect, addr, len, prot);
}

INTERPOSED int rename(const char *from, const char *to)
{
    struct stat status;
    bool dies = renames_before_death-- == 0;
    if (dies && !stat(from, &status) && !truncate(from, status.st_size / 2))
        raise(SIGKILL);
    return NEXT(rename)(from, to);
}

// ---- Cgroups

static cl_ulong device_number(cl_device_info name)
{
    cl_ulong value = 0;
    CHECK_CL(clGetDeviceInfo(harness_device(), name, sizeof value, &value, NULL));
    return value;
}

CHILD_TEST(describe_the_device)
{
    mock_root = getenv("MOCK_ROOT");
    cl_ulong memory = device_number(CL_DEVICE_GLOBAL_MEM_SIZE);
    cl_ulong largest = device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    printf("%lu units, %lu MiB\n", device_number(CL_DEVICE_MAX_COMPUTE_UNITS), memory >> 20);
    CHECK_EQUAL(largest >> 20, memory >> 21);
    cl_int code;
    CHECK(!clCreateBuffer(harness_context(), 0, largest + 1, NULL, &code));
    CHECK_CODE(code, CL_INVALID_BUFFER_SIZE);
}

static void write_mock(const char *root, const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", root, folder, name);
    for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    harness_write_file(path, text);
}

// `files` has a name and a text for each file, and ends in NULL. 0 MiB stands for physical memory.
static void check_limits(int units, long mebibytes, const char *groups, const char *const *files)
{
    static int serial;
    char setting[512], expected[64];
    snprintf(setting, sizeof setting, "MOCK_ROOT=%s/machine-%d", harness_scratch(), serial++);
    const char *root = strchr(setting, '=') + 1;
    write_mock(root, "proc/thread-self", "cgroup", groups);
    for (; *files; files += 2)
        write_mock(root, "sys/fs/cgroup", files[0], files[1]);
    snprintf(expected, sizeof expected, "%d units, %ld MiB\n", units,
             mebibytes ?: sysconf(_SC_PHYS_PAGES) * getpagesize() >> 20);
    struct harness_outcome outcome =
        harness_spawn("describe_the_device", (const char *[]){setting, "WEFT_THREADS", NULL});
    CHECK_THAT(outcome.status == 0 && !strncmp(outcome.output, expected, strlen(expected)),
               "in %sexpected %sand got %s", groups, expected, outcome.output);
    free(outcome.output);
}

#define FILES(...) ((const char *[]){__VA_ARGS__, NULL})
#define MIB_300 "314572800\n"
#define MIB_500 "524288000\n"
#define V1_UNLIMITED "9223372036854771712\n"

TEST(the_device_keeps_to_a_cgroup_of_version_2)
{
    check_limits(3, 300, "0::/\n", FILES("cpu.max", "250000 100000\n", "memory.max", MIB_300));
    check_limits(1, 0, "0::/a\n", FILES("a/cpu.max", "1000 100000\n", "a/memory.max", "max\n"));
    check_limits(MOCK_CPUS, 0, "0::/a\n", FILES("a/cpu.max", "max 100000\n"));
    check_limits(MOCK_CPUS, 0, "0::/a\n",
                 FILES("a/cpu.max", "9000000 100000\n", "a/memory.max", "1125899906842624\n"));
}

TEST(the_tightest_of_nested_cgroups_counts)
{
    check_limits(2, 300, "0::/outer.slice/job 1:a/step\n",
                 FILES("outer.slice/cpu.max", "100000 50000\n", "outer.slice/memory.max", MIB_500,
                       "outer.slice/job 1:a/cpu.max", "800000 100000\n",
                       "outer.slice/job 1:a/memory.max", MIB_300,
                       "outer.slice/job 1:a/step/memory.max", "max\n", "outer.slice/other/cpu.max",
                       "1000 100000\n"));
}

TEST(the_device_keeps_to_a_cgroup_of_version_1)
{
    check_limits(4, 500, "5:cpuset:/set\n4:cpuacct,cpu:/a/b\n3:memory:/c/d\n0::/\n",
                 FILES("cpu/a/cpu.cfs_quota_us", "200000\n", "cpu/a/cpu.cfs_period_us", "50000\n",
                       "cpu/a/b/cpu.cfs_quota_us", "-1\n", "cpu/a/b/cpu.cfs_period_us", "100000\n",
                       "cpu/set/cpu.cfs_quota_us", "1000\n", "cpu/set/cpu.cfs_period_us", "1000\n",
                       "memory/c/memory.limit_in_bytes", V1_UNLIMITED,
                       "memory/c/d/memory.limit_in_bytes", MIB_500));
    // A container that is told the host's name for its group, which is mounted as the root.
    check_limits(2, 300, "4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n",
                 FILES("cpu/cpu.cfs_quota_us", "150000\n", "cpu/cpu.cfs_period_us", "100000\n",
                       "memory/memory.limit_in_bytes", MIB_300));
}

TEST(cgroup_files_that_make_no_sense_set_no_limit)
{
    check_limits(MOCK_CPUS, 0, "", FILES("cpu.max", "100000 100000\n"));
    check_limits(MOCK_CPUS, 0, "nonsense\n0:\n0::/\n",
                 FILES("cpu.max", "100000 0\n", "memory.max", ""));
}

// ---- The cache

static void run_a_kernel(void)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 2);
    RELEASE(in, out);
    rig_close(rig);
}

// Without its capabilities, root heeds permissions like anybody else.
CHILD_TEST(run_unprivileged)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    CHECK(syscall(SYS_capset, &header, none) == 0);
    run_a_kernel();
}

CHILD_TEST(run_with_noexec)
{
    cache_is_noexec = true;
    run_a_kernel();
}

CHILD_TEST(run_plainly)
{
    const char *renames = getenv("RENAMES_BEFORE_DEATH");
    renames_before_death = renames ? (int)strtol(renames, NULL, 10) : -1;
    run_a_kernel();
}

// Returns what WEFT_LOG printed, to free().
static char *log_of(const char *test, const char *cache, const char *setting, int status)
{
    char folder[512];
    snprintf(folder, sizeof folder, "WEFT_CACHE_DIR=%s/%s", harness_scratch(), cache);
    struct harness_outcome outcome =
        harness_spawn(test, (const char *[]){folder, "WEFT_LOG=1", setting, NULL});
    CHECK_THAT(outcome.status == status, "%s ended with %d: %s", test, outcome.status,
               outcome.output);
    return outcome.output;
}

static void check_logs(const char *test, const char *cache, const char *part, bool expected)
{
    char *log = log_of(test, cache, NULL, 0);
    CHECK_THAT(!strstr(log, part) != expected, "%s logged:\n%s", test, log);
    free(log);
}

static void change_modes(const char *pattern, mode_t mode)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%s", harness_scratch(), pattern);
    glob_t found = {0};
    CHECK(!glob(path, 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++)
        CHECK(!chmod(found.gl_pathv[i], mode));
    globfree(&found);
}

TEST(a_read_only_cache_is_read_and_not_missed)
{
    check_logs("run_plainly", "frozen", "compiled kernel", true);
    change_modes("frozen/*/*", S_IRUSR);
    change_modes("frozen/*", S_IRUSR | S_IXUSR);
    check_logs("run_unprivileged", "frozen", "weftc as process", false);
    char *log = log_of("run_unprivileged", "frozen", "WEFT_WIDTH=2", 0);
    CHECK_CONTAINS(log, "cannot write the cache entry");
    free(log);
    change_modes("frozen/*", S_IRWXU);
}

TEST(a_noexec_cache_still_saves_compiling)
{
    check_logs("run_with_noexec", "noexec", "compiled kernel", true);
    check_logs("run_with_noexec", "noexec", "weftc as process", false);
}

// Each dies with its entry half written, and with its claim on that entry.
TEST(processes_that_die_while_they_write_leave_the_cache_sound)
{
    free(log_of("run_plainly", "killed", "RENAMES_BEFORE_DEATH=0", 128 + SIGKILL));
    free(log_of("run_plainly", "killed", "RENAMES_BEFORE_DEATH=1", 128 + SIGKILL));
    check_logs("run_plainly", "killed", "damaged", false);
    check_logs("run_plainly", "killed", "weftc as process", false);
}

// ---- More threads than CPUs

enum { PLAYERS = 8, ROUNDS = 20, MANY = 1 << 16 };

struct relay {
    struct rig *rig;
    cl_mem sum, one;
    atomic_int next_player;
    cl_event batons[PLAYERS * ROUNDS + 1];
};

// Every launch waits for another thread's, so any one that starved would stop them all.
static void *run_legs(void *argument)
{
    struct relay *relay = argument;
    cl_command_queue queue = rig_queue(relay->rig, 0);
    for (int leg = relay->next_player++; leg < PLAYERS * ROUNDS; leg += PLAYERS) {
        cl_event event =
            LAUNCH(relay->rig, .name = "accumulate", .out = relay->sum, .in = relay->one,
                   .items = MANY, .after = relay->batons[leg], .queue = queue);
        CHECK_EQUAL(rig_end(event), CL_COMPLETE);
        CHECK_CL(clSetUserEventStatus(relay->batons[leg + 1], CL_COMPLETE));
    }
    CHECK_CL(clReleaseCommandQueue(queue));
    return NULL;
}

CHILD_TEST(run_a_relay_on_one_cpu)
{
    cpu_set_t one_cpu;
    CPU_ZERO(&one_cpu);
    CPU_SET(sched_getcpu(), &one_cpu);
    CHECK(!sched_setaffinity(0, sizeof one_cpu, &one_cpu));
    struct rig *rig = rig_open();
    struct relay relay = {.rig = rig,
                          .sum = clCreateBuffer(rig->context, 0, MANY * sizeof(int), NULL, NULL),
                          .one = clCreateBuffer(rig->context, 0, MANY * sizeof(int), NULL, NULL)};
    rig_fill(rig->queue, relay.sum, 0, 0, MANY * sizeof(int));
    rig_fill(rig->queue, relay.one, 1, 0, MANY * sizeof(int));
    CHECK_CL(clFinish(rig->queue));
    for (size_t i = 0; i < COUNT_OF(relay.batons); i++)
        relay.batons[i] = clCreateUserEvent(rig->context, NULL);
    pthread_t threads[PLAYERS];
    for (int i = 0; i < PLAYERS; i++)
        pthread_create(&threads[i], NULL, run_legs, &relay);
    CHECK_CL(clSetUserEventStatus(relay.batons[0], CL_COMPLETE));
    for (int i = 0; i < PLAYERS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(relay.batons); i++)
        CHECK_CL(clReleaseEvent(relay.batons[i]));
    CHECK_EQUAL(rig_peek(rig, relay.sum, 0), PLAYERS * ROUNDS);
    CHECK_EQUAL(rig_peek(rig, relay.sum, MANY - 1), PLAYERS * ROUNDS);
    RELEASE(relay.sum, relay.one);
    rig_close(rig);
}

TEST(many_threads_and_queues_share_one_buffer_and_one_cpu)
{
    harness_check_child("run_a_relay_on_one_cpu", (const char *[]){"WEFT_THREADS=32", NULL});
}
