// What follows from a branch that the lanes of a tile take differently.
#pragma once

#include "compiler/analysis/shapes.h"

// Records a divergent branch, with the joins and loops that it makes divergent.
void divergence_mark(struct shapes *shapes, struct cfg_block *branch);
