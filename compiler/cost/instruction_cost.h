// What one instruction costs, in cycles, for one part of a tile.
#pragma once

#include "compiler/analysis/shapes.h"

// The figures that depend on the length of the target's vectors.
struct tuning {
    double floating, integer; // to issue one register's plain arithmetic
    double passing_spill;     // for a register that holds a passing result while too few are free
    double followed_rows;     // that caches and prefetchers keep up with
    double run_bytes;         // that repay a visit to another page
};

struct cost_model {
    const struct shapes *shapes;
    bool is_scalar; // one work-item at a time, whatever the shapes' tile
    unsigned lanes;
    struct map groups;
};

struct instruction_cost {
    double issue, latency;
};

const struct tuning *cost_tuning(void);

bool cost_is_wide(const struct cost_model *model, LLVMValueRef value);
// How many parts of the tile compute their own value.
unsigned cost_copies(const struct shapes *shapes, LLVMValueRef value);
double cost_registers(const struct cost_model *model, LLVMTypeRef type, bool wide);

struct instruction_cost instruction_cost_of(const struct cost_model *model,
                                            const struct cfg_block *block,
                                            LLVMValueRef instruction);
