// The built-in function library, as the rest of weftc sees it.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Whether a call to this undefined function can be resolved. Cheap: it loads no bitcode.
bool builtins_provides(const char *mangled_name);

// Takes a spir64 module from the front end, and defines every built-in that it calls. Leaves:
// - no undefined function but LLVM intrinsics and those of primitives.h;
// - no opaque type: images, samplers and events are pointers, in kernel signatures too;
// - no variadic call.
// A built-in that is `noinline` and touches no memory but constant tables stays a call, and is
// vectorised as a whole. On failure, returns false and sets `error` to a message to free().
bool builtins_link(LLVMModuleRef module, char **error);
