// Says what a kernel test should compute, by running the same text as plain C. Nothing of Weft's
// compiler takes part. Undefined arithmetic traps, so that an ill-defined test cannot mislead.
#pragma once

#include "tests/kernels/runner/script.h"

// For each launch in order, writes the kinds of its stray accesses and then the contents of every
// buffer to the script's file of results. Each launch starts from the initial contents, and goes on
// past a stray access as in `drop` mode. A script that fails gets no file.
void oracle_run(const struct script *scripts, size_t count);

// Where the results of the script with that index are. Valid until the next call.
const char *oracle_results(size_t index);
