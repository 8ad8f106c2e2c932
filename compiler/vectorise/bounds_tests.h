// Bounds checks for a tile. A linear index needs one scalar comparison for all the work-items
// that it is linear over, and any other index one vector comparison for each part.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_bounds_check(struct emitter *emitter, LLVMValueRef call);
