// The clock and the memory gauge of the programs that measure themselves.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// In bytes. getrusage() would count the parent's memory too, which a child inherits until it calls
// exec.
static inline long peak_memory(void)
{
    char line[256];
    long kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6))
            kibibytes = strtol(line + 6, NULL, 10);
    fclose(status);
    return kibibytes * 1024;
}
