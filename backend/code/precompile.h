// Compiles kernels into the cache before their first launch, on CPUs that would otherwise wait.
//
// An application that makes several kernels before it launches any will soon want them all. One
// that launches each at once gains nothing, so the oldest unlaunched kernel is left to its own
// thread.
#pragma once

#include "backend/build/built_program.h"

// The application has made a cl_kernel of it.
void ahead_created(struct code_kernel *kernel);

void ahead_launched(struct code_kernel *kernel);

// Its product is going away.
void ahead_forget(struct code_kernel *kernel);
