#pragma once

#include "compiler/kernel/kernel.h"

// Returns whether it changed any array.
bool struct_of_arrays_split(struct kernel *kernel);
