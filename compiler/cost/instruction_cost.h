// What one instruction costs, in cycles, for one part of a tile.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/cost/tuning.h"

struct cost_model {
    const struct shapes *shapes;
    const struct tuning *tuning;
    bool is_scalar; // one work-item at a time, whatever the shapes' tile
    unsigned lanes;
    struct map groups;
    unsigned *streams; // by loop: the arrays, or rows of one, in which each lane walks on its own
};

// Fills in `groups` and `streams`, which scalar code does without.
void cost_find_accesses(struct cost_model *model);

bool cost_is_wide(const struct cost_model *model, LLVMValueRef value);
// How many parts of the tile compute their own value.
unsigned cost_copies(const struct shapes *shapes, LLVMValueRef value);
double cost_registers(const struct cost_model *model, LLVMTypeRef type, bool wide);

struct instruction_cost instruction_cost_of(const struct cost_model *model,
                                            const struct cfg_block *block,
                                            LLVMValueRef instruction);
