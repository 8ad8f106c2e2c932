// Loops that may wait for another work-item, as at a spin lock. OpenCL promises them no progress,
// but they work on drivers that run one work-item after another. In lanes they would hang, since
// the holder of a lock cannot go on before its neighbours have left the loop.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

// Whether a canonical function has such a loop, or calls a function that may.
bool waiting_is_possible(const struct kernel *kernel, const struct cfg *cfg);

// A *poll* reads what another work-item may just have written: it is an atomic operation whose
// result is used, a volatile load, or a call that makes one. Only a function with a poll can wait.
bool waiting_has_poll(LLVMValueRef function);
