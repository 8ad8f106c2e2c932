// Compiles kernels into the cache before their first launch, on CPUs that would otherwise wait.
//
// An application that makes several kernels before it launches any will soon want them all. One
// that launches each at once gains nothing, so the oldest unlaunched kernel is left to its own
// thread.
#pragma once

#include "backend/build/built_program.h"

// The application has made a cl_kernel of it.
void precompile_created(struct built_kernel *kernel);

void precompile_launched(struct built_kernel *kernel);

// Its program is going away.
void precompile_forget(struct built_kernel *kernel);
