#pragma once

#include "tests/kernels/runner/script.h"

enum on_driver_style {
    ON_DRIVER_PLAIN,
    ON_DRIVER_EXTRA_BARRIERS, // each optional_barrier() is a barrier
    ON_DRIVER_MANY_LAUNCHES,  // all launches are checked again whenever a second tier has arrived
};

// Runs every launch through the OpenCL API, and compares its status and each buffer, bit for bit,
// with the file that oracle_run() wrote.
bool on_driver_agrees(const struct script *script, const char *results, enum on_driver_style style);
