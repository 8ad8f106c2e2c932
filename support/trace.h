// WEFT_TRACE: a timeline in the Trace Event format, which Perfetto opens.
#pragma once

#include <inttypes.h>
#include <stdbool.h>

// A format and its arguments that print microseconds, without the locale's decimal point.
#define TRACE_TIME "%" PRIu64 ".%03u"
#define TRACE_TIME_PARTS(nanoseconds) (nanoseconds) / 1000, (unsigned)((nanoseconds) % 1000)

// The first call opens the file. Later ones only load its state.
bool trace_enabled(void);

// Something that the calling thread did, such as a build, from `began` by clock_now() until now.
void trace_span(const char *category, const char *name, uint64_t began);

struct trace_interval {
    const char *category;
    const char *name;
    uint64_t began, ended;
    char id[48];         // tells it from the intervals that it overlaps
    char arguments[256]; // the members of a JSON object
};

// Something that belongs to no thread, and may overlap others. Call only if trace_enabled().
void trace_async(const struct trace_interval *interval);
