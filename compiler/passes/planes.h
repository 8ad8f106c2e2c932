#pragma once

#include "compiler/passes/item.h"

// Needs a canonical kernel whose local memory is all in parameters. Lays a local array of structs
// or short vectors out as one plane for each field, where that puts neighbouring lanes' accesses
// side by side. Returns whether it changed any.
bool planes_split(struct item_kernel *kernel);
