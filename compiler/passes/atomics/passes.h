// The passes that make atomic operations cheaper.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_relax_local_atomics(struct kernel *kernel);
void pass_mark_private_atomics(struct kernel *kernel);
void pass_privatise_atomics(struct kernel *kernel);
void pass_test_atomics_first(struct kernel *kernel);
