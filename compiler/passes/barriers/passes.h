// The passes that split the item function at its barriers.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_split_regions(struct kernel *kernel);
