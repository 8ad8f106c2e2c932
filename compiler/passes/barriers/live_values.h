// The values that are live across a kernel's barriers, and how each gets to the other side.
#pragma once

#include "compiler/analysis/shapes.h"

struct live_value {
    LLVMValueRef value;
    enum {
        LIVE_RECOMPUTED, // from ids and other live values
        LIVE_SHARED,     // once, in the group's state
        LIVE_KEPT,       // for each work-item
    } kind;
    uint64_t offset;
    struct list barriers; // the blocks at which it is live
};

struct live_values {
    struct kernel *kernel;
    const struct shapes *shapes;
    struct map by_value;
    struct list kept;
    struct list *at_barrier; // by block: the live values at each one that starts with a barrier
};

// Whether a block starts with a barrier.
bool live_values_is_barrier(LLVMBasicBlockRef block);
bool live_values_has_barrier(const struct cfg *cfg, const struct cfg_loop *loop);

// The blocks that a work-item can run from `start` until its next barrier. Adds those at which it
// meets one to `barriers`.
struct list live_values_region_blocks(const struct cfg_block *start, struct list *barriers);

// Rewrites a varying induction variable in a loop with a barrier as its initial value plus a
// uniform one, which can be recomputed. Returns whether it changed anything.
bool live_values_split_inductions(const struct shapes *shapes);

// Also reserves their room.
struct live_values *live_values_find(struct kernel *kernel, const struct shapes *shapes);

// Whether a pointer that is derived from this parameter may reach a region in some other way than
// as the parameter. LLVM would take that pointer and the parameter for different objects.
bool live_values_hide_parameter(const struct live_values *live, LLVMValueRef parameter);

// Builds the value at a region's start. `restored` has the parameters, and gains what is built.
LLVMValueRef live_values_restore(const struct live_values *live, LLVMValueRef value,
                                 struct map *restored);

void live_values_save(const struct live_values *live, const struct live_value *entry,
                      LLVMValueRef value);
