// Code loads and keeps running, whatever becomes of the host's threads, of /proc and of the cache.
#include "tests/harness/harness.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// It has a table of its own, and calls libm.
static const char source[] =
    "constant int numbers[] __attribute__((aligned(ALIGNMENT))) = {7, 1, 9, 4, 2};\n"
    "kernel void k(global int *out) { *out = numbers[*out] + __builtin_fmodf(*out + 45, 10); }\n";

static bool runs_rightly(cl_command_queue queue, cl_kernel kernel)
{
    int value = 0;
    cl_mem out = harness_buffer(sizeof value, NULL);
    SET_ARGUMENT(kernel, 0, out);
    CHECK_CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    CHECK_CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    CHECK_CL(clReleaseMemObject(out));
    return CHECK_EQUAL(value, 12);
}

static cl_kernel load(const char *options)
{
    cl_kernel kernel = harness_kernel(source, "k", options ?: "-DALIGNMENT=4");
    runs_rightly(harness_queue(), kernel);
    return kernel;
}

TEST(data_and_imports_are_placed_rightly)
{
    CHECK_CL(clReleaseKernel(load(NULL)));
    CHECK_CL(clReleaseKernel(load("-DALIGNMENT=65536")));
    CHECK_CL(clReleaseKernel(load("-DALIGNMENT=4 -g")));
    CHECK_CL(clReleaseKernel(load("-DALIGNMENT=4 -weft-bounds=fail")));
}

// A page that still belonged to the file would change with it, or fault if NFS had lost it.
TEST(loaded_code_does_not_depend_on_its_file)
{
    cl_kernel kernel = load("-DALIGNMENT=8");
    char pattern[512];
    snprintf(pattern, sizeof pattern, "%s/cache/*/*.so", harness_scratch());
    glob_t entries = {0};
    CHECK(!glob(pattern, 0, NULL, &entries));
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        int file = open(entries.gl_pathv[i], O_WRONLY);
        size_t size = (size_t)lseek(file, 0, SEEK_END);
        void *zeros = calloc(size, 1);
        CHECK(pwrite(file, zeros, size, 0) == (ssize_t)size && !unlink(entries.gl_pathv[i]));
        free(zeros);
        close(file);
    }
    globfree(&entries);
    runs_rightly(harness_queue(), kernel);
    CHECK_CL(clReleaseKernel(kernel));
}

static int count_mappings(const char *part)
{
    int count = 0;
    char *maps = harness_read_file("/proc/self/maps");
    for (const char *rest = maps; (rest = strstr(rest, part)); rest++)
        count++;
    free(maps);
    return count;
}

TEST(many_kernels_leave_the_host_its_mappings)
{
    enum { NAMED = 8192, MORE = 2000 };
    static cl_kernel kernels[NAMED + MORE];
    for (int i = 0; i < NAMED; i++)
        kernels[i] = load(NULL);
    CHECK(count_mappings("/entries-") >= NAMED); // where profilers find the symbols
    int before = count_mappings("xp ");
    for (int i = NAMED; i < NAMED + MORE; i++)
        kernels[i] = load(NULL);
    CHECK(count_mappings("xp ") < before + MORE / 4);
    for (int i = 0; i < NAMED + MORE; i++)
        CHECK_CL(clReleaseKernel(kernels[i]));
}

static void load_once(void)
{
    CHECK_CL(clReleaseKernel(load(NULL)));
}

CHILD_TEST(first_thread_ends)
{
    harness_end_first_thread(load_once);
}

TEST(code_loads_with_no_cache_once_the_first_thread_has_ended)
{
    harness_check_child("first_thread_ends", (const char *[]){"WEFT_CACHE_SIZE=0", NULL});
}

static atomic_bool has_forked_enough;

static void *load_and_release(void *unused)
{
    while (!has_forked_enough)
        load_once();
    return unused;
}

// ASan is slow to fork, and TSan follows no locks in the child of a process with threads.
#ifdef __SANITIZE_THREAD__
enum { FORKS = 0 };
#elif defined(__SANITIZE_ADDRESS__)
enum { FORKS = 10 };
#else
enum { FORKS = 200 };
#endif

CHILD_TEST(fork_among_loads)
{
    load_once();
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, load_and_release, NULL);
    int status = 0;
    for (int i = 0; i < FORKS && !status; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(60);
            _exit(
                !runs_rightly(harness_new_queue(0), harness_kernel(source, "k", "-DALIGNMENT=4")));
        }
        waitpid(child, &status, 0);
    }
    CHECK_EQUAL(status, 0);
    has_forked_enough = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

TEST(a_child_loads_code_though_other_threads_were_doing_so_at_the_fork)
{
    harness_check_child("fork_among_loads", NULL);
}
