// Checks that move out of loops.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/check_calls.h"

// Builds checks before the loop of `block` that cover one in that block, if it can.
bool bounds_check_before_loop(const struct kernel *kernel, const struct cfg *cfg,
                              const struct cfg_block *block, struct bounds_check *check,
                              LLVMValueRef index);
