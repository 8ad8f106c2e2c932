// The passes that lay out local and private memory.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_make_local_parameters(struct kernel *kernel);
void pass_coarsen_groups(struct kernel *kernel);
void pass_make_struct_of_arrays(struct kernel *kernel);
void pass_add_barriers(struct kernel *kernel);
void pass_place_arrays(struct kernel *kernel);
