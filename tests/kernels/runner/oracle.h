// Says what a kernel test should compute, by running the same text as plain C. Nothing of Weft's
// compiler takes part. Undefined arithmetic traps, so that an ill-defined test cannot mislead.
#pragma once

#include "tests/kernels/runner/script.h"

// Writes the contents of every buffer after each launch, in order, to the file `results`.
// Each launch starts from the initial contents.
bool oracle_run(const struct script *script, const char *results);
