#include "bench/measure/runner.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_SAMPLES = 4096,
    MIN_SAMPLES = 3,
    MAX_WARM_UPS = 4,
    QUIET_POLLS = 3,
    POLL_MICROSECONDS = 1500
};

double timing_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Weft's compiler is not a child of its host, and names the host in its environment.
static bool serves_us(const char *status_path)
{
    char path[64], mark[32], text[256];
    snprintf(path, sizeof path, "%.*s/environ", (int)(strrchr(status_path, '/') - status_path),
             status_path);
    size_t length = (size_t)snprintf(mark, sizeof mark, "HOST_PROCESS=%d", getpid()) + 1;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    return memmem(text, size, mark, length);
}

static bool is_busy_child(const char *status_path)
{
    char line[512], state;
    int parent;
    FILE *file = fopen(status_path, "re");
    if (!file)
        return false;
    const char *after_name = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote the number
    return after_name && sscanf(after_name, ") %c %d", &state, &parent) == 2 &&
           (state == 'R' || state == 'D') && (parent == getpid() || serves_us(status_path));
}

static bool any_child_is_busy(void)
{
    glob_t processes;
    bool busy = false;
    if (!glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &processes))
        for (size_t i = 0; i < processes.gl_pathc && !busy; i++)
            busy = is_busy_child(processes.gl_pathv[i]);
    globfree(&processes);
    return busy;
}

// Returns whether there was anything to wait for.
static bool wait_for_children(void)
{
    bool waited = false;
    for (int quiet = 0; quiet < QUIET_POLLS; usleep(POLL_MICROSECONDS)) {
        bool busy = any_child_is_busy();
        waited |= busy;
        quiet = busy ? 0 : quiet + 1;
    }
    return waited;
}

void timing_warm_up(const struct device *device, struct job *job, double seconds)
{
    for (int round = 0; round < MAX_WARM_UPS; round++) {
        timing_sample(device, job, seconds);
        if (!wait_for_children())
            return;
    }
}

static int compare_times(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

double timing_sample(const struct device *device, struct job *job, double seconds)
{
    static double samples[MAX_SAMPLES];
    size_t count = 0;
    double previous = timing_now(), deadline = previous + seconds;
    while (count < MIN_SAMPLES || previous < deadline) {
        device_iterate(device, job);
        double now = timing_now();
        samples[count++ % MAX_SAMPLES] = now - previous;
        previous = now;
    }
    count = count < MAX_SAMPLES ? count : MAX_SAMPLES;
    qsort(samples, count, sizeof *samples, compare_times);
    return samples[count / 2] / job->repeats;
}
