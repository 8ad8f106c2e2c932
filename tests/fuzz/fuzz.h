// What libFuzzer calls, or replay.c in its place.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *property)
{
    if (holds)
        return;
    fprintf(stderr, "it does not hold that %s\n", property);
    abort();
}

// A stream for messages that nobody reads.
static inline FILE *fuzz_log(void)
{
    static FILE *log;
    if (!log)
        log = fopen("/dev/null", "we");
    return log;
}
