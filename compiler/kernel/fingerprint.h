// Two simplified kernels with one fingerprint can share their machine code.
#pragma once

#include "compiler/kernel/kernel.h"
#include "support/digest.h"

// Starts the kernel afresh from the module and from what the fingerprint covers. Whatever else an
// early pass has noted is then zero in every compile, so no later pass can come to depend on it.
void fingerprint_seal(struct kernel *kernel);

// Needs a sealed kernel, and drops its source lines and names, so that they set no kernels apart.
// False for code that reports those, which belongs to its own program.
bool fingerprint_take(const struct kernel *kernel, struct digest *digest);
