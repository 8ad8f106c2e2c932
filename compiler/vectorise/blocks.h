// Where lanes lie far apart but a tile's rows are neighbours, as in a transposition, each lane
// moves all its rows at once, as if they were the components of a short vector.
#pragma once

#include "compiler/vectorise/bundles.h"

struct block {
    unsigned rows; // 0 when the access is no such block
    bool is_backwards;
};

struct block block_of(const struct shapes *shapes, const struct bundle *bundle);
