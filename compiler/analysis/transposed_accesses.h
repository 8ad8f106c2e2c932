// Where lanes lie far apart but a tile's rows are neighbours, as in a transposition, each lane
// moves all its rows at once, as if they were the components of a short vector.
#pragma once

#include "compiler/analysis/access_groups.h"

struct transposed_access {
    unsigned rows; // 0 when the access is no such block
    bool is_backwards;
};

struct transposed_access transposed_access_of(const struct shapes *shapes,
                                              const struct access_group *group);
