// What one instruction costs, in cycles, for one part of a tile.
#pragma once

#include "compiler/vectorise/shapes.h"

// The figures that depend on the length of the target's vectors.
struct tuning {
    double floating, integer; // to issue one register's plain arithmetic
    double passing_spill;     // for a register that holds a passing result while too few are free
    double followed_rows;     // that caches and prefetchers keep up with
    double run_bytes;         // that repay a visit to another page
};

struct pricing {
    const struct shapes *shapes;
    bool is_scalar; // one work-item at a time, whatever the shapes' tile
    unsigned lanes;
    struct map bundles;
};

struct price {
    double issue, latency;
};

const struct tuning *prices_tuning(void);

bool prices_is_wide(const struct pricing *pricing, LLVMValueRef value);
// How many parts of the tile compute their own value.
unsigned prices_copies(const struct shapes *shapes, LLVMValueRef value);
double prices_registers(const struct pricing *pricing, LLVMTypeRef type, bool wide);

struct price prices_of(const struct pricing *pricing, const struct cfg_block *block,
                       LLVMValueRef instruction);
