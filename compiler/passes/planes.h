#pragma once

#include "compiler/passes/item.h"

// Returns whether it changed any array.
bool planes_split(struct item_kernel *kernel);
