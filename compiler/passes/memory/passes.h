// The passes that lay out local and private memory.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_place_memory(struct kernel *kernel);
