// Gives a function's values their shadows, keeps those of memory, and tests each use.
#pragma once

#include "compiler/passes/unset/locals.h"
#include "compiler/passes/unset/taint.h"

void unset_instrument(LLVMValueRef function, const struct taint *taint,
                      struct local_shadows *locals);
