#pragma once

#include "tests/kernels/runner/script.h"

// Runs every launch through the OpenCL API, and compares each buffer bit for bit with the file that
// oracle_run() wrote.
bool on_driver_agrees(const struct script *script, const char *results);
