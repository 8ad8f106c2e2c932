// Says what a kernel test should compute, by running the same text as plain C. Nothing of Weft's
// compiler takes part. Undefined arithmetic traps, so that an ill-defined test cannot mislead.
#pragma once

#include "tests/kernels/runner/script.h"

// Writes the contents of every buffer after each launch, in order, to each script's file of
// results. Each launch starts from the initial contents. A script that fails gets no file.
void oracle_run(const struct script *scripts, size_t count);

// Where the results of the script with that index are. Valid until the next call.
const char *oracle_results(size_t index);
