#pragma once

#include "compiler/kernel/kernel.h"
#include "support/digest.h"

// Needs a simplified kernel. Two kernels with one fingerprint can share their machine code. This
// drops source lines and names, so that they set no kernels apart.
struct digest fingerprint_take(struct kernel *kernel);
