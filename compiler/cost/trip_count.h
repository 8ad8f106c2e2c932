// How often one work-item is likely to go round a loop. It is a guess, which no code relies on.
#pragma once

#include "compiler/analysis/shapes.h"

double trip_count_guess(const struct shapes *shapes, const struct cfg_loop *loop);
