// A function that stays a call takes its pointers' bounds along, as further parameters.
//
//     void scale(global float *row)
//     // becomes
//     void scale(global float *row, long offset, ulong size, struct weft_object *object)
#pragma once

#include "compiler/kernel/kernel.h"

// For each pointer, in their order, after the function's own parameters.
enum { CALLEE_OFFSET, CALLEE_SIZE, CALLEE_OBJECT, CALLEE_BOUNDS_COUNT };

// Gives those parameters to the program's own functions, and returns all such functions. Their
// calls pass poison there, until the caller's checks are built.
struct list callees_extend(const struct kernel *kernel);

// The first of the parameters that go with a pointer, or 0 if this parameter has none.
unsigned callees_bounds_parameter(LLVMValueRef function, unsigned parameter);
