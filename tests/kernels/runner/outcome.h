// Compares how one launch ended with what plain C says of it.
#pragma once

#include "tests/harness/harness.h"
#include "tests/kernels/runner/script.h"

struct buffer {
    void *data;
    cl_mem memory; // NULL for an argument that has no buffer of its own
};

// What the oracle wrote for one launch.
struct expected {
    unsigned strays;
    char *contents[SCRIPT_MAX_ARGUMENTS];
};

enum outcome {
    OUTCOME_COMPLETES,
    OUTCOME_FAILS,
    OUTCOME_UNDEFINED, // it strays with no checks, so it must not run
};

struct expected outcome_read(const struct script *script, const char *results, unsigned launch);
void outcome_free(struct expected *expected);

// Under this process's WEFT_BOUNDS.
enum outcome outcome_of(const struct expected *expected);

// Waits for the launch's event, and checks its status, its buffers and the bytes around them.
bool outcome_agrees(const struct script *script, unsigned launch, const struct expected *expected,
                    cl_kernel kernel, cl_event event, const struct buffer *buffers);
