// Lays a function's blocks out along its nesting tree, keeping every branch that is uniform.
//
// An edge that all waiting lanes take together is a jump. Any other edge only records its lanes in
// its target's mask, or sets its flag, and falls through to the blocks that come next, each of
// which tests its own. Phis and masks are variables that LLVM later turns into SSA form.
#pragma once

#include "compiler/vectorise/emitter.h"

// Builds the blocks of the emitter's function at the builder's position.
void emit_body(struct emitter *emitter);
