// The one clock: profiling, timers, time-outs and traces all read it.
#pragma once

#include <stdint.h>
#include <time.h>

#define CLOCK_MICROSECOND UINT64_C(1000)
#define CLOCK_MILLISECOND UINT64_C(1000000)
#define CLOCK_SECOND UINT64_C(1000000000)

// In nanoseconds.
static inline uint64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * CLOCK_SECOND + (uint64_t)now.tv_nsec;
}

static inline void clock_sleep(uint64_t nanoseconds)
{
    struct timespec time = {(time_t)(nanoseconds / CLOCK_SECOND),
                            (long)(nanoseconds % CLOCK_SECOND)};
    nanosleep(&time, NULL);
}
