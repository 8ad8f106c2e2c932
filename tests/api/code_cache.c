// The disk cache and the compiler's process, and all that can go wrong with either.
#include "tests/harness/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void k(global int *out) { *out = ANSWER; }";

// Expands for as long as it is let.
static const char endless_source[] = "#define A(x) x x x x x x x x x x x x x x x x\n"
                                     "#define B(x) A(A(A(x)))\n"
                                     "void f(void) { B(B(B(B(;)))) }";

static void check_kernel(cl_kernel kernel, int answer)
{
    cl_mem buffer = harness_buffer(sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    int result;
    harness_read(buffer, sizeof result, &result);
    CHECK_EQUAL(result, answer);
    clReleaseMemObject(buffer);
}

static cl_kernel kernel_for(int answer)
{
    char options[32];
    snprintf(options, sizeof options, "-DANSWER=%d", answer);
    return harness_kernel(source, "k", options);
}

static void check_answer(int answer)
{
    cl_kernel kernel = kernel_for(answer);
    check_kernel(kernel, answer);
    clReleaseKernel(kernel);
}

static void check_build_fails(const char *text, const char *part)
{
    cl_program program = clCreateProgramWithSource(harness_context(), 1, &text, NULL, NULL);
    CHECK_CODE(clBuildProgram(program, 0, NULL, "-DANSWER=1", NULL, NULL),
               CL_BUILD_PROGRAM_FAILURE);
    char *log = harness_build_log(program);
    CHECK_CONTAINS(log, part);
    free(log);
    clReleaseProgram(program);
}

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// Runs a child with a cache of this name, and counts `part` in what WEFT_LOG prints.
static int count_logged(const char *test, const char *cache, const char *setting, const char *part)
{
    char folder[512];
    snprintf(folder, sizeof folder, "WEFT_CACHE_DIR=%s/%s", harness_scratch(), cache);
    struct harness_outcome outcome =
        harness_spawn(test, (const char *[]){folder, "WEFT_LOG=1", setting, NULL});
    CHECK_THAT(outcome.status == 0, "%s ended with %d: %s", test, outcome.status, outcome.output);
    int count = count_in(outcome.output, part);
    free(outcome.output);
    return count;
}

static int compilers_started(const char *test, const char *cache)
{
    return count_logged(test, cache, NULL, "weftc as process");
}

static glob_t entries_of(const char *cache)
{
    char pattern[512];
    snprintf(pattern, sizeof pattern, "%s/%s/*/*", harness_scratch(), cache);
    glob_t found = {0};
    CHECK(!glob(pattern, 0, NULL, &found));
    return found;
}

// Both stay loaded, so that a reused name or descriptor would give the wrong code.
CHILD_TEST(two_programs)
{
    cl_kernel first = kernel_for(1);
    check_kernel(first, 1);
    check_answer(2);
    check_kernel(first, 1);
    clReleaseKernel(first);
}

TEST(a_second_run_starts_no_compiler)
{
    CHECK_EQUAL(compilers_started("two_programs", "warm"), 1);
    CHECK_EQUAL(compilers_started("two_programs", "warm"), 0);
    CHECK_EQUAL(count_logged("two_programs", "warm", "WEFT_BOUNDS=fail", "compiled kernel"), 2);
    CHECK_EQUAL(count_logged("two_programs", "warm", "WEFT_WIDTH=4", "compiled kernel"), 2);
}

// As an application with a cache of its own does.
CHILD_TEST(keeps_its_own_binary)
{
    char path[512];
    snprintf(path, sizeof path, "%s/own.bin", harness_scratch());
    unsigned char stored[1 << 16];
    unsigned char *binary = stored;
    FILE *file = fopen(path, "a+");
    size_t size = fread(stored, 1, sizeof stored, file);
    cl_program program;
    if (size) {
        cl_device_id device = harness_device();
        program = clCreateProgramWithBinary(harness_context(), 1, &device, &size,
                                            (const unsigned char **)&binary, NULL, NULL);
        CHECK_CL(clBuildProgram(program, 0, NULL, "-DANSWER=3", NULL, NULL));
    } else {
        program = harness_program(source, "-DANSWER=3");
        CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
        fwrite(stored, 1, size, file);
    }
    fclose(file);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    check_kernel(kernel, 3);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(nor_does_a_second_run_from_a_binary)
{
    CHECK_EQUAL(compilers_started("keeps_its_own_binary", "binary"), 1);
    CHECK_EQUAL(compilers_started("keeps_its_own_binary", "binary"), 0);
}

TEST(damaged_entries_are_made_again)
{
    compilers_started("two_programs", "damaged");
    for (int kind = 0; kind < 3; kind++) {
        glob_t entries = entries_of("damaged");
        for (size_t i = 0; i < entries.gl_pathc; i++) {
            int file = open(entries.gl_pathv[i], O_WRONLY);
            off_t size = lseek(file, 0, SEEK_END);
            CHECK(kind == 0 ? pwrite(file, "\x55\xaa", 2, size / 2) == 2
                            : !ftruncate(file, kind == 1 ? size / 2 : 0));
            close(file);
        }
        globfree(&entries);
        CHECK_EQUAL(count_logged("two_programs", "damaged", NULL, "compiled kernel"), 2);
    }
    CHECK_EQUAL(compilers_started("two_programs", "damaged"), 0);
}

CHILD_TEST(two_programs_with_no_room)
{
    // Enough for a kernel in memory, and too little for this program's entry.
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 10, RLIM_INFINITY});
    cl_kernel kernel = harness_kernel("global char big[100000] = {1, [99999] = 8};"
                                      "kernel void k(global int *out) { *out = big[99999]; }",
                                      "k", "-cl-std=CL3.0");
    check_kernel(kernel, 8);
    clReleaseKernel(kernel);
}

TEST(programs_run_with_no_cache)
{
    CHECK_EQUAL(count_logged("two_programs", "off", "WEFT_CACHE_SIZE=0", "no disk cache"), 1);
    harness_check_child("two_programs",
                        (const char *[]){"WEFT_CACHE_DIR", "XDG_CACHE_HOME", "HOME", NULL});
    harness_check_child("two_programs", (const char *[]){"WEFT_CACHE_DIR=/dev/null/cache", NULL});
    CHECK_EQUAL(count_logged("two_programs_with_no_room", "full", NULL, "cannot write"), 1);
}

TEST(a_folder_that_others_may_change_is_not_used)
{
    char path[512];
    snprintf(path, sizeof path, "%s/open", harness_scratch());
    CHECK(!mkdir(path, 0700) && !chmod(path, 0777));
    CHECK_EQUAL(count_logged("two_programs", "open", NULL, "another user may change"), 1);
    CHECK(!rmdir(path));
}

CHILD_TEST(large_programs)
{
    for (int i = 0; i < 12; i++) {
        char options[64];
        snprintf(options, sizeof options, "-cl-std=CL3.0 -DANSWER=%d", i);
        CHECK_CL(clReleaseProgram(
            harness_program("global char big[100000] = {[0 ... 99999] = ANSWER + 1};", options)));
    }
}

TEST(the_cache_keeps_to_its_size)
{
    CHECK_EQUAL(count_logged("large_programs", "small", "WEFT_CACHE_SIZE=1", "cannot write"), 0);
    glob_t entries = entries_of("small");
    off_t total = 0;
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        struct stat status;
        CHECK(!stat(entries.gl_pathv[i], &status) && !(status.st_mode & 077));
        total += status.st_size;
    }
    CHECK_THAT(total > 300000 && total <= (1 << 20) + 8, "the cache holds %ld bytes", total);
    globfree(&entries);
}

static void *run_rank(void *compiled)
{
    *(int *)compiled = count_logged("two_programs", "shared", NULL, "compiled kernel");
    return NULL;
}

TEST(processes_that_share_a_cache_compile_each_kernel_once)
{
    pthread_t threads[4];
    int compiled[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, run_rank, &compiled[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(compiled[0] + compiled[1] + compiled[2] + compiled[3], 2);
}

// ---- The compiler's process

// A weftc that this process started, or 0.
static pid_t compiler_process(void)
{
    pid_t found = 0;
    harness_list_compilers(&found, 1);
    return found;
}

static void *kill_compiler(void *unused)
{
    pid_t process;
    while (!(process = compiler_process()))
        usleep(1000);
    kill(process, SIGKILL);
    return unused;
}

static bool has_threads(pid_t process)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/task", process);
    return !stat(path, &status) && status.st_nlink > 3;
}

// Once it is at work on a request, which gets a thread of its own.
static void *crash_compiler(void *unused)
{
    pid_t process;
    while (!(process = compiler_process()) || !has_threads(process))
        usleep(1000);
    kill(process, SIGXCPU);
    return unused;
}

CHILD_TEST(compiler_crashes)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pthread_t killer;
    pthread_create(&killer, NULL, crash_compiler, NULL);
    check_build_fails(endless_source, "stopped without an answer: CPU time limit exceeded");
    pthread_join(killer, NULL);
    check_answer(14);
}

CHILD_TEST(compiler_is_killed)
{
    pthread_t killer;
    pthread_create(&killer, NULL, kill_compiler, NULL);
    check_build_fails(endless_source, "was killed");
    pthread_join(killer, NULL);
    check_answer(10);
    // While it is idle, nothing is lost.
    kill_compiler(NULL);
    check_answer(11);
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    CHECK_EQUAL(compiler_process(), 0);
    check_answer(12);
}

CHILD_TEST(compiler_passes_a_limit)
{
    check_build_fails(endless_source, getenv("LIMIT"));
    check_answer(13);
}

TEST(a_build_fails_with_its_compiler_and_the_next_works)
{
    harness_check_child("compiler_is_killed", NULL);
    harness_check_child("compiler_crashes", NULL);
    harness_check_child("compiler_passes_a_limit",
                        (const char *[]){"WEFT_COMPILE_SECONDS=1", "LIMIT=more than 1 s", NULL});
    harness_check_child(
        "compiler_passes_a_limit",
        (const char *[]){"WEFT_COMPILE_MEMORY=300", "LIMIT=more than 300 MiB", NULL});
}

CHILD_TEST(compiler_is_missing)
{
    check_build_fails(source, "weftc) could not be started: No such file");
}

TEST(a_missing_compiler_is_named)
{
    char setting[512];
    char *copy = setting + snprintf(setting, sizeof setting, "OCL_ICD_VENDORS=");
    snprintf(copy, 400, "%s/libweft.so", harness_scratch());
    struct harness_outcome outcome =
        harness_command((const char *[]){"cp", WEFT_BUILD_DIR "/libweft.so", copy, NULL}, NULL);
    free(outcome.output);
    harness_check_child("compiler_is_missing", (const char *[]){setting, NULL});
}

// A script stands for each build of weftc.
static void install_compiler(const char *folder, int build)
{
    char path[512], text[512];
    snprintf(path, sizeof path, "%s/weftc", folder);
    snprintf(text, sizeof text, "#!/bin/sh\n# build %d\nexec '%s/weftc' --serve\n", build,
             WEFT_BUILD_DIR);
    unlink(path);
    harness_write_file(path, text);
    CHECK(!chmod(path, S_IRWXU));
}

CHILD_TEST(compiler_is_replaced)
{
    const char *folder = getenv("FOLDER");
    install_compiler(folder, 1);
    check_answer(60);
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    install_compiler(folder, 2);
    check_answer(61);
}

TEST(a_new_compiler_adds_nothing_under_the_keys_of_the_old)
{
    char vendors[512], folder[512], cache[512];
    char *copy = vendors + snprintf(vendors, sizeof vendors, "OCL_ICD_VENDORS=");
    snprintf(copy, 400, "%s/upgraded/libweft.so", harness_scratch());
    snprintf(folder, sizeof folder, "FOLDER=%s/upgraded", harness_scratch());
    snprintf(cache, sizeof cache, "WEFT_CACHE_DIR=%s/upgraded-cache", harness_scratch());
    const char *driver = WEFT_BUILD_DIR "/libweft.so";
    free(harness_command((const char *[]){"install", "-D", driver, copy, NULL}, NULL).output);
    // Each run starts with the first build, and must compile again what the second one made.
    for (int run = 0; run < 2; run++) {
        struct harness_outcome outcome = harness_spawn(
            "compiler_is_replaced", (const char *[]){vendors, folder, cache, "WEFT_LOG=1", NULL});
        CHECK_THAT(outcome.status == 0, "%s", outcome.output);
        CHECK_EQUAL(count_in(outcome.output, "compiled kernel"), 2 - run);
        free(outcome.output);
    }
}

CHILD_TEST(host_is_careless)
{
    signal(SIGCHLD, SIG_IGN);
    check_answer(20);
    // The compiler's socket goes, and its number comes back as something else.
    closefrom(3);
    int ends[8][2];
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        CHECK(!pipe2(ends[i], O_NONBLOCK));
    check_answer(21);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char text[4];
        CHECK(write(ends[i][1], "ok", 2) == 2 && read(ends[i][0], text, sizeof text) == 2);
    }
}

static atomic_int reaped;

static void reap_children(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        reaped++;
    errno = saved;
}

// With no SA_RESTART, so that the signal also interrupts the driver's system calls.
CHILD_TEST(host_reaps_every_child)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_children}, NULL);
    check_answer(50);
    kill_compiler(NULL);
    while (!reaped)
        usleep(1000);
    check_answer(51);
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    check_answer(52);
}

TEST(hosts_may_reap_the_compiler)
{
    harness_check_child("host_reaps_every_child", (const char *[]){"WEFT_CACHE_SIZE=0", NULL});
}

static atomic_int child_signals;

static void count_signal(int number)
{
    (void)number;
    child_signals++;
}

CHILD_TEST(host_counts_its_children)
{
    signal(SIGCHLD, count_signal);
    check_answer(53);
    CHECK(compiler_process());
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    CHECK_EQUAL(child_signals, 0);
}

CHILD_TEST(subreaper_waits_for_every_child)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    check_answer(54);
    alarm(20); // less than the compiler's usual idle time
    while (wait(NULL) > 0)
        continue;
    alarm(0);
    check_answer(55);
    // The driver leaves no zombie to a host that does not wait.
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
}

TEST(hosts_may_wait_for_all_of_their_children)
{
    harness_check_child("host_counts_its_children", (const char *[]){"WEFT_CACHE_SIZE=0", NULL});
    harness_check_child("subreaper_waits_for_every_child",
                        (const char *[]){"WEFT_CACHE_SIZE=0", NULL});
}

CHILD_TEST(host_forks)
{
    check_answer(22);
    pid_t child = fork();
    for (int i = 0; i < 3; i++)
        check_answer(child ? 23 + i : 26 + i);
    if (!child)
        _exit(CU_get_number_of_failures() != 0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

TEST(hosts_may_close_descriptors_and_fork)
{
    harness_check_child("host_is_careless", NULL);
    harness_check_child("host_forks", NULL);
}

CHILD_TEST(host_has_a_pipe)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int ends[2];
    CHECK_EQUAL(pipe2(ends, O_NONBLOCK), 0);
    // The last is beyond both an fd_set and, once it is lowered, the limit.
    int writers[] = {ends[1], dup2(ends[1], 64), dup2(ends[1], 127), dup2(ends[1], 2500)};
    limit.rlim_cur = 256;
    setrlimit(RLIMIT_NOFILE, &limit);
    check_answer(56);
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        CHECK_EQUAL(close(writers[i]), 0);
    CHECK_EQUAL(read(ends[0], &(char){0}, 1), 0);
    pid_t compiler;
    CHECK_EQUAL(harness_list_compilers(&compiler, 1), 1);
}

TEST(the_compiler_keeps_no_descriptor_of_the_hosts_open)
{
    harness_check_child("host_has_a_pipe", (const char *[]){"WEFT_CACHE_SIZE=0", NULL});
}

static void *build_and_check(void *answer)
{
    check_answer(*(int *)answer);
    return NULL;
}

TEST(threads_build_at_once)
{
    harness_queue();
    pthread_t threads[8];
    int answers[8];
    for (int i = 0; i < 8; i++) {
        answers[i] = 30 + i / 2;
        pthread_create(&threads[i], NULL, build_and_check, &answers[i]);
    }
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

TEST(code_is_unloaded_with_its_program)
{
    check_answer(40);
    cl_kernel kernel = kernel_for(41);
    check_kernel(kernel, 41);
    for (int i = 0; i < 50; i++)
        check_answer(42 + i % 10);
    char *maps = harness_read_file("/proc/self/maps");
    // This kernel, and perhaps a few whose last command has only just let go of them.
    int mappings = count_in(maps, "/entries-");
    CHECK_THAT(mappings >= 1 && mappings <= 9, "%d mappings of kernels are left", mappings);
    free(maps);
    clReleaseKernel(kernel);
}
