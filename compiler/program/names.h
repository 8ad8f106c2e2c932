// How the front end's modules name things.
#pragma once

#include "compiler/builtins/signature.h"
#include "support/wire.h"

#include <llvm-c/Core.h>

const char *names_symbol(LLVMValueRef value);

// A function's name as the source spells it: "vload4" for _Z6vload4mPU3AS1Kf.
struct bytes names_plain(LLVMValueRef function);

// Whether that name starts with one of `prefixes`, which ends with NULL.
bool names_start(LLVMValueRef function, const char *const *prefixes);

bool names_is_kernel(LLVMValueRef function);
