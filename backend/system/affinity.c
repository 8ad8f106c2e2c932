#include "backend/system/affinity.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool read_thread(pid_t thread, struct affinity *cpus)
{
    return sched_getaffinity(thread, sizeof *cpus, cpus->parts) == 0;
}

static void add_thread(struct affinity *cpus, pid_t thread)
{
    struct affinity own;
    if (read_thread(thread, &own))
        CPU_OR_S(sizeof *cpus, cpus->parts, cpus->parts, own.parts);
}

bool affinity_covers(const struct affinity *cpus, const struct affinity *part)
{
    struct affinity both;
    CPU_AND_S(sizeof both, both.parts, cpus->parts, part->parts);
    return CPU_EQUAL_S(sizeof both, both.parts, part->parts);
}

static void add_other_threads(struct affinity *cpus, const struct affinity *enough)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *entry;
         !(enough && affinity_covers(cpus, enough)) && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        // The /proc of another PID namespace numbers the threads differently.
        if (thread > 0 && syscall(SYS_tgkill, getpid(), thread, 0) == 0)
            add_thread(cpus, thread);
    }
    closedir(threads);
}

void affinity_of_process(struct affinity *cpus, const struct affinity *enough)
{
    *cpus = (struct affinity){0};
    add_thread(cpus, 0);
    add_thread(cpus, getpid());
    if (!enough || !affinity_covers(cpus, enough))
        add_other_threads(cpus, enough);
    // A sandbox may refuse the question.
    if (!affinity_count(cpus))
        for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
            affinity_add(cpus, (unsigned)cpu);
}

void affinity_apply(const struct affinity *cpus)
{
    // Setting it needlessly could undo what the host has just done to all of its threads.
    struct affinity own;
    if (!read_thread(0, &own) || !CPU_EQUAL_S(sizeof own, own.parts, cpus->parts))
        sched_setaffinity(0, sizeof *cpus, cpus->parts);
}
